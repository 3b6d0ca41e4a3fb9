//! The grid lock.

use bkg_audit::SchemeReport;
use bkg_core::{Basis, Key, quiet};
use bkg_schemes::{Calibrate, GridSettings, Lock};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::populations::{BUDGET, People, audit, feature_table, moved, viewed};

fn settings() -> GridSettings {
    GridSettings {
        source: "simulated".into(),
        enrolment_samples: 7,
        max_budget: BUDGET,
        ..GridSettings::default()
    }
}

/// The median strength over the work of an impostor's cheapest search, and the report.
fn margin(people: People, seed: u64) -> (f64, SchemeReport) {
    let corpus = feature_table(&people.simulate(40, seed));
    let report = audit(&corpus, &["grid-lock"]).schemes.remove(0);
    (
        report.strength.median_bits.unwrap() - report.honest_work_bits.unwrap()
            + report.near_misses.as_ref().unwrap().shortcut_bits,
        report,
    )
}

/// One impostor in 100 has the owner's ancestor, which is 6.6 bits.
#[test]
fn families_are_worth_what_their_impostors_show() {
    let (margin, report) = margin(People::Families(100, 0.03), 1);
    assert!((4.0..=12.0).contains(&margin), "{margin}");
    assert_eq!(report.strength.median_basis, Some(Basis::Measured));
    let rates = [
        report.near_misses.as_ref().unwrap().seen_far().unwrap(),
        report.rates.far_random.unwrap().value,
    ];
    assert_eq!(report.worst_far_random, Some(rates[0].max(rates[1])));
    // A near copy gets in on any grid, so it need search hardly more than one of the 256.
    assert!(report.near_misses.unwrap().shortcut_bits > 4.0);
    assert!(report.attacks["best-first"].median_bits.unwrap() > 50.0);
}

#[test]
fn few_causes_are_counted() {
    let (margin, report) = margin(People::FewCauses(4), 2);
    assert!((8.0..=24.0).contains(&margin), "{margin}");
    let near = report.near_misses.unwrap();
    assert!(
        near.doubt == 1.0 && (3.0..7.0).contains(&near.dimension),
        "{near:?}"
    );
}

/// Leaving out grids, of at most 256, could save no more than 8 bits. Noisy readings make the owner search deep.
#[test]
fn impostors_who_search_less_deep_pay_less() {
    let settings = GridSettings {
        max_budget: GridSettings::default().max_budget,
        ..settings()
    };
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let mut people = People::FewCauses(3).simulate(40, 0);
    for reading in people.iter_mut().flat_map(|subject| &mut subject.genuine) {
        let size = rng.random_range(0.0..0.5);
        *reading = reading.sibling(moved(reading.values(), size, rng)).unwrap();
    }
    let (_, near) = settings
        .fit_and_check(&Vec::from_iter(&viewed(people)), 0.1, &quiet)
        .unwrap();
    assert!(near.shortcut_bits > 8.0, "{}", near.shortcut_bits);
}

#[test]
fn a_right_model_keeps_most_of_its_figure() {
    for seed in 0..3 {
        let (margin, report) = margin(People::Normal(24, 0.15), seed);
        assert!(margin >= 27.0, "{margin}");
        assert_eq!(report.strength.median_basis, Some(Basis::Extrapolated));
    }
}

#[test]
fn audit_calibration_and_enrolment_give_one_figure() {
    let people = viewed(People::FewCauses(7).simulate(60, 2));
    let (known, newcomers) = people.split_at(40);
    let lock = settings()
        .calibrate(&known.iter().collect::<Vec<_>>(), 0.1)
        .unwrap();
    let median = f64::from(lock.profile().provenance.checked.unwrap().median_bits);
    let calibrated = median - f64::from(lock.profile().budget).log2();
    let audited = margin(People::FewCauses(7), 2)
        .1
        .near_misses
        .unwrap()
        .cost_bits();
    assert!(
        (audited - calibrated).abs() < 0.1,
        "{audited} and {calibrated}"
    );

    let lock = lock.without_secret_open_to_offline_guessing();
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let enrolled = newcomers
        .iter()
        .flat_map(|s| lock.bind(&Key::new([0; 32]), &s.genuine[..7], rng));
    let told: Vec<u32> = enrolled
        .filter_map(|enrolled| enrolled.strength_bits)
        .collect();
    assert!(
        told.len() >= 15 && told.iter().max() == Some(&(median as u32)),
        "{told:?}"
    );
}

/// Prints the table in docs/strength.md. The estimate is from 40 people, and the truth is the rate
/// at which 960 others open each other's templates under the same profile.
#[test]
fn an_estimate_from_forty_is_at_most_two_bits_above_the_rate_among_a_thousand() {
    let kinds = [
        People::Families(100, 0.15),
        People::FewCauses(3),
        People::FewCauses(4),
        People::Crowded(0.2),
        People::TwoValued(14),
        People::Normal(10, 0.2),
    ];
    for (people, seed) in kinds
        .into_iter()
        .flat_map(|kind| (0..3).map(move |seed| (kind, seed)))
    {
        let all = viewed(people.simulate(1000, seed));
        let all: Vec<_> = all.iter().collect();
        let (lock, estimate) = settings().fit_and_check(&all[..40], 0.1, &quiet).unwrap();
        let seen = settings().check(&lock, &all[40..]).unwrap();
        let truth = (seen.trials as f64 / seen.accepted).log2();
        println!(
            "{people:?}, seed {seed}: model {:.1}, checked {:.1} (measured: {}), truth {truth:.1} ({} got in)",
            estimate.model_far_bits,
            estimate.far_bits,
            estimate.is_measured(),
            seen.accepted
        );
        // So few may get in that the truth is known only roughly, so the bound takes three more.
        let least_truth = (seen.trials as f64 / (seen.accepted + 3.0)).log2();
        let allowed = least_truth - 9.0..=least_truth + 2.0;
        assert!(allowed.contains(&estimate.far_bits));
        println!(
            "  cheapest search: {:.1}, and among the others {:.1}",
            estimate.cost_bits(),
            seen.cost_bits()
        );
        assert!(estimate.cost_bits() <= seen.cost_bits() + 2.0);
        // Without the check, only the population that fits the model would pass.
        assert!(matches!(people, People::Normal(..)) || estimate.model_far_bits > *allowed.end());
    }
}
