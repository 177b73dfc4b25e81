//! What lies between a challenge and the stages, in designs whose chains do not simply share the challenge.

mod linear;
mod loops;
mod permutations;
mod published;
mod stored;

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

pub use self::loops::{Loop, Loops, MAX_LOOPS};
pub(crate) use self::{linear::LinearMap, loops::ordered};
use crate::{Challenges, Circuit, Error, MAX_CHAINS, MAX_STAGES, Result, challenges::last_word_mask, circuit, seed};

/// What lies around the chains of a design: an input transform before an XOR of them, or any [`Circuit`]. Clones share
/// the data.
///
/// [`Wiring::of`] gives that of a published design, and the other constructors make your own.
///
/// ```
/// use puf_core::{Blueprint, Challenges, Puf, Wiring};
///
/// // The second chain sees the challenge backwards.
/// let wiring = Wiring::permutations(&[(0..64).collect(), (0..64).rev().collect()])?;
/// let crps = Blueprint::wired(wiring).device(1)?.crps(&Challenges::random(64, 1000, 2)?)?;
/// assert_eq!(crps.len(), 1000);
/// # Ok::<(), puf_core::Error>(())
/// ```
#[derive(Clone, Deserialize)]
#[serde(try_from = "stored::Stored")]
pub struct Wiring {
    challenge_bits: usize,
    chains: usize,
    kind: Arc<Kind>,
}

type Function = dyn Fn(usize, &[u64], &mut [u64]) + Send + Sync;

enum Kind {
    /// A map for each chain, or one for all.
    Linear(Vec<LinearMap>),
    /// Each chain sees a hash of the challenge.
    Hashed,
    Function {
        stages: usize,
        function: Box<Function>,
    },
    Circuit {
        circuit: Circuit,
        /// If it was made from a list of loops: each chain's, in the order of the stages that they feed.
        loops: Vec<Vec<Loop>>,
    },
}

impl From<Circuit> for Wiring {
    fn from(circuit: Circuit) -> Self {
        let (challenge_bits, chains) = (circuit.challenge_bits(), circuit.chains());
        Self { challenge_bits, chains, kind: Arc::new(Kind::Circuit { circuit, loops: Vec::new() }) }
    }
}

impl Wiring {
    fn new(challenge_bits: usize, chains: usize, kind: impl FnOnce() -> Result<Kind>) -> Result<Self> {
        Error::check_range("the number of challenge bits", challenge_bits, 1..=MAX_STAGES)?;
        Error::check_range("the number of chains", chains, 1..=MAX_CHAINS)?;
        Ok(Self { challenge_bits, chains, kind: Arc::new(kind()?) })
    }

    /// A transform made of XOR gates: stage `i` of chain `l` is driven by the XOR of the challenge bits `inputs[l][i]`.
    /// All chains have the same number of stages, which need not be `challenge_bits`.
    ///
    /// # Errors
    /// If a size is out of range, the chains differ in length, or a gate takes a bit that the challenge lacks.
    pub fn xor_gates(challenge_bits: usize, inputs: &[Vec<Vec<usize>>]) -> Result<Self> {
        Self::new(challenge_bits, inputs.len(), || {
            for chain in inputs {
                Error::check_equal("stages in a chain", inputs[0].len(), chain.len())?;
            }
            let distinct = if inputs.iter().all(|chain| *chain == inputs[0]) { &inputs[..1] } else { inputs };
            distinct.iter().map(|chain| LinearMap::new(challenge_bits, chain)).collect::<Result<_>>().map(Kind::Linear)
        })
    }

    /// Stage `i` of chain `l` is driven by challenge bit `orders[l][i]`, and a challenge has a bit for each stage.
    ///
    /// # Errors
    /// If an order is not a permutation of the challenge bits.
    pub fn permutations(orders: &[Vec<usize>]) -> Result<Self> {
        let inputs: Vec<Vec<_>> = orders.iter().map(|order| order.iter().map(|&bit| vec![bit]).collect()).collect();
        Self::xor_gates(orders.first().map_or(1, Vec::len), &inputs)
    }

