//! Threefry-2x32 with 20 rounds (Salmon et al., Random123), the twin of `rtl/threefry.v`.
//!
//! It is a block cipher on a counter, so any challenge can be had without those before it, and no challenge is a linear
//! function of others, as the states of an LFSR are.

const ROTATIONS: [[u32; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];

/// The key, the counter and the result each hold their first word in the low half.
#[inline]
pub(crate) fn threefry(key: u64, counter: u64) -> u64 {
    let (k0, k1) = (key as u32, (key >> 32) as u32);
    let keys = [k0, k1, 0x1BD1_1BDA ^ k0 ^ k1];
    let (mut x0, mut x1) = ((counter as u32).wrapping_add(k0), ((counter >> 32) as u32).wrapping_add(k1));
    for group in 1..=5 {
        for rotation in ROTATIONS[(group - 1) % 2] {
            x0 = x0.wrapping_add(x1);
            x1 = x1.rotate_left(rotation) ^ x0;
        }
        x0 = x0.wrapping_add(keys[group % 3]);
        x1 = x1.wrapping_add(keys[(group + 1) % 3]).wrapping_add(group as u32);
    }
    u64::from(x1) << 32 | u64::from(x0)
}

#[cfg(test)]
mod tests {
    use super::threefry;

    #[test]
    fn gives_the_known_answers_of_random123() {
        assert_eq!(threefry(0, 0), 0x99ba4efe_6b200159);
        assert_eq!(threefry(!0, !0), 0xbb002be7_1cb996fc);
        assert_eq!(threefry(0x03707344_13198a2e, 0x85a308d3_243f6a88), 0x483df7a0_c4923a9c);
    }
}
