//! What can go wrong in a job.

/// A refused input. Running out of time is a result, not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Mismatched or out-of-range data or settings.
    #[error(transparent)]
    Core(#[from] puf_core::Error),
    /// A file that cannot be read or written.
    #[error(transparent)]
    File(#[from] puf_io::Error),
    /// Files that do not make a campaign, or whose grouping is in doubt.
    #[error(transparent)]
    Campaign(#[from] puf_campaign::Error),
    /// A file that is kept, or cannot be saved.
    #[error(transparent)]
    Save(#[from] puf_save::Error),
    /// Data that cannot be measured.
    #[error(transparent)]
    Metrics(#[from] puf_metrics::Error),
    /// Data or settings that an attack refuses.
    #[error(transparent)]
    Attack(#[from] puf_attacks::Error),
    /// Data or settings that an audit refuses.
    #[error(transparent)]
    Audit(#[from] puf_audit::Error),
    /// A design that cannot be built for a board, or delays that cannot be read.
    #[error(transparent)]
    Fpga(#[from] fpga_link::Error),
    /// Responses whose challenges are needed and unknown.
    #[error("the challenges of these responses are unknown")]
    NoChallenges,
    /// One response bit is needed, and the model has several.
    #[error("the model has {0} response bits; choose one of them")]
    SeveralModels(usize),
    /// Repeated readings of real values were to be merged into counts.
    #[error("real values keep a row for each reading; only their means can take its place")]
    MergedReals,
    /// One of several inputs is at fault.
    #[error("{name}: {cause}")]
    In {
        /// Its file, or the name that it was given.
        name: String,
        /// What is wrong with it.
        cause: Box<Error>,
    },
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Does `work` on an input, and names the input if that fails.
pub(crate) fn within<T>(name: impl ToString, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|cause| Error::In { name: name.to_string(), cause: Box::new(cause) })
}
