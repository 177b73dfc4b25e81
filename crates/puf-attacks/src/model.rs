//! Learned models, and the kinds that a model file may hold.

use puf_core::{Bits, Challenges, DelayPuf, Design, Mapping, Puf, Responses};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Result};

/// A model together with the way that stored challenges must be read for it.
#[derive(Debug, Clone, PartialEq)]
pub struct Mapped<M> {
    /// Turns stored challenges into the model's own.
    pub mapping: Mapping,
    /// The model.
    pub inner: M,
}

impl<M: Puf> Puf for Mapped<M> {
    fn challenge_bits(&self) -> usize {
        self.inner.challenge_bits()
    }

    fn eval(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
        self.check(challenges)?;
        self.inner.eval(&self.mapping.apply(challenges)?)
    }
}

/// Any model that can be saved.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Model {
    /// Kind `delay`: the weights of arbiter chains.
    Delay(DelayPuf),
    /// Kind `constant`: a response bit that never changes.
    Constant(Constant),
}

/// The same answer to every challenge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Constant {
    /// The length of a challenge.
    pub challenge_bits: usize,
    /// The answer.
    pub response: bool,
}

impl Model {
    /// The design that the model's structure shows, if it has one.
    pub fn design(&self) -> Option<Design> {
        match self {
            Self::Delay(puf) => Some(puf.design()),
            _ => None,
        }
    }

    /// The kind and the payload that a model file stores.
    pub fn to_payload(&self) -> Result<(&'static str, Value)> {
        Ok(match self {
            Self::Delay(puf) => ("delay", serde_json::to_value(puf)?),
            Self::Constant(constant) => ("constant", serde_json::to_value(constant)?),
        })
    }

    /// The model that a kind and a payload describe.
    pub fn from_payload(kind: &str, payload: Value) -> Result<Self> {
        Ok(match kind {
            "delay" => Self::Delay(serde_json::from_value(payload)?),
            "constant" => Self::Constant(serde_json::from_value(payload)?),
            _ => return Err(Error::UnknownKind(kind.into())),
        })
    }

    fn as_puf(&self) -> &dyn Puf {
        match self {
            Self::Delay(puf) => puf,
            Self::Constant(constant) => constant,
        }
    }
}

impl From<DelayPuf> for Model {
    fn from(puf: DelayPuf) -> Self {
        Self::Delay(puf)
    }
}

impl Puf for Model {
    fn challenge_bits(&self) -> usize {
        self.as_puf().challenge_bits()
    }

    fn eval(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
        self.as_puf().eval(challenges)
    }
}

impl Puf for Constant {
    fn challenge_bits(&self) -> usize {
        self.challenge_bits
    }

    fn eval(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
        self.check(challenges)?;
        Ok(Bits::repeat(self.response, challenges.len()).into())
    }
}
