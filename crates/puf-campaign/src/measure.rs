//! All the figures of a campaign, in one pass over its files.

use std::path::PathBuf;

use puf_core::{Challenges, Responses};
use puf_io::{Remedy, Setting};
use puf_metrics::{Authentication, Entropy, ErrorModel, IdErrors, Share, Survey, Suspect};
use rayon::prelude::*;

use crate::{
    Campaign, Capture, Device, DeviceReport, Doubt, Error, Metrics, Result, Source, StableBits, capture, names,
    pool::Spare,
    population,
    summary::{condition_report, strays, within_devices},
    task::{AtCondition, Measured, Notes, Task},
};

/// Devices with more bits are measured one at a time, since their counts take 8 bytes a bit.
const MOST_BITS_SIDE_BY_SIDE: usize = 1 << 23;

/// A capture that a device is held against, such as one at enrolment.
#[derive(Debug, Clone, PartialEq)]
pub enum Reference {
    /// A file, which is read like the campaign's own.
    File(PathBuf),
    /// A capture in memory.
    Capture(Capture),
}

/// What to measure a campaign against.
#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    /// The condition that the others are compared with. By default the nominal one, or the one nearest to 25 °C.
    pub reference_condition: Option<String>,
    /// For each device, a capture that takes the place of its majority at the reference condition.
    pub references: Vec<Reference>,
    /// The bits in an ID. By default 128, or all that a response has.
    pub id_bits: Option<usize>,
    /// How often a key may fail to be reconstructed.
    pub failure_rate: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { reference_condition: None, references: Vec::new(), id_bits: None, failure_rate: 1e-6 }
    }
}

/// What is kept of the devices so far.
#[derive(Default)]
struct Gathered {
    survey: Survey,
    devices: Vec<DeviceReport>,
    /// For each device and condition.
    conditions: Vec<Vec<Option<AtCondition>>>,
    /// For each device, the bits of a response.
    bits: Vec<usize>,
    id_bits: Option<usize>,
    distinct: Option<Challenges>,
}

impl Campaign {
    /// Measures every device, and compares them. Memory grows with the devices, but not with their readings.
    ///
    /// # Errors
    ///
    /// If a file is refused, the responses are [real values](Self::measure_real), the readings do not fit one another,
    /// or files that were taken for devices prove to be groups of near copies.
    pub fn measure(&self, settings: &Settings) -> Result<Metrics> {
        let reference = self.reference_condition(settings.reference_condition.as_deref())?;
        puf_core::Error::check_range("the failure rate", settings.failure_rate, 1e-100..=0.5)
            .map_err(|error| Error::grouping(error.to_string(), []))?;
        let enrolled = self.references(settings)?;
        let mut all = Gathered { id_bits: settings.id_bits, ..Gathered::default() };
        let spare = Spare::default();
        while all.devices.len() < self.devices.len() {
            let is_small = all.bits.first().is_some_and(|&bits| bits <= MOST_BITS_SIDE_BY_SIDE);
            let at_once = if is_small { 2 * rayon::current_num_threads() } else { 1 };
            let batch = all.devices.len()..self.devices.len().min(all.devices.len() + at_once);
            let task = |index: usize| {
                let (device, enrolled) = (&self.devices[index], enrolled.get(index).map(|(capture, _)| capture));
                Task {
                    campaign: self,
                    device,
                    reference,
                    enrolled,
                    distinct: all.distinct.as_ref(),
                    id_bits: settings.id_bits,
                    spare: &spare,
                }
                .run()
            };
            let measured: Vec<_> = batch.clone().into_par_iter().map(task).collect();
            for (index, measured) in batch.zip(measured) {
                spare.keep(all.add(&self.devices[index], measured?, enrolled.get(index))?);
            }
        }
        self.conclude(all, reference, settings)
    }

    /// The capture that each device is held against, with what its file skipped; or none at all.
    pub(crate) fn references(&self, settings: &Settings) -> Result<Vec<(Capture, Vec<String>)>> {
        let mut references = Vec::new();
        for reference in &settings.references {
            let file = match reference {
                Reference::File(path) => {
                    crate::open::check_own_responses(&self.options)?;
                    self.load(path)?
                }
                Reference::Capture(capture) => {
                    crate::split::in_memory(Source::new("the reference", capture.clone()), &self.grouping)?
                }
            };
            let skipped =
                file.layout.iter().flat_map(|layout| &layout.skipped).map(|part| format!("in the reference, {part}"));
            let mut skipped: Vec<_> = skipped.collect();
            references.extend(file.pieces.into_iter().map(|piece| (piece.capture, std::mem::take(&mut skipped))));
        }
        let (devices, given) = (self.devices.len(), references.len());
        if given != 0 && given != devices {
            return Err(Error::grouping(
                format!("give one reference for each of the {devices} devices, not {given}"),
                [],
            ));
        }
        Ok(references)
    }

