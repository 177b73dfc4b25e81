#![doc = include_str!("../README.md")]

mod accuracy;
mod authentication;
mod counter;
mod device;
mod entropy;
mod error;
mod estimate;
mod hamming;
mod likeness;
mod matching;
mod percentage;
mod population;
mod real;
mod sensitivity;
mod share;
mod survey;
mod suspect;
mod weights;

pub use accuracy::{accuracy, baseline, noise_ceiling};
pub use authentication::{Authentication, ErrorModel, MAX_ID_BITS, Rates, USUAL_ID_BITS, binomial};
pub use counter::append_counts;
pub use device::{reliability, uniformity, uniformity_by_bit};
pub use entropy::{Entropy, neighbour_correlation};
pub use error::{Error, Result};
pub use estimate::Estimate;
pub use hamming::{Distances, IdErrors, mean_error_rate};
pub use likeness::{are_near_copies, correlation, is_near_copy, similarity, similarity_by_bit};
pub use matching::Matcher;
pub use percentage::percentage;
pub use population::{Aliasing, bit_aliasing, distances, ones_by_challenge, uniqueness};
pub use real::{RealMetrics, RealSurvey, Spread, repeatability, spreads};
pub use sensitivity::{Avalanche, avalanche, influence, influences, noise_sensitivity, total_influence};
pub use share::Share;
pub use survey::{Capture, Comparison, DeviceMetrics, Measured, Survey};
pub use suspect::{Inspection, Suspect, inspect, inspect_responses, rows_are_near_copies, suspects, suspects_in};
pub use weights::{ChainMatch, Correlation, InterposeCorrelation, Layers, interpose_correlation, weight_correlation};
