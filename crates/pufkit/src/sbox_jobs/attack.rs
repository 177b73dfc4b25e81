//! Key recovery from a simulated AES under faults.

use std::fmt;

use nn_sbox::attack::{Attack, Experiment, Outcome, Target};
use serde::Serialize;

/// What came of an attack on an AES.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SboxAttackReport {
    #[serde(skip)]
    target: Target,
    #[serde(skip)]
    attack: Attack,
    /// Whether the key was recovered, and what that took.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// Attacks a simulated AES until its key is found or the encryptions are used up.
///
/// # Errors
/// As for [`Experiment::run`].
pub fn sbox_attack(experiment: &Experiment) -> nn_sbox::Result<SboxAttackReport> {
    Ok(SboxAttackReport { target: experiment.target, attack: experiment.attack, outcome: experiment.run()? })
}

impl fmt::Display for SboxAttackReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Outcome { tolerates, faults, ciphertexts, faulty, withheld, alarm, .. } = self.outcome;
        writeln!(f, "Target:      {}", self.target.description())?;
        writeln!(f, "Attack:      {}", self.attack.description())?;
        if self.attack == Attack::Pfa {
            let each = matches!(self.target, Target::Network | Target::Voted);
            let place = if each { " in each network of the last round" } else { "" };
            let alarm = if alarm { "the alarm is raised" } else { "no alarm" };
            writeln!(f, "Bad words:   {faults}{place} (the S-box withstands {tolerates}); {alarm}")?;
        }
        writeln!(f, "Ciphertexts: {ciphertexts}, of which {faulty} wrong and {withheld} withheld")?;
        match &self.outcome.found {
            Some(key) => writeln!(f, "Key:         recovered, and checked against a known pair: {key}"),
            None if faulty > 0 => writeln!(f, "Key:         not recovered yet, but the wrong ciphertexts leak it"),
            None => writeln!(f, "Key:         not recovered by this attack from these ciphertexts"),
        }
    }
}
