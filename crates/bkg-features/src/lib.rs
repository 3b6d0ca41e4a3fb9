#![doc = include_str!("../README.md")]

mod channels;
mod clock;
mod hull;
mod ink;
mod kinematics;
mod memory;
#[cfg(feature = "readers")]
mod read;
mod rules;
mod sample;
mod sets;
mod simple_figure;
#[cfg(feature = "proptest")]
mod specimen;
mod statistics;
mod warp;

pub use channels::Channels;
pub use memory::has_room;
#[cfg(feature = "readers")]
pub use read::{
    Arrays, BitColumns, BitSpelling, Columns, FeatureColumns, LabelledScores, Layout, LayoutError,
    MAX_COLUMNS, MAX_ROW_BYTES, MAX_SAMPLE_BYTES, MAX_TABLE_BYTES, MAX_XML_DEPTH, PointColumns,
    ReadError, Readings, Role, Row, SampleBuilder, ScoreList, Table, TimeUnit, is_array_file,
    is_identifier, is_sample_file, label, natural, parse_sample, read_numbers, read_sample,
    write_csv,
};
pub use sample::{InkPoint, PenSample, Point, SampleError};
pub use sets::{Feature, FeatureSet, JoinedSets, UnknownFeatureSet};
#[cfg(feature = "proptest")]
pub use specimen::{pen_samples, pen_samples_near};
pub use warp::{
    DistanceMatrix, Series, WarpError, warp_distance, warp_distances, warp_distances_until,
};
