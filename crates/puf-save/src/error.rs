//! Why a file was not saved.

use std::{
    io,
    path::{Path, PathBuf},
};

/// A file that was not saved. What was there before is untouched.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
#[non_exhaustive]
pub struct Error {
    /// The file, as the caller named it.
    pub path: PathBuf,
    /// What stood in the way.
    pub problem: Problem,
}

/// What stood in the way of a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// A file of this name is kept. This is the one problem that a forcing [`Guard`](crate::Guard) overrides.
    #[error("{0}, so it is kept")]
    Kept(Reason),
    /// Two outputs of one job are the same file.
    #[error("two outputs would be this one file; give each its own name")]
    Twice,
    /// The name is that of a folder, a device or a pipe.
    #[error("this is not a plain file; choose another name")]
    NotAFile,
    /// The file's folder does not exist.
    #[error("there is no folder {}; make it first", .0.display())]
    NoFolder(PathBuf),
    /// The system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Why a file is kept.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// The job reads it.
    #[error("this is also an input")]
    Input,
    /// It has no seal. It may be the user's own, measured data, or edited beyond recognition.
    #[error("this exists and may be your own file or measured data")]
    Unsealed,
    /// It no longer matches its seal.
    #[error("this has been edited since pufkit wrote it")]
    Edited,
    /// It is pufkit's output of the kind that is named here, and the new file is of another.
    #[error("this is an output of another kind ({0})")]
    OtherKind(String),
    /// Its permissions forbid writing.
    #[error("this is read-only")]
    ReadOnly,
}

impl Error {
    /// An error about the file at `path`.
    pub fn new(path: &Path, problem: impl Into<Problem>) -> Self {
        Self { path: path.into(), problem: problem.into() }
    }
}

impl From<Reason> for Problem {
    fn from(reason: Reason) -> Self {
        Self::Kept(reason)
    }
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
