//! `puf inspect`

use std::{fmt, path::PathBuf};

use puf_io::{Layout, Metadata};
use puf_metrics::Inspection;
use serde::Serialize;

use super::input::ReadArgs;
use crate::output::{Output, percent};

/// Show how a CRP file is read, and anything suspect in it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf inspect board.csv")]
pub struct Args {
    /// A .crp, .npz or text file
    file: PathBuf,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    inspection: Inspection,
    layout: Layout,
    metadata: Metadata,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let file = args.read.read(&args.file)?;
    output.print(&Report { inspection: puf_metrics::inspect(&file.set)?, layout: file.layout, metadata: file.metadata })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let set = &self.inspection;
        writeln!(f, "Read as        {}", self.layout)?;
        self.layout.skipped.iter().try_for_each(|part| writeln!(f, "Skipped        {part}"))?;
        self.metadata.iter().try_for_each(|(key, value)| writeln!(f, "Metadata       {key:?} = {value:?}"))?;
        writeln!(f, "CRPs           {} ({} distinct challenges)", set.crps, set.distinct)?;
        writeln!(f, "Stages         {}", set.stages)?;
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
        if set.suspects.is_empty() {
            writeln!(f, "Suspect        nothing")?;
        }
        set.suspects.iter().try_for_each(|suspect| writeln!(f, "Suspect        {suspect}"))
    }
}
