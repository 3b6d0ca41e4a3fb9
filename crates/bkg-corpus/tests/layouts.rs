//! Corpora as their owners have them.
#![cfg(test)]

use std::fs;

use bkg_core::{BitString, Rings, Subject};
use bkg_corpus::{Corpus, CorpusSummary, Layout, Samples, Simulation, simulate_iris};
use bkg_io::BitSpelling;

fn columns(text: &str) -> Layout {
    Layout {
        columns: text.parse().unwrap(),
        ..Layout::default()
    }
}

/// The corpus at `path`, in a folder that holds `files`.
fn read(
    path: &str,
    files: &[(impl AsRef<str>, impl AsRef<[u8]>)],
    layout: &Layout,
) -> Result<Corpus, String> {
    let root = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let file = root.path().join(name.as_ref());
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }
    let labels = layout.labels.as_ref().map(|name| root.path().join(name));
    let layout = Layout {
        labels,
        ..layout.clone()
    };
    Corpus::read_with(root.path().join(path), &layout).map_err(|error| error.to_string())
}

fn table(text: &str, layout: &Layout) -> Result<Corpus, String> {
    read("t.csv", &[("t.csv", text)], layout)
}

fn plain(text: &str) -> Result<Corpus, String> {
    table(text, &Layout::default())
}

fn counts(corpus: Result<Corpus, String>) -> [usize; 3] {
    let CorpusSummary {
        subjects,
        genuine,
        forgeries,
        ..
    } = corpus.unwrap().summary(None).unwrap();
    [subjects, genuine, forgeries]
}

#[track_caller]
fn assert_refused(corpus: Result<Corpus, String>, words: &str) {
    let message = corpus.unwrap_err();
    assert!(message.contains(words), "`{message}` lacks `{words}`");
}

#[test]
fn the_subject_has_many_names_and_forgeries_many_marks() {
    let unstated = Layout::default();
    for header in ["user", "Writer ID", "id", "label", "person_id"] {
        assert_eq!(
            counts(plain(&format!("{header},f\na,0.5\na,0.6\nb,0.7\n"))),
            [2, 3, 0]
        );
    }
    let rows = |header: &str, [own, forged]: [&str; 2]| {
        format!("{header}\na,{own},0.5\na,{forged},0.6\nb,{own},0.7\n")
    };
    for (text, layout) in [
        (rows("user,forged,f", ["0", "1"]), &unstated),
        (rows("user,is_genuine,f", ["True", "False"]), &unstated),
        (rows("user,label,f", ["G", "F"]), &unstated),
        (rows("user,is_fake,f", ["no", "yes"]), &unstated),
        (rows("user,note,f", ["Genuine", "Forgery"]), &unstated),
        (
            rows("who,label,f", ["1", "0"]),
            &columns("subject=who,genuine=label"),
        ),
        (rows("", ["0", "1"]), &columns("subject,forged,...")),
        (
            rows("# user forged f", ["0", "1"]).replace(',', " "),
            &unstated,
        ),
    ] {
        assert_eq!(counts(table(&text, layout)), [2, 2, 1], "{text}");
    }
    assert_refused(
        plain(&rows("user,label,f", ["1", "0"])),
        "`Layout::columns = genuine=label",
    );
    assert_refused(
        plain(&rows("id,name,f", ["x", "y"])),
        "`Layout::columns = subject=NAME",
    );
    assert_refused(
        plain(&rows("who,g,f", ["x", "y"])),
        "`Layout::columns = subject=NAME",
    );
}

#[test]
fn an_index_or_identifier_is_no_feature_by_its_name_or_by_its_values() {
    let row = |i: u32| {
        format!(
            "{i},s{},{},a.png,{},{},{},{i}.5,{}\n",
            i / 2,
            i * i,
            100 - i,
            977 * (i / 2) % 1000,
            i % 2,
            i * i % 7
        )
    };
    let text = format!(
        "Unnamed: 0.1,user,imageId,path,n,badge,go,size,strokes\n{}",
        (0..24).map(row).collect::<String>()
    );
    let summary = plain(&text).unwrap().summary(None).unwrap();
    assert_eq!(summary.columns, ["size", "strokes"]);
    assert_eq!(summary.left_out.len(), 6);
    let rows: String = (0..24)
        .map(|i| format!("s{},{},{}.5\n", i / 4, 100 * (i / 4) + i * i, i * i % 7))
        .collect();
    assert_eq!(
        plain(&format!("user,n,f\n{rows}"))
            .unwrap()
            .summary(None)
            .unwrap()
            .columns,
        ["f"]
    );
    assert_refused(
        plain("class,case_id,f\na,1,0.5\na,1,0.6\nb,2,0.7\n"),
        "`Layout::columns = subject=NAME",
    );
}

