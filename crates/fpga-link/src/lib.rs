#![doc = include_str!("../README.md")]

mod bits;
mod board;
mod board_spec;
mod build;
mod capture;
#[cfg(unix)]
mod emulator;
mod error;
mod family;
pub mod framed;
mod hardware;
mod port;
mod project;
mod protocol;
mod query;
mod rank;
mod text;
mod threefry;
mod timing;
mod unframed;

pub use board::{Batch, Board, Seeded, Traffic};
pub use board_spec::BoardSpec;
pub use build::{Build, Built, Routing, Step, Synthesised, Toolchain, Try};
pub use capture::{Capture, Captured, Progress, Source};
#[cfg(unix)]
pub use emulator::{Emulator, Fault, Firmware, Wire};
pub use error::{Error, Result};
pub use family::Family;
pub use port::Link;
pub use project::{Placement, Project};
pub use protocol::Protocol;
pub use query::BoardQueries;
pub use rank::{Candidate, Finalists, Population, Ranking};
pub use timing::{ChainPrediction, Figures, Prediction, Sdf, UnevenStage};
pub use unframed::{ByteOrder, RawFormat};
