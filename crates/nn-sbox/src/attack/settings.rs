//! Which attack meets which AES.

use std::str::FromStr;

use crate::{Error, Result};

/// The most encryptions that an [`Experiment`] may ask for. They take a few minutes.
pub const MAX_CIPHERTEXTS: u64 = 100_000_000;

/// A simulated AES-128.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Target {
    /// With one S-box table and no protection.
    #[default]
    Table,
    /// With a table in [several copies](crate::baseline::Scheme::Copies), and an unprotected state.
    Copies,
    /// With a table [under a code](crate::baseline::Scheme::Coded), and an unprotected state.
    Coded,
    /// [`Aes128`](crate::aes::Aes128) with an unprotected state.
    Network,
    /// [`Aes128`](crate::aes::Aes128) as it is by default, with a vote on its state.
    Voted,
    /// [`CoreModel`](crate::aes::CoreModel), the Rust model of the Verilog core. It is reset after each withheld block.
    Core,
}

impl Target {
    /// Every target.
    pub const ALL: [Self; 6] = [Self::Table, Self::Copies, Self::Coded, Self::Network, Self::Voted, Self::Core];

    /// `table`, `copies`, `coded`, `network`, `voted` or `core`.
    pub fn name(self) -> &'static str {
        ["table", "copies", "coded", "network", "voted", "core"][self as usize]
    }

    /// What it is, in a few words.
    pub fn description(self) -> &'static str {
        match self {
            Self::Table => "AES with a plain S-box table",
            Self::Copies => "AES with copies of the S-box table, its state unprotected",
            Self::Coded => "AES with the S-box table under a code, its state unprotected",
            Self::Network => "the network AES, its state unprotected",
            Self::Voted => "the network AES, with a vote on three copies of its state",
            Self::Core => "the Rust model of the Verilog AES core",
        }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Error::choose("a target", text, &Self::ALL, Self::name)
    }
}

/// A way to recover the key, with the faults that it needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Attack {
    /// [`Pfa`](super::Pfa), after lasting faults in the stored words where they do most harm.
    #[default]
    Pfa,
    /// [`Dfa`](super::Dfa), with a random error in a random byte of one copy of the state in round 8.
    Dfa,
    /// [`Sifa`](super::Sifa), with one bit of one copy of the state forced to zero in round 10.
    Sifa,
}

impl Attack {
    /// Every attack.
    pub const ALL: [Self; 3] = [Self::Pfa, Self::Dfa, Self::Sifa];

    /// `pfa`, `dfa` or `sifa`.
    pub fn name(self) -> &'static str {
        ["pfa", "dfa", "sifa"][self as usize]
    }

    /// What it is, in a few words.
    pub fn description(self) -> &'static str {
        match self {
            Self::Pfa => "persistent fault analysis",
            Self::Dfa => "differential fault analysis on round 8",
            Self::Sifa => "statistical ineffective fault analysis on round 10",
        }
    }

    /// A hundred times the encryptions that are enough against an AES that is open to this attack.
    pub fn default_ciphertexts(self) -> u64 {
        100 * match self {
            Self::Pfa => 5_000,
            Self::Dfa => 4,
            Self::Sifa => 500,
        }
    }
}

impl FromStr for Attack {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Error::choose("an attack", text, &Self::ALL, Self::name)
    }
}

/// One attack on one simulated AES.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Experiment {
    /// The AES.
    pub target: Target,
    /// The attack.
    pub attack: Attack,
    /// The most encryptions under a fault, by default [`Attack::default_ciphertexts`].
    pub ciphertexts: Option<u64>,
    /// For [`Attack::Pfa`], the stored words that are faulted, by default 1. The network AES has a network for each
    /// byte of the last round, and each of those gets this many.
    pub faults: Option<usize>,
    /// For a target made of networks, their hidden neurons, by default the fewest that can be certified.
    pub hidden: Option<usize>,
    /// For a protected table, the bad words that it must withstand, by default 1.
    pub tolerance: Option<usize>,
    /// Gives the key, the plaintexts and the faults.
    pub seed: u64,
}

impl Experiment {
    /// Refuses a setting that would have no effect, since the result would seem to answer another question.
    pub(super) fn check(&self) -> Result<()> {
        let has_networks = matches!(self.target, Target::Network | Target::Voted | Target::Core);
        let has_redundant_table = matches!(self.target, Target::Copies | Target::Coded);
        let (what, scope) = if self.faults.is_some() && self.attack != Attack::Pfa {
            ("the number of faults in stored words", "the attack pfa")
        } else if self.hidden.is_some() && !has_networks {
            ("the number of hidden neurons", "the targets network, voted and core")
        } else if self.tolerance.is_some() && !has_redundant_table {
            ("the tolerance", "the targets copies and coded")
        } else {
            return Ok(());
        };
        Err(Error::Inapplicable { what, scope })
    }
}
