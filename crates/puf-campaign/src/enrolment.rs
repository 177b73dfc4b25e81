//! One device: its majority at the reference condition, and every reading held against that.

use std::path::Path;

use puf_core::{Bits, Challenges, Responses, with_simd};
use puf_metrics::{Distances, IdErrors, Share, Suspect};

use crate::{
    Campaign, Capture, Device, Error, Result,
    capture::{self, is_same, outputs},
    pool::Pool,
    split::Loaded,
};

/// The reference readings are needed twice. Up to this size they are kept, and beyond it they are read again.
const MOST_KEPT_BYTES: usize = 32 << 20;

/// What is known of a device once all its files are read.
pub(crate) struct Measured {
    /// Its readings at the reference condition: as they were read if they are one capture, and else as counts.
    pub reference: Capture,
    pub conditions: Vec<Option<AtCondition>>,
    /// For each bit, row after row, whether every reading agrees with the majority. `None` if there is one reading.
    pub stable: Option<Bits>,
    pub id_bits: usize,
    pub notes: Notes,
}

/// What its files' layouts say.
#[derive(Default)]
pub(crate) struct Notes {
    pub skipped: Vec<String>,
    pub suspects: Vec<Suspect>,
    pub is_simulated: bool,
    has_file: bool,
}

pub(crate) struct AtCondition {
    pub readings: u32,
    pub uniformity: Share,
    /// Against the majority. The reference condition has none here, unless it is held against another capture.
    pub reliability: Option<Share>,
    pub distances: Distances,
    /// The file with the reading that is farthest from the majority.
    pub farthest: String,
    pub ids: IdErrors,
    /// Whether some readings were known only as counts.
    pub is_dealt: bool,
}

pub(crate) struct Task<'a> {
    pub campaign: &'a Campaign,
    pub device: &'a Device,
    pub reference: &'a str,
    /// A capture that takes the place of the majority at the reference condition.
    pub enrolled: Option<&'a Capture>,
    /// Challenges that are known to be all different.
    pub distinct: Option<&'a Challenges>,
    pub id_bits: Option<usize>,
}

impl Task<'_> {
    pub fn run(&self) -> Result<Measured> {
        let named = || Error::of::<puf_metrics::Error>(&self.device.name);
        let (mut pool, mut notes, mut only) = (Pool::default(), Notes::default(), Vec::new());
        let (mut kept, mut kept_bytes, mut captures) = (Vec::new(), 0, 0);
        let mut distinct = self.distinct.cloned();
        self.campaign.for_each_capture(self.device, self.reference, |path, file, capture| {
            notes.add(path, file, self.device);
            captures += 1;
            only = Vec::from_iter((captures == 1).then(|| capture.clone()));
            let is_shared = is_same(capture.challenges.as_ref(), distinct.as_ref());
            for reading in readings(capture, &mut distinct)? {
                pool.add(&reading)?;
                kept_bytes += reading.bytes(is_shared);
                if captures == 1 || kept_bytes <= MOST_KEPT_BYTES {
                    kept.push((path.to_path_buf(), reading));
                }
            }
            Ok(())
        })?;
        let pooled = pool.finish().map_err(named())?;
        let merged = self.enrolled.map(Capture::set).transpose().map_err(|error| named()(error.into()))?.flatten();
        let merged = merged
            .map(|set| set.merge_repeats().map(Capture::from))
            .transpose()
            .map_err(|error| named()(error.into()))?;
        let mut enrolment =
            Enrolment::new(merged.as_ref().or(self.enrolled).unwrap_or(&pooled), self.id_bits).map_err(named())?;

        let mut conditions = Vec::new();
        for condition in &self.campaign.outline.conditions {
            let is_reference = condition == self.reference;
            let errors = enrolment.errors(is_reference && self.enrolled.is_none()).map_err(named())?;
            let (mut tally, mut pool) = (Tally::new(&enrolment), Pool::default());
            if !self.device.has(condition) {
                conditions.push(None);
                continue;
            } else if is_reference && (captures == 1 || kept_bytes <= MOST_KEPT_BYTES) {
                kept.drain(..)
                    .try_for_each(|(path, reading)| tally.add(&enrolment, &errors, &path, &reading))
                    .map_err(named())?;
            } else {
                self.campaign.for_each_capture(self.device, condition, |path, file, capture| {
                    if !is_reference {
                        notes.add(path, file, self.device);
                    }
                    readings(capture, &mut distinct)?.iter().try_for_each(|reading| {
                        tally.add(&enrolment, &errors, path, reading)?;
                        if is_reference { Ok(()) } else { pool.add(reading) }
                    })
                })?;
            }
            let own = (!is_reference).then(|| pool.finish()).transpose().map_err(named())?;
            let is_enrolment = is_reference && self.enrolled.is_none();
            conditions
                .push(Some(enrolment.conclude(tally, own.as_ref().unwrap_or(&pooled), is_enrolment).map_err(named())?));
        }
        let (id_bits, readings) = (enrolment.id_bits, conditions.iter().flatten().map(|at| at.readings).sum::<u32>());
        let stable = (readings > 1 || self.enrolled.is_some()).then(|| !enrolment.unstable);
        Ok(Measured { reference: only.pop().unwrap_or(pooled), conditions, stable, id_bits, notes })
    }
}

