//! Saves CRPs as they arrive, in a file that outlives a crash. Run it again and it goes on where it stopped.
//!
//! `cargo run --example resumable_capture -- capture.crp`

use anyhow::Context;
use puf_core::{Bits, Challenges, CrpSet, pack};
use puf_io::{Appender, Header};

const SEED: u64 = 7;

/// Stands in for the code that talks to a board.
fn measure(challenges: &Challenges) -> Bits {
    pack(challenges.parity().words().iter().map(|features| features.count_ones() > 33))
}

fn main() -> anyhow::Result<()> {
    let path = std::env::args().nth(1).context("give the name of a .crp file")?;
    let challenges = Challenges::random(64, 100_000, SEED)?;

    // A file with another identity is refused, so two captures never mix.
    let metadata = [("board".into(), "bench-3".into()), ("seed".into(), SEED.to_string())].into();
    let mut file = Appender::open(&path, Header { challenge_bits: 64, response_bits: 1, final_bit: None, metadata })?;
    println!("{} CRPs were there already", file.rows());
    while file.rows() < challenges.len() {
        let batch = challenges.slice(file.rows()..file.rows() + 4096);
        file.append(&CrpSet::new(batch.clone(), measure(&batch))?)?;
    }
    file.sync()?;

    println!("uniformity {}", puf_metrics::uniformity(puf_io::read_crps(&path)?.responses())?);
    Ok(())
}
