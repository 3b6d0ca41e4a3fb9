//! Features that only number rows or subjects. They would tell people apart perfectly, and flatter.

use std::collections::{HashMap, HashSet};

use bkg_core::Subject;

/// Fewer rows or subjects than this may number themselves by chance.
const LEAST_COUNT: usize = 10;

/// The indices of such features, of which the rows have `len`. There are none if nothing else tells
/// one subject's rows apart.
pub(super) fn counters(subjects: &[Subject<&[f64]>], len: usize) -> Vec<usize> {
    let mut by_name: HashMap<&str, Vec<&[f64]>> = HashMap::new();
    for subject in subjects {
        by_name
            .entry(&subject.id)
            .or_default()
            .extend(subject.all());
    }
    let rows = || by_name.values().flatten();
    let whole: Vec<usize> = (0..len)
        .filter(|&feature| rows().all(|row| row[feature].fract() == 0.0))
        .collect();
    let (count, among_fractions) = (rows().count(), whole.len() < len);
    let has_steps = count >= subjects.len() + LEAST_COUNT;
    let counts = |&feature: &usize| {
        let is_run = |mut values: Vec<i64>| {
            values.sort_unstable();
            values.len() >= LEAST_COUNT
                && values
                    .windows(2)
                    .all(|pair| pair[0].checked_add(1) == Some(pair[1]))
        };
        let only_rises = || {
            subjects
                .iter()
                .all(|own| own.genuine.is_sorted_by(|a, b| a[feature] < b[feature]))
        };
        let names_subjects = || {
            let firsts: HashSet<i64> = by_name
                .values()
                .flat_map(|own| own.first())
                .map(|row| row[feature] as i64)
                .collect();
            firsts.len() == by_name.len()
                && firsts.len() >= LEAST_COUNT
                && by_name
                    .values()
                    .all(|own| own.iter().all(|row| row[feature] == own[0][feature]))
                && (among_fractions || is_run(Vec::from_iter(firsts)))
        };
        is_run(rows().map(|row| row[feature] as i64).collect())
            || has_steps && (among_fractions && only_rises() || names_subjects())
    };
    let found: Vec<usize> = whole.iter().copied().filter(counts).collect();
    let varies = |own: &Vec<&[f64]>| {
        own.iter()
            .any(|row| (0..len).any(|index| !found.contains(&index) && row[index] != own[0][index]))
    };
    if by_name.values().any(varies) {
        found
    } else {
        Vec::new()
    }
}
