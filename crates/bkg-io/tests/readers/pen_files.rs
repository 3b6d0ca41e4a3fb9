//! Column files, CSV and signature_pad JSON.

use bkg_features::{Channels, FeatureSet, PenSample};
use bkg_io::{is_sample_file, parse_sample, write_csv};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_has, refusal, sample, utf16};

const CSV: &str = "stroke,x,y,t,pressure,azimuth,altitude
1,10,20,0,255.75,900,450
1,14,29,8,767.25,910,460
1,25,23,16,1023,920,470
2,40,12,90,511.5,930,480
2,47,31,98,255.75,940,490
";
const SVC2004: &str = "5
110 220 5000 0 900 450 255.75
114 229 5008 1 910 460 767.25
125 223 5016 1 920 470 1023
140 212 5090 0 930 480 511.5
147 231 5098 1 940 490 255.75
";
const SVC_IN_SECONDS: &str = "5
0.1 0.3 7.001 0 900 450 0.25
4.1 9.3 7.009 1 910 460 0.75
15.1 3.3 7.017 1 920 470 1.0
30.1 -7.7 7.091 0 930 480 0.5
37.1 11.3 7.099 1 940 490 0.25
";
const INKML: &str = r#"<ink xmlns="http://www.w3.org/2003/InkML"><traceFormat>
<channel name="T"/><channel name="Y"/><channel name="X"/><channel name="F"/>
<channel name="OA" units="deg"/><channel name="OE" units="deg"/></traceFormat>
<trace>0 20 10 .25 90 45,'8'9'4'.5'1'1,"0"-15"7"-.25"0"0</trace>
<trace timeOffset="90">0 12 40 .5 93 48, 8 31 47 .25 94 49</trace></ink>"#;
const PAD_4: &str = r#"[{"penColor":"black","dotSize":0,"points":[
{"time":1700000000000,"x":10,"y":20,"pressure":0.25},{"time":1700000000008,"x":14,"y":29,"pressure":0.75},
{"time":1700000000016,"x":25,"y":23,"pressure":1}]},{"points":[
{"time":1700000000090,"x":40,"y":12,"pressure":0.5},{"time":1700000000098,"x":47,"y":31,"pressure":0.25}]}]"#;
const PAD_2: &str = r#"[[{"x":10,"y":20,"time":100,"color":"black"},{"x":14,"y":29,"time":108},
{"x":25,"y":23,"time":116}],[],[{"x":40,"y":12,"time":190},{"x":47,"y":31,"time":198}]]"#;

const FORMATS: [(&str, &str, Channels); 6] = [
    ("a.csv", CSV, Channels::ALL),
    ("U1S1.TXT", SVC2004, Channels::ALL),
    ("a.svc", SVC_IN_SECONDS, Channels::ALL),
    ("a.inkml", INKML, Channels::ALL),
    ("a.json", PAD_4, Channels::PRESSURE),
    ("a.json", PAD_2, Channels::NONE),
];

fn xs(sample: &PenSample) -> Vec<Vec<f64>> {
    sample
        .strokes()
        .map(|stroke| stroke.iter().map(|point| point.x).collect())
        .collect()
}

#[test]
fn one_signature_has_the_same_features_in_every_format() {
    for (name, text, channels) in FORMATS {
        let expected = sample("a.csv", CSV).with_channels(channels);
        let windows = utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes);
        for found in [sample(name, text), parse_sample(name, &windows).unwrap()] {
            for set in FeatureSet::ALL {
                assert_eq!(set.values(&found), set.values(&expected), "{set} of {text}");
            }
        }
    }
}

#[test]
fn every_way_of_saving_a_column_file_gives_the_same_sample() {
    let body = SVC2004.strip_prefix("5\n").unwrap();
    let reversed = body
        .lines()
        .map(|line| line.rsplit(' ').collect::<Vec<_>>().join(" ") + "\n");
    for text in [
        body.to_owned(),
        format!("6\n{body}"),
        format!("2\n\n{body}\n\n"),
        format!("Writer 3, session 1\n{SVC2004}"),
        format!("Exported 2024-01-02 10:00\n5\nX Y Time Status Azimuth Altitude Pressure\n{body}"),
        format!(
            "pressure altitude azimuth status t y x\n{}",
            reversed.collect::<String>()
        ),
        SVC2004.replace(' ', " \t "),
        SVC2004.replace(' ', ","),
        SVC2004.replace(' ', ", "),
        SVC2004.replace('.', ","),
        SVC2004.replace(' ', ";").replace('.', ","),
        SVC2004
            .lines()
            .map(|line| format!("\"{}\"\n", line.replace('.', ",").replace(' ', "\",\"")))
            .collect(),
        SVC2004.replace(" 1 ", " 3 ").replace(" 0 ", " 2 "),
    ] {
        assert_eq!(sample("a.txt", &text), sample("a.txt", SVC2004), "{text}");
    }
}

