#![doc = include_str!("../README.md")]

mod adaptive;
mod attack;
mod chosen;
mod columns;
mod coverage;
mod error;
mod evaluate;
mod interview;
mod method;
mod method_spec;
mod misalignment;
mod model;
mod modelling;
mod naming;
mod neighbours;
mod no_design;
mod one_by_one;
mod polynomial;
mod real;
mod score;
mod sound_rows;
mod split;
mod splitting;
mod stronger;
mod strongest;
mod timely;
mod verdict;

pub use adaptive::{Adaptive, Queried};
pub use attack::{Attack, BoxedAttack};
pub use chosen::ChallengeList;
pub use coverage::Scope;
pub use error::{Error, Result};
pub use evaluate::{Evaluation, Evaluations, bits_to_attack, evaluate, evaluate_bits};
pub use method::{Method, Options, default_attack};
pub use method_spec::MethodSpec;
pub use misalignment::Misalignment;
pub use model::{Constant, Mapped, Model, OwnModel};
pub use modelling::Modelling;
pub use polynomial::{LeastSquares, Lmn, Terms};
pub use puf_learn::{
    Backend, Budget, Cancel, Contender, Control, Effort, Ending, Features, Fitted, Polynomial, Progress, StopRule,
    Variables,
};
pub use real::{ColumnScore, RealEvaluation, RealScore, evaluate_real};
pub use score::Score;
pub use sound_rows::sound_rows;
pub use split::{MIN_CHALLENGES, Split};
pub use splitting::{SplitModel, Splitting};
pub use stronger::stronger_attacks;
pub use verdict::Verdict;
