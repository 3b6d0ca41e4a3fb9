//! Made-up readings that are the same on every platform and in every release.

use bkg_core::{BitString, FeatureVector, Subject};
use bkg_features::{PenSample, Point};

/// Endless bytes that depend on `label` alone.
pub(crate) fn bytes(label: &str) -> impl Iterator<Item = u8> + use<> {
    let mut stream = blake3::Hasher::new()
        .update(label.as_bytes())
        .finalize_xof();
    std::iter::repeat_with(move || {
        let mut byte = [0];
        stream.fill(&mut byte);
        byte[0]
    })
}

/// Numbers from −1 to 1.
pub(crate) fn numbers(label: &str) -> impl Iterator<Item = f64> + use<> {
    bytes(label).map(|byte| f64::from(byte) / 127.5 - 1.0)
}

pub(crate) fn code(label: &str) -> BitString {
    BitString::from_bytes(&bytes(label).take(256).collect::<Vec<_>>()).unwrap()
}

/// `code` with each bit flipped with chance `errors` in 256.
pub(crate) fn noisy(code: &BitString, errors: u8, label: &str) -> BitString {
    let draws = bytes(label).take(code.bit_len()).enumerate();
    code.flipped(draws.filter(|&(_, draw)| draw < errors).map(|(bit, _)| bit))
}

/// Two strokes of loops, in whole tablet units.
pub(crate) fn signature(writer: u32, attempt: u32) -> PenSample {
    let style = numbers(&format!("writer {writer}")).zip(numbers(&format!("{writer}, {attempt}")));
    let style: Vec<f64> = style
        .map(|(own, slip)| own + 0.04 * slip)
        .take(18)
        .collect();
    let stroke = |(s, number): (&[f64], u32)| {
        let point = move |step: u32| {
            let t = f64::from(step) / (70.0 + 25.0 * s[0]);
            let wave = |size: f64, rate: f64, phase: f64| {
                (400.0 + 250.0 * size) * libm::sin((16.0 + 7.0 * rate) * t + 3.0 * phase)
            };
            let x = f64::from(2500 * number) + (1800.0 + 700.0 * s[1]) * t + wave(s[2], s[3], s[4]);
            let y = wave(s[5], s[6], s[7]) + wave(s[8] - 0.6, -s[1] - 0.9, s[0]);
            Point::new(
                libm::round(x),
                libm::round(y),
                f64::from(1100 * number + 10 * step),
            )
        };
        (0..(70.0 + 25.0 * s[0]) as u32)
            .map(point)
            .collect::<Vec<_>>()
    };
    PenSample::new(style.chunks(9).zip(0..).map(stroke)).unwrap()
}

pub(crate) fn writer(writer: u32, samples: u32) -> Subject<PenSample> {
    Subject::new(
        writer.to_string(),
        (0..samples)
            .map(|attempt| signature(writer, attempt))
            .collect(),
    )
}

/// 24 features that differ between subjects by about twelve times their noise.
pub(crate) fn embedding(subject: u32, attempt: u32) -> FeatureVector {
    let pairs =
        numbers(&format!("subject {subject}")).zip(numbers(&format!("{subject}, {attempt}")));
    FeatureVector::new(
        "embedding",
        pairs.map(|(own, noise)| own + 0.08 * noise).take(24),
    )
    .unwrap()
}

/// The same, as the grid lock takes it.
pub(crate) fn viewed(subject: u32, attempt: u32) -> bkg_features::Views {
    embedding(subject, attempt).into()
}

pub(crate) fn all_viewed(subject: u32, samples: u32) -> Subject<bkg_features::Views> {
    embeddings(subject, samples)
        .convert(|own| Some(own.into()))
        .unwrap()
}

pub(crate) fn embeddings(subject: u32, samples: u32) -> Subject<FeatureVector> {
    Subject::new(
        subject.to_string(),
        (0..samples)
            .map(|attempt| embedding(subject, attempt))
            .collect(),
    )
}
