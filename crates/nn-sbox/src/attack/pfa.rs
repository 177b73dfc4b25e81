//! Persistent fault analysis.

use std::array::from_fn;

use super::KnownPair;
use crate::aes::Block;

/// Persistent fault analysis, from the ciphertexts of unknown random plaintexts.
///
/// A lasting fault makes the S-box give some values never and others twice as often. Each ciphertext byte shows that
/// pattern, moved by its byte of the last round key. Lining the 16 patterns up gives that key apart from one byte's
/// worth, which is searched. So the attack need not know where the faults are, or how many.
#[derive(Debug, Clone)]
pub struct Pfa {
    /// How often each ciphertext byte has had each value.
    counts: Vec<[u64; 256]>,
}

impl Default for Pfa {
    fn default() -> Self {
        Self { counts: vec![[0; 256]; 16] }
    }
}

impl Pfa {
    /// Takes one more ciphertext.
    pub fn observe(&mut self, ciphertext: Block) {
        for (counts, byte) in self.counts.iter_mut().zip(ciphertext) {
            counts[usize::from(byte)] += 1;
        }
    }

    /// The key, if the ciphertexts so far give it away. A call takes about a millisecond.
    pub fn key(&self, known: &KnownPair) -> Option<Block> {
        let surprises: Vec<_> = self.counts.iter().map(surprises).collect();
        let aligned = from_fn(|byte| greatest(|shift| correlation(&surprises[0], &surprises[byte], shift)));
        // Where each byte has an S-box and faults of its own, their patterns may share only the value that is favoured.
        let commonest = from_fn(|byte| greatest(|value| self.counts[byte][value] as f64));
        [aligned, commonest]
            .into_iter()
            .find_map(|moved: Block| (0..=255).find_map(|offset| known.confirm(moved.map(|byte| byte ^ offset))))
    }
}

/// The Poisson log-likelihood ratio of each count against a uniform byte, negative where the value is too rare.
///
/// A value that never comes weighs far more than it would in a plain difference from the mean, and it is the stronger
/// sign of a fault.
fn surprises(counts: &[u64; 256]) -> [f64; 256] {
    let mean = counts.iter().sum::<u64>() as f64 / 256.0;
    counts.map(|count| match count as f64 {
        0.0 => -mean,
        count => (count * (count / mean).ln() - (count - mean)).copysign(count - mean),
    })
}

fn correlation(first: &[f64; 256], other: &[f64; 256], shift: usize) -> f64 {
    (0..256).map(|value| first[value] * other[value ^ shift]).sum()
}

/// The byte with the greatest score.
fn greatest(score: impl Fn(usize) -> f64) -> u8 {
    let scored = (0..=255u8).map(|byte| (byte, score(byte.into())));
    scored.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(byte, _)| byte)
}
