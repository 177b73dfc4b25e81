//! Challenges and responses as they travel: row after row, lowest bit first.

use std::ops::Range;

use puf_core::{Bits, Challenges, Responses, Result};

/// The bytes of one challenge, first stage first.
pub(crate) fn challenge_bytes(row: &[u64], bits: usize) -> impl Iterator<Item = u8> {
    row.iter().flat_map(|word| word.to_le_bytes()).take(bits.div_ceil(8))
}

/// Challenges from their words, whatever the unused bits hold.
pub(crate) fn challenges_from_words(bits: usize, mut words: Vec<u64>) -> Result<Challenges> {
    let (width, used) = (bits.div_ceil(64).max(1), u64::MAX >> (bits.wrapping_neg() % 64));
    words.chunks_exact_mut(width).for_each(|row| row[width - 1] &= used);
    Challenges::from_words(bits, words)
}

/// Responses that are filled in as they arrive, in any order.
pub(crate) struct Columns {
    words: Vec<Vec<u64>>,
    rows: usize,
}

impl Columns {
    pub fn new(width: usize, rows: usize) -> Self {
        Self { words: vec![vec![0; rows.div_ceil(64)]; width], rows }
    }

    /// The bytes that `rows` rows take.
    pub fn packed_len(&self, rows: usize) -> usize {
        (rows * self.words.len()).div_ceil(8)
    }

    /// Fills rows that are still empty from at least [`Self::packed_len`] bytes.
    pub fn fill(&mut self, rows: Range<usize>, packed: &[u8]) {
        let width = self.words.len();
        for (column, words) in self.words.iter_mut().enumerate() {
            for (row, at) in rows.clone().zip((column..).step_by(width)) {
                words[row / 64] |= u64::from(packed[at / 8] >> (at % 8) & 1) << (row % 64);
            }
        }
    }

    pub fn finish(self, final_bit: Option<usize>) -> Result<Responses> {
        let column = |words| {
            let mut bits = Bits::from_vec(words);
            bits.truncate(self.rows);
            bits
        };
        Responses::from_columns(self.words.into_iter().map(column).collect())?.with_final_bit(final_bit)
    }
}

/// The inverse of [`Columns::fill`].
pub(crate) fn pack_rows(columns: &[Bits]) -> Vec<u8> {
    let (width, rows) = (columns.len(), columns.first().map_or(0, Bits::len));
    let mut packed = vec![0; (rows * width).div_ceil(8)];
    for (column, words) in columns.iter().map(Bits::as_raw_slice).enumerate() {
        for (row, at) in (0..rows).zip((column..).step_by(width)) {
            packed[at / 8] |= ((words[row / 64] >> (row % 64) & 1) as u8) << (at % 8);
        }
    }
    packed
}

/// The whole challenges in `bytes`: the inverse of [`challenge_bytes`], which only the emulated board needs.
#[cfg(unix)]
pub(crate) fn challenges_from_bytes(bits: usize, bytes: &[u8]) -> Result<Challenges> {
    let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
    let rows = bytes.chunks_exact(bits.div_ceil(8));
    challenges_from_words(bits, rows.flat_map(|row| row.chunks(8).map(word)).collect())
}
