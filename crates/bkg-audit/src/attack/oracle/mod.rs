//! Attacks a scheme of which nothing is known, by running it on made-up readings.
//!
//! The attacker holds the template and the code, so key generation is an oracle. It draws readings in
//! the space that the population spans, and learns in which direction each value of each key element
//! lies. A key's *centre* is the sum of its values' directions. For most keys those directions
//! disagree, since the space is too small to hold them all. The owner's key came from a real
//! reading, so its centre is long, and gives that key again.

mod climb;
mod space;
mod spelling;
mod tally;

use std::collections::HashSet;

use bkg_corpus::Seed;
use nalgebra::{DMatrix, DVector};

use self::climb::CLIMBS;
pub(crate) use self::space::Space;
use self::spelling::Spelling;
pub(crate) use self::spelling::integers;
use self::tally::{Directions, Tally};
use crate::protocol::is_checking;
use crate::{AuditError, Numeric};

/// Runs the scheme under one template, and gives each reading's key elements. It is all that the
/// attack is told of its target.
pub(crate) type Ask<'a, R> = Box<dyn Fn(&[&R]) -> Result<Vec<Option<Vec<i64>>>, AuditError> + 'a>;

/// Each end of a climb is run so many times, each from the centre of the last key.
const FINISHING_CALLS: usize = 3;
/// Climbs start from one direction for so many draws, within these bounds.
const DRAWS_PER_START: u64 = 32;
const STARTS: (u64, u64) = (16, 256);
/// Long readings and keys get fewer draws: those that so many multiplications make and tally.
const MAX_WORK: u64 = 1 << 35;

pub(crate) struct Oracle<'a, R> {
    space: &'a Space<'a, R>,
    ask: Ask<'a, R>,
    seed: Seed,
    tally: Option<Tally>,
    directions: Option<Directions>,
    /// The keys that were guessed.
    guessed: HashSet<Vec<i64>>,
    /// The longest centre in the latest search.
    best: Option<(f32, DVector<f32>)>,
    draws: u64,
    calls: u64,
    work: u64,
}

impl<'a, R: Numeric + Clone> Oracle<'a, R> {
    pub(crate) fn new(space: &'a Space<'a, R>, ask: Ask<'a, R>, seed: Seed) -> Self {
        Self {
            space,
            ask,
            seed,
            tally: None,
            directions: None,
            guessed: HashSet::new(),
            best: None,
            draws: 0,
            calls: 0,
            work: 0,
        }
    }

    /// Draws readings until there have been `draws` in all. Returns whether it could afford any more.
    pub(crate) fn learn(&mut self, draws: u64) -> Result<bool, AuditError> {
        let (before, len) = (self.draws, self.space.variances.len());
        while self.draws < draws && self.work < MAX_WORK {
            let points = self
                .space
                .draws(&mut self.seed.child("draws", self.draws as usize).rng());
            let keys = self.run(&points)?.1;
            let given: Vec<_> = keys.iter().flatten().collect();
            self.draws += keys.len() as u64;
            if is_checking(given.len(), keys.len()) {
                continue;
            }
            let tally = self
                .tally
                .get_or_insert_with(|| Tally::new(Spelling::of(&given), len));
            for (draw, key) in points.as_slice().chunks(len).zip(&keys) {
                let sums = key.as_ref().map_or(0, |key| tally.add(draw, key));
                self.work += (sums * len) as u64;
            }
            self.work += (keys.len() * self.space.work()) as u64;
        }
        self.directions = self.tally.as_ref().and_then(Tally::directions);
        Ok(self.draws > before)
    }

    /// Whether the keys have said anything of the readings that gave them. Hashed ones do not.
    pub(crate) fn has_learned(&self) -> bool {
        self.directions.is_some()
    }

    /// A reading for each key that it had not guessed yet, after the number of the call that gave it.
    pub(crate) fn guess(&mut self) -> Result<Vec<(u64, R)>, AuditError> {
        let Some(directions) = self.directions.take() else {
            return Ok(Vec::new());
        };
        let variances = &self.space.variances;
        let rng = &mut self.seed.child("starts", self.draws as usize).rng();
        let starts = (self.draws / DRAWS_PER_START).clamp(STARTS.0, STARTS.1) as usize;
        let (mut guesses, judging) = (Vec::new(), CLIMBS[0].weights(variances));
        self.best = None;
        for climb in &CLIMBS {
            let weights = climb.weights(variances);
            let mut points = climb.ends(&directions, variances, starts, rng);
            let mut met = HashSet::new();
            for _ in 0..FINISHING_CALLS {
                let scaled: Vec<_> = points.drain(..).filter_map(as_long_as_a_draw).collect();
                if scaled.is_empty() {
                    break;
                }
                let first_call = self.calls + 1;
                let (readings, keys) = self.run(&DMatrix::from_columns(&scaled))?;
                for ((call, reading), key) in (first_call..).zip(readings).zip(keys) {
                    let Some(key) = key.filter(|key| met.insert(key.clone())) else {
                        continue;
                    };
                    let centre = directions.centre(&key);
                    points.push(centre.component_mul(&weights));
                    let length = centre.component_mul(&judging).dot(&centre);
                    if self.best.as_ref().is_none_or(|best| length > best.0) {
                        self.best = Some((length, centre));
                    }
                    guesses.extend(self.guessed.insert(key).then_some((call, reading)));
                }
            }
        }
        self.directions = Some(directions);
        Ok(guesses)
    }

    /// The z-scores of the reading that gave `key`, as far as its centre shows them. With no key, the
    /// best guess stands in.
    pub(crate) fn invert(&self, key: Option<&[i64]>) -> Vec<f64> {
        let centre = match key {
            Some(key) => self
                .directions
                .as_ref()
                .map(|directions| directions.centre(key)),
            None => self.best.as_ref().map(|best| best.1.clone()),
        };
        let point = centre.and_then(as_long_as_a_draw);
        let point = point.unwrap_or_else(|| DVector::zeros(self.space.variances.len()));
        let scores = self.space.scores(&DMatrix::from_columns(&[point]));
        scores.iter().map(|&z| z.into()).collect()
    }

    #[allow(clippy::type_complexity, reason = "the readings, and their keys")]
    fn run(
        &mut self,
        points: &DMatrix<f32>,
    ) -> Result<(Vec<R>, Vec<Option<Vec<i64>>>), AuditError> {
        let readings = self.space.readings(points);
        self.calls += readings.len() as u64;
        let keys = (self.ask)(&Vec::from_iter(&readings))?;
        Ok((readings, keys))
    }
}

fn as_long_as_a_draw(point: DVector<f32>) -> Option<DVector<f32>> {
    Some(point.try_normalize(1e-9)? * (point.len() as f32).sqrt())
}
