//! Designs that are given as files.

use std::path::Path;

use crate::{DesignSpec, Result};

/// Reads a wiring file.
///
/// # Errors
/// If the file cannot be read, or is no wiring.
pub fn read_wiring(path: impl AsRef<Path>) -> Result<DesignSpec> {
    Ok(DesignSpec::Wiring(puf_io::read_json(path, "a wiring")?))
}
