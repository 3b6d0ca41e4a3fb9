//! Columns of unknown names that may be the pen's tip, pressure or clock. None is dropped without a word.

use bkg_features::reader::Rules;

use crate::error::quoted_name;
use crate::number::date_time;
use crate::role::{bare_name, lists};
use crate::tip::Tip;
use crate::{ReadError, Role, Table, is_identifier};

/// What no known column gives.
pub(crate) struct Missing {
    pub(crate) strokes: bool,
    pub(crate) pressure: bool,
    pub(crate) time: bool,
}

impl Missing {
    /// Refuses a column that is not used, and may give some of that.
    pub(crate) fn check(
        &self,
        table: &Table,
        is_used: impl Fn(usize) -> bool,
    ) -> Result<(), ReadError> {
        let mut unused = (0..table.headers().len())
            .filter(|&column| !is_used(column) && !table.is_ignored(column));
        match unused.find_map(|column| Some((column, self.part(table, column)?))) {
            None => Ok(()),
            Some((column, part)) => Err(table.header_error(format!(
                "column {} may be `{part}`; pass `Layout::columns = {part}=NAME` if it is, or `Layout::ignore = NAME`",
                quoted_name(&table.headers()[column])
            ))),
        }
    }

    fn part(&self, table: &Table, column: usize) -> Option<&'static str> {
        let (header, cells) = (&table.headers()[column], table.first_cells(column));
        if cells
            .clone()
            .zip(cells.clone().skip(1))
            .all(|(a, b)| a == b)
        {
            return None;
        }
        let number = |cell: &str| {
            cell.replace(',', ".")
                .parse()
                .ok()
                .or_else(|| date_time(cell))
        };
        let numbers: Vec<f64> = cells.clone().map_while(number).collect();
        let steps = || numbers.windows(2).map(|pair| pair[1] - pair[0]);
        let is_measure = !is_identifier(header) && !Role::Forged.is_surely(header);
        let has_states = table.starts_with_flags(column)
            || cells.clone().all(|cell| Tip::of_state(cell).is_some());
        let rests_at_zero = numbers.contains(&0.0)
            && numbers.iter().all(|&value| value >= 0.0)
            && steps().any(|step| step < 0.0);
        // A count of rows rises too, but by 1.
        let ticks = numbers.len() >= 8 && steps().any(|step| step != 1.0 && step != 0.0);
        let rises = is_measure && ticks && steps().all(|step| step > 0.0);

        let (is_third, (name, unit)) = (table.layout().rules() >= Rules::Third, bare_name(header));
        let is_called = |parts: &str, whole: &str| {
            lists(whole, &name) || parts.split(' ').any(|part| name.contains(part))
        };
        let is_like_time = is_called(
            "time clock stamp tick elapsed milli micro nano",
            "date dt delta sec secs us ns",
        ) || unit.is_some_and(|unit| unit.parse::<crate::TimeUnit>().is_ok())
            || is_measure && ticks && steps().all(|step| step >= 0.0);
        let is_like_pressure = is_called("press force", "z f") && !has_states;
        Some(match () {
            _ if self.strokes && is_measure && has_states => "down",
            _ if self.strokes && is_measure && self.pressure && rests_at_zero => "pressure",
            _ if self.time && (rises || is_third && is_like_time) => "t",
            _ if is_third
                && self.pressure
                && is_like_pressure
                && table.layout().needs_pressure() =>
            {
                "pressure"
            }
            _ => return None,
        })
    }
}
