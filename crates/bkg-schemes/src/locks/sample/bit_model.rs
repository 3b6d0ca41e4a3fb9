use bkg_core::{BitString, FitError, Rings};

/// How a population's bits lean, and how pairs of them go together.
///
/// Where the readings turn, statistics are pooled over all angles. An estimate within three
/// standard errors of zero counts as zero.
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

impl BitModel {
    /// Fits the model to each subject's readings. They turn as `rings` says, if at all.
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
        let noise = 3.0 / ((subjects.len().min(MAX_READINGS) * angles) as f32).sqrt();
        let significant = |estimate: f32| {
            if estimate.abs() > noise {
                estimate
            } else {
                0.0
            }
        };
        let turns = |index: usize| {
            let ring_columns = &columns[index / ring * ring..][..ring];
            (0..angles).map(move |angle| &ring_columns[(index + angle * step) % ring][..])
        };
        let zeros = vec![[0, u64::MAX]; columns[0].len()];
        let anchors = || (0..len).filter(|index| index % ring < step);
        model.leanings = anchors()
            .map(|a| significant(mean_product(turns(a).map(|c| (c, &zeros[..])))))
            .collect();
        let row = |a: usize| -> Vec<f32> {
            let leanings =
                |b: usize| model.leanings[model.anchor(a)] * model.leanings[model.anchor(b)];
            (0..len)
                .map(|b| significant(mean_product(turns(a).zip(turns(b))) - leanings(b)))
                .collect()
        };
        model.covariances = anchors().map(row).collect();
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
