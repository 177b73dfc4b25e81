//! pypuf's `.npz`: a zip of the arrays `challenges` (N × n) and `information` or `responses` (N, N × m or N × m × r).

mod array;
mod element;
mod header;
mod read;
mod write;

pub(crate) use read::read;
use serde::{Deserialize, Serialize};
pub(crate) use write::write;

use crate::{Metadata, Problem};

/// The member that holds what pypuf has no array for. NumPy and pypuf pass over it.
const EXTRAS: &str = "pufkit.json";
const EXTRAS_VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
struct Extras {
    version: u32,
    final_bit: Option<usize>,
    metadata: Metadata,
}

fn damaged(error: impl std::fmt::Display) -> Problem {
    Problem::Invalid(format!("the archive is cut short or damaged ({error}); copy or save it again"))
}
