//! The oracle attack, on schemes that it knows nothing about.

use bkg_audit::{
    Attacked, Audit, AuditReport, Auditable, CorpusSummary, Numeric, Protocol, SchemeReport,
    Verdict, quiet,
};
use bkg_core::{Basis, BitString, FeatureVector, Quantiser, Subject};
use bkg_metrics::column_means;
use bkg_schemes::published::IronMask;
use rand::RngExt;

use crate::populations::{People, audit, codes, feature_table};

const SEARCH: &str = "oracle-search";

/// They fill 48 of 192 directions.
fn embeddings() -> Vec<Subject<FeatureVector>> {
    People::Embeddings(48, 192).simulate(40, 0)
}

fn run<S: Auditable>(audit: Audit<S>, people: &[Subject<S::Reading>]) -> SchemeReport {
    let protocol = Protocol {
        folds: 4,
        search_bits: 15,
        ..Protocol::default()
    };
    audit.run(people, &protocol, &quiet).unwrap()
}

/// XORs each run of 11 signs with one random key bit. `spell` writes the key.
fn repetition<R: Numeric>(middle: f64, spell: fn(Vec<i64>) -> Vec<i64>) -> Quantiser<R, Vec<bool>> {
    const RUN: usize = 11;
    Quantiser::new(
        move |own: &[R], rng| {
            let mean = column_means(&own.iter().map(R::coordinates).collect::<Vec<_>>());
            let masked = |run: &[f64]| {
                let bit: bool = rng.random();
                run.iter()
                    .map(|&value| (value > middle) ^ bit)
                    .collect::<Vec<_>>()
            };
            mean.chunks_exact(RUN).flat_map(masked).collect()
        },
        move |probe, helper| {
            let votes: Vec<_> = probe
                .coordinates()
                .iter()
                .zip(helper)
                .map(|(&value, mask)| (value > middle) ^ mask)
                .collect();
            let majority =
                |run: &[bool]| i64::from(2 * run.iter().filter(|&&vote| vote).count() > RUN);
            spell(votes.chunks(RUN).map(majority).collect())
        },
    )
}

fn assert_falls(report: &SchemeReport, bits: f64) {
    let search = &report.attacks[SEARCH];
    assert!(
        search.median_bits.is_some_and(|median| median <= bits),
        "{search:?}"
    );
    assert_eq!(search.median_basis, Some(Basis::Executed));
    assert_eq!(
        (search.subjects.len(), report.strength.subjects.len()),
        (24, 40)
    );
    assert!(report.strength.median_bits <= search.median_bits);
    assert_ne!(report.strength.median_basis, Some(Basis::Extrapolated));
    let inversion = &report.privacy["oracle-inversion"];
    assert!(
        inversion.succeeded && inversion.cosine > Some(0.7),
        "{inversion:?}"
    );
    assert_eq!(report.requirements.sbp.verdict, Verdict::Broken);
}

#[test]
fn ironmask_falls_once_its_elements_are_supplied_and_is_not_passed_unread_before() {
    let checking = run(Audit::new("ironmask", IronMask::new(8)), &embeddings());
    assert_eq!(checking.attacks[SEARCH].min_bits, None);
    assert_eq!(
        checking.strength.median_bits,
        checking.attacks["impostors"].median_bits
    );
    assert_eq!(checking.requirements.wbp.verdict, Verdict::NotTested);
    let open = run(
        Audit::new("ironmask", IronMask::new(8)).scoring_elements(),
        &embeddings(),
    );
    assert_falls(&open, 14.0);
    assert_eq!(open.attacked, Attacked::Generic);
}

#[test]
fn the_attack_written_for_ironmask_takes_a_guess_or_two() {
    let report = audit(&feature_table(&embeddings()), &["ironmask"])
        .schemes
        .remove(0);
    assert_eq!(report.attacked, Attacked::Specific);
    assert!(report.attacks["sparse-codeword"].within(1.0) >= 36);
    assert!(report.privacy["codeword-inversion"].cosine > Some(0.999));
    // log2(C(192, 16) · 2^16)
    assert!(
        (report.claimed_bits.unwrap() - 92.18).abs() < 0.01,
        "{:?}",
        report.claimed_bits
    );
}

