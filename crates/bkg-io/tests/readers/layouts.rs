//! Pen files whose strokes, names or clocks differ from the plain form.

use bkg_features::{Channels, PenFeatures, PenSample};
use bkg_io::{Columns, Layout};

use crate::{assert_has, columns, refusal, sample};

/// Two strokes of six points 10 ms apart, with two points in the air between them. `row` is given
/// x, y, the time in ms, and the stroke if the pen is down.
fn file(header: &str, row: impl Fn(u32, u32, u32, Option<u32>) -> Option<String>) -> String {
    let rows = (0..14).filter_map(|i| {
        let stroke = (!(6..8).contains(&i)).then_some(i / 7);
        row(3 * i, i * i % 11, 10 * i + 70 * u32::from(i >= 8), stroke)
    });
    format!("{header}\n{}\n", rows.collect::<Vec<_>>().join("\n"))
}

fn plain() -> PenSample {
    sample(
        "a.csv",
        &file("stroke,x,y,t", |x, y, t, s| {
            Some(format!("{},{x},{y},{t}", s?))
        }),
    )
}

#[track_caller]
fn assert_plain(layout: &Layout, name: &str, text: &str) {
    let found = layout.parse_sample(name, text.as_bytes()).unwrap();
    assert!(
        found.with_channels(Channels::NONE).with_hover_points(0) == plain(),
        "{text}"
    );
}

#[test]
fn strokes_come_from_a_pen_down_column_from_pressure_or_from_pauses() {
    let flag = |s: Option<u32>| u8::from(s.is_some());
    for text in [
        file("x,y,t,pen_down", |x, y, t, s| {
            Some(format!("{x},{y},{t},{}", s.is_some()))
        }),
        file("penUp;X;Y;Time", |x, y, t, s| {
            Some(format!("{};{x};{y};{t}", 1 - flag(s)))
        }),
        file("x,y,t,tip", |x, y, t, s| {
            Some(format!("{x},{y},{t},{}", s.map_or("up", |_| "DOWN")))
        }),
        file("x,y,time", |x, y, t, s| {
            s.map(|_| format!("{x},{y},2024-05-01T10:00:00.{t:03}Z"))
        }),
        file("X Y T P", |x, y, t, s| {
            Some(format!("{x} {y} {t} {}", 90 * flag(s)))
        }),
        file("x,y,t,pressure", |x, y, t, s| {
            s.map(|_| format!("{x},{y},{t},0"))
        }),
        file(",pos_x,pos_y,t_us", |x, y, t, s| {
            s.map(|_| format!("{t},{x},{y},{t}000"))
        }),
        file("clientX,clientY,timeStamp", |x, y, t, s| {
            s.map(|_| format!("{x},{y},{}", f64::from(t) / 1000.0))
        }),
        file("stroke,down,x,y,t", |x, y, t, s| {
            Some(s.map_or(",0,,,".into(), |s| format!("{s},1,{x},{y},{t}")))
        }),
    ] {
        assert_plain(&Layout::default(), "a.csv", &text);
        assert_plain(&Layout::default(), "a.txt", &text);
    }
    let bare = file("14", |x, y, t, s| {
        Some(format!("{t},{y},9,{x},{}", s.is_some()))
    });
    assert_plain(&columns("t,y,_,x,down"), "a.csv", &bare);
    assert_plain(&columns("t,y,...,x,down"), "a.csv", &bare);
    let foreign = file("zeit,hoch,quer,stift", |x, y, t, s| {
        Some(format!("{t},{y},{x},{}", flag(s)))
    });
    assert_plain(
        &columns("t=zeit,x=quer,y=hoch,down=stift"),
        "a.txt",
        &foreign,
    );
    assert_plain(&columns("t,y,x,down"), "a.txt", &foreign);
}

#[test]
fn a_rate_counts_the_points_in_the_air_too() {
    let layout = Layout {
        rate: Some(4000.0),
        ..columns("x,y,pressure")
    };
    let text = file("", |x, y, _, s| {
        Some(format!("{x} {y} {}", u8::from(s.is_some())))
    });
    let found = layout.parse_sample("a.hwr", text.as_bytes()).unwrap();
    assert_eq!(
        (
            found.points()[6].t,
            found.hover_points(),
            found.has_nominal_time()
        ),
        (2.0, 2, false)
    );
}

#[test]
fn angles_are_converted_from_the_unit_in_their_header() {
    let point = sample(
        "a.csv",
        "x,y,Azimuth (deg),altitude_rad\n0,0,90,3.141592653589793\n",
    )
    .points()[0];
    assert_eq!((point.azimuth, point.altitude), (Some(900.0), Some(1800.0)));
}

