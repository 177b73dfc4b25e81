//! A `.npy` array of bits, packed as it streams in.

use std::io::Read;

use puf_core::{Challenges, Counts, Responses, pack};

use super::{
    damaged,
    element::OTHER,
    header::{Header, tuple},
};
use crate::{Problem, Result, Values, error::refuse, values::Seen};

/// Elements read at a time; a multiple of 64.
const BLOCK: usize = 1 << 15;

pub(super) struct Array {
    pub header: Header,
    pub seen: Seen,
    /// "The element is 1", in the file's order.
    ones: Vec<u64>,
}

impl Array {
    /// Reads the data after `header`, which the container says is `bytes` long with it. Memory grows with the data that
    /// arrives, never with what is claimed.
    pub fn read(source: &mut impl Read, header: Header, bytes: u64) -> Result<Self, Problem> {
        let (element, held) = (header.element, bytes.saturating_sub(header.bytes as u64));
        let claimed = header.shape.iter().try_fold(element.bytes, |bytes, &size| bytes.checked_mul(size));
        let Some(claimed) = claimed.filter(|&claimed| claimed as u64 == held) else {
            let shape = tuple(&header.shape);
            refuse!(Invalid, "its header claims {shape} of {element}, but it holds {held} bytes; save it again");
        };
        let len = claimed / element.bytes;
        let mut array = Self { header, seen: Seen::default(), ones: Vec::new() };
        let (mut raw, mut codes) = (vec![0; BLOCK.min(len) * element.bytes], Vec::new());
        for start in (0..len).step_by(BLOCK) {
            codes.resize(BLOCK.min(len - start), 0);
            let raw = &mut raw[..codes.len() * element.bytes];
            source.read_exact(raw).map_err(damaged)?;
            element.classify(raw, &mut codes);
            array.check(start, &codes, raw)?;
            codes.resize(codes.len().next_multiple_of(64), 0);
            array.ones.extend(codes.as_chunks().0.iter().map(pack_ones));
        }
        // A zip member's checksum is compared when its end is read.
        if source.read(&mut [0]).map_err(damaged)? > 0 {
            return Err(damaged("an array is longer than it claims"));
        }
        Ok(array)
    }

    fn check(&mut self, start: usize, codes: &[i8], raw: &[u8]) -> Result<(), Problem> {
        // No early exit, so that the compiler vectorises it.
        let has = |wanted| codes.iter().fold(false, |found, &code| found | (code == wanted));
        let first = |wanted| codes.iter().position(|&code| code == wanted).unwrap_or(0);
        if has(OTHER) {
            let (at, element) = (first(OTHER), self.header.element);
            let (place, value) = (self.place(start + at), element.show(&raw[at * element.bytes..][..element.bytes]));
            refuse!(Invalid, "element {place} is {value}, which is not a bit; write 0 and 1, or +1 and -1");
        }
        let before = self.seen;
        self.seen = Seen { zero: before.zero || has(0), minus: before.minus || has(-1) };
        if self.seen.is_mixed() {
            let at = (if before.zero { 0 } else { first(0) }).max(if before.minus { 0 } else { first(-1) });
            refuse!(Invalid, "at element {}, {}", self.place(start + at), Seen::MIXED);
        }
        Ok(())
    }

    /// The distance between neighbours along an axis. Axes past the last have size 1.
    fn stride(&self, axis: usize) -> usize {
        let shape = self.header.shape.iter();
        if self.header.fortran_order { shape.take(axis).product() } else { shape.skip(axis + 1).product() }
    }

    fn place(&self, offset: usize) -> String {
        let index = self.header.shape.iter().enumerate().map(|(axis, size)| offset / self.stride(axis) % size);
        tuple(&index.collect::<Vec<_>>())
    }

    fn is_one(&self, offset: usize) -> bool {
        self.ones[offset / 64] >> (offset % 64) & 1 == 1
    }

    /// From 1 to 64 elements in the file's order.
    fn run(&self, offset: usize, len: usize) -> u64 {
        let next = self.ones.get(offset / 64 + 1).copied().unwrap_or(0);
        ((u128::from(next) << 64 | u128::from(self.ones[offset / 64])) >> (offset % 64)) as u64 & u64::MAX >> (64 - len)
    }

    /// The array as `rows` challenges of `bits` bits.
    pub fn into_challenges(self, [rows, bits]: [usize; 2], values: Values) -> puf_core::Result<Challenges> {
        let width = bits.div_ceil(64);
        if !self.header.fortran_order && bits == 64 * width {
            return values.challenges(bits, self.ones);
        }
        let mut words = vec![0; rows * width];
        for (block, out) in words.chunks_mut(64 * width).enumerate() {
            for word in 0..width {
                let (row, bit) = (64 * block, 64 * word);
                let (tile_rows, tile_bits) = ((rows - row).min(64), (bits - bit).min(64));
                let mut tile = [0; 64];
                if self.header.fortran_order {
                    (0..tile_bits).for_each(|i| tile[i] = self.run((bit + i) * rows + row, tile_rows));
                    transpose(&mut tile);
                } else {
                    (0..tile_rows).for_each(|i| tile[i] = self.run((row + i) * bits + bit, tile_bits));
                }
                out.chunks_exact_mut(width).zip(tile).for_each(|(out, packed)| out[word] = packed);
            }
        }
        values.challenges(bits, words)
    }

    /// The array as `repeats` readings of `width` response bits for each of `rows` challenges.
    pub fn into_responses(self, [rows, width, repeats]: [usize; 3], values: Values) -> puf_core::Result<Responses> {
        let [by_row, by_bit, by_repeat] = [0, 1, 2].map(|axis| self.stride(axis));
        let inverted = values == Values::PlusMinus;
        let reading = |row, bit, repeat| self.is_one(row * by_row + bit * by_bit + repeat * by_repeat) != inverted;
        let firsts = (0..width).map(|bit| pack((0..rows).map(|row| reading(row, bit, 0)))).collect();
        if repeats == 1 {
            return Responses::from_columns(firsts);
        }
        let count = |row, bit| (0..repeats).map(|repeat| u32::from(reading(row, bit, repeat))).sum();
        let ones = (0..width).map(|bit| (0..rows).map(|row| count(row, bit)).collect()).collect();
        Responses::from_counts(Counts { trials: vec![repeats as u32; rows], ones }, firsts)
    }
}

/// Marks the codes that are 1, among 0, 1 and -1.
fn pack_ones(codes: &[i8; 64]) -> u64 {
    let eights: [u64; 8] = bytemuck::cast(*codes);
    // The product gathers the lowest bit of each byte into the top byte.
    let gather =
        |eight: u64| ((eight & !(eight >> 1) & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    u64::from_le_bytes(eights.map(gather))
}

/// Transposes 64 × 64 bits by swapping ever smaller off-diagonal blocks.
fn transpose(tile: &mut [u64; 64]) {
    for size in [32, 16, 8, 4, 2, 1] {
        let low = u64::MAX / ((1 << size) + 1);
        for pair in tile.chunks_exact_mut(2 * size) {
            let (upper, lower) = pair.split_at_mut(size);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let swapped = (*upper >> size ^ *lower) & low;
                *upper ^= swapped << size;
                *lower ^= swapped;
            }
        }
    }
}
