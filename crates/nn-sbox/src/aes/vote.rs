//! Three copies of the state, put to a vote after each round.
//!
//! Two copies would detect a fault, but RustCrypto's traits have no way to withhold a block, and any stand-in for it
//! would be used as a ciphertext. A vote always has the right block to give, needs no branch on the data, and does not
//! show an attacker whether a fault took effect.

use core::{array::from_fn, hint::black_box};

use super::rounds::{Block, step};

/// Encrypts a block. `keyed(copy, slot, byte)` does a slot's work for one of the copies.
pub(super) fn encrypt(block: Block, keyed: impl Fn(usize, usize, u8) -> u8) -> Block {
    // `black_box` hides that the copies are equal, or the optimiser would compute only one.
    let mut copies = black_box([block; 3]);
    for index in 0..=10 {
        let stepped = from_fn(|copy| step(copies[copy], index, |slot, byte| keyed(copy, slot, byte)));
        // Each copy holds its own vote, so a fault in a vote reaches only one of them.
        copies = from_fn(|_| majority(black_box(&stepped)));
    }
    copies[0]
}

fn majority([a, b, c]: &[Block; 3]) -> Block {
    from_fn(|i| a[i] & b[i] | a[i] & c[i] | b[i] & c[i])
}
