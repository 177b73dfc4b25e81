//! Challenges paired with their responses.

use std::ops::Range;

use rand::Rng;

use crate::{Bits, Challenges, Error, Responses, Result, responses::from_words, seed};

/// The challenge-response pairs (CRPs) of one device. A challenge may stand in several rows.
#[derive(Debug, Clone, PartialEq)]
pub struct CrpSet {
    challenges: Challenges,
    responses: Responses,
}

impl CrpSet {
    /// Pairs challenges and responses row by row.
    ///
    /// # Errors
    /// If their numbers differ.
    pub fn new(challenges: Challenges, responses: impl Into<Responses>) -> Result<Self> {
        let responses = responses.into();
        Error::check_equal("responses, one for each challenge", challenges.len(), responses.len())?;
        Ok(Self { challenges, responses })
    }

    /// The challenges.
    pub fn challenges(&self) -> &Challenges {
        &self.challenges
    }

    /// The responses.
    pub fn responses(&self) -> &Responses {
        &self.responses
    }

    /// The two halves of the set.
    pub fn into_parts(self) -> (Challenges, Responses) {
        (self.challenges, self.responses)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.challenges.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.challenges.is_empty()
    }

    /// The set with one response bit alone. It shares the challenges.
    ///
    /// # Errors
    /// If there is no such response bit.
    pub fn bit(&self, bit: usize) -> Result<Self> {
        Ok(Self { challenges: self.challenges.clone(), responses: self.responses.bit(bit)? })
    }

    /// The CRPs at `rows`, in that order.
    ///
    /// # Errors
    /// If there is no such row.
    pub fn select(&self, rows: impl IntoIterator<Item = usize, IntoIter: Clone>) -> Result<Self> {
        let rows = rows.into_iter();
        Ok(Self { challenges: self.challenges.select(rows.clone())?, responses: self.responses.select(rows)? })
    }

    /// The CRPs in `rows`, cut to those that exist. It shares the challenges.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self { challenges: self.challenges.slice(rows.clone()), responses: self.responses.slice(rows) }
    }

    /// `count` different rows, drawn at random, in their order in the set.
    ///
    /// # Errors
    /// If the set has fewer rows.
    pub fn sample(&self, count: usize, seed: u64) -> Result<Self> {
        let (len, mut rng) = (self.len(), seed::rng(seed, &[seed::label("sample")]));
        let mut words = vec![0u64; len.div_ceil(64)];
        // Floyd's algorithm takes one draw for each row.
        for last in len - Error::check_range("the size of a sample", count, 0..=len)?..len {
            let drawn = rng.random_range(0..=last as u64) as usize;
            let row = if words[drawn / 64] >> (drawn % 64) & 1 == 1 { last } else { drawn };
            words[row / 64] |= 1 << (row % 64);
        }
        self.filter(&from_words(words, len))
    }

    /// The CRPs whose bit in `keep` is set.
    ///
    /// # Errors
    /// If `keep` has not one bit for each row.
    pub fn filter(&self, keep: &Bits) -> Result<Self> {
        Error::check_equal("choices, one for each CRP", self.len(), keep.len())?;
        let mut keep = keep.clone();
        keep.force_align();
        keep.set_uninitialized(false);
        let kept = self.select(Ones { left: keep.count_ones(), words: keep.as_raw_slice(), word: 0, next: 0 })?;
        if self.challenges.is_known_distinct() {
            kept.challenges.note_distinct();
        }
        Ok(kept)
    }
}

/// The indices of the set bits. It is about ten times as quick as bitvec's iterator, which matters once a row.
#[derive(Clone)]
struct Ones<'a> {
    words: &'a [u64],
    /// What is left of the word before `next`.
    word: u64,
    next: usize,
    left: usize,
}

impl Iterator for Ones<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        while self.word == 0 {
            self.word = *self.words.get(self.next)?;
            self.next += 1;
        }
        let index = 64 * (self.next - 1) + self.word.trailing_zeros() as usize;
        (self.word, self.left) = (self.word & (self.word - 1), self.left - 1);
        Some(index)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}
