use bkg_core::templates::Rotation;
use bkg_core::{
    ConstantTimeEq, CryptoRng, Enroll, EnrollError, Enrollment, FeatureVector, Key, KeyElements,
    KeyGen, KeyGenError, ReadingError, Scheme,
};
use zeroize::Zeroizing;

use super::kac_walk::turns;

/// IronMask (Kim et al., CVPR 2021), for embeddings that are compared by their angle.
///
/// **Its template gives away** the key if real readings fill only some of the directions, since the
/// codeword is then the one sparse vector in their image. The key gives the reading: see
/// [`recover`](Self::recover).
///
/// A codeword has a few entries of ±1, and zeros elsewhere. The template is a random orthogonal
/// matrix that turns the mean enrolment reading towards a random codeword, with that codeword's
/// hash. Key generation turns a probe, keeps the signs of its largest entries, and checks the hash.
/// The key is the codeword, a byte for each entry: 0 for −1, 1 for 0 and 2 for +1. The hash, and how
/// the matrix is drawn, are our own choices.
///
/// ```
/// use bkg_core::{Enroll, FeatureVector, KeyGen, testing::seeded_rng};
/// use bkg_schemes::published::IronMask;
///
/// let face = |noise: f64| {
///     FeatureVector::new("demo", (0..64).map(|i| f64::from(i * i).sin() + noise * f64::from(i).cos()))
/// };
/// let scheme = IronMask::new(4);
/// let enrolled = scheme.enroll(&[face(0.0)?], &mut seeded_rng(1))?;
/// assert_eq!(scheme.key_gen(&face(0.3)?, &enrolled.template)?, enrolled.key);
///
/// // The break: the key gives the enrolled reading's direction.
/// let recovered = IronMask::recover(&enrolled.template, &enrolled.key);
/// assert!((recovered[1] / recovered[2] - 1f64.sin() / 4f64.sin()).abs() < 1e-4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IronMask {
    weight: u16,
}

impl IronMask {
    /// The paper's weight, for 512 features.
    pub const USUAL_WEIGHT: u16 = 16;

    /// Codewords have `weight` entries of ±1. With fewer, more readings match.
    pub fn new(weight: u16) -> Self {
        Self { weight }
    }

    /// The enrolled reading at unit length: the transposed matrix times the codeword.
    pub fn recover(template: &Rotation, key: &Key) -> Vec<f64> {
        let entries = || {
            key.expose_secret()
                .iter()
                .map(|&digit| f64::from(digit) - 1.0)
        };
        let length = libm::sqrt(template.weight() as f64);
        let feature = |column: &[f32]| {
            let products = column
                .iter()
                .zip(entries())
                .map(|(&own, entry)| f64::from(own) * entry);
            products.sum::<f64>() / length
        };
        template.columns().map(feature).collect()
    }
}

impl Scheme for IronMask {
    type Reading = FeatureVector;
    type Template = Rotation;
    type Key = Key;
}

impl Enroll for IronMask {
    fn enroll<R: CryptoRng + ?Sized>(
        &self,
        readings: &[FeatureVector],
        rng: &mut R,
    ) -> Result<Enrollment<Rotation, Key>, EnrollError> {
        let first = readings.first().ok_or(ReadingError::Empty)?;
        let (set, len, weight) = (first.set(), first.values().len(), usize::from(self.weight));
        if !(2..=Rotation::MAX_LEN).contains(&len) || !(1..=len).contains(&weight) {
            return Err(EnrollError::Refused(
                format!("IronMask takes 2 to 1,024 features and a weight from 1 to their number, not {len} and {weight}").into(),
            ));
        }
        let reading = unit(&FeatureVector::mean_of(readings, set, len)?)
            .ok_or_else(|| EnrollError::Refused("the mean reading has no direction".into()))?;
        let draws = Zeroizing::new(
            (0..len)
                .map(|_| rng.next_u32() as i32 as f32)
                .collect::<Vec<_>>(),
        );
        let key = codeword(&draws, weight);

        let mut columns = random_rotation(len, rng);
        // Reflecting in the plane midway between the turned reading and the codeword takes one to the other.
        let entries = key
            .expose_secret()
            .iter()
            .map(|&digit| f64::from(digit) - 1.0);
        let image = turned(columns.iter().map(|column| &column[..]), &reading);
        let gaps = image
            .iter()
            .zip(entries)
            .map(|(&own, entry)| f64::from(own) - entry / libm::sqrt(weight as f64));
        if let Some(normal) = unit(&Zeroizing::new(gaps.collect::<Vec<_>>())) {
            for column in columns.iter_mut() {
                let along: f32 = column.iter().zip(normal.iter()).map(|(a, b)| a * b).sum();
                column
                    .iter_mut()
                    .zip(normal.iter())
                    .for_each(|(own, normal)| *own -= 2.0 * along * normal);
            }
        }
        let matrix = columns.iter().flatten().map(|entry| entry.clamp(-1.0, 1.0));
        Ok(Enrollment {
            template: Rotation::new(set.into(), self.weight, matrix.collect(), hash(&key))?,
            key,
        })
    }
}

