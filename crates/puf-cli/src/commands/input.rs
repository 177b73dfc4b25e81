//! The options of every command that reads CRP files.

use std::path::Path;

use puf_io::{CrpFile, ReadOptions};

use crate::output::progress;

#[derive(clap::Args)]
pub struct ReadArgs {
    /// The challenge length; later columns of a table are response bits [default: inferred]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    stages: Option<u16>,
    /// Keep the whole chunks of a .crp file that is cut short
    #[arg(long)]
    recover: bool,
}

impl ReadArgs {
    pub fn read(&self, path: &Path) -> puf_io::Result<CrpFile> {
        let _spinner = progress(format!("reading {}", path.display()), None);
        puf_io::read(path, &ReadOptions { stages: self.stages.map(usize::from), recover: self.recover })
    }
}
