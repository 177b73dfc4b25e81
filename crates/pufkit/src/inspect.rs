//! What a capture holds.

use std::fmt;

use puf_io::{Layout, Metadata};
use puf_metrics::Inspection;
use serde::Serialize;

use crate::{CrpSet, Input, Result, Selection, Source, text::percent};

/// How a capture was read, and anything suspect in it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct InspectReport {
    /// Its sizes, and what looks wrong.
    #[serde(flatten)]
    pub inspection: Inspection,
    /// How its file was read, if it came from one.
    pub layout: Option<Layout>,
    /// The facts stored with it.
    pub metadata: Metadata,
}

/// Counts and checks a capture, or the first device of a folder.
///
/// # Errors
/// If it cannot be read.
pub fn inspect(input: impl Into<Input>) -> Result<InspectReport> {
    inspect_with(input, &Selection::default())
}

/// Like [`inspect`], for the first device of `selection`.
///
/// # Errors
/// If it cannot be read, or has no such device or condition.
pub fn inspect_with(input: impl Into<Input>, selection: &Selection) -> Result<InspectReport> {
    let input = input.into();
    let source = match selection.open(std::slice::from_ref(&input))? {
        Some(campaign) => {
            let device = selection.device.as_ref().unwrap_or(&campaign.devices()[0].name);
            crate::read_device(&campaign, Some(device), selection.condition.as_deref())?
        }
        None => input.load()?,
    };
    let of_file = source.file_suspects();
    let Source { challenges, responses, layout, metadata, .. } = source;
    let mut inspection = match challenges {
        Some(challenges) => puf_metrics::inspect(&CrpSet::new(challenges, responses)?)?,
        None => puf_metrics::inspect_responses(&responses),
    };
    inspection.suspects.extend(of_file);
    Ok(InspectReport { inspection, layout, metadata })
}

impl fmt::Display for InspectReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let set = &self.inspection;
        if let Some(layout) = &self.layout {
            writeln!(f, "Read as        {layout}")?;
            layout.skipped.iter().try_for_each(|part| writeln!(f, "Skipped        {part}"))?;
        }
        self.metadata.iter().try_for_each(|(key, value)| writeln!(f, "Metadata       {key:?} = {value:?}"))?;
        match set.distinct.zip(set.stages) {
            Some((distinct, stages)) => {
                writeln!(f, "CRPs           {} ({distinct} distinct challenges)", set.crps)?;
                writeln!(f, "Stages         {stages}")?;
            }
            None => writeln!(f, "Rows           {} (their challenges are unknown)", set.crps)?,
        }
        if let Some(spread) = set.real {
            writeln!(f, "Real values    {} a response; {}", set.response_bits, crate::text::spread(spread))?;
        } else {
            writeln!(f, "Response bits  {}", set.response_bits)?;
            set.final_bit.iter().try_for_each(|bit| writeln!(f, "Final bit      {bit}"))?;
            writeln!(f, "Repeats        {}", set.repeats)?;
            writeln!(
                f,
                "Ones           {} of {} ({})",
                set.ones,
                set.readings,
                percent(set.ones as f64 / set.readings as f64)
            )?;
        }
        if set.suspects.is_empty() {
            writeln!(f, "Suspect        nothing")?;
        }
        set.suspects.iter().try_for_each(|suspect| writeln!(f, "Suspect        {suspect}"))
    }
}