    fn conclude(&self, all: Gathered, reference: &str, settings: &Settings) -> Result<Metrics> {
        let Gathered { survey, mut devices, mut conditions, bits, id_bits, .. } = all;
        let id_bits = id_bits.unwrap_or(1);
        let at_reference = self.outline.conditions.iter().position(|name| name == reference).unwrap_or(0);
        for (device, conditions) in devices.iter_mut().zip(&mut conditions) {
            let own = device.metrics.reliability.as_ref().map(|measured| measured.overall);
            conditions[at_reference].iter_mut().for_each(|at| at.reliability = own);
            let estimate = |at: &Option<AtCondition>| Some(at.as_ref()?.reliability?.estimate);
            device.reliability_by_condition = conditions.iter().map(estimate).collect();
        }
        let (mut reports, mut genuine, mut genuine_ids) = (Vec::new(), ErrorModel::default(), IdErrors::new(id_bits));
        for (index, name) in self.outline.conditions.iter().enumerate() {
            let under: Vec<_> = conditions.iter().filter_map(|device| device[index].as_ref()).collect();
            let (report, model) = condition_report(name, &under, bits[0], id_bits, settings.failure_rate);
            under.iter().for_each(|at| genuine_ids.merge(&at.ids));
            genuine.extend(model, report.intra.as_ref().map_or(1, |intra| intra.count) as f64);
            reports.push(report);
        }
        let mut hamming = within_devices(&devices, &conditions, &reports);
        let mut doubts = Vec::from_iter(strays(&conditions));

        let named = Error::of::<puf_metrics::Error>("the devices");
        let (aligned, not_compared) = match survey.aligned() {
            Err(error @ (puf_metrics::Error::NoCommonChallenges | puf_metrics::Error::Unaligned)) => {
                (Vec::new(), Some(error.to_string()))
            }
            aligned => (aligned.map_err(&named)?, None),
        };
        let cells: Vec<_> =
            aligned.iter().map(capture::cells).collect::<Result<_, _>>().map_err(|error| named(error.into()))?;
        let (mut comparison, mut entropy, mut authentication) = (None, None, None);
        if cells.len() > 1 {
            let pairs = population::compare(&cells, id_bits);
            let copies: Vec<_> = devices
                .iter()
                .zip(&pairs.has_copy)
                .filter(|(_, has)| **has)
                .map(|(device, _)| device.name.clone())
                .collect();
            if self.is_assumed && pairs.is_clustered {
                return Err(self.clustered(&copies));
            }
            doubts.extend((!copies.is_empty()).then_some(Doubt::NearCopies { devices: copies }));
            let impostor = ErrorModel::of(&pairs.all, cells[0].len());
            authentication = Authentication::new(&genuine, &impostor, &genuine_ids, &pairs.ids);
            hamming.closest_devices = Some(pairs.closest.map(|device| devices[device].name.clone()));
            hamming.inter = Some(pairs.distances);
            entropy = Some(Entropy::of(&cells).map_err(&named)?);
            comparison = Some(survey.compare().map_err(&named)?);
        }
        Ok(Metrics {
            grouping: self.outline.clone(),
            doubts,
            reference_condition: reference.into(),
            uniformity: devices.iter().map(|device| device.metrics.uniformity.overall.estimate).collect(),
            reliability: devices.iter().map(|device| device.reliability_by_condition[at_reference]).collect(),
            uniqueness: comparison.as_ref().map(|comparison| comparison.uniqueness.overall.estimate),
            min_entropy: entropy.as_ref().map(|entropy| entropy.min.estimate),
            devices,
            conditions: reports,
            comparison,
            not_compared,
            hamming,
            entropy,
            neighbour_correlation: puf_metrics::neighbour_correlation(&cells),
            authentication,
            id_bits,
            failure_rate: settings.failure_rate,
        })
    }

    fn clustered(&self, files: &[String]) -> Error {
        let depth = self.devices[0].name.split(' ').count().min(self.devices[0].sources[0].path.iter().count());
        let is_flat = self
            .devices
            .iter()
            .all(|device| device.sources[0].path.parent() == self.devices[0].sources[0].path.parent());
        let each = if is_flat { "{device}".into() } else { vec!["{device}"; depth.max(2)].join("/") };
        let remedies = [
            Remedy::give(Setting::Pattern).when("their names tell the devices apart, as {device}_{reading}.txt would"),
            Remedy::give(Setting::Pattern).value(each).when("each file is a device after all"),
        ];
        let cause = format!(
            "the files {} fall into groups of near copies, like readings of a few devices",
            names::listing(files.iter())
        );
        Error::grouping(cause, remedies)
    }
}

impl Gathered {
    /// Gives back the device's responses, which are no longer needed.
    fn add(
        &mut self,
        device: &Device,
        measured: Measured,
        enrolled: Option<&(Capture, Vec<String>)>,
    ) -> Result<Responses> {
        let Measured {
            reference,
            conditions,
            stable,
            id_bits,
            notes: Notes { mut skipped, suspects, is_simulated, .. },
        } = measured;
        let file = device.origin();
        let mut metrics =
            self.survey.add(&reference, enrolled.map(|(capture, _)| capture.into())).map_err(Error::of(&file))?;
        if self.devices.is_empty()
            && !metrics.suspects.iter().any(|suspect| matches!(suspect, Suspect::Duplicates { .. }))
        {
            self.distinct.clone_from(&reference.challenges);
        }
        metrics.suspects.extend(suspects);
        skipped.extend(enrolled.iter().flat_map(|(_, skipped)| skipped.iter().cloned()));
        let stable_bits = |mask: puf_core::Bits| {
            let count = mask.count_ones() as u64;
            Share::new(count, mask.len() as u64).map(|share| StableBits { count, share, mask })
        };
        self.devices.push(DeviceReport {
            name: device.name.clone(),
            column: device.column,
            simulated: is_simulated,
            skipped,
            metrics,
            readings: conditions.iter().map(|at| at.as_ref().map_or(0, |at| at.readings)).collect(),
            reliability_by_condition: Vec::new(),
            stable_bits: stable.map(stable_bits).transpose().map_err(Error::of(&file))?,
            file,
        });
        self.bits.push(reference.responses.len() * capture::outputs(&reference.responses).len());
        self.id_bits.get_or_insert(id_bits);
        self.conditions.push(conditions);
        Ok(reference.responses)
    }
}