#[test]
fn a_clear_tip_starts_a_stroke_only_under_pressure() {
    let rows = [
        (0, 9),
        (1, 9),
        (0, 0),
        (0, 0),
        (1, 9),
        (1, 0),
        (0, 9),
        (0, 9),
        (1, 9),
        (0, 9),
    ];
    let line = |(x, (status, pressure))| format!("{x} 0 {x}0 {status} 0 0 {pressure}\n");
    let found = sample("a.svc", &(0..).zip(rows).map(line).collect::<String>());
    assert_eq!(xs(&found), [[0., 1.], [4., 5.], [7., 8.]]);
    assert_eq!(found.hover_points(), 4);
    assert_eq!(
        xs(&sample("a.txt", "1 0 0 1\n2 0 10 0\n3 0 20 1\n")),
        [vec![1.], vec![2., 3.]]
    );
}

#[test]
fn a_file_is_truncated_under_nine_tenths_and_two_short() {
    let reads = |promised: usize, rows: usize| {
        parse_sample(
            "a.txt",
            format!("{promised}\n{}", "0 0 0 1\n".repeat(rows)).as_bytes(),
        )
        .is_ok()
    };
    assert_eq!(
        [reads(100, 90), reads(100, 89), reads(3, 2), reads(4, 2)],
        [true, false, true, false]
    );
}

#[test]
fn errors_name_the_line_and_the_cause() {
    assert_eq!(
        refusal("U3S7.TXT", "2\n1 2 3 1\n1 2 3 1 5\n"),
        "U3S7.TXT, line 3: expected 4 or 7 numbers (x y t status [azimuth altitude pressure]), found 5"
    );
    for (name, text, cause) in [
        (
            "a.txt",
            "1 2 3 1\n1 2 4 1 5 6 7\n",
            "line 2: expected 4 cells",
        ),
        (
            "a.txt",
            "oops 2 3 1\n1 2 4 1\n",
            "line 1: column `x`: expected a finite number",
        ),
        (
            "a.txt",
            "0 0 5000 1\n0 0 5010 0\n0 0 5020 0\n0 0 5030 1\n0 0 9 1\n",
            "line 5: time steps back",
        ),
        (
            "a.txt",
            "1 2 3 0.5\n",
            "line 1, the fourth number is no pen status",
        ),
        ("a.txt", "Some words\n", "found no points"),
        ("a.txt", "", "empty"),
        ("a.csv", "1,2,3,1\n", "no header"),
        ("a.csv", "x,t\n1,2\n", "no column is named `y`"),
        ("a.csv", "stroke,x,y\n", "no ink points"),
        (
            "a.csv",
            "stroke,x,y\n1,0,0\n2,0,0\n1,0,0\n",
            "line 4: column `stroke`: stroke 1 resumes",
        ),
        (
            "a.csv",
            "stroke,x,y,t\n1,0,0,0\n\n1,0,0,\n",
            "line 4: t must be given for every point",
        ),
        (
            "a.csv",
            "subject,stroke,x,y\na,1,0,0\nb,1,0,0\n",
            "line 3: column `subject`",
        ),
        ("a.json", "{}", "toData()"),
        ("a.json", "[{\"color\":1}]", "no column is named `x`"),
        (
            "a.json",
            "[[{\"x\":1,\"y\":2},\n{\"x\":1}]]",
            "point 2: column `y`",
        ),
    ] {
        assert_has(&refusal(name, text), cause);
    }
}

#[test]
fn written_csv_reads_back() {
    for text in [CSV, "stroke,x,y\n1,0.1,2\n2,3,4\n"] {
        let mut written = Vec::new();
        write_csv(&sample("a.csv", text), &mut written).unwrap();
        assert_eq!(String::from_utf8(written).unwrap(), text);
    }
}

#[test]
fn time_may_be_spelt_out_and_an_empty_column_is_absent() {
    let found = sample(
        "a.txt",
        "Stroke\tX\tY\tTime (ms)\tPressure\n1\t0\t0\t5\t\n1\t0\t0\t12\t\n",
    );
    assert_eq!(
        (found.points()[1].t, found.channels()),
        (7.0, Channels::NONE)
    );
}

#[test]
fn a_mouse_has_no_pressure() {
    let text = r#"[{"points":[{"x":0,"y":0,"time":1,"pressure":0.5},{"x":9,"y":0,"time":9,"pressure":0}]}]"#;
    assert_eq!(sample("a.json", text).channels(), Channels::NONE);
}

#[test]
fn notes_and_hidden_files_are_not_samples() {
    for name in ["U1S1.TXT", "a/1.csv", "b.svc", "c.inkml", "d.json"] {
        assert!(is_sample_file(name), "{name}");
    }
    for name in [
        "README",
        "a/ReadMe.txt",
        "LICENSE-MIT.txt",
        ".DS_Store",
        "._U1S1.TXT",
        "~$1.csv",
        "Thumbs.db",
    ] {
        assert!(!is_sample_file(name), "{name}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_is_refused_or_has_finite_features(
        format in 0..FORMATS.len(),
        edits in proptest::collection::vec(
            (any::<prop::sample::Index>(), 0..4usize, "[-,;.\"'<>#*e09 \t\r\n\0é]{0,3}|e308"),
            1..4,
        ),
    ) {
        let (name, text, _) = FORMATS[format];
        let mut bytes = text.as_bytes().to_vec();
        for (place, removed, inserted) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + removed), inserted.bytes());
        }
        if let Ok(sample) = parse_sample(name, &bytes) {
            let values = FeatureSet::ALL.iter().flat_map(|set| set.values(&sample));
            prop_assert!(values.flatten().all(f64::is_finite));
        }
    }
}
