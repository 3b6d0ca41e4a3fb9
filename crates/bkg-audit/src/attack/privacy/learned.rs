//! Attacks that learn what a template means by enrolling the training subjects.

use bkg_core::ExposeSecret;
use bkg_metrics::column_means;

use super::{Exposed, Inference, POOLED_TEMPLATES, Privacy, Truth};
use crate::attack::Standardiser;
use crate::attack::learning::{Linker, Ridge};
use crate::protocol::{Columns, Contents, Rehearsal, Rehearsals, outline};
use crate::{Auditable, Population};

/// Regresses the reading on the template, or on the template and the key.
pub(crate) fn inversion<'a, S: Auditable>(
    known: &'a Population<'a, S>,
    requirement: Privacy,
) -> Inference<'a, S> {
    let (rehearsals, columns) = (known.rehearsals(), known.template_columns());
    let key_columns =
        (requirement == Privacy::Strong).then(|| Columns::choose(rehearsals, |r| &r.key));
    let row = move |template: &Contents, key: &Contents| {
        let of_key = key_columns.iter().flat_map(|columns| columns.row(key));
        columns
            .row(template)
            .into_iter()
            .chain(of_key)
            .collect::<Vec<f64>>()
    };
    let (scale, truth) = standardised::<S>(rehearsals);
    let examples = rehearsals
        .all()
        .map(|r| (row(&r.template, &r.key), scale.scores(&r.outline)));
    let (inputs, outputs): (Vec<_>, Vec<_>) = examples.unzip();
    let ridge = Ridge::fit(&inputs, &outputs);
    let estimate = Box::new(move |exposed: &Exposed<'_, S>| {
        let key = Contents::of_bytes(exposed.key.map_or(&[], ExposeSecret::expose_secret));
        ridge.predict(row(exposed.contents, &key))
    });
    Inference::Estimate { estimate, truth }
}

/// Regresses the reading on the mean of several templates of one person.
pub(crate) fn record_multiplicity<'a, S: Auditable>(
    known: &'a Population<'a, S>,
) -> Inference<'a, S> {
    let (rehearsals, columns) = (known.rehearsals(), known.template_columns());
    let (scale, truth) = standardised::<S>(rehearsals);
    let example = |group: &[Rehearsal]| {
        let both = group
            .iter()
            .map(|r| (columns.row(&r.template), scale.scores(&r.outline)));
        let (rows, outlines): (Vec<_>, Vec<_>) = both.unzip();
        (column_means(&rows), column_means(&outlines))
    };
    let groups = rehearsals
        .subjects
        .iter()
        .flat_map(|own| own.chunks(POOLED_TEMPLATES));
    let (inputs, outputs): (Vec<_>, Vec<_>) = groups.map(example).unzip();
    let ridge = Ridge::fit(&inputs, &outputs);
    let estimate = Box::new(move |all: &[Exposed<'_, S>]| {
        let rows: Vec<_> = all
            .iter()
            .map(|exposed| columns.row(exposed.contents))
            .collect();
        ridge.predict(column_means(&rows))
    });
    Inference::Pooled { estimate, truth }
}

/// Learns how two templates of one person differ, and how those of two people do.
pub(crate) fn linking<'a, S: Auditable>(known: &'a Population<'a, S>) -> Inference<'a, S> {
    let columns = known.template_columns();
    let rows = |own: &Vec<Rehearsal>| own.iter().map(|r| columns.row(&r.template)).collect();
    let linker = Linker::learn(
        &known
            .rehearsals()
            .subjects
            .iter()
            .map(rows)
            .collect::<Vec<_>>(),
    );
    Inference::link(move |a, b| linker.score(&columns.row(a.contents), &columns.row(b.contents)))
}

/// What is estimated: the mean enrolment reading, in the population's deviations.
fn standardised<S: Auditable>(rehearsals: &Rehearsals) -> (Standardiser, Truth<'static, S>) {
    let scale = Standardiser::fit(&rehearsals.all().map(|r| &r.outline).collect::<Vec<_>>());
    let (own, len) = (scale.clone(), rehearsals.outline_len);
    (
        scale,
        Box::new(move |readings| own.scores(&outline(readings, len))),
    )
}
