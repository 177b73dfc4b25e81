//! Random single faults in the network AES and in a table-lookup AES, side by side.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{
    Aes128, SBOX, SLOTS, round_keys,
    rounds::{LAST_ROUND, encrypt},
};
use crate::{ByteMap, Network, faults::Count};

/// Faulty ciphertexts among encryptions that each suffered one fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Campaign {
    /// One word of one network held another value.
    pub network_parameters: Count,
    /// One entry of the S-box table, or one round-key byte, held another value.
    pub table_parameters: Count,
    /// One state byte changed on its way into a network.
    pub network_state: Count,
    /// One state byte changed on its way into a key addition of the table-lookup AES.
    pub table_state: Count,
}

/// What a table-lookup AES stores: the S-box, and then the round keys.
#[derive(Clone, Copy)]
struct Lookup([u8; 256 + SLOTS]);

impl Lookup {
    fn keyed(&self, slot: usize, byte: u8) -> u8 {
        let sum = byte ^ self.0[256 + slot];
        if slot < LAST_ROUND { self.0[usize::from(sum)] } else { sum }
    }
}

/// Encrypts `trials` random blocks under each kind of fault. `cipher` holds the networks of `key`.
///
/// The place and the faulty value are uniform, and a fault in storage lasts for one whole encryption.
pub fn campaign(cipher: &Aes128<Network>, key: &[u8; 16], trials: u64, seed: u64) -> Campaign {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let keys = round_keys(key);
    let lookup = Lookup(std::array::from_fn(|i| if i < 256 { SBOX[i] } else { keys[i - 256] }));
    let networks = cipher.networks();
    let mut campaign = Campaign::default();
    for _ in 0..trials {
        let block = rng.random();
        let right = encrypt(block, |slot, byte| lookup.keyed(slot, byte));
        let tally = |count: &mut Count, keyed: &dyn Fn(usize, u8) -> u8| {
            count.faulty += u64::from(encrypt(block, keyed) != right);
            count.total += 1;
        };
        let (hit, error) = (rng.random_range(0..SLOTS), rng.random_range(1..=255u8));

        let mut weights = networks[hit].weights();
        let mut words = weights.words.to_vec();
        words[rng.random_range(0..weights.words.len())] ^= rng.random_range(1..1u32 << weights.shape.word_bits) as i16;
        weights.words = &words;
        tally(&mut campaign.network_parameters, &|slot, byte| {
            if slot == hit { weights.apply(byte) } else { networks[slot].apply(byte) }
        });

        let mut faulted = lookup;
        faulted.0[rng.random_range(0..lookup.0.len())] ^= error;
        tally(&mut campaign.table_parameters, &|slot, byte| faulted.keyed(slot, byte));

        let disturb = |slot, byte| if slot == hit { byte ^ error } else { byte };
        tally(&mut campaign.network_state, &|slot, byte| networks[slot].apply(disturb(slot, byte)));
        tally(&mut campaign.table_state, &|slot, byte| lookup.keyed(slot, disturb(slot, byte)));
    }
    campaign
}
