//! The features of 256 challenges, in the two layouts that the shuffles need.

use fearless_simd::{i32x16, mask32x16, mask64x8, prelude::*, u32x16, u64x8};

use super::{Lanes, Packed, TILE, VECTORS};
use crate::{Bits, Mapping, Wiring, with_simd};

/// Eight planes of nibbles, which cover 32 features of a tile.
pub(super) type Planes = [Lanes<u8>; 8];

/// The parity features of up to [`TILE`] challenges. It is scratch space: make one for each thread and refill it.
#[derive(Debug, Clone)]
pub struct Tile {
    features: usize,
    /// Bit `i` of `slabs[s].0[c]` is feature `32 * s + i` of challenge `c`.
    slabs: Vec<Lanes<u32>>,
    /// For delays. Plane `q` holds features `4 * q` to `4 * q + 3`, a nibble for each challenge. In each run of 64
    /// bytes, byte `4 * w + j` belongs to challenge `16 * j + w`, so that shifts can widen sums back into order.
    pub(super) by_challenge: Vec<Planes>,
    /// For gradients. In each run of 64 challenges, a nibble holds one feature of challenges `w`, `w + 16`, `w + 32`
    /// and `w + 48`. Plane `2 * g + h` has `w = 4 * block + g` in each 16-byte block, whose byte `4 * b + p` is feature
    /// `8 * p + 4 * h + b` of the slab.
    pub(super) by_feature: Vec<Planes>,
    /// Challenges that had to be mapped, or padded to a whole tile.
    rows: Vec<u64>,
    /// What a wiring made of the challenges.
    inputs: Vec<u64>,
    /// A bit for each slab that has been negated, and for each whose planes are out of date. A loop near the start of a
    /// chain changes only the first.
    negated: u64,
    unsplit: u64,
}

impl Tile {
    /// An empty tile for challenges of `bits` bits.
    pub fn new(bits: usize) -> Self {
        let slabs = bits.div_ceil(32);
        Self {
            features: bits,
            slabs: vec![Lanes::default(); slabs.next_multiple_of(2)],
            by_challenge: vec![Planes::default(); slabs],
            by_feature: Vec::new(),
            rows: Vec::new(),
            inputs: Vec::new(),
            negated: 0,
            unsplit: 0,
        }
    }

    /// Fills the tile from packed challenges. Lanes past the last challenge hold the all-zero challenge.
    ///
    /// # Panics
    /// If `rows` holds more than [`TILE`] challenges.
    pub fn load(&mut self, rows: &[u64], mapping: Mapping) {
        with_simd!(simd => self.load_with(simd, rows, mapping))
    }

    /// Like [`Self::load`], with the inputs that `wiring` gives one of its chains. The tile has that chain's stages.
    pub fn load_wired(&mut self, rows: &[u64], mapping: Mapping, wiring: &Wiring, chain: usize) {
        let mut inputs = std::mem::take(&mut self.inputs);
        if mapping.is_identity() {
            wiring.apply(chain, rows, &mut inputs);
        } else {
            self.rows.clear();
            self.rows.extend_from_slice(rows);
            with_simd!(_ => mapping.apply_in_place(wiring.challenge_bits(), &mut self.rows));
            wiring.apply(chain, &self.rows, &mut inputs);
        }
        self.load(&inputs, Mapping::default());
        self.inputs = inputs;
    }

    /// Readies a loaded tile for [`super::Gradient::add`].
    pub fn transpose(&mut self) {
        self.by_feature.resize_with(self.by_challenge.len(), Planes::default);
        with_simd!(simd => for (slab, planes) in self.slabs.iter().zip(&mut self.by_feature) {
            split_by_feature(simd, slab, planes);
        })
    }

    /// Fills the tile with what a lower Interpose layer sees: the challenges of `upper`, which are one bit shorter,
    /// with the top bit of each lane of `inserted` put in at `position`.
    pub(crate) fn interpose(&mut self, upper: &Tile, position: usize, inserted: &Lanes<u32>) {
        // The new bit negates the features up to its position, and those after it move up by one.
        let zeros = Lanes::default();
        let source = |slab: usize| upper.slabs.get(slab).unwrap_or(&zeros);
        with_simd!(simd => for (s, (slab, planes)) in self.slabs.iter_mut().zip(&mut self.by_challenge).enumerate() {
            let negated = ((1u64 << (position + 1).saturating_sub(32 * s).min(32)) - 1) as u32;
            let (same, previous) = (source(s), source(s.wrapping_sub(1)));
            for c in 0..TILE {
                let flip = (inserted.0[c] as i32 >> 31) as u32;
                slab.0[c] = (same.0[c] ^ flip) & negated | (same.0[c] << 1 | previous.0[c] >> 31) & !negated;
            }
            split_by_challenge(simd, slab, planes);
        })
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.features
    }

