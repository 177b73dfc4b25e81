//! The model of whichever learner won.

use puf_core::{Challenges, DelayPuf, Margins, Puf, Responses, Result};

use crate::NetworkModel;

/// What a [`crate::Portfolio`] learns.
#[derive(Debug, Clone, PartialEq)]
pub enum Learned {
    /// The chains of a design that has a name.
    Chains(DelayPuf),
    /// A network, which shows no design.
    Network(NetworkModel),
}

impl Learned {
    pub(super) fn chains(&self) -> Option<&DelayPuf> {
        if let Self::Chains(chains) = self { Some(chains) } else { None }
    }

    pub(super) fn network(&self) -> Option<&NetworkModel> {
        if let Self::Network(network) = self { Some(network) } else { None }
    }

    fn as_puf(&self) -> &dyn Puf {
        match self {
            Self::Chains(chains) => chains,
            Self::Network(network) => network,
        }
    }
}

impl Puf for Learned {
    fn challenge_bits(&self) -> usize {
        self.as_puf().challenge_bits()
    }

    fn eval(&self, challenges: &Challenges) -> Result<Responses> {
        self.as_puf().eval(challenges)
    }

    fn margins(&self, challenges: &Challenges) -> Result<Option<Margins>> {
        self.as_puf().margins(challenges)
    }
}
