//! One module for each command: its arguments, its report, and a `run` that joins them through the libraries.

mod sbox;

use clap::Subcommand;

use crate::output::Output;

#[derive(Subcommand)]
pub enum Command {
    /// Build, train and analyse a fault-tolerant S-box network
    Sbox(sbox::Args),
}

impl Command {
    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        match self {
            Self::Sbox(args) => sbox::run(args, output),
        }
    }
}
