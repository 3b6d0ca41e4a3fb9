#![no_main]

use bkg_audit::{Corpus, Layout};
use bkg_features::{BitCount, Numbers, Takes};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let by_path = Layout {
        subjects: Some("*/(*)/*".into()),
        ..Layout::default()
    };
    let numbers = Numbers::of_array(3).without(&[(3, "f3".into())]);
    for suffix in [".json", ".csv", ".bin"] {
        let file = bkg_fuzz::file_ending(suffix, bytes);
        for layout in [&Layout::default(), &by_path] {
            if let Ok(corpus) = Corpus::read_with(&file, layout) {
                assert!(corpus.summary(None).unwrap().subjects >= 2);
                corpus.samples_as(None, corpus.numbers()).unwrap();
            }
        }
        let _ = by_path.read_rows(file.path(), false);
        for takes in [Takes::Features(numbers.clone()), Takes::Bits(BitCount(32))] {
            for sample in by_path.read_for(&takes, &file).into_iter().flatten() {
                assert!(takes.views(&sample).is_ok() || takes.bits(&sample).is_ok());
            }
        }
    }
});
