//! Saving a CRP set, or challenges alone, in any format.

use std::{
    fmt,
    io::{BufWriter, Write},
    path::Path,
};

use puf_core::{Challenges, CrpSet};
use puf_save::{Batch, Draft, Guard, Target};
use serde::Serialize;

use crate::{
    Format, Metadata, Problem, Result,
    error::{on_file, refuse},
    metadata::origin_begins,
    numpy, packed, text,
};

/// The kind that simulated CRPs are sealed as. A file with a seal of any other kind holds no CRPs.
pub const SIMULATED_CRPS: &str = "simulated CRPs";

/// What a written file holds differently from the set. The CRPs and their counts are never affected.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Loss {
    /// A set has counts, so the order of a challenge's readings is not the order in which they were taken.
    ReadingOrder,
    /// Each reading became a row of its own; [`CrpSet::merge_repeats`] undoes that.
    RepeatsAsRows,
    /// The metadata was left out.
    Metadata,
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ReadingOrder => {
                "each challenge keeps its counts of ones and its vote, but not the order of its readings"
            }
            Self::RepeatsAsRows => "each repeated reading is a row of its own",
            Self::Metadata => "text has no place for the metadata; .crp and .npz keep it",
        })
    }
}

/// Writes a set in the format that the extension names, in place of any file of that name. [`add_crps`] keeps what
/// could be lost.
///
/// # Errors
/// A name that gives no format, a set that the format cannot hold, or a failure of the system.
pub fn write_crps(path: impl AsRef<Path>, set: &CrpSet) -> Result<()> {
    write_crps_with(path, set, &Metadata::new()).map(drop)
}

/// Like [`write_crps`], with metadata. Returns what the user should be told about the new file.
///
/// # Errors
/// Those of [`write_crps`].
pub fn write_crps_with(path: impl AsRef<Path>, set: &CrpSet, metadata: &Metadata) -> Result<Vec<Loss>> {
    Guard::new(true).save_with(|batch| add_crps(batch, path, set, metadata))
}

/// The file that [`add_crps`] would write, for [`Guard::check`].
///
/// Only a simulation can be made again, so all other CRPs count as measured. That includes a capture of the emulated
/// board, which stands in for one.
///
/// # Errors
/// A name that gives no format.
pub fn crps_target(path: impl AsRef<Path>, metadata: &Metadata) -> Result<Target> {
    let path = path.as_ref();
    let target = Target::new(path, SIMULATED_CRPS);
    let target = match Format::from_path(path)? {
        Format::Packed => target.vouched_for(packed::is_whole_simulation(path)),
        Format::Npz => target,
        _ => target.reproducible(),
    };
    Ok(if origin_begins(metadata, "simulated") { target } else { target.measured() })
}

/// Like [`write_crps_with`], as one file of a batch and under the rule of its guard.
///
/// # Errors
/// Those of [`write_crps`], and [`Problem::Save`] for a file that is kept.
pub fn add_crps(batch: &mut Batch, path: impl AsRef<Path>, set: &CrpSet, metadata: &Metadata) -> Result<Vec<Loss>> {
    let format = Format::from_path(&path)?;
    add(batch, &crps_target(path, metadata)?, |out| match format {
        _ if set.is_empty() => refuse!(Unsuitable, "there are no CRPs to write"),
        Format::Packed => packed::write(out, set, metadata),
        Format::Npz => numpy::write(out, set, metadata),
        Format::Hex => text::write_hex(out, set),
        Format::Csv => text::write_csv(out, set),
        _ => refuse!(Unsuitable, "this format is only read"),
    })?;
    let (is_text, repeats) = (matches!(format, Format::Hex | Format::Csv), set.responses().counts().is_some());
    let losses = [
        repeats.then_some(Loss::ReadingOrder),
        (is_text && repeats).then_some(Loss::RepeatsAsRows),
        (is_text && !metadata.is_empty()).then_some(Loss::Metadata),
    ];
    Ok(losses.into_iter().flatten().collect())
}

/// Adds a file of challenges alone to `batch`: an `.npz` with them as ±1, a `.csv` of 0/1, or a `.txt` in hex.
///
/// # Errors
/// A name that gives none of those formats, a file that is kept, or a failure of the system.
pub fn add_challenges(batch: &mut Batch, path: impl AsRef<Path>, challenges: &Challenges) -> Result<()> {
    let format = Format::from_path(&path)?;
    add(batch, &Target::new(path.as_ref(), "challenges").reproducible(), |out| match format {
        _ if challenges.is_empty() => refuse!(Unsuitable, "there are no challenges to write"),
        Format::Npz => numpy::write_challenges(out, challenges),
        Format::Hex => text::write_challenges_hex(out, challenges),
        Format::Csv => text::write_challenges_csv(out, challenges),
        _ => refuse!(Unsuitable, "this format cannot hold challenges alone; write .npz, .csv or .txt"),
    })
}

/// Refuses real values, for a format that holds bits alone.
pub(crate) fn refuse_reals(set: &CrpSet) -> Result<(), Problem> {
    if set.responses().reals().is_some() {
        refuse!(Unsuitable, "this format holds bits, and the responses are real values; write .npz or .csv");
    }
    Ok(())
}

/// Adds to `batch` what `fill` writes.
pub(crate) fn add(
    batch: &mut Batch,
    target: &Target,
    fill: impl FnOnce(&mut BufWriter<&mut Draft>) -> Result<(), Problem>,
) -> Result<()> {
    batch.add_with(target, |draft| {
        on_file(target.path(), || {
            let mut out = BufWriter::with_capacity(1 << 16, draft);
            fill(&mut out)?;
            Ok(out.flush()?)
        })
    })
}
