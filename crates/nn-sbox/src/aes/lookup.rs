//! An ordinary AES-128, which looks its S-box up in a table.

use super::{
    Block, SLOTS, StateFault, round_keys,
    rounds::{LAST_ROUND, encrypt},
};

/// What a table-lookup AES stores. Its round keys were expanded before any fault came.
#[derive(Clone)]
pub(crate) struct Lookup {
    pub sbox: [u8; 256],
    pub keys: [u8; SLOTS],
}

impl Lookup {
    pub fn new(sbox: [u8; 256], key: &Block) -> Self {
        Self { sbox, keys: round_keys(key) }
    }

    pub fn encrypt(&self, block: Block, fault: Option<StateFault>) -> Block {
        encrypt(block, |slot, byte| {
            let sum = byte ^ self.keys[slot];
            let sum = fault.map_or(sum, |fault| fault.disturb(slot, sum));
            if slot < LAST_ROUND { self.sbox[usize::from(sum)] } else { sum }
        })
    }
}
