//! Each corpus layout is read as documented.
#![cfg(test)]

use std::fs;
use std::path::Path;

use bkg_corpus::{Corpus, Samples, Simulation, simulate_pen};
use bkg_features::FeatureSet;
use tempfile::tempdir;

/// A column file whose duration, in ms, tells it apart.
fn write_sample(root: &Path, name: &str, duration: u32) {
    let path = root.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("2\n0 0 0 0\n9 9 {duration} 1\n")).unwrap();
}

/// Each subject's name, and the first feature of their genuine samples and forgeries.
fn first_features(samples: &Samples) -> Vec<(String, Vec<f64>, Vec<f64>)> {
    let subjects = samples.feature_vectors(FeatureSet::Vielhauer69).unwrap();
    let firsts = subjects
        .iter()
        .map(|s| s.try_map(|r| Ok::<_, ()>(r.values()[0])).unwrap());
    firsts.map(|s| (s.id, s.genuine, s.forgeries)).collect()
}

fn table(text: &str, ignore: &[&str]) -> Result<Corpus, String> {
    let folder = tempdir().unwrap();
    let path = folder.path().join("table.csv");
    fs::write(&path, text).unwrap();
    let ignore: Vec<String> = ignore.iter().map(|&name| name.into()).collect();
    Corpus::read(path, &ignore).map_err(|error| error.to_string())
}

#[test]
fn svc_names_sort_by_number_and_samples_past_twenty_are_forgeries() {
    let root = tempdir().unwrap();
    let names = ["U10S1.TXT", "u2s10.txt", "USER2_2.txt", "U2S21.TXT"];
    names
        .iter()
        .zip(1..)
        .for_each(|(name, n)| write_sample(root.path(), name, n));
    fs::write(root.path().join("README.txt"), "About").unwrap();
    fs::write(root.path().join(".DS_Store"), [0, 1]).unwrap();
    let corpus = Corpus::read(root.path(), &[]).unwrap();
    let expected = [
        ("U2".into(), vec![3.0, 2.0], vec![4.0]),
        ("U10".into(), vec![1.0], vec![]),
    ];
    assert_eq!(first_features(corpus.samples(None).unwrap()), expected);
    let left_out = corpus.summary(None).unwrap().left_out;
    assert_eq!(
        left_out.iter().map(|l| &l.name).collect::<Vec<_>>(),
        [".DS_Store", "README.txt"]
    );
}

#[test]
fn two_files_for_one_svc_sample_are_refused() {
    let root = tempdir().unwrap();
    ["U1S1.TXT", "USER1_1.txt"]
        .iter()
        .for_each(|name| write_sample(root.path(), name, 5));
    let error = Corpus::read(root.path(), &[]).unwrap_err().to_string();
    assert!(
        error.contains("U1S1.TXT") && error.contains("USER1_1.txt"),
        "{error}"
    );
}

#[test]
fn a_tree_has_semantics_and_forgeries_beside_the_samples() {
    let root = tempdir().unwrap();
    let names = [
        "a/pin/S10.txt",
        "a/pin/S2.txt",
        "a/pin/Forgeries/1.txt",
        "b/pin/1.txt",
        "b/zip/1.txt",
    ];
    names
        .iter()
        .zip(1..)
        .for_each(|(name, n)| write_sample(root.path(), name, n));
    let corpus = Corpus::read(root.path(), &[]).unwrap();
    let expected = [
        ("a".into(), vec![2.0, 1.0], vec![3.0]),
        ("b".into(), vec![4.0], vec![]),
    ];
    assert_eq!(
        first_features(corpus.samples(Some("pin")).unwrap()),
        expected
    );
    assert_eq!(corpus.summary(None).unwrap().left_out[0].name, "zip");
    assert!(
        corpus
            .samples(Some("zip"))
            .unwrap_err()
            .to_string()
            .contains("it has pin")
    );
}

