//! `puf sbox attack`: key recovery from a simulated AES under faults.

use anyhow::Result;
use nn_sbox::attack::{Attack, Experiment, Target};

use crate::output::{Output, with_spinner};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  puf sbox attack --target table --attack pfa\n  \
    puf sbox attack --target network --attack dfa\n  puf sbox attack --target core --attack pfa --faults 2")]
pub struct Args {
    /// The AES: table, copies or coded (its S-box table), network (state unprotected), voted (the library's default),
    /// or core (the Rust model of the Verilog core)
    #[arg(long)]
    target: Target,
    /// pfa (lasting faults in stored words), dfa (a wrong state byte in round 8), or sifa (a state bit forced to zero)
    #[arg(long)]
    attack: Attack,
    /// The most encryptions under a fault [default: 500k for pfa, 400 for dfa, 50k for sifa]
    #[arg(long, value_name = "N", value_parser = crate::values::whole)]
    ciphertexts: Option<u32>,
    /// How many stored words pfa corrupts; it picks the most harmful [default: 1]
    #[arg(long, value_name = "N")]
    faults: Option<usize>,
    /// Hidden neurons of the targets `network`, `voted` and `core` [default: 24]
    #[arg(long, value_name = "M")]
    hidden: Option<usize>,
    /// How many bad words the targets `copies` and `coded` must withstand [default: 1]
    #[arg(long, value_name = "T")]
    tolerance: Option<usize>,
    /// Seed of the key, the plaintexts and the faults
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub fn run(args: Args, output: &Output) -> Result<()> {
    let Args { target, attack, ciphertexts, faults, hidden, tolerance, seed } = args;
    let ciphertexts = ciphertexts.map(u64::from);
    let experiment = Experiment { target, attack, ciphertexts, faults, hidden, tolerance, seed };
    output.print(&with_spinner("attacking", || pufkit::sbox_attack(&experiment))?)
}