    /// Any transform. `function(chain, challenge, inputs)` fills `inputs`, which start as zeros, with the bits that
    /// drive the stages of that chain. Both are packed as in [`Challenges`]. A model with such a wiring cannot be saved.
    ///
    /// # Errors
    /// If a size is out of range.
    pub fn from_fn(
        challenge_bits: usize,
        stages: usize,
        chains: usize,
        function: impl Fn(usize, &[u64], &mut [u64]) + Send + Sync + 'static,
    ) -> Result<Self> {
        Error::check_range("the number of stages", stages, 1..=MAX_STAGES)?;
        Self::new(challenge_bits, chains, || Ok(Kind::Function { stages, function: Box::new(function) }))
    }

    /// Feed-forward chains with a list of loops each. A chain has a stage for each challenge bit and for each loop.
    ///
    /// # Errors
    /// If a size is out of range, or a loop does not lead forwards within its chain.
    pub fn feed_forward(challenge_bits: usize, loops: &[Vec<Loop>]) -> Result<Self> {
        Self::new(challenge_bits, loops.len(), || {
            let loops = loops.iter().map(|loops| ordered(loops, challenge_bits)).collect::<Result<Vec<_>>>()?;
            Ok(Kind::Circuit { circuit: circuit::feed_forward(challenge_bits, &loops)?, loops })
        })
    }

    /// The circuit, unless this is an input transform.
    pub fn as_circuit(&self) -> Option<&Circuit> {
        if let Kind::Circuit { circuit, .. } = &*self.kind { Some(circuit) } else { None }
    }

    /// The circuit, which for an input transform is written out gate by gate.
    ///
    /// # Errors
    /// If the transform is a hash or a Rust function.
    pub fn to_circuit(&self) -> Result<Circuit> {
        match (self.as_circuit(), self.gates()) {
            (Some(circuit), _) => Ok(circuit.clone()),
            (_, Some(gates)) => circuit::xor_gates(self.challenge_bits, &gates),
            _ => Err(Error::Unsupported("a wiring that is a function has no circuit")),
        }
    }

    /// A wiring for each response bit. With a single bit, it is this one.
    ///
    /// # Errors
    /// If a circuit is so near its limits that it cannot be written once more.
    pub fn each_output(&self) -> Result<Vec<Self>> {
        match self.as_circuit().filter(|circuit| circuit.response_bits() > 1) {
            Some(circuit) => (0..circuit.response_bits()).map(|bit| Ok(circuit.output(bit)?.into())).collect(),
            None => Ok(vec![self.clone()]),
        }
    }

    /// What [`Self::xor_gates`] takes, if this is such a transform.
    pub(crate) fn gates(&self) -> Option<Vec<Vec<Vec<usize>>>> {
        let Kind::Linear(maps) = &*self.kind else { return None };
        Some(maps.iter().cycle().take(self.chains).map(LinearMap::inputs).collect())
    }

    /// The length of a challenge.
    pub fn challenge_bits(&self) -> usize {
        self.challenge_bits
    }

    /// The number of chains.
    pub fn chains(&self) -> usize {
        self.chains
    }

    /// The stages of one chain.
    pub fn stages(&self, chain: usize) -> usize {
        match &*self.kind {
            Kind::Linear(maps) => maps[0].stages(),
            Kind::Function { stages, .. } => *stages,
            Kind::Hashed => self.challenge_bits,
            Kind::Circuit { circuit, .. } => circuit.stages(chain),
        }
    }

    /// The loops that [`Self::feed_forward`] gave one chain, in the order of the stages that they feed.
    pub fn loops(&self, chain: usize) -> &[Loop] {
        match &*self.kind {
            Kind::Circuit { loops, .. } => loops.get(chain).map_or(&[], Vec::as_slice),
            _ => &[],
        }
    }

