//! An array of bits, packed as it streams in.

use std::{io::Read, ops::Range};

use fearless_simd::{dispatch, i8x64, prelude::*};
use puf_core::{Challenges, Counts, Error, MAX_RESPONSE_BITS, MAX_STAGES, Responses, pack, simd, transpose};

use super::{Header, Kind, element::OTHER};
use crate::{
    Problem, Remedy, Result, Setting, Values,
    derive::run,
    error::{damaged, excerpt, grow, refuse},
    values::Seen,
};

/// Elements read at a time; a multiple of 64.
const BLOCK: usize = 1 << 15;

#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub len: usize,
    pub stride: usize,
}

/// An array as rows of bits, each of them read some times.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub rows: Axis,
    pub columns: Axis,
    pub repeats: Axis,
    pub transposed: bool,
}

impl View {
    pub fn offset(self, row: usize, column: usize, repeat: usize) -> usize {
        row * self.rows.stride + column * self.columns.stride + repeat * self.repeats.stride
    }
}

pub(super) struct Array {
    pub seen: Seen,
    /// "The element is 1", in the file's order.
    pub ones: Vec<u64>,
}

impl Array {
    /// Reads the data of an array, or tells why it is not bits. Memory grows with the data that arrives, never with
    /// what is claimed.
    pub fn read(source: &mut dyn Read, header: &Header) -> Result<Result<Self, Problem>, Problem> {
        let (element, len) = (header.element, header.len());
        let mut array = Self { seen: Seen::default(), ones: Vec::new() };
        let (mut raw, mut codes) = (vec![0; BLOCK.min(len) * element.bytes], Vec::new());
        for start in (0..len).step_by(BLOCK) {
            codes.resize(BLOCK.min(len - start), 0);
            let raw = &mut raw[..codes.len() * element.bytes];
            source.read_exact(raw).map_err(damaged)?;
            dispatch!(simd::level(), _simd => element.classify(raw, &mut codes));
            if let Err(why) = array.check(header, start, &codes, raw) {
                return Ok(Err(why));
            }
            codes.resize(codes.len().next_multiple_of(64), 0);
            grow(&mut array.ones, BLOCK / 64)?;
            dispatch!(simd::level(), simd => for codes in codes.chunks_exact(64) {
                array.ones.push(i8x64::from_slice(simd, codes).simd_eq(1).to_bitmask());
            });
        }
        // A zip member's checksum is compared when its end is read.
        if source.read(&mut [0]).map_err(damaged)? > 0 {
            return Err(damaged("an array is longer than it claims"));
        }
        Ok(Ok(array))
    }

    fn check(&mut self, header: &Header, start: usize, codes: &[i8], raw: &[u8]) -> Result<(), Problem> {
        // No early exit, so that the compiler vectorises it.
        let has = |wanted| codes.iter().fold(false, |found, &code| found | (code == wanted));
        let first = |wanted| codes.iter().position(|&code| code == wanted).unwrap_or(0);
        if has(OTHER) {
            let (at, element, mut value) = (first(OTHER), header.element, Vec::new());
            element.spell(&raw[at * element.bytes..][..element.bytes], &mut value);
            let (place, value) = (header.place(start + at), excerpt(&value));
            if element.kind == Kind::Complex {
                refuse!(Invalid, "element {place} is complex; save the magnitudes, or the two parts, as real values");
            }
            let mut remedies = vec![Remedy::give(Setting::Real).when("the responses are real values")];
            if value.parse::<f64>().is_ok_and(|value| value.abs() < 1.0) {
                remedies.push(Remedy::give(Setting::MeanOf).when("each response is the mean of N readings"));
            }
            remedies.retain(|_| value.parse().is_ok_and(f64::is_finite));
            let cause = format!("element {place} is {value}, which is not a bit; write 0 and 1, or +1 and -1");
            return Err(Problem::Invalid(cause).with(remedies));
        }
        let before = self.seen;
        self.seen = Seen { zero: before.zero || has(0), minus: before.minus || has(-1) };
        if self.seen.is_mixed() {
            let at = (if before.zero { 0 } else { first(0) }).max(if before.minus { 0 } else { first(-1) });
            refuse!(Invalid, "at element {}, {}", header.place(start + at), Seen::MIXED);
        }
        Ok(())
    }

    fn is_one(&self, offset: usize) -> bool {
        self.ones[offset / 64] >> (offset % 64) & 1 == 1
    }

    pub fn is_all_one(&self, view: View, column: usize) -> bool {
        (0..view.rows.len).all(|row| self.is_one(view.offset(row, column, 0)))
    }

    /// The first `bits` columns as challenges.
    pub fn into_challenges(self, view: View, bits: usize, values: Values) -> puf_core::Result<Challenges> {
        let width = Error::check_range("the number of challenge bits", bits, 1..=MAX_STAGES + 1)?.div_ceil(64);
        let (rows, by_rows) = (view.rows.len, view.columns.stride == 1 || bits == 1);
        if by_rows && bits == 64 * width && bits == view.columns.len {
            return values.challenges(bits, self.ones);
        }
        let mut words = puf_core::memory::try_zeros(rows * width)?;
        for (block, out) in words.chunks_mut(64 * width).enumerate() {
            for word in 0..width {
                let (row, bit) = (64 * block, 64 * word);
                let (tile_rows, tile_bits) = ((rows - row).min(64), (bits - bit).min(64));
                let mut tile = [0; 64];
                if by_rows {
                    (0..tile_rows).for_each(|i| tile[i] = run(&self.ones, view.offset(row + i, bit, 0), tile_bits));
                } else {
                    (0..tile_bits).for_each(|i| tile[i] = run(&self.ones, view.offset(row, bit + i, 0), tile_rows));
                    transpose(&mut tile);
                }
                out.chunks_exact_mut(width).zip(tile).for_each(|(out, packed)| out[word] = packed);
            }
        }
        values.challenges(bits, words)
    }

    /// Some columns as response bits.
    pub fn responses(&self, view: View, columns: Range<usize>, values: Values) -> puf_core::Result<Responses> {
        Error::check_range("the number of response bits", columns.len(), 1..=MAX_RESPONSE_BITS)?;
        let repeats = Error::check_range("the number of repeats", view.repeats.len, 1..=u32::MAX as usize)?;
        let (rows, inverted) = (view.rows.len, values == Values::PlusMinus);
        let reading = |row, bit, repeat| self.is_one(view.offset(row, bit, repeat)) != inverted;
        let first = |bit| {
            if view.rows.stride != 1 {
                return pack((0..rows).map(|row| reading(row, bit, 0)));
            }
            let word = |row| run(&self.ones, view.offset(row, bit, 0), (rows - row).min(64));
            values.column((0..rows).step_by(64).map(word).collect(), rows)
        };
        let firsts = columns.clone().map(first).collect();
        if repeats == 1 {
            return Responses::from_columns(firsts);
        }
        let count = |row, bit| (0..repeats).map(|repeat| u32::from(reading(row, bit, repeat))).sum();
        let ones = columns.map(|bit| (0..rows).map(|row| count(row, bit)).collect()).collect();
        Responses::from_counts(Counts { trials: vec![repeats as u32; rows], ones }, firsts)
    }
}
