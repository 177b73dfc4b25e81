//! The AES core of [`crate::rtl`] in Rust, a round at a time.

use std::{array::from_fn, fmt};

use super::{
    Block, SBOX, StateFault,
    rounds::{diffuse, next_round_key, rotated_word},
};
use crate::{
    ByteMap, Error, Fault, Network, Result, Table,
    faults::{Space, certify},
};

/// What the Verilog AES core releases under faults in its stored words and its state.
///
/// It has the core's three checks: two copies of the state and round key that must agree, a check of each S-box
/// output, and a count of bad stored words. The core's test vectors come from this model, faults included, so its test
/// bench checks the one against the other.
#[derive(Clone)]
pub struct CoreModel {
    network: Network,
    tolerates: usize,
    bad_words: usize,
    /// What the stored words compute. They do not change during a block, so each input is inferred only once.
    outputs: Table,
}

/// One copy of what the core keeps between rounds.
#[derive(Clone, Copy, PartialEq)]
struct Engine {
    state: Block,
    round_key: Block,
}

impl CoreModel {
    /// The core around `network`, which computes `SBox(x ⊕ k)` for any `k`.
    ///
    /// # Errors
    ///
    /// If the network computes another table.
    pub fn new(network: &Network) -> Result<Self> {
        let network = without_key(network)?;
        let tolerates = certify(&network, Space::Word).tolerates();
        Ok(Self { outputs: network.table(), network, tolerates, bad_words: 0 })
    }

    /// The network that the core stores when it has no fault. It computes the S-box itself, with no key.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The most bad stored words with which the core goes on.
    pub fn tolerates(&self) -> usize {
        self.tolerates
    }

    /// The same core with these faults, and no others, in the words of [`Self::network`].
    ///
    /// # Errors
    ///
    /// If a fault names no parameter of the network, or a value that its word cannot hold.
    pub fn with_faults(&self, faults: &[Fault]) -> Result<Self> {
        let faulted = self.network.with_faults(faults)?;
        let bad_words = faulted.words().iter().zip(self.network.words()).filter(|(now, was)| now != was).count();
        Ok(Self { outputs: faulted.table(), bad_words, ..self.clone() })
    }

    /// Whether the core reports a bad stored word. That does not depend on the key or the data.
    pub fn alarm(&self) -> bool {
        self.bad_words > 0
    }

    /// Resets the core, loads `key` and encrypts `block`. It gives `None` where the core withholds the ciphertext.
    pub fn encrypt(&self, key: &Block, block: Block, fault: Option<StateFault>) -> Option<Block> {
        if self.bad_words > self.tolerates {
            return None;
        }
        let mut engines = [Engine { state: from_fn(|i| block[i] ^ key[i]), round_key: *key }; 2];
        for round in 1..=10 {
            if let Some(fault) = fault {
                let state = &mut engines[fault.copy % 2].state;
                *state = from_fn(|i| fault.disturb(16 * (round - 1) + i, state[i]));
            }
            if engines[0] != engines[1] {
                return None;
            }
            for engine in &mut engines {
                let word = self.substitute(rotated_word(&engine.round_key))?;
                engine.round_key = next_round_key(engine.round_key, word, round);
                let diffused = diffuse(self.substitute(engine.state)?, round);
                engine.state = from_fn(|i| diffused[i] ^ engine.round_key[i]);
            }
        }
        Some(engines[0].state)
    }

    /// The network's outputs, if they pass the check. The Verilog's check multiplies, and is proved equal to this one.
    fn substitute<const N: usize>(&self, inputs: [u8; N]) -> Option<[u8; N]> {
        let outputs = inputs.map(|x| self.outputs.apply(x));
        (outputs == inputs.map(|x| SBOX[usize::from(x)])).then_some(outputs)
    }
}

/// Reorders the classes of a network for `SBox(x ⊕ k)` so that it computes `SBox(x)`.
fn without_key(network: &Network) -> Result<Network> {
    let table = network.table();
    match table.name() {
        Some("aes") => {}
        Some(name) => return Err(Error::NotAes { found: format!("the {name} table") }),
        None => return Err(Error::NotAes { found: "no built-in table".into() }),
    }
    let mut renamed = vec![0; 256];
    for (&output, wanted) in table.outputs().iter().zip(SBOX) {
        renamed[usize::from(output)] = wanted;
    }
    Ok(network.relabelled(&Table::new(renamed)?))
}

impl fmt::Debug for CoreModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { network, tolerates, bad_words, .. } = self;
        let mut fields = f.debug_struct("CoreModel");
        fields.field("network", network).field("tolerates", tolerates).field("bad_words", bad_words);
        fields.finish_non_exhaustive()
    }
}
