//! Input past each limit is refused, and the limit named.

use std::io::{self, Read};

use bkg_features::PenSample;
use bkg_io::{
    MAX_COLUMNS, MAX_SAMPLE_BYTES, MAX_TABLE_BYTES, MAX_XML_DEPTH, Table, read_numbers, read_sample,
};

use crate::{assert_has, refusal, sample};

#[test]
fn large_files_are_refused_by_their_size() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(MAX_SAMPLE_BYTES + 1).unwrap();
    assert_has(read_sample(&file).unwrap_err().cause(), "64 MiB");
    file.as_file().set_len(MAX_TABLE_BYTES + 1).unwrap();
    assert_has(Table::open(&file, &[]).unwrap_err().cause(), "1 GiB");
    assert_has(read_numbers(&file).unwrap_err().cause(), "1 GiB");
}

#[test]
fn an_endless_row_is_refused() {
    let mut table = Table::from_reader("t", b"a,b\n1,2\n".chain(io::repeat(b',')), &["a"]).unwrap();
    table.next_row().unwrap();
    assert_has(
        &table.next_row().unwrap_err().to_string(),
        "line 3: the row is over the limit of 4 MiB",
    );
}

#[test]
fn a_table_has_a_limit_on_columns() {
    let open = |count: usize| {
        let header: Vec<String> = (0..count).map(|index| format!("f{index}")).collect();
        Table::from_bytes("t", header.join(",").as_bytes(), &["f0"])
    };
    assert!(open(MAX_COLUMNS).is_ok());
    assert_has(open(MAX_COLUMNS + 1).unwrap_err().cause(), "4,096 features");
}

#[test]
fn every_format_has_the_limit_on_points() {
    for (name, start, point, end) in [
        ("a.txt", "", "0 0 0 0\n", ""),
        ("a.csv", "stroke,x,y\n", "1,0,0\n", ""),
        ("a.json", "[[", "{\"x\":0,\"y\":0},", "{}]]"),
        ("a.inkml", "<ink><trace>", "0 0,", "</trace></ink>"),
    ] {
        let text = format!("{start}{}{end}", point.repeat(PenSample::MAX_POINTS + 1));
        assert_has(&refusal(name, &text), "1,000,000 points");
    }
}

#[test]
fn xml_has_a_limit_on_depth() {
    let nested = |depth: usize| {
        let open = "<traceGroup>".repeat(depth - 2);
        let close = "</traceGroup>".repeat(depth - 2);
        format!("<ink>{open}<trace>1 2</trace>{close}</ink>")
    };
    assert_eq!(sample("a.xml", &nested(MAX_XML_DEPTH)).points().len(), 1);
    assert_has(
        &refusal("a.xml", &nested(MAX_XML_DEPTH + 1)),
        "limit of 256",
    );
}

#[test]
fn xml_entities_are_refused() {
    let text =
        "<!DOCTYPE ink [<!ENTITY a '1 2,'><!ENTITY b '&a;&a;'>]><ink><trace>&b;</trace></ink>";
    assert_has(&refusal("a.xml", text), "declares entities");
}
