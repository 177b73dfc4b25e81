//! `puf sbox verilog`: a network as a hardware core.

use std::{fmt, path::PathBuf};

use anyhow::Result;
use nn_sbox::{
    Network,
    faults::{Space, certify},
    rtl::{Core, Options},
};
use serde::Serialize;

use crate::output::Output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf sbox verilog net.json -o core\n  make -C core -f sbox.mk test")]
pub struct Args {
    /// The network file
    #[arg(value_name = "NET.json")]
    network: PathBuf,
    /// The folder; its .mem files are key material, so only their owner can read them
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The most multipliers that compute scores; the protected core adds one for its checksum
    #[arg(long, value_name = "N", default_value_t = Options::default().multipliers)]
    multipliers: usize,
    /// Leave registers unchecked, as the paper does: one flip can then give a wrong byte marked valid
    #[arg(long)]
    unprotected: bool,
}

pub fn run(args: Args, output: &Output) -> Result<()> {
    let network = Network::load(&args.network)?;
    let options = Options { multipliers: args.multipliers, protected: !args.unprotected };
    let core = Core::new(&network, options)?;
    output.print(&Report {
        files: core.save_guarded(&args.output, &output.guard.reading([&args.network]))?,
        folder: args.output.display().to_string(),
        shape: network.shape(),
        protected: options.protected,
        multipliers: core.multipliers(),
        cycles: core.cycles(),
        tolerates: certify(&network, Space::Word).tolerates(),
    })
}

#[derive(Serialize)]
struct Report {
    folder: String,
    files: Vec<&'static str>,
    #[serde(skip)]
    shape: nn_sbox::Shape,
    protected: bool,
    multipliers: usize,
    cycles: usize,
    tolerates: usize,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (checksum, registers) = match self.protected {
            true => (", and 1 for the checksum", "checked; no single flip gives a wrong byte marked valid"),
            false => ("", "unchecked; one flip can give a wrong byte marked valid"),
        };
        writeln!(f, "{}: {} files for the {}", self.folder, self.files.len(), self.shape)?;
        writeln!(f, "Multipliers:   {}{checksum}", self.multipliers)?;
        writeln!(f, "Cycles a byte: {}", self.cycles)?;
        writeln!(f, "Registers:     {registers}")?;
        match self.tolerates {
            0 => writeln!(f, "Stored words:  one fault can give a wrong byte marked valid; see `puf sbox faults`")?,
            faults => writeln!(f, "Stored words:  the network withstands faults in any {faults}")?,
        }
        writeln!(f, "Run `make -f sbox.mk test` in the folder to check it under Icarus Verilog.")
    }
}
