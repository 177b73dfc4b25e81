//! `puf design`, and the value of every `--design`.

use std::{path::PathBuf, str::FromStr};

use pufkit::{Design, DesignSpec};

use crate::output::Output;

/// List the built-in designs, or print one as a circuit to start your own from
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  puf design list\n  puf design show mpuf:3 > mine.puf")]
pub enum Command {
    /// List the designs that have a name
    #[command(after_help = "Example:\n  puf design list")]
    List,
    /// Print a design as a .puf circuit. Given such a file, check it
    #[command(after_help = "Example:\n  puf design show mpuf:3 > mine.puf\n  \
                            puf simulate --design mine.puf --crps 100k -o board.crp")]
    Show {
        #[arg(help = help(""))]
        design: DesignArg,
        /// The length of a challenge [default: that of the file, or 64]
        #[arg(long, value_name = "N")]
        stages: Option<usize>,
    },
}

pub fn run(command: Command, output: &Output) -> anyhow::Result<()> {
    match command {
        Command::List => output.print(&pufkit::list_designs()),
        Command::Show { design, stages } => output.print(&pufkit::show_design(&design.read()?, stages)?),
    }
}

/// The help of an option that takes a design, with `more` after it.
pub fn help(more: &str) -> String {
    format!("A circuit FILE.puf, or {}{more}", Design::FORMS)
}

/// A design on the command line.
#[derive(Clone)]
pub enum DesignArg<T = DesignSpec> {
    Given(T),
    File(PathBuf),
}

impl<T: FromStr> FromStr for DesignArg<T> {
    type Err = T::Err;

    fn from_str(text: &str) -> Result<Self, T::Err> {
        puf_io::design_file(text).map_or_else(|| text.parse().map(Self::Given), |path| Ok(Self::File(path.into())))
    }
}

impl<T: Clone + From<DesignSpec>> DesignArg<T> {
    pub fn file(&self) -> Option<&PathBuf> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    pub fn read(&self) -> pufkit::Result<T> {
        match self {
            Self::Given(design) => Ok(design.clone()),
            Self::File(path) => pufkit::read_design(path).map(T::from),
        }
    }
}
