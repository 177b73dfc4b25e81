//! All the metrics of one or more devices, from their CRP sets.

use puf_core::{Challenges, CrpSet, Responses, ndarray::Array2};
use serde::Serialize;

use crate::{
    Aliasing, Error, Matcher, Result, Share, Suspect, accuracy, bit_aliasing, device, distances, likeness, population,
    share::Sample, suspect, suspects_in,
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
    /// Pearson's r of the same pairs, over all their response bits. Unlike a distance, it allows for bias.
    pub correlations: Option<Vec<Vec<f64>>>,
}

/// One device's responses, with their challenges if those are known.
#[derive(Debug, Clone, Copy)]
pub struct Capture<'a> {
    /// The challenge of each row.
    pub challenges: Option<&'a Challenges>,
    /// The responses.
    pub responses: &'a Responses,
}

impl<'a> From<&'a CrpSet> for Capture<'a> {
    fn from(set: &'a CrpSet) -> Self {
        Self { challenges: Some(set.challenges()), responses: set.responses() }
    }
}

impl<'a> From<&'a Responses> for Capture<'a> {
    fn from(responses: &'a Responses) -> Self {
        Self { challenges: None, responses }
    }
}

impl Capture<'_> {
    pub(crate) fn set(self) -> Result<Option<CrpSet>> {
        Ok(self.challenges.map(|challenges| CrpSet::new(challenges.clone(), self.responses.clone())).transpose()?)
    }
}

/// Measures devices one at a time, and keeps what it takes to compare them.
#[derive(Debug, Clone, Default)]
pub struct Survey {
    matcher: Matcher,
    /// The votes of the devices that came without challenges.
    by_row: Vec<Responses>,
    final_bits: Vec<Option<usize>>,
}

impl Survey {
    /// Measures one more device: a [`CrpSet`], or [`Responses`] alone. Rows with the same challenge count as repeats.
    /// With a `reference`, such as a capture at enrolment, reliability is the agreement with that.
    ///
    /// # Errors
    ///
    /// If the responses are real values or empty, or do not fit the first device or the reference.
    pub fn add<'a>(&mut self, device: impl Into<Capture<'a>>, reference: Option<Capture>) -> Result<DeviceMetrics> {
        let device = device.into();
        device.responses.bits()?;
        let set = device.set()?;
        let merged = set.as_ref().map(|set| self.matcher.merge(set)).transpose()?;
        let (responses, final_bit) =
            (merged.as_deref().map_or(device.responses, CrpSet::responses), device.responses.final_bit());
        if self.final_bits.first().is_some_and(|&first| first != final_bit) && responses.width() > 1 {
            return Err(Error::FinalBits);
        }
        let against =
            |reference, readings| accuracy::correct(reference, readings).map(|hits| (Sample::of(readings), hits));
        let paired;
        let agreement = match (reference, reference.map(Capture::set).transpose()?.flatten(), &merged) {
            (None, ..) => responses.counts().map(device::agreement),
            (_, Some(reference), Some(merged)) => {
                paired = Matcher::pair(&reference, merged)?;
                Some(against(&paired[0], &paired[1])?)
            }
            (Some(reference), None, None) if reference.responses.len() == responses.len() => {
                Some(against(reference.responses, responses)?)
            }
            _ => return Err(Error::Unaligned),
        };
        let metrics = DeviceMetrics {
            final_bit,
            uniformity: Measured::new((Sample::of(responses), device::ones(responses)?), final_bit)?,
            reliability: agreement.map(|agreement| Measured::new(agreement, final_bit)).transpose()?,
            suspects: match set.as_ref().zip(merged.as_ref()) {
                Some((set, merged)) => suspects_in(set, merged),
                None => suspect::of_responses(responses),
            },
        };
        match &merged {
            Some(merged) => {
                self.matcher.add_merged(&CrpSet::new(merged.challenges().clone(), responses.majority())?)?
            }
            None => self.by_row.push(responses.majority()),
        }
        self.final_bits.push(final_bit);
        Ok(metrics)
    }

    /// Each device's votes on the challenges that all of them answered, in the order of the first.
    ///
    /// # Errors
    ///
    /// If there is no device, or their rows cannot be matched.
    pub fn aligned(&self) -> Result<Vec<Responses>> {
        self.matcher.clone().or_by_row(self.by_row.clone(), self.final_bits.len())
    }

    /// Compares the devices. It takes two, and a challenge that all of them answered. Responses alone are compared row
    /// by row.
    ///
    /// # Errors
    ///
    /// If there are fewer than two devices, or their rows cannot be matched.
    pub fn compare(self) -> Result<Comparison> {
        let mut devices = self.matcher.or_by_row(self.by_row, self.final_bits.len())?;
        let final_bit = self.final_bits[0];
        let uniqueness = Measured::new(population::mean_distances(&devices)?, final_bit)?;
        if let Some(bit) = final_bit {
            devices = devices.iter().map(|device| device.bit(bit)).collect::<Result<Vec<Responses>, _>>()?;
        }
        let matrix = (devices.len() <= MAX_DEVICES_FOR_DISTANCES).then(|| distances(&devices)).transpose()?;
        let ones = devices.iter().map(|votes| Ok(device::uniformity(votes)?.estimate)).collect::<Result<Vec<_>>>()?;
        let correlations = matrix.as_ref().map(|matrix| {
            Array2::from_shape_fn(matrix.dim(), |(a, b)| likeness::of_bits(matrix[[a, b]], ones[a], ones[b]))
        });
        let [distances, correlations] = [matrix, correlations]
            .map(|matrix| matrix.map(|matrix| matrix.rows().into_iter().map(|row| row.to_vec()).collect()));
        Ok(Comparison { uniqueness, aliasing: bit_aliasing(&devices)?, distances, correlations })
    }
}
