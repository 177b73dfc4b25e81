//! Bit-packed challenges.

use std::{
    fmt,
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use bitvec::prelude::*;
use rand::RngCore;
use rayon::prelude::*;

use crate::{Error, Result, memory, seed, with_simd};

/// The longest challenge, in bits. The lower layer of an Interpose PUF takes one bit more.
pub const MAX_STAGES: usize = 1024;

/// The most memory that generated challenges may take: 16 GiB, or 2³¹ challenges of 64 bits.
const MAX_GENERATED_BYTES: u64 = 1 << 34;

/// A list of challenges of one length. Cloning and slicing share the storage.
///
/// Each challenge takes a whole number of 64-bit words. Bit `i` drives stage `i` and is bit `i % 64` of word `i / 64`;
/// the unused bits of the last word are zero.
#[derive(Clone)]
pub struct Challenges {
    storage: Arc<dyn AsRef<[u64]> + Send + Sync>,
    words: Range<usize>,
    bits: usize,
    /// Set once the whole storage is known to have no challenge twice. Most jobs ask that several times.
    is_distinct: Arc<AtomicBool>,
}

impl Challenges {
    /// Wraps packed words without copying them. The storage may be a `Vec<u64>` or a memory map.
    ///
    /// # Errors
    /// If `bits` is out of range, the words are not whole challenges, or an unused bit is set.
    pub fn from_words(bits: usize, words: impl AsRef<[u64]> + Send + Sync + 'static) -> Result<Self> {
        let width = Self::checked_width(bits)?;
        let all = words.as_ref();
        Error::check_equal("words in whole challenges", all.len().next_multiple_of(width), all.len())?;
        let unused = !last_word_mask(bits);
        if unused != 0 && all.chunks_exact(width).any(|row| row[width - 1] & unused != 0) {
            let range = format!("below bit {bits}");
            return Err(Error::OutOfRange { what: "every set challenge bit", range, value: "above it".into() });
        }
        Ok(Self::trusted(bits, words))
    }

    /// Packs challenges that are given bit by bit, first stage first.
    ///
    /// # Errors
    /// If `bits` is out of range, or a row has another length.
    pub fn from_rows<R: IntoIterator<Item = bool>>(bits: usize, rows: impl IntoIterator<Item = R>) -> Result<Self> {
        let width = Self::checked_width(bits)?;
        let mut packed = BitVec::<u64>::new();
        for row in rows {
            let start = packed.len();
            packed.extend(row);
            Error::check_equal("bits in a challenge", bits, packed.len() - start)?;
            packed.resize(start + 64 * width, false);
        }
        Ok(Self::trusted(bits, packed.into_vec()))
    }

    /// Uniformly random challenges. With one seed, a longer list starts with the shorter one.
    ///
    /// # Errors
    /// If `bits` is out of range, or the list would not fit in memory.
    pub fn random(bits: usize, count: usize, seed: u64) -> Result<Self> {
        const ROWS_PER_STREAM: usize = 1 << 14;
        let width = Self::checked_width(bits)?;
        Error::check_range("the number of challenges", count as u64, 0..=MAX_GENERATED_BYTES / (8 * width as u64))?;
        let mut words = memory::try_zeros(count * width)?;
        words.par_chunks_mut(ROWS_PER_STREAM * width).enumerate().for_each(|(stream, chunk)| {
            let mut rng = seed::rng(seed, &[seed::label("rows"), stream as u64]);
            chunk.fill_with(|| rng.next_u64());
            if !bits.is_multiple_of(64) {
                chunk.chunks_exact_mut(width).for_each(|row| row[width - 1] &= last_word_mask(bits));
            }
        });
        Ok(Self::trusted(bits, words))
    }

    fn checked_width(bits: usize) -> Result<usize> {
        Ok(Error::check_range("the number of challenge bits", bits, 1..=MAX_STAGES + 1)?.div_ceil(64))
    }

    pub(crate) fn trusted(bits: usize, words: impl AsRef<[u64]> + Send + Sync + 'static) -> Self {
        Self { words: 0..words.as_ref().len(), storage: Arc::new(words), bits, is_distinct: Arc::default() }
    }

    /// Whether an earlier search has shown that no challenge stands twice.
    pub(crate) fn is_known_distinct(&self) -> bool {
        self.is_distinct.load(Relaxed)
    }

    /// Records that no challenge stands twice. A slice cannot speak for the rest of its storage.
    pub(crate) fn note_distinct(&self) {
        if self.words.len() == (*self.storage).as_ref().len() {
            self.is_distinct.store(true, Relaxed);
        }
    }

    /// The number of challenges.
    pub fn len(&self) -> usize {
        self.words.len() / self.width()
    }

    /// Whether there are no challenges.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The length of each challenge, in bits.
    pub fn bits(&self) -> usize {
        self.bits
    }

    /// The length of each challenge, in words.
    pub fn width(&self) -> usize {
        self.bits.div_ceil(64)
    }

    /// All challenges, one after another.
    pub fn words(&self) -> &[u64] {
        &(*self.storage).as_ref()[self.words.clone()]
    }

    /// The words of each challenge.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, u64> {
        self.words().chunks_exact(self.width())
    }

    /// The bits of each challenge.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &BitSlice<u64>> {
        self.rows().map(|row| &row.view_bits()[..self.bits])
    }

    /// The challenges in `rows`, cut to those that exist.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        let word = |row: usize| self.words.start + row.min(self.len()) * self.width();
        Self { words: word(rows.start)..word(rows.end.max(rows.start)), ..self.clone() }
    }

    /// The challenges at `rows`, in that order.
    ///
    /// # Errors
    /// If there is no such row.
    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Result<Self> {
        let (all, width, len, rows) = (self.words(), self.width(), self.len(), rows.into_iter());
        let mut words = memory::try_with_capacity(rows.size_hint().0.saturating_mul(width))?;
        for row in rows {
            if row >= len {
                return Err(no_such_row(row, len));
            }
            match width {
                1 => words.push(all[row]),
                _ => words.extend_from_slice(&all[row * width..][..width]),
            }
        }
        Ok(Self::trusted(self.bits, words))
    }

    /// The parity features, packed like challenges: bit `i` is the XOR of challenge bits `i` and up.
    pub fn parity(&self) -> Self {
        let (width, mut words) = (self.width(), memory::zeros(self.words.len()));
        words.par_chunks_mut(width << 14).zip(self.words().par_chunks(width << 14)).for_each(|(out, rows)| {
            with_simd!(_ => out.iter_mut().zip(rows).for_each(|(out, &word)| *out = parity_of_word(word)));
            if width > 1 {
                out.chunks_exact_mut(width).for_each(carry_parity);
            }
        });
        Self::trusted(self.bits, words)
    }

    /// Each challenge with one more bit, `inserted[row]`, at index `position`: what a lower Interpose layer sees.
    ///
    /// # Errors
    /// If `position` is past the end, or `inserted` has not one bit for each challenge.
    pub fn interpose(&self, position: usize, inserted: &BitSlice<u64>) -> Result<Self> {
        Error::check_range("the interpose position", position, 0..=self.bits)?;
        Error::check_equal("interposed bits", self.len(), inserted.len())?;
        let width = Self::checked_width(self.bits + 1)?;
        let (at, below) = (position / 64, (1u64 << (position % 64)) - 1);
        let mut words = memory::try_zeros(self.len() * width)?;
        for ((out, row), bit) in words.chunks_exact_mut(width).zip(self.rows()).zip(inserted.iter().by_vals()) {
            out[..row.len()].copy_from_slice(row);
            for i in (at + 1..width).rev() {
                out[i] = out[i] << 1 | out[i - 1] >> 63;
            }
            out[at] = out[at] & below | u64::from(bit) << (position % 64) | (out[at] & !below) << 1;
        }
        Ok(Self::trusted(self.bits + 1, words))
    }
}

pub(crate) fn no_such_row(row: usize, len: usize) -> Error {
    Error::OutOfRange { what: "a row number", range: format!("below {len}"), value: row.to_string() }
}

/// The bits of a challenge's last word that are in use.
pub(crate) fn last_word_mask(bits: usize) -> u64 {
    u64::MAX >> (bits.wrapping_neg() % 64)
}

/// The parity features of 64 challenge bits, as if no more followed.
#[inline(always)]
fn parity_of_word(word: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].iter().fold(word, |x, shift| x ^ x >> shift)
}

/// Brings the parity of a challenge's later words into the features of each.
fn carry_parity(row: &mut [u64]) {
    let mut later = 0u64;
    for word in row.iter_mut().rev() {
        *word ^= later;
        later = (*word & 1).wrapping_neg();
    }
}

impl PartialEq for Challenges {
    fn eq(&self, other: &Self) -> bool {
        self.bits == other.bits && (std::ptr::eq(self.words(), other.words()) || self.words() == other.words())
    }
}

impl fmt::Debug for Challenges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Challenges({} of {} bits)", self.len(), self.bits)
    }
}
