//! What can go wrong.

use std::path::PathBuf;

/// The result of this crate's operations.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to render or to save.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be saved, or another of its name is kept.
    #[error(transparent)]
    Save(#[from] puf_save::Error),
    /// The file's name does not say which format to write.
    #[error("cannot tell the format of {}: end its name in {known}", path.display())]
    Extension {
        /// The file.
        path: PathBuf,
        /// The extensions that would do.
        known: &'static str,
    },
    /// The drawing or encoding library failed.
    #[error("cannot render: {0}")]
    Render(String),
}

impl Error {
    pub(crate) fn render(cause: impl ToString) -> Self {
        Self::Render(cause.to_string())
    }
}
