//! The one way to say a design.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{Blueprint, Circuit, Design, Error, Result, Wiring};

/// The length of a challenge where neither the design nor the caller gives one.
pub const DEFAULT_STAGES: usize = 64;

/// A design as a user gives it: by name, as a circuit or as a wiring.
///
/// It is stored as the name, as the text of the circuit, or as the object that a wiring file holds.
///
/// ```
/// use puf_core::{Design, DesignSpec};
///
/// let spec: DesignSpec = "challenge 32  response xor(arbiter(c, 4))".parse()?;
/// assert_eq!(spec.design(), Design::Xor { chains: 4 });
/// assert_eq!(spec.blueprint(None)?.stages, 32);
/// # Ok::<(), puf_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum DesignSpec {
    /// A design that has a name, for challenges of any length.
    Named(Design),
    /// A circuit, as in a `.puf` file.
    Circuit(Circuit),
    /// An input transform or feed-forward loops, as in a wiring file.
    Wiring(Wiring),
}

impl DesignSpec {
    /// The design's name. A circuit that is an Arbiter, XOR or Interpose PUF has that name, and any other `custom:K`.
    pub fn design(&self) -> Design {
        self.parts().0
    }

    /// The length of a challenge, if the design fixes it.
    pub fn challenge_bits(&self) -> Option<usize> {
        match self {
            Self::Named(_) => None,
            Self::Circuit(circuit) => Some(circuit.challenge_bits()),
            Self::Wiring(wiring) => Some(wiring.challenge_bits()),
        }
    }

    /// The name, and the wiring if that is `custom:K`, for challenges of `bits` bits.
    ///
    /// # Errors
    /// If the design is for challenges of another length.
    pub fn resolve(&self, bits: usize) -> Result<(Design, Option<Wiring>)> {
        if let Some(expected) = self.challenge_bits().filter(|&own| own != bits) {
            return Err(Error::DesignBits { expected, found: bits });
        }
        let (design, wiring) = self.parts();
        design.check(bits)?;
        Ok((design, wiring))
    }

    /// The standard instance. Without `stages`, a challenge has the design's own length, or else [`DEFAULT_STAGES`].
    ///
    /// # Errors
    /// If the design is for challenges of another length.
    pub fn blueprint(&self, stages: Option<usize>) -> Result<Blueprint> {
        let stages = self.bits_or(stages);
        let (design, wiring) = self.resolve(stages)?;
        Ok(Blueprint { wiring, ..Blueprint::new(design, stages) })
    }

    /// The design as a circuit, with `stages` as in [`Self::blueprint`].
    ///
    /// # Errors
    /// If the design is for challenges of another length, or has a hash or a Rust function in place of gates.
    pub fn circuit(&self, stages: Option<usize>) -> Result<Circuit> {
        let stages = self.bits_or(stages);
        self.resolve(stages)?;
        match self {
            Self::Named(design) => design.circuit(stages),
            Self::Circuit(circuit) => Ok(circuit.clone()),
            Self::Wiring(wiring) => wiring.to_circuit(),
        }
    }

    fn bits_or(&self, stages: Option<usize>) -> usize {
        stages.or(self.challenge_bits()).unwrap_or(DEFAULT_STAGES)
    }

    /// The name, and the wiring if that is `custom:K`.
    pub fn parts(&self) -> (Design, Option<Wiring>) {
        let wiring = match self {
            Self::Named(design) => return (*design, None),
            Self::Circuit(circuit) => circuit.clone().into(),
            Self::Wiring(wiring) => wiring.clone(),
        };
        if let Self::Circuit(circuit) = self
            && let Some(plain) = circuit.plain_design()
        {
            return (plain, None);
        }
        (Design::Custom { chains: wiring.chains() }, Some(wiring))
    }
}

impl From<Design> for DesignSpec {
    fn from(design: Design) -> Self {
        Self::Named(design)
    }
}

impl From<Circuit> for DesignSpec {
    fn from(circuit: Circuit) -> Self {
        Self::Circuit(circuit)
    }
}

impl From<Wiring> for DesignSpec {
    fn from(wiring: Wiring) -> Self {
        Self::Wiring(wiring)
    }
}

/// Reads a name, or the text of a circuit.
impl FromStr for DesignSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // Every circuit declares its challenge, and no name holds that word.
        if text.contains("challenge") { text.parse().map(Self::Circuit) } else { text.parse().map(Self::Named) }
    }
}

/// Writes the name.
impl fmt::Display for DesignSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.design().fmt(f)
    }
}

impl<'de> Deserialize<'de> for DesignSpec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextOrWiring)
    }
}

/// Unlike an untagged enum, it keeps the message that says what is wrong with a circuit or a wiring.
struct TextOrWiring;

impl<'de> de::Visitor<'de> for TextOrWiring {
    type Value = DesignSpec;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a design, the text of a circuit, or a wiring")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<DesignSpec, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<DesignSpec, A::Error> {
        Wiring::deserialize(de::value::MapAccessDeserializer::new(map)).map(DesignSpec::Wiring)
    }
}
