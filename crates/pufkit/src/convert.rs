//! A CRP file in another format.

use std::{fmt, path::Path};

use puf_io::{Format, Loss, Metadata};
use serde::Serialize;

use crate::{CrpSet, Guard, Input, Result, input::Crps};

/// What changes on the way. By default nothing does.
#[derive(Debug, Clone, Default)]
pub struct ConvertOptions {
    /// Keeps this response bit alone.
    pub bit: Option<usize>,
    /// Turns rows with the same challenge into repeated readings of it.
    pub merge_repeats: bool,
    /// Keeps one row for each challenge, with the majority vote of its readings, or the mean of real values.
    pub majority: bool,
    /// Makes bits of real values: 1 below this level, or below each column's median if it is `Some(None)`.
    pub threshold: Option<Option<f64>>,
    /// Decides which files may be replaced. The input is added to it.
    pub guard: Guard,
}

/// What was written.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ConvertReport {
    /// The new file.
    pub file: String,
    /// Its format.
    pub format: Format,
    /// Its rows.
    pub crps: usize,
    /// The length of a challenge.
    pub stages: usize,
    /// The bits or real values of a response.
    pub response_bits: usize,
    /// The most readings that one row holds.
    pub repeats: u32,
    /// The parts of the input that were passed over.
    pub skipped: Vec<String>,
    /// What the format holds differently.
    pub losses: Vec<Loss>,
}

/// Saves CRPs in the format that the extension of `output` names: `.crp`, `.npz`, `.csv` or `.txt`.
///
/// # Errors
/// If the input cannot be read, a setting or the format does not suit it, or a file of that name is kept.
pub fn convert(input: impl Into<Input>, output: impl AsRef<Path>, options: &ConvertOptions) -> Result<ConvertReport> {
    let (input, output) = (input.into(), output.as_ref());
    let guard = options.guard.reading(input.paths());
    // Whether the CRPs are simulated is known only once they are read.
    guard.check([&puf_io::crps_target(output, &Metadata::new())?])?;
    let Crps { mut set, skipped, metadata, .. } = input.load_crps()?;
    if let Some(bit) = options.bit {
        set = set.bit(bit)?;
    }
    if let Some(level) = options.threshold {
        set = CrpSet::new(set.challenges().clone(), set.responses().threshold(level)?)?;
    }
    if options.merge_repeats && set.responses().reals().is_some() {
        return Err(crate::Error::MergedReals);
    }
    if options.merge_repeats || options.majority {
        set = set.merge_repeats()?;
    }
    if options.majority {
        set = CrpSet::new(set.challenges().clone(), set.responses().majority())?;
    }
    Ok(ConvertReport {
        losses: guard.save_with(|batch| puf_io::add_crps(batch, output, &set, &metadata))?,
        file: output.display().to_string(),
        format: Format::from_path(output)?,
        crps: set.len(),
        stages: set.challenges().bits(),
        response_bits: set.responses().width(),
        repeats: set.responses().repeats(),
        skipped,
    })
}

impl fmt::Display for ConvertReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Wrote {} CRPs of {} stages to {} ({})", self.crps, self.stages, self.file, self.format)?;
        self.skipped.iter().try_for_each(|part| writeln!(f, "Skipped {part}"))?;
        self.losses.iter().try_for_each(|loss| writeln!(f, "Note: {loss}"))
    }
}
