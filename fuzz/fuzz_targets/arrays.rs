#![no_main]

use bkg_audit::{Corpus, Layout};
use bkg_io::Arrays;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let suffix = if bytes.starts_with(b"PK") {
        ".npz"
    } else {
        ".npy"
    };
    let (file, layout) = (bkg_fuzz::file_ending(suffix, bytes), Layout::default());
    let _ = Arrays::open(&file, &layout).and_then(|mut arrays| arrays.readings(None));
    let _ = layout.read_labelled_scores(&file);
    let labels = Some(file.path().to_owned());
    for layout in [layout.clone(), Layout { labels, ..layout }] {
        if let Ok(corpus) = Corpus::read_with(&file, &layout) {
            assert!(corpus.summary(None).unwrap().subjects >= 2);
        }
    }
});
