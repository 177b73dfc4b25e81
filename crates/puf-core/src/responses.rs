//! Responses: packed bits, read once or many times, or real values.

use std::ops::Range;

use bitvec::prelude::*;

use crate::{Error, RealColumn, Result, challenges::no_such_row, memory, with_simd};

/// The public bit type: bit `i` is bit `i % 64` of word `i / 64`.
pub type Bits = BitVec<u64, Lsb0>;

/// The most response bits that one challenge may have.
pub const MAX_RESPONSE_BITS: usize = 4096;

/// One device's answers to a list of challenges: a column for each response bit and a row for each challenge.
///
/// A challenge that was read several times keeps its count of ones and its majority vote. The order of the readings is
/// not kept, except that the first one breaks a tie, so that ties favour neither value.
///
/// The columns may hold [real values](Self::from_reals) in place of bits.
#[derive(Debug, Clone, PartialEq)]
pub struct Responses {
    votes: Vec<Bits>,
    counts: Option<Counts>,
    reals: Option<Vec<RealColumn>>,
    final_bit: Option<usize>,
}

/// The tallies of repeated readings.
#[derive(Debug, Clone, PartialEq)]
pub struct Counts {
    /// How often each challenge was read; at least once.
    pub trials: Vec<u32>,
    /// `ones[bit][row]` of those readings were 1.
    pub ones: Vec<Vec<u32>>,
}

impl Responses {
    /// One reading of each challenge, as a column for each response bit.
    ///
    /// # Errors
    /// If there are no columns or too many, or their lengths differ.
    pub fn from_columns(columns: Vec<Bits>) -> Result<Self> {
        Error::check_range("the number of response bits", columns.len(), 1..=MAX_RESPONSE_BITS)?;
        for column in &columns {
            Error::check_equal("responses in each response bit", columns[0].len(), column.len())?;
        }
        Ok(Self { votes: columns.into_iter().map(aligned).collect(), counts: None, reals: None, final_bit: None })
    }

    pub(crate) fn trusted_reals(columns: impl IntoIterator<Item = impl Into<RealColumn>>) -> Self {
        Self {
            votes: Vec::new(),
            counts: None,
            reals: Some(columns.into_iter().map(Into::into).collect()),
            final_bit: None,
        }
    }

    /// Repeated readings. `tie_breaks` has a column for each response bit and decides where the counts are tied: give
    /// the first reading, or votes that were stored earlier.
    ///
    /// # Errors
    /// If the sizes differ, a challenge has no reading, or it has more ones than readings.
    pub fn from_counts(counts: Counts, tie_breaks: Vec<Bits>) -> Result<Self> {
        let mut responses = Self::from_columns(tie_breaks)?;
        Error::check_equal("counts of trials", responses.len(), counts.trials.len())?;
        Error::check_equal("columns of counts", responses.width(), counts.ones.len())?;
        for (votes, ones) in responses.votes.iter_mut().zip(&counts.ones) {
            Error::check_equal("counts of ones", counts.trials.len(), ones.len())?;
            // No early exit, so that the compiler vectorises it.
            let tallies = || ones.iter().zip(&counts.trials);
            if !with_simd!(_ => tallies().fold(true, |all, (&ones, &trials)| all & (ones <= trials) & (trials > 0))) {
                for (&ones, &trials) in tallies() {
                    Error::check_range("the number of readings of a challenge", trials, 1..=u32::MAX)?;
                    Error::check_range("a count of ones", ones, 0..=trials)?;
                }
            }
            let words = votes.as_raw_mut_slice().iter_mut().zip(ones.chunks(64).zip(counts.trials.chunks(64)));
            with_simd!(_ => for (word, (ones, trials)) in words {
                let (mut more, mut fewer) = (0, 0);
                for (row, (&ones, &trials)) in ones.iter().zip(trials).enumerate() {
                    more |= u64::from(ones > trials - ones) << row;
                    fewer |= u64::from(ones < trials - ones) << row;
                }
                *word = *word & !fewer | more;
            });
        }
        responses.counts = counts.trials.iter().any(|&trials| trials > 1).then_some(counts);
        Ok(responses)
    }