impl KeyGen for IronMask {
    fn key_gen(&self, reading: &FeatureVector, template: &Rotation) -> Result<Key, KeyGenError> {
        let key = decoded(reading, template)?;
        let matches: bool = hash(&key).ct_eq(template.hash()).into();
        matches.then_some(key).ok_or(KeyGenError::Mismatch)
    }
}

impl KeyElements for IronMask {
    fn elements(
        &self,
        reading: &FeatureVector,
        template: &Rotation,
    ) -> Result<Vec<i64>, KeyGenError> {
        Ok(digits(&decoded(reading, template)?))
    }

    fn enrolled_elements(
        &self,
        _: &[FeatureVector],
        enrolled: &Enrollment<Rotation, Key>,
    ) -> Result<Vec<i64>, KeyGenError> {
        Ok(digits(&enrolled.key))
    }
}

fn digits(key: &Key) -> Vec<i64> {
    key.expose_secret().iter().copied().map(i64::from).collect()
}

fn hash(codeword: &Key) -> [u8; 32] {
    blake3::hash(codeword.expose_secret()).into()
}

fn decoded(reading: &FeatureVector, template: &Rotation) -> Result<Key, KeyGenError> {
    let values = reading.values_of(template.set(), template.columns().len())?;
    let direction = unit(values).ok_or(KeyGenError::Mismatch)?;
    Ok(codeword(
        &turned(template.columns(), &direction),
        template.weight(),
    ))
}

/// The signs of the `weight` largest of `values`. Of equal ones, the first count.
fn codeword(values: &[f32], weight: usize) -> Key {
    let mut places = Zeroizing::new(Vec::from_iter(0..values.len()));
    places.select_nth_unstable_by(weight - 1, |&a, &b| {
        values[b].abs().total_cmp(&values[a].abs()).then(a.cmp(&b))
    });
    let mut digits = vec![1; values.len()];
    for &place in &places[..weight] {
        digits[place] = 2 * u8::from(values[place] > 0.0);
    }
    Key::new(digits)
}

/// Each entry is summed in the order of the columns, so every platform gives the same.
fn turned<'a>(columns: impl Iterator<Item = &'a [f32]>, direction: &[f32]) -> Zeroizing<Vec<f32>> {
    let mut image = Zeroizing::new(vec![0.0; direction.len()]);
    for (column, &value) in columns.zip(direction) {
        add_multiple(&mut image, column, value);
    }
    image
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn add_multiple(sums: &mut [f32], column: &[f32], times: f32) {
    sums.iter_mut()
        .zip(column)
        .for_each(|(sum, own)| *sum += times * own);
}

/// `None` if all are 0.
fn unit(values: &[f64]) -> Option<Zeroizing<Vec<f32>>> {
    // Dividing by the largest first keeps the squares finite.
    let largest = values
        .iter()
        .fold(0.0, |largest, value| value.abs().max(largest));
    let scaled = || values.iter().map(|value| value / largest);
    let length = libm::sqrt(scaled().map(|value| value * value).sum());
    length
        .is_normal()
        .then(|| Zeroizing::new(scaled().map(|value| (value / length) as f32).collect()))
}

/// Its columns. With them, the template would show the reading.
fn random_rotation<R: CryptoRng + ?Sized>(len: usize, rng: &mut R) -> Zeroizing<Vec<Vec<f32>>> {
    let mut seed = Zeroizing::new([0; 32]);
    rng.fill_bytes(&mut *seed);
    let identity = (0..len).map(|column| (0..len).map(|row| f32::from(row == column)).collect());
    let mut columns = Zeroizing::new(identity.collect::<Vec<Vec<f32>>>());
    for (plane, cosine, sine) in turns(&seed, len) {
        let (cosine, sine) = (cosine as f32, sine as f32);
        if let Ok([first, second]) = columns.get_disjoint_mut(plane) {
            for (x, y) in first.iter_mut().zip(second) {
                (*x, *y) = (cosine * *x - sine * *y, sine * *x + cosine * *y);
            }
        }
    }
    columns
}
