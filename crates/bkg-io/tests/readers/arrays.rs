//! NumPy's files. `numpy/kinds.npz` was written by NumPy 1.26, from `arange(12).reshape(2, 3, 2) / 4`.

use std::io::{Cursor, Write};

use bkg_features::Sample;
use bkg_io::{Arrays, BitSpelling, Layout, Role};

use crate::{assert_has, columns, from_file};

const KINDS: &[u8] = include_bytes!("numpy/kinds.npz");

fn readings(name: &str, bytes: &[u8], layout: &Layout) -> Result<Vec<Sample>, String> {
    from_file(name, bytes, |path| {
        Arrays::open(path, layout)?.readings(None)
    })
}

fn second_row(layout: &Layout) -> Vec<f64> {
    match &readings("a.npz", KINDS, layout).unwrap()[1] {
        Sample::Features(row) => row.values().to_vec(),
        other => panic!("{other:?}"),
    }
}

/// An `.npy` file that has only its header.
fn header(kind: &str, shape: &str) -> Vec<u8> {
    let text = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}, }}\n");
    [
        b"\x93NUMPY\x01\x00",
        &(text.len() as u16).to_le_bytes()[..],
        text.as_bytes(),
    ]
    .concat()
}

#[test]
fn numbers_are_the_same_in_any_type_byte_order_and_axis_order() {
    for name in ["little", "big", "fortran", "half"] {
        assert_eq!(
            second_row(&columns(&format!("readings={name}"))),
            [1.5, 1.75, 2.0, 2.25, 2.5, 2.75],
            "{name}"
        );
    }
    let bytes = Layout {
        bits: Some(BitSpelling::None),
        ..columns("readings=bytes")
    };
    for layout in [columns("readings=whole"), bytes] {
        assert_eq!(second_row(&layout), [6.0, 7.0, 8.0, 9.0, 10.0, 11.0]);
    }
}

#[test]
fn booleans_and_whole_zeros_and_ones_are_bits() {
    for name in ["flags", "zero_one"] {
        let rows = readings(
            "a.npz",
            KINDS,
            &columns(&format!("readings={name},mask=valid")),
        );
        let Sample::Bits(first) = &rows.unwrap()[0] else {
            panic!("{name} gave no bits")
        };
        assert_eq!(
            (first.bit_len(), first.bytes(), first.mask()),
            (6, &[0b0000_0100][..], Some(&[0b0111_1100][..]))
        );
    }
}

#[test]
fn labels_stay_apart() {
    let labels = |name: &str| {
        let layout = columns(&format!("subject={name}"));
        from_file("a.npz", KINDS, |path| {
            Arrays::open(path, &layout)?.require_labels(Role::Subject)
        })
    };
    assert_eq!(
        [labels("names").unwrap(), labels("raw").unwrap()],
        [["José", "Josè"]; 2]
    );
    assert_eq!(
        labels("large").unwrap(),
        ["1152921504606846977", "1152921504606846978"]
    );
    assert_has(&labels("objects").unwrap_err(), "never loaded");
    assert_has(&labels("little").unwrap_err(), "one value to a row");
}

#[test]
fn what_is_no_table_of_readings_is_refused() {
    for (name, cause) in [
        ("bytes", "`Layout::bits = none"),
        ("fields", "named fields"),
        ("complex", "not one of real numbers"),
        ("gap", "row 1, counted from 0"),
        ("large", "a row for each sample"),
        ("absent", "no array is named `absent`"),
    ] {
        assert_has(
            &readings("a.npz", KINDS, &columns(&format!("readings={name}"))).unwrap_err(),
            cause,
        );
    }
    let nested = format!("{}2{}", "(".repeat(100), ",)".repeat(100));
    for (name, bytes, cause) in [
        ("a.npz", KINDS.to_vec(), "`Layout::columns = readings=NAME"),
        ("a.npz", KINDS[..500].to_vec(), "no .npz archive"),
        ("a.npy", header("<f8", "(100, 100)"), "truncated"),
        ("a.npy", header("<f8", "(0, 4)"), "empty"),
        ("a.npy", header("|i1", "(40000, 4096)"), "limit of 1 GiB"),
        ("a.npy", header("<U999999999", "(2, 2)"), "limit of 1 GiB"),
        (
            "a.npy",
            header("<f8", "(4294967296, 4294967296)"),
            "limit of 1 GiB",
        ),
        ("a.npy", header("<f8", &nested), "damaged"),
        (
            "a.npy",
            b"\x93NUMPY\x02\x00\xff\xff\xff\xff{".to_vec(),
            "no NumPy array",
        ),
        ("a.mat", b"MATLAB 5.0".to_vec(), "scipy.io.loadmat"),
    ] {
        assert_has(
            &readings(name, &bytes, &Layout::default()).unwrap_err(),
            cause,
        );
    }
}

/// Whether the archive admits its size or hides it, nothing is inflated.
#[test]
fn an_archive_that_inflates_past_the_limit_is_refused_by_what_it_declares() {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    writer
        .start_file("readings.npy", zip::write::SimpleFileOptions::default())
        .unwrap();
    writer.write_all(&header("<f8", "(1000000, 512)")).unwrap();
    let mut archive = writer.finish().unwrap().into_inner();
    assert_has(
        &readings("a.npz", &archive, &Layout::default()).unwrap_err(),
        "limit of 1 GiB",
    );
    // The inflated size lies 24 bytes into the directory's entry.
    let entry = archive
        .windows(4)
        .rposition(|bytes| bytes == b"PK\x01\x02")
        .unwrap();
    archive[entry + 24..][..4].copy_from_slice(&(2u32 << 30).to_le_bytes());
    assert_has(
        &readings("a.npz", &archive, &Layout::default()).unwrap_err(),
        "once inflated",
    );
}
