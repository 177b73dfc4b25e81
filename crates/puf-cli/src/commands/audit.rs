//! `puf audit`

use std::{fmt, path::PathBuf};

use puf_audit::{Audit, Page, Settings};
use puf_core::Design;
use serde::Serialize;

use super::input::ReadArgs;
use crate::{output::Output, search::SearchArgs};

/// Measure, attack and compare devices, and write it all on one page
#[derive(clap::Args)]
#[command(
    after_help = "The time limit is for the whole audit.\n\nExample:\n  puf audit board1.npz board2.npz -o report.html"
)]
pub struct Args {
    /// One file for each device, of CRPs or of responses alone
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Save the page here
    #[arg(short, long, value_name = "PAGE", default_value = "puf-audit.html")]
    output: PathBuf,
    /// The devices' design, as for `puf attack` [default: the simplest that fits]
    #[arg(long)]
    design: Option<Design>,
    /// A JSON file with your own input transform or feed-forward loops, in place of a design
    #[arg(long, value_name = "FILE", conflicts_with = "design")]
    wiring: Option<PathBuf>,
    /// The response bit to attack, from 0 [default: the final response if the file names one, else each]
    #[arg(long, value_name = "N")]
    bit: Option<usize>,
    /// Each response column is a device
    #[arg(long)]
    columns_as_devices: bool,
    /// The most models that get a curve of accuracy against CRPs
    #[arg(long, value_name = "N", default_value_t = Settings::default().curves)]
    curves: usize,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Serialize)]
struct Report {
    /// Where the page was saved, if it could be.
    page: Option<String>,
    #[serde(flatten)]
    audit: Audit,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let Args { files, output: path, design, wiring, bit, columns_as_devices, curves, search, read } = args;
    let guard = output.guard.reading(&files).reading(read.other_half()).reading(&wiring);
    guard.check([&Page::target(&path)])?;
    let wiring = wiring.map(|path| puf_io::read_json(path, "a wiring")).transpose()?;
    let settings = Settings { design, wiring, bit, columns_as_devices, curves };
    let audit = search.run(|control| puf_audit::audit_files(&files, &read.options(), &settings, control))??;
    // The page is saved even if nobody reads the verdict, and the verdict printed even if the page cannot be saved.
    let saved = audit.page().save(&path, &guard);
    let printed = output.print(&Report { page: saved.is_ok().then(|| path.display().to_string()), audit });
    saved?;
    printed
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.audit)?;
        self.page.iter().try_for_each(|page| writeln!(f, "The page is {page}"))
    }
}
