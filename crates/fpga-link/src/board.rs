//! What a capture needs of a board.

use std::ops::Range;

use puf_core::{Challenges, Error, MAX_STAGES, Responses};
use puf_io::Header;
use serde::Serialize;

use crate::{Result, bits::challenges_from_words, threefry::threefry};

/// A device that answers challenges. [`Protocol::connect`](crate::Protocol::connect) gives one on a serial port.
pub trait Board {
    /// The shape of the board's CRPs, and in its metadata all that is known of which board this is. A capture resumes
    /// only a file with the same header.
    fn header(&self) -> &Header;

    /// Reads each challenge once. The board deals with faults of its link: a response is never given for another
    /// challenge, and an error means that the board is out of reach.
    ///
    /// # Errors
    /// If the board stops answering, or the batch does not suit it.
    fn read(&mut self, batch: &Batch) -> Result<Responses>;

    /// The number of challenges that are worth reading at a time: about a second's work.
    fn batch_rows(&self) -> usize {
        1024
    }

    /// What has crossed the link so far.
    fn traffic(&self) -> Traffic {
        Traffic::default()
    }
}

/// A link's counters.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Traffic {
    /// Bytes to the board.
    pub bytes_sent: u64,
    /// Bytes from the board.
    pub bytes_received: u64,
    /// The times that something had to be asked again.
    pub retries: u64,
}

/// A place in the stream of challenges that a seed names. Host and chip derive the same stream.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Seeded {
    /// The key of the generator.
    pub seed: u64,
    /// The index of the first challenge. Indices wrap round after 2³².
    pub first: u32,
}

/// Challenges to be read, and their seed if they have one, which spares sending them.
#[derive(Debug, Clone)]
pub struct Batch {
    challenges: Challenges,
    seeded: Option<Seeded>,
}

impl Batch {
    /// `count` challenges of a stream, up to 2²⁴. Word `j` of challenge `i` is Threefry-2x32-20 of the counter
    /// `(i, j)`.
    ///
    /// # Errors
    /// If the length of a challenge or the number of challenges is out of range.
    pub fn seeded(from: Seeded, bits: usize, count: usize) -> Result<Self> {
        let width = Error::check_range("the number of stages", bits, 1..=MAX_STAGES)?.div_ceil(64);
        let mut words = vec![0; Error::check_range("the challenges of a batch", count, 0..=1 << 24)? * width];
        for (row, words) in words.chunks_exact_mut(width).enumerate() {
            let index = u64::from(from.first.wrapping_add(row as u32));
            (0..).zip(words).for_each(|(j, word): (u64, _)| *word = threefry(from.seed, j << 32 | index));
        }
        Ok(Self { challenges: challenges_from_words(bits, words)?, seeded: Some(from) })
    }

    /// Challenges of the caller's choice.
    pub fn listed(challenges: Challenges) -> Self {
        Self { challenges, seeded: None }
    }

    /// The challenges.
    pub fn challenges(&self) -> &Challenges {
        &self.challenges
    }

    /// Where the challenges stand in their stream, if they come from one.
    pub fn origin(&self) -> Option<Seeded> {
        self.seeded
    }

    /// Some of the challenges, which keep their place in the stream.
    pub(crate) fn slice(&self, rows: Range<usize>) -> Self {
        let seeded = self.seeded.map(|from| Seeded { first: from.first.wrapping_add(rows.start as u32), ..from });
        Self { challenges: self.challenges.slice(rows), seeded }
    }

    pub(crate) fn check(&self, header: &Header) -> Result<()> {
        Ok(Error::check_equal("bits in a challenge for this board", header.challenge_bits, self.challenges.bits())?)
    }
}
