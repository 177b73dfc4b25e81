//! A network of XOR gates, as a table for each byte of the challenge.

use std::sync::Arc;

use crate::{Error, MAX_STAGES, Result, with_simd};

/// A linear map from challenges to the inputs of one chain: the XOR of what each byte gives on its own.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct LinearMap {
    challenge_bits: usize,
    stages: usize,
    /// For each byte of a challenge's words and each of its 256 values, the words of the inputs, padded to a power of two.
    tables: Arc<[u64]>,
}

impl LinearMap {
    /// Stage `i` gets the XOR of the challenge bits `inputs[i]`.
    pub fn new(challenge_bits: usize, inputs: &[Vec<usize>]) -> Result<Self> {
        Error::check_range("the number of stages", inputs.len(), 1..=MAX_STAGES)?;
        for &bit in inputs.iter().flatten() {
            Error::check_range("a challenge bit of the wiring", bit, 0..=challenge_bits - 1)?;
        }
        Ok(Self::trusted(challenge_bits, inputs))
    }

    /// The same for inputs that are known to be in range.
    pub fn trusted(challenge_bits: usize, inputs: &[Vec<usize>]) -> Self {
        let (stages, size) = (inputs.len(), entry_words(inputs.len()));
        let mut tables = vec![0; 8 * challenge_bits.div_ceil(64) * 256 * size];
        for (stage, bits) in inputs.iter().enumerate() {
            for &bit in bits {
                tables[entry_of(bit) * size + stage / 64] ^= 1 << (stage % 64);
            }
        }
        for table in tables.chunks_exact_mut(256 * size) {
            for known in (1..8).map(|bit| size << bit) {
                let (below, above) = table.split_at_mut(known);
                let (top_bit, rest) = above[..known].split_at_mut(size);
                for ((word, low), top) in rest.iter_mut().zip(&below[size..]).zip(top_bit.iter().cycle()) {
                    *word = low ^ top;
                }
            }
        }
        Self { challenge_bits, stages, tables: tables.into() }
    }

    pub fn stages(&self) -> usize {
        self.stages
    }

    /// The challenge bits that drive each stage.
    pub fn inputs(&self) -> Vec<Vec<usize>> {
        let size = entry_words(self.stages);
        let drives = |bit: usize, stage: usize| self.tables[entry_of(bit) * size + stage / 64] >> (stage % 64) & 1 == 1;
        (0..self.stages).map(|stage| (0..self.challenge_bits).filter(|&bit| drives(bit, stage)).collect()).collect()
    }

    pub fn apply(&self, challenges: &[u64], inputs: &mut [u64]) {
        let (width, out_width) = (self.challenge_bits.div_ceil(64), self.stages.div_ceil(64));
        with_simd!(_ => match (width, out_width) {
            (1, 1) => self.look_up::<1>(challenges, 1, inputs, 1),
            (_, 1) => self.look_up::<1>(challenges, width, inputs, 1),
            (_, 2) => self.look_up::<2>(challenges, width, inputs, 2),
            (_, 3) => self.look_up::<4>(challenges, width, inputs, 3),
            (_, 4) => self.look_up::<4>(challenges, width, inputs, 4),
            (_, ..=8) => self.look_up::<8>(challenges, width, inputs, out_width),
            (_, ..=16) => self.look_up::<16>(challenges, width, inputs, out_width),
            _ => self.look_up::<32>(challenges, width, inputs, out_width),
        })
    }

    #[inline(always)]
    fn look_up<const SIZE: usize>(&self, challenges: &[u64], width: usize, inputs: &mut [u64], out_width: usize) {
        let words = &self.tables.as_chunks::<SIZE>().0.as_chunks::<256>().0.as_chunks::<8>().0[..width];
        for (challenge, inputs) in challenges.chunks_exact(width).zip(inputs.chunks_exact_mut(out_width)) {
            let mut sum = [0; SIZE];
            for (word, tables) in challenge.iter().zip(words) {
                for (byte, table) in word.to_le_bytes().into_iter().zip(tables) {
                    sum.iter_mut().zip(&table[usize::from(byte)]).for_each(|(sum, entry)| *sum ^= entry);
                }
            }
            inputs.copy_from_slice(&sum[..out_width]);
        }
    }
}

fn entry_words(stages: usize) -> usize {
    stages.div_ceil(64).next_power_of_two()
}

/// The entry of the challenge in which `bit` alone is set.
fn entry_of(bit: usize) -> usize {
    bit / 8 * 256 + (1 << (bit % 8))
}
