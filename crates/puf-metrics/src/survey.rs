//! All the metrics of one or more devices, from their CRP sets.

use puf_core::{CrpSet, Responses};
use serde::Serialize;

use crate::{
    Aliasing, Error, Matcher, Result, Share, Suspect, accuracy, bit_aliasing, device, distances, population,
    share::Sample, suspects,
};

/// Above this many devices a survey leaves out the distances, whose time and size are quadratic.
const MAX_DEVICES_FOR_DISTANCES: usize = 256;

/// One metric of a device or a population.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Measured {
    /// For the final response bit if one is named, since the others are inner signals; else for all bits together.
    pub overall: Share,
    /// For each response bit.
    pub by_bit: Vec<Share>,
}

impl Measured {
    fn new((sample, hits): (Sample, Vec<f64>), final_bit: Option<usize>) -> Result<Self> {
        let overall = sample.pooled(final_bit.map_or(&hits[..], |bit| &hits[bit..=bit]))?;
        Ok(Self { overall, by_bit: sample.by_bit(&hits)? })
    }
}

/// The metrics of one device, over all its challenges.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DeviceMetrics {
    /// The response bit that is the device's output, if one is named.
    pub final_bit: Option<usize>,
    /// See [`uniformity`](crate::uniformity).
    pub uniformity: Measured,
    /// Against the reference if there is one; else see [`reliability`](crate::reliability).
    pub reliability: Option<Measured>,
    /// What looks wrong with the capture.
    pub suspects: Vec<Suspect>,
}

/// The devices compared, on the challenges that all of them answered.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// See [`uniqueness`](crate::uniqueness).
    pub uniqueness: Measured,
    /// Of the final response bit alone, if one is named.
    pub aliasing: Aliasing,
    /// The rows of [`distances`], of the final response bit alone if one is named. `None` above 256 devices.
    pub distances: Option<Vec<Vec<f64>>>,
}

/// Measures devices one at a time, and keeps what it takes to compare them.
#[derive(Debug, Clone, Default)]
pub struct Survey {
    matcher: Matcher,
    final_bits: Vec<Option<usize>>,
}

impl Survey {
    /// Measures one more device. Rows with the same challenge count as repeats. With a `reference`, such as a capture
    /// at enrolment, reliability is the agreement with that.
    pub fn add(&mut self, set: &CrpSet, reference: Option<&CrpSet>) -> Result<DeviceMetrics> {
        let merged = self.matcher.merge(set)?;
        let (responses, final_bit) = (merged.responses(), set.responses().final_bit());
        if self.final_bits.first().is_some_and(|&first| first != final_bit) && responses.width() > 1 {
            return Err(Error::FinalBits);
        }
        let agreement = match reference.map(|reference| Matcher::pair(reference, &merged)).transpose()? {
            Some([reference, readings]) => Some((Sample::of(&readings), accuracy::correct(&reference, &readings)?)),
            None => responses.counts().map(device::agreement),
        };
        let metrics = DeviceMetrics {
            final_bit,
            uniformity: Measured::new((Sample::of(responses), device::ones(responses)), final_bit)?,
            reliability: agreement.map(|agreement| Measured::new(agreement, final_bit)).transpose()?,
            suspects: suspects(&merged, set.len()),
        };
        self.matcher.add_merged(&CrpSet::new(merged.challenges().clone(), responses.majority())?)?;
        self.final_bits.push(final_bit);
        Ok(metrics)
    }

    /// Compares the devices. It takes two, and a challenge that all of them answered.
    pub fn compare(self) -> Result<Comparison> {
        let mut devices = self.matcher.finish()?;
        let final_bit = self.final_bits[0];
        let uniqueness = Measured::new(population::mean_distances(&devices)?, final_bit)?;
        if let Some(bit) = final_bit {
            devices = devices.iter().map(|device| device.bit(bit)).collect::<Result<Vec<Responses>, _>>()?;
        }
        let matrix = (devices.len() <= MAX_DEVICES_FOR_DISTANCES).then(|| distances(&devices)).transpose()?;
        let distances = matrix.map(|matrix| matrix.rows().into_iter().map(|row| row.to_vec()).collect());
        Ok(Comparison { uniqueness, aliasing: bit_aliasing(&devices)?, distances })
    }
}
