//! From guesses of the last round key to a key that is certainly right.

use crate::aes::{
    Block, Lookup, SBOX,
    rounds::{rotated_word, round_constant},
};

/// The most guesses that are tried at one time. They take about 50 ms, and one more fault is cheaper than going on.
const MAX_GUESSES: usize = 1 << 16;

/// The inverse of [`SBOX`].
const INVERSE_SBOX: [u8; 256] = {
    let mut inverse = [0; 256];
    let mut x = 0;
    while x < 256 {
        inverse[SBOX[x] as usize] = x as u8;
        x += 1;
    }
    inverse
};

/// What entered the last round's S-box, if `key` is the round-key byte that was added to give this ciphertext byte.
pub(super) fn last_round_input(ciphertext: u8, key: u8) -> u8 {
    INVERSE_SBOX[usize::from(ciphertext ^ key)]
}

/// A plaintext with its right ciphertext, seen before any fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct KnownPair {
    /// The plaintext.
    pub plaintext: Block,
    /// Its ciphertext.
    pub ciphertext: Block,
}

impl KnownPair {
    /// The key whose last round key is `guess`, if it gives this pair.
    pub(super) fn confirm(&self, guess: Block) -> Option<Block> {
        let key = (1..=10).rev().fold(guess, previous_round_key);
        (Lookup::new(SBOX, &key).encrypt(self.plaintext, None) == self.ciphertext).then_some(key)
    }

    /// Tries every last round key that is made of one candidate for each part, unless there are too many.
    ///
    /// A candidate is a block that is zero outside its own part.
    pub(super) fn search(&self, parts: &[Vec<Block>]) -> Option<Block> {
        let guesses = parts.iter().fold(1usize, |product, part| product.saturating_mul(part.len()));
        if guesses > MAX_GUESSES {
            return None;
        }
        (0..guesses).find_map(|mut number| {
            let mut guess = 0;
            for part in parts {
                guess |= u128::from_ne_bytes(part[number % part.len()]);
                number /= part.len();
            }
            self.confirm(guess.to_ne_bytes())
        })
    }
}

/// Runs the key schedule backwards from the key of `round`.
fn previous_round_key(mut key: Block, round: usize) -> Block {
    for i in (4..16).rev() {
        key[i] ^= key[i - 4];
    }
    for (i, byte) in rotated_word(&key).into_iter().enumerate() {
        key[i] ^= SBOX[usize::from(byte)];
    }
    key[0] ^= round_constant(round);
    key
}
