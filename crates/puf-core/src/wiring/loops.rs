//! Feed-forward loops.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The most loops in one chain of a [`crate::Wiring`].
pub const MAX_LOOPS: usize = 64;

/// An arbiter part of the way along a chain, whose answer drives a later stage in place of a challenge bit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(from = "[u16; 2]", into = "[u16; 2]")]
pub struct Loop {
    /// The arbiter reads the race after this many stages.
    pub from: u16,
    /// The stage that it drives, counted from 0 with the stages of other loops included.
    pub to: u16,
}

impl From<[u16; 2]> for Loop {
    fn from([from, to]: [u16; 2]) -> Self {
        Self { from, to }
    }
}

impl From<Loop> for [u16; 2] {
    fn from(Loop { from, to }: Loop) -> Self {
        [from, to]
    }
}

/// The loops that a [`crate::Design`] names: from 1 to 16, the same in every chain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Loops {
    len: u8,
    loops: [Loop; 16],
}

impl Loops {
    /// Keeps a list of loops. For more, or for other loops in each chain, see [`crate::Wiring::feed_forward`].
    ///
    /// # Errors
    /// If there are none, or too many.
    pub fn new(list: &[Loop]) -> Result<Self> {
        let mut loops = [Loop::default(); 16];
        let len = Error::check_range("the number of loops in a design's name", list.len(), 1..=loops.len())?;
        loops[..len].copy_from_slice(list);
        loops[..len].sort_by_key(|one| one.to);
        Ok(Self { len: len as u8, loops })
    }

    /// The loops, in the order of the stages that they feed.
    pub fn as_slice(&self) -> &[Loop] {
        &self.loops[..self.len.into()]
    }
}

impl fmt::Debug for Loops {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_slice().fmt(f)
    }
}

/// The loops of one chain in the order of the stages that they feed, unless no chain could have them.
pub(crate) fn ordered(loops: &[Loop], challenge_bits: usize) -> Result<Vec<Loop>> {
    let stages = challenge_bits + Error::check_range("the number of loops in a chain", loops.len(), 0..=MAX_LOOPS)?;
    let mut loops = loops.to_vec();
    loops.sort_by_key(|one| one.to);
    for &Loop { from, to } in &loops {
        Error::check_range("the stage that a loop feeds", usize::from(to), 1..=stages - 1)?;
        Error::check_range("the number of stages before a loop's arbiter", from, 1..=to)?;
    }
    match loops.windows(2).find(|pair| pair[0].to == pair[1].to) {
        None => Ok(loops),
        Some(pair) => {
            let (what, range) = ("each stage that a loop feeds", "fed once".into());
            Err(Error::OutOfRange { what, range, value: format!("twice, as stage {} is", pair[0].to) })
        }
    }
}
