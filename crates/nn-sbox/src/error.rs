//! What can go wrong in this crate.

use std::{fmt::Display, io, ops::RangeInclusive, path::PathBuf};

/// A refused input or a failed job. Each message names the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A size, setting or word is outside its range.
    #[error("{what} must be from {least} to {most}, not {value}")]
    OutOfRange {
        /// The quantity.
        what: String,
        /// Its least value.
        least: String,
        /// Its greatest value.
        most: String,
        /// What it was.
        value: String,
    },
    /// A tensor or one of its rows has the wrong length.
    #[error("{what} has {found} entries, but {reference} calls for {expected}")]
    Length {
        /// The tensor or row.
        what: String,
        /// What fixes its length.
        reference: &'static str,
        /// The right length.
        expected: usize,
        /// Its length.
        found: usize,
    },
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
    /// A setting was given that would have no effect.
    #[error("{what} applies only to {scope}")]
    Inapplicable {
        /// The setting.
        what: &'static str,
        /// Where it has an effect.
        scope: &'static str,
    },
    /// An AES core was asked of a network that computes something else.
    #[error("an AES core needs a network that computes the aes table, under any key; this one computes {found}")]
    NotAes {
        /// What the network computes.
        found: String,
    },
    /// The text is not a network file that this release reads.
    #[error("not a network file: {0}; `puf sbox build` and `puf sbox train` write one")]
    Format(String),
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A file could not be saved, or another of its name is kept.
    #[error(transparent)]
    Save(#[from] puf_save::Error),
    /// Something is wrong with a file.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        cause: Box<Error>,
    },
    /// No construction of this size is free of faulty outputs.
    #[error("cannot certify {hidden} hidden neurons for this table; the least that can be certified is {least}")]
    TooSmall {
        /// The hidden neurons asked for.
        hidden: usize,
        /// The fewest that can be certified.
        least: usize,
    },
    /// Training ended with a network that is wrong without any fault.
    #[error(
        "the quantised network is wrong on {wrong} inputs after {steps} steps; \
         use more hidden neurons, more steps, a larger scale or less L2"
    )]
    Inaccurate {
        /// Inputs with a wrong output.
        wrong: usize,
        /// Steps taken.
        steps: usize,
    },
    /// Training against the worst fault ended with a network that a fault can still break.
    #[error(
        "the network still has {faulty} faulty outputs after {steps} steps; \
         use more hidden neurons or more steps, or build it instead"
    )]
    NotTolerant {
        /// Faulty outputs in the word space.
        faulty: u64,
        /// Steps taken.
        steps: usize,
    },
}

impl Error {
    /// Refuses `value` unless it lies in `range`. NaN lies in no range.
    pub(crate) fn check<T: PartialOrd + Display>(what: impl Display, value: T, range: RangeInclusive<T>) -> Result<T> {
        if range.contains(&value) {
            return Ok(value);
        }
        let (least, most) = (range.start().to_string(), range.end().to_string());
        Err(Self::OutOfRange { what: what.to_string(), least, most, value: value.to_string() })
    }

    /// The one of `all` whose name is `text`, in either case.
    pub(crate) fn choose<T: Copy>(what: &'static str, text: &str, all: &[T], name: fn(T) -> &'static str) -> Result<T> {
        all.iter().copied().find(|&choice| name(choice).eq_ignore_ascii_case(text)).ok_or_else(|| {
            let names: Vec<_> = all.iter().copied().map(name).collect();
            Self::Unknown { what, text: text.into(), forms: names.join(", ") }
        })
    }
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
