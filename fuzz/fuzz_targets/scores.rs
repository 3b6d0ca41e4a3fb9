#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(scores) = bkg_features::read_numbers(bkg_fuzz::file(bytes)) {
        assert!(!scores.is_empty() && scores.iter().all(|score| score.is_finite()));
    }
});
