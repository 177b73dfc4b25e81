//! The structure of a PUF, without its weights.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, Loop, Loops, MAX_STAGES, Result, circuit::MAX_CIRCUIT_CHAINS, wiring};

/// The most chains in one layer.
pub const MAX_CHAINS: usize = 64;

/// The deepest multiplexer whose chains fit a circuit.
const MAX_MUX_DEPTH: usize = 7;

/// The shortest register that has room for its taps.
const MIN_LFSR_BITS: usize = 8;

/// How a PUF's chains are driven and joined. [`Self::FORMS`] lists how it is written, and [`Self::circuit`]
/// gives its gates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum Design {
    /// The XOR of arbiter chains that all see the challenge.
    Xor {
        /// The number of chains. One makes a plain Arbiter PUF.
        chains: usize,
    },
    /// Two XOR PUFs. The response of the upper one is inserted into the challenge of the lower one.
    Interpose {
        /// The chains in the upper layer: the `x` of an `(x, y)` Interpose PUF.
        upper: usize,
        /// The chains in the lower layer: the `y`.
        lower: usize,
        /// The index of the inserted bit in the lower challenge; the middle if `None`.
        position: Option<usize>,
    },
    /// The XOR of chains in which arbiters part of the way along drive some of the later stages.
    FeedForward {
        /// The number of chains.
        chains: usize,
        /// The loops of each.
        loops: Loops,
    },
    /// The Lightweight Secure PUF: each chain sees its own rotation of the challenge, through a row of XOR gates.
    Lightweight {
        /// The number of chains.
        chains: usize,
        /// How several response bits are made. With `None`, the one response is the XOR of all chains.
        outputs: Option<OutputNetwork>,
    },
    /// The XOR of chains that each see the challenge bits in another fixed order.
    Permutation {
        /// The number of chains.
        chains: usize,
    },
    /// The XOR of chains that each see another hash of the challenge.
    RandomTransform {
        /// The number of chains.
        chains: usize,
    },
    /// The XOR of Bistable Ring PUFs, each a threshold function of the challenge bits themselves.
    BistableRing {
        /// The number of rings.
        chains: usize,
    },
    /// The multiplexer PUF (MPUF): some chains select which of the others answers.
    Mux {
        /// The chains that select, among two to the power of as many.
        selectors: usize,
    },
    /// The rMPUF: a tree of two-way multiplexers, each with a selecting chain of its own.
    MuxTree {
        /// The multiplexers between a chain and the response.
        depth: usize,
    },
    /// The OAX PUF: the OR of some chains, XOR the AND of others, XOR the rest.
    OrAndXor {
        /// The chains in the OR.
        or: usize,
        /// The chains in the AND.
        and: usize,
        /// The rest.
        xor: usize,
    },
    /// The Domino Interpose PUF: three XOR layers, each interposed into the next.
    Domino {
        /// The chains in each layer.
        chains: usize,
    },
    /// The XOR of separate (1,1) Interpose PUFs.
    XorInterpose {
        /// The number of those.
        pufs: usize,
    },
    /// The LP-PUF: short chains each answer a block of the challenge, and half of their answers are XORed onto each
    /// challenge bit of an XOR PUF.
    Lp {
        /// The chains in each of the two layers.
        chains: usize,
    },
    /// The XOR of chains that read, one after another, a linear feedback shift register that starts as the challenge.
    Crc {
        /// The number of chains.
        chains: usize,
    },
    /// Chains with a [`crate::Circuit`] or a [`crate::Wiring`] of the user's own, which is given apart.
    Custom {
        /// The number of chains.
        chains: usize,
    },
}

/// Response bit `j` of a Lightweight Secure PUF is the XOR of `xored` neighbouring chains, from chain `j + shift` on
/// and round the end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OutputNetwork {
    /// The number of response bits.
    pub bits: usize,
    /// The chains in each.
    pub xored: usize,
    /// The first chain of bit 0.
    pub shift: usize,
}

impl Design {
    /// A single chain.
    pub const ARBITER: Self = Self::Xor { chains: 1 };

    /// How the designs are written. `K`, `X` and `Y` count chains.
    pub const FORMS: &str = "arbiter, xor:K, ipuf:X,Y[@POSITION], ff:K@FROM-TO[,FROM-TO..], \
                             lightweight:K[,BITS,XORED[,SHIFT]], permutation:K, random:K, br:K, \
                             mpuf:K, rmpuf:K, oax:X,Y,Z, domino:K, xor-ipuf:K, lppuf:K or crc:K";

