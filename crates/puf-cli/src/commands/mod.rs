//! One module for each command: its arguments, its report, and a `run` that joins them through the libraries.

use clap::Subcommand;

use crate::output::Output;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _output: &Output) -> anyhow::Result<()> {
        match self {}
    }
}
