//! `puf sbox verilog`: a network as a hardware core, alone or within AES, or a table to compare it with.

use std::{fmt, path::PathBuf};

use anyhow::Result;
use nn_sbox::{
    Network, Shape,
    baseline::{Baseline, Scheme},
    faults::{Space, certify},
    rtl::{AesCore, AesOptions, Core, Options, TableCore},
};
use serde::Serialize;

use crate::output::Output;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  puf sbox verilog net.json -o core\n  make -C core -f sbox.mk test\n  \
    puf sbox verilog net.json --aes -o aes\n  puf sbox verilog net.json --baseline copies -o table")]
pub struct Args {
    /// The network file
    #[arg(value_name = "NET.json")]
    network: PathBuf,
    /// The folder; its .mem files can be key material, so only their owner can read them
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Write a whole AES-128 encryption core around the network, with a key that is loaded at run time
    #[arg(long, conflicts_with = "unprotected")]
    aes: bool,
    /// The most multipliers that compute scores; the protected S-box core adds one for its checksum
    #[arg(long, value_name = "N", default_value_t = Options::default().multipliers)]
    multipliers: usize,
    /// The most multipliers of the AES core that are left to DSP blocks; the others are made of adders
    #[arg(long, value_name = "N", requires = "aes", default_value_t = AesOptions::default().dsps)]
    dsps: usize,
    /// Leave registers unchecked, as the paper does: one flip can then give a wrong byte marked valid
    #[arg(long)]
    unprotected: bool,
    /// Write the network's function as a table instead: plain, or copies or coded to withstand as many faults
    #[arg(long, value_name = "SCHEME", conflicts_with_all = ["aes", "multipliers", "dsps", "unprotected"])]
    baseline: Option<Scheme>,
}

pub fn run(args: Args, output: &Output) -> Result<()> {
    let network = Network::load(&args.network)?;
    let (folder, shape) = (args.output.display().to_string(), network.shape());
    let guard = output.guard.reading([&args.network]);
    let report = if args.aes {
        let core = AesCore::new(&network, AesOptions { multipliers: args.multipliers, dsps: args.dsps })?;
        Report {
            files: core.save_guarded(&args.output, &guard)?,
            folder,
            shape,
            protected: true,
            multipliers: core.multipliers(),
            cycles: core.cycles(),
            tolerates: core.model().tolerates(),
            design: Design::Aes { bytes_at_once: core.bytes_at_once(), dsps: core.dsps() },
        }
    } else if let Some(scheme) = args.baseline {
        let baseline = Baseline::matching(&network, scheme);
        let core = TableCore::new(&baseline);
        Report {
            files: core.save_guarded(&args.output, &guard)?,
            folder,
            shape,
            protected: baseline.tolerates() > 0,
            multipliers: 0,
            cycles: core.cycles(),
            tolerates: baseline.tolerates(),
            design: Design::Table { baseline: scheme.name(), words: baseline.words().len() },
        }
    } else {
        let core = Core::new(&network, Options { multipliers: args.multipliers, protected: !args.unprotected })?;
        Report {
            files: core.save_guarded(&args.output, &guard)?,
            folder,
            shape,
            protected: !args.unprotected,
            multipliers: core.multipliers(),
            cycles: core.cycles(),
            tolerates: certify(&network, Space::Word).tolerates(),
            design: Design::Sbox,
        }
    };
    output.print(&report)
}

#[derive(Serialize)]
struct Report {
    folder: String,
    files: Vec<&'static str>,
    #[serde(skip)]
    shape: Shape,
    #[serde(flatten)]
    design: Design,
    protected: bool,
    multipliers: usize,
    cycles: usize,
    tolerates: usize,
}

#[derive(Serialize)]
#[serde(tag = "design", rename_all = "lowercase")]
enum Design {
    Sbox,
    Aes { bytes_at_once: usize, dsps: usize },
    Table { baseline: &'static str, words: usize },
}

impl Report {
    fn describe_sbox(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (checksum, registers) = match self.protected {
            true => (", and 1 for the checksum", "checked; no single flip gives a wrong byte marked valid"),
            false => ("", "unchecked; one flip can give a wrong byte marked valid"),
        };
        writeln!(f, "the {}", self.shape)?;
        writeln!(f, "Multipliers:   {}{checksum}", self.multipliers)?;
        writeln!(f, "Cycles a byte: {}", self.cycles)?;
        writeln!(f, "Registers:     {registers}")?;
        match self.tolerates {
            0 => writeln!(f, "Stored words:  one fault can give a wrong byte marked valid; see `puf sbox faults`"),
            faults => writeln!(f, "Stored words:  the network withstands faults in any {faults}"),
        }
    }

    fn describe_aes(&self, f: &mut fmt::Formatter<'_>, bytes: usize, dsps: usize) -> fmt::Result {
        writeln!(f, "AES-128 around the {}", self.shape)?;
        writeln!(f, "Multipliers:    {}, {dsps} of them in DSP blocks; S-boxes at once: {bytes}", self.multipliers)?;
        writeln!(f, "Cycles a block: {}", self.cycles)?;
        writeln!(f, "Key:            loaded at run time; the network's own key is in none of the files")?;
        writeln!(f, "Registers:      checked; no single flip gives a wrong ciphertext marked valid")?;
        match self.tolerates {
            0 => writeln!(f, "Stored words:   the first bad one raises the alarm and stops the core"),
            faults => {
                writeln!(f, "Stored words:   the first bad one raises the alarm; more than {faults} stop the core")
            }
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} files for ", self.folder, self.files.len())?;
        match self.design {
            Design::Sbox => self.describe_sbox(f)?,
            Design::Aes { bytes_at_once, dsps } => self.describe_aes(f, bytes_at_once, dsps)?,
            Design::Table { baseline, words } => {
                writeln!(f, "a table ({baseline}) in place of the {}", self.shape)?;
                writeln!(f, "Cycles a byte: {}", self.cycles)?;
                writeln!(f, "Stored words:  {words}; faults withstood: {}", self.tolerates)?;
            }
        }
        writeln!(f, "Run `make -f sbox.mk test` in the folder to check it under Icarus Verilog.")
    }
}
