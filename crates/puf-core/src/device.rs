//! A PUF with measurement noise.

use fearless_simd::{mask32x16, prelude::*, u32x16};

use crate::{
    Challenges, Counts, CrpSet, DelayPuf, Drift, Error, Margins, Puf, Responses, Result,
    circuit::simulate,
    kernel::{Packed, Precision, TILE},
    pack,
    race::{Layers, map_tiles},
    reader::{Noise, Reader, Readings},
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
    /// The bits of the temperature and of the supply, unless both are nominal.
    condition: Option<[u64; 2]>,
}

/// How a [`Device`] is read.
///
/// The noise on a reading is a function of `seed`, the challenge's index, the repeat's number and the device's
/// temperature and supply alone. So a list measured in pieces, with `first_index` set for each, equals the list measured
/// whole.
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
    ///
    /// # Errors
    /// If `sigma` is negative or not finite.
    pub fn new(puf: DelayPuf, sigma: f64) -> Result<Self> {
        Ok(Self { puf, sigma: Error::check_range("the noise", sigma, 0.0..=1e12)?, condition: None })
    }

    /// The same device, with the noise that belongs to a temperature and a supply.
    pub(crate) fn in_condition(self, Drift { celsius, supply, .. }: Drift) -> Self {
        let nominal = Drift::default();
        let is_nominal = celsius == nominal.celsius && supply == nominal.supply;
        // Adding zero turns -0 into 0.
        Self { condition: (!is_nominal).then(|| [celsius, supply].map(|value| (value + 0.0).to_bits())), ..self }
    }

    /// The seed of a measurement's noise. Readings in two conditions are taken at two times, so they share no noise.
    fn noise_seed(&self, how: Measurement) -> u64 {
        match self.condition {
            None => how.seed,
            Some([celsius, supply]) => seed::derive(how.seed, &[seed::label("ambient"), celsius, supply]),
        }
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
    ///
    /// # Errors
    /// If the challenges have another length, or the number of repeats is out of range.
    pub fn measure(&self, challenges: &Challenges, how: Measurement) -> Result<CrpSet> {
        self.check(challenges)?;
        Error::check_range("the number of repeats", how.repeats, 1..=MAX_REPEATS)?;
        let responses = match (self.sigma == 0.0, how.repeats, how.chains) {
            (true, 1, false) => self.puf.eval(challenges)?,
            (true, 1, true) => self.puf.chain_responses(challenges)?,
            _ => self.read(challenges, how)?.with_final_bit(self.puf.final_bit().filter(|_| how.chains))?,
        };
        CrpSet::new(challenges.clone(), responses)
    }

    fn read(&self, challenges: &Challenges, how: Measurement) -> Result<Responses> {
        let (design, noise) = (self.puf.design(), Noise { seed: self.noise_seed(how), sigma: self.sigma });
        let columns = self.puf.response_bits() + if how.chains { design.chains() } else { 0 };
        if let Some(simulation) = self.puf.simulation(Precision::Fine) {
            return Self::tally(challenges, how, columns, || simulate::Reader::new(&simulation, &noise));
        }
        let layers = Layers::new(&self.puf, Precision::Fine);
        Self::tally(challenges, how, columns, || Reader::new(&layers, design, &noise))
    }

    fn tally<'a, R: Readings<'a>>(
        challenges: &'a Challenges,
        how: Measurement,
        columns: usize,
        reader: impl Fn() -> R + Sync,
    ) -> Result<Responses> {
        let len = challenges.len();
        let index = |row: usize| how.first_index.wrapping_add(row as u64);
        if how.repeats == 1 {
            let words = map_tiles(challenges, columns, reader, |reader, rows, row, out| {
                reader.load(rows, index(row));
                reader.read(0, out);
            });
            return Responses::from_columns(words.into_iter().map(|words| from_words(words, len)).collect());
        }
        // The counts are held twice while they are sorted into columns.
        crate::memory::check_room::<u32>(len.saturating_mul(2 * columns))?;
        // Each count carries the first reading in its top bit, to break ties with.
        let scratch = || (reader(), vec![Packed::default(); columns]);
        let mut ones = map_tiles(challenges, columns, scratch, |(reader, bits), rows, row, out| {
            reader.load(rows, index(row));
            for repeat in 0..how.repeats {
                reader.read(repeat, bits);
                let step = if repeat == 0 { 1 << 31 | 1 } else { 1 };
                out.iter_mut().zip(&*bits).for_each(|(counts, bits)| add_where(counts, bits, step));
            }
        });
        ones.iter_mut().for_each(|counts| counts.truncate(len));
        let firsts = ones.iter().map(|counts| pack(counts.iter().map(|count| count >> 31 == 1))).collect();
        ones.iter_mut().flatten().for_each(|count| *count &= u32::MAX >> 1);
        Responses::from_counts(Counts { trials: crate::memory::filled(how.repeats, len), ones }, firsts)
    }
}

/// Adds `step` to the count of each challenge whose bit is set.
fn add_where(counts: &mut [u32; TILE], bits: &Packed, step: u32) {
    with_simd!(simd => for (vector, counts) in counts.as_chunks_mut().0.iter_mut().enumerate() {
        let is_set = mask32x16::from_bitmask(simd, bits[vector / 4] >> (vector % 4 * 16));
        let before = u32x16::load_array_ref(simd, counts);
        is_set.select(before + step, before).store_array(counts);
    })
}

impl Puf for Device {
    fn challenge_bits(&self) -> usize {
        self.puf.challenge_bits()
    }

    fn eval(&self, challenges: &Challenges) -> Result<Responses> {
        self.puf.eval(challenges)
    }

    fn margins(&self, challenges: &Challenges) -> Result<Option<Margins>> {
        self.puf.margins(challenges)
    }
}
