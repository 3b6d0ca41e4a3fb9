//! Templates that 0.1.0 made from files which are now read otherwise, or refused.

use crate::sandbox::Sandbox;

/// The key that a golden template gives for the golden sample that it was enrolled with.
fn key(template: &str, sample: &str) -> String {
    let key = Sandbox::new().run(&format!(
        "keygen GOLDEN/{template} GOLDEN/{sample} --no-secret"
    ));
    key.trim_end().into()
}

#[test]
fn a_repeated_point_and_an_eraser_stay_ink() {
    assert_eq!(
        key("pad.bkg", "simulated-pad.json"),
        "a88d8a52dd7760fd6dcb305cd29acbc9a2c9ecead34f9bc4cb589b2150452938"
    );
}

#[test]
fn inkml_keeps_its_axes_and_its_nominal_time() {
    assert_eq!(
        key("office.bkg", "simulated-office.inkml"),
        "201daf3064b3d817c5c1dec1a00a209eeb569b9b29258daabae2f02281f52d14"
    );
}

#[test]
fn a_rate_that_the_file_does_not_need_changes_no_rule() {
    assert_eq!(
        key("pad.bkg", "simulated-pad.json --rate 60"),
        key("pad.bkg", "simulated-pad.json")
    );
}

#[test]
fn pressure_stays_a_button() {
    assert_eq!(
        key("pressure.bkg", "simulated-pressure.txt"),
        "0d08518b5c857393542e7a447420b64969beab3496f51c2ace175e36eabcd859"
    );
}

#[test]
fn binary_digits_stay_hex() {
    let sandbox = Sandbox::new();
    let table = include_str!("files/binary-digits-as-hex/codes.tsv");
    sandbox.write(
        "probe.tsv",
        table.lines().take(2).collect::<Vec<_>>().join("\n"),
    );
    let key = sandbox.run("keygen GOLDEN/digits-as-hex.bkg probe.tsv --no-secret");
    assert_eq!(
        key.trim_end(),
        "a72f979e937ae80743ba0dc75bcb758e24103d3b3249cd3cb53a054a7cc8afb3"
    );
}

/// A program that reads the file before it looks at the template gets the same key.
#[test]
fn a_sample_that_was_read_without_its_template_opens_it_too() {
    let golden = |name: &str| crate::sandbox::fixture("golden", name);
    for (template, sample) in [
        ("pad.bkg", "simulated-pad.json"),
        ("office.bkg", "simulated-office.inkml"),
    ] {
        let pen = bkg_features::read_sample(golden(sample)).unwrap();
        let reading = bkg_features::FeatureSet::Motion.reading(&pen).unwrap();
        let (bytes, secret) = (
            std::fs::read(golden(template)).unwrap(),
            bkg::Secret::none_open_to_offline_guessing(),
        );
        for sample_of_kind in [bkg::Sample::from(pen), reading.into()] {
            let opened = bkg::key_gen(&bytes, &[sample_of_kind], &secret).unwrap();
            assert_eq!(
                hex::encode(opened.key.expose_secret()),
                key(template, sample)
            );
        }
    }
}
