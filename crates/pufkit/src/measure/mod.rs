//! Uniformity, reliability and uniqueness, or their counterparts for real values.

mod bits;
mod real;

use std::fmt;

use puf_metrics::Capture;
use serde::Serialize;

pub use self::{
    bits::{BitDevice, BitMetrics},
    real::{RealDevice, RealValueMetrics},
};
use crate::{Error, Input, Result, Source};

/// What the devices are measured against, and how their files hold them.
#[derive(Debug, Clone, Default)]
pub struct MeasureOptions {
    /// A capture of each device, in the same order, against which its reliability is measured.
    pub references: Vec<Input>,
    /// Whether each response column is a device of its own.
    pub columns_as_devices: bool,
}

/// The metrics of bits, or of real values.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum MeasureReport {
    /// The responses are bits.
    Bits(BitMetrics),
    /// The responses are real values.
    Real(RealValueMetrics),
}

/// Measures each device, and compares them if there are several. Files are read one at a time.
///
/// # Errors
/// If an input cannot be read, or the inputs differ in their kind of response.
pub fn measure(inputs: impl IntoIterator<Item = impl Into<Input>>, options: &MeasureOptions) -> Result<MeasureReport> {
    let inputs: Vec<Input> = inputs.into_iter().map(Into::into).collect();
    let (devices, references) = (inputs.len(), options.references.len());
    if references != 0 && references != devices {
        return Err(Error::References { devices, references });
    }
    Input::check_apart(inputs.iter().chain(&options.references))?;
    let load = |(index, input): (usize, Input)| {
        Ok(Device {
            own: input.load()?,
            reference: options.references.get(index).cloned().map(Input::load).transpose()?,
        })
    };
    let mut devices = inputs.into_iter().enumerate().map(load).peekable();
    let is_real = matches!(devices.peek(), Some(Ok(first)) if first.own.responses.reals().is_some());
    match (is_real, options.columns_as_devices) {
        (true, true) => Err(puf_core::Error::NotBits.into()),
        (true, false) => real::report(devices).map(MeasureReport::Real),
        (false, columns_as_devices) => bits::report(devices, columns_as_devices).map(MeasureReport::Bits),
    }
}

/// A device's capture, with its reference.
struct Device {
    own: Source,
    reference: Option<Source>,
}

impl Device {
    fn captures(&self) -> (Capture<'_>, Option<Capture<'_>>) {
        fn capture(source: &Source) -> Capture<'_> {
            Capture { challenges: source.challenges.as_ref(), responses: &source.responses }
        }
        (capture(&self.own), self.reference.as_ref().map(capture))
    }

    /// The parts of its files that were passed over.
    fn skipped(&self) -> Vec<String> {
        let of = |source: &Source| source.layout.as_ref().map(|layout| layout.skipped.clone()).unwrap_or_default();
        let of_reference = self.reference.iter().flat_map(of).map(|part| format!("in the reference, {part}"));
        of(&self.own).into_iter().chain(of_reference).collect()
    }
}

/// The comparison, or else why several devices have none.
fn compared<T>(comparison: puf_metrics::Result<T>) -> Result<(Option<T>, Option<String>)> {
    use puf_metrics::Error::{NoCommonChallenges, TooFewDevices, Unaligned};
    Ok(match comparison {
        Err(TooFewDevices(_)) => (None, None),
        Err(error @ (NoCommonChallenges | Unaligned)) => (None, Some(error.to_string())),
        comparison => (Some(comparison?), None),
    })
}

impl fmt::Display for MeasureReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bits(bits) => bits.fmt(f),
            Self::Real(real) => real.fmt(f),
        }
    }
}
