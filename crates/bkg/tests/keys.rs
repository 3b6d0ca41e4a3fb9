//! The three calls, on made-up samples and on the first release's files.
#![cfg(test)]

use bkg::*;

/// Made-up handwriting. `rate` tells one writer from another.
fn write(rate: f64, attempt: u32) -> Sample {
    let point = |step: u32| {
        let t = f64::from(step) / f64::from(250 + attempt);
        let x = 400.0 * t + 35.0 * (41.0 * t).cos() + 20.0 * (17.0 * t).sin();
        Point::new(
            x,
            60.0 * (rate * t).sin() * (1.2 + (9.0 * t).cos()),
            f64::from(10 * step),
        )
    };
    Sample::pen([(0..250).map(point)]).unwrap()
}

fn secret() -> Secret {
    Secret::device_key(&[7; 32])
}

fn enrolled() -> Enrolled {
    enroll(&[0, 1, 2].map(|attempt| write(44.0, attempt)), &secret()).unwrap()
}

#[test]
fn any_one_matching_sample_gives_the_key_and_nothing_else_does() {
    let Enrolled { template, key, .. } = enrolled();
    let (own, other) = (write(44.0, 3), write(23.0, 0));
    assert_eq!(
        key_gen(&template, &[other.clone(), own.clone()], &secret())
            .unwrap()
            .key,
        key
    );
    assert!(matches!(
        key_gen(&template, &[other], &secret()),
        Err(Error::Mismatch)
    ));
    let own = [own];
    for wrong in [
        Secret::device_key(&[8; 32]),
        Secret::none_open_to_offline_guessing(),
    ] {
        assert!(matches!(
            key_gen(&template, &own, &wrong),
            Err(Error::Mismatch)
        ));
    }
    assert!(matches!(
        key_gen(&template, &[], &secret()),
        Err(Error::TooFewSamples { .. })
    ));
    assert!(matches!(
        key_gen_until(&template, &own, &secret(), |_| true),
        Err(Error::Cancelled)
    ));
    assert_ne!(enrolled().key, key);
}

#[test]
fn refusals_and_bad_input_are_variants() {
    let line = Sample::pen([(0..50).map(f64::from).map(|n| Point::new(n, n, 10.0 * n))]).unwrap();
    assert!(matches!(
        enroll(&vec![line; 3], &secret()),
        Err(Error::Refused(Refusal::SimpleFigure))
    ));
    assert!(matches!(
        enroll(&[write(44.0, 0)], &secret()),
        Err(Error::TooFewSamples {
            needed: 3,
            found: 1
        })
    ));
    let mixed = [write(44.0, 0), Sample::embedding([0.5f32]).unwrap()];
    assert_eq!(
        enroll(&mixed, &secret()).unwrap_err().to_string(),
        "sample 2: the profile takes handwriting"
    );
    let short_key = EnrollOptions::default().key(Key::new([0; 16]));
    assert!(matches!(
        short_key.enroll(&[], &secret()),
        Err(Error::KeyLength(16))
    ));
}

#[test]
fn inspection_needs_no_secret_and_an_unknown_scheme_is_an_error() {
    let inspection = inspect(&enrolled().template).unwrap();
    assert_eq!(inspection.secret, Some(SecretKind::DeviceKey));
    assert_eq!(inspection.profile, pen_profile().ok());
    let foreign = bkg_core::Template::to_bytes(&bkg_core::HelperData(7)).unwrap();
    assert!(matches!(
        inspect(&foreign),
        Err(Error::Template(TemplateError::UnknownScheme(_)))
    ));
}

#[test]
fn a_damaged_template_names_its_field() {
    let template = enrolled().template;
    let mended = |body: &[u8]| [body, &blake3::hash(body).as_bytes()[..16]].concat();
    let body = &template[..template.len() - 16];
    for (damaged, field) in [
        (&body[..100], "standards"),
        (&body[..body.len() - 9], "lockers"),
    ] {
        let error = inspect(&mended(damaged)).unwrap_err().to_string();
        assert!(
            error.contains(&format!("{field}: the bytes end within it")),
            "{error}"
        );
    }
}
