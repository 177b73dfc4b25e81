//! A PUF with measurement noise.

use crate::{
    Challenges, Counts, CrpSet, DelayPuf, Drift, Error, Margins, Puf, Responses, Result,
    kernel::{Precision, TILE},
    pack,
    race::{Circuit, sign_words},
    reader::{Noise, Reader},
    responses::from_words,
    seed,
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
        let (circuit, design, len) = (Circuit::new(&self.puf, Precision::Fine), self.puf.design(), challenges.len());
        let columns = design.outputs().len() + if how.chains { design.chains() } else { 0 };
        let noise = Noise::new(&circuit, design, self.sigma, self.noise_seed(how));
        let start = |row: usize| Reader::new(&noise, how.first_index.wrapping_add(row as u64));
        if how.repeats == 1 {
            let words = circuit.map_tiles(challenges, columns, |race, row, out| {
                for (out, bits) in out.iter_mut().rev().zip(start(row).read(race, 0).iter().rev()) {
                    *out = sign_words(bits);
                }
            });
            return Responses::from_columns(words.into_iter().map(|words| from_words(words, len)).collect());
        }
        // Each count carries the first reading in its top bit, to break ties with.
        let mut ones = circuit.map_tiles(challenges, columns, |race, row, out: &mut [[u32; TILE]]| {
            let mut reader = start(row);
            for repeat in 0..how.repeats {
                let first = u32::from(repeat == 0) << 31;
                for (out, bits) in out.iter_mut().rev().zip(reader.read(race, repeat).iter().rev()) {
                    out.iter_mut().zip(bits.0).for_each(|(count, bit)| *count += (bit >> 31) + (bit & first));
                }
            }
        });
        ones.iter_mut().for_each(|counts| counts.truncate(len));
        let firsts = ones.iter().map(|counts| pack(counts.iter().map(|count| count >> 31 == 1))).collect();
        ones.iter_mut().flatten().for_each(|count| *count &= u32::MAX >> 1);
        Responses::from_counts(Counts { trials: crate::memory::filled(how.repeats, len), ones }, firsts)
    }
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
