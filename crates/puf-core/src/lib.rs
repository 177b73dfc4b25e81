//! Packed challenge-response pairs.

mod challenges;
mod crp_set;
mod error;
mod mapping;
mod puf;
mod responses;
pub mod seed;
pub mod simd;

pub use bitvec;
pub use challenges::{Challenges, MAX_STAGES};
pub use crp_set::CrpSet;
pub use error::{Error, Result};
pub use mapping::{BitOrder, Mapping};
pub use ndarray;
pub use puf::Puf;
pub use responses::{Bits, Counts, MAX_RESPONSE_BITS, Responses, pack};
