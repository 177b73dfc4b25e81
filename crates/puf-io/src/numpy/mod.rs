//! NumPy's `.npy`, and `.npz`, which is a zip of them. pypuf's has the arrays `challenges` (N × n) and `information`
//! (N × m × r).

mod header;
mod known;
mod read;
mod write;

pub(crate) use header::element;
pub use known::KnownChallenges;
pub(crate) use read::{read_extras, read_npy, read_npz};
use serde::{Deserialize, Serialize};
pub(crate) use write::{write, write_challenges};

use crate::Metadata;

/// The member that holds what pypuf has no array for. NumPy and pypuf pass over it.
const EXTRAS: &str = "pufkit.json";
const EXTRAS_VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Extras {
    version: u32,
    final_bit: Option<usize>,
    pub metadata: Metadata,
    /// Whether the responses are real values, which whole numbers would not show.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    real: bool,
}
