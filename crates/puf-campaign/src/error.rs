//! What can go wrong with a campaign.

use puf_io::Remedy;

/// Why a campaign could not be opened or measured.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file was refused.
    #[error(transparent)]
    File(#[from] puf_io::Error),
    /// The files do not make a campaign, or may make more than one.
    #[error("{cause}")]
    Grouping {
        /// What is wrong or in doubt.
        cause: String,
        /// What may settle it, the likeliest first.
        remedies: Vec<Remedy>,
    },
    /// A device's readings do not fit one another, or those of the other devices.
    #[error("{name}: {problem}")]
    Device {
        /// The device, or its file.
        name: String,
        /// What is wrong.
        problem: puf_metrics::Error,
    },
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The settings that may help, the likeliest first.
    pub fn remedies(&self) -> Vec<Remedy> {
        match self {
            Self::File(error) => error.problem.remedies(),
            Self::Grouping { remedies, .. } => remedies.clone(),
            Self::Device { .. } => Vec::new(),
        }
    }

    pub(crate) fn grouping(cause: impl Into<String>, remedies: impl IntoIterator<Item = Remedy>) -> Self {
        Self::Grouping { cause: cause.into(), remedies: remedies.into_iter().collect() }
    }

    /// Names the device that a failure belongs to.
    pub(crate) fn of<E: Into<puf_metrics::Error>>(name: &str) -> impl Fn(E) -> Self {
        move |problem| Self::Device { name: name.into(), problem: problem.into() }
    }
}
