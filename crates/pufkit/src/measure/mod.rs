//! The figures of a campaign, or their counterparts for real values.

mod bits;
mod real;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use puf_campaign::{Capture, Grouping, Metrics, Outline, RealReport, Reference, Settings};
use serde::Serialize;

use crate::{Guard, Input, Result, Source, figures};

/// How the inputs make devices, and what those are measured against.
#[derive(Debug, Clone, Default)]
pub struct MeasureOptions {
    /// How files and rows make devices, conditions and readings. By default it is inferred.
    pub grouping: Grouping,
    /// The reference condition, and the IDs whose error rates are wanted.
    pub settings: Settings,
    /// A capture of each device, in the same order, against which its reliability is measured.
    pub references: Vec<Input>,
}

/// The metrics of bits, or of real values.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum MeasureReport {
    /// The responses are bits.
    Bits(Box<Metrics>),
    /// The responses are real values.
    Real(Box<RealReport>),
}

/// Measures each device under each condition, and compares the devices. An input may be a folder.
///
/// # Errors
/// If an input cannot be read, the grouping is in doubt, or the inputs differ in their kind of response.
pub fn measure(inputs: impl IntoIterator<Item = impl Into<Input>>, options: &MeasureOptions) -> Result<MeasureReport> {
    let inputs: Vec<Input> = inputs.into_iter().map(Into::into).collect();
    let reference = |input: &Input| match (input, inputs.first()) {
        (Input::File(path, own), Some(Input::File(_, read))) if own == read => Ok(Reference::File(path.clone())),
        _ => input
            .clone()
            .load()
            .map(|Source { challenges, responses, .. }| Reference::Capture(Capture { challenges, responses })),
    };
    let mut settings = options.settings.clone();
    settings.references.extend(options.references.iter().map(reference).collect::<Result<Vec<_>>>()?);
    let campaign = crate::open(inputs, &options.grouping)?;
    Ok(match campaign.is_real() {
        true => MeasureReport::Real(Box::new(campaign.measure_real(&settings)?)),
        false => MeasureReport::Bits(Box::new(campaign.measure(&settings)?)),
    })
}

impl MeasureReport {
    /// The figures, if the responses are bits.
    ///
    /// # Errors
    /// If they are real values.
    pub fn bits(&self) -> Result<&Metrics> {
        match self {
            Self::Bits(metrics) => Ok(metrics),
            Self::Real(_) => Err(puf_core::Error::NotBits.into()),
        }
    }

    /// Saves each plot as SVG, PNG and PDF, and each table as CSV and LaTeX, and gives the files.
    ///
    /// # Errors
    /// If the responses are real values, or a file is kept or cannot be written.
    pub fn save_figures(&self, folder: impl AsRef<Path>, guard: &Guard) -> Result<Vec<PathBuf>> {
        figures::save_figures(&puf_audit::metrics_page(self.bits()?), folder.as_ref(), guard)
    }

    /// Saves each device's mask of stable bits as `stable-NAME.csv`, with a line for each bit, and gives the files.
    ///
    /// # Errors
    /// As for [`Self::save_figures`], or if no device was read twice.
    pub fn save_masks(&self, folder: impl AsRef<Path>, guard: &Guard) -> Result<Vec<PathBuf>> {
        figures::save_masks(self.bits()?, folder.as_ref(), guard)
    }
}

/// Shows how the files were grouped, unless there is nothing to group.
pub(crate) fn show_outline(f: &mut fmt::Formatter<'_>, outline: &Outline) -> fmt::Result {
    if !outline.how.is_empty() {
        writeln!(f, "Grouped as     {outline}")?;
    }
    outline.skipped.iter().try_for_each(|files| writeln!(f, "Skipped        {files}"))
}

impl fmt::Display for MeasureReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bits(metrics) => bits::show_all(f, metrics),
            Self::Real(report) => real::show_all(f, report),
        }
    }
}
