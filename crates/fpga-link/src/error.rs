//! What can go wrong between the host and a board.

use std::{io, path::PathBuf};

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
    /// What was asked for cannot be built.
    #[error("{0}")]
    Impossible(String),
}

impl Error {
    pub(crate) fn at<E: Into<io::Error>>(path: impl Into<PathBuf>) -> impl FnOnce(E) -> Self {
        |cause| Self::Io { path: path.into(), cause: cause.into() }
    }
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Refuses a design that the Verilog and the board protocol have no way to express.
pub(crate) fn check_design(design: puf_core::Design, stages: usize) -> Result<()> {
    if !design.is_plain() {
        return Err(Error::Impossible(format!("a board holds an Arbiter, XOR or Interpose PUF, not {design}")));
    }
    Ok(design.check(stages)?)
}
