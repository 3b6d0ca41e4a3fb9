//! BioHashing with its token stolen, and its inversion.

use bkg_core::templates::BioHash;
use bkg_core::{FeatureVector, KeyGen, Tolerance};
use bkg_corpus::Seed;
use bkg_features::FeatureSet;
use bkg_schemes::published::{BioHashing, Directions};
use rand::RngExt;

use crate::built_in::scheme::{BuiltIn, FEATURE_VECTORS, Job};
use crate::{
    Attack, Audit, AuditError, Enrolled, Guesses, Inference, Population, Prediction, Predictor,
    Privacy, SchemeReport, Standardiser, adversary,
};
use bkg_metrics::column_means;

pub(super) const SCHEME: BuiltIn = BuiltIn {
    name: "biohashing",
    takes: FEATURE_VECTORS,
    audit,
};

type Known<'a> = &'a Population<'a, BioHashing>;

fn audit(job: &Job<'_>) -> Result<Vec<SchemeReport>, AuditError> {
    let (_, subjects) = job.bare_readings(FeatureSet::Motion)?;
    let bits = subjects[0].genuine[0].values().len() as u16;
    let token = Seed::new(job.protocol.seed)
        .child("token", 0)
        .rng()
        .random();
    let tolerance = Tolerance::Whole {
        min: 0,
        max: (bits / 2).into(),
    };
    let audit = Audit::fitting(SCHEME.name, tolerance, move |population, wrong| {
        BioHashing::new(
            BioHashing::projector_of(population, token)?,
            bits,
            wrong as u16,
        )
    })
    .predicting(by_distance)
    .claiming(|_, hash| hash.signs().len() as f64)
    .honest_work(|_, _| 1.0)
    .adversary(adversary("preimage", key_of_preimage))
    .privacy_attack(Privacy::Weak.attack("least-squares-inversion", inversion));
    let mut reports = job.run(&audit, &subjects)?;
    for report in &mut reports {
        report.notes.push(
            "The claim is the hash's length, and the tolerance is how many of its bits may differ. Everyone \
             has one token, which the attacker holds. Were the stored hash secret, a key would cost at most \
             what impostors pay."
                .into(),
        );
    }
    Ok(reports)
}

/// Draws the directions once for all of a template's trials.
fn by_distance<'a>(
    _: &'a BioHashing,
    _: &'a [FeatureVector],
    enrolled: &'a Enrolled<BioHashing>,
) -> Result<Predictor<'a, FeatureVector>, AuditError> {
    let hash = &enrolled.template;
    let directions = Directions::of(hash.projector());
    let predict = move |probe: &&FeatureVector| {
        let excess = directions.distance(probe, hash.signs())? as f64 - hash.tolerance() as f64;
        Ok(Prediction {
            accepted: excess <= 0.0,
            closeness: -excess.abs(),
        })
    };
    Ok(Box::new(move |probes| {
        probes.iter().map(&predict).collect()
    }))
}

fn preimage(hash: &BioHash) -> Option<FeatureVector> {
    Directions::of(hash.projector()).preimage(hash.signs()).ok()
}

/// Turns the stored signs back through the directions, which gives a reading that matches.
fn key_of_preimage<'a>(known: Known<'a>) -> Result<Attack<'a, BioHashing>, AuditError> {
    Ok(Box::new(|clues| {
        let key = preimage(clues.template)
            .and_then(|made| known.scheme().key_gen(&made, clues.template).ok());
        Ok(Guesses::Keys {
            keys: Box::new(key.map(|key| key.expose_secret().to_vec()).into_iter()),
            reveal_reading: true,
        })
    }))
}

fn inversion<'a>(known: Known<'a>) -> Inference<'a, BioHashing> {
    let readings: Vec<_> = known.readings().iter().map(|(_, r)| r.values()).collect();
    let for_estimate = Standardiser::fit(&readings);
    let for_truth = for_estimate.clone();
    Inference::Estimate {
        estimate: Box::new(move |exposed| {
            preimage(exposed.template)
                .map_or(Vec::new(), |reading| for_estimate.scores(reading.values()))
        }),
        truth: Box::new(move |readings| for_truth.scores(&column_means(readings))),
    }
}
