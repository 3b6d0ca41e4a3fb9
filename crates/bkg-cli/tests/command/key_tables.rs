//! `audit --keys`.

use crate::sandbox::{Sandbox, assert_within};

#[test]
fn a_table_of_512_elements_gets_every_figure_but_guessing_distance() {
    let bits = |seed: &[u8]| -> String {
        let mut bytes = [0; 512];
        blake3::Hasher::new()
            .update(seed)
            .finalize_xof()
            .fill(&mut bytes);
        bytes.iter().map(|byte| format!(",{}", byte & 1)).collect()
    };
    let names: String = (0..512).map(|element| format!(",k{element}")).collect();
    let mut table = format!("template,subject,kind{names}\n");
    for (owner, subject) in (0..20u8).flat_map(|owner| (0..20).map(move |subject| (owner, subject)))
    {
        let kinds: &[&str] = if owner == subject {
            &["enroll", "genuine"]
        } else {
            &["random"]
        };
        kinds.iter().for_each(|kind| {
            table += &format!("{owner},{subject},{kind}{}\n", bits(&[owner, subject]))
        });
    }
    let sandbox = Sandbox::new();
    sandbox.write("keys.csv", table);
    let report = sandbox.json("audit --keys keys.csv --figures out")["schemes"][0].take();
    assert!(report["attacks"]["gd-template"]["median_bits"].is_null());
    assert!(report["notes"].to_string().contains("256"));
    assert_within(&report, "/attacks/best-first/median_bits", 490.0..=512.0);
    assert_eq!(report["requirements"]["kr"]["verdict"], "no-attack-found");
    assert!(sandbox.path("out/guessing-keys.svg").exists());
}

#[test]
fn rows_that_would_give_wrong_figures_are_refused() {
    let sandbox = Sandbox::new();
    for (row, words) in [
        ("a,a,population,1", "known to the attacker"),
        ("a,b,genuine,1", "is the template's owner"),
        ("a,a,enroll,2", "another key"),
        ("a,b,impostor,1", "expected enroll, genuine"),
        ("c,a,random,1", "no row of kind enroll"),
    ] {
        sandbox.write(
            "keys.csv",
            format!("template,subject,kind,k\na,a,enroll,1\nb,b,enroll,2\n{row}\n"),
        );
        sandbox.fails("audit --keys keys.csv", 2, &["keys.csv", words]);
    }
    sandbox.fails("audit keys.csv", 2, &["--keys"]);
}
