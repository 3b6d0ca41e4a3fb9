//! Finds the key from the template alone: the right codeword is the one that leaves something
//! like an iris code behind.

use bkg_core::{BitString, Commitment, Key, Rings};
use bkg_schemes::codes::{BLOCK_BITS, SYMBOLS, Word, hadamard_row, hadamard_transform};
use bkg_schemes::published::{FuzzyCommitment, IrisCoding};
use rand::{Rng, RngExt};

use super::Known;
use super::couplings::Couplings;
use crate::inapplicable;
use crate::{Adversary, Attack, AuditError, Guesses};
use bkg_corpus::Seed;

pub(super) struct CorrelationSearch;

const RESTARTS: usize = 4;
const SWEEPS: usize = 30;
/// The inverse temperature rises geometrically between these.
const COLDNESS: (f32, f32) = (0.7, 2.0);

impl Adversary<FuzzyCommitment> for CorrelationSearch {
    fn name(&self) -> &'static str {
        "correlation-search"
    }

    fn prepare<'a>(&self, known: Known<'a>) -> Result<Attack<'a, FuzzyCommitment>, AuditError> {
        let Some(couplings) = Couplings::fit(known.readings().iter().map(|&(_, code)| code)) else {
            return Ok(inapplicable("the training codes give no covariance"));
        };
        Ok(Box::new(move |clues| {
            let tried = search(
                clues.template,
                &couplings,
                &mut Seed::new(known.seed()).rng(),
            )?;
            Ok(Guesses::Keys {
                keys: Box::new(tried.into_iter().map(|key| key.expose_secret().to_vec())),
                reveal_reading: true,
            })
        }))
    }
}

/// The keys tried up to the one that the template's hash confirms, or none.
fn search(
    template: &Commitment,
    couplings: &Couplings,
    rng: &mut impl Rng,
) -> Result<Vec<Key>, AuditError> {
    let coding = IrisCoding::of(template)?;
    let locked = BitString::from_bytes(template.locked())?.signs();
    let blocks = coding
        .blocks()
        .iter()
        .map(|places| Block::new(places, &locked, couplings));
    let blocks: Vec<Block> = blocks.collect();
    let mut tried = Vec::new();
    for _ in 0..RESTARTS {
        let (word, leads) = anneal(&blocks, couplings, rng);
        // The model cannot tell a code from its complement, which flips each symbol's top bit.
        let words = coding
            .candidates(word, &leads, SYMBOLS)
            .flat_map(|word| [word, word.map(|s| s ^ 64)]);
        for key in words.map(|word| coding.key_of(&word)) {
            let confirmed = FuzzyCommitment::is_key_of(template, &key);
            if !tried.contains(&key) {
                tried.push(key);
            }
            if confirmed {
                return Ok(tried);
            }
        }
    }
    Ok(Vec::new())
}

/// One block, with the template's signs folded in, so that the unknown is a Hadamard row.
struct Block {
    places: [usize; BLOCK_BITS],
    signs: [f32; BLOCK_BITS],
    /// J within the block.
    within: Vec<[f32; BLOCK_BITS]>,
    /// −½·xᵀJx within the block, for each row.
    fits: [f32; BLOCK_BITS],
}

impl Block {
    fn new(places: &[u16; BLOCK_BITS], locked: &[i8], couplings: &Couplings) -> Self {
        let places = places.map(usize::from);
        let signs = places.map(|place| f32::from(locked[place]));
        let row = |a: usize| {
            std::array::from_fn(|b| signs[a] * signs[b] * couplings.between(places[a], places[b]))
        };
        let within: Vec<[f32; BLOCK_BITS]> = (0..BLOCK_BITS).map(row).collect();
        // A row's signs at a and b multiply to its sign at a XOR b.
        let mut fits = std::array::from_fn(|xor| {
            -0.5 * (0..BLOCK_BITS).map(|a| within[a][a ^ xor]).sum::<f32>()
        });
        hadamard_transform(&mut fits);
        Self {
            places,
            signs,
            within,
            fits,
        }
    }
}

/// Mean-field updates of each block's distribution over its 128 symbols. Returns the likeliest
/// symbols, and how far each leads its runner-up.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn anneal(blocks: &[Block], couplings: &Couplings, rng: &mut impl Rng) -> (Word, [u32; SYMBOLS]) {
    // `field` is J times the mean iris signs.
    let (mut means, mut field) = ([[0.0f32; BLOCK_BITS]; SYMBOLS], [0.0; Rings::IRIS_BITS]);
    let (mut word, mut leads) = ([0; SYMBOLS], [0; SYMBOLS]);
    for sweep in 0..=SWEEPS {
        let coldness = COLDNESS.0 * (COLDNESS.1 / COLDNESS.0).powf(sweep as f32 / SWEEPS as f32);
        for (index, (block, mean)) in blocks.iter().zip(&mut means).enumerate() {
            let mut pulls: [f32; BLOCK_BITS] = std::array::from_fn(|bit| {
                let own: f32 = block.within[bit]
                    .iter()
                    .zip(&*mean)
                    .map(|(j, m)| j * m)
                    .sum();
                own - block.signs[bit] * field[block.places[bit]]
            });
            hadamard_transform(&mut pulls);
            let scores: [f32; BLOCK_BITS] =
                std::array::from_fn(|row| block.fits[row] + pulls[row].abs());
            let best = (0..BLOCK_BITS).fold(0, |best, row| {
                if scores[row] > scores[best] {
                    row
                } else {
                    best
                }
            });
            let others = (0..BLOCK_BITS)
                .filter(|&row| row != best)
                .map(|row| scores[best] - scores[row]);
            word[index] = best as u8 | u8::from(pulls[best] < 0.0) << 6;
            leads[index] = (1000.0 * others.fold(2.0 * pulls[best].abs(), f32::min)) as u32;

            let weight = |row: usize, sign: f32| {
                (coldness * (block.fits[row] + sign * pulls[row] - scores[best])).exp()
            };
            let weights: [[f32; 2]; BLOCK_BITS] =
                std::array::from_fn(|row| [weight(row, 1.0), weight(row, -1.0)]);
            let total: f32 = weights.as_flattened().iter().sum();
            let mut updated = weights.map(|[plain, complement]| (plain - complement) / total);
            hadamard_transform(&mut updated);
            if sweep == 0 {
                // All means at zero are a fixed point, so the start leans to random symbols.
                updated = hadamard_row(rng.random()).map(|sign| 0.05 * f32::from(sign));
            }
            for bit in (0..BLOCK_BITS).filter(|&bit| updated[bit] != mean[bit]) {
                couplings.add_row(
                    block.places[bit],
                    block.signs[bit] * (updated[bit] - mean[bit]),
                    &mut field,
                );
            }
            *mean = updated;
        }
    }
    (word, leads)
}
