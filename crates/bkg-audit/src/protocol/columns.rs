use std::collections::HashSet;

use bkg_metrics::mean;

use crate::protocol::{Contents, Rehearsal, Rehearsals};

const MAX_COLUMNS: usize = 512;
/// Of so many bytes at each end, the single bits are columns too.
const UNPACKED_BYTES: usize = 512;
/// A value that changes at each enrolment still counts this much: the key may undo the change.
const LEAST_WEIGHT: f64 = 0.05;
const MAX_DEVIATIONS: f64 = 4.0;

/// The places in a template, or in a key, whose values are steadiest for one person.
pub(crate) struct Columns(Vec<Column>);

struct Column {
    place: Place,
    mean: f64,
    deviation: f64,
    /// The correlation between two enrolments of one subject.
    steadiness: f64,
}

/// Fields of varying length move what follows them, so places are counted from both ends.
#[derive(Clone, Copy)]
enum Place {
    Length,
    Number { index: usize, from_end: bool },
    Bit { index: usize, from_end: bool },
}

impl Columns {
    /// Chooses among the places in the `part` of each enrolment.
    pub(crate) fn choose(rehearsals: &Rehearsals, part: fn(&Rehearsal) -> &Contents) -> Self {
        let most =
            |len: fn(&Contents) -> usize| rehearsals.all().map(|r| len(part(r))).max().unwrap_or(0);
        let numbers = most(|c| c.numbers.len());
        let bits = 8 * most(|c| c.bytes.len()).min(UNPACKED_BYTES);
        let places = [false, true].into_iter().flat_map(|from_end| {
            let numbers = (0..numbers).map(move |index| Place::Number { index, from_end });
            numbers.chain((0..bits).map(move |index| Place::Bit { index, from_end }))
        });
        let (mut columns, mut seen) = (Vec::new(), HashSet::new());
        for place in [Place::Length].into_iter().chain(places) {
            let value = |rehearsal| place.value(part(rehearsal));
            let values: Vec<f64> = rehearsals.all().map(value).collect();
            if values.iter().all(|&own| own == values[0]) {
                continue;
            }
            let centre = mean(values.iter().copied());
            let deviation = mean(values.iter().map(|own| (own - centre).powi(2))).sqrt();
            let pattern: Vec<i32> = values
                .iter()
                .map(|own| (1e4 * (own - values[0]) / deviation).round() as i32)
                .collect();
            if deviation.is_normal() && seen.insert(pattern) {
                let pairs = rehearsals.subjects.iter().flat_map(|own| own.as_chunks().0);
                let change = mean(pairs.map(|[a, b]| ((value(a) - value(b)) / deviation).powi(2)));
                let steadiness = (1.0 - change / 2.0).max(0.0);
                columns.push(Column {
                    place,
                    mean: centre,
                    deviation,
                    steadiness,
                });
            }
        }
        columns.sort_by(|a, b| b.steadiness.total_cmp(&a.steadiness));
        columns.truncate(MAX_COLUMNS);
        Self(columns)
    }

    /// The z-score in each column, with the variance cut to the column's steadiness.
    pub(crate) fn row(&self, contents: &Contents) -> Vec<f64> {
        let score = |column: &Column| {
            let z = (column.place.value(contents) - column.mean) / column.deviation;
            z.clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS) * column.steadiness.max(LEAST_WEIGHT).sqrt()
        };
        self.0.iter().map(score).collect()
    }
}

impl Place {
    /// 0 past the end.
    fn value(self, contents: &Contents) -> f64 {
        fn at<T: Copy + Default>(values: &[T], index: usize, from_end: bool) -> T {
            let found = if from_end {
                values.iter().nth_back(index)
            } else {
                values.get(index)
            };
            found.copied().unwrap_or_default()
        }
        match self {
            Self::Length => contents.len as f64,
            Self::Number { index, from_end } => at(&contents.numbers, index, from_end),
            Self::Bit { index, from_end } => {
                (at(&contents.bytes, index / 8, from_end) >> (index % 8) & 1).into()
            }
        }
    }
}