    /// Names the response bit that is the device's output; the others are then inner signals, such as chains.
    ///
    /// # Errors
    /// If there is no such response bit.
    pub fn with_final_bit(self, bit: Option<usize>) -> Result<Self> {
        let final_bit = bit.map(|bit| self.checked_bit(bit)).transpose()?;
        Ok(Self { final_bit, ..self })
    }

    fn checked_bit(&self, bit: usize) -> Result<usize> {
        Error::check_range("the response bit", bit, 0..=self.width() - 1)
    }

    /// The number of challenges.
    pub fn len(&self) -> usize {
        self.reals().map_or_else(|| self.votes[0].len(), |columns| columns[0].len())
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of response bits, or of real values in a response; at least one.
    pub fn width(&self) -> usize {
        self.reals().map_or(self.votes.len(), <[_]>::len)
    }

    /// The response bit that is the device's output, if one was named.
    pub fn final_bit(&self) -> Option<usize> {
        self.final_bit
    }

    /// The bit that stands for the device: the final one, or the only one. Real values are refused.
    ///
    /// # Errors
    /// If the responses are real values, or several bits with none named as the final one.
    pub fn output_bit(&self) -> Result<usize> {
        self.bits()?;
        self.final_bit.or((self.width() == 1).then_some(0)).ok_or(Error::SeveralBits(self.width()))
    }

    /// The majority vote for each response bit. Each column starts at a word boundary and its unused bits are zero, so
    /// `as_raw_slice` is safe to count.
    ///
    /// # Errors
    /// [`Error::NotBits`] if the responses are real values.
    pub fn bits(&self) -> Result<&[Bits]> {
        if self.reals.is_some() { Err(Error::NotBits) } else { Ok(&self.votes) }
    }

    /// The columns of real values, if the responses are not bits.
    pub fn reals(&self) -> Option<&[RealColumn]> {
        self.reals.as_deref()
    }

    /// The tallies, if any challenge was read more than once.
    pub fn counts(&self) -> Option<&Counts> {
        self.counts.as_ref()
    }

    /// The tallies, even of single readings, and the votes. Real values have no columns of either.
    pub fn into_counts(self) -> (Counts, Vec<Bits>) {
        let len = self.len();
        let ones = |votes: &Bits| {
            let mut ones = memory::zeros(len);
            with_simd!(_ => for (ones, word) in ones.chunks_mut(64).zip(votes.as_raw_slice()) {
                ones.iter_mut().enumerate().for_each(|(row, one)| *one = (word >> row) as u32 & 1);
            });
            ones
        };
        let counts = self
            .counts
            .unwrap_or_else(|| Counts { trials: memory::filled(1, len), ones: self.votes.iter().map(ones).collect() });
        (counts, self.votes)
    }

    /// The ones and the trials of one response bit of one challenge, if both exist.
    pub fn tally(&self, bit: usize, row: usize) -> Option<(u32, u32)> {
        match &self.counts {
            Some(counts) => Some((*counts.ones.get(bit)?.get(row)?, counts.trials[row])),
            None => Some((u32::from(*self.votes.get(bit)?.get(row)?), 1)),
        }
    }

    /// The most readings that any row has.
    pub fn repeats(&self) -> u32 {
        self.counts.as_ref().and_then(|counts| counts.trials.iter().copied().max()).unwrap_or(1)
    }

    /// The readings of each response bit, over all challenges.
    pub fn readings(&self) -> u64 {
        self.counts.as_ref().map_or(self.len() as u64, |counts| total(&counts.trials))
    }

    /// For each response bit, the readings that were 1.
    ///
    /// # Errors
    /// [`Error::NotBits`] if the responses are real values.
    pub fn ones(&self) -> Result<Vec<u64>> {
        Ok(match &self.counts {
            Some(counts) => counts.ones.iter().map(|ones| total(ones)).collect(),
            None => self.bits()?.iter().map(|votes| votes.count_ones() as u64).collect(),
        })
    }

    /// Majority voting: the votes alone, as if each challenge had been read once. Real values stay as they are.
    pub fn majority(&self) -> Self {
        Self { votes: self.votes.clone(), counts: None, reals: self.reals.clone(), final_bit: self.final_bit }
    }

    /// One response bit, or one column of real values, alone.
    ///
    /// # Errors
    /// If there is no such response bit.
    pub fn bit(&self, bit: usize) -> Result<Self> {
        if let Some(columns) = self.reals() {
            return Ok(Self::trusted_reals([columns[self.checked_bit(bit)?].clone()]));
        }
        let votes = vec![self.votes[self.checked_bit(bit)?].clone()];
        let counts = self.counts.as_ref().map(|c| Counts { trials: c.trials.clone(), ones: vec![c.ones[bit].clone()] });
        Ok(Self { votes, counts, reals: None, final_bit: None })
    }

    /// The responses in `rows`, cut to those that exist.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        let start = rows.start.min(self.len());
        let rows = start..rows.end.clamp(start, self.len());
        let cut_bits = |votes: &Bits| {
            let (words, shift) = (&votes.as_raw_slice()[start / 64..rows.end.div_ceil(64)], start % 64);
            let mut cut = words.to_vec();
            if shift > 0 {
                cut.iter_mut().for_each(|word| *word >>= shift);
                cut.iter_mut().zip(&words[1..]).for_each(|(word, next)| *word |= next << (64 - shift));
            }
            from_words(cut, rows.len())
        };
        let cut = |values: &Vec<u32>| values[rows.clone()].to_vec();
        let counts =
            self.counts.as_ref().map(|c| Counts { trials: cut(&c.trials), ones: c.ones.iter().map(cut).collect() });
        Self {
            votes: self.votes.iter().map(cut_bits).collect(),
            counts: counts.filter(|counts| counts.trials.iter().any(|&trials| trials > 1)),
            reals: self.reals().map(|columns| columns.iter().map(|column| column.part(rows.clone())).collect()),
            final_bit: self.final_bit,
        }
    }

