#![doc = include_str!("../README.md")]

mod builtin;
mod error;
mod experiment;
mod files;
mod folder;
mod outputs;
mod race;
mod report;
mod request;
mod routed;
mod runner;
mod sbox;
pub mod slurm;
mod study;
mod sweep;

pub use builtin::{BUILT_IN, BuiltIn};
pub use error::{Error, Result};
pub use experiment::{Done, Exhibit, Experiment};
pub use folder::Folder;
pub use report::{Missing, Report, StudyReport};
pub use request::{Options, Request, Size};
pub use runner::{Progress, Work};
pub use study::{MAX_RUNS, Study};
