//! A wiring as users write it, and as a model file keeps it.

use serde::{Deserialize, Serialize};

use super::{Kind, Loop, Wiring};
use crate::{Circuit, Error, Result};

/// Version 2 added `circuit`. A wiring without one is still written as version 1.
const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stored {
    #[serde(default = "first_version")]
    version: u32,
    challenge_bits: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    inputs: Vec<Vec<Input>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    loops: Vec<Vec<Loop>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    circuit: Option<Circuit>,
}

fn first_version() -> u32 {
    1
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a stage's input must be a challenge bit's number, or a list of them to be XORed")]
enum Input {
    Bit(usize),
    Xor(Vec<usize>),
}

impl TryFrom<Stored> for Wiring {
    type Error = Error;

    fn try_from(Stored { version, challenge_bits, inputs, loops, circuit }: Stored) -> Result<Self> {
        Error::check_range("the version of the wiring", version, 1..=VERSION)?;
        let bits = |input| match input {
            Input::Bit(bit) => vec![bit],
            Input::Xor(bits) => bits,
        };
        let inputs: Vec<Vec<_>> = inputs.into_iter().map(|chain| chain.into_iter().map(bits).collect()).collect();
        match (inputs.is_empty(), loops.is_empty(), circuit) {
            (false, true, None) => Self::xor_gates(challenge_bits, &inputs),
            (true, false, None) => Self::feed_forward(challenge_bits, &loops),
            (true, true, Some(circuit)) => {
                Error::check_equal("challenge bits of the circuit", challenge_bits, circuit.challenge_bits())?;
                Ok(circuit.into())
            }
            _ => Err(Error::Unsupported("a wiring has either `inputs` or `loops`, with a list for each chain")),
        }
    }
}

impl TryFrom<&Wiring> for Stored {
    type Error = Error;

    fn try_from(wiring: &Wiring) -> Result<Self> {
        let challenge_bits = wiring.challenge_bits;
        let empty = Self { version: first_version(), challenge_bits, inputs: vec![], loops: vec![], circuit: None };
        let input = |bits: Vec<usize>| if let [bit] = bits[..] { Input::Bit(bit) } else { Input::Xor(bits) };
        match (&*wiring.kind, wiring.gates()) {
            (Kind::Circuit { loops, .. }, _) if !loops.is_empty() => Ok(Self { loops: loops.clone(), ..empty }),
            (Kind::Circuit { circuit, .. }, _) => {
                Ok(Self { version: VERSION, circuit: Some(circuit.clone()), ..empty })
            }
            (_, Some(gates)) => Ok(Self {
                inputs: gates.into_iter().map(|chain| chain.into_iter().map(input).collect()).collect(),
                ..empty
            }),
            _ => Err(Error::Unsupported("a wiring that is a function cannot be saved")),
        }
    }
}