#[test]
fn what_could_be_read_in_two_ways_names_its_option() {
    let counted: String = (0..30).map(|i| format!("{i},{},{i}\n", i * i)).collect();
    for (text, cause) in [
        (
            file("x,y,t,z", |x, y, t, s| {
                Some(format!("{x},{y},{t},{}", u8::from(s.is_some())))
            }),
            "`Layout::columns = down=NAME",
        ),
        (
            file("x,y,zeit", |x, y, t, _| Some(format!("{x},{y},{t}"))),
            "`Layout::columns = t=NAME",
        ),
        (
            file("x,y,time,timestamp", |x, y, t, _| {
                Some(format!("{x},{y},{t},{t}"))
            }),
            "`Layout::columns = t=NAME",
        ),
        (
            file("x,y,t", |x, y, t, _| Some(format!("{x},{y},{t}000000"))),
            "`Layout::time_unit",
        ),
        (
            String::from("x,y,t\n")
                + &String::from_iter((0..200).map(|i| format!("{i},0,{}\n", f64::from(i) / 4.0))),
            "`Layout::time_unit",
        ),
        (
            file("x,y,t", |x, y, t, _| {
                Some(format!("{x},{y},{}", 1_712_350_000 + t / 100))
            }),
            "time is lost",
        ),
        (
            file("x,y,t", |x, y, t, _| Some(format!("{x},{y},{}", t % 150))),
            "time is lost",
        ),
        (
            file("", |x, y, t, _| {
                Some(format!("{x} {y} {t} {}", u8::from(t % 150 == 50)))
            }),
            "in the air",
        ),
        (
            file("", |x, y, t, _| Some(format!("{t} {x} {y} 1"))),
            "If the columns are not x y t status",
        ),
        (
            file("", |x, y, t, s| Some(format!("{x} {y} {t} {}", s? + 1))),
            "only rises",
        ),
        (
            file("x,y,t,z", |x, y, t, s| {
                Some(format!("{x},{y},{t},{}", s.map_or(0, |_| 90 + y)))
            }),
            "`Layout::columns = pressure=NAME",
        ),
        (
            file("x,y,t,pen_down", |x, y, t, _| {
                Some(format!("{x},{y},{t},{}", u8::from(t % 150 == 0)))
            }),
            "may mark events",
        ),
        (
            file("x (mm),y (cm)", |x, y, _, _| Some(format!("{x},{y}"))),
            "one unit",
        ),
        (
            file("sample,x,y", |x, y, _, s| Some(format!("{},{x},{y}", s?))),
            "a corpus",
        ),
        (format!("x,y,t\n{counted}"), "only count them"),
    ] {
        assert_has(&refusal("a.txt", &text), cause);
    }
    assert_has(
        columns("x,y,presure")
            .parse_sample("a.txt", b"1 2 3\n")
            .unwrap_err()
            .cause(),
        "`presure`",
    );
    for text in ["x,,y", "x,t=time", "tme=t", "x=a,y=a", "...,x,..."] {
        assert!(text.parse::<Columns>().is_err(), "{text}");
    }
}

#[test]
fn events_that_share_a_frame_s_time_or_arrive_late_have_not_lost_it() {
    let rows = |time: fn(u32) -> u32| {
        (0..60)
            .map(|i| format!("1,{i},{},{}\n", i % 7, time(i)))
            .collect::<String>()
    };
    for body in [
        rows(|i| i / 8 * 16),
        rows(|i| 100 + 10 * i - if i == 30 { 45 } else { 0 }),
    ] {
        assert!(!sample("a.csv", &format!("stroke,x,y,t\n{body}")).has_lost_time());
    }
}

#[test]
fn inkml_traces_are_spaced_by_a_duration_and_ordered_by_their_offsets() {
    let times = |text: &str| {
        sample("a.inkml", text)
            .points()
            .iter()
            .map(|p| (p.x, p.t))
            .collect::<Vec<_>>()
    };
    let traces = "<ink><trace timeOffset='500' duration='8'>3 0,4 0</trace><trace timeOffset='100' duration='6'>1 0,2 0</trace></ink>";
    assert_eq!(
        times(traces),
        [(1.0, 0.0), (2.0, 6.0), (3.0, 400.0), (4.0, 408.0)]
    );
    assert_eq!(
        times(&traces.replace("duration", "other")),
        [(1.0, 0.0), (2.0, 10.0), (3.0, 20.0), (4.0, 30.0)]
    );
}

/// Version 1 counts the repeated point.
#[test]
fn a_reading_gives_a_template_of_version_1_the_features_of_version_1() {
    let text = r#"[[{"x":0,"y":0,"time":0},{"x":9,"y":4,"time":10},{"x":20,"y":5,"time":20},{"x":0,"y":0,"time":0}]]"#;
    let sample = sample("a.json", text);
    let points = |tag| {
        Some(
            PenFeatures::of_tag(tag)?
                .bare_reading(&sample)
                .unwrap()
                .values()[1],
        )
    };
    assert_eq!(
        [points("vielhauer69.v1"), points("vielhauer69.v2")],
        [Some(4.0), Some(3.0)]
    );
    assert!(points("vielhauer69.v4").is_none());
}
