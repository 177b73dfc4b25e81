//! A device's majority at the reference condition, and readings held against it.

use std::{borrow::Cow, path::Path};

use puf_core::{Bits, Responses, with_simd};
use puf_metrics::{Distances, IdErrors};

use crate::{
    Capture,
    capture::{self, outputs},
    task::AtCondition,
};

/// The majority that readings are held against.
pub(crate) struct Enrolment<'a> {
    capture: &'a Capture,
    majority: Bits,
    pub unstable: Bits,
    pub id_bits: usize,
}

/// The bits in which a reading of 1 is an error, and those in which a reading of 0 is. `None` if that is unknown.
pub(crate) type Errors = Option<[Bits; 2]>;

impl<'a> Enrolment<'a> {
    pub fn new(capture: &'a Capture, id_bits: Option<usize>) -> Result<Self, puf_metrics::Error> {
        let majority = capture::cells(&capture.responses)?;
        let id_bits = id_bits.unwrap_or(majority.len().min(puf_metrics::USUAL_ID_BITS));
        puf_core::Error::check_range("the bits of an ID", id_bits, 1..=majority.len().min(puf_metrics::MAX_ID_BITS))?;
        Ok(Self { capture, unstable: Bits::repeat(false, majority.len()), majority, id_bits })
    }

    /// A reading that is part of the majority is held against that of the others, so that it does not vote for itself.
    pub fn errors(&self, is_part: bool) -> Result<Errors, puf_metrics::Error> {
        let responses = &self.capture.responses;
        if !is_part {
            return Ok(Some([!self.majority.clone(), self.majority.clone()]));
        } else if responses
            .counts()
            .is_none_or(|counts| counts.trials.iter().fold(false, |once, &trials| once | (trials < 2)))
        {
            return Ok(None);
        }
        // Where the others are tied, every second row counts as an error.
        let outvoted = |alike: u32, unlike: u32, row: u32| alike + (row & 1) <= unlike + 1;
        let if_one = where_counts(responses, outvoted)?;
        Ok(Some([if_one, where_counts(responses, |ones, zeros, row| outvoted(zeros, ones, row))?]))
    }

    /// The figures of one condition, whose readings are `pooled`.
    pub fn conclude(
        &mut self,
        tally: Tally,
        pooled: &Capture,
        is_enrolment: bool,
    ) -> Result<AtCondition, puf_metrics::Error> {
        let aligned = (!is_enrolment).then(|| pooled.in_rows_of(self.capture)).transpose()?;
        let (responses, present) =
            aligned.as_ref().map_or((&pooled.responses, None), |(own, present)| (&**own, present.as_ref()));
        let mut unstable = where_counts(responses, |ones, zeros, _| (ones > 0) & (zeros > 0))?;
        let votes = capture::cells(responses)?;
        let moved = votes.as_raw_slice().iter().zip(self.majority.as_raw_slice());
        unstable.as_raw_mut_slice().iter_mut().zip(moved).for_each(|(word, (vote, usual))| *word |= vote ^ usual);
        if let Some(present) = present {
            unstable &= by_cell(present, responses);
        }
        self.unstable |= unstable;

        let rows = present.map(|present| present.iter_ones().collect::<Vec<_>>());
        let mut reliability = None;
        if !is_enrolment && rows.as_ref().is_none_or(|rows| !rows.is_empty()) {
            let majority = self.capture.responses.majority();
            let (usual, found) = (output(&majority, rows.as_deref())?, output(responses, rows.as_deref())?);
            reliability = Some(puf_metrics::accuracy(&usual, &found)?);
        }
        let uniformity = puf_metrics::uniformity(&*output(&pooled.responses, None)?)?;
        let Tally { distances, farthest, ids, is_dealt } = tally;
        Ok(AtCondition {
            readings: pooled.responses.repeats(),
            uniformity,
            reliability,
            distances,
            farthest,
            ids,
            is_dealt,
        })
    }
}

/// The final response bit if one is named, and else all; of some `rows`, or of every one.
fn output<'a>(responses: &'a Responses, rows: Option<&[usize]>) -> puf_core::Result<Cow<'a, Responses>> {
    let bits = match responses.final_bit() {
        Some(bit) => Cow::Owned(responses.bit(bit)?),
        None => Cow::Borrowed(responses),
    };
    Ok(match rows {
        Some(rows) => Cow::Owned(bits.select(rows.iter().copied())?),
        None => bits,
    })
}

/// The bits, row after row, whose ones and zeros pass a test. Responses that were read once pass none.
fn where_counts(responses: &Responses, test: impl Fn(u32, u32, u32) -> bool) -> puf_core::Result<Bits> {
    let Some(counts) = responses.counts() else {
        return Ok(Bits::repeat(false, responses.len() * outputs(responses).len()));
    };
    let column = |ones: &Vec<u32>| {
        let mut words = vec![0; ones.len().div_ceil(64)];
        with_simd!(_ => for (word, (ones, trials)) in words.iter_mut().zip(ones.chunks(64).zip(counts.trials.chunks(64))) {
            for (row, (&ones, &trials)) in ones.iter().zip(trials).enumerate() {
                *word |= u64::from(test(ones, trials - ones, row as u32)) << row;
            }
        });
        let mut bits = Bits::from_vec(words);
        bits.truncate(ones.len());
        bits
    };
    Ok(puf_io::row_after_row(&counts.ones[outputs(responses)].iter().map(column).collect::<Vec<_>>()))
}

/// A bit for each row as a bit for each cell.
fn by_cell(rows: &Bits, responses: &Responses) -> Bits {
    puf_io::row_after_row(&vec![rows.clone(); outputs(responses).len()])
}

/// The distances of one condition's readings.
pub(crate) struct Tally {
    distances: Distances,
    farthest: String,
    ids: IdErrors,
    is_dealt: bool,
}

impl Tally {
    pub fn new(enrolment: &Enrolment) -> Self {
        let (distances, ids) = (Distances::new(enrolment.majority.len()), IdErrors::new(enrolment.id_bits));
        Self { distances, farthest: String::new(), ids, is_dealt: false }
    }

    pub fn add(
        &mut self,
        enrolment: &Enrolment,
        errors: &Errors,
        path: &Path,
        reading: &Capture,
    ) -> Result<(), puf_metrics::Error> {
        let Some([if_one, if_zero]) = errors else { return Ok(()) };
        let (responses, present) = reading.in_rows_of(enrolment.capture)?;
        let present = present.map(|rows| by_cell(&rows, &responses));
        self.is_dealt |= responses.counts().is_some();
        Ok(capture::for_each_reading(&responses, |mut wrong| {
            let masks = if_one.as_raw_slice().iter().zip(if_zero.as_raw_slice());
            with_simd!(_ => for (word, (if_one, if_zero)) in wrong.as_raw_mut_slice().iter_mut().zip(masks) {
                *word = *word & if_one | !*word & if_zero;
            });
            wrong.set_uninitialized(false);
            if let Some(present) = &present {
                wrong = puf_core::pack(present.iter_ones().map(|cell| wrong[cell]));
            }
            if !wrong.is_empty() {
                let farthest = self.distances.most;
                if self.distances.add(&wrong) > farthest || self.farthest.is_empty() {
                    self.farthest = path.display().to_string();
                }
                self.ids.add(&wrong);
            }
        })?)
    }
}
