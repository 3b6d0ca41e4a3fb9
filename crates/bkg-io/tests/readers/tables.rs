//! One table, saved in many ways.

use bkg_io::{ReadError, Table};

use crate::{assert_has, utf16};

fn rows(bytes: impl AsRef<[u8]>) -> Result<Vec<(String, f64, i64)>, ReadError> {
    let mut table = Table::from_bytes("t.csv", bytes.as_ref(), &["subject"])?;
    let subject = table.require("subject")?;
    let score = table.require("score")?;
    let key = table.require("key")?;
    let mut rows = Vec::new();
    while let Some(row) = table.next_row()? {
        rows.push((
            row.text(subject).to_owned(),
            row.number(score)?,
            row.integer(key)?,
        ));
    }
    Ok(rows)
}

fn integers(text: &str) -> Result<(Vec<String>, Vec<i64>), ReadError> {
    let mut table = Table::from_bytes("t.csv", text.as_bytes(), &[])?;
    let (headers, mut cells) = (table.headers().to_vec(), Vec::new());
    while let Some(row) = table.next_row()? {
        for column in 0..headers.len() {
            cells.push(row.integer(column)?);
        }
    }
    Ok((headers, cells))
}

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    let plain = "subject,score,key\nzoé,-0.5,3\nbo,1250.25,4\n";
    let expected = vec![("zoé".to_owned(), -0.5, 3), ("bo".to_owned(), 1250.25, 4)];
    let semicolons = plain.replace(',', ";");
    for text in [
        plain,
        plain.trim_end(),
        &semicolons,
        &semicolons.replace('.', ","),
        &plain.replace(',', "\t"),
        &plain.replace(',', "\t").replace('.', ","),
        &plain.replace(',', " , "),
        &plain.replace('\n', "\r\n"),
        &plain.replace('\n', "\r"),
        &plain.replace('\n', ",\n\n  \n,,,\n"),
        &plain.replace('é', "e\u{301}").replace('-', "−"),
        &format!("\u{feff}{plain}"),
        &format!("# {plain}# the end\n"),
        &format!("sep=;\n{semicolons}"),
        &format!("Trial 3; first, rough\nSubject,Ann,\n\n{plain}"),
        "KEY,Score,\"Subject\"\n\"3,0\",\"-0,5\",\"zoé\"\n4e0,\"1.250,25\", \"bo\"\n",
        ",subject,score,key\n0,zoé,-0.5,3\n1,bo,\"1,250.25\",4\n",
    ] {
        assert_eq!(rows(text).as_ref(), Ok(&expected), "{text:?}");
    }
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(rows(utf16(plain, to_bytes)).as_ref(), Ok(&expected));
    }
}

#[test]
fn errors_count_blank_lines_and_breaks_within_cells() {
    for end in ["\n", "\r\n", "\r"] {
        let text =
            "Title\n\nsubject,score,key\n\"a\nb\",1,1\n\n\n\"c\nd\",oops,1".replace('\n', end);
        let message = rows(text).unwrap_err().to_string();
        assert_eq!(
            message,
            "t.csv, line 8: column `score`: expected a finite number, found `oops`"
        );
    }
}

#[test]
fn doubtful_rows_are_refused_with_the_cause() {
    for (body, cause) in [
        (
            "a,1",
            "line 2: expected 3 cells, as in the header on line 1, found 2",
        ),
        ("a,0,5,1", "found 4"),
        ("a,NaN,1", "expected a finite number"),
        ("a,1e999,1", "expected a finite number"),
        ("a,,1", "empty cell"),
        ("a,1,1.5", "expected a whole number"),
        ("a,1,1e17", "too large"),
        ("a,\"1,234\",1", "ambiguous"),
        (
            "a,0.5,1\nb,\"0,5\",1",
            "line 3: column `score`: `0,5` mixes points and commas",
        ),
        ("a,1,1\nb,1,\"1\nc,1,1", "line 3: a quote is never closed"),
    ] {
        assert_has(
            &rows(format!("subject,score,key\n{body}\n"))
                .unwrap_err()
                .to_string(),
            cause,
        );
    }
    for (text, cause) in [
        ("subject;score;key\na;1.234;1", "ambiguous"),
        ("subject,score,key,Score\n", "two columns are named `Score`"),
        (
            "subject,score,,key\na,1,2,3",
            "column 3 has a value but no name",
        ),
        ("subject,score\n", "no column is named `key`"),
        ("who,score,key\n", "no header with a column named `subject`"),
        (" \n", "empty"),
    ] {
        assert_has(&rows(text).unwrap_err().to_string(), cause);
    }
}

#[test]
fn names_in_a_code_page_stay_apart_and_damaged_ones_are_refused() {
    let found = rows(b"subject,score,key\nzo\xe9,1,1\nzo\xe8,1,1\nzo\x85,1,1\n").unwrap();
    let names: Vec<_> = found.into_iter().map(|row| row.0).collect();
    assert_eq!(names, ["zoé", "zoè", "zo\u{85}"]);
    let lone_surrogate = [
        utf16("subject,key,score\n", u16::to_le_bytes),
        b"\x00\xd8,\x001\x00,\x001\x00".to_vec(),
    ];
    assert_eq!(rows(lone_surrogate.concat()).unwrap_err().line(), Some(2));
}

#[test]
fn a_table_of_integers_needs_no_known_name() {
    for (text, headers) in [
        ("a,b\n1,2\n3,4\n", "a b"),
        ("Keys, by owner\nRows,2\n\na,b\n1,2\n3,4\n", "a b"),
        ("Keys, by owner\na;b\n1,0;2,0\n3,0;4,0\n", "a b"),
        ("Keys; all\nk 1,k 2\n1,2\n3,4\n", "k 1 k 2"),
        ("Keys\nk 1,k 2\n1,2\n3,4\n", "k 1 k 2"),
        ("0,1\n1,2\n3,4\n", "0 1"),
        ("Keys\n0,1\n1,2\n3,4\n", "0 1"),
        (",a,b\n0,1,2\n1,3,4\n", "a b"),
        (",0,1\n0,1,2\n1,3,4\n", "0 1"),
        ("Keys\n\na\n1\n2\n3\n4\n", "a"),
        ("a;\n1;\n2;\n3;\n4;\n", "a"),
    ] {
        let (found, cells) = integers(text).unwrap();
        assert_eq!(
            (found.join(" ").as_str(), cells),
            (headers, vec![1, 2, 3, 4]),
            "{text:?}"
        );
    }
}

#[test]
fn a_spoilt_first_row_is_not_taken_for_a_header() {
    for text in [
        "a,b\nn/a,2\n3,4\n",
        "a\nabout 1\n2\n",
        "a,b\n1\n3,4\n5,6\n",
        "a,b\n1,2,3\n3,4,5\n",
    ] {
        assert_eq!(integers(text).unwrap_err().line(), Some(2), "{text:?}");
    }
    assert_has(
        integers("5,6\n7,8\n").unwrap_err().cause(),
        "found no header",
    );
}
