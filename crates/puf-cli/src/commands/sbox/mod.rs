//! `puf sbox`: a keyed S-box as a fault-tolerant integer network.

mod attack;
mod faults;
#[cfg(feature = "sbox-train")]
mod train;
mod verilog;

use std::{fmt, path::PathBuf};

use anyhow::Result;
use clap::Subcommand;
use nn_sbox::{
    Network, Table,
    faults::{Analysis, Count, MAX_FAULTS, Space, certify},
};
use serde::Serialize;

use crate::output::Output;

/// Build, train, analyse and attack a fault-tolerant S-box network, and write it as Verilog
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf sbox build --key 0x25 --hidden 24 -o net.json\n  puf sbox faults net.json")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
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

pub fn run(args: Args, output: &Output) -> Result<()> {
    match args.command {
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
struct Job {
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
        let count = Analysis::new(network, Space::Word).count();
        let tolerates = certify(network, Space::Word).tolerates();
        output.print(&Summary::new(&self.output, network, Space::Word, count, tolerates))
    }
}

/// What every `sbox` command says of a network. None of it gives the key away.
#[derive(Serialize)]
struct Summary {
    file: String,
    #[serde(skip)]
    shape: nn_sbox::Shape,
    hidden: usize,
    word_bits: u32,
    parameters: usize,
    table: Option<&'static str>,
    space: &'static str,
    #[serde(flatten)]
    count: Count,
    share: f64,
    tolerates: usize,
}

impl Summary {
    fn new(file: &std::path::Path, network: &Network, space: Space, count: Count, tolerates: usize) -> Self {
        let shape = network.shape();
        Self {
            file: file.display().to_string(),
            shape,
            hidden: shape.hidden,
            word_bits: shape.word_bits,
            parameters: shape.parameters(),
            table: network.table().name(),
            space: space.name(),
            count,
            share: count.share(),
            tolerates,
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}, {} parameters", self.file, self.shape, self.parameters)?;
        match self.table {
            Some(name) => writeln!(f, "Computes:       the {name} table under a key")?,
            None => writeln!(f, "Computes:       no built-in table; if it should, its words are damaged")?,
        }
        writeln!(f, "Fault space:    {} (stored parameters only)", self.space)?;
        writeln!(f, "Faulty outputs: {}", self.count)?;
        match self.tolerates {
            0 => writeln!(f, "Withstands:     nothing for certain; one fault can change an output"),
            1 => writeln!(f, "Withstands:     any 1 fault"),
            MAX_FAULTS => writeln!(f, "Withstands:     any {MAX_FAULTS} faults at once, the most that is checked"),
            faults => writeln!(f, "Withstands:     any {faults} faults at once"),
        }
    }
}
