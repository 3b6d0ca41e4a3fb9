//! How rarely a person would come so near an owner, if people were normally distributed.
//!
//! Such rates are too small to count, so they are found by *splitting* (Au and Beck's subset
//! simulation). Some modelled people are taken to ever higher levels. At each, those who still get in
//! are copied, and the copies are moved at random among all who get in. The rate is the product of the
//! shares that were left. It takes only the scheme's yes or no, and assumes no shape for what it accepts.

use bkg_metrics::{mean, median};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::approach::Approach;
use crate::attack::Frame;
use crate::protocol::MAX_SAMPLED_SUBJECTS;
use crate::{AuditError, Numeric};

/// Real impostors reach about so far.
const CHECKED_BITS: f64 = 12.0;
/// No curve is followed further.
pub(super) const MAX_BITS: f64 = 128.0;
const MAX_STEPS: usize = 400;
const PEOPLE: usize = 32;
/// Steps aim to cost so many bits, and moves to succeed so often, which is best against hard walls.
const STEP_BITS: f64 = 1.0;
const MOVE_SHARE: f64 = 0.15;
/// A signed sum of so many real readings stands for a normal draw with their covariance.
const MIXED_READINGS: usize = 8;

/// How a curve is found. Too few moves would make its rate too low.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// At each level.
    moves: usize,
    /// Past this, the curve goes on straight, which errs low.
    bits: f64,
}

impl Effort {
    pub(super) const SHALLOW: Self = Self {
        moves: 3,
        bits: CHECKED_BITS + 2.0,
    };

    /// Well past `enough` bits, beyond which the rate decides nothing.
    pub(super) fn deep(enough: f64) -> Self {
        match (1.5 * enough).min(MAX_BITS) {
            bits if bits > Self::SHALLOW.bits => Self { moves: 40, bits },
            _ => Self::SHALLOW,
        }
    }
}

/// Scores are normal. Their correlations are the corpus's, drawn towards 0 as far as they are chance.
pub(super) struct Model {
    /// Real readings' scores, each with its subject.
    rows: Vec<(usize, Vec<f64>)>,
    /// The share of the correlations that is kept.
    kept: f64,
}

/// Levels, from the lowest, each with −log2 of the share of modelled people who get in at it.
pub(super) struct Curve(Vec<(f64, f64)>);

