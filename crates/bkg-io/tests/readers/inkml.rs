//! InkML's codings and contexts.

use bkg_features::{Channels, InkPoint};

use crate::{assert_has, refusal, sample};

fn ink(body: &str) -> String {
    format!("<ink xmlns='http://www.w3.org/2003/InkML'>{body}</ink>")
}

fn strokes<T>(body: &str, field: fn(&InkPoint) -> T) -> Vec<Vec<T>> {
    sample("a.inkml", &ink(body))
        .strokes()
        .map(|stroke| stroke.iter().map(field).collect())
        .collect()
}

fn positions(body: &str) -> Vec<Vec<(f64, f64)>> {
    strokes(body, |point| (point.x, point.y))
}

const XYT: &str =
    "<traceFormat><channel name='X'/><channel name='Y'/><channel name='T'/></traceFormat>";

/// The example trace of the W3C Recommendation, Section 3.2.1, and its decoded values.
#[test]
fn the_recommendation_s_trace_decodes() {
    let body = r#"<traceFormat><channel name="X"/><channel name="Y"/><intermittentChannels>
        <channel name="B1" type="boolean" default="F"/><channel name="B2" type="boolean"/>
        </intermittentChannels></traceFormat>
        <trace>1125 18432,'23'43,"7"-8,3-5,7 -3,6 2,6 8,3 6 T,2 4*T,3 6,3-6 F F</trace>"#;
    let x = [
        1125, 1148, 1178, 1211, 1251, 1297, 1349, 1404, 1461, 1521, 1584,
    ];
    let y = [
        18432, 18475, 18510, 18540, 18567, 18596, 18633, 18676, 18723, 18776, 18823,
    ];
    assert_eq!(strokes(body, |point| point.x), [x.map(f64::from)]);
    assert_eq!(strokes(body, |point| point.y), [y.map(f64::from)]);
}

#[test]
fn each_channel_keeps_its_own_coding() {
    let body =
        "<trace>#A - 2e1,&apos;2 5,* *,<!-- a note -->&#34;1'.5,* *,<![CDATA[!7.5.25,]]></trace>";
    assert_eq!(
        positions(body),
        [[
            (10., -20.),
            (12., 5.),
            (14., 5.),
            (17., 5.5),
            (21., 6.),
            (7.5, 6.25)
        ]]
    );
}

#[test]
fn a_trace_takes_its_own_context_or_else_its_group_s_or_the_current_one() {
    let body = "<definitions>
          <context xml:id='swapped' traceFormatRef='#yx'/>
          <context xml:id='heir' contextRef='#swapped'/>
          <traceFormat xml:id='yx'><channel name='Y'/><channel name='X'/></traceFormat>
          <trace>9 9</trace>
        </definitions>
        <trace>1 2</trace>
        <traceGroup contextRef='#heir'>
          <annotationXML><trace>9 9</trace></annotationXML>
          <traceGroup><trace>2 1</trace><trace contextRef='#DefaultContext'>1 2</trace></traceGroup>
        </traceGroup>
        <trace>1 2</trace>
        <context traceFormatRef='#yx'/><context/><trace>2 1</trace>";
    assert_eq!(positions(body), [[(1., 2.)]; 5]);
}

#[test]
fn contexts_share_one_unit_and_only_common_channels() {
    let context = |id: &str, extra: &str, resolution: &str| {
        format!(
            "<context xml:id='{id}'><inkSource><traceFormat><channel name='X'/>
             <channel name='Y' orientation='-ve'/><channel name='OA' units='deg'/>{extra}</traceFormat>
             <channelProperties><channelProperty channel='X' name='resolution' {resolution}/>
             <channelProperty channel='OA' name='resolution' value='100' units='1/deg'/>
             </channelProperties></inkSource></context>"
        )
    };
    let pen = context("pen", "<channel name='F'/>", "value='1000' units='1/cm'");
    let other = context("other", "", "value='50' units='1/mm'");
    let body = format!(
        "<definitions>{pen}{other}</definitions>
         <trace contextRef='#pen'>10 1 9000 7</trace><trace contextRef='#other'>5 1 9000</trace>"
    );
    assert_eq!(
        strokes(&body, |p| (p.x, p.y, p.azimuth)),
        [[(10., -1., Some(900.))]; 2]
    );
    assert_eq!(sample("a.xml", &ink(&body)).channels(), Channels::AZIMUTH);
}

#[test]
fn traces_are_put_on_one_clock_in_the_order_of_writing() {
    let body = format!(
        "<definitions>
           <context xml:id='a'>{XYT}<timestamp timeString='2024-02-29T23:59:59.5+01:00'/></context>
           <context xml:id='b' contextRef='#a'><timestamp timeString='2024-03-01T00:00:03+01:00'/></context>
         </definitions>
         <trace contextRef='#b'>0 0 0, 0 0 8</trace>
         <trace contextRef='#a'>0 0 0, 0 0 8</trace>
         <trace contextRef='#a' timeOffset='100'>0 0 0, 0 0 8</trace>
         <trace contextRef='#a' timeOffset='200.4'>0 0 200, 0 0 208</trace>"
    );
    assert_eq!(
        strokes(&body, |p| p.t),
        [[0., 8.], [100., 108.], [200., 208.], [3500., 3508.]]
    );
}

#[test]
fn pen_up_traces_are_no_ink_and_continuations_join() {
    let body = "<trace continuation='begin'>1 0</trace><trace continuation='end'>2 0</trace>
        <trace type='penUp'>3 0, 4 0</trace><trace/><trace>5 0</trace>";
    assert_eq!(strokes(body, |p| p.x), [vec![1., 2.], vec![5.]]);
    assert_eq!(sample("a.xml", &ink(body)).hover_points(), 2);
    let switched = XYT.replace("'T'", "'S'") + "<trace>1 0 T, 2 0 F, 3 0 T</trace>";
    assert_eq!(strokes(&switched, |p| p.x), [[1.], [3.]]);
}

#[test]
fn faults_name_the_line_and_the_cause() {
    for (body, cause) in [
        (
            "\n\n<trace>1 2 3</trace>",
            "line 3: the trace format has 2 channels",
        ),
        ("<trace>1 2, 3</trace>", "does not fit the point `3`"),
        ("<trace>1 oops</trace>", "expected a number"),
        ("<trace>'1 2</trace>", "must start with explicit values"),
        (
            "<trace contextRef='#lost'>1 2</trace>",
            "`#lost` names nothing",
        ),
        (
            "<context xml:id='a' contextRef='#a'/>",
            "`#a` names nothing",
        ),
        ("<trace>1 2</traceGroup>", "not valid"),
        (
            &format!("{XYT}<trace>0 0 0, 0 0 8</trace><trace>0 0 0</trace>"),
            "same time",
        ),
    ] {
        assert_has(&refusal("a.inkml", &ink(body)), cause);
    }
    assert_has(&refusal("a.xml", "<ink><trace>1 2</trace>"), "truncated");
    assert_has(&refusal("a.xml", "<svg/>"), "not InkML");
}
