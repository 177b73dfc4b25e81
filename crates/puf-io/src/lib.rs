#![doc = include_str!("../README.md")]

#[cfg(target_endian = "big")]
compile_error!("puf-io reads and maps little-endian words in place");

mod am21;
mod applied;
mod arrays;
mod container;
mod derive;
mod design;
mod error;
mod flat;
mod format;
#[cfg(feature = "mat73")]
mod hdf5;
mod job;
mod json;
mod labels;
mod layout;
mod levels;
#[cfg(feature = "mat")]
mod matlab;
mod means;
mod metadata;
mod model;
mod names;
mod numpy;
mod options;
mod packed;
mod read;
mod readings;
mod remedy;
mod text;
mod values;
#[cfg(feature = "xlsx")]
mod workbook;
mod write;

pub use am21::ChainFiles;
pub use arrays::{MemoryArray, read_arrays, read_challenge_array, read_response_array};
pub use design::{design_file, read_design};
pub use error::{Error, Problem, Result};
pub use flat::row_after_row;
pub use format::Format;
pub use json::read_json;
pub use labels::{Factor, Labels};
pub use layout::{Layout, Origin};
pub use metadata::{Metadata, is_measured, is_simulated, read_metadata};
pub use model::{ModelEntry, ModelFile, add_model, model_target, read_model, read_model_from, write_model};
pub use numpy::KnownChallenges;
pub use options::{Base, Columns, Flat, OtherHalf, ReadOptions};
pub use packed::{Appender, Header, map_crps};
pub use read::{CrpFile, ResponseFile, read, read_challenges, read_crps, read_from, read_responses};
pub use remedy::{Remedy, Setting};
pub use text::{Column, Encoding, Number, Role, Table, Template};
pub use values::Values;
pub use write::{Loss, SIMULATED_CRPS, add_challenges, add_crps, crps_target, write_crps, write_crps_with};
