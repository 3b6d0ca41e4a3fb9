//! Score files, of one side and of both.

use bkg_io::{Layout, ScoreList};

use crate::{assert_has, columns, from_file};

fn one_side(layout: &Layout, text: &str) -> Result<ScoreList, String> {
    from_file("scores.txt", text, |path| layout.read_scores(path))
}

fn both_sides(layout: &Layout, text: &str) -> Result<[Vec<f64>; 2], String> {
    let both = from_file("scores.txt", text, |path| layout.read_labelled_scores(path))?;
    Ok([both.genuine.scores, both.impostor.scores])
}

#[test]
fn one_side_is_the_same_however_it_is_written() {
    for text in [
        "0.5\n-1.25",
        "score\r\n0.5\r\n\r\n-1.25\r\n",
        "Run 3\n\n\"score\"\n\"0,5\"\n\"-1,25\"\n",
        "# run 3\n5e-1,\n-1.25,\n,\n",
        "0,5\n-1,25\n",
        "1,0.5\n2,-1.25\n",
        ",0\n7,0.5\n3,-1.25\n",
        "Unnamed: 0,cosine\n0,0.5\n1,-1.25\n",
        "0,1\nann,0.5\nbo,-1.25\n",
        "a;b;0,5\nc;d;-1,25\n",
        "a b 0,5\nc d -1,25\n",
        "17  4\t0.5\n18 5 -1.25\n",
        "# left right score\na b 0.5\nc d -1.25\n",
        "\"x\" \"score\"\n\"1\" 4.5 0.5\n\"2\" 4.5 -1.25\n",
    ] {
        assert_eq!(
            one_side(&Layout::default(), text).map(|list| list.scores),
            Ok(vec![0.5, -1.25]),
            "{text:?}"
        );
    }
}

#[test]
fn one_side_that_is_spoilt_or_ambiguous_is_refused() {
    for (text, cause) in [
        ("nan\n1\n", "line 1: expected a finite number"),
        ("score\nabout 1\n2\n", "line 2"),
        ("1,checked\n2\n", "line 1"),
        ("1\nmore\n2\n", "line 2"),
        ("score\n", "found no scores"),
        ("0,85\n1,92\n2,7\n", "`Layout::columns = _,score"),
        (
            "Scores, run three\n0,85\n0,92\n",
            "`Layout::columns = score",
        ),
        ("101,90\n101,80\n102,70\n", "`Layout::columns = _,score"),
        (
            "probe,points,time_s\na,90,0.12\nb,80,0.3\n",
            "several columns",
        ),
        ("3\n0.1\n0.2\n0.3\n", "may count the others"),
        ("0.5 0.7\n0.1 0.2\n", "several columns"),
        ("3 4 85\n3 5 92\n", "several columns"),
        ("a b oops\na c 0.5\na d 0.7\n", "line 1"),
        (",0\n0,\n1,\n2,0.5\n", "`Layout::failed_to_acquire"),
        ("1 0.9\n-1 0.2\n", "give it alone"),
        ("a a p 0.9\na b q 0.2\n", "give it alone"),
    ] {
        assert_has(&one_side(&Layout::default(), text).unwrap_err(), cause);
    }
    assert_eq!(
        one_side(&columns("_,score"), "0,85\n1,92\n2,7\n")
            .unwrap()
            .scores,
        [85.0, 92.0, 7.0]
    );
    assert_eq!(
        one_side(&columns("score"), "0,85\n1,92\n2,7\n")
            .unwrap()
            .scores,
        [0.85, 1.92, 2.7]
    );
}

