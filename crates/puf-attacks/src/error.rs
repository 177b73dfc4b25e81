//! What can go wrong in this crate.

/// A refused input. An attack that finds nothing is a result, not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Mismatched or out-of-range data.
    #[error(transparent)]
    Core(#[from] puf_core::Error),
    /// Data that a learner cannot work with.
    #[error(transparent)]
    Learn(#[from] puf_learn::Error),
    /// Data that cannot be scored.
    #[error(transparent)]
    Metrics(#[from] puf_metrics::Error),
    /// A method that is not for this design.
    #[error("the method {method} needs {needs}, not {design}")]
    Design {
        /// The method's name.
        method: &'static str,
        /// What it attacks.
        needs: &'static str,
        /// What it was given.
        design: puf_core::Design,
    },
    /// A stored model of a kind that this build does not know.
    #[error("the model is of kind `{0}`, which this build of pufkit cannot run; use the build that wrote it")]
    UnknownKind(String),
    /// A stored model that does not describe a valid one of its kind.
    #[error("the model is damaged: {0}")]
    Damaged(#[from] serde_json::Error),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
