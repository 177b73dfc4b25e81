//! How the response of any [`Puf`] changes when challenge bits are flipped.
//!
//! Each figure is the share of responses that change: of the final response bit if the PUF names one, and otherwise of
//! all bits together. The usual definitions are for [`Challenges::random`].

use puf_core::{Bits, Challenges, Puf, seed};
use rand::{Rng, RngCore};
use serde::Serialize;

use crate::{Error, Estimate, Result, Share, counter, share::Sample};

/// The words of the challenges that are flipped at a time, which then stay in the cache.
const BLOCK_WORDS: usize = 1 << 14;

/// What flipping some challenge bits does to the response. A design with no weak spot has one half throughout.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Avalanche {
    /// For each challenge bit, its [`influence`].
    pub by_bit: Vec<Share>,
    /// The sum of those: the [`total_influence`].
    pub total: Estimate,
    /// `by_pair[i]` is for bits `i` and `i + 1` flipped together, which changes a single parity feature.
    pub by_pair: Vec<Share>,
    /// `by_distance[d - 1]` is for `d` bits that are drawn at random for each challenge.
    pub by_distance: Vec<Share>,
}

/// The share of responses that change when challenge bit `bit` is flipped.
///
/// # Errors
///
/// If there are no challenges, they do not fit the PUF, its responses are real values or an argument is out of
/// range.
pub fn influence(puf: &(impl Puf + ?Sized), challenges: &Challenges, bit: usize) -> Result<Share> {
    puf_core::Error::check_range("the challenge bit", bit, 0..=challenges.bits() - 1)?;
    Ok(shares(puf, challenges, 1, |block, changed| {
        changed[0] += block.count(&block.changes(block.flipped(bit..bit + 1))?);
        Ok(())
    })?[0])
}

/// The [`influence`] of each challenge bit.
///
/// # Errors
///
/// If there are no challenges, they do not fit the PUF, its responses are real values or an argument is out of
/// range.
pub fn influences(puf: &(impl Puf + ?Sized), challenges: &Challenges) -> Result<Vec<Share>> {
    Ok(single_flips(puf, challenges)?.0)
}

/// The sum of the [`influences`]: how many challenge bits, on average, each change the response on their own.
///
/// # Errors
///
/// If there are no challenges, they do not fit the PUF, its responses are real values or an argument is out of
/// range.
pub fn total_influence(puf: &(impl Puf + ?Sized), challenges: &Challenges) -> Result<Estimate> {
    Ok(single_flips(puf, challenges)?.1)
}

/// The share of responses that change when each challenge bit is flipped, on its own, with probability `chance`.
///
/// # Errors
///
/// If there are no challenges, they do not fit the PUF, its responses are real values or an argument is out of
/// range.
pub fn noise_sensitivity(puf: &(impl Puf + ?Sized), challenges: &Challenges, chance: f64, seed: u64) -> Result<Share> {
    let chance = puf_core::Error::check_range("the chance of a flip", chance, 0.0..=1.0)?;
    let (mut rng, width) = (seed::rng(seed, &[seed::label("flips")]), challenges.width());
    let last = u64::MAX >> (challenges.bits().wrapping_neg() % 64);
    Ok(shares(puf, challenges, 1, |block, changed| {
        let mut words = block.challenges.words().to_vec();
        for row in words.chunks_exact_mut(width) {
            row.iter_mut().for_each(|word| *word ^= coins(chance, &mut rng));
            row[width - 1] &= last;
        }
        changed[0] += block.count(&block.changes(words)?);
        Ok(())
    })?[0])
}

/// The avalanche profile. It evaluates the PUF about three times for each challenge and bit.
///
/// # Errors
///
/// If there are no challenges, they do not fit the PUF, its responses are real values or an argument is out of
/// range.
pub fn avalanche(puf: &(impl Puf + ?Sized), challenges: &Challenges, seed: u64) -> Result<Avalanche> {
    let ((by_bit, total), bits) = (single_flips(puf, challenges)?, challenges.bits());
    let by_pair = shares(puf, challenges, bits - 1, |block, changed| {
        for (bit, changed) in changed.iter_mut().enumerate() {
            *changed += block.count(&block.changes(block.flipped(bit..bit + 2))?);
        }
        Ok(())
    })?;
    let mut rng = seed::rng(seed, &[seed::label("distance")]);
    let by_distance = shares(puf, challenges, bits, |block, changed| {
        // Each challenge shuffles its bit numbers, one step of Fisher and Yates for each distance.
        let (mut words, rows) = (block.challenges.words().to_vec(), block.challenges.len());
        let mut orders = Vec::from_iter(0..bits as u16).repeat(rows);
        for (done, changed) in changed.iter_mut().enumerate() {
            for (row, order) in words.chunks_exact_mut(challenges.width()).zip(orders.chunks_exact_mut(bits)) {
                order.swap(done, rng.random_range(done as u32..bits as u32) as usize);
                row[usize::from(order[done] / 64)] ^= 1 << (order[done] % 64);
            }
            *changed += block.count(&block.changes(words.clone())?);
        }
        Ok(())
    })?;
    Ok(Avalanche { by_bit, total, by_pair, by_distance })
}

