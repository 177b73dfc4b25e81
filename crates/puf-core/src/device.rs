//! A PUF with measurement noise.

use crate::{
    Challenges, Counts, CrpSet, DelayPuf, Error, Puf, Responses, Result,
    kernel::{Lanes, Precision, TILE},
    pack,
    race::{Circuit, Race, sign_words},
    responses::from_words,
    seed, with_simd,
};

/// The most readings of one challenge in a measurement.
pub const MAX_REPEATS: u32 = 1_000_000;

/// A simulated chip. On each reading, each chain's delay difference gets an independent normal term.
///
/// As a [`Puf`], a device gives its noise-free response.
#[derive(Debug, Clone, PartialEq)]
pub struct Device {
    puf: DelayPuf,
    sigma: f64,
}

/// How a [`Device`] is read.
///
/// The noise on a reading is a function of `seed`, the challenge's index and the repeat's number alone. So a list
/// measured in pieces, with `first_index` set for each, equals the list measured whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Measurement {
    /// The seed of the noise.
    pub seed: u64,
    /// Readings of each challenge.
    pub repeats: u32,
    /// The index of the first challenge.
    pub first_index: u64,
    /// Whether each chain's response is kept too, before the final one.
    pub chains: bool,
}

impl Measurement {
    /// One reading of the final response to each challenge.
    pub fn once(seed: u64) -> Self {
        Self { seed, repeats: 1, first_index: 0, chains: false }
    }
}

impl Device {
    /// A device whose noise has standard deviation `sigma`, in the units of the weights.
    pub fn new(puf: DelayPuf, sigma: f64) -> Result<Self> {
        Ok(Self { puf, sigma: Error::check_range("the noise", sigma, 0.0..=1e12)? })
    }

    /// The device without its noise.
    pub fn puf(&self) -> &DelayPuf {
        &self.puf
    }

    /// The standard deviation of the noise on each chain.
    pub fn sigma(&self) -> f64 {
        self.sigma
    }

    /// Reads the device. Repeated readings are kept as counts and as their majority vote.
    pub fn measure(&self, challenges: &Challenges, how: Measurement) -> Result<CrpSet> {
        self.check(challenges)?;
        Error::check_range("the number of repeats", how.repeats, 1..=MAX_REPEATS)?;
        let chains = self.puf.design().chains();
        let responses = match (self.sigma == 0.0, how.repeats, how.chains) {
            (true, 1, false) => self.puf.eval(challenges)?,
            (true, 1, true) => self.puf.chain_responses(challenges)?,
            _ => self.read(challenges, how)?.with_final_bit(how.chains.then_some(chains))?,
        };
        CrpSet::new(challenges.clone(), responses)
    }

    fn read(&self, challenges: &Challenges, how: Measurement) -> Result<Responses> {
        let (circuit, design, len) = (Circuit::new(&self.puf, Precision::Fine), self.puf.design(), challenges.len());
        let columns = if how.chains { design.chains() + 1 } else { 1 };
        let per_sigma: Vec<f32> = circuit.units().map(|unit| (unit / self.sigma).min(1e30) as f32).collect();
        let start = |race: &mut Race<'_>, row: usize| {
            Reader::new(race, design.upper_chains(), &per_sigma, how.seed, how.first_index.wrapping_add(row as u64))
        };
        if how.repeats == 1 {
            let words = circuit.map_tiles(challenges, columns, |race, row, out| {
                for (out, bits) in out.iter_mut().rev().zip(start(race, row).read(0).iter().rev()) {
                    *out = sign_words(bits);
                }
            });
            return Responses::from_columns(words.into_iter().map(|words| from_words(words, len)).collect());
        }
        // Each count carries the first reading in its top bit, to break ties with.
        let mut ones = circuit.map_tiles(challenges, columns, |race, row, out: &mut [[u32; TILE]]| {
            let mut reader = start(race, row);
            for repeat in 0..how.repeats {
                let first = u32::from(repeat == 0) << 31;
                for (out, bits) in out.iter_mut().rev().zip(reader.read(repeat).iter().rev()) {
                    out.iter_mut().zip(bits.0).for_each(|(count, bit)| *count += (bit >> 31) + (bit & first));
                }
            }
        });
        ones.iter_mut().for_each(|counts| counts.truncate(len));
        let firsts = ones.iter().map(|counts| pack(counts.iter().map(|count| count >> 31 == 1))).collect();
        ones.iter_mut().flatten().for_each(|count| *count &= u32::MAX >> 1);
        Responses::from_counts(Counts { trials: vec![how.repeats; len], ones }, firsts)
    }
}

