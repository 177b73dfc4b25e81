//! A model's responses to challenges.

use std::fmt;

use puf_core::{Bits, Challenges, Puf, Responses};
use serde::{Serialize, Serializer};

use crate::{Model, Result};

/// A model's responses. As text they stand one challenge a line: bits side by side, and real values with commas between.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The response bits that the model is of.
    pub bits: Vec<usize>,
    /// A row for each challenge.
    #[serde(serialize_with = "rows")]
    pub responses: Responses,
}

/// Asks a model. The challenge bits are in the order of the capture that it was trained on.
///
/// # Errors
/// If the challenges have another length.
pub fn predict(model: &Model, challenges: &Challenges) -> Result<Prediction> {
    Ok(Prediction { bits: model.bits().to_vec(), responses: model.eval(challenges)? })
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

impl fmt::Display for Prediction {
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