#[test]
fn x_and_y_are_points_only_where_a_sample_has_several_rows() {
    let points = plain("user,trial,x,y,t\na,1,0,0,0\na,1,5,1,10\nb,1,0,0,0\nb,1,2,7,10\n");
    assert!(matches!(points.unwrap().samples(None), Ok(Samples::Pen(_))));
    let features = plain("user,trial,x,y,t\na,1,0,0,0\na,2,5,1,10\nb,1,0,0,0\n");
    assert!(matches!(
        features.unwrap().samples(None),
        Ok(Samples::Features(_))
    ));
    assert_refused(
        plain("user,x,y,t\na,0,0,0\na,5,1,10\nb,0,0,0\n"),
        "`sample`",
    );
}

#[test]
fn bits_are_the_same_in_every_spelling() {
    let first =
        |text: &str, layout: &Layout| match table(text, layout).unwrap().samples(None).unwrap() {
            Samples::Bits(subjects) => subjects[0].genuine[0].clone(),
            other => panic!("{other:?}"),
        };
    let expected = BitString::from_bytes(&[0xfb, 0xe5, 0x12]).unwrap();
    let binary = "111110111110010100010010";
    let spaced = binary
        .chars()
        .map(String::from)
        .collect::<Vec<_>>()
        .join(" ");
    let codes = |code: &str| format!("subject,code\na,{code}\nb,{code}\n");
    let names: String = (0..24).rev().map(|bit| format!(",b{bit}")).collect();
    let flags: String = binary
        .chars()
        .rev()
        .map(|bit| format!(",{}", bit == '1'))
        .collect();
    for text in [
        codes("fbe512"),
        codes("0xFBE512"),
        codes(binary),
        codes(&format!("[{spaced}]")),
        codes("++US"),
        codes("--US"),
        format!("chip{names}\na{flags}\nb{flags}\n"),
    ] {
        assert_eq!(first(&text, &Layout::default()), expected, "{text}");
    }
    let masked = first(
        "subject,b0,b1,mask_0,mask_1\na,1,0,0,1\nb,1,1,1,1\n",
        &Layout::default(),
    );
    assert_eq!(
        (masked.bit_len(), masked.mask()),
        (2, Some(&[0b0100_0000][..]))
    );

    let stated = |bits| Layout {
        bits: Some(bits),
        ..Layout::default()
    };
    for (code, words) in [
        ("0101", "`Layout::bits = hex"),
        ("1234567890123456", "only decimal digits"),
        ("fbe5g2fbe512", "found 'g'"),
        ("1.1E+23", "spreadsheet"),
    ] {
        assert_refused(plain(&codes(code)), words);
    }
    assert_refused(
        plain(&codes(&binary.replacen('0', "2", 1))),
        "expected binary digits",
    );
    assert_eq!(
        first(&codes("0101"), &stated(BitSpelling::Hex)).bit_len(),
        16
    );
    let features = table("subject,f,g\na,0,1\nb,1,1\n", &stated(BitSpelling::None));
    assert!(matches!(
        features.unwrap().samples(None),
        Ok(Samples::Features(_))
    ));
}

#[test]
fn codes_of_an_iris_s_length_turn_only_if_they_do() {
    let eyes = simulate_iris(Simulation::new(10, 6, 1)).unwrap();
    assert_eq!(eyes.rings().unwrap(), Rings::IRIS);
    let chips = |rings: Rings| {
        let chip = |number: u8| {
            let mut bytes = [0; 256];
            blake3::Hasher::new()
                .update(&[number])
                .finalize_xof()
                .fill(&mut bytes);
            let bits = BitString::from_bytes(&bytes).unwrap();
            Subject::new(
                format!("{number}"),
                (0..4)
                    .map(|n| bits.flipped([n]).rotated(rings, n as i32))
                    .collect(),
            )
        };
        Corpus::new("chips", Samples::Bits((0..10).map(chip).collect()))
            .unwrap()
            .rings()
    };
    assert_eq!(chips(Rings::NONE).unwrap(), Rings::NONE);
    assert!(
        chips(Rings::new(512, 2).unwrap())
            .unwrap_err()
            .to_string()
            .contains("`Layout::rings = 512,2")
    );
}

