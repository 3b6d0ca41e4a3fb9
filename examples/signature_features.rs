//! Prints the features of the pen file that is named, or of a made-up loop.

use bkg_core::Cause;
use bkg_features::{FeatureSet, PenSample, Point};
use bkg_io::read_sample;

fn main() -> Result<(), Cause> {
    let sample = match std::env::args_os().nth(1) {
        Some(path) => read_sample(path)?,
        None => PenSample::new([(0..100).map(f64::from).map(|step| {
            Point::new(
                20.0 * step + 300.0 * (step / 5.0).cos(),
                400.0 * (step / 5.0).sin(),
                10.0 * step,
            )
        })])?,
    };
    let set = FeatureSet::Vielhauer69;
    for (feature, value) in set.features().iter().zip(set.values(&sample)) {
        match value {
            Some(value) => println!("{:28}{value:>10} {}", feature.name, feature.unit),
            None => println!("{:28}{:>10}", feature.name, "absent"),
        }
    }
    Ok(())
}
