//! Test vectors for the AES core: blocks and faults, with what the Rust model of the core makes of them.

use rand::{Rng, SeedableRng, seq::IteratorRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{AesCore, folder::HEADER};
use crate::{
    Fault, Network, Result,
    aes::{Block, StateFault},
    faults::worst_faults,
};

/// Enough for a dozen of each kind, and a few seconds under Verilator.
pub(super) const VECTORS: usize = 53;

/// The key and plaintext of FIPS-197's Appendices B and C.1.
const FIPS_197: [[u128; 2]; 2] = [
    [0x2b7e151628aed2a6abf7158809cf4f3c, 0x3243f6a8885a308d313198a2e0370734],
    [0x000102030405060708090a0b0c0d0e0f, 0x00112233445566778899aabbccddeeff],
];

/// The rows of `vectors.mem` and `word_faults.mem`, as `harness.vh` reads them.
pub(super) struct Vectors {
    blocks: Vec<String>,
    pub word_faults: Vec<String>,
}

impl Vectors {
    /// The first five show one thing each, for a short test. The rest are random.
    pub fn new(core: &AesCore) -> Result<Self> {
        let (network, tolerates) = (core.model().network(), core.model().tolerates());
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut vectors = Self { blocks: Vec::new(), word_faults: Vec::new() };
        for number in 0..VECTORS {
            let [key, plaintext] = FIPS_197.get(number).copied().unwrap_or_else(|| rng.random()).map(u128::to_be_bytes);
            // The test bench hits the engines in turn.
            let hit = StateFault {
                round: rng.random_range(1..=10),
                byte: rng.random_range(0..16),
                copy: number % 2,
                ..StateFault::default()
            };
            let flip = StateFault { flip: rng.random_range(1..=255), ..hit };
            let clear = StateFault { clear: 1 << rng.random_range(0..8), ..hit };
            let (words, state) = match (number, rng.random_range(0..4)) {
                (0 | 1, _) => (Vec::new(), None),
                (2, _) => (worst_faults(network, rng.random(), tolerates)?, None),
                (3, _) => (worst_faults(network, rng.random(), tolerates + 1)?, None),
                (4, _) => (Vec::new(), Some(StateFault { round: 8, ..flip })),
                (_, 0) => (Vec::new(), None),
                (_, 1) => (random_faults(network, tolerates + rng.random_range(0..=1), &mut rng), None),
                (_, 2) => (Vec::new(), Some(flip)),
                _ => (Vec::new(), Some(clear)),
            };
            vectors.push(core, [key, plaintext], &words, state)?;
        }
        Ok(vectors)
    }

    fn push(&mut self, core: &AesCore, inputs: [Block; 2], words: &[Fault], state: Option<StateFault>) -> Result<()> {
        let number = self.blocks.len();
        let faulted = core.model().network().with_faults(words)?;
        let [was, now] = [core.model().network(), &faulted].map(|network| core.layout(network));
        for (layer, was, now) in [(1, was.layer1(), now.layer1()), (2, was.layer2(), now.layer2())] {
            for (row, column, change) in was.differences(&now) {
                self.word_faults.push(format!("{number:03x}_{layer}_{row:06x}_{column:04x}_{change:04x}\n"));
            }
        }

        let model = core.model().with_faults(words)?;
        let [key, plaintext] = inputs;
        let released = model.encrypt(&key, plaintext, state);
        let blocks = [key, plaintext, released.unwrap_or_default()].map(|b| format!("{:032x}", u128::from_be_bytes(b)));
        let (valid, alarm) = (u8::from(released.is_some()), u8::from(model.alarm()));
        let StateFault { round, byte, clear, flip, .. } = state.unwrap_or_default();
        self.blocks.push(format!("{}_{valid}_{alarm}_{round:x}_{byte:x}_{clear:02x}_{flip:02x}\n", blocks.join("_")));
        Ok(())
    }

    pub fn blocks_text(&self) -> String {
        let columns = "Key, plaintext, ciphertext, valid, alarm; the round, byte, cleared and flipped bits of a fault.";
        format!("{HEADER} {columns}\n{}", self.blocks.concat())
    }

    pub fn word_faults_text(&self) -> String {
        format!("{HEADER} Vector, layer, row, column, flipped bits.\n{}", self.word_faults.concat())
    }
}

/// Faults in `count` different words, each with another value than it had.
fn random_faults(network: &Network, count: usize, rng: &mut impl Rng) -> Vec<Fault> {
    let shape = network.shape();
    let hit = shape.each_parameter().zip(network.words()).choose_multiple(rng, count);
    let fault = |(parameter, &stored): (_, &i16)| {
        let value = rng.random_range(shape.word_range());
        Fault { parameter, value: if value == stored { !stored } else { value } }
    };
    hit.into_iter().map(fault).collect()
}