/// The flips of one challenge are not independent, so the interval of the total comes from each challenge's own sum.
fn single_flips(puf: &(impl Puf + ?Sized), challenges: &Challenges) -> Result<(Vec<Share>, Estimate)> {
    let mut squares = 0.0;
    let by_bit = shares(puf, challenges, challenges.bits(), |block, changed| {
        let (mut sums, mut pending) = (vec![0; block.challenges.len()], Vec::new());
        for (bit, changed) in changed.iter_mut().enumerate() {
            let changes = block.changes(block.flipped(bit..bit + 1))?;
            *changed += block.count(&changes);
            pending.extend(changes);
            if pending.len() >= 256 || bit + 1 == challenges.bits() {
                let counts = counter::counts(&Vec::from_iter(pending.iter().map(Vec::as_slice)), sums.len());
                sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
                pending.clear();
            }
        }
        squares += sums.iter().map(|&sum| (f64::from(sum) / block.responses.len() as f64).powi(2)).sum::<f64>();
        Ok(())
    })?;
    let total: f64 = by_bit.iter().map(|share| share.estimate).sum();
    Ok((by_bit, Estimate::mean(total, squares / challenges.len() as f64 - total * total, challenges.len())))
}

/// Lets `flip` add, block by block, to `figures` counts of changed responses.
fn shares<P: Puf + ?Sized>(
    puf: &P,
    challenges: &Challenges,
    figures: usize,
    mut flip: impl FnMut(&Block<'_, P>, &mut [f64]) -> Result<()>,
) -> Result<Vec<Share>> {
    if challenges.is_empty() {
        return Err(Error::Empty);
    }
    let (mut changed, rows) = (vec![0.0; figures], BLOCK_WORDS / challenges.width());
    for start in (0..challenges.len()).step_by(rows) {
        let challenges = challenges.slice(start..start + rows);
        flip(&Block { puf, responses: outputs(puf, &challenges)?, challenges }, &mut changed)?;
    }
    Sample::once(challenges.len()).by_bit(&changed)
}

fn outputs(puf: &(impl Puf + ?Sized), challenges: &Challenges) -> Result<Vec<Bits>> {
    let responses = puf.eval(challenges)?;
    puf_core::Error::check_equal("responses, one for each challenge", challenges.len(), responses.len())?;
    let all = responses.bits()?;
    Ok(responses.final_bit().map_or(all, |bit| &all[bit..=bit]).to_vec())
}

/// Some challenges, and the responses before any flip.
struct Block<'a, P: ?Sized> {
    puf: &'a P,
    challenges: Challenges,
    responses: Vec<Bits>,
}

impl<P: Puf + ?Sized> Block<'_, P> {
    fn flipped(&self, bits: std::ops::Range<usize>) -> Vec<u64> {
        let mut words = self.challenges.words().to_vec();
        for bit in bits {
            match self.challenges.width() {
                1 => words.iter_mut().for_each(|word| *word ^= 1 << bit),
                width => words.chunks_exact_mut(width).for_each(|row| row[bit / 64] ^= 1 << (bit % 64)),
            }
        }
        words
    }

    /// For each response bit, the rows in which the response to `words` differs.
    fn changes(&self, words: Vec<u64>) -> Result<Vec<Vec<u64>>> {
        let after = outputs(self.puf, &Challenges::from_words(self.challenges.bits(), words)?)?;
        puf_core::Error::check_equal("response bits", self.responses.len(), after.len())?;
        let differ =
            |(a, b): (&Bits, &Bits)| a.as_raw_slice().iter().zip(b.as_raw_slice()).map(|(a, b)| a ^ b).collect();
        Ok(self.responses.iter().zip(&after).map(differ).collect())
    }

    /// The changes of the average response bit.
    fn count(&self, changes: &[Vec<u64>]) -> f64 {
        changes.iter().map(|column| counter::ones(column)).sum::<u64>() as f64 / changes.len() as f64
    }
}

/// 64 bits that are each 1 with probability `chance`. Each compares a uniform number with it, a binary digit at a time,
/// and all are settled after about eight digits.
fn coins(mut chance: f64, rng: &mut seed::Rng) -> u64 {
    let (mut ones, mut open) = (0, u64::MAX);
    while open != 0 && chance > 0.0 {
        let (digit, settled) = (chance >= 0.5, open & rng.next_u64());
        ones |= if digit { settled } else { 0 };
        (open, chance) = (open & !settled, 2.0 * chance - f64::from(u8::from(digit)));
    }
    ones
}
