//! Measures each board's bias, and how well the boards can be told apart.
//!
//! `cargo run --example compare_boards -- board1.csv board2.npz board3.crp`

use puf_metrics::Survey;

fn main() -> anyhow::Result<()> {
    let paths: Vec<_> = std::env::args().skip(1).collect();
    anyhow::ensure!(paths.len() >= 2, "give a CRP file for each of two or more boards");

    let mut survey = Survey::default();
    for path in &paths {
        let board = survey.add(&puf_io::read_crps(path)?, None)?;
        println!("{path}: uniformity {}", board.uniformity.overall);
        for suspect in &board.suspects {
            println!("  {suspect}");
        }
    }
    println!("uniqueness {}", survey.compare()?.uniqueness.overall);
    Ok(())
}
