//! Draws a plot. Curves differ in dashes and markers, and bars in lightness, so that neither
//! needs colour.

use std::io;

use plotters::coord::Shift;
use plotters::coord::ranged1d::Ranged;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Certainty, Plot, Series, Style};
use crate::phrases::printable;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;
type Pixel = (i32, i32);

const WIDTH: i32 = 600;
const CHART_HEIGHT: i32 = 370;
const ROW_HEIGHT: i32 = 22;
const FONT: (&str, i32) = ("sans-serif", 19);
const MAX_TITLE_CHARS: usize = 58;
const MAX_NOTE_CHARS: usize = 70;
const MAX_NAME_CHARS: usize = 26;
const MARKERS_PER_CURVE: usize = 6;

/// Okabe and Ito's colours, which most colour-blind readers can tell apart.
const LINE_COLOURS: [RGBColor; 7] = [
    RGBColor(0, 0, 0),
    RGBColor(0, 114, 178),
    RGBColor(204, 121, 167),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];
const BAR_COLOURS: [RGBColor; 3] = [
    RGBColor(0, 56, 100),
    RGBColor(240, 175, 60),
    RGBColor(0, 140, 105),
];
/// Dash and gap, in pixels.
const DASHES: [Option<(i32, i32)>; 3] = [None, Some((9, 4)), Some((3, 3))];

impl Plot {
    pub(crate) fn svg(&self) -> io::Result<String> {
        let legend_rows = if self.has_legend() {
            self.series.len().div_ceil(2)
        } else {
            0
        };
        let top = ROW_HEIGHT * (1 + self.subtitles().count() as i32) + 12;
        let height = top + CHART_HEIGHT + ROW_HEIGHT * legend_rows as i32 + 4;
        let mut svg = String::new();
        let area =
            SVGBackend::with_string(&mut svg, (WIDTH as u32, height as u32)).into_drawing_area();
        self.draw(area, top).map_err(io::Error::other)?;
        Ok(svg)
    }

    fn subtitles(&self) -> impl Iterator<Item = String> {
        let is_used = |certainty: &Certainty| {
            self.series
                .iter()
                .any(|own| own.certainties.contains(certainty))
        };
        let signs = [Certainty::Extrapolated, Certainty::AtMost]
            .into_iter()
            .filter(is_used);
        let key = signs
            .map(|own| format!("{} {}", own.sign(), own.words()))
            .reduce(|a, b| a + ";  " + &b);
        let simulated = self.simulated.then(|| "Simulated data".into());
        simulated.into_iter().chain(self.note.clone()).chain(key)
    }

    fn has_legend(&self) -> bool {
        self.series.len() > 1 || matches!(self.style, Style::Steps | Style::Points)
    }

    fn draw(&self, area: Area<'_>, top: i32) -> Drawn {
        area.fill(&WHITE)?;
        area.draw(&Text::new(
            shortened(&self.title, MAX_TITLE_CHARS),
            (12, 8),
            FONT.into_font().style(FontStyle::Bold),
        ))?;
        for (line, row) in self.subtitles().zip(1..) {
            let line = shortened(&line, MAX_NOTE_CHARS);
            area.draw(&Text::new(line, (12, 8 + row * ROW_HEIGHT), FONT))?;
        }

        let points = || self.series.iter().flat_map(|series| &series.points);
        let mark = self.mark.as_ref().map(|(_, x)| *x);
        let x = self.x.holding(points().map(|p| p.0).chain(mark));
        let y = self.y.holding(points().map(|p| p.1));
        let frame = area.clone().shrink((0, top), (WIDTH, CHART_HEIGHT));
        let mut chart = ChartBuilder::on(&frame)
            .margin_top(ROW_HEIGHT)
            .margin_right(20)
            .margin_left(6)
            .x_label_area_size(52)
            .y_label_area_size(64)
            .build_cartesian_2d(x.clone(), y.clone())?;
        let mut mesh = chart.configure_mesh();
        if !x.is_continuous() {
            mesh.disable_x_mesh();
        }
        mesh.x_desc(&x.label)
            .y_desc(&y.label)
            .label_style(FONT)
            .axis_desc_style(FONT);
        mesh.x_label_style((FONT.0, x.label_size(FONT.1, WIDTH - 90)));
        mesh.x_labels(x.most_ticks())
            .y_labels(7)
            .max_light_lines(0)
            .light_line_style(TRANSPARENT);
        mesh.bold_line_style(RGBColor(225, 225, 225)).draw()?;

        let pixel = |point: (f64, f64)| chart.backend_coord(&point);
        for (number, series) in self.series.iter().enumerate() {
            let joined = series.points.iter().copied().map(pixel);
            match self.style {
                Style::Bars => self.draw_bars(&area, number, series, pixel)?,
                Style::Lines => {
                    draw_curve(&area, series.look, joined.collect(), MARKERS_PER_CURVE)?
                }
                Style::Points => {
                    draw_curve(&area, series.look, joined.clone().collect(), usize::MAX)?;
                    for ((x, y), certainty) in joined.zip(&series.certainties) {
                        if *certainty != Certainty::Found {
                            area.draw(&Text::new(certainty.sign(), (x + 6, y - 20), FONT))?;
                        }
                    }
                }
                Style::Steps => {
                    let corners = steps(series, x.range().end).map(pixel).collect();
                    draw_curve(&area, series.look, corners, MARKERS_PER_CURVE)?;
                }
            }
        }
        if let Some((name, at)) = &self.mark {
            let (foot, head) = (pixel((*at, y.range().start)), pixel((*at, y.range().end)));
            area.draw(&DashedPathElement::new(
                [foot, head],
                2,
                3,
                BLACK.stroke_width(1),
            ))?;
            let label = format!("{name}: {}", (10.0 * at).round() / 10.0);
            area.draw(&Text::new(
                label,
                ((head.0 - 45).min(WIDTH - 130), head.1 - 18),
                FONT,
            ))?;
        }
        if self.has_legend() {
            self.draw_legend(&area, top + CHART_HEIGHT + 12)?;
        }
        area.present()
    }

