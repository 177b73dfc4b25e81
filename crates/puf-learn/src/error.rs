//! What can go wrong in this crate.

/// A refused input. Running out of time is not an error.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Mismatched or out-of-range data.
    #[error(transparent)]
    Core(#[from] puf_core::Error),
    /// There is too little data to fit anything.
    #[error("{found} distinct challenges are too few to {task}; measure at least {needed}")]
    TooFew {
        /// What was to be done.
        task: &'static str,
        /// The distinct challenges at hand.
        found: usize,
        /// The least that would do.
        needed: usize,
    },
    /// There is nothing to learn.
    #[error("every response is {}: the device is stuck or the capture is broken, so there is nothing to model", u8::from(*.0))]
    Constant(bool),
    /// A model that was given to start from does not fit the learner.
    #[error("the starting model is {found}, but the learner fits {expected}")]
    StartModel {
        /// What the learner fits.
        expected: String,
        /// What was given.
        found: String,
    },
    /// A polynomial would have too many terms.
    #[error("degree {degree} in {bits} bits has more than {} terms; use degree {highest} or less", crate::MAX_TERMS)]
    TooManyTerms {
        /// The length of a challenge.
        bits: usize,
        /// The degree that was asked for.
        degree: usize,
        /// The highest degree that would do.
        highest: usize,
    },
    /// A back end that was not compiled in.
    #[error("this build lacks the {0} back end; build with the Cargo feature `{feature}`", feature = .0.feature())]
    MissingBackend(crate::Backend),
    /// A library that does the fitting refused.
    #[error("the fit failed: {0}")]
    Backend(String),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
