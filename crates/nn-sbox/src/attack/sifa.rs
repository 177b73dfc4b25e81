//! Statistical ineffective fault analysis.

use std::array::from_fn;

use super::{KnownPair, known::last_round_input};
use crate::aes::{Block, rounds::shifted_from};

/// Statistical ineffective fault analysis, from ciphertexts that may all be right.
///
/// The attacker forces one bit of the state at the start of round 10. A design that withholds faulty ciphertexts then
/// releases just those in which the bit already had that value. Under the right key byte the bit is the same in all of
/// them, and each ciphertext rules out half of the wrong ones. It assumes that every attempt hits its bit.
#[derive(Debug, Clone)]
pub struct Sifa {
    /// For each ciphertext byte and each guess of its key byte, the bits that have been seen as 0, and as 1.
    seen: Vec<[[u8; 2]; 256]>,
    mask: u8,
}

impl Sifa {
    /// An attack that forces the bits of `mask`, in one byte at a time, to any fixed values.
    pub fn new(mask: u8) -> Self {
        Self { seen: vec![[[0; 2]; 256]; 16], mask }
    }

    /// Takes a ciphertext that was released although state byte `byte`, from 0 to 15, was hit.
    pub fn observe(&mut self, byte: usize, ciphertext: Block) {
        let Some(place) = (0..16).find(|&place| shifted_from(place) == byte) else { return };
        for (key, [zeros, ones]) in (0..=255).zip(&mut self.seen[place]) {
            let input = last_round_input(ciphertext[place], key);
            *zeros |= !input;
            *ones |= input;
        }
    }

    /// The key, if the ciphertexts so far give it away.
    pub fn key(&self, known: &KnownPair) -> Option<Block> {
        let candidates = |(place, seen): (usize, &[[u8; 2]; 256])| {
            let fitting = (0..=255).zip(seen).filter(|(_, [zeros, ones])| zeros & ones & self.mask == 0);
            fitting.map(|(key, _)| from_fn(|i| if i == place { key } else { 0 })).collect()
        };
        known.search(&self.seen.iter().enumerate().map(candidates).collect::<Vec<_>>())
    }
}
