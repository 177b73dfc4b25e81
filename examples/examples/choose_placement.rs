//! Captures each placement of a design and picks the best, as in section 3.2 of Aghaie and Moradi.
//!
//! Emulated boards with the biases of the paper's four designs stand in for a board that is programmed four times.
//!
//! `cargo run --example choose_placement -- captures`

#[cfg(unix)]
fn main() -> anyhow::Result<()> {
    use anyhow::Context;
    use fpga_link::{Candidate, Capture, Emulator, Link, Protocol, Ranking, Wire};
    use puf_core::Preset;

    let folder = std::path::PathBuf::from(std::env::args().nth(1).context("give a folder for the captures")?);
    std::fs::create_dir_all(&folder)?;

    let mut candidates = Vec::new();
    for preset in Preset::ALL {
        // With hardware, load the placement's bitstream here and open "/dev/ttyUSB1".
        let emulator = Emulator::of_device(preset.blueprint().device(1)?, Protocol::default(), Wire::default())?;
        let mut board = Protocol::default().connect(Link::new(emulator.path(), 115_200))?;

        let path = folder.join(format!("{preset}.crp"));
        Capture::seeded(0, 10_000).run(&mut *board, &path, |_| {})?;
        candidates.push(Candidate::read(&path)?);
    }

    let ranking = Ranking::new(candidates);
    for candidate in ranking.by_chains.iter().map(|&index| &ranking.candidates[index]) {
        let (bias, last) = (100.0 * candidate.chain_bias(), 100.0 * candidate.final_uniformity);
        println!("{}: chains {bias:.1} points from 50%, final uniformity {last:.1}%", candidate.name);
    }
    Ok(())
}

#[cfg(not(unix))]
fn main() -> anyhow::Result<()> {
    anyhow::bail!("the emulated board needs a pseudo-terminal")
}
