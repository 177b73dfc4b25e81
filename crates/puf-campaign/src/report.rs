//! The figures of a campaign.

use std::fmt;

use puf_core::Bits;
use puf_metrics::{Authentication, Comparison, DeviceMetrics, Distances, Entropy, Estimate, Share};
use serde::Serialize;

use crate::{Outline, names};

/// The figures of a PUF paper. Shares run from 0 to 1, and what the data cannot show is `None`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Metrics {
    /// How the files were grouped.
    pub grouping: Outline,
    /// What speaks against that grouping.
    pub doubts: Vec<Doubt>,
    /// The condition that the others are compared with.
    pub reference_condition: String,
    /// Each device's share of ones at the reference condition.
    pub uniformity: Vec<f64>,
    /// Each device's reliability at the reference condition.
    pub reliability: Vec<Option<f64>>,
    /// The mean inter-device Hamming distance.
    pub uniqueness: Option<f64>,
    /// The mean min-entropy of one bit across the devices.
    pub min_entropy: Option<f64>,
    /// The devices, in full.
    pub devices: Vec<DeviceReport>,
    /// The conditions, in full.
    pub conditions: Vec<ConditionReport>,
    /// The devices compared, at the reference condition.
    pub comparison: Option<Comparison>,
    /// Why several devices have no comparison.
    pub not_compared: Option<String>,
    /// The Hamming distances within and between devices.
    pub hamming: Hamming,
    /// The entropy of the bits across the devices.
    pub entropy: Option<Entropy>,
    /// Pearson's r between each bit and the one 1, 2, 3 and more places on, over all devices.
    pub neighbour_correlation: Vec<Estimate>,
    /// The error rates of IDs. It takes two devices, and repeated readings.
    pub authentication: Option<Authentication>,
    /// The bits in an ID.
    pub id_bits: usize,
    /// The failure rate that [`ConditionReport::errors_to_correct`] is for.
    pub failure_rate: f64,
}

/// One device's figures.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DeviceReport {
    /// A short name.
    pub name: String,
    /// Its file if it is one, and else its name.
    pub file: String,
    /// The response bit, if each is a device.
    pub column: Option<usize>,
    /// Whether a file of it is labelled as simulated.
    pub simulated: bool,
    /// The parts of its files that gave no responses, in words.
    pub skipped: Vec<String>,
    /// At the reference condition.
    #[serde(flatten)]
    pub metrics: DeviceMetrics,
    /// The most readings of a challenge under each condition.
    pub readings: Vec<u32>,
    /// Its reliability under each condition.
    pub reliability_by_condition: Vec<Option<f64>>,
    /// The bits that never changed, under any condition.
    pub stable_bits: Option<StableBits>,
}

/// The bits that are the same in all of a device's readings. More readings find fewer.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StableBits {
    /// Their number.
    pub count: u64,
    /// Their share of all bits.
    pub share: Share,
    /// A 1 for each, in the order of the first reading, row after row.
    #[serde(skip)]
    pub mask: Bits,
}

/// The figures of one condition, over the devices that have it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ConditionReport {
    /// Its name.
    pub name: String,
    /// The devices that were measured under it.
    pub devices: usize,
    /// Their mean share of ones.
    pub uniformity: f64,
    /// Their mean agreement with their majority at the reference condition.
    pub reliability: Option<f64>,
    /// 1 minus that. With several devices the interval covers the choice of devices, and else that of challenges.
    pub bit_error_rate: Option<Estimate>,
    /// The reliability of the worst device.
    pub worst_reliability: Option<f64>,
    /// The distance of each reading from its device's majority.
    pub intra: Option<Distances>,
    /// The errors in one ID that a code must correct under this condition.
    pub errors_to_correct: Option<usize>,
}

/// Hamming distances, as shares of the bits.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hamming {
    /// Of each reading from its device's majority, under all conditions.
    pub intra: Option<Distances>,
    /// The device, the condition and the file of the farthest reading.
    pub farthest_reading: Option<[String; 3]>,
    /// Of each two devices' majorities.
    pub inter: Option<Distances>,
    /// The two devices that differ the least.
    pub closest_devices: Option<[String; 2]>,
    /// Whether some files hold counts, whose single readings are unknown and were drawn at random to fit them.
    pub from_counts: bool,
}

/// A sign that the files are not grouped as they should be.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Doubt {
    /// Devices that are near copies of another.
    NearCopies {
        /// Their names.
        devices: Vec<String>,
    },
    /// Devices with a reading that is as far from their majority as another device's would be.
    StrayReadings {
        /// The file of each one's farthest reading.
        files: Vec<String>,
    },
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NearCopies { devices } => write!(
                f,
                "{} are near copies: either they are readings of one device, or the design hardly tells devices apart",
                names::listing(devices.iter())
            ),
            Self::StrayReadings { files } => write!(
                f,
                "a reading in {} is unlike the others of its device: it may be of another, or a failed capture",
                names::listing(files.iter())
            ),
        }
    }
}