#[test]
fn both_sides_are_the_same_however_they_are_labelled() {
    let expected = Ok([vec![0.9], vec![0.2, 0.1]]);
    for text in [
        "1 0.9\n0 0.2\n0 0.1\n",
        "0.9,1\n0.2,-1\n0.1,-1\n",
        "1.0e+00 9.0e-01\n-1.0e+00 2.0e-01\n-1.0e+00 1.0e-01\n",
        "1 a.wav b.wav 0.9\n0 a.wav c.wav 0.2\n0 a.wav d.wav 0.1\n",
        "e t tgt 0.9\ne u imp 0.2\ne v imp 0.1\n",
        "7 7 1 0.9\n7 8 2 0.2\n7 9 3 0.1\n",
        ",score,same\n0,0.9,True\n1,0.2,False\n2,0.1,False\n",
        "genuine,impostor\n0.9,0.2\n,0.1\n",
        "decision,gt,score\nmatch,1,0.9\nmatch,0,0.2\nnomatch,0,0.1\n",
        "probe_reference_id,probe_subject_id,bio_ref_reference_id,bio_ref_subject_id,score\np,a,r,a,0.9\np,b,r,a,0.2\np,c,r,a,0.1\n",
        "0,1\n1,0.9\n0,0.2\n0,0.1\n",
        "kind;distance\nGenuine;0,9\nImpostor;0,2\nnon-target;0,1\n",
        "probe_subject_id,probe_key,bio_ref_subject_id,score\n1,k,1,0.9\n0,l,1,0.2\n0,m,1,0.1\n",
    ] {
        assert_eq!(both_sides(&Layout::default(), text), expected, "{text:?}");
    }
    assert_eq!(
        both_sides(
            &columns("subject,probe,score"),
            "a a 0.9\na b 0.2\nb a 0.1\n"
        ),
        expected
    );
    assert_eq!(
        both_sides(
            &columns("label=ok,score=s"),
            "ok,s,q\n1,0.9,0.5\n0,0.2,0.5\n0,0.1,0.5\n"
        ),
        expected
    );
    assert_eq!(
        both_sides(&Layout::default(), "1,85\n0,12\n0,90\n"),
        Ok([vec![85.0], vec![12.0, 90.0]])
    );
}

#[test]
fn labels_that_could_mean_something_else_are_refused() {
    for (text, cause) in [
        (
            "is_impostor,score\n1,0.9\n0,0.2\n",
            "`Layout::columns = label=NAME",
        ),
        (
            "is_impostor,score\nTrue,0.9\nFalse,0.2\n",
            "`Layout::columns = label=NAME",
        ),
        ("a a 0.9\na b 0.2\n", "`Layout::columns"),
        ("1 0.9\n0 0.5\n-1 0.2\n", "line 3"),
        (
            "subject,probe,score,match\na,a,0.9,True\na,a,0.4,False\na,b,0.2,False\n",
            "several columns could say",
        ),
        ("1 0 0.9\n0 1 0.2\n", "several columns could say"),
        (
            "e t 0.9 target\ne u 0.2 nontarget\ne v 0.1 unsure\n",
            "line 3",
        ),
        ("1 0.9\n1 0.8\n", "no labels with both"),
        ("0.9\n0.8\n", "two files"),
        (
            "claimed_id,real_id,score\na,a,0.9\na,b,0.2\nTotal,,1.1\n",
            "summary row",
        ),
    ] {
        assert_has(&both_sides(&Layout::default(), text).unwrap_err(), cause);
    }
}

#[test]
fn a_missing_score_is_a_failure_only_when_it_is_called_one() {
    let told = Layout {
        failed_to_acquire: true,
        ..Layout::default()
    };
    for text in [
        "0.5\nNaN\nNone\n",
        "score\n0.5\n\"\"\n\"\"\n",
        ",0\n0,0.5\n1,\n2,\n",
    ] {
        let list = one_side(&told, text).unwrap();
        assert_eq!((list.scores, list.failed), (vec![0.5], 2), "{text:?}");
    }
    assert_has(
        &one_side(&Layout::default(), "score\n0.5\n\"\"\n")
            .unwrap()
            .notes[0],
        "1 empty cells",
    );
    assert_has(&one_side(&told, "0.5\ninf\n").unwrap_err(), "line 2");

    let arrays = |layout: &Layout| {
        from_file("s.npz", include_bytes!("numpy/scores.npz"), |path| {
            layout.read_labelled_scores(path)
        })
    };
    assert_has(
        &arrays(&Layout::default()).unwrap_err(),
        "`Layout::failed_to_acquire",
    );
    let both = arrays(&told).unwrap();
    assert_eq!(
        (
            both.genuine.scores,
            both.genuine.failed,
            both.impostor.scores
        ),
        (vec![0.9], 1, vec![0.1])
    );
}
