//! The parts of AES-128 (FIPS-197) that hold no key: the S-box, the key schedule and the linear layers.

/// Keyed byte operations in one block: 16 for each of 10 rounds, and 16 for the last key addition.
pub const SLOTS: usize = 176;

/// Sixteen bytes: a block, a key or the state, column by column.
pub type Block = [u8; 16];

/// The first slot of the last key addition, which has no S-box after it.
#[cfg(feature = "std")]
pub(crate) const LAST_ROUND: usize = 160;

/// Multiplication by `x` in GF(2^8), without a branch.
pub(crate) const fn double(a: u8) -> u8 {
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
pub fn round_keys(key: &Block) -> [u8; SLOTS] {
    let mut keys = [*key; 11];
    for round in 1..=10 {
        let substituted = rotated_word(&keys[round - 1]).map(|byte| SBOX[usize::from(byte)]);
        keys[round] = next_round_key(keys[round - 1], substituted, round);
    }
    core::array::from_fn(|slot| keys[slot / 16][slot % 16])
}

/// The four bytes of a round key that the key schedule sends through the S-box.
pub(crate) fn rotated_word(key: &Block) -> [u8; 4] {
    [key[13], key[14], key[15], key[12]]
}

/// What the key schedule adds to the first byte of the key of `round`, from 1 to 10.
pub(crate) fn round_constant(round: usize) -> u8 {
    (1..round).fold(1, |constant, _| double(constant))
}

/// The key of `round`, from the key before it and the S-box's outputs for that key's [`rotated_word`].
pub(crate) fn next_round_key(mut key: Block, substituted: [u8; 4], round: usize) -> Block {
    key[0] ^= round_constant(round);
    for i in 0..16 {
        key[i] ^= if i < 4 { substituted[i] } else { key[i - 4] };
    }
    key
}

/// The byte that ShiftRows moves to `place`. A place is in row `place % 4`, and takes the byte that many columns on.
pub(crate) const fn shifted_from(place: usize) -> usize {
    (place + 4 * (place % 4)) % 16
}

/// MixColumns on one column.
pub(crate) fn mix(column: [u8; 4]) -> [u8; 4] {
    let all = column[0] ^ column[1] ^ column[2] ^ column[3];
    core::array::from_fn(|row| column[row] ^ all ^ double(column[row] ^ column[(row + 1) % 4]))
}

/// The linear layers of `round`, from 1 to 10: ShiftRows and, before the last round, MixColumns.
pub(crate) fn diffuse(state: Block, round: usize) -> Block {
    let mut state: Block = core::array::from_fn(|place| state[shifted_from(place)]);
    if round < 10 {
        for column in state.as_chunks_mut::<4>().0 {
            *column = mix(*column);
        }
    }
    state
}

/// Takes the state through the 16 slots of round key `index`, from 0 to 10, and the linear layers that follow them.
pub(super) fn step(state: Block, index: usize, mut keyed: impl FnMut(usize, u8) -> u8) -> Block {
    let state = core::array::from_fn(|i| keyed(16 * index + i, state[i]));
    if index < 10 { diffuse(state, index + 1) } else { state }
}

/// Encrypts a block. `keyed(slot, byte)` adds that slot's key byte and, before the last round, applies the S-box.
pub(super) fn encrypt(block: Block, mut keyed: impl FnMut(usize, u8) -> u8) -> Block {
    (0..=10).fold(block, |state, index| step(state, index, &mut keyed))
}
