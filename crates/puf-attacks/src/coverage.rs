//! Which challenges a set speaks for.

use puf_core::{Bits, Challenges, pack, seed};
use serde::Serialize;

use crate::{columns::BitColumns, neighbours};

/// With fewer groups of neighbours, too few would be left to test on, and the set is a small part of the space.
const MIN_GROUPS: usize = 64;

/// The challenges that the tests of uniformity look at.
const SAMPLE: usize = 4096;

/// A bit, or a pair of bits, is lopsided if its mean ±1 value is this far from 0: 45% or 55% ones. Less than that does
/// not move an accuracy.
const LOPSIDED: f64 = 0.1;

/// The standard deviations that it must be off too. Half a million pairs of random bits stay within this.
const SIGNIFICANT: f64 = 6.0;

/// The challenges for which a score holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    /// Fresh, uniformly random challenges.
    AllChallenges,
    /// Only challenges like those of the set, which cover a part of the space, as a counter or a repeated word does.
    LikeThese,
}

/// How some distinct challenges lie in the space of all challenges.
#[derive(Debug, Clone)]
pub(crate) struct Coverage {
    pub scope: Scope,
    /// For each row, the row that stands for its group of neighbours, if there are such groups.
    pub groups: Option<Vec<usize>>,
}

impl Coverage {
    pub fn of(distinct: &Challenges) -> puf_core::Result<Self> {
        let Some(groups) = neighbours::groups(distinct) else {
            return Ok(Self { scope: scope(distinct, distinct)?, groups: None });
        };
        let representatives = distinct.select(representatives(&groups).iter_ones())?;
        if representatives.len() < MIN_GROUPS {
            return Ok(Self { scope: Scope::LikeThese, groups: None });
        }
        Ok(Self { scope: scope(distinct, &representatives)?, groups: Some(groups) })
    }
}

/// Marks the row that stands for each group.
pub(crate) fn representatives(groups: &[usize]) -> Bits {
    pack(groups.iter().enumerate().map(|(row, &chosen)| row == chosen))
}

/// `independent` has one challenge from each group of neighbours in `all`.
fn scope(all: &Challenges, independent: &Challenges) -> puf_core::Result<Scope> {
    let independent = sample(independent)?;
    // So few challenges span the space only together with their neighbours.
    let spanning = if independent.len() < rows_that_span(all.bits()) { &sample(all)? } else { &independent };
    let is_uniform = spans_space(spanning) && !is_lopsided(&independent) && !is_lopsided(&independent.parity());
    Ok(if is_uniform { Scope::AllChallenges } else { Scope::LikeThese })
}

/// Rows are drawn at random, because every n-th value of a counter has stuck bits of its own.
fn sample(challenges: &Challenges) -> puf_core::Result<Challenges> {
    let mut rng = seed::rng(0, &[seed::label("scope")]);
    challenges.select(rand::seq::index::sample(&mut rng, challenges.len(), challenges.len().min(SAMPLE)))
}

/// Whether some bit or pair of bits is lopsided, or the bits lean to one value together.
fn is_lopsided(challenges: &Challenges) -> bool {
    let (columns, rows) = (BitColumns::of(challenges), challenges.len() as f64);
    let is_far = |sum: f64| sum.abs() > (LOPSIDED * rows).max(SIGNIFICANT * rows.sqrt());
    let sums = columns.sums();
    // The steps of an LFSR show each of its bits in every column, so the bits together are no surer than its rows.
    let together = sums.iter().sum::<f64>() / sums.len() as f64;
    let leans = together.abs() > (LOPSIDED * rows).max(SIGNIFICANT / 2.0 * rows.sqrt());
    leans || sums.into_iter().chain(columns.pair_sums()).any(is_far)
}

/// This many random challenges fail to span the space once in a million times.
fn rows_that_span(bits: usize) -> usize {
    bits + 21
}

/// Whether no XOR of challenge bits is the same in every row, by Gaussian elimination. One is if the challenges come
/// from a short LFSR or carry a checksum.
pub(crate) fn spans_space(challenges: &Challenges) -> bool {
    let mut rows = challenges.rows();
    let Some(origin) = rows.next() else { return false };
    let mut basis: Vec<(usize, Vec<u64>)> = Vec::new();
    for row in rows {
        let mut rest: Vec<u64> = row.iter().zip(origin).map(|(word, origin)| word ^ origin).collect();
        for (pivot, vector) in &basis {
            if rest[pivot / 64] >> (pivot % 64) & 1 == 1 {
                rest.iter_mut().zip(vector).for_each(|(word, vector)| *word ^= vector);
            }
        }
        if let Some(word) = rest.iter().position(|&word| word != 0) {
            basis.push((64 * word + rest[word].trailing_zeros() as usize, rest));
        }
        if basis.len() == challenges.bits() {
            return true;
        }
    }
    basis.len() + rows_that_span(0) > challenges.len()
}
