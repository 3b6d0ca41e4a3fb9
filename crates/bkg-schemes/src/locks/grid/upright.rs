//! Makes y point one way in a population whose devices may differ.

use bkg_core::{FeatureVector, Subject};

use super::position::{aligned, oddness};
use super::projection::standards;

const ROUNDS: usize = 6;

/// Each subject in the view that is the more typical of the others, which is the one that they would
/// enrol. `None` if the readings have no mirrors. All are of one set and length.
pub(super) fn upright(
    population: &[&Subject<FeatureVector>],
) -> Option<Vec<Subject<FeatureVector>>> {
    let all: Vec<_> = population
        .iter()
        .flat_map(|subject| &subject.genuine)
        .collect();
    let set = all.first().filter(|first| first.mirror().is_some())?.set();
    let as_given = standards(&all);
    let views = population.iter().map(|subject| {
        let readings: Vec<_> = subject.genuine.iter().chain(&subject.forgeries).collect();
        aligned(set, &as_given, &readings).or(readings.is_empty().then(Default::default))
    });
    let mut views: Vec<[Vec<&FeatureVector>; 2]> = views.collect::<Option<_>>()?;
    for _ in 0..ROUNDS {
        let genuine = views
            .iter()
            .zip(population)
            .flat_map(|([view, _], subject)| &view[..subject.genuine.len()]);
        let (standards, mut has_changed) =
            (standards(&genuine.copied().collect::<Vec<_>>()), false);
        for (pair, subject) in views.iter_mut().zip(population) {
            let [own, other] = pair.each_ref().map(|view| {
                let genuine = view[..subject.genuine.len()].iter();
                genuine
                    .map(|reading| oddness(&standards, reading.values()))
                    .sum::<f64>()
            });
            if other < own {
                pair.swap(0, 1);
                has_changed = true;
            }
        }
        if !has_changed {
            break;
        }
    }
    let subject =
        |([view, other], subject): (&[Vec<&FeatureVector>; 2], &&Subject<FeatureVector>)| {
            let both = |(&own, &other): (&&FeatureVector, &&FeatureVector)| {
                // Only the reading as it was given records this.
                let is_simple = own.is_simple_figure() || other.is_simple_figure();
                own.clone()
                    .with_mirror(other.clone())
                    .of_simple_figure(is_simple)
            };
            let mut genuine: Vec<_> = view.iter().zip(other).map(both).collect();
            let forgeries = genuine.split_off(subject.genuine.len());
            Subject {
                id: subject.id.clone(),
                genuine,
                forgeries,
            }
        };
    Some(views.iter().zip(population).map(subject).collect())
}
