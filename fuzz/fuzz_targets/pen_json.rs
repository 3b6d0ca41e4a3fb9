#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| bkg_fuzz::pen_file("sample.json", bytes));
