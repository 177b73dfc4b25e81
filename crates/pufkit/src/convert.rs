//! A CRP file in another format.

use std::{fmt, path::Path};

use puf_campaign::{CONDITION, DEVICE};
use puf_io::{Format, Loss, Metadata};
use puf_save::Batch;
use serde::Serialize;

use crate::{
    CrpSet, Guard, Input, Result, Selection, Source,
    campaign::{file_for, is_template, make_folder},
    input::Crps,
};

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
    /// The part of a campaign to keep. By default that is every device, under every condition.
    pub selection: Selection,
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
    /// How a campaign was grouped, in words.
    pub grouping: Option<String>,
    /// The files of its other devices and conditions.
    pub other_files: Vec<String>,
}

/// Saves CRPs in the format that the extension of `output` names: `.crp`, `.npz`, `.csv` or `.txt`.
///
/// A campaign becomes a file for each device and condition, with its readings as repeats. Their names take the place of
/// `{device}` and `{condition}` in `output`, or else follow its stem.
///
/// # Errors
/// If the input cannot be read, a setting or the format does not suit it, or a file of that name is kept.
pub fn convert(input: impl Into<Input>, output: impl AsRef<Path>, options: &ConvertOptions) -> Result<ConvertReport> {
    let (input, output) = (input.into(), output.as_ref());
    let guard = options.guard.reading(input.paths());
    // Whether the CRPs are simulated is known only once they are read.
    let target = puf_io::crps_target(output, &Metadata::new())?;
    guard.check((!is_template(output)).then_some(&target))?;
    let campaign = crate::open([input], &options.selection.grouping)?;
    let (outline, guard) =
        (campaign.outline(), guard.reading(campaign.devices().iter().flat_map(|device| device.files())));
    let condition =
        options.selection.condition.as_deref().map(|name| campaign.reference_condition(Some(name))).transpose()?;
    let devices = options.selection.devices(&campaign)?;
    let conditions = condition.map_or(outline.conditions.iter().map(String::as_str).collect(), |only| vec![only]);
    let reports = guard.save_with(|batch| -> Result<Vec<_>> {
        let mut reports = Vec::new();
        for (device, &condition) in devices
            .iter()
            .flat_map(|device| conditions.iter().filter(|name| device.has(name)).map(move |name| (device, name)))
        {
            let mut source = campaign.read(device, condition)?;
            let labels =
                [(DEVICE, &device.name[..], outline.devices), (CONDITION, condition, outline.conditions.len())];
            source
                .metadata
                .extend(labels.iter().filter(|label| label.2 > 1).map(|label| (label.0.into(), label.1.into())));
            let path = file_for(
                output,
                &[(DEVICE, &device.name, devices.len() > 1), (CONDITION, condition, conditions.len() > 1)],
            );
            make_folder(output, &path)?;
            reports.push(add(batch, source, &path, options)?);
        }
        Ok(reports)
    })?;
    let mut reports = reports.into_iter();
    let mut first = reports.next().ok_or(puf_metrics::Error::Empty)?;
    first.grouping = (!outline.how.is_empty()).then(|| outline.to_string());
    first.skipped.extend(outline.skipped.iter().cloned());
    for other in reports {
        first.skipped.extend(other.skipped.iter().map(|part| format!("for {}, {part}", other.file)));
        first.other_files.push(other.file);
    }
    Ok(first)
}

fn add(batch: &mut Batch, source: Source, output: &Path, options: &ConvertOptions) -> Result<ConvertReport> {
    let Crps { mut set, skipped, metadata, .. } = Input::from(source).load_crps()?;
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
        losses: puf_io::add_crps(batch, output, &set, &metadata)?,
        grouping: None,
        other_files: Vec::new(),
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
        if let Some(last) = self.other_files.last() {
            writeln!(f, "and {} more files like it, up to {last}", self.other_files.len())?;
        }
        self.grouping.iter().try_for_each(|outline| writeln!(f, "Grouped as {outline}"))?;
        self.skipped.iter().try_for_each(|part| writeln!(f, "Skipped {part}"))?;
        self.losses.iter().try_for_each(|loss| writeln!(f, "Note: {loss}"))
    }
}
