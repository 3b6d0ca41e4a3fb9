use crate::column::Column;
use crate::error::{Result, require_at_most, require_length};
use crate::guessing::{mean_place, require_delta};
use crate::log_space::log_sum;
use crate::table::KeyTable;
use crate::tally::Tally;

/// Mutual information below this is rounding error.
const MIN_INFORMATION: f64 = 1e-9;

/// The estimate of Guessing Distance in Appendix B of Ballard, Kamara and Reiter (2008).
///
/// It is the target's place in a depth-first search. Fit it to the other subjects' own keys for GD-P, or
/// to the keys that their samples give under the target's template for GD-U.
///
/// # Formula
///
/// ```text
/// M(i)   = Σ_{j ≠ i} (1 + H(j) / H(i)) ^ (1 + I(i; j))      features sorted by M, largest first
/// d_i(ω) = Σ_{h < i} Σ_{j < i} I(i; h, j) · P(φ_i = ω | φ_h = u_h, φ_j = u_j)
/// g_i    = (t⁻ + t⁺) / 2 for the target's value u_i under d_i, normalised
/// GD     = log2(1 + Σ_i (g_i - 1) · Π_{j > i} |Ω_j|)
/// ```
///
/// `Ω_i` holds the population's values and the target's. Constant features come first. Features whose `M`
/// agrees to 10 significant digits keep their column order. A term whose condition no row meets is
/// dropped, and a feature with no terms uses its column's own distribution.
#[derive(Clone, Debug)]
pub struct AppendixB {
    /// Column indices in search order: the constant ones, then the varying ones.
    order: Vec<usize>,
    constants: Vec<i64>,
    varying: Vec<Column>,
    /// `I(i; h, j)` at `[j][h][i - j - 1]`, for `h ≤ j < i` in `varying`.
    information: Vec<Vec<Vec<f64>>>,
}

impl AppendixB {
    /// The most varying features that [`fit`](Self::fit) takes.
    pub const MAX_VARYING_FEATURES: usize = 256;

    /// Orders the features and weighs every triple of them. The population must not hold the target.
    ///
    /// # Errors
    ///
    /// Past [`MAX_VARYING_FEATURES`](Self::MAX_VARYING_FEATURES).
    pub fn fit(population: &KeyTable) -> Result<Self> {
        let columns = population.columns();
        let (mut order, varying): (Vec<_>, Vec<_>) =
            (0..columns.len()).partition(|&index| columns[index].levels() == 1);
        require_at_most(
            varying.len(),
            Self::MAX_VARYING_FEATURES,
            "the Appendix B estimate is cubic in the number of varying features",
        )?;
        let constants: Vec<_> = order
            .iter()
            .map(|&index| columns[index].values[0])
            .collect();

        let unordered: Vec<_> = varying.iter().map(|&index| &columns[index]).collect();
        let measures = ordering_measures(&unordered, constants.len());
        let mut ranked: Vec<_> = measures.into_iter().zip(varying).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        order.extend(ranked.iter().map(|entry| entry.1));

        let ordered: Vec<_> = ranked.iter().map(|entry| &columns[entry.1]).collect();
        let information = triple_information(&ordered, population.row_count());
        Ok(Self {
            order,
            constants,
            varying: ordered.into_iter().cloned().collect(),
            information,
        })
    }

    /// The column indices in the order in which the search fixes them.
    pub fn feature_order(&self) -> &[usize] {
        &self.order
    }

    /// The Guessing Distance of `target` in bits. Probabilities within `delta` of each other tie.
    ///
    /// # Errors
    ///
    /// If `target` is not as long as the population's keys, or `delta` is negative or not finite.
    pub fn estimate(&self, target: &[i64], delta: f64) -> Result<f64> {
        require_length("the target", self.order.len(), target.len())?;
        require_delta(delta)?;
        let ordered: Vec<_> = self.order.iter().map(|&index| target[index]).collect();
        let (fixed, free) = ordered.split_at(self.constants.len());

        let mut features: Vec<_> = (self.constants.iter().zip(fixed))
            .map(|(constant, value)| (vec![1.0], (constant == value).then_some(0)))
            .collect();
        let matched = features
            .iter()
            .filter(|feature| feature.1.is_some())
            .count();
        let codes: Vec<_> = self
            .varying
            .iter()
            .zip(free)
            .map(|(column, &value)| column.code(value))
            .collect();
        features.extend(self.distributions(&codes, matched).into_iter().zip(codes));

        let (mut terms, mut later_bits) = (vec![0.0], 0.0);
        for (mut probabilities, code) in features.into_iter().rev() {
            let code = code.unwrap_or_else(|| {
                probabilities.push(0.0);
                probabilities.len() - 1
            });
            terms.push((mean_place(&probabilities, code, delta) - 1.0).log2() + later_bits);
            later_bits += (probabilities.len() as f64).log2();
        }
        Ok(log_sum(terms))
    }

