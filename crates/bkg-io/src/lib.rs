#![doc = include_str!("../README.md")]

mod array;
mod bit_columns;
mod builder;
mod column_file;
mod error;
mod feature_columns;
mod format;
mod inkml;
mod layout;
mod number;
mod pen_table;
mod point_rows;
mod readings;
mod records;
mod role;
mod scores;
mod setting;
mod signature_pad;
mod table;
mod text;

pub use array::{Array, Arrays, Values, is_array_file};
pub use bit_columns::BitColumns;
pub use builder::SampleBuilder;
pub use error::ReadError;
pub use feature_columns::{FeatureColumns, natural};
pub use format::{is_sample_file, parse_sample, read_sample};
pub use inkml::MAX_XML_DEPTH;
pub use layout::{BitSpelling, Columns, Layout, LayoutError, TimeUnit};
pub use pen_table::{PointColumns, write_csv};
pub use records::{MAX_ROW_BYTES, label};
pub use role::{Role, is_identifier};
pub use scores::{LabelledScores, ScoreList, read_numbers};
pub use setting::{Setting, respelt};
pub use table::{MAX_COLUMNS, Row, Table};
pub use text::{MAX_SAMPLE_BYTES, MAX_TABLE_BYTES};