    fn draw_bars(
        &self,
        area: &Area<'_>,
        number: usize,
        series: &Series,
        pixel: impl Fn((f64, f64)) -> Pixel,
    ) -> Drawn {
        let width = 0.8 / self.series.len() as f64;
        series
            .points
            .iter()
            .enumerate()
            .try_for_each(|(point, &(x, y))| {
                let left = x - 0.4 + width * number as f64;
                let (top_left, (right, bottom)) = (pixel((left, y)), pixel((left + width, 0.0)));
                if self.x.category(x).is_some() {
                    let centred = TextStyle::from(FONT).pos(Pos::new(HPos::Center, VPos::Bottom));
                    area.draw(&Text::new(
                        match series.certainty(point) {
                            Certainty::AtMost => format!("{}{y:.0}", Certainty::AtMost.sign()),
                            other => format!("{y:.0}{}", other.sign()),
                        },
                        (top_left.0.midpoint(right), top_left.1 - 3),
                        centred,
                    ))?;
                }
                let corners = [top_left, (right.max(top_left.0 + 1), bottom)];
                area.draw(&Rectangle::new(
                    corners,
                    BAR_COLOURS[number % BAR_COLOURS.len()].filled(),
                ))
            })
    }

    fn draw_legend(&self, area: &Area<'_>, top: i32) -> Drawn {
        for (number, series) in self.series.iter().enumerate() {
            let left = 70 + 260 * (number as i32 % 2);
            let middle = top + ROW_HEIGHT * (number as i32 / 2);
            if self.style == Style::Bars {
                let corners = [(left + 18, middle - 6), (left + 44, middle + 6)];
                area.draw(&Rectangle::new(
                    corners,
                    BAR_COLOURS[number % BAR_COLOURS.len()].filled(),
                ))?;
            } else {
                draw_line(area, series.look, vec![(left, middle), (left + 44, middle)])?;
                draw_marker(area, series.look, (left + 22, middle))?;
            }
            // A whole curve has too many points to mark, so its sample in the legend has the least sure one's sign.
            let least_sure = series
                .certainties
                .iter()
                .max()
                .filter(|own| **own != Certainty::Found);
            if let Some(certainty) =
                least_sure.filter(|_| matches!(self.style, Style::Steps | Style::Lines))
            {
                area.draw(&Text::new(certainty.sign(), (left - 16, middle - 6), FONT))?;
            }
            area.draw(&Text::new(
                shortened(&series.name, MAX_NAME_CHARS),
                (left + 52, middle - 6),
                FONT,
            ))?;
        }
        Ok(())
    }
}

fn shortened(text: &str, most: usize) -> String {
    let mut short: String = printable(text).chars().take(most).collect();
    short.extend((text.chars().count() > most).then_some('…'));
    short
}

/// The corners of a staircase that starts at 0 and runs to `end`.
fn steps(series: &Series, end: f64) -> impl Iterator<Item = (f64, f64)> {
    let levels = [0.0]
        .into_iter()
        .chain(series.points.iter().map(|point| point.1));
    let risers = series
        .points
        .iter()
        .zip(levels)
        .flat_map(|(&(x, y), level)| [(x, level), (x, y)]);
    risers.chain(series.points.last().map(|&(_, y)| (end, y)))
}

fn draw_curve(area: &Area<'_>, look: usize, mut pixels: Vec<Pixel>, most_markers: usize) -> Drawn {
    pixels.dedup();
    // Each curve's markers start elsewhere, so that curves which coincide both show.
    let gap = pixels.len().div_ceil(most_markers).max(1);
    let markers: Vec<Pixel> = pixels
        .iter()
        .copied()
        .skip((2 * (look % gap) + 1) % gap)
        .step_by(gap)
        .collect();
    draw_line(area, look, pixels)?;
    markers
        .into_iter()
        .try_for_each(|place| draw_marker(area, look, place))
}

fn draw_line(area: &Area<'_>, look: usize, pixels: Vec<Pixel>) -> Drawn {
    let style = LINE_COLOURS[look % LINE_COLOURS.len()].stroke_width(2);
    match DASHES[look % DASHES.len()] {
        None => area.draw(&PathElement::new(pixels, style)),
        Some((dash, gap)) => area.draw(&DashedPathElement::new(pixels, dash, gap, style)),
    }
}

/// A circle, square, triangle or diamond; filled for the first four looks, and then hollow.
fn draw_marker(area: &Area<'_>, look: usize, (x, y): Pixel) -> Drawn {
    let colour = LINE_COLOURS[look % LINE_COLOURS.len()];
    let inside = if look % 8 < 4 { colour } else { WHITE };
    [(5, colour), (3, inside)]
        .into_iter()
        .try_for_each(|(size, colour)| {
            let corners = match look % 4 {
                0 => return area.draw(&Circle::new((x, y), size, colour.filled())),
                1 => vec![(-size, -size), (size, -size), (size, size), (-size, size)],
                2 => vec![(0, -size - 2), (size + 1, size - 1), (-size - 1, size - 1)],
                _ => vec![(0, -size - 2), (size + 1, 0), (0, size + 2), (-size - 1, 0)],
            };
            let corners: Vec<Pixel> = corners
                .into_iter()
                .map(|(dx, dy)| (x + dx, y + dy))
                .collect();
            area.draw(&Polygon::new(corners, colour.filled()))
        })
}
