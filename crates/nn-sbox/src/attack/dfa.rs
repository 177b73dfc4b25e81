//! Differential fault analysis.

use std::array::from_fn;

use super::{KnownPair, known::last_round_input};
use crate::aes::{
    Block,
    rounds::{mix, shifted_from},
};

/// Piret and Quisquater's differential fault analysis, from pairs of a right and a faulty ciphertext.
///
/// One wrong byte in round 8 becomes one wrong byte in each column before round 9's MixColumns. A column's difference
/// after it is therefore one of only 4 · 255, which leaves about 1,000 candidates for four bytes of the last round key.
/// A second pair nearly always leaves one. The attack need not know which byte was hit, or how.
#[derive(Debug, Clone, Default)]
pub struct Dfa {
    /// For each column, the candidates that fit every pair. It is empty before the first usable pair.
    columns: Vec<Vec<Block>>,
}

impl Dfa {
    /// Takes the two ciphertexts of one plaintext.
    ///
    /// A fault in round 8 changes all 16 bytes, so any other pair is ignored. A pair that contradicts the earlier ones
    /// replaces them, so that a fault in the wrong round costs a few pairs and not the attack.
    pub fn observe(&mut self, right: Block, faulty: Block) {
        if right.iter().zip(faulty).any(|(&a, b)| a == b) {
            return;
        }
        let fresh: Vec<_> = (0..4).map(|column| candidates(column, &right, &faulty)).collect();
        for (kept, fresh) in self.columns.iter_mut().zip(&fresh) {
            kept.retain(|candidate| fresh.binary_search(candidate).is_ok());
        }
        if self.columns.is_empty() || self.columns.iter().any(Vec::is_empty) {
            self.columns = fresh;
        }
    }

    /// The key, if the pairs so far give it away.
    pub fn key(&self, known: &KnownPair) -> Option<Block> {
        known.search(&self.columns)
    }
}

/// The values of one column's four key bytes under which the pair's difference comes from one byte, in order.
fn candidates(column: usize, right: &Block, faulty: &Block) -> Vec<Block> {
    let mut places = [0; 4];
    for place in (0..16).filter(|&place| shifted_from(place) / 4 == column) {
        places[place % 4] = place;
    }
    // For each row, the key bytes that give each difference before the last S-box.
    let keys_by_difference = places.map(|place| {
        let mut keys = vec![Vec::new(); 256];
        for key in 0..=255 {
            let difference = last_round_input(right[place], key) ^ last_round_input(faulty[place], key);
            keys[usize::from(difference)].push(key);
        }
        keys
    });

    let mut all = Vec::new();
    for (hit, error) in (0..4).flat_map(|row| (1..=255).map(move |error| (row, error))) {
        let differences = mix(from_fn(|row| if row == hit { error } else { 0 }));
        let mut partial = vec![[0; 16]];
        for row in 0..4 {
            let keys = &keys_by_difference[row][usize::from(differences[row])];
            let with_key = |mut candidate: Block, key| {
                candidate[places[row]] = key;
                candidate
            };
            partial =
                partial.into_iter().flat_map(|so_far| keys.iter().map(move |&key| with_key(so_far, key))).collect();
        }
        all.append(&mut partial);
    }
    all.sort_unstable();
    all
}
