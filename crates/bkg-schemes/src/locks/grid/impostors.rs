//! How near people come to opening each other's grid locks.

use bkg_core::{FeatureVector, FitError, GridParameters};
use bkg_metrics::{NearMisses, mean};

use super::attacker::locker_counts;
use super::geometry::Grids;
use crate::locks::encounters::{Encounter, Encounters, Fold, normal_tail_bits};
use crate::locks::trainee::Trainee;

/// Owners and probes as positions, in cell widths.
pub(super) type GridFold<View> = Fold<View, Vec<f64>, Vec<f64>>;

/// The threshold differs with the grid and with the direction of approach, so it is found for this
/// many of the nearest encounters.
const THRESHOLDS: usize = 256;
const SALTS: usize = 32;
const PATCHWORK_SUBJECTS: usize = 100;
const BISECTIONS: usize = 12;
/// No search reaches further along any one direction, in cells.
const MAX_REACH: f64 = 4.0;

/// The distance is from the centre of the probe's search to the enrolled position. The model takes
/// that difference to be normal, and independent between directions.
///
/// An impostor need not search every grid, so the check is made on 1, 4, 16, … of them too.
pub(super) fn near_misses<View: Sync>(
    parameters: &GridParameters,
    folds: &[GridFold<View>],
    trainees: &[Trainee<'_, FeatureVector>],
) -> Result<NearMisses, FitError> {
    let pulls: Vec<f64> = parameters
        .directions
        .iter()
        .map(|d| d.pull.into())
        .collect();
    let miss = |owner: &[f64], probe: &[f64], axis: usize| pulls[axis] * probe[axis] - owner[axis];
    let axes = || 0..pulls.len();
    let distance = |_: &View, owner: &Vec<f64>, probe: &Vec<f64>| {
        axes()
            .map(|axis| miss(owner, probe, axis).powi(2))
            .sum::<f64>()
            .sqrt()
    };
    let encounters = Encounters::new(folds, distance, |wanted, _, owners, probes| {
        let centre = |probe: &&Vec<f64>| axes().map(|axis| pulls[axis] * probe[axis]).collect();
        wanted.in_space(
            owners,
            &probes.iter().map(centre).collect::<Vec<Vec<f64>>>(),
        )
    });
    let (all, typical) = (&encounters.nearest_first, encounters.typical());
    let variance = |axis| mean(typical.iter().map(|e| miss(e.owner, e.probe, axis).powi(2)));
    let variances: Vec<f64> = axes().map(variance).collect();

    let laid: Vec<_> = (0..SALTS)
        .map(|salt| Grids::trial(parameters, salt))
        .collect();
    let (patchwork_bits, nearest) = (patchwork_bits(trainees), &all[..all.len().min(THRESHOLDS)]);
    let on_first = |grids: usize| {
        // Whether the impostor would get in, were it moved along its line of approach to a distance.
        let opens_from = |number: usize, e: &Encounter<'_, View, Vec<f64>, Vec<f64>>| {
            let (laid, owner, distance) = (&laid[number % SALTS], e.owner.clone(), e.distance);
            let (cells, misses): (_, Vec<f64>) = (
                laid.first_cells(&owner, grids),
                axes().map(|axis| miss(e.owner, e.probe, axis)).collect(),
            );
            move |moved: f64| {
                let share = moved / distance.max(f64::MIN_POSITIVE);
                let centre: Vec<f64> = owner
                    .iter()
                    .zip(&misses)
                    .map(|(z, miss)| z + share * miss)
                    .collect();
                laid.reaches(&centre, &cells)
            }
        };
        let threshold = |(number, encounter)| {
            let opens_from = opens_from(number, encounter);
            let (mut inside, mut outside) = (0.0, MAX_REACH * (pulls.len() as f64).sqrt());
            for _ in 0..BISECTIONS {
                let middle = f64::midpoint(inside, outside);
                match opens_from(middle) {
                    true => inside = middle,
                    false => outside = middle,
                }
            }
            (inside, -(nearest.len() as f64).log2())
        };
        encounters.measure(
            |number, encounter| opens_from(number, encounter)(encounter.distance).into(),
            &|distance| rarity(&variances, distance.powi(2)),
            &nearest
                .iter()
                .enumerate()
                .map(threshold)
                .collect::<Vec<_>>(),
            Some(patchwork_bits),
        )
    };
    let grids = laid[0].shifts().len();
    let mut near_misses = on_first(grids)?;
    for fewer in locker_counts(grids).filter(|&count| count < grids) {
        let saved = (grids as f64 / fewer as f64).log2()
            - (on_first(fewer)?.far_bits - near_misses.far_bits);
        near_misses.shortcut_bits = near_misses.shortcut_bits.max(saved);
    }
    Ok(near_misses)
}

