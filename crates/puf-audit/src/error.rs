//! What can go wrong in this crate.

/// A refused input. A device that cannot be attacked or compared is a result, not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to audit.
    #[error("an audit takes at least one file")]
    NoDevices,
    /// One file of responses was to complete several files of challenges.
    #[error("one file of responses cannot serve several devices")]
    SharedResponses,
    /// A device whose responses are not bits. Cutting them to bits unasked would hide what the values give away.
    #[error("{0}: the responses are real values, and an audit is of bits")]
    RealValues(String),
    /// A file that cannot be read.
    #[error(transparent)]
    Read(#[from] puf_io::Error),
    /// Files that do not make a campaign.
    #[error(transparent)]
    Campaign(#[from] puf_campaign::Error),
    /// A device whose data does not go with the settings.
    #[error("{name}: {problem}")]
    Device {
        /// The device's name.
        name: String,
        /// What is wrong.
        problem: Box<puf_attacks::Error>,
    },
    /// A page that cannot be saved.
    #[error(transparent)]
    Page(#[from] puf_report::Error),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Does `work` on a device, and names the device if that fails.
pub(crate) fn on_device<T>(name: &str, work: impl FnOnce() -> puf_attacks::Result<T>) -> Result<T> {
    work().map_err(|problem| Error::Device { name: name.into(), problem: Box::new(problem) })
}
