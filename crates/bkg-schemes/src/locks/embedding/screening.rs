//! Embeddings that would give a weak or an unusable key.

use bkg_core::templates::{EmbeddingParameters, EmbeddingProfile};
use bkg_core::{Refusal, Template, TemplateError};

use super::direction::{Direction, dot, sum, unit};
use crate::locks::mechanism::LEAST_UNCHECKED_BITS;
use crate::locks::tails::cap_bits;

/// A reading is odd under this share of the profile's cosine to the mean of the others. Strangers are near 0.
const ODD_SHARE: f64 = 0.35;
/// From this threshold on, it may tell people apart even where they all lean one way.
const STRICT_COSINE: f32 = 0.95;
/// dlib's faces have a cosine of about 0.9 to their centre, and any other vector about 0.
const DLIB_COSINE: f64 = 0.5;
/// A few of its 128 numbers may be lost, or have others beside them.
const DLIB_LENS: std::ops::RangeInclusive<usize> = 112..=160;
/// The share of a vector's square that its mean may hold, and that a shifted copy of it may.
const MOST_OFFSET: f64 = 0.25;
const MOST_REPEATED: f64 = 0.9;
/// With a centre this long, a population leans so far one way that a reading must too, to within the margin.
const LEANING: f64 = 0.6;
const LEANING_MARGIN: f64 = 0.35;

/// It takes a table whatever its columns are called.
pub(super) fn dlib_profile() -> Result<EmbeddingProfile, TemplateError> {
    let fitted = EmbeddingProfile::from_bytes(include_bytes!("dlib-profile.bkg"))?;
    EmbeddingProfile::new(EmbeddingParameters {
        set: String::new(),
        ..fitted.parameters().clone()
    })
}

/// The indices of the odd directions, in order. The farthest is set aside first, and the search ends once most are odd.
pub(super) fn odd_ones(parameters: &EmbeddingParameters, directions: &[Direction]) -> Vec<usize> {
    let mut is_odd = vec![false; directions.len()];
    for _ in 0..directions.len() / 2 + usize::from(directions.len() > 2) {
        let kept = || directions.iter().enumerate().filter(|own| !is_odd[own.0]);
        let all = sum(kept().map(|own| own.1));
        let to_others = |own: &Direction| {
            dot(
                own,
                &unit(all.iter().zip(own.iter()).map(|(all, own)| all - own)),
            )
        };
        let farthest = kept()
            .map(|(index, own)| (to_others(own), index))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        match farthest {
            Some((cosine, index)) if cosine < ODD_SHARE * f64::from(parameters.cosine) => {
                is_odd[index] = true
            }
            _ => break,
        }
    }
    (0..directions.len())
        .filter(|&index| is_odd[index])
        .collect()
}

/// Refuses a reading, at unit length, of which the profile's figures would not hold.
pub(super) fn check(parameters: &EmbeddingParameters, own: &[f64]) -> Result<(), Refusal> {
    if parameters.provenance.subjects == 0 {
        return check_alone(parameters.cosine, own);
    }
    // Once centred, all that do not lean as the population does are alike.
    let (along, length) = along_centre(parameters, own);
    match length > LEANING && along < length - LEANING_MARGIN {
        true => Err(Refusal::Unusual { handwriting: false }),
        false => Ok(()),
    }
}

/// How far `own` goes along the centre, and that centre's length.
fn along_centre(parameters: &EmbeddingParameters, own: &[f64]) -> (f64, f64) {
    let centre = Vec::from_iter(parameters.centre.iter().map(|&own| f64::from(own)));
    let length = dot(&centre, &centre).sqrt();
    (dot(own, &centre) / length, length)
}

/// Whether `own` is near dlib's centre, once the two are slid along each other.
fn holds_dlib(dlib: &EmbeddingParameters, own: &[f64]) -> bool {
    let centre = unit(dlib.centre.iter().map(|&own| f64::from(own)));
    let is_near = |own: &[f64], centre: &[f64]| {
        dot(&unit(own.iter().take(centre.len()).copied()), centre) > DLIB_COSINE
    };
    (0..=32).any(|shift| is_near(&own[shift..], &centre) || is_near(own, &centre[shift..]))
}

/// With no population, strangers must be taken to lie evenly on the sphere. This refuses what shows that they do not.
fn check_alone(cosine: f32, own: &[f64]) -> Result<(), Refusal> {
    let (len, refusal) = (own.len() as f64, |text: &str| {
        Err(Refusal::Other(text.into()))
    });
    if DLIB_LENS.contains(&own.len()) && dlib_profile().is_ok_and(|dlib| holds_dlib(&dlib, own)) {
        return refusal(
            "these look like dlib's or face_recognition's numbers, among which strangers have a cosine near 0.85; use the profile `dlib`",
        );
    }
    // Normal numbers give 3 / Σ x⁴ ≈ their count. A few large ones give far less.
    let counting = len.min(4.5 / own.iter().map(|value| value.powi(4)).sum::<f64>());
    match [len, counting].map(|count| cap_bits(count, cosine.into()) < LEAST_UNCHECKED_BITS) {
        [true, _] => {
            return refusal(&format!(
                "with only {len} numbers, a random guess would soon reach a cosine of {cosine}; use a higher one, or calibrate a profile"
            ));
        }
        [_, true] => {
            return refusal(
                "a few of these numbers outweigh the rest, as an age does beside an embedding, so anyone could guess the key; give only the model's output",
            );
        }
        _ => {}
    }
    let is_one_sided =
        own.iter().all(|&value| value >= 0.0) || own.iter().all(|&value| value <= 0.0);
    let total: f64 = own.iter().sum();
    let offset = total * total / len;
    if cosine < STRICT_COSINE && (is_one_sided || offset > MOST_OFFSET) {
        return refusal(
            "these numbers are all or mostly of one sign, so strangers' are far nearer than a cosine of 0; calibrate a profile, which centres them",
        );
    }
    let centred = unit(own.iter().map(|value| value - total / len));
    let repeats = |lag: usize| {
        dot(&centred, &centred[lag..]).abs() > MOST_REPEATED * (1.0 - lag as f64 / len)
    };
    match offset > 0.99 || (1..=own.len() / 2).any(repeats) && own.len() >= 32 {
        true => Err(Refusal::Patterned),
        false => Ok(()),
    }
}
