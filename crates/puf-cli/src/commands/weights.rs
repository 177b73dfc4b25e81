//! `puf weights`

use std::path::PathBuf;

use anyhow::Context;

use super::design::DesignArg;
use crate::output::Output;

/// Turn the four path delays of each stage into the weights of the additive model
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf weights delays.json --design xor:2 -o model.json")]
pub struct Args {
    /// A JSON list of chains, upper ones first. A chain is a list of stages, and a stage is [top to top, bottom to
    /// bottom, top to bottom, bottom to top], in any one unit
    delays: PathBuf,
    /// How the chains are joined: a name, or a circuit FILE.puf [default: their XOR]
    #[arg(long)]
    design: Option<DesignArg>,
    /// Save them as a model, for `puf predict`
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let chains: Vec<_> = puf_io::read_json(&args.delays, "a list of chains of stages of four delays")?;
    let design = args.design.as_ref().map(DesignArg::read).transpose()?;
    let report = pufkit::weights(&chains, design.as_ref()).with_context(|| args.delays.display().to_string())?;
    if let Some(path) = &args.output {
        report.model.save_guarded(
            path,
            &output.guard.reading([&args.delays]).reading(args.design.as_ref().and_then(DesignArg::file)),
        )?;
    }
    output.print(&report)
}
