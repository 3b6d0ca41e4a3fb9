//! Every workload under criterion, to follow one side from change to change.

use std::time::Duration;

use bkg_benches::Suite;
use bkg_core::Cause;
use criterion::{Criterion, SamplingMode, Throughput};

fn main() -> Result<(), Cause> {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    for mut workload in Suite::new()?.workloads {
        let (topic, side) = workload
            .name
            .split_once('/')
            .ok_or("a name is topic/side")?;
        let mut failure = None;
        criterion
            .benchmark_group(topic)
            .sampling_mode(SamplingMode::Flat)
            .throughput(Throughput::Elements(workload.items))
            .bench_function(side, |bencher| {
                bencher.iter(|| (workload.run)().map_err(|cause| failure = Some(cause)));
            });
        if let Some(cause) = failure {
            return Err(format!("{}: {cause}", workload.name).into());
        }
    }
    criterion.final_summary();
    Ok(())
}
