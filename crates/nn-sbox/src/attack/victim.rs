//! The simulated AES under attack, and the lasting faults that are put into it.
//!
//! Stored words do not change while an attack runs, so each S-box is evaluated once for each input and then looked up.

use std::array::from_fn;

use rand::{Rng, seq::SliceRandom};

use super::{Experiment, Target};
use crate::{
    ByteMap, Network, Result, Table,
    aes::{Aes128, Block, CoreModel, Lookup, SLOTS, StateFault, rounds::LAST_ROUND},
    baseline::{Baseline, Scheme},
    build::{build, least_hidden},
    faults::{Space, certify, worst_faults},
};

/// An AES with its key, and with any faults in its stored words.
pub(super) struct Victim {
    cipher: Cipher,
    /// The bad words that its S-box is sure to withstand.
    pub tolerates: usize,
}

enum Cipher {
    Lookup(Box<Lookup>),
    Networks(Box<Aes128<Table>>),
    Core(CoreModel, Block),
}

impl Victim {
    /// Builds the target of `experiment`, and puts `faults` faults into its stored words.
    pub fn new(experiment: &Experiment, key: &Block, faults: usize, rng: &mut impl Rng) -> Result<Self> {
        let hidden = experiment.hidden.unwrap_or_else(|| least_hidden(&Table::aes()));
        let baseline = |scheme| Baseline::new(&Table::aes(), scheme, experiment.tolerance.unwrap_or(1));
        match experiment.target {
            Target::Table => Ok(Self::lookup(baseline(Scheme::Plain)?, key, faults, rng)),
            Target::Copies => Ok(Self::lookup(baseline(Scheme::Copies)?, key, faults, rng)),
            Target::Coded => Ok(Self::lookup(baseline(Scheme::Coded)?, key, faults, rng)),
            Target::Network | Target::Voted => {
                let sound = Aes128::with_hidden(key, hidden)?;
                let tolerates = certify(&sound.networks()[0], Space::Word).tolerates();
                let mut cipher = tabulate(sound.networks(), faults, rng.random())?;
                if experiment.target == Target::Network {
                    cipher = cipher.with_unprotected_state();
                }
                Ok(Self { cipher: Cipher::Networks(Box::new(cipher)), tolerates })
            }
            Target::Core => {
                let sound = CoreModel::new(&build(&Table::aes(), hidden)?)?;
                let core = sound.with_faults(&worst_faults(sound.network(), rng.random(), faults)?)?;
                Ok(Self { tolerates: core.tolerates(), cipher: Cipher::Core(core, *key) })
            }
        }
    }

    /// Spends the faults on one random entry after another, as many on each as it takes to change it.
    fn lookup(mut baseline: Baseline, key: &Block, mut faults: usize, rng: &mut impl Rng) -> Self {
        let mut inputs: Vec<u8> = (0..=255).collect();
        inputs.shuffle(rng);
        for input in inputs {
            // A tied vote gives 0, so the error includes a bit that is 1.
            let output = baseline.apply(input);
            let error = rng.random_range(1..=255) | output & output.wrapping_neg();
            for word in baseline.weakest_words(input).into_iter().take(faults) {
                baseline.words_mut()[word] ^= error;
                faults -= 1;
            }
        }
        let lookup = Lookup::new(from_fn(|x| baseline.apply(x as u8)), key);
        Self { cipher: Cipher::Lookup(Box::new(lookup)), tolerates: baseline.tolerates() }
    }

    /// The ciphertext, unless it is withheld.
    pub fn encrypt(&self, block: Block, fault: Option<StateFault>) -> Option<Block> {
        match &self.cipher {
            Cipher::Lookup(lookup) => Some(lookup.encrypt(block, fault)),
            Cipher::Networks(networks) => Some(networks.encrypt_under(block, fault)),
            Cipher::Core(core, key) => core.encrypt(key, block, fault),
        }
    }

    /// Whether it reports a bad stored word.
    pub fn alarm(&self) -> bool {
        matches!(&self.cipher, Cipher::Core(core, _) if core.alarm())
    }
}

/// The cipher of these networks, once each of the last round's has the worst `faults` faults in favour of `rival`.
fn tabulate(networks: &[Network; SLOTS], faults: usize, rival: u8) -> Result<Aes128<Table>> {
    let mut tables = networks.each_ref().map(Network::table);
    for slot in LAST_ROUND - 16..LAST_ROUND {
        tables[slot] = networks[slot].with_faults(&worst_faults(&networks[slot], rival, faults)?)?.table();
    }
    Ok(Aes128::from_networks(tables))
}
