//! Finds the key from the template alone: the right codeword is the one that leaves something
//! like an iris code behind.
//!
//! In signs, the template is `s = x ⊙ c` for an iris code x and a codeword c, so a guess at c
//! implies `x = s ⊙ c`. The search seeks the c that makes x likeliest under the [`Couplings`] J:
//!
//! ```text
//! log p(x) = −½·xᵀJx + constant
//! ```
//!
//! Each block of c is `σ·H_r`, for a sign σ and a Hadamard row r. With every other block held at
//! its mean m (the mean-field approximation), the terms that depend on one block are
//!
//! ```text
//! score(r, σ) = fit_r + σ·pull_r
//! fit_r       = −½ Σ_{a, b in the block} H_r(a)·s_a·J_ab·s_b·H_r(b)
//! pull_r      = −Σ_{a in the block} H_r(a)·s_a · Σ_{b outside it} J_ab·s_b·m_b
//! ```
//!
//! A sweep gives each block in turn the distribution `p(r, σ) ∝ exp(β·score(r, σ))`, and β rises
//! from sweep to sweep. Reed-Solomon decoding then mends the blocks that are still wrong.

use bkg_core::templates::Commitment;
use bkg_core::{BitString, Key, Rings};
use bkg_schemes::codes::{BLOCK_BITS, SYMBOLS, Word, hadamard_row, hadamard_transform};
use bkg_schemes::published::{FuzzyCommitment, IrisCoding};
use rand::{Rng, RngExt};

use super::couplings::Couplings;
use crate::{Attack, AuditError, Guesses, Population, inapplicable};
use bkg_corpus::Seed;

const RESTARTS: usize = 4;
const SWEEPS: usize = 30;
/// The inverse temperature β rises geometrically between these.
const FIRST_COLDNESS: f32 = 0.7;
const LAST_COLDNESS: f32 = 2.0;
/// Means of zero are a fixed point, so each block starts this far towards a random symbol.
const FIRST_LEAN: f32 = 0.05;
/// The bit of a symbol that stands for σ = −1. The bits below it are r.
const COMPLEMENT: u8 = 64;
/// Leads are sorted as whole numbers, in thousandths of a unit of score.
const LEAD_SCALE: f32 = 1000.0;

/// A value for each bit of a block.
type PerBit = [f32; BLOCK_BITS];
/// A value for each Hadamard row. [`hadamard_transform`] turns either kind into the other.
type PerRow = [f32; BLOCK_BITS];
/// `Σ_b J_ab·s_b·m_b` over all blocks, for each bit a of the iris code.
type Field = [f32; Rings::IRIS_BITS];

pub(super) fn correlation_search<'a>(
    known: &'a Population<'a, FuzzyCommitment>,
) -> Result<Attack<'a, FuzzyCommitment>, AuditError> {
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
        // The model cannot tell a code from its complement, which flips every σ.
        let words = coding
            .candidates(word, &leads, SYMBOLS)
            .flat_map(|word| [word, word.map(|s| s ^ COMPLEMENT)]);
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
    /// s.
    signs: PerBit,
    /// `s_a·J_ab·s_b` within the block.
    within: Vec<PerBit>,
    fits: PerRow,
}

impl Block {
    fn new(places: &[u16; BLOCK_BITS], locked: &[i8], couplings: &Couplings) -> Self {
        let places = places.map(usize::from);
        let signs = places.map(|place| f32::from(locked[place]));
        let row = |a: usize| {
            std::array::from_fn(|b| signs[a] * signs[b] * couplings.between(places[a], places[b]))
        };
        let within: Vec<PerBit> = (0..BLOCK_BITS).map(row).collect();
        // H_r(a)·H_r(b) = H_r(a XOR b), so one transform of the sums by a XOR b gives every fit.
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

    /// `pull_r`. The field counts the block's own `means` too, so their part is taken out.
    #[inline(always)]
    fn pulls(&self, means: &PerBit, field: &Field) -> PerRow {
        let mut pulls = std::array::from_fn(|bit| {
            let own: f32 = self.within[bit].iter().zip(means).map(|(j, m)| j * m).sum();
            own - self.signs[bit] * field[self.places[bit]]
        });
        hadamard_transform(&mut pulls);
        pulls
    }

    /// The symbol with the highest score. A row's better sign scores `fit_r + |pull_r|`.
    #[inline(always)]
    fn likeliest(&self, pulls: &PerRow) -> Likeliest {
        let scores: PerRow = std::array::from_fn(|row| self.fits[row] + pulls[row].abs());
        let better = |best: usize, row: usize| match scores[row] > scores[best] {
            true => row,
            false => best,
        };
        let best = (0..BLOCK_BITS).fold(0, better);
        let other_rows = (0..BLOCK_BITS).filter(|&row| row != best);
        let over_other_rows = other_rows.map(|row| scores[best] - scores[row]);
        let over_complement = 2.0 * pulls[best].abs();
        Likeliest {
            symbol: best as u8 | if pulls[best] < 0.0 { COMPLEMENT } else { 0 },
            score: scores[best],
            lead: over_other_rows.fold(over_complement, f32::min),
        }
    }

    /// `m_a = Σ_r (p(r, +) − p(r, −))·H_r(a)`. Scores are taken from `top_score`, so that no
    /// exponential overflows.
    #[inline(always)]
    fn means(&self, pulls: &PerRow, top_score: f32, coldness: f32) -> PerBit {
        let weight = |row: usize, sign: f32| {
            (coldness * (self.fits[row] + sign * pulls[row] - top_score)).exp()
        };
        let weights: [[f32; 2]; BLOCK_BITS] =
            std::array::from_fn(|row| [weight(row, 1.0), weight(row, -1.0)]);
        let total: f32 = weights.as_flattened().iter().sum();
        let mut means = weights.map(|[plain, complement]| (plain - complement) / total);
        hadamard_transform(&mut means);
        means
    }
}

struct Likeliest {
    symbol: u8,
    score: f32,
    /// Its score less the runner-up's.
    lead: f32,
}

/// Sweeps the blocks from a random start. Returns their likeliest symbols, and those symbols' leads.
///
/// The steps are inlined so that they are compiled for each target too.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn anneal(blocks: &[Block], couplings: &Couplings, rng: &mut impl Rng) -> (Word, [u32; SYMBOLS]) {
    let mut means: [PerBit; SYMBOLS] = [[0.0; _]; _];
    let mut field: Field = [0.0; _];
    let (mut word, mut leads) = ([0; SYMBOLS], [0; SYMBOLS]);
    for sweep in 0..=SWEEPS {
        let progress = sweep as f32 / SWEEPS as f32;
        let coldness = FIRST_COLDNESS * (LAST_COLDNESS / FIRST_COLDNESS).powf(progress);
        for (index, (block, means)) in blocks.iter().zip(&mut means).enumerate() {
            let updated = if sweep == 0 {
                hadamard_row(rng.random()).map(|sign| FIRST_LEAN * f32::from(sign))
            } else {
                let pulls = block.pulls(means, &field);
                let likeliest = block.likeliest(&pulls);
                word[index] = likeliest.symbol;
                leads[index] = (LEAD_SCALE * likeliest.lead) as u32;
                block.means(&pulls, likeliest.score, coldness)
            };
            for bit in (0..BLOCK_BITS).filter(|&bit| updated[bit] != means[bit]) {
                let change = block.signs[bit] * (updated[bit] - means[bit]);
                couplings.add_row(block.places[bit], change, &mut field);
            }
            *means = updated;
        }
    }
    (word, leads)
}
