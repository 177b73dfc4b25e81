//! A passing fault in the state of one encryption.

use super::{Aes128, Block};
use crate::ByteMap;

/// Changes one byte of the state at the start of a round, in one encryption. A place that does not exist is not hit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct StateFault {
    /// The round, from 1 to 10.
    pub round: usize,
    /// The byte, from 0 to 15.
    pub byte: usize,
    /// Which copy of the state, counted round and round the copies that there are.
    pub copy: usize,
    /// Bits that become zero.
    pub clear: u8,
    /// Bits that are then inverted.
    pub flip: u8,
}

impl StateFault {
    /// What the state byte that enters `slot` becomes.
    pub(super) fn disturb(self, slot: usize, value: u8) -> u8 {
        let is_hit = (slot / 16 + 1, slot % 16) == (self.round, self.byte);
        if is_hit { value & !self.clear ^ self.flip } else { value }
    }
}

impl<N: ByteMap> Aes128<N> {
    /// Encrypts a block while the state suffers `fault`, to evaluate its protection.
    pub fn encrypt_under(&self, block: Block, fault: Option<StateFault>) -> Block {
        let copies = if self.votes { 3 } else { 1 };
        self.encrypt_through(block, |copy, slot, byte| {
            let fault = fault.filter(|fault| fault.copy % copies == copy);
            self.networks[slot].apply(fault.map_or(byte, |fault| fault.disturb(slot, byte)))
        })
    }
}