    /// The challenges that have `feature` set, so that its value is -1. None has the features after the last.
    pub fn feature(&self, feature: usize) -> Packed {
        let (Some(slab), mut words) = (self.slabs.get(feature / 32), Packed::default()) else {
            return Packed::default();
        };
        with_simd!(simd => for vector in 0..VECTORS {
            let on_top: i32x16<_> = (load(simd, slab, vector) << (31 - feature as u32 % 32)).bitcast();
            words[vector / 4] |= on_top.simd_lt(0).to_bitmask() << (vector % 4 * 16);
        });
        words
    }

    /// Makes feature `i` a copy of feature `features[i]` of `source`, which is no later one, and clears the rest.
    /// It is a source for [`Self::copy_features`], and not ready for the kernel.
    pub(crate) fn gather(&mut self, source: &Tile, features: &[usize]) {
        let zeros = Lanes::default();
        let source = |slab: usize| source.slabs.get(slab).unwrap_or(&zeros);
        self.slabs.fill(zeros);
        with_simd!(_ => for (s, (slab, features)) in self.slabs.iter_mut().zip(features.chunks(32)).enumerate() {
            let mut first = 0;
            for run in features.chunk_by(|a, b| a + 1 == *b) {
                let (mask, shift) = (u32::MAX >> (32 - run.len()) << first, 32 * s + first - run[0]);
                let (same, previous) = (source(s.wrapping_sub(shift / 32)), source(s.wrapping_sub(shift / 32 + 1)));
                for c in 0..TILE {
                    slab.0[c] |= (same.0[c] << (shift % 32) | previous.0[c] >> 1 >> (31 - shift % 32)) & mask;
                }
                first += run.len();
            }
        })
    }

    /// Takes the features of a tile of the same size. [`Self::negate`] must follow.
    pub(crate) fn copy_features(&mut self, source: &Tile) {
        self.slabs.copy_from_slice(&source.slabs);
        self.unsplit = u64::MAX;
    }

    /// Undoes every [`Self::negate`] since [`Self::copy_features`] of the same `source`. Another must follow.
    pub(crate) fn restore(&mut self, source: &Tile) {
        for slab in (0..self.slabs.len()).filter(|slab| self.negated >> slab & 1 == 1) {
            self.slabs[slab] = source.slabs[slab];
        }
        self.unsplit |= std::mem::take(&mut self.negated);
    }

