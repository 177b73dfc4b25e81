//! `puf predict`

use std::{fmt, path::PathBuf};

use anyhow::Context;
use puf_core::{Bits, Puf, Responses};
use serde::{Serialize, Serializer};

use super::{input::ReadArgs, model_file};
use crate::output::Output;

/// Print a model's response to each challenge of a file, one a line
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf predict model.json challenges.txt")]
pub struct Args {
    /// A model that `puf attack -o` saved. One with several response bits prints them side by side, and real
    /// values with commas between
    model: PathBuf,
    /// A file of CRPs or of challenges alone, with the bits in the order that the model was trained on
    file: PathBuf,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Serialize)]
struct Report {
    bits: Vec<usize>,
    #[serde(serialize_with = "rows")]
    responses: Responses,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let (bits, model) = model_file::load_together(&args.model, None)?;
    let challenges = args.read.read_challenges(&args.file, model.challenge_bits())?;
    let responses = model.eval(&challenges).with_context(|| args.file.display().to_string())?;
    output.print(&Report { bits, responses })
}

fn bit(column: &Bits, row: usize) -> u8 {
    (column.as_raw_slice()[row / 64] >> (row % 64) & 1) as u8
}

/// A number for each challenge, or a list of them if there are several response bits.
fn rows<S: Serializer>(responses: &Responses, serializer: S) -> Result<S::Ok, S::Error> {
    let rows = 0..responses.len();
    match (responses.reals(), responses.bits().unwrap_or_default()) {
        (Some([column]), _) => serializer.collect_seq(column),
        (Some(columns), _) => serializer.collect_seq(rows.map(|row| Vec::from_iter(columns.iter().map(|c| c[row])))),
        (_, [column]) => serializer.collect_seq(rows.map(|row| bit(column, row))),
        (_, columns) => {
            serializer.collect_seq(rows.map(|row| columns.iter().map(|column| bit(column, row)).collect::<Vec<_>>()))
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some([others @ .., last]) = self.responses.reals() {
            return last.iter().enumerate().try_for_each(|(row, value)| {
                others.iter().try_for_each(|column| write!(f, "{:?},", column[row]))?;
                writeln!(f, "{value:?}")
            });
        }
        let columns = self.responses.bits().map_err(|_| fmt::Error)?;
        let mut lines = String::new();
        for row in 0..self.responses.len() {
            columns.iter().for_each(|column| lines.push(char::from(b'0' + bit(column, row))));
            lines.push('\n');
            if lines.len() >= 1 << 16 {
                f.write_str(&lines)?;
                lines.clear();
            }
        }
        f.write_str(&lines)
    }
}
