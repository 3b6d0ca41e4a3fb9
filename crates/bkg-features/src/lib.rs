#![doc = include_str!("../README.md")]

mod channels;
mod hull;
mod ink;
mod kinematics;
#[cfg(feature = "readers")]
mod read;
mod sample;
mod sets;
mod simple_figure;
#[cfg(feature = "proptest")]
mod specimen;
mod statistics;
mod warp;

pub use channels::Channels;
#[cfg(feature = "readers")]
pub use read::{
    BitColumns, FeatureColumns, MAX_COLUMNS, MAX_ROW_BYTES, MAX_SAMPLE_BYTES, MAX_TABLE_BYTES,
    MAX_XML_DEPTH, PointColumns, ReadError, Row, SampleBuilder, Table, is_sample_file, natural,
    parse_sample, read_bit_strings, read_feature_vectors, read_numbers, read_sample, write_csv,
};
pub use sample::{InkPoint, PenSample, Point, SampleError};
pub use sets::{Feature, FeatureSet, UnknownFeatureSet};
#[cfg(feature = "proptest")]
pub use specimen::{pen_samples, pen_samples_near};
pub use warp::{DistanceMatrix, Series, WarpError, warp_distance, warp_distances};
