use bkg_core::{BitString, FitError, Rings};

/// How a population's bits lean, and how pairs of them go together.
///
/// A few subjects say little of any one bit, but much of what all bits share. So each estimate is
/// drawn towards a pool:
///
/// - A bit's leaning is shrunk towards the mean of all bits, by the share of their scatter that
///   chance explains.
/// - A pair's covariance is that of all pairs as far apart, unless its own differs beyond chance.
///   Where the readings turn, it is pooled over all angles instead.
///
/// Masked bits are left out of every estimate.
#[derive(Clone, Debug)]
pub struct BitModel {
    bits: usize,
    /// Only every `stride`-th bit is modelled.
    stride: usize,
    /// The bits in a ring and in a step. They are equal where nothing turns.
    ring: usize,
    step: usize,
    /// The mean sign of each bit at angle 0.
    leanings: Vec<f32>,
    /// For each such bit, its covariance with every modelled bit.
    covariances: Vec<Vec<f32>>,
}

/// Pairs are quadratic, so a longer reading has evenly spaced bits modelled.
const MAX_MODELLED_BITS: usize = 4096;
const MAX_READINGS: usize = 1024;
/// A covariance that is pooled over angles counts when it is this many standard errors from zero.
const SIGNIFICANT: f32 = 3.0;
/// The covariance of two noisy copies of one bit.
const COPIED: f32 = 0.75;

impl BitModel {
    /// Fits the model to each subject's readings. They turn as `rings` says, if at all.
    ///
    /// # Errors
    ///
    /// If there are no readings, or their lengths differ.
    pub fn fit(subjects: &[Vec<&BitString>], rings: Option<Rings>) -> Result<Self, FitError> {
        let each = (MAX_READINGS / subjects.len().max(1)).max(1);
        let readings: Vec<&BitString> = subjects
            .iter()
            .flat_map(|own| own.iter().take(each).copied())
            .take(MAX_READINGS)
            .collect();
        let first = readings
            .first()
            .ok_or(FitError::Refused("there are no readings".into()))?;
        let (bits, stride) = (first.bit_len(), first.bit_len().div_ceil(MAX_MODELLED_BITS));
        let len = bits.div_ceil(stride);
        let regular = |r: &Rings| {
            stride == 1 && bits % r.ring_bits() == 0 && r.ring_bits().is_multiple_of(r.step_bits())
        };
        let (ring, step) = rings
            .filter(regular)
            .map_or((len, len), |r| (r.ring_bits(), r.step_bits()));
        let mut model = Self {
            bits,
            stride,
            ring,
            step,
            leanings: Vec::new(),
            covariances: Vec::new(),
        };

        let mut columns = vec![vec![[0u64; 2]; readings.len().div_ceil(64)]; len];
        for (row, reading) in readings.iter().enumerate() {
            reading.bytes_of(bits)?;
            for (column, bit) in columns.iter_mut().zip(model.modelled()) {
                column[row / 64][0] |= u64::from(reading.bit(bit)) << (row % 64);
                column[row / 64][1] |= u64::from(reading.is_valid(bit)) << (row % 64);
            }
        }
        let angles = ring / step;
        let error = ((subjects.len().min(MAX_READINGS) * angles) as f32)
            .sqrt()
            .recip();
        let turns = |index: usize| {
            let ring_columns = &columns[index / ring * ring..][..ring];
            (0..angles).map(move |angle| &ring_columns[(index + angle * step) % ring][..])
        };
        let zeros = vec![[0, u64::MAX]; columns[0].len()];
        let anchors = || (0..len).filter(|index| index % ring < step);
        let means: Vec<f32> = anchors()
            .map(|a| mean_product(turns(a).map(|c| (c, &zeros[..]))))
            .collect();
        model.leanings = shrunk(&means, error);
        let row = |a: usize| -> Vec<f32> {
            let by_means =
                |b: usize| model.leanings[model.anchor(a)] * model.leanings[model.anchor(b)];
            (0..len)
                .map(|b| mean_product(turns(a).zip(turns(b))) - by_means(b))
                .collect()
        };
        model.covariances = anchors().map(row).collect();
        match angles {
            1 => pool_by_distance(&mut model.covariances, error),
            _ => {
                let entries = model.covariances.iter_mut().flatten();
                entries.for_each(|entry| *entry = beyond(SIGNIFICANT * error, *entry, 0.0));
            }
        }
        Ok(model)
    }

