//! The metrics of devices that answer with bits.

use std::fmt;

use puf_metrics::{Comparison, DeviceMetrics, Measured, Survey};
use serde::Serialize;

use super::{Device, compared};
use crate::{Result, error::within, text::percent};

/// Longer lists of bits or of distances are in the JSON alone.
const MOST_LISTED: usize = 16;

/// The metrics of each device, and their comparison.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct BitMetrics {
    /// The share of ones of each device.
    pub uniformity: Vec<f64>,
    /// The reliability of each, if it has repeated readings or a reference.
    pub reliability: Vec<Option<f64>>,
    /// The mean inter-device Hamming distance.
    pub uniqueness: Option<f64>,
    /// The figures of each device, with their intervals.
    pub devices: Vec<BitDevice>,
    /// Those of the devices together.
    pub comparison: Option<Comparison>,
    /// Why several devices have no comparison.
    pub not_compared: Option<String>,
}

/// The metrics of one device.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct BitDevice {
    /// Its file, or the name that it was given.
    pub file: String,
    /// The response bit, if each is a device.
    pub column: Option<usize>,
    /// The parts of the file that were passed over.
    pub skipped: Vec<String>,
    /// The figures.
    #[serde(flatten)]
    pub metrics: DeviceMetrics,
}

pub(super) fn report(captures: impl Iterator<Item = Result<Device>>, columns_as_devices: bool) -> Result<BitMetrics> {
    let (mut survey, mut devices) = (Survey::default(), Vec::new());
    for device in captures {
        let device = device?;
        let (own, reference) = device.captures();
        let measured = within(&device.own.name, || match columns_as_devices {
            true => Ok(survey.add_columns(own, reference)?),
            false => Ok(vec![survey.add(own, reference)?]),
        })?;
        let mut skipped = device.skipped();
        for (column, mut metrics) in measured.into_iter().enumerate() {
            metrics.suspects.extend(device.own.file_suspects());
            let (file, column) = (device.own.name.clone(), columns_as_devices.then_some(column));
            devices.push(BitDevice { file, column, skipped: std::mem::take(&mut skipped), metrics });
        }
    }
    let (comparison, not_compared) = compared(survey.compare())?;
    let estimate = |measured: &Measured| measured.overall.estimate;
    Ok(BitMetrics {
        uniformity: devices.iter().map(|device| estimate(&device.metrics.uniformity)).collect(),
        reliability: devices.iter().map(|device| device.metrics.reliability.as_ref().map(estimate)).collect(),
        uniqueness: comparison.as_ref().map(|comparison| estimate(&comparison.uniqueness)),
        devices,
        comparison,
        not_compared,
    })
}

fn show(f: &mut fmt::Formatter<'_>, name: &str, measured: &Measured) -> fmt::Result {
    writeln!(f, "  {name:<12} {} over {} challenges", measured.overall, measured.overall.count)?;
    let bits: Vec<_> = measured.by_bit.iter().map(|share| percent(share.estimate)).collect();
    match bits.len() {
        1 => Ok(()),
        ..=MOST_LISTED => writeln!(f, "    by bit     {}", bits.join(" ")),
        _ => writeln!(f, "    by bit     {} .. (the JSON has all)", bits[..MOST_LISTED].join(" ")),
    }
}

fn show_pairs(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    pairs: &Option<Vec<Vec<f64>>>,
    cell: fn(f64) -> String,
) -> fmt::Result {
    for (index, row) in pairs.iter().filter(|rows| rows.len() <= MOST_LISTED).flatten().enumerate() {
        let cells: Vec<_> = row.iter().map(|&value| format!("{:>7}", cell(value))).collect();
        writeln!(f, "  {:<11}{}", if index == 0 { name } else { "" }, cells.join(" "))?;
    }
    Ok(())
}

impl fmt::Display for BitMetrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for BitDevice { file, column, skipped, metrics } in &self.devices {
            let of_bit = metrics.final_bit.map_or(String::new(), |bit| format!(" (final response: bit {bit})"));
            let of_column = column.map_or(String::new(), |column| format!(", response bit {column}"));
            writeln!(f, "{file}{of_column}{of_bit}")?;
            show(f, "Uniformity", &metrics.uniformity)?;
            match &metrics.reliability {
                Some(reliability) => show(f, "Reliability", reliability)?,
                None => writeln!(f, "  Reliability  unknown: no challenge was read twice")?,
            }
            skipped.iter().try_for_each(|part| writeln!(f, "  Skipped      {part}"))?;
            metrics.suspects.iter().try_for_each(|suspect| writeln!(f, "  Suspect      {suspect}"))?;
        }
        self.not_compared.iter().try_for_each(|why| writeln!(f, "No uniqueness: {why}"))?;
        if let Some(comparison) = &self.comparison {
            writeln!(f, "{} devices, on the challenges that all answered", self.devices.len())?;
            show(f, "Uniqueness", &comparison.uniqueness)?;
            writeln!(f, "  Same on all  {}", comparison.aliasing.unanimous)?;
            show_pairs(f, "Distances", &comparison.distances, percent)?;
            show_pairs(f, "Correlation", &comparison.correlations, |r| format!("{r:.3}"))?;
        }
        writeln!(f, "Ranges are 95% confidence intervals.")
    }
}
