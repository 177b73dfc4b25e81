//! Model files: a versioned JSON envelope around payloads that other crates define.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, Read, Write},
    path::Path,
};

use puf_core::{MAX_RESPONSE_BITS, MAX_STAGES, Mapping};
use puf_save::{Batch, Guard, Syntax, Target};
use serde::{Deserialize, Serialize};

use crate::{
    Problem, Result,
    error::{on_file, refuse},
    json::text_of,
    write::add,
};

const FORMAT: &str = "pufkit-model";
const VERSION: u32 = 1;
const MAX_BYTES: usize = 256 << 20;
/// Room for the seal, which is added when the file is saved.
const SEAL_BYTES: usize = 64;

/// The models of one device.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelFile {
    /// The length of the challenges that the models take.
    pub challenge_bits: usize,
    /// One entry for each modelled response bit.
    pub models: Vec<ModelEntry>,
}

/// The model of one response bit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelEntry {
    /// The response bit.
    pub bit: usize,
    /// What the payload describes.
    pub kind: String,
    /// How stored challenges reach the model's stages.
    pub mapping: Mapping,
    /// The model itself.
    pub payload: serde_json::Value,
}

#[derive(Serialize, Deserialize)]
struct Stamp {
    format: String,
    version: u32,
}

impl ModelFile {
    /// The text of its file.
    ///
    /// # Errors
    /// Models that do not make a valid file.
    pub fn to_json(&self) -> Result<String, Problem> {
        #[derive(Serialize)]
        struct Stamped<'a> {
            #[serde(flatten)]
            stamp: Stamp,
            #[serde(flatten)]
            file: &'a ModelFile,
        }
        self.check()?;
        let stamped = Stamped { stamp: Stamp { format: FORMAT.into(), version: VERSION }, file: self };
        let json = serde_json::to_string(&stamped).map_err(io::Error::from)? + "\n";
        if json.len() + SEAL_BYTES > MAX_BYTES {
            refuse!(Unsuitable, "the models take more than {} MiB; save fewer response bits a file", MAX_BYTES >> 20);
        }
        Ok(json)
    }

    fn check(&self) -> Result<(), Problem> {
        puf_core::Error::check_range("the number of challenge bits", self.challenge_bits, 1..=MAX_STAGES + 1)?;
        puf_core::Error::check_range("the number of models", self.models.len(), 1..=MAX_RESPONSE_BITS)?;
        let mut bits = BTreeSet::new();
        for model in &self.models {
            model.mapping.check(self.challenge_bits)?;
            if !bits.insert(puf_core::Error::check_range("a response bit", model.bit, 0..=MAX_RESPONSE_BITS - 1)?) {
                refuse!(Invalid, "there are two models of response bit {}", model.bit);
            }
        }
        Ok(())
    }
}

/// Reads a model file and checks its envelope.
///
/// # Errors
///
/// If the file cannot be opened, is too large, is no model file or has a later version.
pub fn read_model(path: impl AsRef<Path>) -> Result<ModelFile> {
    on_file(path.as_ref(), || read_model_from(File::open(&path)?))
}

/// Like [`read_model`], from any source.
///
/// # Errors
///
/// As [`read_model`].
pub fn read_model_from(source: impl Read) -> Result<ModelFile, Problem> {
    let json = text_of(source, "a model file", MAX_BYTES)?;
    // The stamp is read alone first, so that a later version is reported as such whatever its other fields are.
    match serde_json::from_slice::<Stamp>(&json) {
        Err(error) if error.is_eof() => refuse!(Invalid, "the model file is cut short ({error})"),
        Err(error) => refuse!(Invalid, "this is not a model file ({error}); `puf attack -o` writes one"),
        Ok(stamp) if stamp.format != FORMAT => refuse!(Invalid, "this is not a model file; `puf attack -o` writes one"),
        Ok(Stamp { version: VERSION, .. }) => {}
        Ok(Stamp { version, .. }) => {
            refuse!(Invalid, "the model file has version {version}, and this pufkit reads {VERSION}; update pufkit")
        }
    }
    let file: ModelFile = serde_json::from_slice(&json)
        .map_err(|error| Problem::Invalid(format!("the model file is damaged: {error}")))?;
    file.check()?;
    Ok(file)
}

/// Writes a model file, in place of any file of that name. [`add_model`] keeps what could be lost.
///
/// # Errors
/// Models that do not make a valid file, or a failure of the system.
pub fn write_model(path: impl AsRef<Path>, file: &ModelFile) -> Result<()> {
    Guard::new(true).save_with(|batch| add_model(batch, path, file))
}

/// The file that [`add_model`] would write, for [`Guard::check`].
pub fn model_target(path: impl AsRef<Path>) -> Target {
    Target::new(path.as_ref(), "model").syntax(Syntax::Json)
}

/// Like [`write_model`], as one file of a batch and under the rule of its guard.
///
/// # Errors
/// Those of [`write_model`], and [`Problem::Save`] for a file that is kept.
pub fn add_model(batch: &mut Batch, path: impl AsRef<Path>, file: &ModelFile) -> Result<()> {
    add(batch, &model_target(path), |out| Ok(out.write_all(file.to_json()?.as_bytes())?))
}
