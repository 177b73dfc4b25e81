//! A model to and from plain values: the weights of its chains, or whatever serde writes.

use puf_attacks::Mapped;
use puf_core::{DelayPuf, Mapping, Puf};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Design, DesignSpec, Model, Result};

impl Model {
    /// The device whose chains have these weights, each with its bias last. Upper chains come first, and with no design
    /// the chains are XORed.
    ///
    /// # Errors
    /// If the chains do not make that design.
    pub fn from_weights(chains: &[Vec<f64>], given: Option<&DesignSpec>) -> Result<Self> {
        let (design, wiring) = given.map_or((Design::Xor { chains: chains.len() }, None), DesignSpec::parts);
        let puf = match wiring {
            Some(wiring) => DelayPuf::wired(wiring, chains)?,
            None => DelayPuf::from_chains(design, chains)?,
        };
        given.map(|design| design.resolve(puf.challenge_bits())).transpose()?;
        Ok(puf_attacks::Model::from(puf).into())
    }

    /// The chains of its only part, or of that of response bit `bit`.
    ///
    /// # Errors
    /// As for [`Self::part`], or if that is another kind of model.
    pub fn chains(&self, bit: Option<usize>) -> Result<Mapped<&DelayPuf>> {
        match self.part(bit)? {
            Mapped { mapping, inner: puf_attacks::Model::Delay(chains) } => {
                Ok(Mapped { mapping: *mapping, inner: chains })
            }
            _ => Err(puf_core::Error::Unsupported("this model is not made of chains alone").into()),
        }
    }
}

impl From<puf_attacks::Model> for Model {
    fn from(model: puf_attacks::Model) -> Self {
        Self::of_columns(0, Mapping::default(), model)
    }
}

/// The entries of a model file, without its envelope. A [model of your own](Model::own) is refused.
impl Serialize for Model {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.bits().iter().zip(self.parts()).map(|(bit, part)| (bit, part.mapping, &part.inner)))
    }
}

impl<'de> Deserialize<'de> for Model {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = Vec::<(usize, Mapping, puf_attacks::Model)>::deserialize(deserializer)?;
        if entries.is_empty() {
            return Err(de::Error::invalid_length(0, &"a model of at least one response bit"));
        }
        Ok(Self::of_parts(entries.into_iter().map(|(bit, mapping, inner)| (bit, Mapped { mapping, inner })).collect()))
    }
}
