#![doc = include_str!("../README.md")]

mod batch;
mod draft;
mod error;
mod guard;
mod place;
mod seal;
mod target;

pub use batch::Batch;
pub use draft::{Draft, abandon_drafts};
pub use error::{Error, Problem, Reason, Result};
pub use guard::Guard;
pub use seal::{Syntax, digest, sealed_kind};
pub use target::Target;
