//! What can go wrong in this crate.

use std::{
    io,
    path::{Path, PathBuf},
};

/// A refused input or a failed run. Each message names the place, the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder that could not be read or written, or that is not what it should be.
    #[error("{}: {problem}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// A sweep or a request that cannot be carried out as written.
    #[error("{0}")]
    Invalid(String),
    /// A Slurm command that is missing or that refused.
    #[error("{0}")]
    Slurm(String),
    /// Mismatched or out-of-range data.
    #[error(transparent)]
    Core(#[from] puf_core::Error),
    /// A measured file that cannot be read.
    #[error(transparent)]
    Read(#[from] puf_io::Error),
    /// Measured files that do not make a campaign.
    #[error(transparent)]
    Campaign(#[from] puf_campaign::Error),
    /// A file that could not be saved, or another of its name that is kept.
    #[error(transparent)]
    Save(#[from] puf_save::Error),
    /// Data that an attack cannot work with.
    #[error(transparent)]
    Attack(#[from] puf_attacks::Error),
    /// Data that cannot be measured.
    #[error(transparent)]
    Metrics(#[from] puf_metrics::Error),
    /// An S-box network that cannot be analysed.
    #[error(transparent)]
    Sbox(#[from] nn_sbox::Error),
    /// A figure or a table that cannot be drawn.
    #[error(transparent)]
    Report(#[from] puf_report::Error),
    /// A specification or a result that has no JSON form.
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

impl Error {
    pub(crate) fn file(path: &Path, problem: impl ToString) -> Self {
        Self::File { path: path.into(), problem: problem.to_string() }
    }

    /// Names the file that a failure of the system is about.
    pub(crate) fn on(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::file(path, error)
    }
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns [`Error::Invalid`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::Error::Invalid(format!($($message)+)))
    };
}
pub(crate) use refuse;
