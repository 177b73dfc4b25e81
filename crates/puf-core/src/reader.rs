//! Noisy readings of a tile of challenges.
//!
//! They need no normal variates: each arbiter's chance of a 1 is worked out from its delay, and a reading compares it
//! with a uniform number.

use fearless_simd::prelude::*;

use crate::{
    Design,
    kernel::{Lanes, Packed, TILE, VECTORS},
    race::{Layers, Race},
    seed, with_simd,
};

/// The noise of one measurement.
pub(crate) struct Noise {
    pub seed: u64,
    pub sigma: f64,
}

/// One thread's way to read a device, tile by tile.
pub(crate) trait Readings<'a> {
    /// Takes the challenges of a tile, and the index of the first.
    fn load(&mut self, rows: &'a [u64], first_index: u64);

    /// Fills `columns` with the last few of: each chain's reading, and then each response bit. Repeats count up from 0.
    fn read(&mut self, repeat: u32, columns: &mut [Packed]);
}

/// The random numbers of one tile.
pub(crate) struct TileNoise<'a> {
    noise: &'a Noise,
    /// A hash of each challenge's index, in two halves.
    keys: [Lanes<u32>; 2],
}

impl<'a> TileNoise<'a> {
    pub fn new(noise: &'a Noise) -> Self {
        Self { noise, keys: Default::default() }
    }

    pub fn load(&mut self, first_index: u64) {
        let Self { noise, keys: [low, high] } = self;
        with_simd!(_ => for c in 0..TILE {
            let key = seed::derive(noise.seed, &[seed::label("noise"), first_index.wrapping_add(c as u64)]);
            (low.0[c], high.0[c]) = (key as u32, (key >> 32) as u32);
        });
    }

    /// Replaces each delay, of which 1 is truly `unit`, by the chance that a `share` of the noise's variance makes it
    /// negative.
    pub fn to_chances(&self, delays: &mut Lanes, unit: f64, share: f32) {
        let per_sigma = (unit / (self.noise.sigma * f64::from(share.sqrt()))).min(1e30) as f32;
        with_simd!(_ => for delay in &mut delays.0 {
            *delay = normal_tail(*delay * per_sigma);
        });
    }

    /// The uniform numbers of one arbiter in one reading. A chain's last arbiter has the key 0.
    pub fn draw(&self, repeat: u32, chain: usize, key: u16) -> Lanes {
        let path = [seed::label("reading"), repeat.into(), chain as u64 | u64::from(key) << 32];
        let stream = seed::derive(self.noise.seed, &path);
        let ([low, high], mut draws) = (&self.keys, Lanes::default());
        with_simd!(_ => for (c, draw) in draws.0.iter_mut().enumerate() {
            *draw = uniform(low.0[c] ^ stream as u32, high.0[c] ^ (stream >> 32) as u32);
        });
        draws
    }
}

/// Where each draw is below its chance.
pub(crate) fn below(draws: &Lanes, chances: &Lanes) -> Packed {
    let mut words = Packed::default();
    with_simd!(simd => for vector in 0..VECTORS {
        words[vector / 4] |= draws.get(simd, vector).simd_lt(chances.get(simd, vector)).to_bitmask() << (vector % 4 * 16);
    });
    words
}

/// Draws readings of [`Layers`]. Their chains are run once, however many the repeats.
pub(crate) struct Reader<'a> {
    race: Race<'a>,
    noise: TileNoise<'a>,
    units: Vec<f64>,
    upper: usize,
    outputs: Vec<Vec<usize>>,
    /// Each chain's chance of a 1; then the lower chains again, for an interposed 1 in place of a 0.
    chances: Vec<Lanes>,
    /// Each chain's reading and then each response bit.
    bits: Vec<Packed>,
}

impl<'a> Reader<'a> {
    pub fn new(layers: &'a Layers, design: Design, noise: &'a Noise) -> Self {
        Self {
            race: Race::new(layers),
            noise: TileNoise::new(noise),
            units: layers.units().collect(),
            upper: design.upper_chains(),
            outputs: design.outputs(),
            chances: Vec::new(),
            bits: Vec::new(),
        }
    }
}

impl<'a> Readings<'a> for Reader<'a> {
    fn load(&mut self, rows: &'a [u64], first_index: u64) {
        let Self { race, noise, units, upper, chances, .. } = self;
        noise.load(first_index);
        race.load(rows);
        race.run_first_layer();
        race.run_lower_layer(Some(false));
        chances.clone_from(&race.delays);
        if *upper > 0 {
            race.run_lower_layer(Some(true));
            chances.extend_from_slice(&race.delays[*upper..]);
        }
        for (delays, &unit) in chances.iter_mut().zip(units.iter().chain(&units[*upper..])) {
            noise.to_chances(delays, unit, 1.0);
        }
    }

    fn read(&mut self, repeat: u32, columns: &mut [Packed]) {
        let Self { noise, units, upper, outputs, chances, bits, .. } = self;
        let (chains, upper) = (units.len(), *upper);
        bits.clear();
        for chain in 0..chains {
            let draws = noise.draw(repeat, chain, 0);
            let mut reading = below(&draws, &chances[chain]);
            if upper > 0 && chain >= upper {
                let interposed = xor_of(bits, 0..upper);
                let if_one = below(&draws, &chances[chain + chains - upper]);
                reading = std::array::from_fn(|i| !interposed[i] & reading[i] | interposed[i] & if_one[i]);
            }
            bits.push(reading);
        }
        for xored in outputs {
            bits.push(xor_of(bits, xored.iter().copied()));
        }
        columns.copy_from_slice(&bits[bits.len() - columns.len()..]);
    }
}

pub(crate) fn xor_of(bits: &[Packed], chains: impl Iterator<Item = usize>) -> Packed {
    chains.fold(Packed::default(), |sum, chain| std::array::from_fn(|word| sum[word] ^ bits[chain][word]))
}

/// A hash of two words, strictly between 0 and 1.
#[inline(always)]
fn uniform(a: u32, b: u32) -> f32 {
    let x = (a ^ a >> 16).wrapping_mul(0x7FEB_352D);
    let x = (x ^ x >> 15).wrapping_add(b).wrapping_mul(0x846C_A68B);
    let x = (x ^ x >> 16).wrapping_mul(0x9E37_79B1);
    ((x >> 9) as i32 as f32 + 0.5) / (1 << 23) as f32
}

/// The chance that a standard normal variable exceeds `z`, to about 1e-6 (Abramowitz and Stegun, 26.2.19).
#[inline(always)]
pub(crate) fn normal_tail(z: f32) -> f32 {
    let x = z.abs().min(8.0);
    let terms = [4.889_06e-5, 3.800_36e-5, 3.277_626_3e-3, 2.114_100_6e-2, 4.986_734_7e-2, 1.0];
    let base = terms.iter().fold(5.383e-6, |sum, term| sum * x + term);
    let tail = 0.5 / (0..4).fold(base, |power: f32, _| power * power);
    if z.is_sign_negative() { 1.0 - tail } else { tail }
}
