//! `puf fpga`

mod attack;
mod boards;
mod build;
mod capture;
mod connection;
#[cfg(unix)]
mod emulate;
mod predict;
mod project;
mod protocol;
mod rank;
mod verilog;

use crate::output::Output;

/// Build a PUF for an FPGA board, and capture its CRPs
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  puf fpga build --board icebreaker --design ipuf:1,5 -o board\n  \
                        puf fpga capture --port /dev/ttyUSB1 --crps 1M -o board.crp")]
pub enum Command {
    Boards(boards::Args),
    Build(build::Args),
    Verilog(verilog::Args),
    Predict(predict::Args),
    #[cfg(unix)]
    Emulate(Box<emulate::Args>),
    Capture(capture::Args),
    Attack(attack::Args),
    Rank(rank::Args),
}

pub fn run(command: Command, output: &Output) -> anyhow::Result<()> {
    match command {
        Command::Boards(args) => boards::run(args, output),
        Command::Build(args) => build::run(args, output),
        Command::Verilog(args) => verilog::run(args, output),
        Command::Predict(args) => predict::run(args, output),
        #[cfg(unix)]
        Command::Emulate(args) => emulate::run(*args, output),
        Command::Capture(args) => capture::run(args, output),
        Command::Attack(args) => attack::run(args, output),
        Command::Rank(args) => rank::run(args, output),
    }
}
