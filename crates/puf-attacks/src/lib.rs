#![doc = include_str!("../README.md")]

mod attack;
mod coverage;
mod error;
mod evaluate;
mod method;
mod misalignment;
mod model;
mod modelling;
mod neighbours;
mod polynomial;
mod real;
mod score;
mod split;
mod splitting;
mod strongest;
mod verdict;

pub use attack::{Attack, BoxedAttack};
pub use coverage::Scope;
pub use error::{Error, Result};
pub use evaluate::{Evaluation, Evaluations, bits_to_attack, evaluate, evaluate_bits};
pub use method::{Method, Options, default_attack};
pub use misalignment::Misalignment;
pub use model::{Constant, Mapped, Model};
pub use modelling::Modelling;
pub use polynomial::{LeastSquares, Lmn, Terms};
pub use puf_learn::{
    Budget, Cancel, Control, Effort, Ending, Features, Fitted, Polynomial, Progress, StopRule, Variables,
};
pub use real::{ColumnScore, RealEvaluation, RealScore, evaluate_real};
pub use score::Score;
pub use split::{MIN_CHALLENGES, Split};
pub use splitting::{SplitModel, Splitting};
pub use verdict::Verdict;
