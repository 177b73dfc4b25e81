#![doc = include_str!("../README.md")]

mod audit;
mod campaign;
mod clock;
mod cross;
mod curve;
mod error;
mod intake;
mod names;
mod page;
mod schedule;

mod target;
mod verdict;

pub use audit::{Audit, Settings, audit, audit_files};
pub use campaign::{Figures, audit_campaign};
pub use cross::{CrossDevice, Transfer};
pub use curve::{CurvePoint, LEVELS, Needed, Reach};
pub use error::{Error, Result};
pub use intake::{Device, Group};
pub use page::metrics_page;
pub use puf_campaign::Source;
pub use puf_report::Page;
pub use target::{Attacked, Outcome, Target};
pub use verdict::{Finding, Verdict};
