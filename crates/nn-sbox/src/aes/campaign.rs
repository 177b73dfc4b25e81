//! Random single faults in the network AES and in a table-lookup AES, side by side.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Aes128, Lookup, SBOX, SLOTS, StateFault};
use crate::{ByteMap, Network, faults::Count};

/// Faulty ciphertexts among encryptions that each suffered one fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Campaign {
    /// One word of one network held another value.
    pub network_parameters: Count,
    /// One entry of the S-box table, or one round-key byte, held another value.
    pub table_parameters: Count,
    /// One byte of one copy of the state changed on its way into a network.
    pub network_state: Count,
    /// One state byte changed in the table-lookup AES.
    pub table_state: Count,
}

/// Encrypts `trials` random blocks under each kind of fault. `cipher` holds the networks of `key`.
///
/// The place and the faulty value are uniform, and a fault in storage lasts for one whole encryption.
pub fn campaign(cipher: &Aes128<Network>, key: &[u8; 16], trials: u64, seed: u64) -> Campaign {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let lookup = Lookup::new(SBOX, key);
    let networks = cipher.networks();
    let mut campaign = Campaign::default();
    for _ in 0..trials {
        let block = rng.random();
        let right = lookup.encrypt(block, None);
        let tally = |count: &mut Count, ciphertext| {
            count.faulty += u64::from(ciphertext != right);
            count.total += 1;
        };
        let hit = rng.random_range(0..SLOTS);
        let error = rng.random_range(1..=255u8);

        let mut weights = networks[hit].weights();
        let mut words = weights.words.to_vec();
        words[rng.random_range(0..weights.words.len())] ^= rng.random_range(1..1u32 << weights.shape.word_bits) as i16;
        weights.words = &words;
        let keyed = |_, slot: usize, byte| if slot == hit { weights.apply(byte) } else { networks[slot].apply(byte) };
        tally(&mut campaign.network_parameters, cipher.encrypt_through(block, keyed));

        let mut faulted = lookup.clone();
        match rng.random_range(0..256 + SLOTS) {
            entry @ ..256 => faulted.sbox[entry] ^= error,
            beyond => faulted.keys[beyond - 256] ^= error,
        }
        tally(&mut campaign.table_parameters, faulted.encrypt(block, None));

        let fault = StateFault { round: hit / 16 + 1, byte: hit % 16, copy: hit % 3, clear: 0, flip: error };
        tally(&mut campaign.network_state, cipher.encrypt_under(block, Some(fault)));
        tally(&mut campaign.table_state, lookup.encrypt(block, Some(fault)));
    }
    campaign
}
