//! Synthesises the network's cores and the tables that could take their place, and runs their fault campaigns.

use std::{path::Path, process::Command};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use nn_sbox::{
    Table,
    baseline::{Baseline, Scheme},
    build::build,
    faults::{Space, certify},
    rtl::{AesCore, AesOptions, Core, Options, TableCore},
};

/// Prints a row for each design: the faults that it withstands, its stored words, its cycles and its resources.
#[derive(Parser)]
struct Args {
    /// plain, copies-T or coded-T for T faults, network-M or unprotected-M for M neurons, or aes-N for N multipliers
    #[arg(default_values_t = DESIGNS.map(String::from))]
    designs: Vec<String>,
    /// Also run each fault campaign, with this many samples
    #[arg(long)]
    samples: Option<u32>,
}

const DESIGNS: [&str; 9] =
    ["plain", "copies-1", "coded-1", "network-24", "copies-7", "coded-7", "network-128", "aes-32", "aes-150"];

/// Writes a design, and gives the faults that it withstands, its stored words and its cycles.
fn write(design: &str, folder: &Path) -> Result<(usize, usize, usize)> {
    let (kind, size) = design.split_once('-').unwrap_or((design, "1"));
    let size = size.parse().with_context(|| format!("the size of {design}"))?;
    let table = Table::aes().keyed(0x25)?;
    if let Ok(scheme) = kind.parse::<Scheme>() {
        let baseline = Baseline::new(&table, scheme, size)?;
        let core = TableCore::new(&baseline);
        core.save(folder)?;
        Ok((baseline.tolerates(), baseline.words().len(), core.cycles()))
    } else if kind == "network" || kind == "unprotected" {
        let network = build(&table, size)?;
        let core = Core::new(&network, Options { protected: kind == "network", ..Options::default() })?;
        core.save(folder)?;
        Ok((certify(&network, Space::Word).tolerates(), network.words().len(), core.cycles()))
    } else if kind == "aes" {
        let network = build(&table, 24)?;
        let core = AesCore::new(&network, AesOptions { multipliers: size, ..AesOptions::default() })?;
        core.save(folder)?;
        Ok((core.model().tolerates(), 2 * network.words().len(), core.cycles()))
    } else {
        bail!("there is no design called {kind}")
    }
}

fn make(folder: &Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new("make").args(["-s", "-f", "sbox.mk"]).args(arguments).current_dir(folder).output()?;
    let text = String::from_utf8_lossy(&output.stdout);
    ensure!(output.status.success(), "{text}{}", String::from_utf8_lossy(&output.stderr));
    Ok(text.trim().to_owned())
}

fn main() -> Result<()> {
    let args = Args::parse();
    println!("| Design | Withstands | Stored words | Cycles | Resources |");
    for design in &args.designs {
        let folder = tempfile::tempdir()?;
        let (tolerates, words, cycles) = write(design, folder.path())?;
        println!("| {design} | {tolerates} | {words} | {cycles} | {} |", make(folder.path(), &["resources"])?);
        if let Some(samples) = args.samples {
            println!("{}\n", make(folder.path(), &["campaign", &format!("SAMPLES={samples}"), "SEED=1"])?);
        }
    }
    Ok(())
}
