#![no_main]

use bkg_audit::{AuditOptions, Corpus, quiet};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = bkg_fuzz::file(bytes);
    let layouts = bkg_fuzz::layouts(["subject,_,...", "subject=a,code=b"]);
    for corpus in layouts
        .iter()
        .flat_map(|layout| Corpus::read_with(&file, layout))
    {
        assert!(corpus.summary(None).unwrap().subjects >= 2);
        let _ = AuditOptions::default()
            .audit(&corpus, &quiet)
            .map(|report| report.document().html());
    }
});
