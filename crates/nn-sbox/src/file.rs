//! `NET.json`, the network file.

use std::{fs::File, io::Read, path::Path};

use encoding_rs_io::DecodeReaderBytes;
use puf_save::{Guard, Syntax, Target};
use serde::{Deserialize, Serialize};

use crate::{Error, MAX_WORD_BITS, Network, Result, Shape, Tensor};

const VERSION: i64 = 1;

/// The longest file that is read. The largest network, with each word on an indented line, takes about 12 MiB.
const MAX_BYTES: u64 = 32 << 20;

/// A whole number, which NumPy and MATLAB may write as `3.0`.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "f64")]
struct Whole(i64);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let whole = number as i32;
        if f64::from(whole) == number {
            Ok(Self(whole.into()))
        } else {
            Err(format!("{number:?} is not a 32-bit integer"))
        }
    }
}

impl From<Whole> for i64 {
    fn from(whole: Whole) -> Self {
        whole.0
    }
}

#[derive(Deserialize)]
#[serde(expecting = "an object with word_bits, w1, b1, w2 and b2")]
struct Header {
    version: Option<Whole>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: Option<Whole>,
    word_bits: Whole,
    w1: Vec<Vec<Whole>>,
    b1: Vec<Whole>,
    w2: Vec<Vec<Whole>>,
    b2: Vec<Whole>,
}

fn check_length(what: impl ToString, found: usize, reference: &'static str, expected: usize) -> Result<()> {
    if found == expected { Ok(()) } else { Err(Error::Length { what: what.to_string(), reference, expected, found }) }
}

impl Network {
    /// Reads the text of a network file.
    ///
    /// # Errors
    ///
    /// If the text is malformed, has another version, or holds sizes or words that [`Network::new`] refuses.
    pub fn from_json(text: &str) -> Result<Self> {
        let malformed = |error: serde_json::Error| Error::Format(error.to_string());
        // The version comes first, because another version may have other fields.
        let version = serde_json::from_str::<Header>(text).map_err(malformed)?.version.map_or(VERSION, i64::from);
        if version != VERSION {
            return Err(Error::Format(format!("it has version {version}, and this release reads version {VERSION}")));
        }
        let Stored { word_bits, w1, b1, w2, b2, .. } = serde_json::from_str(text).map_err(malformed)?;
        let word_bits = Error::check("word_bits", word_bits.0, 2..=MAX_WORD_BITS.into())? as u32;
        let shape = Shape { inputs: w1.len(), hidden: b1.len(), classes: b2.len(), word_bits };
        for (i, row) in w1.iter().enumerate() {
            check_length(format_args!("w1[{i}]"), row.len(), "the length of b1", shape.hidden)?;
        }
        check_length("w2", w2.len(), "the length of b1", shape.hidden)?;
        for (j, row) in w2.iter().enumerate() {
            check_length(format_args!("w2[{j}]"), row.len(), "the length of b2", shape.classes)?;
        }
        Self::new(shape, &[w1.concat(), b1, w2.concat(), b2].concat())
    }

    /// The text of its network file.
    pub fn to_json(&self) -> String {
        let Shape { hidden, classes, word_bits, .. } = self.shape();
        let widen = |words: &[i16]| words.iter().map(|&word| Whole(word.into())).collect();
        let stored = Stored {
            version: Some(Whole(VERSION)),
            word_bits: Whole(word_bits.into()),
            w1: self.tensor(Tensor::W1).chunks(hidden).map(widen).collect(),
            b1: widen(self.tensor(Tensor::B1)),
            w2: self.tensor(Tensor::W2).chunks(classes).map(widen).collect(),
            b2: widen(self.tensor(Tensor::B2)),
        };
        serde_json::to_string(&stored).expect("integers always serialise") + "\n"
    }

    /// Reads a network file.
    ///
    /// # Errors
    ///
    /// If it cannot be read, is longer than 32 MiB, or is refused by [`Network::from_json`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        in_file(path.as_ref(), |path| {
            let mut text = String::new();
            DecodeReaderBytes::new(File::open(path)?).take(MAX_BYTES + 1).read_to_string(&mut text)?;
            if text.len() as u64 > MAX_BYTES {
                return Err(Error::Format(format!("it is longer than {} MiB", MAX_BYTES >> 20)));
            }
            Self::from_json(&text)
        })
    }

    /// Writes a network file, in place of any file of that name. On Unix only its owner can read it.
    ///
    /// # Errors
    /// A failure of the system.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_guarded(path, &Guard::new(true))
    }

    /// Like [`Self::save`], under the rule of `guard`.
    ///
    /// # Errors
    /// A file that is kept, or a failure of the system.
    pub fn save_guarded(&self, path: impl AsRef<Path>, guard: &Guard) -> Result<()> {
        Ok(guard.save(&Self::target(path), self.to_json())?)
    }

    /// The file of a network, for [`Guard::check`].
    pub fn target(path: impl AsRef<Path>) -> Target {
        Target::new(path.as_ref(), "S-box network").syntax(Syntax::Json).private()
    }
}

fn in_file<T>(path: &Path, work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    work(path).map_err(|cause| Error::File { path: path.into(), cause: Box::new(cause) })
}
