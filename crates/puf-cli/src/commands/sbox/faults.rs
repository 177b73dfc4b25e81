//! `puf sbox faults`

use std::path::PathBuf;

use anyhow::Result;
use nn_sbox::{Fault, Network, Parameter, faults::Space};
use pufkit::SboxFaultOptions;

use crate::output::Output;

const REVEALING: &str = "Details that reveal the key";

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  puf sbox faults net.json\n  \
    puf sbox faults net.json --space range --protect 'b1[0],w2[3][17]'\n  \
    puf sbox faults net.json --inject 'w2[3][17]=-128'")]
pub struct Args {
    /// The network file
    #[arg(value_name = "NET.json")]
    network: PathBuf,
    /// The values that a faulted word can take: word, range, bit-flip or zero
    #[arg(long, default_value_t)]
    space: Space,
    /// Also count the faulty outputs that remain if these parameters cannot be faulted
    #[arg(long, value_name = "PARAMETER", value_delimiter = ',')]
    protect: Vec<Parameter>,
    /// Also count the outputs that these faults change together; the file stays as it is
    #[arg(long, value_name = "PARAMETER=VALUE", value_delimiter = ',')]
    inject: Vec<Fault>,
    /// List the sensitive parameters, worst first, with their safe intervals
    #[arg(long, help_heading = REVEALING)]
    sensitive: bool,
    /// List every parameter with its safe interval
    #[arg(long, help_heading = REVEALING, conflicts_with = "sensitive")]
    intervals: bool,
    /// Show a smallest set of faults that changes an output
    #[arg(long, help_heading = REVEALING)]
    counterexample: bool,
}

pub fn run(args: Args, output: &Output) -> Result<()> {
    let Args { network: path, space, protect, inject, sensitive, intervals, counterexample } = args;
    let options = SboxFaultOptions { space, protect, inject, sensitive, intervals, counterexample };
    output.print(&pufkit::sbox_faults(path.display(), &Network::load(&path)?, &options)?)
}
