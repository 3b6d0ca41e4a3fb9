//! The same made-up embeddings, bits and scores, in the stores that people keep them in.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, figure, fixture, text_of};

/// Each row's name and embedding.
fn faces() -> Vec<(String, Vec<f64>)> {
    let row = |line: &str| {
        let (name, list) = line.split_once(',').unwrap();
        (
            name.to_owned(),
            serde_json::from_str(list.trim_matches('"')).unwrap(),
        )
    };
    text_of("embedding-stores/cell.csv")
        .lines()
        .skip(1)
        .map(row)
        .collect()
}

fn npy(values: &[f64]) -> Vec<u8> {
    let header = format!(
        "{:<117}\n",
        format!(
            "{{'descr': '<f8', 'fortran_order': False, 'shape': ({},), }}",
            values.len()
        )
    );
    let values = values.iter().flat_map(|value| value.to_le_bytes());
    [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes()]
        .concat()
        .into_iter()
        .chain(values)
        .collect()
}

#[test]
fn every_store_of_embeddings_gives_the_same_figures() {
    let (sandbox, faces) = (Sandbox::new(), faces());
    let lines = |header: &str, row: &dyn Fn(&str, &[f64]) -> String| {
        header.to_owned() + &String::from_iter(faces.iter().map(|own| row(&own.0, &own.1) + "\n"))
    };
    let joined =
        |values: &[f64], between| Vec::from_iter(values.iter().map(f64::to_string)).join(between);
    let typed = |values: &[f64]| {
        String::from_iter(
            values
                .iter()
                .zip(0..)
                .map(|(value, key)| format!(",\"{key}\":{value}")),
        )[1..]
            .to_owned()
    };
    let mut by_name = json!({});
    for ((name, values), number) in faces.iter().zip(1..) {
        sandbox.write(&format!("people/{name}/{number}.npy"), npy(values));
        sandbox.write(&format!("people/{name}/{number}.json"), "{\"score\": 0.9}");
        sandbox.write(
            &format!("lists/{name}/{number}.json"),
            format!("{values:?}"),
        );
        sandbox.write(&format!("lists/{name}/0.json"), "[]");
        sandbox.write(
            &format!("dumps/{name}/0.bin"),
            [(-0.0f64).to_le_bytes(); 16].concat(),
        );
        sandbox.write(&format!("dumps/{name}/{number}.bin"), &npy(values)[128..]);
        by_name[name] = Value::Array(
            by_name[name]
                .as_array()
                .into_iter()
                .flatten()
                .cloned()
                .chain([json!(values)])
                .collect(),
        );
    }
    let (names, encodings): (Vec<_>, Vec<_>) = faces.iter().cloned().unzip();
    let files = [
        (
            "printed.csv",
            lines("name,encoding\n", &|name, values| {
                format!("{name},\"[ {}]\"", joined(values, "\n "))
            }),
        ),
        (
            "tensor.tsv",
            lines("box\tname\temb\n", &|name, values| {
                format!("[1, 2, 3, 4]\t{name}\ttensor([{values:?}], device='cuda:0')")
            }),
        ),
        (
            "lines.jsonl",
            lines("", &|name, values| {
                json!({"name": name, "embedding": values, "area": {"x": 1}, "age": 30}).to_string()
            }),
        ),
        (
            "typed.jsonl",
            lines("", &|name, values| {
                format!(
                    "{{\"_label\":\"{name}\",\"_descriptors\":[{{{}}}]}}",
                    typed(values)
                )
            }),
        ),
        (
            "columns.json",
            json!({"names": names, "encodings": encodings}).to_string(),
        ),
        ("by-name.json", by_name.to_string()),
        (
            "no-face.json",
            by_name.to_string().replacen("[[", "[null, [", 1),
        ),
        (
            "landmarks.jsonl",
            lines("", &|name, values| {
                json!({"name": name, "kps": [[1, 2], [3, 4]], "normed_embedding": values})
                    .to_string()
            }),
        ),
        ("wrapped.json", json!({"people": by_name}).to_string()),
    ];
    files
        .iter()
        .for_each(|(name, text)| sandbox.write(name, text));
    sandbox.write("reps.csv", lines("", &|_, values| joined(values, ",")));
    let expected = sandbox.audit("FILES/embedding-stores/cell.csv");
    assert_eq!(
        ["/corpus/subjects", "/corpus/genuine"].map(|key| figure(&expected, key)),
        [12.0, 96.0]
    );
    let given = [
        "people",
        "lists",
        "dumps",
        "FILES/embedding-stores/labelled.json",
        "FILES/embedding-stores/names.npz",
        "FILES/subject-in-path/table.csv --subjects gallery/(*)/*",
        "FILES/subject-in-path/vectors.txt --subjects (*)-*",
        "FILES/subject-in-path/vectors.npy --labels FILES/subject-in-path/labels.txt --subjects crops/(*)/*",
        "reps.csv --labels FILES/subject-in-path/labels.txt --subjects */(*)/*",
    ];
    for line in files.iter().map(|own| own.0).chain(given) {
        assert_eq!(
            sandbox.audit(line)["schemes"][0]["attacks"],
            expected["schemes"][0]["attacks"],
            "{line}"
        );
    }
}

