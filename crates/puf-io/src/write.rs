//! Saving a CRP set in any format.

use std::{fmt, io::BufWriter, path::Path};

use atomic_write_file::AtomicWriteFile;
use puf_core::CrpSet;
use serde::Serialize;

use crate::{
    Format, Metadata, Problem, Result,
    error::{on_file, refuse},
    numpy, packed, text,
};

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

/// Writes a set in the format that the extension names. A set that the format cannot hold is refused.
pub fn write_crps(path: impl AsRef<Path>, set: &CrpSet) -> Result<()> {
    write_crps_with(path, set, &Metadata::new()).map(drop)
}

/// Like [`write_crps`], with metadata. Returns what the user should be told about the new file.
pub fn write_crps_with(path: impl AsRef<Path>, set: &CrpSet, metadata: &Metadata) -> Result<Vec<Loss>> {
    let format = Format::from_path(&path)?;
    atomically(path.as_ref(), |out| match format {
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

/// Refuses real values, for a format that holds bits alone.
pub(crate) fn refuse_reals(set: &CrpSet) -> Result<(), Problem> {
    if set.responses().reals().is_some() {
        refuse!(Unsuitable, "this format holds bits, and the responses are real values; write .npz or .csv");
    }
    Ok(())
}

/// Gives the file its name only if `fill` succeeds.
pub(crate) fn atomically(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<AtomicWriteFile>) -> Result<(), Problem>,
) -> Result<()> {
    on_file(path, || {
        let mut out = BufWriter::with_capacity(1 << 16, AtomicWriteFile::open(path)?);
        fill(&mut out)?;
        Ok(out.into_inner().map_err(|error| error.into_error())?.commit()?)
    })
}
