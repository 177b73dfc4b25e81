//! `puf weights`

use std::{fmt, path::PathBuf};

use anyhow::{Context, Result};
use puf_attacks::Mapped;
use puf_core::{DelayPuf, Design, Mapping, ndarray::aview2, weights_from_delays};
use serde::Serialize;

use super::model_file;
use crate::output::Output;

/// Turn the four path delays of each stage into the weights of the additive model
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf weights delays.json --design xor:2 -o model.json")]
pub struct Args {
    /// A JSON list of chains, upper ones first. A chain is a list of stages, and a stage is [top to top, bottom to
    /// bottom, top to bottom, bottom to top], in any one unit
    delays: PathBuf,
    /// How the chains are joined [default: their XOR]
    #[arg(long)]
    design: Option<Design>,
    /// Save them as a model, for `puf predict`
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
}

#[derive(Serialize)]
struct Report {
    design: Design,
    weights: Vec<Vec<f64>>,
}

pub fn run(args: Args, output: &Output) -> Result<()> {
    let chains: Vec<Vec<[f64; 4]>> = puf_io::read_json(&args.delays, "a list of chains of stages of four delays")?;
    let design = args.design.unwrap_or(Design::Xor { chains: chains.len() });
    let puf = (chains.iter().map(|stages| Ok(weights_from_delays(aview2(stages))?.to_vec())))
        .collect::<puf_core::Result<Vec<_>>>()
        .and_then(|weights| DelayPuf::from_chains(design, &weights))
        .with_context(|| args.delays.display().to_string())?;
    if let Some(path) = &args.output {
        let models = puf.each_output().into_iter().map(|puf| Mapped { mapping: Mapping::default(), inner: puf.into() });
        output
            .guard
            .reading([&args.delays])
            .save_with(|batch| model_file::add(batch, path, models.enumerate().collect()))?;
    }
    output.print(&Report { design, weights: puf.chains() })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |chain: &Vec<f64>| chain.iter().map(f64::to_string).collect::<Vec<_>>().join(" ");
        self.weights.iter().try_for_each(|chain| writeln!(f, "{}", line(chain)))
    }
}
