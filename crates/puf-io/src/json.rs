//! JSON that users write, such as a wiring.

use std::{fs::File, io::Read, path::Path};

use encoding_rs_io::DecodeReaderBytes;
use serde::de::DeserializeOwned;

use crate::{
    Problem, Result,
    error::{on_file, refuse},
};

/// Reads a JSON file of up to 16 MiB, in UTF-8 or UTF-16. `what` names it in errors, as in "a wiring".
///
/// # Errors
///
/// If the file cannot be opened, is too large, or is not such JSON.
pub fn read_json<T: DeserializeOwned>(path: impl AsRef<Path>, what: &str) -> Result<T> {
    on_file(path.as_ref(), || {
        let json = text_of(File::open(&path)?, what, 16 << 20)?;
        serde_json::from_slice(&json).map_err(|error| Problem::Invalid(format!("this is not {what} in JSON: {error}")))
    })
}

pub(crate) fn text_of(source: impl Read, what: &str, most: usize) -> Result<Vec<u8>, Problem> {
    let mut text = Vec::new();
    DecodeReaderBytes::new(source).take(most as u64 + 1).read_to_end(&mut text)?;
    if text.len() > most {
        refuse!(Invalid, "this is not {what}: it is larger than {} MiB", most >> 20);
    }
    Ok(text)
}