fn pens(names: &[&str], layout: &Layout) -> Result<Corpus, String> {
    let files: Vec<_> = names
        .iter()
        .zip(1..)
        .map(|(name, n)| (name, format!("0 0 0 0\n9 {n} 10 1\n")))
        .collect();
    read("", &files, layout)
}

#[test]
fn names_give_subjects_and_forgeries() {
    let named = |subjects: &str, forgeries: Option<&str>| Layout {
        subjects: Some(subjects.into()),
        forgeries: forgeries.map(Into::into),
        ..columns("x,y,t,status")
    };
    let deep_sign = ["u1_g_a.txt", "u1_g_b.txt", "u1_s_a.txt", "u2_g_a.txt"];
    assert_refused(pens(&deep_sign, &Layout::default()), "`Layout::subjects");
    assert_refused(
        pens(&deep_sign, &named("(*)_*", None)),
        "`Layout::forgeries",
    );
    assert_eq!(
        counts(pens(&deep_sign, &named("(*)_*", Some("*_s_*")))),
        [2, 3, 1]
    );
    let susig = [
        "GENUINE/SESSION1/001_1_1.sig",
        "GENUINE/SESSION2/002_2_1.sig",
        "FORGERY/001_f_1.sig",
    ];
    assert_eq!(counts(pens(&susig, &named("(*)_*", None))), [2, 2, 1]);
    let sig_comp = ["001_01.HWR", "002_01.HWR", "0120001_1.HWR"];
    assert_eq!(
        counts(pens(&sig_comp, &named("*(???)_*", Some("???????_*")))),
        [2, 2, 1]
    );
    let siblings = ["001/a.txt", "001_forg/a.txt", "002/a.txt"];
    assert_refused(pens(&siblings, &Layout::default()), "`Layout::forgeries");
    assert_eq!(
        counts(pens(&siblings, &named("(???)*/*", Some("*_forg/*")))),
        [2, 2, 1]
    );
    for doubtful in ["u1/sigForgery1.txt", "u1/U1S21.TXT"] {
        assert_refused(
            pens(&["u1/1.txt", doubtful, "u2/1.txt"], &Layout::default()),
            "`Layout::forgeries",
        );
    }
    let sides = [
        "f01/genuine/1.txt",
        "f01/genuine/2.txt",
        "f01/Forgery/1.txt",
        "m01/genuine/1.txt",
    ];
    assert_eq!(counts(pens(&sides, &Layout::default())), [2, 3, 1]);
}

#[test]
fn an_array_takes_its_labels_from_a_file_of_any_usual_form() {
    let npy = |kind: &str, shape: &str, data: &[u8]| {
        let text = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}, }}\n");
        [
            b"\x93NUMPY\x01\x00",
            &(text.len() as u16).to_le_bytes()[..],
            text.as_bytes(),
            data,
        ]
        .concat()
    };
    let with_labels = |name: &str, labels: &[u8]| {
        let files = [
            ("a.npy", npy("|i1", "(3, 2)", &[1, 2, 3, 4, 5, 6])),
            (name, labels.to_vec()),
        ];
        read(
            "a.npy",
            &files,
            &Layout {
                labels: Some(name.into()),
                ..Layout::default()
            },
        )
    };
    assert_eq!(
        counts(with_labels("l.npy", &npy("|u1", "(3,)", &[7, 7, 9]))),
        [2, 3, 0]
    );
    for text in [
        "Ann Lee\nAnn Lee\nBo\n",
        "label\r\n7\r\n7\r\n9\r\n",
        ",user\n0,a\n1,a\n2,b\n",
    ] {
        assert_eq!(
            counts(with_labels("l.txt", text.as_bytes())),
            [2, 3, 0],
            "{text}"
        );
    }
    assert_eq!(
        counts(with_labels("l.csv", b"subject,forged\na,0\na,1\nb,0\n")),
        [2, 2, 1]
    );
    assert_refused(with_labels("l.txt", b"a\nb\n"), "3 rows and 2 labels");
    assert_refused(
        read(
            "a.npy",
            &[("a.npy", npy("|i1", "(1, 1)", &[1]))],
            &Layout::default(),
        ),
        "`Layout::labels",
    );
}
