#![no_main]

use bkg_audit::{GuessReport, KeyTrials, Protocol, quiet};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = bkg_fuzz::file(bytes);
    let _ = KeyTrials::read(&file, &[]).map(|trials| trials.audit(&Protocol::default(), &quiet));
    let _ = GuessReport::from_files(file.path(), file.path(), 0.0);
});
