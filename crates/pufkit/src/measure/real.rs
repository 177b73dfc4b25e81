//! The metrics of devices that answer with real values.

use std::fmt;

use puf_metrics::{Estimate, RealMetrics, RealSurvey};
use serde::Serialize;

use super::{Device, compared};
use crate::{Result, error::within, text::spread};

/// The metrics of each device, and their comparison. Its JSON has the keys of the metrics of bits too, as nulls.
#[derive(Debug, Clone, Serialize)]
pub struct RealValueMetrics {
    uniformity: Vec<()>,
    reliability: Vec<()>,
    uniqueness: (),
    /// The mean correlation between two devices.
    pub correlation: Option<Estimate>,
    /// The figures of each device.
    pub devices: Vec<RealDevice>,
    /// Why several devices have no correlation.
    pub not_compared: Option<String>,
}

/// The metrics of one device.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct RealDevice {
    /// Its file, or the name that it was given.
    pub file: String,
    /// The parts of the file that were passed over.
    pub skipped: Vec<String>,
    /// The figures.
    #[serde(flatten)]
    pub metrics: RealMetrics,
}

pub(super) fn report(captures: impl Iterator<Item = Result<Device>>) -> Result<RealValueMetrics> {
    let (mut survey, mut devices) = (RealSurvey::default(), Vec::new());
    for device in captures {
        let device = device?;
        let (own, reference) = device.captures();
        let mut metrics = within(&device.own.name, || Ok(survey.add(own, reference)?))?;
        metrics.suspects.extend(device.own.file_suspects());
        devices.push(RealDevice { skipped: device.skipped(), file: device.own.name, metrics });
    }
    let (correlation, not_compared) = compared(survey.compare())?;
    let nulls = vec![(); devices.len()];
    Ok(RealValueMetrics {
        uniformity: nulls.clone(),
        reliability: nulls,
        uniqueness: (),
        correlation,
        devices,
        not_compared,
    })
}

impl fmt::Display for RealValueMetrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for RealDevice { file, skipped, metrics } in &self.devices {
            writeln!(f, "{file} (real values: {} a response)", metrics.by_column.len())?;
            writeln!(f, "  Values         {}", spread(metrics.spread))?;
            match metrics.repeatability {
                Some(r) => writeln!(f, "  Repeatability  {r} over {} challenges; ideally 1", r.count)?,
                None => writeln!(f, "  Repeatability  unknown: no challenge was read twice")?,
            }
            skipped.iter().try_for_each(|part| writeln!(f, "  Skipped        {part}"))?;
            metrics.suspects.iter().try_for_each(|suspect| writeln!(f, "  Suspect        {suspect}"))?;
        }
        self.not_compared.iter().try_for_each(|why| writeln!(f, "No correlation: {why}"))?;
        if let Some(r) = self.correlation {
            writeln!(f, "{} devices, on the challenges that all answered", self.devices.len())?;
            writeln!(f, "  Correlation    {r} over {} challenges; ideally 0", r.count)?;
        }
        writeln!(f, "Ranges are 95% confidence intervals. The metrics of bits take a threshold first.")
    }
}
