//! Writing whole files, and reading the versioned JSON files of a study folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use puf_save::{Guard, Syntax, Target};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Error, Result};

/// The version of every JSON file in a study folder.
pub const VERSION: u32 = 1;

/// The version of the code that makes results.
pub const PUFKIT: &str = env!("CARGO_PKG_VERSION");

pub fn to_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

/// A JSON file whose readers refuse unknown keys, so that it has no room for a seal.
pub fn strict_json(path: PathBuf, kind: &'static str) -> Target {
    Target::new(path, kind).syntax(Syntax::NoRoom).with_folders()
}

/// Writes a file that is named by a hash of what it should hold. Anything else of that name is a damaged copy.
pub fn write_hashed(path: PathBuf, value: &impl Serialize) -> Result<()> {
    Ok(Guard::new(true).save(&strict_json(path, "study record"), to_json(value)?)?)
}

/// Reads the version first, so that a newer file is called newer and not damaged.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let bytes = fs::read(path).map_err(Error::on(path))?;
    let damaged = |error| Error::file(path, format!("this is no file of a study, or it is damaged ({error})"));
    match serde_json::from_slice::<Versioned>(&bytes).map_err(damaged)?.version {
        VERSION => serde_json::from_slice(&bytes).map_err(damaged),
        other => Err(Error::file(path, format!("its version is {other}, and this pufkit reads {VERSION}; upgrade it"))),
    }
}

/// The first 128 bits of a SHA-256 digest, in hex.
pub fn hex(digest: &[u8]) -> String {
    digest.iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}
