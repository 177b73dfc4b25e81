//! `puf fpga`

mod capture;
#[cfg(unix)]
mod emulate;
mod protocol;
mod rank;
mod verilog;

use crate::output::Output;

/// Build a PUF for an FPGA board, and capture its CRPs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf fpga verilog --design ipuf:1,5 -o board\n  \
                        puf fpga capture --port /dev/ttyUSB1 --crps 1M -o board.crp")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Verilog(verilog::Args),
    #[cfg(unix)]
    Emulate(emulate::Args),
    Capture(capture::Args),
    Rank(rank::Args),
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    match args.command {
        Command::Verilog(args) => verilog::run(args, output),
        #[cfg(unix)]
        Command::Emulate(args) => emulate::run(args, output),
        Command::Capture(args) => capture::run(args, output),
        Command::Rank(args) => rank::run(args, output),
    }
}

/// A whole number, such as 115200, 100k or 3M.
fn whole(text: &str) -> anyhow::Result<u32> {
    let scaled = text.replace('_', "").replace(['k', 'K'], "e3").replace('M', "e6");
    let number = scaled.parse::<f64>().ok().filter(|number| number.fract() == 0.0);
    let number = number.ok_or(anyhow::anyhow!("write a whole number, such as 50000, 100k or 1M"))?;
    Ok(puf_core::Error::check_range("the number", number, 1.0..=u32::MAX.into())? as u32)
}

fn duration(text: &str) -> anyhow::Result<std::time::Duration> {
    Ok(std::time::Duration::try_from_secs_f64(text.parse()?)?)
}
