//! Builds a bitstream with open tools, and prints what its routed delays predict.
//!
//! It needs yosys, and nextpnr with the packer of the board's family.
//!
//! `cargo run --example build_bitstream -- board [icebreaker [ipuf:1,5]]`

use std::path::PathBuf;

use anyhow::Context;
use fpga_link::{BoardSpec, Build, Project};
use puf_core::DesignSpec;

fn main() -> anyhow::Result<()> {
    let mut args = std::env::args().skip(1);
    let folder = PathBuf::from(args.next().context("give a folder for the build")?);
    let board = BoardSpec::find(&args.next().unwrap_or("icebreaker".into()))?;
    let design: DesignSpec = args.next().unwrap_or("ipuf:1,5".into()).parse()?;

    let project = Project::new(board, design.circuit(None)?);
    let built = Build::default().run(&project, &folder, |step| eprintln!("{step}"))?;
    println!("{}: the control logic reaches {:.1} MHz", built.bitstream.display(), built.max_mhz);
    print!("{}", built.prediction);
    Ok(())
}