#[test]
fn a_subject_for_every_row_is_a_question_with_a_pattern_that_fits() {
    for (line, pattern) in [
        ("table.csv", "'*/(*)/*'"),
        ("vectors.txt", "'(*)-*'"),
        (
            "vectors.npy --labels FILES/subject-in-path/labels.txt",
            "'*/(*)/*'",
        ),
    ] {
        Sandbox::new().fails(
            &format!("audit FILES/subject-in-path/{line}"),
            2,
            &[&format!("--subjects {pattern}")],
        );
    }
}

#[test]
fn a_bad_store_is_refused_at_its_place() {
    let sandbox = Sandbox::new();
    for (name, text, words) in [
        (
            "a.csv",
            "name,vector\na,[1 2 3]\nb,[1 2 3 4]\n",
            "line 3: column `vector`: expected 3 numbers",
        ),
        ("a.csv", "name,vector\na,[1 2 3 ... 4]\n", "cut short"),
        (
            "a.csv",
            "name,a,b\na,[1 2 3],[1 2 3]\n",
            "--columns readings=NAME",
        ),
        (
            "a.json",
            r#"[{"name":"a","v":[1,2,3]},{"name":"b","v":[1,2,"x"]}]"#,
            "record 2",
        ),
        ("a.json", "[[[[[[[[1]]]]]]]]", "too deeply"),
        ("a.json", "[{\"name\":", "not valid JSON"),
        (
            "a.json",
            r#"{"a":{"b":[[1,2],[3,4]],"c":[[1,2]]},"d":{"b":[[5,6]]}}"#,
            "two levels of keys",
        ),
        (
            "a.parquet",
            "",
            "Parquet file, and is not read; if you trust it, convert it in Python: import pandas",
        ),
        ("a.h5", "", "h5py.File(\"a.h5\")"),
        ("a.safetensors", "", "safetensors.numpy.load_file"),
        ("a.pkl", "", "read_pickle"),
        ("a.dat", "PAR1", "Parquet"),
    ] {
        sandbox.write(name, text);
        sandbox.fails(&format!("audit {name}"), 2, &[name, words]);
    }
    sandbox.write("people/a/1.npy", npy(&[1.0, 2.0]));
    sandbox.write("people/b/1.npy", npy(&[1.0, 2.0, 3.0]));
    sandbox.fails("audit people", 2, &["1.npy: expected 2 features, found 3"]);
}

