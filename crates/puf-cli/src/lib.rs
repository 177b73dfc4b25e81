//! The `puf` command: arguments in, printing out. The work is done by the libraries.

mod commands;
mod hints;
mod interrupt;
mod output;
mod search;
mod values;

use std::{ffi::OsString, io, path::PathBuf, sync::OnceLock};

use clap::Parser;

use crate::{commands::Command, output::Output};

/// Measure and model physical unclonable functions.
#[derive(Parser)]
#[command(name = "puf", bin_name = "puf", version, after_help = "Example:\n  puf demo")]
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

/// The script that started the command, if one did.
static SCRIPT: OnceLock<PathBuf> = OnceLock::new();

/// The file with which a batch job starts this command.
fn program() -> io::Result<PathBuf> {
    SCRIPT.get().map_or_else(std::env::current_exe, std::path::absolute)
}

fn run(cli: Cli) -> anyhow::Result<()> {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    interrupt::listen()?;
    cli.command.run(&Output { json: cli.json, guard: puf_save::Guard::new(cli.force) })
}

/// Runs the command, and gives its exit status. It takes over the process: its signals, its threads and its exit.
///
/// `script` is the file that started it, where the process's executable is an interpreter.
pub fn main(arguments: impl IntoIterator<Item = OsString>, script: Option<PathBuf>) -> u8 {
    if let Some(script) = script {
        SCRIPT.get_or_init(|| script);
    }
    let cli = Cli::parse_from(arguments);
    let takes = cli.command.takes();
    match run(cli) {
        Ok(()) => 0,
        // The reader of a pipe, such as `head`, has all that it wants.
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) => 0,
        Err(error) => {
            eprintln!("error: {error:#}");
            hints::of(&error, takes).iter().for_each(|hint| eprintln!("Hint: {hint}"));
            1
        }
    }
}
