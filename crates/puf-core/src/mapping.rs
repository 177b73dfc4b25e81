//! How the bits of a stored challenge reach the stages.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Challenges, Error, Result};

/// The order of a stored challenge's bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BitOrder {
    /// The first stored bit drives the first stage.
    #[default]
    AsStored,
    /// The last stored bit drives the first stage.
    Reversed,
    /// The bytes are in reverse order, and the bits of each byte are not.
    BytesSwapped,
    /// The bits of each byte are in reverse order, and the bytes are not.
    ReversedInBytes,
}

/// Turns challenges as a file stores them into challenges as the stages see them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mapping {
    /// The order of the stored bits.
    pub order: BitOrder,
    /// Whether the stored bits, once in order, are parity features rather than challenge bits.
    pub parity_features: bool,
}

impl From<BitOrder> for Mapping {
    fn from(order: BitOrder) -> Self {
        Self { order, parity_features: false }
    }
}

impl Mapping {
    /// Whether the mapping changes nothing.
    pub fn is_identity(self) -> bool {
        self == Self::default()
    }

    /// Refuses a challenge length that the mapping makes no sense for.
    ///
    /// # Errors
    /// If it reorders bytes, and `bits` is no multiple of 8.
    pub fn check(self, bits: usize) -> Result<()> {
        if matches!(self.order, BitOrder::BytesSwapped | BitOrder::ReversedInBytes) && !bits.is_multiple_of(8) {
            let what = "the length of a challenge that is reordered by bytes";
            return Err(Error::OutOfRange { what, range: "a multiple of 8".into(), value: bits.to_string() });
        }
        Ok(())
    }

    /// The challenges as the stages see them.
    ///
    /// # Errors
    /// As for [`Self::check`].
    pub fn apply(self, stored: &Challenges) -> Result<Challenges> {
        self.check(stored.bits())?;
        if self.is_identity() {
            return Ok(stored.clone());
        }
        let mut words = stored.words().to_vec();
        self.apply_in_place(stored.bits(), &mut words);
        Ok(Challenges::trusted(stored.bits(), words))
    }

    /// Maps whole packed challenges of a length that passed [`Self::check`].
    #[inline(always)]
    pub(crate) fn apply_in_place(self, bits: usize, words: &mut [u64]) {
        match self.order {
            BitOrder::AsStored => {}
            BitOrder::Reversed => mirror(bits, words, u64::reverse_bits),
            BitOrder::BytesSwapped => mirror(bits, words, u64::swap_bytes),
            BitOrder::ReversedInBytes => words.iter_mut().for_each(|word| *word = word.reverse_bits().swap_bytes()),
        }
        // A challenge bit is the XOR of two neighbouring parity features.
        if self.parity_features && bits <= 64 {
            words.iter_mut().for_each(|word| *word ^= *word >> 1);
        } else if self.parity_features {
            for row in words.chunks_exact_mut(bits.div_ceil(64)) {
                for i in 0..row.len() {
                    row[i] ^= shifted_down(row, i, 1);
                }
            }
        }
    }
}

/// Mirrors each challenge, given how to mirror a word, and moves the padding back to the top.
#[inline(always)]
fn mirror(bits: usize, words: &mut [u64], mirror_word: impl Fn(u64) -> u64) {
    let padding = bits.wrapping_neg() % 64;
    if bits <= 64 {
        return words.iter_mut().for_each(|word| *word = mirror_word(*word) >> padding);
    }
    words.iter_mut().for_each(|word| *word = mirror_word(*word));
    for row in words.chunks_exact_mut(bits.div_ceil(64)) {
        row.reverse();
        for i in (0..row.len()).filter(|_| padding > 0) {
            row[i] = shifted_down(row, i, padding);
        }
    }
}

/// Word `i` of `row` shifted towards bit 0 by 1 to 63 bits.
#[inline(always)]
fn shifted_down(row: &[u64], i: usize, by: usize) -> u64 {
    row[i] >> by | row.get(i + 1).map_or(0, |next| next << (64 - by))
}

impl fmt::Display for Mapping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.order {
            BitOrder::AsStored => "as stored",
            BitOrder::Reversed => "reversed",
            BitOrder::BytesSwapped => "bytes swapped",
            BitOrder::ReversedInBytes => "mirrored within each byte",
        })?;
        f.write_str(if self.parity_features { ", read as parity features" } else { "" })
    }
}
