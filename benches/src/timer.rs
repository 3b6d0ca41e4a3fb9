//! The Rust side of `compare.py`. It prints the inputs as one line of JSON. Then, for each name
//! on stdin, it runs that workload once and prints its time and answer.

use std::io::{Write, stdin, stdout};
use std::time::Instant;

use bkg_benches::Suite;
use bkg_core::Cause;
use serde_json::{Value, json};

fn main() -> Result<(), Cause> {
    let Suite {
        mut workloads,
        inputs,
    } = Suite::new()?;
    writeln!(stdout(), "{}", Value::Object(inputs))?;
    for name in stdin().lines() {
        let name = name?;
        let workload = workloads.iter_mut().find(|workload| workload.name == name);
        let workload = workload.ok_or_else(|| format!("no workload is named {name}"))?;
        let start = Instant::now();
        let answer = (workload.run)().map_err(|cause| format!("{name}: {cause}"))?;
        let seconds = start.elapsed().as_secs_f64();
        let reply = json!({"seconds": seconds, "items": workload.items, "answer": answer});
        writeln!(stdout(), "{reply}")?;
    }
    Ok(())
}
