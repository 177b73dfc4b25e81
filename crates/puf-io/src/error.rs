//! What can go wrong with a file.

use std::{
    io,
    path::{Path, PathBuf},
};

use crate::{Remedy, Setting};

/// A file that could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// Why a file was refused. Each message names the place and the cause; [`Self::remedies`] has the settings that help.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The system could not read or write it.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It could not be saved, or another file of its name is kept.
    #[error(transparent)]
    Save(puf_save::Problem),
    /// Its sizes or counts do not make a CRP set.
    #[error(transparent)]
    Data(#[from] puf_core::Error),
    /// It is damaged, or not what it should be.
    #[error("{0}")]
    Invalid(String),
    /// It can be read in more than one way.
    #[error("{0}")]
    Ambiguous(String),
    /// The format cannot hold the data.
    #[error("{0}")]
    Unsuitable(String),
    /// The file with the other half of the CRPs was refused.
    #[error("its other half, {0}")]
    Other(Box<Error>),
    /// One of the above, which other settings may get past.
    #[error("{cause}")]
    Remediable {
        /// What is wrong.
        cause: Box<Problem>,
        /// What may help, the likeliest first.
        remedies: Vec<Remedy>,
    },
    /// A packed file ends within a chunk.
    #[error("the file is cut short after {whole_rows} whole CRPs; copy or write it again")]
    Torn {
        /// The rows before that chunk, which are intact.
        whole_rows: usize,
    },
}

impl From<puf_save::Error> for Error {
    fn from(error: puf_save::Error) -> Self {
        let problem = match error.problem {
            puf_save::Problem::Io(cause) => Problem::Io(cause),
            other => Problem::Save(other),
        };
        Self { path: error.path, problem }
    }
}

impl Problem {
    /// The settings that may get the file read or written, the likeliest first.
    pub fn remedies(&self) -> Vec<Remedy> {
        match self {
            Self::Remediable { remedies, .. } => remedies.clone(),
            Self::Other(error) => error.problem.remedies(),
            Self::Torn { whole_rows: 1.. } => vec![Remedy::give(Setting::Recover).when("those are enough")],
            _ => Vec::new(),
        }
    }

    /// Whether the file is sound, but can be read in more than one way.
    pub fn is_ambiguous(&self) -> bool {
        matches!(self, Self::Ambiguous(_)) || matches!(self, Self::Remediable { cause, .. } if cause.is_ambiguous())
    }

    /// The problem with these remedies, in place of any that it had.
    pub fn with(self, remedies: impl IntoIterator<Item = Remedy>) -> Self {
        let cause = if let Self::Remediable { cause, .. } = self { cause } else { Box::new(self) };
        Self::Remediable { cause, remedies: remedies.into_iter().collect() }
    }

    /// Names the part of the file that the problem is in.
    pub(crate) fn at(self, place: &str) -> Self {
        match self {
            Self::Ambiguous(doubt) => Self::Ambiguous(format!("{place}: {doubt}")),
            Self::Remediable { cause, remedies } => cause.at(place).with(remedies),
            problem => Self::Invalid(format!("{place}: {problem}")),
        }
    }
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Does `work` on the file at `path`, and names the file if that fails.
pub(crate) fn on_file<T>(path: &Path, work: impl FnOnce() -> Result<T, Problem>) -> Result<T> {
    work().map_err(|problem| Error { path: path.into(), problem })
}

/// Text from a file, made short and safe to print on a terminal.
pub(crate) fn excerpt(bytes: &[u8]) -> String {
    const MOST: usize = 40;
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MOST)]).replace('\t', " ");
    let text = text.replace(char::is_control, "\u{fffd}");
    if bytes.len() > MOST { text + "..." } else { text }
}

/// The first few names.
pub(crate) fn listing(names: &[String]) -> String {
    const MOST: usize = 12;
    let shown: Vec<_> = names.iter().take(MOST).map(|name| format!("`{}`", excerpt(name.as_bytes()))).collect();
    shown.join(", ") + if names.len() > MOST { " and more" } else { "" }
}

/// A failure of a binary format's parser or decompressor.
pub(crate) fn damaged(error: impl std::fmt::Display) -> Problem {
    const START: &str = "the file is cut short or damaged";
    // A decompressor's failure passes through each parser above it.
    let cause = error.to_string().replace(char::is_control, " ");
    Problem::Invalid(if cause.starts_with(START) { cause } else { format!("{START} ({cause}); copy or save it again") })
}

/// A sound file that uses a part of its format which is not read.
pub(crate) fn unsupported(feature: impl std::fmt::Display, remedy: &str) -> Problem {
    let feature = feature.to_string().replace(char::is_control, " ");
    Problem::Invalid(format!("the file uses something that pufkit does not read ({feature}); {remedy}"))
}

/// Makes room for data whose size the file decides, so that running out of memory is an error and not an abort.
pub(crate) fn grow<T>(vector: &mut Vec<T>, more: usize) -> io::Result<()> {
    vector.try_reserve(more).map_err(|_| io::Error::new(io::ErrorKind::OutOfMemory, "the CRPs do not fit in memory"))
}

/// Returns a [`Problem`] of the given kind with a formatted message, and with the remedies in brackets.
macro_rules! refuse {
    ($kind:ident [$($remedy:expr),+], $($message:tt)+) => {
        return Err($crate::Problem::$kind(format!($($message)+)).with([$($remedy),+]))
    };
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::Problem::$kind(format!($($message)+)))
    };
}
pub(crate) use refuse;
