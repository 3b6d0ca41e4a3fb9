//! Features that only number rows or subjects. They would tell people apart perfectly, and flatter.

use std::collections::{HashMap, HashSet};

use bkg_core::FeatureVector;

use super::labels::Label;

/// Fewer rows or subjects than this may number themselves by chance.
const LEAST_COUNT: usize = 10;

/// The indices of such features among rows in the file's order. There are none if nothing else tells
/// one subject's rows apart.
pub(super) fn counters(samples: &[(&Label, &FeatureVector)]) -> Vec<usize> {
    let len = samples.first().map_or(0, |(_, first)| first.values().len());
    let is_whole = |&feature: &usize| {
        samples
            .iter()
            .all(|(_, reading)| reading.values()[feature].fract() == 0.0)
    };
    let whole: Vec<usize> = (0..len).filter(is_whole).collect();
    let mut rows: HashMap<&str, Vec<&[f64]>> = HashMap::new();
    for (label, reading) in samples {
        rows.entry(&label.subject)
            .or_default()
            .push(reading.values());
    }
    let by_subject = |feature: usize| -> Vec<Vec<i64>> {
        rows.values()
            .map(|own| own.iter().map(|row| row[feature] as i64).collect())
            .collect()
    };
    let among_fractions = whole.len() < len;
    let counts = |own: &[Vec<i64>]| {
        let is_run = |values: &[i64]| {
            let mut values = values.to_vec();
            values.sort_unstable();
            values.len() > 1
                && values
                    .windows(2)
                    .all(|pair| pair[0].checked_add(1) == Some(pair[1]))
        };
        let starts: HashSet<i64> = own
            .iter()
            .flat_map(|values| values.iter().min())
            .copied()
            .collect();
        let has_steps = samples.len() >= own.len() + LEAST_COUNT;
        let counts_rows = samples.len() >= LEAST_COUNT && is_run(&own.concat());
        let only_rises = among_fractions
            && has_steps
            && own.iter().all(|values| values.is_sorted_by(|a, b| a < b));
        let names_subjects = has_steps
            && own.len() >= LEAST_COUNT
            && starts.len() == own.len()
            && own
                .iter()
                .all(|values| values.iter().all(|&value| value == values[0]))
            && (among_fractions || is_run(&Vec::from_iter(starts)));
        counts_rows || only_rises || names_subjects
    };
    let found = whole
        .iter()
        .copied()
        .filter(|&feature| counts(&by_subject(feature)));
    let found: Vec<usize> = found.collect();
    let mut first = HashMap::new();
    let others_vary = samples.iter().any(|(label, reading)| {
        let first: &FeatureVector = first.entry(&label.subject).or_insert(reading);
        (0..len).any(|index| {
            !found.contains(&index) && first.values()[index] != reading.values()[index]
        })
    });
    if others_vary { found } else { Vec::new() }
}
