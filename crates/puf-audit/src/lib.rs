#![doc = include_str!("../README.md")]

mod audit;
mod clock;
mod cross;
mod curve;
mod error;
mod intake;
mod names;
mod page;
mod schedule;
mod source;
mod target;
mod verdict;

pub use audit::{Audit, Settings, audit, audit_files, audit_lazily};
pub use cross::{CrossDevice, Transfer};
pub use curve::{CurvePoint, LEVELS, Needed, Reach};
pub use error::{Error, Result};
pub use intake::{Device, Group};
pub use puf_report::Page;
pub use source::Source;
pub use target::{Attacked, Outcome, Target};
pub use verdict::{Finding, Verdict};