    /// The mean of the sign of `bit`: +1 for 0, and −1 for 1.
    pub fn leaning(&self, bit: usize) -> f32 {
        self.index(bit)
            .map_or(0.0, |index| self.leanings[self.anchor(index)])
    }

    /// The covariance of two bits' signs.
    pub fn covariance(&self, a: usize, b: usize) -> f32 {
        let (Some(a), Some(b)) = (self.index(a), self.index(b)) else {
            return 0.0;
        };
        // Turn both bits back until the first is at angle 0.
        let back = self.ring - a % self.ring / self.step * self.step;
        self.covariances[self.anchor(a)][b / self.ring * self.ring + (b + back) % self.ring]
    }

    /// The mean leaning of all bits.
    pub(super) fn shared_leaning(&self) -> f32 {
        average(self.leanings.iter().copied())
    }

    /// The bits that have statistics.
    pub(super) fn modelled(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.bits).step_by(self.stride)
    }

    fn index(&self, bit: usize) -> Option<usize> {
        (bit < self.bits && bit.is_multiple_of(self.stride)).then_some(bit / self.stride)
    }

    fn anchor(&self, index: usize) -> usize {
        index / self.ring * self.step + index % self.step
    }
}

/// Empirical Bayes: `pool + (own − pool) · (1 − variance by chance / variance seen)`. The mean of a
/// fair sign has standard error `error`.
fn shrunk(means: &[f32], error: f32) -> Vec<f32> {
    let pool = average(means.iter().copied());
    let seen = average(means.iter().map(|own| (own - pool).powi(2)));
    let by_chance = average(means.iter().map(|own| 1.0 - own * own)) * error * error;
    let trust = (1.0 - by_chance / seen).max(0.0);
    means
        .iter()
        .map(|own| pool + trust * (own - pool))
        .collect()
}

/// Replaces each covariance by the mean of its diagonal, and that by zero, unless it differs by more
/// than the largest of so many chance errors would: √(2 ln count) standard errors.
fn pool_by_distance(covariances: &mut [Vec<f32>], error: f32) {
    let len = covariances.len();
    let largest_error = |count: usize| error * (2.0 * (count as f32).ln()).sqrt();
    // With few subjects no covariance could pass that bar, yet a copied bit is plain to see.
    let own_bar = largest_error(len * len / 2).min(COPIED);
    for apart in 1..len {
        let pairs = len - apart;
        let pool = average((0..pairs).map(|a| covariances[a][a + apart]));
        let pool = beyond(largest_error(len) / (pairs as f32).sqrt(), pool, 0.0);
        for (a, b) in (0..pairs).zip(apart..) {
            let pooled = beyond(own_bar, covariances[a][b], pool);
            (covariances[a][b], covariances[b][a]) = (pooled, pooled);
        }
    }
}

/// `estimate` if it is further than `bar` from `pool`, and otherwise `pool`.
fn beyond(bar: f32, estimate: f32, pool: f32) -> f32 {
    if (estimate - pool).abs() > bar {
        estimate
    } else {
        pool
    }
}

fn average(values: impl Iterator<Item = f32>) -> f32 {
    bkg_metrics::mean(values.map(f64::from)) as f32
}

/// The mean product of signs where both are valid. A column is (bits, validity) for 64 readings
/// at a time.
fn mean_product<'a>(pairs: impl Iterator<Item = (&'a [[u64; 2]], &'a [[u64; 2]])>) -> f32 {
    let (differing, valid) = pairs
        .map(|(a, b)| tally(a, b))
        .fold((0, 0), |sum, n| (sum.0 + n.0, sum.1 + n.1));
    (valid as f32 - 2.0 * differing as f32) / valid.max(1) as f32
}

#[multiversion::multiversion(targets("x86_64+popcnt"))]
fn tally(a: &[[u64; 2]], b: &[[u64; 2]]) -> (u32, u32) {
    a.iter().zip(b).fold((0, 0), |(differing, valid), (a, b)| {
        let both = a[1] & b[1];
        (
            differing + ((a[0] ^ b[0]) & both).count_ones(),
            valid + both.count_ones(),
        )
    })
}
