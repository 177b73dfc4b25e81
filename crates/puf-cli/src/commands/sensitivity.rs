//! `puf sensitivity`

use std::path::PathBuf;

use anyhow::Context;
use pufkit::{Model, SensitivityOptions};

use super::design::DesignArg;
use crate::output::{Output, with_spinner};

/// Measure how a model's response changes when challenge bits are flipped
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  puf simulate --design xor:4 --crps 1 -o one.crp --weights device.json\n  puf sensitivity device.json"
)]
pub struct Args {
    /// A model that `puf attack -o` or `puf simulate --weights` saved
    #[arg(required_unless_present = "design")]
    model: Option<PathBuf>,
    /// In place of a model, a simulated device of this design: a name, or a circuit FILE.puf
    #[arg(long, conflicts_with = "model")]
    design: Option<DesignArg>,
    /// The length of that device's challenge [default: that of a circuit, or 64]
    #[arg(long, value_name = "N", conflicts_with = "model")]
    stages: Option<usize>,
    /// The number of random challenges, such as 50000 or 100k
    #[arg(long, value_name = "N", default_value = "10k", value_parser = crate::values::whole)]
    crps: u32,
    /// The chance, from 0 to 1, that each challenge bit is flipped, for the noise sensitivity
    #[arg(long, value_name = "P", default_value_t = 0.01)]
    chance: f64,
    /// The response bit, from 0 [default: all together]
    #[arg(long, value_name = "N")]
    bit: Option<usize>,
    /// The seed of the challenges, the flips and a simulated device
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let options = SensitivityOptions { crps: args.crps as usize, chance: args.chance, bit: args.bit, seed: args.seed };
    let path = args.model.unwrap_or_default();
    let (model, name) = match args.design.as_ref().map(DesignArg::read).transpose()? {
        Some(design) => (Model::simulated(&design, args.stages, args.seed)?, design.to_string()),
        None => (Model::load(&path)?, path.display().to_string()),
    };
    let report = with_spinner("flipping bits", || pufkit::sensitivity(&model, &options));
    output.print(&report.context(name)?)
}
