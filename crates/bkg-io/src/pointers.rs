//! Touch logs in which a palm or a second finger lands while the first writes.

use std::collections::HashMap;

use crate::error::shortened;

/// Which pointer each point is of. A browser gives each touch a new one, so only an overlap is a second hand.
#[derive(Default)]
pub(crate) struct Pointers {
    numbers: HashMap<String, usize>,
    /// Each one's first and last point that may be ink.
    spans: Vec<[usize; 2]>,
    of_point: Vec<Option<usize>>,
}

impl Pointers {
    /// Notes that the next point is of the pointer with this `id`. A point in the air has none.
    pub(crate) fn push(&mut self, id: Option<&str>) {
        let point = self.of_point.len();
        let number = id.map(|id| {
            let number = self.numbers.get(id).copied().unwrap_or(self.spans.len());
            if number == self.spans.len() {
                self.numbers.insert(id.into(), number);
                self.spans.push([point; 2]);
            }
            self.spans[number][1] = point;
            number
        });
        self.of_point.push(number);
    }

    /// Whether each point is the writer's, if any is not. Otherwise why that is in doubt.
    pub(crate) fn writing(&self, stated: Option<&str>) -> Result<Option<Vec<bool>>, String> {
        let mut busy_until = None;
        let is_first = |&[first, last]: &[usize; 2]| {
            let is_free = busy_until < Some(first);
            busy_until = if is_free { Some(last) } else { busy_until };
            is_free
        };
        let mut kept: Vec<bool> = self.spans.iter().map(is_first).collect();
        let id = |number| {
            self.numbers
                .iter()
                .find(|own| *own.1 == number)
                .map(|own| shortened(own.0, 12))
                .unwrap_or_default()
        };
        match (stated, kept.iter().position(|kept| !kept)) {
            (Some(stated), _) if self.numbers.contains_key(stated) => {
                let [first, last] = self.spans[self.numbers[stated]];
                let is_apart = |span: &[usize; 2]| span[1] < first || last < span[0];
                kept = self
                    .spans
                    .iter()
                    .zip(kept)
                    .map(|(span, is_first)| *span == [first, last] || is_first && is_apart(span))
                    .collect();
            }
            (_, None) => return Ok(None),
            (Some("first"), _) => {}
            (_, Some(second)) => {
                let first = kept[..second].iter().rposition(|&kept| kept).unwrap_or(0);
                return Err(format!(
                    "pointers {} and {} touch at once, as a palm or a second finger does; pass `Layout::pointer = first` \
                     to keep whichever came down first, or `Layout::pointer = ID` for the one that writes",
                    id(first),
                    id(second)
                ));
            }
        }
        Ok(Some(
            self.of_point
                .iter()
                .map(|own| own.is_none_or(|number| kept[number]))
                .collect(),
        ))
    }
}
