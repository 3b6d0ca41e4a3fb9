//! `audit --keys`.

use crate::sandbox::{Sandbox, assert_within};

fn hash(seed: &[u8], len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    blake3::Hasher::new()
        .update(seed)
        .finalize_xof()
        .fill(&mut bytes);
    bytes
}

/// 40 subjects, whose samples give the keys of `bits`. Each owner misses once, in one bit. The table
/// holds what `publish` makes of a key.
fn table(bits: impl Fn(u8, u8) -> Vec<u8>, publish: impl Fn(&[u8]) -> Vec<u8>) -> String {
    let cells = |key: &[u8]| -> String {
        publish(key)
            .iter()
            .map(|value| format!(",{value}"))
            .collect()
    };
    let names: String = (0..publish(&bits(0, 0)).len())
        .map(|n| format!(",k{n}"))
        .collect();
    let mut table = format!("template,subject,kind{names}\n");
    for (owner, subject) in (0..40).flat_map(|owner| (0..40).map(move |subject| (owner, subject))) {
        let mut key = bits(owner, subject);
        let kind = if owner == subject { "enroll" } else { "random" };
        table += &format!("{owner},{subject},{kind}{}\n", cells(&key));
        if owner == subject {
            key[0] ^= 1;
            table += &format!("{owner},{owner},genuine{}\n", cells(&key));
        }
    }
    table
}

fn coins(seed: &[u8], len: usize) -> Vec<u8> {
    hash(seed, len).iter().map(|byte| byte & 1).collect()
}

fn audit(table: String) -> serde_json::Value {
    let sandbox = Sandbox::new();
    sandbox.write("keys.csv", table);
    sandbox.json("audit --keys keys.csv")["schemes"][0].take()
}

#[test]
fn a_short_key_costs_no_more_than_its_space_and_its_hash_gets_no_figure() {
    let bits = |owner, subject| coins(&[owner, subject], 14);
    let plain = audit(table(bits, <[u8]>::to_vec));
    assert_within(&plain, "/strength/median_bits", 8.0..=14.0);
    for attack in plain["attacks"].as_object().unwrap().values() {
        let costs = attack["subjects"].as_object().unwrap().values();
        assert!(
            costs
                .filter_map(|cost| cost.as_f64())
                .all(|cost| cost <= 14.0)
        );
    }
    for hashed in [
        table(bits, |key| hash(key, 16)),
        table(bits, |key| coins(key, 128)),
        table(bits, |key| [key, &[0; 16], &hash(key, 8)].concat()),
        table(bits, |key| {
            [hash(&key[..7], 8), hash(&key[7..], 8)].concat()
        }),
    ] {
        let report = audit(hashed);
        assert!(report["strength"]["median_bits"].is_null());
        assert!(
            report["warning"]
                .as_str()
                .unwrap()
                .contains("before any hash")
        );
    }
}

/// Under a quarter of the templates, a third of all samples give the owner's key.
#[test]
fn a_common_key_is_found_at_the_first_guess_even_when_hashed() {
    let collapses = |owner: u8, subject: u8| owner.is_multiple_of(4) && subject.is_multiple_of(3);
    let bits = |owner, subject| {
        coins(
            &[
                owner,
                if collapses(owner, subject) {
                    owner
                } else {
                    subject
                },
            ],
            64,
        )
    };
    let report = audit(table(bits, |key| hash(key, 16)));
    assert_eq!(report["attacks"]["common-keys"]["first_guess"], 0.25);
    assert_eq!(report["requirements"]["kr"]["search_bits"], 0.0);
}

#[test]
fn a_table_of_512_elements_gets_every_figure_but_guessing_distance() {
    let table = table(
        |owner, subject| coins(&[owner, subject], 512),
        <[u8]>::to_vec,
    );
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
