use std::process::Command;

use bkg_core::templates::*;
use bkg_core::testing::{Laws, Shown};
use bkg_core::*;
use bkg_features::{PenSample, Point};
use bkg_schemes::published::{HaoWah, HaoWahSettings, public_key_pem};
use proptest::prelude::*;

use crate::calls::enrol;
use crate::made_up::{signature, writer};

fn scheme() -> HaoWah {
    let population: Vec<_> = (1..9).map(|number| writer(number, 14)).collect();
    HaoWahSettings::default()
        .fit(&Vec::from_iter(&population), 8.0)
        .unwrap()
}

fn golden() -> HaoWahTemplate {
    HaoWahTemplate::from_bytes(include_bytes!("golden/hao-wah.bkg")).unwrap()
}

fn with(
    template: &HaoWahTemplate,
    gate: f64,
    public_key: &[u8],
) -> Result<HaoWahTemplate, TemplateError> {
    let (partitions, shapes) = (template.partitions().to_vec(), template.shapes().to_vec());
    HaoWahTemplate::new(
        template.set().into(),
        gate,
        partitions,
        public_key.to_vec(),
        shapes,
    )
}

#[test]
fn obeys_the_laws() {
    let moved = |sample: &PenSample| {
        let sample = sample.clone();
        (-500..500, -500..500).prop_map(move |(right, up)| {
            let point = |&p: &bkg_features::InkPoint| {
                Point::new(p.x + f64::from(right), p.y + f64::from(up), p.t)
            };
            Shown(PenSample::new(sample.strokes().map(|stroke| stroke.iter().map(point))).unwrap())
        })
    };
    let signatures = (20..1000u32).prop_map(|number| Shown(signature(number, 0)));
    Laws::new(&scheme(), signatures)
        .tolerating(moved)
        .cases(12)
        .check()
        .unwrap();
    // The shape gate holds every enrolled sample, and one of n lies within √n deviations of their mean.
    Laws::new(
        &scheme(),
        bkg_features::pen_samples(bkg_features::Channels::NONE),
    )
    .enrolling(|sample| bkg_features::pen_samples_near(sample, 2.0))
    .tolerating(moved)
    .cases(12)
    .check()
    .unwrap();
}

#[test]
fn golden_template_gives_its_key_to_its_owner_alone() {
    let key = scheme().key_gen(&signature(0, 7), &golden()).unwrap();
    assert_eq!(
        hex::encode(key.expose_secret()),
        "ee19d0023b9191927416cb87b1a908227ce243c6"
    );
    assert!(matches!(
        scheme().key_gen(&signature(1, 7), &golden()),
        Err(KeyGenError::Mismatch)
    ));
}

#[test]
fn the_shape_gate_rejects_before_the_right_segments_count() {
    let strict = with(&golden(), 0.0, golden().public_key()).unwrap();
    assert!(matches!(
        scheme().key_gen(&signature(0, 7), &strict),
        Err(KeyGenError::Mismatch)
    ));
}

#[test]
fn the_owners_mean_is_the_centre_of_their_segment() {
    let (scheme, samples) = (scheme(), writer(0, 4).genuine);
    let enrolled = enrol(&scheme, &samples);
    let segment = scheme.enrolled_elements(&samples, &enrolled).unwrap()[7];
    let speeds = samples
        .iter()
        .map(|s| scheme.features().reading(s).unwrap().values()[7]);
    let mean = speeds.clone().sum::<f64>() / 4.0;
    let deviation = (speeds.map(|speed| (speed - mean).powi(2)).sum::<f64>() / 3.0).sqrt();
    let partition = enrolled.template.partitions()[7];
    assert!((partition.centre(segment as f64) / mean - 1.0).abs() < 1e-9);
    assert!((partition.width() / (2.0 * 8.0 * deviation) - 1.0).abs() < 1e-9);
}

#[test]
fn a_short_or_malformed_public_key_is_an_error() {
    assert!(with(&golden(), 1.0, &[2; 16]).is_err());
    let mut small = [0; 128];
    small[127] = 2;
    for y in [[0; 128], [0xff; 128], small] {
        let template = with(&golden(), golden().gate(), &y).unwrap();
        assert!(public_key_pem(&template).is_err());
        assert!(matches!(
            scheme().key_gen(&signature(0, 7), &template),
            Err(KeyGenError::Template(_))
        ));
    }
}

#[test]
#[ignore = "needs openssl"]
fn openssl_verifies_a_signature_of_a_regenerated_key() {
    let key = scheme().key_gen(&signature(0, 7), &golden()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    write("public.pem", public_key_pem(&golden()).unwrap().as_bytes());
    write("signature", &key.sign(b"I agree").unwrap());
    let verifies = |message: &[u8]| {
        write("message", message);
        let line = "dgst -sha1 -verify public.pem -signature signature message".split(' ');
        Command::new("openssl")
            .args(line)
            .current_dir(&folder)
            .output()
            .unwrap()
            .status
            .success()
    };
    assert!(verifies(b"I agree") && !verifies(b"I disagree"));
}
