//! A table with a whole list of numbers in one cell of each row. Stored keys depend on these rules.

use zeroize::Zeroizing;

use crate::error::{excerpt, quoted_name};
use crate::number::is_missing;
use crate::{Array, ReadError, Role, Row, Table, Values};

const MAX_EMPTY_ROWS: usize = 1000;
const BRACKETS: [char; 6] = ['[', ']', '(', ')', '{', '}'];

/// That column, and the lists that were read from it.
pub struct ListColumn {
    column: usize,
    values: Zeroizing<Vec<f64>>,
    rows: usize,
    empty_rows: usize,
    width: usize,
}

impl ListColumn {
    /// The column that is named for readings, or else the only one of lists.
    ///
    /// # Errors
    ///
    /// If several could be it.
    pub fn find(table: &Table) -> Result<Option<Self>, ReadError> {
        let holds_lists = |&column: &usize| {
            let is_list = |cell: &str| {
                words(cell).nth(2).is_some()
                    && words(cell).take(3).all(|word| word.parse::<f64>().is_ok())
            };
            !table.is_ignored(column) && table.first_cells(column).any(is_list)
        };
        let mut lists: Vec<usize> = (0..table.headers().len()).filter(holds_lists).collect();
        let named = table.all_playing(Role::Readings);
        if lists.iter().any(|column| named.contains(column)) {
            lists.retain(|column| named.contains(column));
        }
        match lists[..] {
            [] => Ok(None),
            [column] => Ok(Some(Self { column, values: Zeroizing::default(), rows: 0, empty_rows: 0, width: 0 })),
            [first, second, ..] => Err(table.header_error(format!(
                "both {} and {} hold lists of numbers; say which is the sample with `Layout::columns = readings=NAME`",
                quoted_name(&table.headers()[first]),
                quoted_name(&table.headers()[second])
            ))),
        }
    }

    /// Its index.
    pub fn column(&self) -> usize {
        self.column
    }

    /// Adds the list in `row`. A cell with none gives zeros, as a capture that failed does.
    ///
    /// # Errors
    ///
    /// If it holds anything but numbers, or not as many as the lists before it.
    pub fn push(&mut self, row: &Row<'_>) -> Result<(), ReadError> {
        let (start, error) = (self.values.len(), |cause: String| {
            row.error(self.column, cause)
        });
        for word in words(row.text(self.column)).filter(|_| !row.is_missing(self.column)) {
            let word = if is_missing(word) { "nan" } else { word };
            self.values.push(word.parse().map_err(|_| match word {
                "..." => error(
                    "the list was cut short when it was printed; save it with .tolist()".into(),
                ),
                _ => error(format!(
                    "expected a list of numbers with decimal points, found {}",
                    excerpt(word)
                )),
            })?);
        }
        let found = self.values.len() - start;
        if self.width == 0 {
            self.width = found;
        } else if ![0, self.width].contains(&found) {
            return Err(error(format!(
                "expected {} numbers, as in the rows above, found {found}",
                self.width
            )));
        }
        self.rows += 1;
        self.empty_rows += usize::from(found == 0);
        if self.empty_rows > MAX_EMPTY_ROWS.max(self.rows / 2) {
            return Err(error(
                "over a thousand rows, and most of those so far, have no list".into(),
            ));
        }
        if (8 * self.rows * self.width) as u64 > crate::MAX_TABLE_BYTES {
            return Err(error(
                "the lists are over the limit of 1 GiB for a table, at 8 bytes to a number".into(),
            ));
        }
        self.values.resize(self.rows * self.width, 0.0);
        // The first list may follow rows that had none.
        if start == 0 {
            self.values.rotate_left(found);
        }
        Ok(())
    }

    /// The lists, a row each.
    pub fn into_array(self) -> Array {
        Array {
            shape: vec![self.rows, self.width],
            values: Values::Floats(self.values),
        }
    }
}

/// The items of a list, between semicolons, commas or blanks, whichever it has first of those.
fn words(cell: &str) -> impl Iterator<Item = &str> {
    // What follows the list itself is `dtype=float32` or the like.
    let list = cell.rfind(']').map_or(cell, |end| &cell[..end]);
    let separator = [';', ','].into_iter().find(|&own| list.contains(own));
    let items = list.split(move |c: char| separator.map_or(c.is_whitespace(), |own| c == own));
    // Python prints `array([`, `tensor([` or `np.float32(` before a number.
    let items = items.map(|item| {
        item.rsplit('(')
            .next()
            .unwrap_or(item)
            .trim_matches(is_padding)
    });
    items.filter(|item| !item.is_empty())
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() || BRACKETS.contains(&c)
}

/// The one sample in a file of bare numbers, as `numpy.savetxt` writes it: all on a line, or one on each.
/// Several long rows are a sample each.
pub(crate) fn bare_sample(text: &str) -> Option<Array> {
    const MIN_ROW_LEN: usize = 32;
    let lines = text
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let values: Vec<f64> = lines
        .clone()
        .flat_map(words)
        .map(|word| word.parse().ok())
        .collect::<Option<_>>()?;
    let (mut values, mut rows) = (values, lines.clone().count());
    let width = values.len() / rows.max(1);
    let is_matrix =
        rows > 1 && width >= MIN_ROW_LEN && lines.clone().all(|line| words(line).count() == width);
    // pandas heads its columns with their numbers.
    if is_matrix
        && values[..width]
            .iter()
            .zip(0..)
            .all(|(&own, place)| own == f64::from(place))
    {
        values.drain(..width);
        rows -= 1;
    }
    (is_matrix || [1, values.len()].contains(&rows)).then(|| Array {
        shape: if is_matrix {
            vec![rows, width]
        } else {
            vec![values.len()]
        },
        values: Values::Floats(values.into()),
    })
}
