//! A campaign whose responses are real values.

use puf_io::{Remedy, Setting};
use puf_metrics::{Estimate, RealMetrics, RealSurvey};
use serde::Serialize;

use crate::{Campaign, Error, Outline, Result, Settings, task::Notes};

/// The metrics of real-valued responses. It has the first keys of [`Metrics`](crate::Metrics) too, as nulls.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RealReport {
    /// How the files were grouped.
    pub grouping: Outline,
    uniformity: Vec<()>,
    reliability: Vec<()>,
    uniqueness: (),
    /// The mean correlation of two devices.
    pub correlation: Option<Estimate>,
    /// The devices.
    pub devices: Vec<RealDevice>,
    /// Why several devices have no correlation.
    pub not_compared: Option<String>,
}

/// One device of a [`RealReport`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RealDevice {
    /// Its file if it is one, and else its name.
    pub file: String,
    /// The parts of its file that gave no responses, in words.
    pub skipped: Vec<String>,
    /// Its figures.
    #[serde(flatten)]
    pub metrics: RealMetrics,
}

impl Campaign {
    /// Measures devices whose responses are [real values](Self::is_real), each from one capture.
    ///
    /// # Errors
    ///
    /// If a file is refused or holds bits, or a device has several captures.
    pub fn measure_real(&self, settings: &Settings) -> Result<RealReport> {
        let enrolled = self.references(settings)?;
        let (mut survey, mut devices) = (RealSurvey::default(), Vec::new());
        for (index, device) in self.devices.iter().enumerate() {
            let (mut notes, mut captures) = (Notes::default(), Vec::new());
            self.for_each_capture(device, &device.sources[0].condition, |path, file, capture| {
                notes.add(path, file, device);
                captures.push(capture);
                Ok(())
            })?;
            let ([capture], [_]) = (&captures[..], &device.sources[..]) else {
                let remedies = [crate::doubts::by_pairs(), Remedy::give(Setting::Threshold).when("they are voltages")];
                return Err(Error::grouping(
                    format!("{}: several readings of real values are compared as bits", device.name),
                    remedies,
                ));
            };
            let (file, reference) = (device.origin(), enrolled.get(index));
            let mut metrics =
                survey.add(capture, reference.map(|(capture, _)| capture.into())).map_err(Error::of(&file))?;
            metrics.suspects.extend(notes.suspects);
            notes.skipped.extend(reference.iter().flat_map(|(_, skipped)| skipped.iter().cloned()));
            devices.push(RealDevice { file, skipped: notes.skipped, metrics });
        }
        let (correlation, not_compared) = match survey.compare() {
            Err(puf_metrics::Error::TooFewDevices(_)) => (None, None),
            Err(error @ (puf_metrics::Error::NoCommonChallenges | puf_metrics::Error::Unaligned)) => {
                (None, Some(error.to_string()))
            }
            correlation => (Some(correlation.map_err(Error::of("the devices"))?), None),
        };
        let (grouping, none) = (self.outline.clone(), vec![(); devices.len()]);
        Ok(RealReport {
            grouping,
            uniformity: none.clone(),
            reliability: none,
            uniqueness: (),
            correlation,
            devices,
            not_compared,
        })
    }
}