    /// Whether some stages are driven by arbiters, so that their inputs cannot be known from the challenge alone.
    pub fn is_feed_forward(&self) -> bool {
        self.as_circuit().is_some_and(|circuit| circuit.netlist().feeds.iter().any(|feed| !feed.drivers.is_empty()))
    }

    /// Whether all chains get the same inputs.
    pub fn is_shared(&self) -> bool {
        matches!(&*self.kind, Kind::Linear(maps) if maps.len() == 1)
    }

    /// The wiring of some of the chains of a transform that is made of XOR gates.
    pub(crate) fn subset(&self, chains: &[usize]) -> Option<Self> {
        let Kind::Linear(maps) = &*self.kind else { return None };
        let kind = Kind::Linear(chains.iter().map(|chain| maps[chain % maps.len()].clone()).collect());
        Some(Self { chains: chains.len(), kind: Arc::new(kind), ..*self })
    }

    /// The bits that drive the stages of one chain, for each challenge.
    ///
    /// # Errors
    /// If there is no such chain, the challenges have another length, or an arbiter drives a stage.
    pub fn inputs(&self, chain: usize, challenges: &Challenges) -> Result<Challenges> {
        Error::check_equal("bits in a challenge", self.challenge_bits, challenges.bits())?;
        Error::check_range("the chain", chain, 0..=self.chains - 1)?;
        if self.as_circuit().is_some() {
            return Err(Error::Unsupported("only a transform has inputs that follow from the challenge alone"));
        }
        let mut words = Vec::new();
        self.apply(chain, challenges.words(), &mut words);
        Ok(Challenges::trusted(self.stages(chain), words))
    }

    /// Replaces `inputs` by the packed inputs of one chain. A circuit has no such inputs, and gives zeros.
    pub(crate) fn apply(&self, chain: usize, challenges: &[u64], inputs: &mut Vec<u64>) {
        let stages = self.stages(chain).max(1);
        let (width, out_width) = (self.challenge_bits.div_ceil(64), stages.div_ceil(64));
        inputs.resize(challenges.len() / width * out_width, 0);
        let rows = challenges.chunks_exact(width).zip(inputs.chunks_exact_mut(out_width));
        match &*self.kind {
            Kind::Linear(maps) => maps[chain % maps.len()].apply(challenges, inputs),
            Kind::Circuit { .. } => inputs.fill(0),
            Kind::Hashed => {
                let key = seed::derive(seed::label("hashed"), &[chain as u64]);
                for (challenge, inputs) in rows {
                    inputs[0] = seed::hash(key, challenge);
                    (1..out_width).for_each(|word| inputs[word] = seed::hash(inputs[word - 1], challenge));
                    inputs[out_width - 1] &= last_word_mask(stages);
                }
            }
            Kind::Function { function, .. } => {
                for (challenge, inputs) in rows {
                    inputs.fill(0);
                    function(chain, challenge, inputs);
                    inputs[out_width - 1] &= last_word_mask(stages);
                }
            }
        }
    }
}

impl PartialEq for Wiring {
    fn eq(&self, other: &Self) -> bool {
        let same_kind = match (&*self.kind, &*other.kind) {
            (Kind::Linear(a), Kind::Linear(b)) => a == b,
            (Kind::Circuit { circuit: a, .. }, Kind::Circuit { circuit: b, .. }) => a == b,
            (Kind::Hashed, Kind::Hashed) => true,
            _ => Arc::ptr_eq(&self.kind, &other.kind),
        };
        same_kind && (self.challenge_bits, self.chains) == (other.challenge_bits, other.chains)
    }
}

impl fmt::Debug for Wiring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Wiring({} chains, {} challenge bits)", self.chains, self.challenge_bits)
    }
}

impl Serialize for Wiring {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        stored::Stored::try_from(self).map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}
