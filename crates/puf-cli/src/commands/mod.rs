//! One module for each command: its arguments, its report, and a `run` that joins them through the libraries.

mod convert;
mod input;
mod inspect;
mod metrics;

use clap::Subcommand;

use crate::output::Output;

#[derive(Subcommand)]
pub enum Command {
    Inspect(inspect::Args),
    Convert(convert::Args),
    Metrics(metrics::Args),
}

impl Command {
    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        match self {
            Self::Inspect(args) => inspect::run(args, output),
            Self::Convert(args) => convert::run(args, output),
            Self::Metrics(args) => metrics::run(args, output),
        }
    }
}
