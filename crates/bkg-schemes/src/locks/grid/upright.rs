//! Makes y point one way in a population whose devices may differ.

use bkg_core::{FeatureVector, Subject};
use bkg_features::Views;

use super::position::{aligned, oddness};
use super::projection::standards;

const ROUNDS: usize = 6;

/// Each subject in the view that is the more typical of the others, which is the one that they would
/// enrol. `None` if the readings have no mirrors. All are of one set and length.
pub(super) fn upright(population: &[&Subject<Views>]) -> Option<Vec<Subject<Views>>> {
    let all: Vec<_> = population
        .iter()
        .flat_map(|subject| &subject.genuine)
        .collect();
    let set = all.first().filter(|first| first.mirror().is_some())?.set();
    let as_given = standards(&all);
    let align = |subject: &&Subject<Views>| {
        let readings: Vec<_> = subject.all().collect();
        let mut genuine =
            aligned(set, &as_given, &readings).or(readings.is_empty().then(Vec::new))?;
        let forgeries = genuine.split_off(subject.genuine.len());
        Some(Subject {
            id: subject.id.clone(),
            genuine,
            forgeries,
        })
    };
    let mut subjects: Vec<_> = population.iter().map(align).collect::<Option<_>>()?;
    for _ in 0..ROUNDS {
        let genuine = subjects.iter().flat_map(|subject| &subject.genuine);
        let (standards, mut has_changed) = (standards(&genuine.collect::<Vec<_>>()), false);
        let oddness = |view: &FeatureVector| oddness(&standards, view.values());
        for subject in &mut subjects {
            let own: f64 = subject.genuine.iter().map(|own| oddness(own)).sum();
            let mirrors = subject.genuine.iter().filter_map(Views::mirror);
            if mirrors.map(oddness).sum::<f64>() < own {
                *subject = subject.clone().convert(|reading| reading.flipped())?;
                has_changed = true;
            }
        }
        if !has_changed {
            break;
        }
    }
    Some(subjects)
}
