//! What a network's first layer sees of a challenge.

use std::{fmt, ops::Range};

use puf_core::{BitOrder, Challenges, Mapping, Result, kernel::Tile};
use serde::{Deserialize, Serialize};

/// The ±1 features of a network's first layer. They come in families of one feature for each challenge bit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Inputs {
    /// The parity features, which make each unit an arbiter chain.
    #[default]
    Parity,
    /// The challenge bits, which make each unit a Bistable Ring.
    Bits,
    /// The parity features, the bits, and the product of each bit with the next: chains whose stages disturb each other.
    All,
}

impl Inputs {
    /// Family 0 is the parity features. Each later one is the products of neighbours in the one before.
    pub(super) fn families(self) -> Range<usize> {
        match self {
            Self::Parity => 0..1,
            Self::Bits => 1..2,
            Self::All => 0..3,
        }
    }

    /// Fills a tile for each family from up to a tile of challenges.
    pub(super) fn load(self, challenges: &Challenges, tiles: &mut [Tile]) -> Result<()> {
        // A tile takes the parity of its rows, and this mapping undoes one parity.
        const NEIGHBOURS: Mapping = Mapping { order: BitOrder::AsStored, parity_features: true };
        let mut rows = challenges.clone();
        for (family, tile) in self.families().zip(tiles) {
            if family > 0 {
                rows = NEIGHBOURS.apply(&rows)?;
            }
            tile.load(rows.words(), Mapping::default());
        }
        Ok(())
    }
}

impl fmt::Display for Inputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Parity => "parity features",
            Self::Bits => "plain bits",
            Self::All => "parity features, bits and products of neighbouring bits",
        })
    }
}
