//! `puf sbox`: a keyed S-box as a fault-tolerant integer network.

mod attack;
mod faults;
#[cfg(feature = "sbox-train")]
mod train;
mod verilog;

use std::path::PathBuf;

use anyhow::Result;
use nn_sbox::{Network, Table};

use crate::output::Output;

/// Build, train, analyse and attack a fault-tolerant S-box network, and write it as Verilog
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  puf sbox build --key 0x25 --hidden 24 -o net.json\n  puf sbox faults net.json")]
pub enum Command {
    /// Construct a network that no single fault in a stored word can break
    #[command(after_help = "Example:\n  puf sbox build --key 0x25 --hidden 128 -o net.json")]
    Build {
        #[command(flatten)]
        job: Job,
        /// Hidden neurons; more withstand more faults at once [default: the fewest that can be certified]
        #[arg(long, value_name = "M")]
        hidden: Option<usize>,
    },
    /// Train a network against the worst fault, or by the paper's method
    #[cfg(feature = "sbox-train")]
    Train(train::Args),
    /// Count a network's faulty outputs exactly, and certify how many faults it withstands
    Faults(faults::Args),
    /// Write a network as a Verilog core, with its memory images, test bench and fault campaign
    Verilog(verilog::Args),
    /// Try to recover the key of a simulated AES under faults, to see what each protection is worth
    Attack(attack::Args),
}

pub fn run(command: Command, output: &Output) -> Result<()> {
    match command {
        Command::Build { job, hidden } => {
            let table = job.start(output)?;
            let hidden = hidden.unwrap_or_else(|| nn_sbox::build::least_hidden(&table));
            job.finish(&nn_sbox::build::build(&table, hidden)?, output)
        }
        #[cfg(feature = "sbox-train")]
        Command::Train(args) => train::run(args, output),
        Command::Faults(args) => faults::run(args, output),
        Command::Attack(args) => attack::run(args, output),
        Command::Verilog(args) => verilog::run(args, output),
    }
}

/// What a new network should compute, and where it goes.
#[derive(clap::Args)]
pub struct Job {
    /// The key k of table(x XOR k), in decimal or as 0x25
    #[arg(long, value_parser = nn_sbox::parse_byte)]
    key: u8,
    /// aes, aes-inverse, present, identity, or the outputs of any table of up to 8 bits, as in 2,0,3,1
    #[arg(long, default_value = "aes")]
    table: Table,
    /// The network file; it is key material, so only its owner can read it
    #[arg(short, long, value_name = "NET.json")]
    output: PathBuf,
}

impl Job {
    /// The keyed table, if its network can be saved.
    fn start(&self, output: &Output) -> Result<Table> {
        output.guard.check([&Network::target(&self.output)])?;
        Ok(self.table.keyed(self.key)?)
    }

    fn finish(&self, network: &Network, output: &Output) -> Result<()> {
        network.save_guarded(&self.output, &output.guard)?;
        output.print(&pufkit::sbox_summary(self.output.display(), network))
    }
}
