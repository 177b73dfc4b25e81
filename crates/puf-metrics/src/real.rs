//! The metrics of devices whose responses are real values.

use puf_core::{CrpSet, RealColumn, Responses};
use serde::Serialize;

use crate::{Capture, Error, Estimate, Matcher, Result, Suspect, correlation, likeness::pearson, suspect, suspects};

/// Where some real values lie.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Spread {
    /// Their mean.
    pub mean: f64,
    /// Their standard deviation.
    pub deviation: f64,
    /// The least.
    pub least: f64,
    /// The greatest.
    pub most: f64,
}

impl Spread {
    pub(crate) fn of<'a>(values: impl Iterator<Item = &'a f64> + Clone) -> Self {
        let start = (0.0, 0.0, f64::INFINITY, f64::NEG_INFINITY);
        let (count, sum, least, most) = values
            .clone()
            .fold(start, |(count, sum, least, most), &x| (count + 1.0, sum + x, x.min(least), x.max(most)));
        // Rounding must not give a constant column a spread.
        let mean = f64::min(sum / count, most).max(least);
        Self { mean, deviation: (values.map(|x| (x - mean).powi(2)).sum::<f64>() / count).sqrt(), least, most }
    }
}

/// The spread of each column of real values.
///
/// # Errors
///
/// If the responses are bits, or there are none.
pub fn spreads(responses: &Responses) -> Result<Vec<Spread>> {
    let columns = responses.reals().ok_or(puf_core::Error::NotReal)?;
    if responses.is_empty() { Err(Error::Empty) } else { Ok(columns.iter().map(|c| Spread::of(c.iter())).collect()) }
}

/// For each column of real values, the correlation between the first reading of a challenge and its later ones: the
/// share of the variance that is not noise. `None` if no challenge was read twice.
///
/// # Errors
///
/// If the responses are bits.
pub fn repeatability(set: &CrpSet) -> Result<Option<Vec<Estimate>>> {
    let columns = set.responses().reals().ok_or(puf_core::Error::NotReal)?;
    let mut pairs = set.challenges().repeated_rows();
    pairs.sort_unstable_by_key(|&(row, first)| (first, row));
    let challenges = pairs.chunk_by(|a, b| a.1 == b.1).count();
    let of_column = |column: &RealColumn| {
        let (later, first): (Vec<_>, Vec<_>) = pairs.iter().map(|&(row, first)| (column[row], column[first])).unzip();
        Estimate::correlation(pearson(&first, &later), challenges)
    };
    Ok((challenges > 0).then(|| columns.iter().map(of_column).collect()))
}

/// The metrics of one device with real-valued responses.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RealMetrics {
    /// Of all values together.
    pub spread: Spread,
    /// Of each column.
    pub by_column: Vec<Spread>,
    /// The mean over the columns of the correlation with the reference if there is one, else of [`repeatability`].
    pub repeatability: Option<Estimate>,
    /// What looks wrong with the capture.
    pub suspects: Vec<Suspect>,
}

/// The counterpart of [`Survey`](crate::Survey) for real values.
#[derive(Debug, Clone, Default)]
pub struct RealSurvey {
    matcher: Matcher,
    /// The devices that came without challenges.
    by_row: Vec<Responses>,
    devices: usize,
}

impl RealSurvey {
    /// Measures one more device, against a `reference` such as a capture at enrolment if there is one.
    ///
    /// # Errors
    ///
    /// If the responses are bits or empty, or do not fit the first device or the reference.
    pub fn add<'a>(&mut self, device: impl Into<Capture<'a>>, reference: Option<Capture>) -> Result<RealMetrics> {
        let device = device.into();
        let (by_column, set) = (spreads(device.responses)?, device.set()?);
        let agreement = match (reference, reference.map(Capture::set).transpose()?.flatten(), &set) {
            (None, ..) => set.as_ref().map(repeatability).transpose()?.flatten(),
            (_, Some(reference), Some(set)) => {
                let [reference, readings] = Matcher::pair(&reference, set)?;
                Some(correlation(&reference, &readings)?)
            }
            (Some(reference), None, None) if reference.responses.len() == device.responses.len() => {
                Some(correlation(reference.responses, device.responses)?)
            }
            _ => return Err(Error::Unaligned),
        };
        let suspects = match set {
            Some(set) => {
                let merged = self.matcher.merge(&set)?;
                self.matcher.add_merged(&merged)?;
                suspects(&merged, set.len())
            }
            None => {
                self.by_row.push(device.responses.clone());
                suspect::of_responses(device.responses)
            }
        };
        self.devices += 1;
        let spread = Spread::of(device.responses.reals().unwrap_or_default().iter().flatten());
        Ok(RealMetrics { spread, by_column, repeatability: agreement.and_then(|all| Estimate::pooled(&all)), suspects })
    }

    /// The correlation of two devices on the challenges that all answered, averaged over the pairs and the columns.
    /// Ideally 0. The time is linear in the number of devices.
    ///
    /// # Errors
    ///
    /// If there are fewer than two devices, or their rows cannot be matched.
    pub fn compare(self) -> Result<Estimate> {
        if self.devices < 2 {
            return Err(Error::TooFewDevices(self.devices));
        }
        let devices = self.matcher.or_by_row(self.by_row, self.devices)?;
        let (len, width) = (devices[0].len(), devices[0].width());
        // The square of a sum of standardised columns holds each pair's r twice, and 1 for each column.
        let (mut sums, mut own) = (vec![vec![0.0; len]; width], 0.0);
        for device in &devices {
            puf_core::Error::check_equal("values in a response, as in the first set", width, device.width())?;
            let columns = device.reals().unwrap_or_default().iter().zip(spreads(device)?);
            for (sums, (column, spread)) in sums.iter_mut().zip(columns).filter(|(_, (_, s))| s.deviation > 0.0) {
                sums.iter_mut().zip(column).for_each(|(sum, value)| *sum += (value - spread.mean) / spread.deviation);
                own += 1.0;
            }
        }
        let doubled = sums.iter().flatten().map(|sum| sum * sum).sum::<f64>() / len as f64 - own;
        Ok(Estimate::correlation(doubled / (width * devices.len() * (devices.len() - 1)) as f64, len))
    }
}