    /// The bits that [`estimate`](Self::estimate) gives away: it lists each of the target's values
    /// among the candidates, even one that the population never shows and nobody would try.
    ///
    /// # Formula
    ///
    /// `Σ log2(max(1, distance from the target's value to the column's nearest))`
    pub fn unpriced_bits(&self, target: &[i64]) -> f64 {
        let constants = self.constants.iter().map(std::slice::from_ref);
        let columns = constants.chain(self.varying.iter().map(|column| &column.values[..]));
        let distances = columns.zip(&self.order).filter_map(|(values, &index)| {
            let own = *target.get(index)?;
            values.iter().map(|value| value.abs_diff(own)).min()
        });
        distances
            .map(|distance| (distance.max(1) as f64).log2())
            .sum()
    }

    /// The normalised `d_i` of each varying feature.
    fn distributions(&self, codes: &[Option<usize>], matched_constants: usize) -> Vec<Vec<f64>> {
        let columns: Vec<_> = self.varying.iter().collect();
        let tally = Tally::new(&columns);
        let mut weights: Vec<_> = columns
            .iter()
            .map(|column| vec![0.0; column.levels()])
            .collect();
        for (j, by_h) in self.information.iter().enumerate() {
            let Some(code_j) = codes[j] else { continue };
            let rows_j: Vec<_> = (0..columns[j].codes.len())
                .filter(|&row| columns[j].codes[row] == code_j)
                .collect();
            let mut rows = rows_j.clone();
            for (h, information) in by_h.iter().enumerate() {
                let Some(code_h) = codes[h] else { continue };
                // Filtered without a branch, which would be unpredictable.
                let mut kept = 0;
                for &row in &rows_j {
                    rows[kept] = row;
                    kept += usize::from(columns[h].codes[row] == code_h);
                }
                if kept == 0 {
                    continue;
                }
                // A pair counts in both orders, and pairing j with a matched constant repeats (j, j).
                let repeats = if h == j { 1 + 2 * matched_constants } else { 2 };
                let scale = repeats as f64 / kept as f64;
                tally.count(&rows[..kept], j + 1, |i, counts| {
                    for (weight, &count) in weights[i].iter_mut().zip(counts) {
                        *weight += information[i - j - 1] * scale * count as f64;
                    }
                });
            }
        }
        for (weights, column) in weights.iter_mut().zip(columns) {
            if weights.iter().all(|&weight| weight == 0.0) {
                *weights = column.counts.iter().map(|&count| count as f64).collect();
            }
            let total: f64 = weights.iter().sum();
            weights.iter_mut().for_each(|weight| *weight /= total);
        }
        weights
    }
}

/// `M(i)` to 10 significant digits. Each constant feature adds 1 to it.
fn ordering_measures(varying: &[&Column], constants: usize) -> Vec<f64> {
    let matrix = Tally::new(varying).pairwise_information();
    let measure = |i: usize| {
        let term =
            |j: usize| (1.0 + matrix[j][j] / matrix[i][i]).powf(1.0 + significant(matrix[i][j]));
        let exact = constants as f64
            + (0..varying.len())
                .filter(|&j| j != i)
                .map(term)
                .sum::<f64>();
        format!("{exact:.9e}").parse().unwrap_or(exact)
    };
    (0..varying.len()).map(measure).collect()
}

fn triple_information(columns: &[&Column], rows: usize) -> Vec<Vec<Vec<f64>>> {
    let tally = Tally::new(columns);
    let sorted: Vec<_> = columns
        .iter()
        .map(|column| column.sort_rows(0..rows))
        .collect();
    let with_pair = |h: usize, j: usize| {
        let by_both = columns[j].sort_rows(sorted[h].iter().copied());
        let codes = &columns[h].codes;
        let mut groups = Vec::new();
        for mut rest in columns[j].groups(&by_both) {
            while let Some(&first) = rest.first() {
                let length = rest.partition_point(|&row| codes[row] == codes[first]);
                groups.extend(rest.split_off(..length));
            }
        }
        tally
            .information(&mut groups, j + 1)
            .into_iter()
            .map(significant)
            .collect()
    };
    (0..columns.len().saturating_sub(1))
        .map(|j| (0..=j).map(|h| with_pair(h, j)).collect())
        .collect()
}

fn significant(information: f64) -> f64 {
    if information < MIN_INFORMATION {
        0.0
    } else {
        information
    }
}
