//! `puf fpga predict`

use std::path::PathBuf;

use puf_core::Routed;

use crate::{
    commands::design::DesignArg,
    output::{Output, with_spinner},
};

/// Predict each chain's uniformity and uniqueness from the SDF file of a routed design
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf fpga predict board/bitstreams/ab.sdf --design ipuf:1,5 -o ab")]
pub struct Args {
    /// The delays that Vivado or nextpnr wrote for Verilog from pufkit
    #[arg(value_name = "FILE.sdf")]
    delays: PathBuf,
    /// The design that the Verilog was written for
    #[arg(long)]
    design: DesignArg,
    /// The length of a challenge [default: that of a circuit, or 64]
    #[arg(long, value_name = "N")]
    stages: Option<usize>,
    /// The assumed standard deviation of each path through a stage from chip to chip, in picoseconds
    #[arg(long, value_name = "PS", default_value_t = Routed::USUAL_VARIATION_PS)]
    variation: f64,
    /// Save device.json for `puf simulate --routed`, and model.json for `puf attack --from`, in this folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let circuit = args.design.read()?.circuit(args.stages)?;
    let guard = output.guard.reading(args.design.file());
    let predict = || pufkit::predict_routed(&args.delays, &circuit, args.variation, args.output.as_deref(), &guard);
    output.print(&with_spinner("reading the delays", predict)?)
}
