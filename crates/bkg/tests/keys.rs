//! The three calls, on made-up samples and on the first release's files.
#![cfg(test)]

use bkg::*;
use bkg_schemes::{GridLock, SampleLock};

/// Made-up handwriting. `rate` tells one writer from another.
fn write(rate: f64, attempt: u32) -> Sample {
    Sample::pen([points(rate, attempt)]).unwrap()
}

fn points(rate: f64, attempt: u32) -> impl Iterator<Item = Point> {
    let point = move |step: u32| {
        let t = f64::from(step) / f64::from(250 + attempt);
        let x = 400.0 * t + 35.0 * (41.0 * t).cos() + 20.0 * (17.0 * t).sin();
        Point::new(
            x,
            60.0 * (rate * t).sin() * (1.2 + (9.0 * t).cos()),
            f64::from(10 * step),
        )
    };
    (0..250).map(point)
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
    assert!(matches!(
        key_gen(&template, &own, &Secret::device_key(&[8; 32])),
        Err(Error::Mismatch)
    ));
    assert!(matches!(
        key_gen(&template, &own, &Secret::none_open_to_offline_guessing()),
        Err(Error::Secret(SecretError::WrongKind {
            needed: SecretKind::DeviceKey
        }))
    ));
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
    let mixed = [write(44.0, 0), Sample::embedding(&[0.5f32][..]).unwrap()];
    let message = enroll(&mixed, &secret()).unwrap_err().to_string();
    assert!(
        message.starts_with(
            "sample 2: the built-in profile takes handwriting, and this is an embedding"
        )
    );
    let short_key = EnrollOptions::default().key(Key::new([0; 16]));
    assert!(matches!(
        short_key.enroll(&[], &secret()),
        Err(Error::KeyLength(16))
    ));
}

#[test]
fn copies_count_once_and_odd_samples_are_numbered_as_they_were_given() {
    let enrol = |samples: &[(f64, u32)]| {
        enroll(
            &samples
                .iter()
                .map(|&(rate, attempt)| write(rate, attempt))
                .collect::<Vec<_>>(),
            &secret(),
        )
    };
    let [a, b, c, stranger] = [(44.0, 0), (44.0, 1), (44.0, 2), (23.0, 0)];
    assert!(matches!(
        enrol(&[a, a, a]),
        Err(Error::TooFewSamples { found: 1, .. })
    ));
    assert_eq!(
        enrol(&[a, b, a, c]).unwrap().expected_frr,
        enrolled().expected_frr
    );
    let Err(Error::Refused(refusal)) = enrol(&[a, a, stranger, b, stranger]) else {
        panic!("not refused");
    };
    assert_eq!(
        refusal,
        Refusal::Odd {
            samples: vec![2, 4]
        }
    );
    assert!(refusal.to_string().starts_with("samples 3 and 5 are"));
}

#[test]
fn equal_bits_are_copies_unless_they_are_as_steady_as_a_chips() {
    use bkg_core::templates::{SampleParameters, SampleProfile};
    let is_told_of_copies = |error_rate| {
        let parameters = SampleParameters {
            bits: 256,
            groups: (0..32)
                .map(|first| (first..256).step_by(32).collect())
                .collect(),
            lockers: 100,

            budget: 100,
            error_rate,
            ..SampleParameters::default()
        };
        let options = EnrollOptions::default()
            .profile(SampleLock::new(SampleProfile::new(parameters).unwrap()).into());
        let sample = Sample::bits(blake3::hash(b"chip").as_bytes(), None).unwrap();
        options.enroll(&vec![sample; 3], &secret()).unwrap().advice[0]
            .contains("these 3 samples count as 1")
    };
    assert_eq!([0.01, 0.2].map(is_told_of_copies), [false, true]);
}

#[test]
fn fewer_samples_are_told_a_higher_rate_of_rejection() {
    let enrol = |count: u32, step: u32| {
        enroll(
            &(0..count)
                .map(|attempt| write(44.0, step * attempt))
                .collect::<Vec<_>>(),
            &secret(),
        )
        .unwrap()
    };
    let [three, ten, alike] = [enrol(3, 6), enrol(10, 6), enrol(3, 1)];
    assert!(
        three.advice[0].contains("about 31%") && ten.advice[0].contains("about 15%"),
        "{:?}",
        ten.advice
    );
    assert!(alike.advice[0].contains("count as 1") && alike.expected_frr > three.expected_frr);
}

/// The built-in profile, with each direction's weights times `gain`.
fn altered_profile(gain: f32) -> EnrollOptions {
    let mut parameters = GridLock::pen().unwrap().profile().parameters().clone();
    for direction in &mut parameters.directions {
        direction
            .weights
            .iter_mut()
            .for_each(|weight| *weight *= gain);
        direction.offset += 1.0;
    }
    let profile = bkg_core::templates::GridProfile::new(parameters).unwrap();
    EnrollOptions::default().profile(GridLock::new(profile).into())
}

#[test]
fn a_figure_is_the_populations_or_a_claim_and_writing_with_no_timing_gets_none() {
    let samples = [0, 1, 2].map(|attempt| write(44.0, attempt));
    let told = |enrolled: Enrolled| {
        [enrolled.advice, inspect(&enrolled.template).unwrap().holds].map(|lines| lines.concat())
    };
    for text in told(enrolled()) {
        assert!(
            text.contains("people on whom the built-in profile") && !text.contains("claim"),
            "{text}"
        );
    }
    for text in told(altered_profile(1.0).enroll(&samples, &secret()).unwrap()) {
        assert!(text.contains("the profile's claim"), "{text}");
    }
    let untimed = |attempt| {
        Sample::pen([points(44.0, attempt).map(|point| Point { t: None, ..point })]).unwrap()
    };
    let untimed = enroll(&[0, 1, 2].map(untimed), &secret()).unwrap();
    assert!(untimed.estimate.is_none() && !untimed.advice.concat().contains("2^"));
}

#[test]
fn a_profile_that_puts_everyone_in_one_place_enrols_nobody() {
    let people = [44.0, 23.0, 31.0].map(|rate| write(rate, 0));
    assert!(matches!(
        altered_profile(1e-4).enroll(&people, &secret()),
        Err(Error::Refused(Refusal::OnePlace))
    ));
}

/// At 33 billion a second, 2^38 take 8.3 seconds.
#[test]
fn bits_are_put_as_time() {
    assert_eq!(
        [30, 35, 38, 47, 60, 128, u32::MAX].map(guessing_time),
        [
            "under a second",
            "about 1 second",
            "about 8 seconds",
            "about 1 hour",
            "about 1 year",
            "over a thousand years",
            "over a thousand years"
        ]
    );
}

#[test]
fn a_rejection_tells_its_progress_about_a_hundred_times() {
    let mut shares = Vec::new();
    let outcome = key_gen_until(
        &enrolled().template,
        &[write(23.0, 0)],
        &secret(),
        |share| {
            shares.push(share);
            false
        },
    );
    assert!(matches!(outcome, Err(Error::Mismatch)));
    assert!(
        (30..=110).contains(&shares.len()) && shares.is_sorted(),
        "{shares:?}"
    );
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
