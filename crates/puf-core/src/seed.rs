//! Seeds. Every random stream is named by a seed and a path of numbers, so no result depends on thread timing.

use rand::SeedableRng;

/// The generator behind every seeded stream.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// The SplitMix64 step: a bijection in which every input bit reaches every output bit.
#[inline(always)]
fn mix(x: u64) -> u64 {
    let x = x.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ (x >> 31)
}

/// A seed that is unrelated to that of any other `seed` or `path`.
#[inline(always)]
pub fn derive(seed: u64, path: &[u64]) -> u64 {
    hash(mix(seed), path)
}

/// A keyed hash of a packed challenge. The key should itself be well mixed, as one from [`derive()`] is.
#[inline(always)]
pub fn hash(key: u64, words: &[u64]) -> u64 {
    words.iter().fold(key, |state, &word| mix(state ^ word))
}

/// The generator of the stream that `seed` and `path` name.
pub fn rng(seed: u64, path: &[u64]) -> Rng {
    Rng::seed_from_u64(derive(seed, path))
}

/// A path step that keeps one use of a seed apart from the others. The first eight bytes of `name` count.
pub const fn label(name: &str) -> u64 {
    let (bytes, mut word, mut i) = (name.as_bytes(), 0, 0);
    while i < bytes.len() && i < 8 {
        word |= (bytes[i] as u64) << (8 * i);
        i += 1;
    }
    word
}
