#![doc = include_str!("../README.md")]

mod bits;
mod board;
mod capture;
#[cfg(unix)]
mod emulator;
mod error;
pub mod framed;
mod port;
mod project;
mod protocol;
mod rank;
mod threefry;
mod unframed;

pub use board::{Batch, Board, Seeded, Traffic};
pub use capture::{Capture, Captured, Progress, Source};
#[cfg(unix)]
pub use emulator::{Emulator, Fault, Firmware, Wire};
pub use error::{Error, Result};
pub use port::Link;
pub use project::{Placement, Project};
pub use protocol::Protocol;
pub use rank::{Candidate, Finalists, Ranking};
pub use unframed::{ByteOrder, RawFormat};
