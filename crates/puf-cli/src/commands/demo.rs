//! `puf demo`

use std::{fmt, path::PathBuf};

use pufkit::{AuditReport, DemoReport};
use serde::Serialize;

use crate::{output::Output, search::SearchArgs};

/// Measure and model a simulated FPGA board, a biased and noisy (1,5) Interpose PUF, and write its audit page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf demo --seed 7")]
pub struct Args {
    /// Save the page here [default: puf-demo.html, if that can be written]
    #[arg(short, long, value_name = "PAGE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    search: SearchArgs,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    demo: DemoReport,
    page: Option<String>,
    /// Why there is no page.
    page_error: Option<String>,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    output.guard.check(&args.output.as_ref().map(AuditReport::target))?;
    let mut demo = args.search.run(pufkit::demo)?;
    // The figures are the demo, so a folder that takes no page does not stop it.
    let saved = demo.audit.save_guarded(args.output.unwrap_or("puf-demo.html".into()), &output.guard);
    output.print(&Report {
        page: demo.audit.page.clone(),
        page_error: saved.err().map(|error| error.to_string()),
        demo,
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.demo)?;
        self.page.iter().try_for_each(|page| writeln!(f, "The audit page is {page}"))?;
        self.page_error
            .iter()
            .try_for_each(|why| writeln!(f, "No audit page was saved (-o names its place): {why}"))?;
        writeln!(f, "For your own device: puf audit FILE -o report.html")
    }
}
