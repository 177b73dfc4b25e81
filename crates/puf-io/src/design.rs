//! Designs that users keep in files: circuits and wirings.

use std::{fs::File, path::Path};

use puf_core::{DesignSpec, circuit::MAX_SOURCE_BYTES};

use crate::{Result, error::on_file, json::text_of, read_json};

/// The file that `text` names, where it stands for a design. It is `None` for the name of a design, which has no dot or
/// slash, and for a circuit that is written out in place.
pub fn design_file(text: &str) -> Option<&Path> {
    let path = Path::new(text);
    let is_path = text.contains(['.', '/', '\\']) && !text.contains('(');
    (is_path || has_extension(path, "puf") || has_extension(path, "json")).then_some(path)
}

/// Reads a circuit in the `.puf` language, or a wiring if the file's name ends in `.json`. Either may be UTF-8 or UTF-16.
///
/// # Errors
///
/// If the file cannot be opened, is too large, or is no such design. A mistake in a circuit has its line and column.
pub fn read_design(path: impl AsRef<Path>) -> Result<DesignSpec> {
    let path = path.as_ref();
    if has_extension(path, "json") {
        return read_json(path, "a wiring").map(DesignSpec::Wiring);
    }
    on_file(path, || {
        let bytes = text_of(File::open(path)?, "a circuit", MAX_SOURCE_BYTES)?;
        // Comments may be in a legacy encoding.
        Ok(DesignSpec::Circuit(String::from_utf8_lossy(&bytes).parse()?))
    })
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
