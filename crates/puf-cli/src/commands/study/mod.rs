//! `puf study`

mod list;
mod report;
mod submit;

use std::path::PathBuf;

use anyhow::Result;
use puf_study::{Folder, Options, Progress, Request, Size};

use self::report::Gathered;
use crate::output::{Output, progress};

/// Run a sweep of your own, or rerun the papers' studies
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  puf study list\n  puf study run all -o results")]
pub enum Command {
    /// Do the runs that have no result yet, and write the report
    #[command(after_help = "Example:\n  puf study run sweep.toml -o results\n  \
                            puf study run puf-board-attacks --data boards/ -o results")]
    Run(StudyArgs),
    List(list::Args),
    Submit(submit::Args),
    /// Write the report from the results so far, and name the runs that are missing
    #[command(after_help = "Example:\n  puf study report results")]
    Report {
        /// The folder that `run` or `submit` wrote
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Do one task of a job array; the script of `submit` calls this
    #[command(hide = true, after_help = "Example:\n  puf study task results/slurm/0123456789ab.json 0")]
    Task {
        assignment: PathBuf,
        number: usize,
        /// The array's number, if Slurm runs the script
        #[arg(long)]
        job: Option<String>,
    },
}

#[derive(clap::Args)]
pub struct StudyArgs {
    /// A built-in study, `all` for every one, or a sweep file
    #[arg(value_name = "NAME_OR_TOML")]
    study: PathBuf,
    /// The folder of the results; those that it already has are not made again
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// quick, medium or paper
    #[arg(long, default_value_t)]
    size: Size,
    /// The seed from which each run's is derived [default: the sweep file's, else 0]
    #[arg(long)]
    seed: Option<u64>,
    /// A CRP file, or a folder with one for each board, in place of the simulated boards
    #[arg(long, value_name = "PATH")]
    data: Option<PathBuf>,
    /// The files were measured on silicon, and the report may say so [default: only if they are labelled so]
    #[arg(long)]
    measured: bool,
}

impl StudyArgs {
    fn folder(self, output: &Output) -> Result<Folder> {
        let _spinner = progress("listing the runs", None);
        let options = Options { size: self.size, seed: self.seed, data: self.data, measured: self.measured };
        let guard = output.guard.reading([&self.study]);
        Ok(Folder::create_guarded(self.output, Request::new(self.study, options)?, &guard)?)
    }
}

pub fn run(command: Command, output: &Output) -> Result<()> {
    match command {
        Command::Run(args) => {
            let (folder, bar) = (args.folder(output)?, progress("looking for results", Some(1)));
            let work = folder.run(&|Progress { done, total, run }| {
                bar.set_length(total as u64);
                bar.set_position(done as u64);
                bar.set_message(format!("{done} of {total}: {run}"));
            })?;
            bar.set_message("drawing");
            let report = folder.report()?;
            drop(bar);
            output.print(&Gathered { work: Some(work), report })?;
            let undone = work.failed + work.unavailable;
            anyhow::ensure!(undone == 0, "{undone} runs could not be done; the report has the others");
            Ok(())
        }
        Command::List(args) => list::run(args, output),
        Command::Submit(args) => submit::run(args, output),
        Command::Report { folder } => {
            output.print(&Gathered { work: None, report: Folder::open(folder)?.guarded(&output.guard).report()? })
        }
        Command::Task { assignment, number, job } => {
            let job = job.and_then(|job| job.parse().ok());
            let work = puf_study::slurm::run_task(job, &assignment, number, &|started| eprintln!("{}", started.run))?;
            output.print(&work)
        }
    }
}
