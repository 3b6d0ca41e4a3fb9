//! Pen files and tables.

mod column_file;
mod error;
mod format;
mod inkml;
mod number;
mod pen_table;
mod reading_columns;
mod readings;
mod records;
mod scores;
mod signature_pad;
mod table;
mod text;

pub use error::ReadError;
pub use format::{is_sample_file, parse_sample, read_sample};
pub use inkml::MAX_XML_DEPTH;
pub use pen_table::{PointColumns, SampleBuilder, write_csv};
pub use reading_columns::{BitColumns, FeatureColumns, natural};
pub use readings::{read_bit_strings, read_feature_vectors};
pub use records::MAX_ROW_BYTES;
pub use scores::read_numbers;
pub use table::{MAX_COLUMNS, Row, Table};
pub use text::{MAX_SAMPLE_BYTES, MAX_TABLE_BYTES};
