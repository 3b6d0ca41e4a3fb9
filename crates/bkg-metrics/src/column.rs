/// A column of labels, recoded as indices into its distinct values.
///
/// Invariant: `values` ascends, `counts` is parallel to it with no zero, and every code indexes both.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Column {
    pub(crate) values: Vec<i64>,
    pub(crate) counts: Vec<usize>,
    pub(crate) codes: Vec<usize>,
}

impl Column {
    pub(crate) fn new(labels: &[i64]) -> Self {
        let (low, high) = extremes(labels);
        let span = high.abs_diff(low);
        if span >= labels.len() as u64 {
            return Self::by_sorting(labels);
        }
        // Each slot holds first a value's count, then its code.
        let mut slots = vec![0; span as usize + 1];
        for label in labels {
            slots[label.abs_diff(low) as usize] += 1;
        }
        let (mut values, mut counts) = (Vec::new(), Vec::new());
        for (value, slot) in (low..=high).zip(&mut slots).filter(|(_, slot)| **slot > 0) {
            counts.push(std::mem::replace(slot, values.len()));
            values.push(value);
        }
        let codes = labels
            .iter()
            .map(|label| slots[label.abs_diff(low) as usize])
            .collect();
        Self {
            values,
            counts,
            codes,
        }
    }

    fn by_sorting(labels: &[i64]) -> Self {
        let mut sorted = labels.to_vec();
        sorted.sort_unstable();
        let (values, counts): (Vec<_>, _) = sorted
            .chunk_by(|a, b| a == b)
            .map(|run| (run[0], run.len()))
            .unzip();
        let codes = labels
            .iter()
            .map(|label| values.partition_point(|value| value < label))
            .collect();
        Self {
            values,
            counts,
            codes,
        }
    }

    /// The column of pairs of labels.
    pub(crate) fn joined(&self, other: &Self) -> Self {
        let pairs = self.codes.iter().zip(&other.codes);
        let labels: Vec<_> = pairs
            .map(|(&a, &b)| a as i64 * other.levels() as i64 + b as i64)
            .collect();
        Self::new(&labels)
    }

    pub(crate) fn levels(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn code(&self, value: i64) -> Option<usize> {
        self.values.binary_search(&value).ok()
    }

    pub(crate) fn entropy(&self) -> f64 {
        let rows = self.codes.len() as f64;
        self.counts
            .iter()
            .map(|&count| count as f64 / rows * (rows / count as f64).log2())
            .sum()
    }

    /// A stable sort by this column of `rows`, which must list every row once.
    pub(crate) fn sort_rows(&self, rows: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut next: Vec<_> = self
            .counts
            .iter()
            .scan(0, |start, count| {
                Some(std::mem::replace(start, *start + count))
            })
            .collect();
        let mut sorted = vec![0; self.codes.len()];
        for row in rows {
            let place = &mut next[self.codes[row]];
            sorted[*place] = row;
            *place += 1;
        }
        sorted
    }

    /// Cuts rows that are sorted by this column into one group per value.
    pub(crate) fn groups<'a>(&self, mut sorted: &'a [usize]) -> impl Iterator<Item = &'a [usize]> {
        self.counts
            .iter()
            .filter_map(move |&count| sorted.split_off(..count))
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn extremes(labels: &[i64]) -> (i64, i64) {
    let (mut low, mut high) = (i64::MAX, i64::MIN);
    for &label in labels {
        (low, high) = (low.min(label), high.max(label));
    }
    (low, high)
}
