#![no_main]

use bkg_io::Layout;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = bkg_fuzz::file(bytes);
    for layout in bkg_fuzz::layouts(["label,_,score", "score=0"]) {
        let layout = Layout {
            failed_to_acquire: true,
            ..layout
        };
        let both = layout
            .read_labelled_scores(&file)
            .map(|both| [both.genuine, both.impostor]);
        for list in both.into_iter().flatten().chain(layout.read_scores(&file)) {
            assert!(!list.scores.is_empty() && list.scores.iter().all(|score| score.is_finite()));
        }
    }
});
