//! Finds what is steady in a population's codes: which places, and which mixtures of channels at each frequency.

use bkg_core::templates::{Filter, Mixture};
use bkg_core::{BitString, FitError, Rings};
use nalgebra::{Complex, DMatrix};

use super::filter::spectrum;

/// These four were chosen on CASIA-Iris-Interval. Statistics are pooled over so many steps each way, and noise gets a
/// ridge of this share of its mean variance.
const MIXTURES: usize = 80;
const SMOOTHING: i32 = 4;
const RIDGE: f64 = 0.5;
const COVERED_ROTATIONS: f64 = 0.98;
/// Rotations that are closer than a whole turn over this would mostly repeat each other.
const FINEST_TURN: usize = 128;
/// More would hardly change the filter.
const MAX_SUBJECTS: usize = 200;
const MAX_SAMPLES: usize = 6;

type Matrix = DMatrix<Complex<f64>>;

/// Some subjects' codes, each turned to agree best with their first, with the steps that this took.
fn aligned(rings: Rings, subjects: &[Vec<&BitString>]) -> Vec<Vec<(i32, BitString)>> {
    let range = (rings.ring_bits() / rings.step_bits() / 12).min(32) as u8;
    let of_subject = |own: &Vec<&BitString>| {
        let best = |code: &&BitString| {
            let turned = Rings::steps(range).map(|steps| (steps, code.rotated(rings, steps)));
            turned.min_by_key(|(_, code)| disagreement(own[0], code))
        };
        own.iter().take(MAX_SAMPLES).filter_map(best).collect()
    };
    subjects
        .iter()
        .step_by(subjects.len().div_ceil(MAX_SUBJECTS))
        .map(of_subject)
        .collect()
}

/// The valid bits that differ, less those that agree.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn disagreement(a: &BitString, b: &BitString) -> i32 {
    let all = vec![u8::MAX; a.bytes().len()];
    let masks = a
        .mask()
        .unwrap_or(&all)
        .iter()
        .zip(b.mask().unwrap_or(&all));
    let bytes = a.bytes().iter().zip(b.bytes()).zip(masks);
    bytes
        .map(|((a, b), (c, d))| {
            2 * ((a ^ b) & c & d).count_ones() as i32 - (c & d).count_ones() as i32
        })
        .sum()
}

/// A filter that says only how these codes turn.
pub(super) fn turning(rings: Rings, subjects: &[Vec<&BitString>]) -> Result<Filter, FitError> {
    let bits = subjects[0][0].bit_len();
    subjects
        .iter()
        .flatten()
        .try_for_each(|own| own.bytes_of(bits).map(drop))?;
    if !Filter::suits(rings, bits) {
        return Err(FitError::Settings(
            "a filter takes whole rings of at least 32 steps, with 4 to 128 bits at each angle"
                .into(),
        ));
    }
    let mut steps = Vec::from_iter(
        aligned(rings, subjects)
            .iter()
            .flat_map(|own| &own[1..])
            .map(|own| own.0.unsigned_abs()),
    );
    steps.sort_unstable();
    let mut filter = Filter {
        rings,
        places: vec![(0, 0); bits],
        ..Filter::default()
    };
    filter.max_rotation = steps[(COVERED_ROTATIONS * steps.len() as f64) as usize] as u8;
    filter.stride = ((filter.angles() + FINEST_TURN / 2) / FINEST_TURN).clamp(1, 32) as u8;
    Ok(filter)
}

fn highest_frequency(filter: &Filter) -> usize {
    (filter.angles() / 2 - 1).min(Filter::MAX_FREQUENCY.into())
}

/// The mixtures that a filter of this shape gets.
pub(super) fn mixture_count(filter: &Filter) -> usize {
    MIXTURES.min(filter.channels() * (highest_frequency(filter) - 1))
}

