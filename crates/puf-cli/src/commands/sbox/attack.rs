//! `puf sbox attack`: key recovery from a simulated AES under faults.

use std::fmt;

use anyhow::Result;
use nn_sbox::attack::{Attack, Experiment, Outcome, Target};
use serde::Serialize;

use crate::output::{Output, progress};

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
    let spinner = progress("attacking", None);
    let outcome = Experiment { target, attack, ciphertexts, faults, hidden, tolerance, seed }.run()?;
    drop(spinner);
    output.print(&Report { target, attack, outcome })
}

#[derive(Serialize)]
struct Report {
    #[serde(skip)]
    target: Target,
    #[serde(skip)]
    attack: Attack,
    #[serde(flatten)]
    outcome: Outcome,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Outcome { tolerates, faults, ciphertexts, faulty, withheld, alarm, .. } = self.outcome;
        writeln!(f, "Target:      {}", self.target.description())?;
        writeln!(f, "Attack:      {}", self.attack.description())?;
        if self.attack == Attack::Pfa {
            let each = matches!(self.target, Target::Network | Target::Voted);
            let place = if each { " in each network of the last round" } else { "" };
            let alarm = if alarm { "the alarm is raised" } else { "no alarm" };
            writeln!(f, "Bad words:   {faults}{place} (the S-box withstands {tolerates}); {alarm}")?;
        }
        writeln!(f, "Ciphertexts: {ciphertexts}, of which {faulty} wrong and {withheld} withheld")?;
        match &self.outcome.found {
            Some(key) => writeln!(f, "Key:         recovered, and checked against a known pair: {key}"),
            None if faulty > 0 => writeln!(f, "Key:         not recovered yet, but the wrong ciphertexts leak it"),
            None => writeln!(f, "Key:         not recovered by this attack from these ciphertexts"),
        }
    }
}
