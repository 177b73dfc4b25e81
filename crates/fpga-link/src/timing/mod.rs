//! From the delays of a routed design to what its chips will do.

mod chains;
mod lists;
mod prediction;
mod sdf;
mod taps;

pub use prediction::{ChainPrediction, Figures, Prediction, UnevenStage};
pub use sdf::Sdf;
