#![no_main]

use bkg_audit::{AuditOptions, Corpus, quiet};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(corpus) = Corpus::read(bkg_fuzz::file(bytes), &[]) {
        assert!(corpus.summary(None).unwrap().subjects >= 2);
        let _ = corpus
            .audit(&AuditOptions::default(), &quiet)
            .map(|report| report.document().html());
    }
});
