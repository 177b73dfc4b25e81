//! Adding up readings, in memory that does not grow with them.
//!
//! Single readings of the same challenges go into bit-sliced counters: plane `p` holds binary digit `p` of the count of
//! every response bit, so one logic instruction adds hundreds. Anything else is merged by challenge.

use std::sync::{Arc, Mutex, PoisonError};

use puf_core::{Bits, Challenges, Counts, Responses, with_simd};
use puf_metrics::Error;

use crate::{Capture, capture::is_same};

/// The words that are added at a time, so that their carries stay in the first-level cache.
const BLOCK: usize = 256;

#[derive(Default)]
pub(crate) struct Pool {
    /// The first of the readings in the planes.
    first: Option<Capture>,
    /// The planes, each with the words of one response column after another.
    planes: Vec<Vec<u64>>,
    readings: u32,
    /// All that did not go into the planes.
    merged: Option<Capture>,
    /// The votes of the very first capture, which break ties in its rows.
    first_votes: Vec<Bits>,
    merges: usize,
    spare: Spare,
}

/// The counts of earlier devices, whose memory serves again. Fresh pages took a quarter of the time for an SRAM.
#[derive(Default, Clone)]
pub(crate) struct Spare(Arc<Mutex<Vec<Vec<u32>>>>);

impl Spare {
    /// Keeps the counts of these responses, unless enough are kept already.
    pub fn keep(&self, responses: Responses) {
        // Counts that were read from files come from no spare column, and would pile up.
        const MOST_COUNTS: usize = 4 << 20;
        let mut columns = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if responses.counts().is_some() && columns.iter().map(Vec::capacity).sum::<usize>() < MOST_COUNTS {
            let Counts { trials, ones } = responses.into_counts().0;
            columns.extend(ones.into_iter().chain([trials]));
        }
    }

    /// An empty column.
    fn take(&self) -> Vec<u32> {
        let mut column = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default();
        column.clear();
        column
    }
}

impl Pool {
    pub fn reusing(spare: &Spare) -> Self {
        Self { spare: spare.clone(), ..Self::default() }
    }

    /// Adds readings in which no challenge stands twice.
    pub fn add(&mut self, capture: &Capture) -> Result<(), Error> {
        let columns = capture.responses.bits()?;
        if self.first_votes.is_empty() {
            self.first_votes = columns.to_vec();
        }
        let shape = |capture: &Capture| (capture.responses.len(), capture.responses.width());
        let fits = |first: &Capture| {
            shape(first) == shape(capture) && is_same(first.challenges.as_ref(), capture.challenges.as_ref())
        };
        if capture.responses.counts().is_some() || !self.first.as_ref().is_none_or(fits) {
            self.flush()?;
        }
        if capture.responses.counts().is_some() {
            return self.merge(capture.clone());
        }
        self.first.get_or_insert_with(|| capture.clone());
        let words = capture.responses.len().div_ceil(64);
        self.readings += 1;
        if self.readings.is_power_of_two() {
            self.planes.push(vec![0; words * columns.len()]);
        }
        for (column, bits) in columns.iter().enumerate() {
            with_simd!(_ => for (block, bits) in bits.as_raw_slice().chunks(BLOCK).enumerate() {
                let mut carry = [0; BLOCK];
                carry[..bits.len()].copy_from_slice(bits);
                for plane in &mut self.planes {
                    let digits = &mut plane[column * words + block * BLOCK..][..bits.len()];
                    for (digit, carry) in digits.iter_mut().zip(&mut carry) {
                        (*digit, *carry) = (*digit ^ *carry, *digit & *carry);
                    }
                }
            });
        }
        Ok(())
    }

    /// All the readings as counts, in the order in which their challenges first came.
    pub fn finish(mut self) -> Result<Capture, Error> {
        self.flush()?;
        let mut all = self.merged.ok_or(Error::Empty)?;
        if let Some(counts) = all.responses.counts().filter(|_| self.merges > 1) {
            let mut ties = all.responses.bits()?.to_vec();
            ties.iter_mut()
                .zip(&self.first_votes)
                .for_each(|(ties, first)| ties[..first.len()].copy_from_bitslice(first));
            all.responses = Responses::from_counts(counts.clone(), ties)?.with_final_bit(all.responses.final_bit())?;
        }
        Ok(all)
    }

    /// Moves what the planes hold to `merged`.
    fn flush(&mut self) -> Result<(), Error> {
        let (planes, readings) = (std::mem::take(&mut self.planes), std::mem::take(&mut self.readings));
        let Some(mut first) = self.first.take() else { return Ok(()) };
        if readings > 1 {
            let (rows, words) = (first.responses.len(), first.responses.len().div_ceil(64));
            let ones = |column: usize| {
                let planes: Vec<_> = planes.iter().map(|plane| &plane[column * words..][..words]).collect();
                let mut ones = self.spare.take();
                puf_metrics::append_counts(&planes, &mut ones);
                ones.truncate(rows);
                ones
            };
            let mut trials = self.spare.take();
            trials.resize(rows, readings);
            let counts = Counts { trials, ones: (0..first.responses.width()).map(ones).collect() };
            let responses = Responses::from_counts(counts, first.responses.bits()?.to_vec())?;
            first.responses = responses.with_final_bit(first.responses.final_bit())?;
        }
        self.merge(first)
    }

    fn merge(&mut self, more: Capture) -> Result<(), Error> {
        self.merges += 1;
        self.merged = Some(match self.merged.take() {
            Some(earlier) => together(&earlier, &more)?,
            None => more,
        });
        Ok(())
    }
}

/// The tallies of some responses, even if each was read once.
pub(crate) fn tallies(responses: &Responses) -> puf_core::Result<Counts> {
    responses.bits()?;
    Ok(responses.clone().into_counts().0)
}

/// The readings of both: the challenges of the first, and then those that only the second has.
fn together(first: &Capture, second: &Capture) -> Result<Capture, Error> {
    // This refuses captures of different shapes.
    let (more, _) = second.in_rows_of(first)?;
    let (mut counts, mut votes) = (tallies(&first.responses)?, first.responses.bits()?.to_vec());
    let with_counts =
        |counts, votes| Responses::from_counts(counts, votes)?.with_final_bit(first.responses.final_bit());
    let (Some(own), Some(other), false) =
        (&first.challenges, &second.challenges, is_same(first.challenges.as_ref(), second.challenges.as_ref()))
    else {
        let more = tallies(&more)?;
        for (sums, more) in
            counts.ones.iter_mut().chain([&mut counts.trials]).zip(more.ones.iter().chain([&more.trials]))
        {
            sums.iter_mut().zip(more).for_each(|(sum, more)| *sum = sum.saturating_add(*more));
        }
        return Ok(Capture { challenges: first.challenges.clone(), responses: with_counts(counts, votes)? });
    };
    let more = tallies(&second.responses)?;
    counts.trials.extend(more.trials);
    counts.ones.iter_mut().zip(more.ones).for_each(|(ones, more)| ones.extend(more));
    votes.iter_mut().zip(second.responses.bits()?).for_each(|(votes, more)| votes.extend_from_bitslice(more));
    let challenges = Challenges::from_words(own.bits(), [own.words(), other.words()].concat())?;
    Ok(puf_core::CrpSet::new(challenges, with_counts(counts, votes)?)?.merge_repeats()?.into())
}
