//! What can go wrong in this crate.

/// Why a metric has no value.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Sizes that do not fit together.
    #[error(transparent)]
    Data(#[from] puf_core::Error),
    /// There is nothing to measure.
    #[error("there are no responses to measure")]
    Empty,
    /// A comparison of devices was asked of fewer than two.
    #[error("comparing devices takes at least 2, not {0}")]
    TooFewDevices(usize),
    /// Columns were to be taken for devices, and there is one.
    #[error("there is one response column; others may have been taken for a challenge")]
    OneColumn,
    /// No challenge was put to every device.
    #[error("no challenge is in every set, so they cannot be compared; capture the same challenges on each")]
    NoCommonChallenges,
    /// Responses without challenges are matched by row, and these cannot be.
    #[error("responses alone are matched by row, so all sets must be such and equally long; give their challenges")]
    Unaligned,
    /// The devices disagree on which response bit is the output.
    #[error("the final response bit is not the same as in the first set; compare sets of one design")]
    FinalBits,
    /// A weight is infinite or NaN.
    #[error("every weight must be a finite number")]
    NotFinite,
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