#[test]
fn numbers_that_are_bits_give_codes_and_their_key() {
    let (sandbox, table) = (Sandbox::new(), text_of("bits-as-numbers/bytes.csv"));
    let (mut signs, mut first) = (
        String::from_iter((0..128).map(|bit| format!(",b{bit}"))).replacen(',', "chip,", 1),
        Vec::new(),
    );
    for (row, number) in table.lines().skip(1).zip(0..) {
        let (chip, bytes) = row.split_once(',').unwrap();
        let bytes: Vec<u8> = bytes.split(',').map(|byte| byte.parse().unwrap()).collect();
        let bits = bytes
            .iter()
            .flat_map(|byte| (0..8).map(move |bit| if byte << bit > 127 { ",-1" } else { ",1" }));
        signs += &format!("\n{chip}{}", String::from_iter(bits));
        sandbox.write(&format!("chips/{chip}/{number}.bin"), &bytes);
        first.extend((number == 0).then_some(bytes));
    }
    sandbox.write("signs.csv", &signs);
    sandbox.write("unnamed.csv", table.replace("byte", "v"));
    for file in ["FILES/bits-as-numbers/bytes.csv", "unnamed.csv"] {
        sandbox.fails(&format!("audit {file}"), 2, &["--bits bytes"]);
    }
    let read = |path, bits: Option<&str>| {
        let layout = bkg::Layout {
            bits: bits.map(|own| own.parse().unwrap()),
            ..Default::default()
        };
        let subjects = bkg::Corpus::read_with(path, &layout)
            .unwrap()
            .samples(None)
            .unwrap()
            .clone()
            .into_subjects();
        Vec::from_iter(subjects.into_iter().map(|own| own.genuine))
    };
    let (expected, takes) = (
        read(sandbox.path("chips"), None),
        bkg::Takes::Bits(bkg_features::BitCount(128)),
    );
    assert_eq!([expected.len(), expected.concat().len()], [12, 96]);
    assert_eq!(takes.bits(&expected[0][0]).unwrap().bytes(), first[0]);
    let given = |name: &str| fixture("files", &format!("bits-as-numbers/{name}"));
    for (path, bits) in [
        (sandbox.path("signs.csv"), None),
        (sandbox.path("signs.csv"), Some("signs")),
        (given("bytes.csv"), Some("bytes")),
        (given("floats.npz"), None),
        (given("plus-minus.npz"), None),
    ] {
        assert_eq!(read(path.clone(), bits), expected, "{path:?}");
    }
    assert_eq!(
        figure(
            &sandbox.audit("FILES/bits-as-numbers/floats.npz --bits none"),
            "/corpus/genuine"
        ),
        96.0
    );

    let two_lines = |text: &str| text.lines().take(2).collect::<Vec<_>>().join("\n");
    sandbox.write("a.csv", two_lines(&signs));
    sandbox.write("b.csv", two_lines(&table));
    sandbox.write("c.json", format!("{:?}", first[0]));
    for file in ["a.csv", "b.csv", "c.json", "chips/Aster/0.bin"] {
        let samples = bkg::Layout::default()
            .read_for(&takes, sandbox.path(file))
            .unwrap();
        assert_eq!(takes.bits(&samples[0]).unwrap().bytes(), first[0], "{file}");
    }
}

fn eer(sandbox: &Sandbox, line: &str) -> Value {
    sandbox.json(&format!("rates --similarity {line}"))
}

#[test]
fn forgeries_are_a_class_of_their_own() {
    let sandbox = Sandbox::new();
    let three = eer(&sandbox, "FILES/label-words/three.csv");
    assert_eq!(
        ["/eer", "/forgeries/eer"].map(|key| (1000.0 * figure(&three, key)).round()),
        [100.0, 445.0]
    );
    assert!(
        sandbox
            .run("rates --similarity FILES/label-words/three.csv")
            .contains("40 forgeries, the EER is 44.5%")
    );
    assert_eq!(eer(&sandbox, "FILES/label-words/spoof.txt")["eer"], 0.1);
}

#[test]
fn neither_a_decision_nor_a_list_of_labels_is_taken_for_something_else() {
    let (sandbox, pairs) = (Sandbox::new(), "FILES/predicted-label/pairs.csv");
    sandbox.write(
        "a.csv",
        text_of("predicted-label/pairs.csv").replace("match", "label"),
    );
    for file in [pairs, "a.csv"] {
        sandbox.fails(
            &format!("rates --similarity {file}"),
            2,
            &["`actual`", "disagree", "--columns label=NAME"],
        );
    }
    assert_eq!(
        eer(&sandbox, &format!("{pairs} --columns label=actual"))["eer"],
        0.1
    );
    let table = text_of("eer-labels-first/scores.csv");
    for (column, name) in ["labels", "scores"].into_iter().enumerate() {
        sandbox.write(
            name,
            String::from_iter(
                table
                    .lines()
                    .map(|row| row.split(',').nth(column).unwrap().to_owned() + "\n"),
            ),
        );
    }
    sandbox.fails("rates --similarity labels scores", 2, &["--labels"]);
    assert_eq!(eer(&sandbox, "scores --labels labels")["eer"], 0.1);
}