#[test]
fn a_feature_table_is_the_same_in_any_order_of_rows_and_columns() {
    let tidy = table("subject,rep,f1,f2\na,2,1,5\na,10,2,6\nb,1,3,7\n", &[]).unwrap();
    let mixed = table(
        "F2,Rep,note,F1,Subject\n7,1,x,3,b\n6,10,y,2,a\n5,２,z,1,a\n",
        &["note"],
    )
    .unwrap();
    let readings = |c: &Corpus| {
        let subjects = c
            .samples(None)
            .unwrap()
            .feature_vectors(FeatureSet::Vielhauer69)
            .unwrap();
        subjects
            .into_iter()
            .flat_map(|subject| subject.genuine)
            .collect::<Vec<_>>()
    };
    assert_eq!(readings(&tidy), readings(&mixed));
    assert_eq!(readings(&tidy)[1].values(), [2.0, 6.0]);
}

#[test]
fn a_summary_row_an_empty_subject_and_an_unknown_ignored_column_are_refused() {
    let rows = "subject,f\na,1\nb,2\n";
    assert!(
        table(&format!("{rows}Total,3\n"), &[])
            .unwrap_err()
            .contains("line 4")
    );
    assert!(
        table(&format!("{rows},3\n"), &[])
            .unwrap_err()
            .contains("empty")
    );
    assert!(
        table(rows, &["g"])
            .unwrap_err()
            .contains("no column is named `g`")
    );
}

#[test]
fn a_channel_that_one_sample_lacks_is_left_out_of_all() {
    let text =
        "subject,sample,stroke,x,y,pressure\na,1,1,0,0,5\na,1,1,1,1,5\nb,1,1,0,0,\nb,1,1,2,1,\n";
    let summary = table(text, &[]).unwrap().summary(None).unwrap();
    assert_eq!(summary.columns, ["x", "y"]);
    assert_eq!(
        summary.left_out[0].reason,
        "a sample of b lacks this channel"
    );
    assert!(summary.notes[0].contains("nominal step"));
}

#[test]
fn a_written_simulation_reads_back_the_same_and_stays_labelled() {
    let root = tempdir().unwrap();
    let simulated = simulate_pen(Simulation::new(3, 4, 5)).unwrap();
    simulated.write(root.path()).unwrap();
    let read = Corpus::read(root.path(), &[]).unwrap();
    assert!(read.summary(None).unwrap().simulated);
    for semantic in simulated.semantics() {
        let [a, b] = [&simulated, &read].map(|corpus| {
            let samples = corpus.samples(Some(semantic)).unwrap();
            samples
                .feature_vectors(FeatureSet::Vielhauer69)
                .unwrap()
                .remove(2)
        });
        assert_eq!((a.genuine, a.forgeries), (b.genuine, b.forgeries));
    }
    assert!(simulated.write(root.path()).is_err());
}

#[test]
fn a_corpus_from_memory_keeps_the_rules_of_one_from_a_file() {
    let subject = |id: &str, rows: &[&[f64]]| {
        let readings = rows
            .iter()
            .map(|row| bkg_core::FeatureVector::new("s", row.iter().copied()).unwrap());
        bkg_core::Subject::new(id, readings.collect())
    };
    let new = |second| {
        Corpus::new(
            "memory",
            Samples::Features(vec![subject("s10", &[&[1.0], &[1.0]]), second]),
        )
    };
    let corpus = new(subject("s2", &[&[2.0], &[3.0]])).unwrap();
    let Samples::Features(subjects) = corpus.samples(None).unwrap() else {
        panic!("not features")
    };
    assert_eq!(
        subjects
            .iter()
            .map(|s| (&s.id[..], s.genuine.len()))
            .collect::<Vec<_>>(),
        [("s2", 2), ("s10", 1)]
    );
    for (second, words) in [
        (subject("s10", &[&[2.0]]), "two subjects are named"),
        (
            subject("s2", &[&[2.0, 3.0]]),
            "\"s10\": expected 2 features",
        ),
        (subject("s2", &[]), "at least 2 subjects"),
    ] {
        assert!(
            new(second).unwrap_err().to_string().contains(words),
            "{words}"
        );
    }
}