impl Puf for Device {
    fn challenge_bits(&self) -> usize {
        self.puf.challenge_bits()
    }

    fn eval(&self, challenges: &Challenges) -> Result<Responses> {
        self.puf.eval(challenges)
    }
}

/// Draws readings of one tile. It needs no normal variates: each chain's chance of a 1 is worked out once, and a
/// reading compares it with a uniform number.
struct Reader {
    seed: u64,
    upper: usize,
    /// Each chain's chance of a 1; then the lower chains again, for an interposed 1 in place of a 0.
    chances: Vec<Lanes>,
    /// A hash of each challenge's index, in two halves.
    keys: [Lanes<u32>; 2],
    /// Each chain's reading and then the final one, in the top bit.
    bits: Vec<Lanes<u32>>,
}

impl Reader {
    fn new(race: &mut Race<'_>, upper: usize, per_sigma: &[f32], seed: u64, first_index: u64) -> Self {
        race.run_first_layer();
        race.run_lower_layer(Some(false));
        let mut chances = Vec::with_capacity(2 * per_sigma.len());
        chances.extend_from_slice(&race.delays);
        if upper > 0 {
            race.run_lower_layer(Some(true));
            chances.extend_from_slice(&race.delays[upper..]);
        }
        let mut keys = [Lanes::default(); 2];
        with_simd!(_ => {
            for (delays, per_sigma) in chances.iter_mut().zip(per_sigma.iter().chain(&per_sigma[upper..])) {
                for delay in &mut delays.0 {
                    *delay = normal_tail(*delay * per_sigma);
                }
            }
            for c in 0..TILE {
                let key = seed::derive(seed, &[seed::label("noise"), first_index.wrapping_add(c as u64)]);
                (keys[0].0[c], keys[1].0[c]) = (key as u32, (key >> 32) as u32);
            }
        });
        Self { seed, upper, chances, keys, bits: vec![Lanes::default(); per_sigma.len() + 1] }
    }

    fn read(&mut self, repeat: u32) -> &[Lanes<u32>] {
        let (chains, [low, high]) = (self.bits.len() - 1, &self.keys);
        let (mut interposed, mut response) = (Lanes::<u32>::default(), Lanes::<u32>::default());
        with_simd!(_ => for chain in 0..chains {
            if chain == self.upper {
                interposed = std::mem::take(&mut response);
            }
            let stream = seed::derive(self.seed, &[seed::label("reading"), repeat.into(), chain as u64]);
            let other = if self.upper > 0 && chain >= self.upper { chain + chains - self.upper } else { chain };
            let (if_zero, if_one, bits) = (&self.chances[chain], &self.chances[other], &mut self.bits[chain]);
            for c in 0..TILE {
                let (if_zero, if_one) = (if_zero.0[c], if_one.0[c]);
                let chance = if interposed.0[c] == 0 { if_zero } else { if_one };
                bits.0[c] = u32::from(uniform(low.0[c] ^ stream as u32, high.0[c] ^ (stream >> 32) as u32) < chance) << 31;
                response.0[c] ^= bits.0[c];
            }
        });
        self.bits[chains] = response;
        &self.bits
    }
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
fn normal_tail(z: f32) -> f32 {
    let x = z.abs().min(8.0);
    let terms = [4.889_06e-5, 3.800_36e-5, 3.277_626_3e-3, 2.114_100_6e-2, 4.986_734_7e-2, 1.0];
    let base = terms.iter().fold(5.383e-6, |sum, term| sum * x + term);
    let tail = 0.5 / (0..4).fold(base, |power: f32, _| power * power);
    if z.is_sign_negative() { 1.0 - tail } else { tail }
}
