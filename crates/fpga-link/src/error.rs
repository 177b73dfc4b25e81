//! What can go wrong on the way from a design to a board's CRPs.

use std::{
    io,
    path::{Path, PathBuf},
};

/// A failure. Each message names the port or file, the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error(transparent)]
    Setting(#[from] puf_core::Error),
    /// A CRP file could not be read or written.
    #[error(transparent)]
    Crps(#[from] puf_io::Error),
    /// A file could not be saved, or another of its name is kept.
    #[error(transparent)]
    Save(#[from] puf_save::Error),
    /// A CRP file could not be measured.
    #[error(transparent)]
    Metrics(#[from] puf_metrics::Error),
    /// The port could not be opened, or the board did not answer as it should.
    #[error("{port}: {cause}\nHint: {hint}")]
    Port {
        /// The port's path.
        port: String,
        /// What happened.
        cause: String,
        /// What to try.
        hint: &'static str,
    },
    /// No contact was made, and a setting of the link may be the cause.
    #[error("{port}: {cause}; {hint}")]
    Link {
        /// The port's path.
        port: String,
        /// What happened.
        cause: String,
        /// What to check.
        hint: &'static str,
    },
    /// A capture that was to be ranked has the final response alone.
    #[error("{}: ranking needs each chain's response and a named final one", .0.display())]
    NoChains(PathBuf),
    /// A capture with each chain's response was to be saved as hex text.
    #[error("{}: hex text cannot mark the final response among the chains'; capture to .crp, .npz or .csv", .0.display())]
    ChainsAsHex(PathBuf),
    /// A file or folder is not fit for what was asked, and was left as it is.
    #[error("{}: {cause}", path.display())]
    Unsuitable {
        /// The file or folder.
        path: PathBuf,
        /// Why, and what to do.
        cause: String,
    },
    /// The system refused to make or remove a file.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// A board file, or an SDF file, is not what it should be.
    #[error("{0}")]
    Malformed(String),
    /// A program that a build needs was not found.
    #[error("{tool} was not found on the PATH\nHint: {hint}")]
    MissingTool {
        /// Its name.
        tool: &'static str,
        /// How to install it.
        hint: &'static str,
    },
    /// A program that a build ran has failed.
    #[error("{tool} failed: {cause}")]
    Tool {
        /// Its name.
        tool: &'static str,
        /// What it said.
        cause: String,
    },
    /// A routed design is too slow for its clock.
    #[error("the design misses timing: {0}")]
    Timing(String),
    /// A build was asked for a board that only Vivado builds for.
    #[error("open tools do not build for {0}; it needs Vivado")]
    NeedsVivado(String),
    /// What was asked for cannot be built.
    #[error("{0}")]
    Impossible(String),
}

impl Error {
    /// Names the file that a mistake in some text is in.
    pub(crate) fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Malformed(cause) => Self::Unsuitable { path: path.into(), cause },
            other => other,
        }
    }

    pub(crate) fn at<E: Into<io::Error>>(path: impl Into<PathBuf>) -> impl FnOnce(E) -> Self {
        |cause| Self::Io { path: path.into(), cause: cause.into() }
    }
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
