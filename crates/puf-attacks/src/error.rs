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
    /// A device that gave no answer to a query.
    #[error("the device did not answer: {0}")]
    Device(puf_core::QueryError),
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
    /// A method that cannot find the design on its own.
    #[error("the method {0} needs to be told the design; give it, or let the default method find it")]
    NoDesign(&'static str),
    /// The reliability attack, on CRPs that show no noise.
    #[error("the reliability attack needs challenges that were read several times, with readings that disagree")]
    NoRepeats,
    /// An attack on real values that was given bits.
    #[error(
        "least squares is for real-valued responses, and these are bits; use lr or lmn, or read the responses as real values"
    )]
    NeedsReals,
    /// Settings that were given to a method which does not have them.
    #[error("the method {method} has no {settings} to choose; that is for {owner}")]
    Setting {
        /// The method's name.
        method: &'static str,
        /// What was set.
        settings: &'static str,
        /// The methods that have it.
        owner: &'static str,
    },
    /// A method that this build does not have.
    #[error("this build has no method {method}; build it with the feature `{feature}`")]
    NotBuilt {
        /// The method's name.
        method: &'static str,
        /// The Cargo feature that adds it.
        feature: &'static str,
    },
    /// A model of the user's own, which has no stored form.
    #[error("a model of your own cannot be saved in a model file")]
    OwnModel,
    /// A starting model that the method cannot take up.
    #[error("the method {0} cannot start from this model; lr, network and mlp each start from their own kind")]
    Start(&'static str),
    /// A stored model that is damaged, or of a kind that this build does not have.
    #[error("the model cannot be read: {0}")]
    Unreadable(#[from] serde_json::Error),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
