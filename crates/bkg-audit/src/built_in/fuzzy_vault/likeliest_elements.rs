use bkg_metrics::{column_means, mean, median};
use bkg_schemes::published::FuzzyVault;
use statrs::function::factorial::ln_binomial;

use crate::{AuditError, Population, Pricer, RefereePricing};

/// So many sizes of pool, and of guess, are tried on the training subjects.
const STEPS: usize = 12;

/// Ranks the elements by how likely they are in a set of the size that the vault shows. Each guess
/// is a random part of the likeliest ones, and is decoded as a probe's set would be.
///
/// Two plans take turns: the pool and guess that are cheapest for the median training subject, and
/// k elements out of all, which no set escapes.
pub(super) struct LikeliestElements;

impl RefereePricing<FuzzyVault> for LikeliestElements {
    fn name(&self) -> &'static str {
        "likeliest-elements"
    }

    fn prepare<'a>(
        &self,
        known: &'a Population<'a, FuzzyVault>,
    ) -> Result<Pricer<'a, FuzzyVault>, AuditError> {
        let (quartiles, key_len) = (known.scheme().quartiles(), known.scheme().key_len());
        let sets = known
            .members()
            .map(|member| Ok(quartiles.members(member.enrolment)?.to_vec()));
        let sets = sets.collect::<Result<Vec<_>, AuditError>>()?;
        let ranking = Ranking::fit(&sets, quartiles.universe());
        let universe = quartiles.universe();
        let hits: Vec<Vec<usize>> = sets.iter().map(|set| ranking.hits(set)).collect();
        let between = |low: usize, high: usize| {
            (0..=STEPS).map(move |step| low + (high - low) * step / STEPS)
        };
        let plans = between(key_len, universe).flat_map(|pool| {
            between(key_len, pool).map(move |guess| Plan {
                pool,
                guess,
                key_len,
            })
        });
        let judged = plans.map(|plan| (median(hits.iter().map(|own| plan.bits(own))), plan));
        let blind = Plan {
            pool: universe,
            guess: key_len,
            key_len,
        };
        let best = judged
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(blind, |(_, plan)| plan);
        Ok(Box::new(move |_, readings| {
            let hits = ranking.hits(&quartiles.members(readings)?);
            Ok(1.0 + best.bits(&hits).min(blind.bits(&hits)))
        }))
    }
}

/// Each element's chance as a straight line in the size of the set.
struct Ranking {
    mean_size: f64,
    /// The chance at the mean size, and the slope.
    lines: Vec<(f64, f64)>,
}

impl Ranking {
    fn fit(sets: &[Vec<bool>], universe: usize) -> Self {
        let rows: Vec<Vec<f64>> = sets
            .iter()
            .map(|set| set.iter().copied().map(f64::from).collect())
            .collect();
        let sizes: Vec<f64> = rows.iter().map(|row| row.iter().sum()).collect();
        let mean_size = mean(sizes.iter().copied());
        let variance = mean(sizes.iter().map(|size| (size - mean_size).powi(2))).max(1.0);
        let line = |(element, chance): (usize, f64)| {
            let products = rows
                .iter()
                .zip(&sizes)
                .map(|(row, size)| (row[element] - chance) * (size - mean_size));
            (chance, mean(products) / variance)
        };
        let mut lines: Vec<_> = column_means(&rows)
            .into_iter()
            .enumerate()
            .map(line)
            .collect();
        lines.resize(universe, (0.0, 0.0));
        Self { mean_size, lines }
    }

    /// For each m, how many of the m likeliest elements are in `set`. The order depends on its size alone.
    fn hits(&self, set: &[bool]) -> Vec<usize> {
        let excess = set.iter().filter(|&&member| member).count() as f64 - self.mean_size;
        let mut ranked: Vec<_> = self
            .lines
            .iter()
            .map(|(chance, slope)| chance + slope * excess)
            .zip(set)
            .collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let running = ranked.iter().scan(0, |count, &(_, &member)| {
            *count += usize::from(member);
            Some(*count)
        });
        [0].into_iter().chain(running).collect()
    }
}

/// Guesses `guess` elements out of the `pool` likeliest.
#[derive(Clone, Copy)]
struct Plan {
    pool: usize,
    guess: usize,
    key_len: usize,
}

impl Plan {
    /// Minus log2 of the hypergeometric chance that at least (guess + k) / 2 of a guess are right.
    fn bits(self, hits: &[usize]) -> f64 {
        let (pool, guess, right) = (self.pool as u64, self.guess as u64, hits[self.pool] as u64);
        let least = (guess + self.key_len as u64)
            .div_ceil(2)
            .max(guess.saturating_sub(pool - right));
        let terms: Vec<f64> = (least..=guess.min(right))
            .map(|count| ln_binomial(right, count) + ln_binomial(pool - right, guess - count))
            .collect();
        let largest = terms.iter().copied().fold(f64::MIN, f64::max);
        let ln_ways = largest
            + terms
                .iter()
                .map(|term| (term - largest).exp())
                .sum::<f64>()
                .ln();
        ((ln_binomial(pool, guess) - ln_ways) / std::f64::consts::LN_2).max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of the 15 ways to take 4 of 6 elements, of which 4 are right, 1 has all right and 8 have three.
    #[test]
    fn a_plan_costs_the_hypergeometric_tail() {
        let bits = |key_len, right| {
            Plan {
                pool: 6,
                guess: 4,
                key_len,
            }
            .bits(&[right; 7])
        };
        assert!((bits(2, 4) - (15.0f64 / 9.0).log2()).abs() < 1e-9);
        assert!((bits(3, 4) - 15f64.log2()).abs() < 1e-9);
        assert_eq!(bits(3, 3), f64::INFINITY);
    }
}
