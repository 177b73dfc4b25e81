//! One module for each command: its arguments, and a `run` that passes them to the library and prints its report.

mod attack;
mod audit;
mod campaign;
mod challenges;
mod convert;
mod demo;
mod design;
mod device;
mod fpga;
mod input;
mod inspect;
mod method;
mod metrics;
mod predict;
mod sbox;
mod score;
mod sensitivity;
mod simulate;
mod study;
mod weights;

use clap::Subcommand;

use crate::{hints::Takes, output::Output};

#[derive(Subcommand)]
pub enum Command {
    Demo(demo::Args),
    #[command(subcommand)]
    Design(design::Command),
    Simulate(simulate::Args),
    Weights(weights::Args),
    Challenges(challenges::Args),
    Inspect(inspect::Args),
    Convert(convert::Args),
    Metrics(metrics::Args),
    Attack(attack::Args),
    Predict(predict::Args),
    Score(score::Args),
    Audit(audit::Args),
    Sensitivity(sensitivity::Args),
    #[command(subcommand)]
    Fpga(fpga::Command),
    #[command(subcommand)]
    Sbox(sbox::Command),
    #[command(subcommand)]
    Study(study::Command),
}

impl Command {
    /// What it can be told about its files.
    pub fn takes(&self) -> Takes {
        match self {
            Self::Metrics(_) | Self::Audit(_) => Takes::WholeCampaign,
            Self::Inspect(_) => Takes::PartOfCampaign,
            Self::Attack(_) | Self::Convert(_) | Self::Score(_) => Takes::PartWithChallenges,
            Self::Predict(_) => Takes::Layout,
            Self::Study(_) => Takes::ConvertedFiles,
            _ => Takes::Nothing,
        }
    }

    pub fn run(self, output: &Output) -> anyhow::Result<()> {
        match self {
            Self::Demo(args) => demo::run(args, output),
            Self::Design(args) => design::run(args, output),
            Self::Simulate(args) => simulate::run(args, output),
            Self::Weights(args) => weights::run(args, output),
            Self::Challenges(args) => challenges::run(args, output),
            Self::Inspect(args) => inspect::run(args, output),
            Self::Convert(args) => convert::run(args, output),
            Self::Metrics(args) => metrics::run(args, output),
            Self::Attack(args) => attack::run(args, output),
            Self::Audit(args) => audit::run(args, output),
            Self::Predict(args) => predict::run(args, output),
            Self::Fpga(args) => fpga::run(args, output),
            Self::Score(args) => score::run(args, output),
            Self::Sensitivity(args) => sensitivity::run(args, output),
            Self::Sbox(args) => sbox::run(args, output),
            Self::Study(args) => study::run(args, output),
        }
    }
}
