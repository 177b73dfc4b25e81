#![doc = include_str!("../README.md")]

mod backend;
mod beside;
mod control;
mod dataset;
mod error;
mod fitted;
mod learner;
#[cfg(feature = "linfa")]
mod linfa_bridge;
#[cfg(feature = "linfa")]
mod logistic;
mod lr;
#[cfg(feature = "mlp")]
mod mlp;
mod network;
mod polynomial;
mod portfolio;
mod predict;
mod residuals;
mod run;
mod samples;
mod search;
mod tanh;

pub use backend::Backend;
pub use beside::Beside;
pub use control::{Budget, Cancel, Control, Progress, ProgressCallback, StopRule};
pub use dataset::Dataset;
pub use error::{Error, Result};
pub use fitted::{Contender, Effort, Ending, Fitted};
pub use learner::{Learner, SoftPuf, Trial, interposed_expectation};
#[cfg(feature = "linfa")]
pub use linfa_bridge::{Linfa, to_linfa};
#[cfg(feature = "linfa")]
pub use logistic::Logistic;
pub use lr::{AnyLr, FewChains, Lr, Neighbours, PaperLr, ProductModel, Reliability, WiredLr, WiredReliability};
#[cfg(feature = "mlp")]
pub use mlp::{Activation, Mlp, MlpModel};
pub use network::{Inputs, Network, NetworkModel};
pub use polynomial::{Features, MAX_TERMS, Polynomial, Sign, Variables};
pub use portfolio::{Learned, Portfolio};
pub use predict::predict_in_time;
pub use run::Run;
pub use samples::{FULL_WEIGHT, Samples};
pub use search::Search;
