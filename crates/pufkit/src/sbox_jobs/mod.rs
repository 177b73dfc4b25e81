//! The reports on an S-box network: what it withstands, its faulty outputs, and the recovery of a key.

mod faults;

use std::fmt;

use nn_sbox::{
    Network, Shape,
    attack::{Experiment, Outcome},
    faults::{Analysis, Count, MAX_FAULTS, Space, certify},
};
use serde::Serialize;

pub use self::faults::{SboxFaultOptions, SboxFaultReport, sbox_faults};

/// What a network withstands. None of it gives the key away.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SboxSummary {
    /// Its file, or the name that it was given.
    pub file: String,
    #[serde(skip)]
    shape: Shape,
    /// Its hidden neurons.
    pub hidden: usize,
    /// The bits in a stored word.
    pub word_bits: u32,
    /// Its stored words.
    pub parameters: usize,
    /// The built-in table that it computes under some key, if any.
    pub table: Option<&'static str>,
    /// The values that a faulted word can take.
    pub space: &'static str,
    /// The faulty outputs, over every single fault and every input.
    #[serde(flatten)]
    pub count: Count,
    /// Their share.
    pub share: f64,
    /// The most faults at once that are certain to change no output.
    pub tolerates: usize,
}

/// Counts a network's faulty outputs when one word takes any value, and certifies how many such faults it withstands.
pub fn sbox_summary(name: impl ToString, network: &Network) -> SboxSummary {
    let count = Analysis::new(network, Space::Word).count();
    SboxSummary::new(name, network, Space::Word, count, certify(network, Space::Word).tolerates())
}

/// Attacks a simulated AES until its key is found or the encryptions are used up.
///
/// # Errors
/// As for [`Experiment::run`].
pub fn sbox_attack(experiment: &Experiment) -> nn_sbox::Result<Outcome> {
    experiment.run()
}

impl SboxSummary {
    fn new(name: impl ToString, network: &Network, space: Space, count: Count, tolerates: usize) -> Self {
        let shape = network.shape();
        Self {
            file: name.to_string(),
            shape,
            hidden: shape.hidden,
            word_bits: shape.word_bits,
            parameters: shape.parameters(),
            table: network.table().name(),
            space: space.name(),
            count,
            share: count.share(),
            tolerates,
        }
    }
}

impl fmt::Display for SboxSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}, {} parameters", self.file, self.shape, self.parameters)?;
        match self.table {
            Some(name) => writeln!(f, "Computes:       the {name} table under a key")?,
            None => writeln!(f, "Computes:       no built-in table; if it should, its words are damaged")?,
        }
        writeln!(f, "Fault space:    {} (stored parameters only)", self.space)?;
        writeln!(f, "Faulty outputs: {}", self.count)?;
        match self.tolerates {
            0 => writeln!(f, "Withstands:     nothing for certain; one fault can change an output"),
            1 => writeln!(f, "Withstands:     any 1 fault"),
            MAX_FAULTS => writeln!(f, "Withstands:     any {MAX_FAULTS} faults at once, the most that is checked"),
            faults => writeln!(f, "Withstands:     any {faults} faults at once"),
        }
    }
}
