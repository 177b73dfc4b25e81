//! A device in the attacker's hands, which answers whatever it is asked.

use crate::{Bits, Challenges, Device, Measurement, Puf};

/// Why a device gave no answer, in the terms of whatever stands between us and it.
pub type QueryError = Box<dyn std::error::Error + Send + Sync>;

/// A device that can be asked challenges: a simulation, a board, or a lab's own rig.
pub trait Queryable {
    /// The length of a challenge.
    fn challenge_bits(&self) -> usize;

    /// One new reading of the final response to each challenge. On a noisy device, asking again may give another.
    ///
    /// # Errors
    /// If the challenges have another length, or the device cannot be reached.
    fn query(&mut self, challenges: &Challenges) -> Result<Bits, QueryError>;
}

/// A simulated device that gives every query noise of its own. [`Device::queryable`] makes one.
#[derive(Debug, Clone)]
pub struct SimulatedQueries<'a> {
    device: &'a Device,
    next: Measurement,
}

impl Device {
    /// This device as one that can be queried, with `seed` for its noise.
    pub fn queryable(&self, seed: u64) -> SimulatedQueries<'_> {
        SimulatedQueries { device: self, next: Measurement::once(seed) }
    }
}

impl Queryable for SimulatedQueries<'_> {
    fn challenge_bits(&self) -> usize {
        self.device.challenge_bits()
    }

    fn query(&mut self, challenges: &Challenges) -> Result<Bits, QueryError> {
        let crps = self.device.measure(challenges, self.next)?;
        self.next.first_index += challenges.len() as u64;
        Ok(crps.responses().bits()?[crps.responses().output_bit()?].clone())
    }
}
