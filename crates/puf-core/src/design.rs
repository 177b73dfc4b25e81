//! The structure of a PUF, without its weights.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The most chains in one layer.
pub const MAX_CHAINS: usize = 64;

/// How a PUF's chains are joined. It is written `arbiter`, `xor:K`, `ipuf:X,Y` or `ipuf:X,Y@POSITION`.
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
}

impl Design {
    /// A single chain.
    pub const ARBITER: Self = Self::Xor { chains: 1 };

    /// The chains in the upper layer, of which an XOR PUF has none.
    pub fn upper_chains(self) -> usize {
        match self {
            Self::Xor { .. } => 0,
            Self::Interpose { upper, .. } => upper,
        }
    }

    /// The chains whose XOR is the response.
    pub fn lower_chains(self) -> usize {
        match self {
            Self::Xor { chains: lower } | Self::Interpose { lower, .. } => lower,
        }
    }

    /// The chains in all. Wherever they are listed, the upper ones come first.
    pub fn chains(self) -> usize {
        self.upper_chains().saturating_add(self.lower_chains())
    }

    /// Where the upper response enters a challenge of `stages` bits, if there is an upper layer.
    pub fn position(self, stages: usize) -> Option<usize> {
        match self {
            Self::Xor { .. } => None,
            Self::Interpose { position, .. } => Some(position.unwrap_or(stages / 2)),
        }
    }

    /// Refuses a design that cannot be built for challenges of `stages` bits.
    pub fn check(self, stages: usize) -> Result<()> {
        Error::check_range("the number of chains in a layer", self.lower_chains(), 1..=MAX_CHAINS)?;
        if let Some(position) = self.position(stages) {
            Error::check_range("the number of chains in a layer", self.upper_chains(), 1..=MAX_CHAINS)?;
            Error::check_range("the interpose position", position, 0..=stages)?;
        }
        Ok(())
    }
}

impl FromStr for Design {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |digits: &str| digits.trim().parse().ok();
        let parse = |text: &str| match text.split_once(':') {
            None => (text == "arbiter").then_some(Self::ARBITER),
            Some(("xor", chains)) => Some(Self::Xor { chains: number(chains)? }),
            Some(("ipuf", rest)) => {
                let (layers, position) = match rest.split_once('@') {
                    Some((layers, position)) => (layers, Some(number(position)?)),
                    None => (rest, None),
                };
                let (upper, lower) = layers.split_once(',')?;
                Some(Self::Interpose { upper: number(upper)?, lower: number(lower)?, position })
            }
            Some(_) => None,
        };
        let forms = "arbiter, xor:K, ipuf:X,Y or ipuf:X,Y@POSITION".into();
        let unknown = Error::Unknown { what: "a design", text: text.into(), forms };
        let design = parse(&text.trim().to_ascii_lowercase()).ok_or(unknown)?;
        design.check(crate::MAX_STAGES).map(|()| design)
    }
}

impl fmt::Display for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ARBITER => f.write_str("arbiter"),
            Self::Xor { chains } => write!(f, "xor:{chains}"),
            Self::Interpose { upper, lower, position: None } => write!(f, "ipuf:{upper},{lower}"),
            Self::Interpose { upper, lower, position: Some(at) } => write!(f, "ipuf:{upper},{lower}@{at}"),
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