impl Model {
    /// `readings` are in order of subject, and of at least two.
    pub(super) fn fit<R: Numeric>(frame: &Frame<'_, R>, readings: &[(usize, &R)]) -> Self {
        let scores =
            |&(subject, reading): &(usize, &R)| (subject, frame.scores(&reading.coordinates()));
        let rows: Vec<_> = readings.iter().map(scores).collect();
        // As in Ledoit and Wolf's shrinkage. The squared correlations are a sum over all pairs of
        // subjects, and the pairs of two different ones give it without bias.
        let people: Vec<_> = rows
            .chunk_by(|a, b| a.0 == b.0)
            .map(|own| &own[0].1)
            .take(MAX_SAMPLED_SUBJECTS)
            .collect();
        let shared = |a: &Vec<f64>, b: &Vec<f64>| {
            let products = || a.iter().zip(b).map(|(a, b)| a * b);
            products().sum::<f64>().powi(2) - products().map(|own| own * own).sum::<f64>()
        };
        let pairs = (0..people.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let between = mean(pairs.map(|(a, b)| shared(people[a], people[b]))).max(0.0);
        let chance = mean(people.iter().map(|own| shared(own, own))) / people.len() as f64;
        Self {
            kept: if between > 0.0 {
                between / (between + chance)
            } else {
                0.0
            },
            rows,
        }
    }

    /// The curve of the subject `owner`, up to level 0 or as far as `effort` goes. It starts among the
    /// `real` impostors' levels.
    pub(super) fn curve<R: Numeric + Clone>(
        &self,
        owner: usize,
        approach: &mut Approach<'_, R>,
        real: &[f64],
        effort: Effort,
        rng: &mut impl Rng,
    ) -> Result<Curve, AuditError> {
        let others = self.others(owner);
        let start = median(real.iter().copied());
        let spread = median(real.iter().map(|level| (level - start).abs())).max(1e-3);
        let mut people: Vec<_> = (0..PEOPLE).map(|_| self.draw(&others, rng)).collect();
        let (mut curve, mut next, mut step, mut stride) = (Vec::new(), start.min(0.0), spread, 0.5);
        for _ in 0..MAX_STEPS {
            let opens = approach.opens(people.iter().map(|own| (own, next)))?;
            let mut left: Vec<_> = people
                .iter()
                .zip(opens)
                .filter(|own| own.1)
                .map(|own| own.0)
                .collect();
            let cost = (people.len() as f64 / left.len() as f64).log2();
            let (level, bits) = match curve.last() {
                None if left.is_empty() => {
                    (next, step) = (next - step, 2.0 * step);
                    continue;
                }
                Some(&(level, _)) if left.is_empty() => {
                    (next, step) = (level + step / 2.0, step / 2.0);
                    continue;
                }
                Some(&(_, bits)) => (next, bits + cost),
                None => {
                    curve.push((next - 3.0 * step * cost.max(0.1), 0.0));
                    (next, cost)
                }
            };
            curve.push((level, bits));
            if level >= 0.0 || bits > effort.bits {
                break;
            }
            step *= (STEP_BITS / cost).clamp(0.25, 4.0).sqrt();
            next = (level + step).min(0.0);

            left.shuffle(rng);
            people = left.into_iter().cycle().take(PEOPLE).cloned().collect();
            for _ in 0..effort.moves {
                let moved: Vec<_> = people
                    .iter()
                    .map(|own| self.moved(own, stride, &others, rng))
                    .collect();
                let opens = approach.opens(moved.iter().map(|own| (own, level)))?;
                let share = mean(opens.iter().copied().map(f64::from));
                stride = (stride * (share - MOVE_SHARE).exp()).min(1.0);
                for ((own, moved), _) in people.iter_mut().zip(moved).zip(opens).filter(|own| own.1)
                {
                    *own = moved;
                }
            }
        }
        Ok(Curve(curve))
    }

    /// The scores of readings of other subjects than `owner`.
    pub(super) fn others(&self, owner: usize) -> Vec<&Vec<f64>> {
        let others = self.rows.iter().filter(|row| row.0 != owner);
        others.map(|row| &row.1).collect()
    }

    fn draw(&self, others: &[&Vec<f64>], rng: &mut impl Rng) -> Vec<f64> {
        let alone = (1.0 - self.kept).sqrt();
        let mixed = (self.kept / MIXED_READINGS as f64).sqrt();
        let noise = |_| alone * rng.sample::<f64, _>(StandardNormal);
        let mut draw: Vec<f64> = self.rows[0].1.iter().map(noise).collect();
        for _ in (0..MIXED_READINGS).filter(|_| self.kept > 0.0) {
            let weight = if rng.random() { mixed } else { -mixed };
            let row = others.choose(rng).map_or(&[][..], |row| row);
            draw.iter_mut()
                .zip(row)
                .for_each(|(sum, own)| *sum += weight * own);
        }
        draw
    }

    /// `√(1 − σ²) · point + σ · draw` keeps the distribution. σ varies about `stride`, since a scheme
    /// may be stricter in some directions than in others.
    fn moved(
        &self,
        point: &[f64],
        stride: f64,
        others: &[&Vec<f64>],
        rng: &mut impl Rng,
    ) -> Vec<f64> {
        let fresh = (stride * rng.random_range(-1.0..1.0f64).exp2()).min(1.0);
        let (old, mut moved) = ((1.0 - fresh * fresh).sqrt(), self.draw(others, rng));
        moved
            .iter_mut()
            .zip(point)
            .for_each(|(new, own)| *new = old * own + fresh * *new);
        moved
    }
}

impl Curve {
    /// −log2 of the share who get in at `level`. As far as real impostors reach, that is over all their
    /// owners. From there it is over the `easiest`, who have `deep` curves.
    pub(super) fn rarity(all: &[Self], easiest: &[Self], level: f64) -> f64 {
        match Self::pooled_bits(all, level) {
            bits if bits < CHECKED_BITS => bits,
            _ => Self::pooled_bits(easiest, level).max(CHECKED_BITS),
        }
    }

    /// Whether it was followed to level 0.
    pub(super) fn is_whole(&self) -> bool {
        self.0.last().is_some_and(|end| end.0 >= 0.0)
    }

    fn pooled_bits(curves: &[Self], level: f64) -> f64 {
        let bits: Vec<f64> = curves
            .iter()
            .filter_map(|curve| curve.bits(level))
            .collect();
        let least = bits.iter().copied().fold(f64::INFINITY, f64::min);
        let shares: f64 = bits.iter().map(|own| (least - own).exp2()).sum();
        least - (shares / curves.len() as f64).log2()
    }

    /// Past its end, it keeps the slope of its later half.
    fn bits(&self, level: f64) -> Option<f64> {
        let (points, last) = (&self.0, self.0.last()?);
        let (from, to) = match points.partition_point(|point| point.0 < level) {
            0 => return Some(0.0),
            after if after < points.len() => (points[after - 1], points[after]),
            _ => (points[(points.len() - 1) / 2], *last),
        };
        Some(from.1 + (to.1 - from.1) * (level - from.0) / (to.0 - from.0))
    }
}
