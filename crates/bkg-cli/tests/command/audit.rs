use crate::sandbox::{Sandbox, assert_within};

#[test]
fn bad_corpora_exit_2_naming_the_place_and_the_cause() {
    let sandbox = Sandbox::new();
    sandbox.fails("audit nowhere", 2, &["nowhere"]);
    std::fs::create_dir(sandbox.path("empty")).unwrap();
    sandbox.fails("audit empty", 2, &["empty", "no samples"]);
    sandbox.write("pens/U1S1.TXT", "2\n0 0 0 0\n9 9 10 1\n");
    sandbox.fails("audit pens", 2, &["pens", "at least 2 subjects, found 1"]);
    sandbox.write("pens/U2S1.TXT", "90\n0 0 0 0\n9 9 10 1\n");
    sandbox.fails("audit pens", 2, &["U2S1.TXT", "truncated"]);
    sandbox.write("nan.csv", "subject,hold\na,1\nb,NaN\n");
    sandbox.fails("audit nan.csv", 2, &["nan.csv", "line 3", "hold"]);
}

#[test]
fn bad_options_exit_2() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "subject,f\na,1\na,2\nb,5\nb,7\n");
    sandbox.fails("audit t.csv --target-frr 25", 2, &["fraction"]);
    sandbox.fails("audit t.csv --folds 1", 2, &["at least 2 folds"]);
    let line = "audit t.csv --enroll 2";
    sandbox.fails(line, 2, &["no subject has a sample left"]);
    sandbox.fails("audit t.csv --set vielhauer69", 2, &["only to pen samples"]);
}

#[test]
fn one_seed_gives_the_same_json_on_one_thread_and_on_two() {
    let sandbox = Sandbox::new();
    sandbox.run("simulate pen -o pens --subjects 24 --samples 8");
    let report = |threads: &str, seed: u8| {
        let line = format!(
            "audit pens --scheme biometric-hash --folds 3 --target-frr 0.1 --json --seed {seed}"
        );
        sandbox
            .command(&line)
            .env("RAYON_NUM_THREADS", threads)
            .output()
            .unwrap()
            .stdout
    };
    let on_one = report("1", 3);
    assert!(on_one == report("2", 3) && on_one != report("2", 4));
    let json: serde_json::Value = serde_json::from_slice(&on_one).unwrap();
    assert_eq!(json["corpus"]["simulated"], true);
    assert_eq!(
        json["schemes"][0]["requirements"]["wbp"]["verdict"],
        "broken"
    );
}

#[test]
fn with_no_corpus_it_audits_simulated_ones_and_says_so() {
    let reports = Sandbox::new().json("audit --scheme biometric-hash");
    assert_eq!(reports.as_array().unwrap().len(), 1);
    assert_eq!(reports[0]["corpus"]["simulated"], true);
    assert_eq!(
        reports[0]["schemes"][0]["requirements"]["kr"]["verdict"],
        "broken"
    );
}

#[test]
fn correlation_search_needs_correlated_bits() {
    let sandbox = Sandbox::new();
    sandbox.run("simulate iris -o eyes.csv --subjects 20 --samples 3");
    let mut independent = String::from("subject,sample,code\n");
    for eye in 0..20u8 {
        let mut code = [0; 256];
        blake3::Hasher::new()
            .update(&[eye])
            .finalize_xof()
            .fill(&mut code);
        let code: String = code.iter().map(|byte| format!("{byte:02x}")).collect();
        independent += &format!("{eye},1,0{0}\n{eye},2,1{0}\n", &code[1..]);
    }
    sandbox.write("independent.csv", independent);
    let schemes = "--scheme fuzzy-commitment --scheme fuzzy-commitment-soft --folds 2";
    let [eyes, independent] =
        ["eyes", "independent"].map(|name| sandbox.json(&format!("audit {name}.csv {schemes}")));
    assert_eq!(
        [&eyes, &independent].map(|report| &report["corpus"]["simulated"]),
        [true, false]
    );
    for index in 0..2 {
        let found = format!("/schemes/{index}/attacks/correlation-search/executed");
        assert_within(&eyes, &found, 0.25..=1.0);
        assert_within(&independent, &found, 0.0..=0.0);
    }
}

#[test]
fn a_bad_code_and_an_unsuited_scheme_exit_2() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.csv", "subject,sample,code\na,1,00ff\nb,1,00fg\n");
    sandbox.fails("audit bad.csv", 2, &["bad.csv", "line 3", "hex"]);
    sandbox.write("ragged.csv", "subject,sample,code\na,1,00ff\nb,1,0ff\n");
    sandbox.fails(
        "audit ragged.csv",
        2,
        &["line 3", "expected 16 bits, found 12"],
    );
    sandbox.write("short.csv", "subject,sample,code\na,1,00ff\nb,1,f0ff\n");
    let line = "audit short.csv --scheme fuzzy-commitment";
    sandbox.fails(line, 2, &["2,048-bit"]);
    sandbox.fails("audit short.csv --scheme hao-wah", 2, &["pen samples"]);
}

/// Six repeatable random 32-bit features have 192 bits. Guessing Distance would say about 31.
#[test]
fn guessing_distance_is_not_handed_values_that_nobody_would_try() {
    let sandbox = Sandbox::new();
    let mut table = String::from("subject,a,b,c,d,e,f,noise\n");
    for subject in 0..30u8 {
        let hash = blake3::hash(&[subject]);
        let values = hash.as_bytes().as_chunks().0[..6]
            .iter()
            .map(|&b| format!(",{}", u32::from_le_bytes(b)));
        let values: String = values.collect();
        (0..4).for_each(|noise| table += &format!("{subject}{values},{}\n", [0, 3, 1, 2][noise]));
    }
    sandbox.write("strong.csv", table);
    let report = sandbox.json("audit strong.csv --scheme biometric-hash");
    assert_within(&report, "/schemes/0/strength/min_bits", 150.0..=200.0);
}

#[test]
fn a_page_never_replaces_the_corpus() {
    let (sandbox, table) = (Sandbox::new(), "subject,f\na,1\na,2\nb,5\nb,7\n");
    sandbox.write("t.csv", table);
    let status = sandbox
        .command("audit t.csv --html t.csv")
        .output()
        .unwrap()
        .status;
    assert_eq!(
        (
            status.code(),
            std::fs::read_to_string(sandbox.path("t.csv"))
                .unwrap()
                .as_str()
        ),
        (Some(2), table)
    );
}
