//! Which of a tile's four slots the switches take.
//!
//! A tile is a Xilinx slice, whose slots are its LUTs, or a Lattice logic tile, whose slots are pairs of LUTs.

use std::{fmt, str::FromStr};

use puf_core::{Error, seed};

const LUTS: [char; 4] = ['a', 'b', 'c', 'd'];
const RANDOM: u8 = 16;
const EVEN: u8 = 32;
/// The most placements in one list. The PUF paper tried 1,011.
const MAX_PLACEMENTS: u32 = 10_000;

/// A placement strategy: `a` to `d` put one switch in each tile, `ab` to `cd` two and `abcd` four, in those slots;
/// `random-SEED` puts one in a random slot of each tile; `none` leaves it all to the tools. `even` also gives the two
/// paths mirrored routes, which only nextpnr can be told.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Placement {
    /// A bit for each slot in use, or `RANDOM` or `EVEN`.
    code: u8,
    seed: u32,
}

impl Placement {
    /// No constraints.
    pub const UNCONSTRAINED: Self = Self { code: 0, seed: 0 };

    /// Both paths get the same cells and wires, so that routing favours neither.
    pub const EVEN: Self = Self { code: EVEN, seed: 0 };

    /// The 11 pattern placements.
    pub fn patterns() -> impl Iterator<Item = Self> {
        [1, 2, 4, 8, 3, 5, 9, 6, 10, 12, 15].into_iter().map(|code| Self { code, seed: 0 })
    }

    /// The random placement of `seed`.
    pub fn random(seed: u32) -> Self {
        Self { code: RANDOM, seed }
    }

    /// Reads one placement, or `patterns` for all 11, or `random-FIRST..LAST` with both ends included.
    ///
    /// # Errors
    /// If the text is none of these.
    pub fn parse_many(text: &str) -> Result<Vec<Self>, Error> {
        if text.trim().eq_ignore_ascii_case("patterns") {
            return Ok(Self::patterns().collect());
        }
        let Some((first, last)) = text.split_once("..") else { return Ok(vec![text.parse()?]) };
        match (first.parse()?, last.trim().parse()) {
            (Self { code: RANDOM, seed }, Ok(last)) => {
                Error::check_range("the last seed", last, seed..=seed.saturating_add(MAX_PLACEMENTS - 1))?;
                Ok((seed..=last).map(Self::random).collect())
            }
            _ => Err(unknown(text)),
        }
    }

    /// `even`, `pattern`, `random` or `none`.
    pub fn family(self) -> &'static str {
        match self.code {
            0 => "none",
            RANDOM => "random",
            EVEN => "even",
            _ => "pattern",
        }
    }

    /// The two numbers by which a board names its placement.
    pub(crate) fn code(self) -> (u8, u32) {
        (self.code, self.seed)
    }

    pub(crate) fn from_code(code: u8, seed: u32) -> Option<Self> {
        Self::unseeded().chain([Self::random(seed)]).find(|known| known.code() == (code, seed))
    }

    fn unseeded() -> impl Iterator<Item = Self> {
        Self::patterns().chain([Self::UNCONSTRAINED, Self::EVEN])
    }

    pub(super) fn switches_a_tile(self) -> usize {
        self.code.count_ones() as usize
    }

    /// The slot, from 0 to 3, of a stage that is switch number `in_tile` of its tile.
    pub(super) fn slot(self, chain: usize, stage: usize, in_tile: usize) -> usize {
        match self.code {
            RANDOM => seed::derive(self.seed.into(), &[chain as u64, stage as u64]) as usize % 4,
            code => (0..4).filter(|slot| code >> slot & 1 == 1).nth(in_tile).unwrap_or(0),
        }
    }
}

fn unknown(text: &str) -> Error {
    let forms =
        "even, a, b, c, d, ab, ac, ad, bc, bd, cd, abcd, patterns, random-SEED, random-FIRST..LAST or none".into();
    Error::Unknown { what: "a placement", text: text.into(), forms }
}

impl FromStr for Placement {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().to_ascii_lowercase();
        let found = match name.split_once(['-', ':']) {
            Some(("random", seed)) => seed.parse().ok().map(Self::random),
            None if name == "random" => Some(Self::random(0)),
            _ => Self::unseeded().find(|known| known.to_string() == name),
        };
        found.ok_or_else(|| unknown(text))
    }
}

impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.code {
            0 => f.write_str("none"),
            EVEN => f.write_str("even"),
            RANDOM => write!(f, "random-{}", self.seed),
            code => (0..4).filter(|lut| code >> lut & 1 == 1).try_for_each(|lut| write!(f, "{}", LUTS[lut])),
        }
    }
}

impl serde::Serialize for Placement {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