/// The false accept rate, in bits, of a reading that takes each feature from another person. Where
/// features take few values it is far above what distances between whole people show.
///
/// Two people agree on a feature with weight exp(−Δ² / 4σ²), for its noise σ within a person.
fn patchwork_bits(trainees: &[Trainee<'_, FeatureVector>]) -> f64 {
    let trainees = &trainees[..trainees.len().min(PATCHWORK_SUBJECTS)];
    let bits = |feature: usize| {
        let values = |t: &Trainee<'_, FeatureVector>| -> Vec<f64> {
            t.genuine().map(|r| r.values()[feature]).collect()
        };
        let people: Vec<Vec<f64>> = trainees.iter().map(values).collect();
        let centres: Vec<f64> = people.iter().map(|own| mean(own.iter().copied())).collect();
        let misses = people
            .iter()
            .zip(&centres)
            .flat_map(|(own, centre)| own.iter().map(move |v| v - centre));
        let variance = mean(misses.map(|miss| miss * miss)).max(f64::MIN_POSITIVE);
        let pairs = (0..centres.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        -mean(pairs.map(|(a, b)| (-(centres[a] - centres[b]).powi(2) / (4.0 * variance)).exp()))
            .log2()
    };
    (0..trainees[0].probes[0].values().len()).map(bits).sum()
}

/// −log2 P(Σ x² ≤ `square`), for independent normal x of these `variances`, by Barndorff-Nielsen's
/// saddlepoint formula. With K(t) = −½ Σ ln(1 + 2tv), and t where −K′(t) = `square`:
///
/// ```text
/// w = √(−2 (K + t · square)),  u = t √K″,  P = Φ(−w − ln(u / w) / w)
/// ```
fn rarity(variances: &[f64], square: f64) -> f64 {
    let tilted = |t: f64| variances.iter().map(move |v| v / (1.0 + 2.0 * t * v));
    let (mut low, mut high) = (-40.0, 40.0);
    for _ in 0..40 {
        let log_t = f64::midpoint(low, high);
        match tilted(log_t.exp()).sum::<f64>() > square {
            true => low = log_t,
            false => high = log_t,
        }
    }
    let t = low.exp();
    let twice_k = -variances.iter().map(|v| (2.0 * t * v).ln_1p()).sum::<f64>();
    let w = (-twice_k - 2.0 * t * square).sqrt();
    let u = t * (2.0 * tilted(t).map(|v| v * v).sum::<f64>()).sqrt();
    // The formula is 0 / 0 at the mean, and only the near side of it matters.
    match w > 0.01 {
        true => normal_tail_bits(w + (u / w).ln() / w),
        false => 0.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For 2m unit variances the chance is e^(−x/2) Σ (x/2)^j / j! over j ≥ m.
    #[test]
    fn rarity_is_within_a_tenth_of_a_bit_of_the_chi_squared_tail() {
        for (half, square) in [(2, 0.01), (2, 1.0), (12, 0.3), (12, 12.0f64)] {
            let term = |j: i32| (square / 2.0).powi(j) / libm::tgamma(f64::from(j + 1));
            let exact = (-square / 2.0).exp() * (half..half + 60).map(term).sum::<f64>();
            let found = rarity(&vec![1.0; 2 * half as usize], square);
            assert!((found + exact.log2()).abs() < 0.1, "{found} for {exact}");
        }
    }
}
