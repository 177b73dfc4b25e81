//! `puf study submit`

use std::{ffi::OsString, fmt};

use anyhow::Result;
use puf_study::slurm::{self, Job};
use serde::Serialize;

use super::StudyArgs;
use crate::output::Output;

/// Submit the runs that have no result yet as a Slurm job array
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf study submit sweep.toml -o results -- --partition=short --time=2:00:00\n  \
                        puf study report results")]
pub struct Args {
    #[command(flatten)]
    study: StudyArgs,
    /// The most tasks in the array, which the cluster's MaxArraySize also limits
    #[arg(long, value_name = "N", default_value_t = slurm::DEFAULT_TASKS as u32, value_parser = crate::values::whole)]
    tasks: u32,
    /// Write the script and print the command, but call nothing of Slurm
    #[arg(long)]
    dry_run: bool,
    /// Options for sbatch
    #[arg(last = true, value_name = "SBATCH_OPTIONS")]
    options: Vec<OsString>,
}

#[derive(Serialize)]
struct Submitted {
    #[serde(flatten)]
    array: Option<Job>,
    command: Option<String>,
    job: Option<String>,
    reused: usize,
    unavailable: usize,
}

pub fn run(args: Args, output: &Output) -> Result<()> {
    let allowed = if args.dry_run { usize::MAX } else { slurm::most_tasks()? };
    let (array, work) = args.study.folder(output)?.job(&crate::program()?, allowed.min(args.tasks as usize))?;
    let job = array.as_ref().filter(|_| !args.dry_run).map(|array| array.submit(&args.options)).transpose()?;
    let command = array.as_ref().map(|array| array.command(&args.options));
    output.print(&Submitted { array, command, job, reused: work.reused, unavailable: work.unavailable })
}

impl fmt::Display for Submitted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.array, &self.job, &self.command) {
            (Some(Job { runs, tasks, .. }), Some(job), _) => writeln!(f, "Job {job}: {runs} runs in {tasks} tasks")?,
            (Some(Job { runs, tasks, .. }), _, Some(command)) => {
                writeln!(f, "To submit {runs} runs in {tasks} tasks:\n  {command}")?;
            }
            _ => writeln!(f, "There is nothing to submit")?,
        }
        if self.unavailable > 0 {
            writeln!(
                f,
                "Left out: {} runs that this build cannot do; `puf study report` names them",
                self.unavailable
            )?;
        }
        writeln!(f, "Done before: {} runs. `puf study report` gathers the results.", self.reused)
    }
}