/// `turning` with the places and mixtures of these `subjects`, who each have several codes.
pub(super) fn fitted(turning: &Filter, subjects: &[Vec<&BitString>]) -> Result<Filter, FitError> {
    let subjects = aligned(turning.rings, subjects);
    let mut filter = Filter {
        places: places(turning, &subjects),
        ..turning.clone()
    };
    let (channels, highest) = (filter.channels(), highest_frequency(&filter));
    let (mut codes, mut noises) = (Vec::new(), Vec::new());
    for own in &subjects {
        let spectra = Vec::from_iter(own.iter().map(|own| spectrum(&filter, &own.1, highest)));
        let count = own.len() as f32;
        let mean = Vec::from_iter(
            (0..spectra[0].len())
                .map(|index| spectra.iter().map(|own| own[index]).sum::<f32>() / count),
        );
        for spectrum in spectra {
            noises.extend(
                spectrum
                    .iter()
                    .zip(&mean)
                    .map(|(own, mean)| (own - mean) * (count / (count - 1.0)).sqrt()),
            );
            codes.extend(spectrum.iter());
        }
    }
    let [total, noise] = [codes, noises].map(|all| {
        let all = DMatrix::from_column_slice(
            (highest + 1) * 2 * channels,
            all.len() / (highest + 1) / 2 / channels,
            &all,
        );
        Vec::from_iter((0..=highest).map(|frequency| {
            covariance(
                all.rows(frequency * 2 * channels, 2 * channels)
                    .into_owned(),
            )
        }))
    });
    let variance = |own: &Matrix| own.trace().re / channels as f64;
    let floor = 0.01
        * total
            .iter()
            .map(variance)
            .chain(noise.iter().map(variance))
            .sum::<f64>()
        / (2 * noise.len()) as f64;
    let mut found = Vec::new();
    for frequency in 1..highest {
        let [total, mut noise] = [&total, &noise].map(|all| {
            (&all[frequency - 1] + all[frequency].scale(2.0) + &all[frequency + 1]).scale(0.25)
        });
        noise += Matrix::identity(channels, channels).scale(RIDGE * variance(&noise) + floor);
        // With noise = L Lᴴ, the best mixtures are L⁻ᴴ times the first eigenvectors of L⁻¹ total L⁻ᴴ. Each then has unit noise.
        let whitening = noise
            .cholesky()
            .and_then(|own| own.l().try_inverse())
            .filter(|_| floor > 0.0);
        let whitening = whitening.ok_or(FitError::Refused(
            "no bit is steady for a subject and differs between subjects".into(),
        ))?;
        let eigen = (&whitening * total * whitening.adjoint()).symmetric_eigen();
        let vectors = whitening.adjoint() * eigen.eigenvectors;
        found.extend(
            eigen
                .eigenvalues
                .iter()
                .zip(vectors.column_iter())
                .map(|(&ratio, own)| (ratio, frequency, own.into_owned())),
        );
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.truncate(mixture_count(&filter));
    let largest = found.iter().map(|own| own.2.camax()).fold(0.0, f64::max);
    let mixtures = found.iter().map(|(_, frequency, own)| Mixture {
        frequency: *frequency as u8,
        weights: own
            .iter()
            .map(|weight| {
                [weight.re, weight.im].map(|part| (127.0 * part / own.camax()).round() as i8)
            })
            .collect(),
        scale: (own.camax() / largest) as f32,
    });
    filter.mixtures = mixtures.collect();
    Ok(filter)
}

/// A place's weight is the covariance of two of one subject's signs there.
fn places(filter: &Filter, subjects: &[Vec<(i32, BitString)>]) -> Vec<(u8, i8)> {
    let (bits, share) = (filter.places.len(), (subjects.len() as f32).recip());
    let (mut means, mut products) = (vec![0.0f32; bits], vec![0.0f32; bits]);
    for own in subjects {
        let (signs, count) = (
            Vec::from_iter(own.iter().map(|own| own.1.signs())),
            own.len() as f32,
        );
        for (bit, (mean, product)) in means.iter_mut().zip(&mut products).enumerate() {
            let (sum, squares) = signs.iter().fold((0, 0), |(sum, squares), own| {
                (sum + own[bit], squares + own[bit].abs())
            });
            *mean += share * f32::from(sum) / count;
            *product += share * f32::from(sum * sum - squares) / (count * (count - 1.0));
        }
    }
    let smoothed = |values: &[f32]| {
        let mut sums = vec![0.0; bits];
        for steps in -SMOOTHING..=SMOOTHING {
            let mut turned = values.to_vec();
            filter.rings.rotate(&mut turned, steps);
            sums.iter_mut()
                .zip(turned)
                .for_each(|(sum, own)| *sum += own / (2 * SMOOTHING + 1) as f32);
        }
        sums
    };
    let weights = smoothed(&Vec::from_iter(
        products
            .iter()
            .zip(&means)
            .map(|(product, mean)| product - mean * mean),
    ));
    let place =
        |(weight, mean): (f32, f32)| ((255.0 * weight).round() as u8, (127.0 * mean).round() as i8);
    weights
        .into_iter()
        .zip(smoothed(&means))
        .map(place)
        .collect()
}

/// Of complex columns, each with its real parts above its imaginary ones.
fn covariance(parts: DMatrix<f32>) -> Matrix {
    let (len, products) = (
        parts.nrows() / 2,
        (&parts * parts.transpose() / parts.ncols() as f32).cast::<f64>(),
    );
    Matrix::from_fn(len, len, |a, b| {
        Complex::new(
            products[(a, b)] + products[(len + a, len + b)],
            products[(len + a, b)] - products[(a, len + b)],
        )
    })
}