    /// Whether this is an Arbiter, XOR or Interpose PUF, whose chains take the challenge as it is.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Xor { .. } | Self::Interpose { .. })
    }

    /// Whether this is `custom:K`, which says nothing without its circuit or wiring.
    pub fn is_custom(self) -> bool {
        matches!(self, Self::Custom { .. })
    }

    /// The chains in the upper layer, which only an Interpose PUF has.
    pub fn upper_chains(self) -> usize {
        if let Self::Interpose { upper, .. } = self { upper } else { 0 }
    }

    /// All chains but those of an upper Interpose layer.
    pub fn lower_chains(self) -> usize {
        match self {
            Self::Xor { chains }
            | Self::Interpose { lower: chains, .. }
            | Self::FeedForward { chains, .. }
            | Self::Lightweight { chains, .. }
            | Self::Permutation { chains }
            | Self::RandomTransform { chains }
            | Self::BistableRing { chains }
            | Self::Crc { chains }
            | Self::Custom { chains } => chains,
            Self::Mux { selectors } => power_of_two(selectors).saturating_add(selectors),
            Self::MuxTree { depth } => power_of_two(depth).saturating_mul(2) - 1,
            Self::OrAndXor { or, and, xor } => or.saturating_add(and).saturating_add(xor),
            Self::Domino { chains } => chains.saturating_mul(3),
            Self::XorInterpose { pufs: pairs } | Self::Lp { chains: pairs } => pairs.saturating_mul(2),
        }
    }

    /// The chains in all. Wherever they are listed, the upper ones come first.
    pub fn chains(self) -> usize {
        self.upper_chains().saturating_add(self.lower_chains())
    }

    /// For each response bit, the chains whose XOR it is. In a design with other gates, that is all chains.
    pub fn outputs(self) -> Vec<Vec<usize>> {
        match self {
            Self::Lightweight { chains, outputs: Some(OutputNetwork { bits, xored, shift }) }
                if self.check(2).is_ok() =>
            {
                (0..bits).map(|bit| (0..xored).map(|i| (bit + shift + i) % chains).collect()).collect()
            }
            _ => vec![(self.upper_chains()..self.chains()).take(MAX_CIRCUIT_CHAINS).collect()],
        }
    }

    /// Where the upper response enters a challenge of `stages` bits, if there is an upper layer.
    pub fn position(self, stages: usize) -> Option<usize> {
        if let Self::Interpose { position, .. } = self { Some(position.unwrap_or(stages / 2)) } else { None }
    }

    /// Refuses a design that cannot be built for challenges of `stages` bits.
    ///
    /// # Errors
    /// If a number of chains, a position or a loop is out of range.
    pub fn check(self, stages: usize) -> Result<()> {
        match self {
            Self::Mux { selectors: depth } | Self::MuxTree { depth } => {
                Error::check_range("the depth of a multiplexer", depth, 1..=MAX_MUX_DEPTH)
            }
            Self::Domino { chains } | Self::XorInterpose { pufs: chains } => {
                Error::check_range("the number of chains in a layer", chains, 1..=MAX_CHAINS)
            }
            Self::Lp { chains } => Error::check_range("the number of chains in a layer", chains, 2..=MAX_CHAINS),
            Self::Custom { chains } => Error::check_range("the number of chains", chains, 1..=MAX_CIRCUIT_CHAINS),
            _ => Error::check_range("the number of chains in a layer", self.lower_chains(), 1..=MAX_CHAINS),
        }?;
        match self {
            Self::Lp { chains } => {
                Error::check_range("the number of stages of this LP-PUF", stages, chains..=MAX_STAGES)?;
            }
            Self::Crc { .. } => {
                Error::check_range("the number of stages of a CRC-PUF", stages, MIN_LFSR_BITS..=MAX_STAGES)?;
            }
            Self::Interpose { upper, position, .. } => {
                Error::check_range("the number of chains in a layer", upper, 1..=MAX_CHAINS)?;
                Error::check_range("the interpose position", position.unwrap_or(0), 0..=stages)?;
            }
            Self::FeedForward { loops, .. } => drop(wiring::ordered(loops.as_slice(), stages)?),
            Self::Lightweight { .. } if !stages.is_multiple_of(2) => {
                let (what, range) = ("the number of stages of a Lightweight Secure PUF", "even".into());
                return Err(Error::OutOfRange { what, range, value: stages.to_string() });
            }
            Self::Lightweight { chains, outputs: Some(OutputNetwork { bits, xored, shift }) } => {
                Error::check_range("the number of response bits", bits, 1..=chains)?;
                Error::check_range("the number of chains in a response bit", xored, 1..=chains)?;
                Error::check_range("the shift", shift, 0..=chains - 1)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn parse(text: &str) -> Option<Result<Self>> {
        let (name, rest) = text.split_once(':').unwrap_or((text, ""));
        let (counts, at) = rest.split_once('@').map_or((rest, None), |(counts, at)| (counts, Some(at)));
        let counts = counts.split_terminator(',').map(|count| count.trim().parse().ok());
        let counts: Vec<usize> = counts.collect::<Option<_>>()?;
        let network = |bits, xored, shift| Some(OutputNetwork { bits, xored, shift });
        Some(Ok(match (name, &counts[..], at) {
            ("arbiter", [], None) => Self::ARBITER,
            ("xor", &[chains], None) => Self::Xor { chains },
            ("ipuf", &[upper, lower], None) => Self::Interpose { upper, lower, position: None },
            ("ipuf", &[upper, lower], Some(at)) => {
                Self::Interpose { upper, lower, position: Some(at.trim().parse().ok()?) }
            }
            ("ff", &[chains], Some(loops)) => {
                let one = |text: &str| {
                    let (from, to) = text.split_once('-')?;
                    Some(Loop { from: from.trim().parse().ok()?, to: to.trim().parse().ok()? })
                };
                let loops: Vec<Loop> = loops.split(',').map(one).collect::<Option<_>>()?;
                return Some(Loops::new(&loops).map(|loops| Self::FeedForward { chains, loops }));
            }
            ("lightweight", &[chains], None) => Self::Lightweight { chains, outputs: None },
            ("lightweight", &[chains, bits, xored], None) => {
                Self::Lightweight { chains, outputs: network(bits, xored, 0) }
            }
            ("lightweight", &[chains, bits, xored, shift], None) => {
                Self::Lightweight { chains, outputs: network(bits, xored, shift) }
            }
            ("permutation", &[chains], None) => Self::Permutation { chains },
            ("random", &[chains], None) => Self::RandomTransform { chains },
            ("br", [], None) => Self::BistableRing { chains: 1 },
            ("br", &[chains], None) => Self::BistableRing { chains },
            ("mpuf", &[selectors], None) => Self::Mux { selectors },
            ("rmpuf", &[depth], None) => Self::MuxTree { depth },
            ("oax", &[or, and, xor], None) => Self::OrAndXor { or, and, xor },
            ("domino", &[chains], None) => Self::Domino { chains },
            ("xor-ipuf", &[pufs], None) => Self::XorInterpose { pufs },
            ("lppuf" | "lp-puf", &[chains], None) => Self::Lp { chains },
            ("crc", &[chains], None) => Self::Crc { chains },
            ("custom", &[chains], None) => Self::Custom { chains },
            _ => return None,
        }))
    }
}

fn power_of_two(exponent: usize) -> usize {
    2usize.saturating_pow(exponent.try_into().unwrap_or(u32::MAX))
}

impl FromStr for Design {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let forms = || format!("{}; or describe a circuit in a .puf file", Self::FORMS);
        let unknown = || Error::Unknown { what: "a design", text: text.into(), forms: forms() };
        let design = Self::parse(&text.trim().to_ascii_lowercase()).ok_or_else(unknown)??;
        design.check(MAX_STAGES).map(|()| design)
    }
}

impl fmt::Display for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ARBITER => f.write_str("arbiter"),
            Self::Xor { chains } => write!(f, "xor:{chains}"),
            Self::Interpose { upper, lower, position: None } => write!(f, "ipuf:{upper},{lower}"),
            Self::Interpose { upper, lower, position: Some(at) } => write!(f, "ipuf:{upper},{lower}@{at}"),
            Self::FeedForward { chains, loops } => {
                let loops: Vec<_> = loops.as_slice().iter().map(|Loop { from, to }| format!("{from}-{to}")).collect();
                write!(f, "ff:{chains}@{}", loops.join(","))
            }
            Self::Lightweight { chains, outputs: None } => write!(f, "lightweight:{chains}"),
            Self::Lightweight { chains, outputs: Some(OutputNetwork { bits, xored, shift }) } => {
                write!(f, "lightweight:{chains},{bits},{xored}")?;
                if shift == 0 { Ok(()) } else { write!(f, ",{shift}") }
            }
            Self::Permutation { chains } => write!(f, "permutation:{chains}"),
            Self::RandomTransform { chains } => write!(f, "random:{chains}"),
            Self::BistableRing { chains } => write!(f, "br:{chains}"),
            Self::Mux { selectors } => write!(f, "mpuf:{selectors}"),
            Self::MuxTree { depth } => write!(f, "rmpuf:{depth}"),
            Self::OrAndXor { or, and, xor } => write!(f, "oax:{or},{and},{xor}"),
            Self::Domino { chains } => write!(f, "domino:{chains}"),
            Self::XorInterpose { pufs } => write!(f, "xor-ipuf:{pufs}"),
            Self::Lp { chains } => write!(f, "lppuf:{chains}"),
            Self::Crc { chains } => write!(f, "crc:{chains}"),
            Self::Custom { chains } => write!(f, "custom:{chains}"),
        }
    }
}

impl From<Design> for String {
    fn from(design: Design) -> Self {
        design.to_string()
    }
}

impl TryFrom<String> for Design {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}