/// A capture as readings with no challenge twice. `distinct` spares that search where the challenges are as before.
fn readings(mut capture: Capture, distinct: &mut Option<Challenges>) -> puf_core::Result<Vec<Capture>> {
    if capture.share(distinct.as_ref()) {
        return Ok(vec![capture]);
    }
    let readings = capture.without_repeated_rows()?;
    distinct.clone_from(&readings[0].challenges);
    Ok(readings)
}

impl Notes {
    pub fn add(&mut self, path: &Path, file: &Loaded, device: &Device) {
        /// Every file of a device may skip the same title.
        const MOST_LISTED: usize = 24;
        // Text has no metadata, but its seal tells what wrote it.
        let is_sealed = || puf_save::sealed_kind(path).is_some_and(|kind| kind == puf_io::SIMULATED_CRPS);
        let is_first = !std::mem::replace(&mut self.has_file, true);
        self.is_simulated |= puf_io::is_simulated(&file.metadata) || is_first && is_sealed();
        let Some(layout) = &file.layout else { return };
        let place = if device.sources.len() > 1 { format!("in {}, ", path.display()) } else { String::new() };
        for part in layout.skipped.iter().filter(|_| device.column.is_none_or(|column| column == 0)) {
            if self.skipped.len() < MOST_LISTED && !self.skipped.iter().any(|earlier| earlier.ends_with(part)) {
                self.skipped.push(format!("{place}{part}"));
            }
        }
        for suspect in crate::suspects_of(layout) {
            if !self.suspects.contains(&suspect) {
                self.suspects.push(suspect);
            }
        }
    }
}

/// The majority that readings are held against.
struct Enrolment<'a> {
    capture: &'a Capture,
    majority: Bits,
    unstable: Bits,
    id_bits: usize,
}

/// The bits in which a reading of 1 is an error, and those in which a reading of 0 is. `None` if that is unknown.
type Errors = Option<[Bits; 2]>;

impl<'a> Enrolment<'a> {
    fn new(capture: &'a Capture, id_bits: Option<usize>) -> Result<Self, puf_metrics::Error> {
        let majority = capture::cells(&capture.responses)?;
        let id_bits = id_bits.unwrap_or(majority.len().min(puf_metrics::USUAL_ID_BITS));
        puf_core::Error::check_range("the bits of an ID", id_bits, 1..=majority.len().min(puf_metrics::MAX_ID_BITS))?;
        Ok(Self { capture, unstable: Bits::repeat(false, majority.len()), majority, id_bits })
    }

    /// A reading that is part of the majority is held against that of the others, so that it does not vote for itself.
    fn errors(&self, is_part: bool) -> Result<Errors, puf_metrics::Error> {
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
        let if_one = where_counts(responses, |ones, zeros, row| outvoted(ones, zeros, row))?;
        Ok(Some([if_one, where_counts(responses, |ones, zeros, row| outvoted(zeros, ones, row))?]))
    }

    /// The figures of one condition, whose readings are `pooled`.
    fn conclude(
        &mut self,
        tally: Tally,
        pooled: &Capture,
        is_enrolment: bool,
    ) -> Result<AtCondition, puf_metrics::Error> {
        let aligned = (!is_enrolment).then(|| pooled.in_rows_of(self.capture)).transpose()?;
        let (responses, present) =
            aligned.as_ref().map_or((&pooled.responses, None), |(own, present)| (&**own, present.as_ref()));
        let mut unstable = where_counts(responses, |ones, zeros, _| (ones > 0) & (zeros > 0))?;
        unstable |= capture::cells(responses)? ^ &self.majority;
        if let Some(present) = present {
            unstable &= by_cell(present, responses);
        }
        self.unstable |= unstable;

        let output = |responses: &Responses| responses.final_bit().map(|bit| responses.bit(bit)).transpose();
        let rows = present.map(|present| present.iter_ones().collect::<Vec<_>>());
        let common = |responses: &Responses| {
            let responses = output(responses)?.unwrap_or_else(|| responses.clone());
            rows.as_ref().map(|rows| responses.select(rows.iter().copied())).unwrap_or(Ok(responses))
        };
        let mut reliability = None;
        if !is_enrolment && rows.as_ref().is_none_or(|rows| !rows.is_empty()) {
            reliability =
                Some(puf_metrics::accuracy(&common(&self.capture.responses.majority())?, &common(responses)?)?);
        }
        let uniformity = puf_metrics::uniformity(output(&pooled.responses)?.as_ref().unwrap_or(&pooled.responses))?;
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
struct Tally {
    distances: Distances,
    farthest: String,
    ids: IdErrors,
    is_dealt: bool,
}

impl Tally {
    fn new(enrolment: &Enrolment) -> Self {
        let (distances, ids) = (Distances::new(enrolment.majority.len()), IdErrors::new(enrolment.id_bits));
        Self { distances, farthest: String::new(), ids, is_dealt: false }
    }

    fn add(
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
            for (word, (if_one, if_zero)) in wrong.as_raw_mut_slice().iter_mut().zip(masks) {
                *word = *word & if_one | !*word & if_zero;
            }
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
