//! What can go wrong in this crate.

/// A refused input. Each message names the cause and, where there is one, the remedy.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A size or setting is outside its range.
    #[error("{what} must be {range}, not {value}")]
    OutOfRange {
        /// The setting.
        what: &'static str,
        /// What it may be, in words.
        range: String,
        /// What it was.
        value: String,
    },
    /// Two things that must be equally long are not.
    #[error("{what}: expected {expected}, found {found}")]
    Mismatch {
        /// What was counted.
        what: &'static str,
        /// The count that the other input calls for.
        expected: usize,
        /// The count given.
        found: usize,
    },
    /// A PUF was given challenges of another length.
    #[error(
        "the model is for {expected} stages, but the challenges have {found} bits; use challenges of the same design"
    )]
    Stages {
        /// Challenge bits that the PUF takes.
        expected: usize,
        /// Challenge bits given.
        found: usize,
    },
    /// The system would not give the memory for a job.
    #[error("this needs {} MiB of memory at once, which the system will not give; use fewer CRPs", bytes.div_ceil(1 << 20))]
    OutOfMemory {
        /// What was asked for.
        bytes: u64,
    },
    /// A circuit or a wiring was given challenges of another length.
    #[error("the design is for challenges of {expected} bits, not {found}")]
    DesignBits {
        /// Challenge bits that the design takes.
        expected: usize,
        /// Challenge bits given.
        found: usize,
    },
    /// The text of a circuit is not valid.
    #[error("line {line}, column {column}: {message}")]
    Circuit {
        /// The line, counted from 1.
        line: usize,
        /// The character within it, counted from 1.
        column: usize,
        /// What is wrong there.
        message: String,
    },
    /// One response bit is needed, and there are several.
    #[error("the CRPs have {0} response bits and none is named as the final one; choose one")]
    SeveralBits(usize),
    /// Something that this design or wiring does not allow.
    #[error("{0}")]
    Unsupported(&'static str),
    /// Bits are needed, and the responses are real values.
    #[error("the responses are real values, and this needs bits")]
    NotBits,
    /// Real values are needed, and the responses are bits.
    #[error("the responses are bits, and this needs real values")]
    NotReal,
    /// A name or description could not be understood.
    #[error("`{text}` is not {what}; write {forms}")]
    Unknown {
        /// What was wanted.
        what: &'static str,
        /// What was given.
        text: String,
        /// The accepted forms.
        forms: String,
    },
}

impl Error {
    /// Refuses `value` unless it lies in `range`. NaN lies in no range.
    ///
    /// # Errors
    /// [`Self::OutOfRange`].
    pub fn check_range<T: PartialOrd + std::fmt::Display>(
        what: &'static str,
        value: T,
        range: std::ops::RangeInclusive<T>,
    ) -> Result<T> {
        if range.contains(&value) {
            return Ok(value);
        }
        let range = format!("from {} to {}", range.start(), range.end());
        Err(Self::OutOfRange { what, range, value: value.to_string() })
    }

    /// Refuses a count that is not the expected one.
    ///
    /// # Errors
    /// [`Self::Mismatch`].
    pub fn check_equal(what: &'static str, expected: usize, found: usize) -> Result<()> {
        if expected == found { Ok(()) } else { Err(Self::Mismatch { what, expected, found }) }
    }
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
