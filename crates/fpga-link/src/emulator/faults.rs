//! The faults of an emulated link, and when they strike.

use std::{fmt, str::FromStr, time::Duration};

use puf_core::{Error, seed};
use rand::{Rng, seq::IndexedRandom};

/// Something that happens to one byte on its way, in either direction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// The byte is lost.
    Drop,
    /// One of its bits is inverted.
    Flip,
    /// It arrives twice.
    Double,
    /// It and all after it are late.
    Stall,
    /// The board restarts, and forgets what it was doing.
    Reset,
    /// The port vanishes for a while, and comes back with the board restarted.
    Unplug,
}

impl Fault {
    /// Every kind.
    pub const ALL: [Self; 6] = [Self::Drop, Self::Flip, Self::Double, Self::Stall, Self::Reset, Self::Unplug];
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Fault {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let forms = Self::ALL.map(|fault| fault.to_string()).join(", ");
        let found = Self::ALL.into_iter().find(|fault| fault.to_string().eq_ignore_ascii_case(text.trim()));
        found.ok_or(Error::Unknown { what: "a link fault", text: text.into(), forms })
    }
}

/// The link between an emulated board and its host. The default is faultless and as fast as the machine.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wire {
    /// The baud rate to which the board's replies are slowed, if any.
    pub baud: Option<u32>,
    /// The kinds of fault, which are equally likely.
    pub faults: Vec<Fault>,
    /// The mean number of bytes from one fault to the next, in each direction.
    pub bytes_between_faults: u32,
    /// The length of a stall, and of the time unplugged.
    pub pause: Duration,
    /// The seed of the faults.
    pub seed: u64,
}

impl Default for Wire {
    fn default() -> Self {
        Self { baud: None, faults: Vec::new(), bytes_between_faults: 20_000, pause: Duration::from_secs(1), seed: 0 }
    }
}

/// The faults of one direction.
pub(super) struct Schedule {
    faults: Vec<Fault>,
    mean_gap: f64,
    gap: usize,
    rng: seed::Rng,
}

impl Schedule {
    pub fn new(wire: &Wire, direction: u64) -> Result<Self, Error> {
        let mean_gap = Error::check_range("the bytes between faults", wire.bytes_between_faults, 1..=u32::MAX)?.into();
        let rng = seed::rng(wire.seed, &[seed::label("faults"), direction]);
        let mut schedule = Self { faults: wire.faults.clone(), mean_gap, gap: 0, rng };
        schedule.draw_gap();
        Ok(schedule)
    }

    fn draw_gap(&mut self) {
        self.gap = (-self.mean_gap * (1.0 - self.rng.random::<f64>()).ln()) as usize;
    }

    /// The first of the next `count` bytes that a fault strikes, the fault, and a bit for it to flip.
    pub fn next_within(&mut self, count: usize) -> Option<(usize, Fault, u8)> {
        let at = self.gap;
        if at >= count {
            self.gap -= count;
            return None;
        }
        self.draw_gap();
        Some((at, *self.faults.choose(&mut self.rng)?, 1 << self.rng.random_range(0..8)))
    }
}
