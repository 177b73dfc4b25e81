//! How a file is to be read, and how it was.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

use crate::{Format, Table, Values};

/// Free-form facts that travel with a set, such as the identity of a capture.
pub type Metadata = BTreeMap<String, String>;

/// What the caller knows about a file. The default infers everything.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// The challenge length. In a table of bits, the columns after that many are response bits. A file with challenges
    /// of another length is refused.
    pub stages: Option<usize>,
    /// Whether to keep the whole chunks of a packed file whose last chunk is torn, rather than refuse the file.
    pub recover: bool,
}

/// What the caller will do with a file, which settles some doubts.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Want {
    Crps,
    Challenges { expected_bits: Option<usize> },
}

/// How a file was read.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Layout {
    /// The kind of file.
    pub format: Format,
    /// How the challenge bits were written.
    pub challenge_values: Values,
    /// How the response bits were written.
    pub response_values: Values,
    /// The columns of a text file.
    pub table: Option<Table>,
    /// The parts of the file that gave CRPs, such as arrays or chunks, in words.
    pub parts: Vec<String>,
    /// The parts that gave none, such as title rows, in words. Blank lines and the header row are not listed.
    pub skipped: Vec<String>,
}

impl Layout {
    pub(crate) fn new(format: Format) -> Self {
        let (challenge_values, response_values) = (Values::ZeroOne, Values::ZeroOne);
        Self { format, challenge_values, response_values, table: None, parts: Vec::new(), skipped: Vec::new() }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.format)?;
        self.table.iter().try_for_each(|table| write!(f, "; {table}"))?;
        self.parts.iter().try_for_each(|part| write!(f, "; {part}"))?;
        match (self.challenge_values, self.response_values) {
            (Values::ZeroOne, Values::ZeroOne) => Ok(()),
            (challenges, responses) if challenges == responses => write!(f, "; values are {challenges}"),
            (challenges, responses) => write!(f, "; challenges are {challenges}, responses are {responses}"),
        }
    }
}
