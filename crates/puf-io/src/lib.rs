//! CRP files and model files.
//!
//! A file is read by its content and written in the [`Format`] that its extension names. Readers stream, keep rows as
//! they are, and refuse what they cannot read whole. Writers replace a file only once the new one is complete.
//!
//! ```
//! use puf_core::{Challenges, CrpSet, pack};
//!
//! let set = CrpSet::new(Challenges::random(64, 3, 1)?, pack([true, false, true]))?;
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("board.npz");
//! puf_io::write_crps(&path, &set)?;
//! assert_eq!(puf_io::read_crps(&path)?, set);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(target_endian = "big")]
compile_error!("puf-io reads and maps little-endian words in place");

mod error;
mod format;
mod layout;
mod model;
mod numpy;
mod packed;
mod read;
mod readings;
mod text;
mod values;
mod write;

pub use error::{Error, Problem, Result};
pub use format::Format;
pub use layout::{Layout, Metadata, ReadOptions};
pub use model::{ModelEntry, ModelFile, read_model, read_model_from, write_model};
pub use packed::{Appender, Header, map_crps};
pub use read::{CrpFile, read, read_challenges, read_challenges_expecting, read_crps, read_from};
pub use text::{Column, Encoding, Role, Table};
pub use values::Values;
pub use write::{Loss, write_crps, write_crps_with};
