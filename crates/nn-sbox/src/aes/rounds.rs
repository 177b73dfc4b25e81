//! The parts of AES-128 (FIPS-197) that hold no key: the S-box, the key schedule and the linear layers.

/// Keyed byte operations in one block: 16 for each of 10 rounds, and 16 for the last key addition.
pub const SLOTS: usize = 176;

/// The first slot of the last key addition, which has no S-box after it.
#[cfg(feature = "std")]
pub(super) const LAST_ROUND: usize = 160;

/// Multiplication by `x` in GF(2^8), without a branch.
const fn double(a: u8) -> u8 {
    (a << 1) ^ (0x1b & (a >> 7).wrapping_neg())
}

/// The S-box of AES: the inverse in GF(2^8), then an affine map.
pub const SBOX: [u8; 256] = {
    // 3 generates the field, so the inverse of its n-th power is its (255 - n)-th.
    let (mut powers, mut n) = ([1u8; 256], 0);
    while n < 255 {
        powers[n + 1] = powers[n] ^ double(powers[n]);
        n += 1;
    }
    let mut sbox = [0x63; 256];
    while n > 0 {
        let b = powers[255 - n];
        sbox[powers[n] as usize] ^= b ^ b.rotate_left(1) ^ b.rotate_left(2) ^ b.rotate_left(3) ^ b.rotate_left(4);
        n -= 1;
    }
    sbox
};

/// The key byte of each slot. It looks up secret bytes in [`SBOX`], so it is not constant-time.
pub fn round_keys(key: &[u8; 16]) -> [u8; SLOTS] {
    let (mut keys, mut constant) = ([0; SLOTS], 1);
    keys[..16].copy_from_slice(key);
    for i in 16..SLOTS {
        let mixed = match i % 16 {
            0..3 => SBOX[usize::from(keys[i - 3])],
            3 => SBOX[usize::from(keys[i - 7])],
            _ => keys[i - 4],
        };
        keys[i] = keys[i - 16] ^ mixed;
        if i % 16 == 0 {
            keys[i] ^= constant;
            constant = double(constant);
        }
    }
    keys
}

/// Encrypts a block. `keyed(slot, byte)` adds that slot's key byte and, before the last round, applies the S-box.
pub(super) fn encrypt(mut state: [u8; 16], mut keyed: impl FnMut(usize, u8) -> u8) -> [u8; 16] {
    for round in 0..=10 {
        state = core::array::from_fn(|i| keyed(16 * round + i, state[i]));
        if round < 10 {
            // ShiftRows: byte `i` is in row `i % 4`, and takes the byte that many columns on.
            state = core::array::from_fn(|i| state[(i + 4 * (i % 4)) % 16]);
        }
        if round < 9 {
            for column in state.as_chunks_mut::<4>().0 {
                let all = column[0] ^ column[1] ^ column[2] ^ column[3];
                *column = core::array::from_fn(|row| column[row] ^ all ^ double(column[row] ^ column[(row + 1) % 4]));
            }
        }
    }
    state
}
