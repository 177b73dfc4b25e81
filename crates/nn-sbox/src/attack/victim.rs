//! The simulated AES under attack, and the lasting faults that are put into it.
//!
//! Stored words do not change while an attack runs, so each S-box is evaluated once for each input and then looked up.

use std::array::from_fn;

use rand::{Rng, seq::SliceRandom};

use super::{Experiment, Target};
use crate::{
    ByteMap, Network, Result, Table,
    aes::{Aes128, Block, CoreModel, Lookup, StateFault, rounds::LAST_ROUND},
    baseline::{Baseline, Scheme},
    build::{build, least_hidden},
    faults::{Space, certify, is_commonest, worst_faults},
};

/// Just past their tolerance, 16 networks can all be made to favour only some values.
/// One of this many nearly always does.
const RIVALS_TRIED: usize = 32;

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
                let mut tables = sound.networks().each_ref().map(Network::table);
                let last = LAST_ROUND - 16..LAST_ROUND;
                // Within the tolerance, no choice of faults changes an output.
                let tries = if faults > tolerates { RIVALS_TRIED } else { 1 };
                tables[last.clone()].clone_from_slice(&favour_one_value(&sound.networks()[last], faults, tries, rng)?);
                let mut cipher = Aes128::from_networks(tables);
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

/// What the networks compute once each has `faults` faults in favour of the same random output.
///
/// It takes the first of `tries` outputs that becomes the commonest of every network, or else the last.
fn favour_one_value(networks: &[Network], faults: usize, tries: usize, rng: &mut impl Rng) -> Result<Vec<Table>> {
    let mut tables = Vec::new();
    for tries_left in (0..tries).rev() {
        let rival = rng.random();
        tables.clear();
        for network in networks {
            let table = network.with_faults(&worst_faults(network, rival, faults)?)?.table();
            if tries_left > 0 && !is_commonest(rival, &table) {
                break;
            }
            tables.push(table);
        }
        if tables.len() == networks.len() {
            break;
        }
    }
    Ok(tables)
}
