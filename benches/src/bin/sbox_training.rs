//! Trains 8-128-256 networks for five keys by each method, and counts their faulty outputs.

use anyhow::Result;
use clap::Parser;
use nn_sbox::{
    Table,
    faults::{Analysis, Space},
    train::{Objective, Training},
};
use pufkit_benches::cpu_seconds;

/// Prints a row for each key and method. The paper has 2.64e-3% without L2 and 1.21e-5% with it.
#[derive(Parser)]
struct Args {
    /// L2 weights for the paper's method
    #[arg(long, value_delimiter = ',', default_value = "0,1e-4")]
    l2: Vec<f32>,
    #[arg(long, default_value_t = 10.0)]
    scale: f32,
    #[arg(long, default_value_t = Training::default().steps)]
    steps: usize,
    /// The seed of the first key; each later key takes the next, since with one seed keys differ only by symmetry
    #[arg(long, default_value_t = 100)]
    seed: u64,
}

fn main() -> Result<()> {
    let Args { l2, scale, steps, seed } = Args::parse();
    println!("| Objective | Key | Word bits | Faulty, range | Faulty, word | CPU s |");
    for objective in l2.into_iter().map(|l2| Objective::CrossEntropy { l2, scale }).chain([Objective::WorstFault]) {
        for (key, seed) in [0x25, 0x00, 0x5a, 0xa7, 0xff].into_iter().zip(seed..) {
            let table = Table::aes().keyed(key)?;
            match cpu_seconds(|| Training { hidden: 128, objective, steps, seed }.run(&table)) {
                (Ok(network), seconds) => {
                    let [range, word] = [Space::Range, Space::Word].map(|space| Analysis::new(&network, space).count());
                    let bits = network.shape().word_bits;
                    println!("| {objective:?} | {key:#04x} | {bits} | {range} | {word} | {seconds:.1} |");
                }
                (Err(error), _) => println!("| {objective:?} | {key:#04x} | failed: {error} |"),
            }
        }
    }
    Ok(())
}