    /// For each of `changes`, negates those features on those challenges.
    pub(crate) fn negate<'a>(&mut self, changes: impl Iterator<Item = (&'a Bits, Packed)>) {
        with_simd!(simd => {
            for (features, challenges) in changes {
                let words = features.as_raw_slice();
                for (index, slab) in self.slabs.iter_mut().enumerate().take(2 * words.len()) {
                    let mask = (words[index / 2] >> (index % 2 * 32)) as u32;
                    if mask == 0 {
                        continue;
                    }
                    self.negated |= 1 << index;
                    self.unsplit |= 1 << index;
                    for vector in 0..VECTORS {
                        let chosen = mask32x16::from_bitmask(simd, challenges[vector / 4] >> (vector % 4 * 16));
                        let words = load(simd, slab, vector);
                        store(slab, vector, chosen.select(words ^ mask, words));
                    }
                }
            }
            for (index, (slab, planes)) in self.slabs.iter().zip(&mut self.by_challenge).enumerate() {
                if self.unsplit >> index & 1 == 1 {
                    split_by_challenge(simd, slab, planes);
                }
            }
            self.unsplit = 0;
        })
    }

    /// The 32 features of slab `slab` of one challenge.
    pub(crate) fn slab(&self, slab: usize, challenge: usize) -> u32 {
        self.slabs[slab].0[challenge]
    }

    #[inline(always)]
    fn load_with<S: Simd>(&mut self, simd: S, rows: &[u64], mapping: Mapping) {
        let mut rows = rows;
        let width = self.slabs.len() / 2;
        assert!(rows.len() <= TILE * width, "a tile holds {TILE} challenges");
        if rows.len() < TILE * width || !mapping.is_identity() {
            self.rows.clear();
            self.rows.extend_from_slice(rows);
            self.rows.resize(TILE * width, 0);
            mapping.apply_in_place(self.features, &mut self.rows);
            rows = &self.rows;
        }
        if let ([low, high], true) = (&mut self.slabs[..], cfg!(target_endian = "little")) {
            for (vector, halves) in bytemuck::cast_slice::<u64, u32>(rows).as_chunks::<32>().0.iter().enumerate() {
                let first = u32x16::from_slice(simd, &halves[..16]);
                let (even, odd) = first.deinterleave(u32x16::from_slice(simd, &halves[16..]));
                store(low, vector, even);
                store(high, vector, odd);
            }
        } else {
            for (word, [low, high]) in self.slabs.as_chunks_mut::<2>().0.iter_mut().enumerate() {
                for (c, row) in rows.chunks_exact(width).enumerate().take(TILE) {
                    (low.0[c], high.0[c]) = (row[word] as u32, (row[word] >> 32) as u32);
                }
            }
        }
        let used = &mut self.slabs[..self.by_challenge.len()];
        parity(simd, used);
        for (slab, planes) in used.iter().zip(&mut self.by_challenge) {
            split_by_challenge(simd, slab, planes);
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, slab: &Lanes<u32>, vector: usize) -> u32x16<S> {
    u32x16::load_array_ref(simd, &slab.0.as_chunks().0[vector])
}

#[inline(always)]
fn store<S: Simd>(slab: &mut Lanes<u32>, vector: usize, words: u32x16<S>) {
    words.store_array(&mut slab.0.as_chunks_mut().0[vector]);
}

/// Replaces each bit by the XOR of itself and all later bits.
#[inline(always)]
fn parity<S: Simd>(simd: S, slabs: &mut [Lanes<u32>]) {
    for s in (0..slabs.len()).rev() {
        let Some((slab, later)) = slabs[s..].split_first_mut() else { return };
        for vector in 0..VECTORS {
            let mut x = load(simd, slab, vector);
            if let Some(next) = later.first() {
                x ^= load(simd, next, vector) << 31;
            }
            for shift in [1u32, 2, 4, 8, 16] {
                x ^= x >> shift;
            }
            store(slab, vector, x);
        }
    }
}

/// Exchanges the bits of `b` under `mask` with the bits of `a` that lie `shift` places higher.
#[inline(always)]
fn exchange<S: Simd>(a: u32x16<S>, b: u32x16<S>, shift: u32, mask: u32) -> (u32x16<S>, u32x16<S>) {
    if shift == 16 {
        // Written so, it compiles to shifts and blends.
        return (a & mask | b << shift, a >> shift | b & !mask);
    }
    let differing = ((a >> shift) ^ b) & mask;
    (a ^ (differing << shift), b ^ differing)
}

/// Transposes 4×4 matrices whose rows are the four vectors of `run` and whose entries are `size` bits wide.
#[inline(always)]
fn transpose_fields<S: Simd>(simd: S, slab: &Lanes<u32>, run: usize, size: u32, masks: [u32; 2]) -> [u32x16<S>; 4] {
    let (a, c) = exchange(load(simd, slab, 4 * run), load(simd, slab, 4 * run + 2), 2 * size, masks[0]);
    let (b, d) = exchange(load(simd, slab, 4 * run + 1), load(simd, slab, 4 * run + 3), 2 * size, masks[0]);
    let ((a, b), (c, d)) = (exchange(a, b, size, masks[1]), exchange(c, d, size, masks[1]));
    [a, b, c, d]
}

/// The same for the four words of each 16-byte block.
#[inline(always)]
fn transpose_words<S: Simd>([a, b, c, d]: [u32x16<S>; 4]) -> [u32x16<S>; 4] {
    #[inline(always)]
    fn exchange_words<S: Simd>(a: u32x16<S>, b: u32x16<S>) -> (u64x8<S>, u64x8<S>) {
        let (up, down): (u32x16<S>, u32x16<S>) =
            ((b.bitcast::<u64x8<S>>() << 32).bitcast(), (a.bitcast::<u64x8<S>>() >> 32).bitcast());
        let even = mask32x16::from_bitmask(a.simd, 0x5555);
        (even.select(a, up).bitcast(), even.select(down, b).bitcast())
    }
    #[inline(always)]
    fn exchange_halves<S: Simd>(a: u64x8<S>, b: u64x8<S>) -> (u32x16<S>, u32x16<S>) {
        let (middle, even) = (a.slide_within_blocks::<1>(b), mask64x8::from_bitmask(a.simd, 0x55));
        (even.select(a, middle).bitcast(), even.select(middle, b).bitcast())
    }
    let ((a, b), (c, d)) = (exchange_words(a, b), exchange_words(c, d));
    let ((a, c), (b, d)) = (exchange_halves(a, c), exchange_halves(b, d));
    [a, b, c, d]
}

#[inline(always)]
fn store_nibbles<S: Simd>(vectors: [u32x16<S>; 4], planes: &mut Planes, run: usize) {
    for i in 0..4 {
        let (low, high) = (vectors[i] & 0x0F0F_0F0F, (vectors[i] >> 4) & 0x0F0F_0F0F);
        low.to_bytes().store_array(&mut planes[2 * i].0.as_chunks_mut().0[run]);
        high.to_bytes().store_array(&mut planes[2 * i + 1].0.as_chunks_mut().0[run]);
    }
}

#[inline(always)]
fn split_by_challenge<S: Simd>(simd: S, slab: &Lanes<u32>, planes: &mut Planes) {
    for run in 0..TILE / 64 {
        store_nibbles(transpose_fields(simd, slab, run, 8, [0x0000_FFFF, 0x00FF_00FF]), planes, run);
    }
}

#[inline(always)]
fn split_by_feature<S: Simd>(simd: S, slab: &Lanes<u32>, planes: &mut Planes) {
    for run in 0..TILE / 64 {
        store_nibbles(transpose_words(transpose_fields(simd, slab, run, 1, [0x3333_3333, 0x5555_5555])), planes, run);
    }
}
