//! Measuring one device, a file at a time.

use std::path::Path;

use puf_core::{Bits, Challenges};
use puf_metrics::{Distances, IdErrors, Share, Suspect};

use crate::{
    Campaign, Capture, Device, Error, Result,
    capture::is_same,
    enrolment::{Enrolment, Tally},
    pool::{Pool, Spare},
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
    pub spare: &'a Spare,
}

impl Task<'_> {
    pub fn run(&self) -> Result<Measured> {
        let named = || Error::of::<puf_metrics::Error>(&self.device.name);
        let (mut pool, mut notes, mut only) = (Pool::reusing(self.spare), Notes::default(), Vec::new());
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
            let (mut tally, mut pool) = (Tally::new(&enrolment), Pool::reusing(self.spare));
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
            own.into_iter().for_each(|own| self.spare.keep(own.responses));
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
        for suspect in crate::source::suspects_of(layout) {
            if !self.suspects.contains(&suspect) {
                self.suspects.push(suspect);
            }
        }
    }
}