#[test]
fn a_repetition_code_falls_however_its_key_is_spelled() {
    let packed = |bits: Vec<i64>| {
        bits.chunks(8)
            .map(|byte| byte.iter().fold(0, |sum, bit| 2 * sum + bit))
            .collect()
    };
    let members = |bits: Vec<i64>| {
        bits.iter()
            .zip(0..)
            .map(|(bit, place)| 2 * place + bit)
            .collect()
    };
    for spell in [|bits| bits, packed, members] {
        let report = run(
            Audit::new("repetition", repetition(0.0, spell)),
            &embeddings(),
        );
        assert_falls(&report, 11.0);
        assert!(report.privacy["oracle-inversion-without-key"].succeeded);
    }
}

#[test]
fn a_repetition_code_on_correlated_bits_falls() {
    let signs = |reading: &FeatureVector| {
        BitString::from_bits(
            &reading
                .values()
                .iter()
                .map(|&v| v > 0.0)
                .collect::<Vec<_>>(),
        )
    };
    let people: Vec<_> = embeddings()
        .iter()
        .map(|s| s.try_map(signs).unwrap())
        .collect();
    assert_falls(
        &run(
            Audit::new("repetition", repetition(0.5, |bits| bits)),
            &people,
        ),
        14.0,
    );
}

/// With independent fair bits, 46 runs hide 46 bits, and 64 bits with no helper data are 64.
#[test]
fn it_takes_nothing_from_independent_fair_bits() {
    let people = codes(0.5, |bit| bit, 0);
    let bare = Quantiser::new(
        |_, _| (),
        |probe: &BitString, ()| probe.bits().take(64).map(i64::from).collect(),
    );
    for (report, bits) in [
        (
            run(
                Audit::new("bare", bare).guessing_elements().unhashed(),
                &people,
            ),
            64.0,
        ),
        (
            run(
                Audit::new("repetition", repetition(0.5, |bits| bits)),
                &people,
            ),
            46.0,
        ),
    ] {
        assert_eq!(report.attacks[SEARCH].min_bits, None);
        // A run's helper bits do show which of the reading's bits agree.
        assert!(report.name != "bare" || report.requirements.wbp.search_bits > Some(40.0));
        // The ceiling errs low, from these 24 people by up to a quarter.
        assert!(
            report.strength.median_bits > Some(0.75 * bits),
            "{:?}",
            report.strength.median_bits
        );
    }
}

#[test]
fn an_extrapolated_figure_from_generic_attacks_reads_at_most_in_every_form() {
    let people = People::Normal(32, 0.02).simulate(24, 0);
    let signs = Quantiser::new(
        |_, _| (),
        |probe: &FeatureVector, ()| probe.values().iter().map(|&v| i64::from(v > 0.0)).collect(),
    );
    let mut schemes = audit(&feature_table(&people), &["biohashing"]).schemes;
    schemes.push(run(Audit::new("signs", signs).guessing_elements(), &people));
    let median = schemes[1].strength.median_bits.unwrap();
    let report = AuditReport::new(
        CorpusSummary::of("people", &people, true),
        Protocol::default(),
        schemes,
    );
    let json = serde_json::to_value(&report).unwrap();
    assert_eq!(
        [0, 1].map(|n| &json["schemes"][n]["attacked"]),
        ["specific", "generic"]
    );

    let (page, folder) = (report.document(), tempfile::tempdir().unwrap());
    for text in [page.html().unwrap(), page.latex()] {
        let mentions = text.matches(&format!("{median:.1} bits")).count();
        assert_eq!(
            text.matches(&format!("at most {median:.1} bits")).count(),
            mentions
        );
        assert!(
            text.contains(&format!("at most {median:.1}<"))
                || text.contains(&format!("at most {median:.1} &"))
        );
        assert!(!text.contains("most under"));
        assert!(text.contains("biohashing are predicted"));
    }
    page.write_figures(folder.path()).unwrap();
    for plot in [
        "trade-off-strength",
        "claimed-and-measured",
        "guessing-signs",
    ] {
        let read = |kind| {
            std::fs::read_to_string(folder.path().join(format!("simulated-{plot}.{kind}"))).unwrap()
        };
        assert!(read("svg").contains("≤ at most"), "{plot}");
        assert!(
            read("csv").contains(&format!("{median},"))
                && read("csv").contains(",at most (extrapolated)"),
            "{plot}"
        );
    }
}

#[test]
fn a_strength_is_capped_at_the_schemes_own_claim() {
    let people = codes(0.5, |bit| bit, 0);
    let report = run(
        Audit::new("modest", repetition(0.5, |bits| bits)).claiming(|_, _| 20.0),
        &people,
    );
    assert_eq!(report.strength.median_bits, Some(20.0));
}
