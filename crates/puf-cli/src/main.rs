//! The `puf` command: arguments in, printing out. The work is done by the libraries.

mod commands;
mod hints;
mod interrupt;
mod output;
mod search;
mod values;

use std::{io, process::ExitCode};

use clap::Parser;

use crate::{commands::Command, output::Output};

/// Measure and model physical unclonable functions.
#[derive(Parser)]
#[command(name = "puf", version, after_help = "Example:\n  puf demo")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Replace files that would otherwise be kept: inputs, measured data, edited output and your own files
    #[arg(long, global = true)]
    force: bool,
    /// Worker threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

fn run(cli: Cli) -> anyhow::Result<()> {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    interrupt::listen()?;
    cli.command.run(&Output { json: cli.json, guard: puf_save::Guard::new(cli.force) })
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let takes = cli.command.takes();
    match run(cli) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader of a pipe, such as `head`, has all that it wants.
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            hints::of(&error, takes).iter().for_each(|hint| eprintln!("Hint: {hint}"));
            ExitCode::FAILURE
        }
    }
}