    /// The responses at `rows`, in that order.
    ///
    /// # Errors
    /// If there is no such row.
    pub fn select(&self, rows: impl IntoIterator<Item = usize, IntoIter: Clone>) -> Result<Self> {
        let rows = rows.into_iter();
        let len = self.len();
        if let Some(row) = rows.clone().find(|&row| row >= len) {
            return Err(no_such_row(row, len));
        }
        let pick_bits = |votes: &Bits| {
            let words = votes.as_raw_slice();
            pack(rows.clone().map(|row| words[row / 64] >> (row % 64) & 1 == 1))
        };
        let pick = |values: &Vec<u32>| {
            let mut picked = memory::with_capacity(rows.size_hint().0);
            picked.extend(rows.clone().map(|row| values[row]));
            picked
        };
        let counts =
            self.counts.as_ref().map(|c| Counts { trials: pick(&c.trials), ones: c.ones.iter().map(pick).collect() });
        let counts = counts.filter(|counts| counts.trials.iter().any(|&trials| trials > 1));
        let pick_reals = |values: &[f64]| Vec::from_iter(rows.clone().map(|row| values[row])).into();
        let reals = self.reals().map(|columns| columns.iter().map(|column| pick_reals(column)).collect());
        Ok(Self { votes: self.votes.iter().map(pick_bits).collect(), counts, reals, final_bit: self.final_bit })
    }
}

impl From<Bits> for Responses {
    fn from(bits: Bits) -> Self {
        Self { votes: vec![aligned(bits)], counts: None, reals: None, final_bit: None }
    }
}

/// Packs bits a word at a time, which is several times quicker than collecting them into [`Bits`].
pub fn pack(bits: impl IntoIterator<Item = bool>) -> Bits {
    let bits = bits.into_iter();
    let mut words = Vec::with_capacity(bits.size_hint().0.div_ceil(64));
    let (len, last) = bits.fold((0, 0), |(len, word): (usize, u64), bit| {
        let word = word | u64::from(bit) << (len % 64);
        if len % 64 < 63 {
            return (len + 1, word);
        }
        words.push(word);
        (len + 1, 0)
    });
    words.extend((len % 64 > 0).then_some(last));
    from_words(words, len)
}

/// The first `len` bits of `words`, with the unused bits cleared.
pub(crate) fn from_words(words: Vec<u64>, len: usize) -> Bits {
    let mut bits = Bits::from_vec(words);
    bits.truncate(len);
    aligned(bits)
}

fn aligned(mut bits: Bits) -> Bits {
    bits.force_align();
    bits.set_uninitialized(false);
    bits
}

fn total(counts: &[u32]) -> u64 {
    counts.iter().map(|&count| u64::from(count)).sum()
}
