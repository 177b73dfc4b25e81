//! `puf audit`

use std::path::PathBuf;

use pufkit::{AuditOptions, AuditReport, Input};

use super::{
    campaign::{FigureArgs, GroupArgs, say_saved},
    input::ReadArgs,
    method::MethodArgs,
};
use crate::{output::Output, search::SearchArgs};

/// Measure, attack and compare devices, and write it all on one page
#[derive(clap::Args)]
#[command(
    after_help = "The time limit is for the whole audit.\n\nExample:\n  puf audit board1.npz board2.npz -o report.html"
)]
pub struct Args {
    /// Files of CRPs or of responses alone, or folders of them
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Save the page here
    #[arg(short, long, value_name = "PAGE", default_value = "puf-audit.html")]
    output: PathBuf,
    #[command(flatten)]
    method: MethodArgs,
    /// The most models that get a curve of accuracy against CRPs
    #[arg(long, value_name = "N", default_value_t = AuditOptions::default().curves)]
    curves: usize,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    figures: FigureArgs,
    #[command(flatten)]
    group: GroupArgs,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let Args { files, output: path, method, curves, search, figures, group, read } = args;
    let inputs = read.inputs(&files);
    let guard = output.guard.reading(inputs.iter().flat_map(Input::paths)).reading(method.file());
    guard.check([&AuditReport::target(&path)])?;
    let options = AuditOptions {
        design: method.design()?,
        method: method.spec(),
        bit: method.bit,
        grouping: group.grouping(),
        measuring: figures.settings(),
        curves,
    };
    let mut report = search.run(|control| pufkit::audit(inputs, &options, control))?;
    // The page is saved even if nobody reads the verdict, and the verdict printed even if the page cannot be saved.
    let saved = report.save_guarded(&path, &guard);
    let drawn = figures.folder.map(|folder| report.save_figures(folder, &guard)).transpose();
    let printed = output.print(&report);
    saved?;
    drawn?.iter().for_each(|files| say_saved(files));
    printed
}
