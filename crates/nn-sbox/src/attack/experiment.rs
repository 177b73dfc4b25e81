//! Runs an attack against a simulated AES, and keeps the two apart: only released ciphertexts pass between them.

use std::fmt;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Serialize;

use super::{Attack, Dfa, Experiment, KnownPair, MAX_CIPHERTEXTS, Pfa, Sifa, Target, victim::Victim};
use crate::{
    Error, Result,
    aes::{Block, Lookup, SBOX, StateFault},
    faults::MAX_FAULTS,
};

/// What came of an [`Experiment`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The AES.
    pub target: Target,
    /// The attack.
    pub attack: Attack,
    /// The bad words that the target's S-box is sure to withstand.
    pub tolerates: usize,
    /// The faults in the stored words of each S-box that was hit.
    pub faults: usize,
    /// Whether the attack found a key that gives the known pair.
    pub recovered: bool,
    /// Encryptions under a fault, released or not. The differential attack also sees the right ciphertext of each.
    pub ciphertexts: u64,
    /// Those that released a wrong ciphertext.
    pub faulty: u64,
    /// Those that released nothing.
    pub withheld: u64,
    /// Whether the target reported a bad stored word.
    pub alarm: bool,
    /// The target's key, in hexadecimal.
    pub key: String,
    /// The key that the attack found, likewise.
    pub found: Option<String>,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tolerates, faults, ciphertexts, faulty, withheld, alarm, .. } = *self;
        writeln!(f, "Target:      {}", self.target.description())?;
        writeln!(f, "Attack:      {}", self.attack.description())?;
        if self.attack == Attack::Pfa {
            let each = matches!(self.target, Target::Network | Target::Voted);
            let place = if each { " in each network of the last round" } else { "" };
            let alarm = if alarm { "the alarm is raised" } else { "no alarm" };
            writeln!(f, "Bad words:   {faults}{place} (the S-box withstands {tolerates}); {alarm}")?;
        }
        writeln!(f, "Ciphertexts: {ciphertexts}, of which {faulty} wrong and {withheld} withheld")?;
        match &self.found {
            Some(key) => writeln!(f, "Key:         recovered, and checked against a known pair: {key}"),
            None if faulty > 0 => writeln!(f, "Key:         not recovered yet, but the wrong ciphertexts leak it"),
            None => writeln!(f, "Key:         not recovered by this attack from these ciphertexts"),
        }
    }
}

impl Experiment {
    /// Attacks until the key is found or the encryptions are used up.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or does not apply to this target or attack.
    pub fn run(&self) -> Result<Outcome> {
        self.check()?;
        let limit = self.ciphertexts.unwrap_or(self.attack.default_ciphertexts());
        Error::check("the number of ciphertexts", limit, 1..=MAX_CIPHERTEXTS)?;
        let faults = self.faults.unwrap_or(usize::from(self.attack == Attack::Pfa));
        Error::check("the number of faults", faults, 0..=MAX_FAULTS)?;

        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let key = rng.random();
        let victim = Victim::new(self, &key, faults, &mut rng)?;
        let reference = Lookup::new(SBOX, &key);
        let plaintext = rng.random();
        let known = KnownPair { plaintext, ciphertext: reference.encrypt(plaintext, None) };

        let mut bench = Bench { victim, reference, rng, limit, asked: 0, faulty: 0, withheld: 0 };
        let found = match self.attack {
            Attack::Pfa => persistent(&mut bench, &known),
            Attack::Dfa => differential(&mut bench, &known),
            Attack::Sifa => ineffective(&mut bench, &known),
        };
        let hex = |key| format!("{:032x}", u128::from_be_bytes(key));
        Ok(Outcome {
            target: self.target,
            attack: self.attack,
            tolerates: bench.victim.tolerates,
            faults,
            recovered: found.is_some(),
            ciphertexts: bench.asked,
            faulty: bench.faulty,
            withheld: bench.withheld,
            alarm: bench.victim.alarm(),
            key: hex(key),
            found: found.map(hex),
        })
    }
}

/// The victim, and the evaluator's count of what it released.
struct Bench {
    victim: Victim,
    reference: Lookup,
    rng: Xoshiro256PlusPlus,
    limit: u64,
    asked: u64,
    faulty: u64,
    withheld: u64,
}

impl Bench {
    fn encrypt(&mut self, plaintext: Block, fault: Option<StateFault>) -> Option<Block> {
        let released = self.victim.encrypt(plaintext, fault);
        self.asked += 1;
        match released {
            Some(ciphertext) => self.faulty += u64::from(ciphertext != self.reference.encrypt(plaintext, None)),
            None => self.withheld += 1,
        }
        released
    }

    /// The size of the next batch of encryptions, or `None` at the limit.
    ///
    /// Batches grow by a twentieth, so the count at success is within 5% of the least, and few searches are made.
    fn next_batch(&self, least: u64) -> Option<u64> {
        (self.asked < self.limit).then(|| (self.asked / 20).max(least).min(self.limit - self.asked))
    }

    /// Any copy of the state, whether there are two or three.
    fn any_copy(&mut self) -> usize {
        self.rng.random_range(0..6)
    }
}

fn persistent(bench: &mut Bench, known: &KnownPair) -> Option<Block> {
    let mut attack = Pfa::default();
    loop {
        for _ in 0..bench.next_batch(100)? {
            let plaintext = bench.rng.random();
            if let Some(ciphertext) = bench.encrypt(plaintext, None) {
                attack.observe(ciphertext);
            }
        }
        if let Some(key) = attack.key(known) {
            return Some(key);
        }
    }
}

fn differential(bench: &mut Bench, known: &KnownPair) -> Option<Block> {
    let mut attack = Dfa::default();
    loop {
        for _ in 0..bench.next_batch(1)? {
            let plaintext = bench.rng.random();
            let byte = bench.rng.random_range(0..16);
            let flip = bench.rng.random_range(1..=255);
            let fault = StateFault { round: 8, byte, copy: bench.any_copy(), clear: 0, flip };
            let right = bench.victim.encrypt(plaintext, None);
            if let Some((right, faulty)) = right.zip(bench.encrypt(plaintext, Some(fault))) {
                attack.observe(right, faulty);
            }
        }
        if let Some(key) = attack.key(known) {
            return Some(key);
        }
    }
}

fn ineffective(bench: &mut Bench, known: &KnownPair) -> Option<Block> {
    let clear = 1 << bench.rng.random_range(0..8);
    let mut attack = Sifa::new(clear);
    loop {
        for _ in 0..bench.next_batch(16)? {
            let plaintext = bench.rng.random();
            let byte = (bench.asked % 16) as usize;
            let fault = StateFault { round: 10, byte, copy: bench.any_copy(), clear, flip: 0 };
            if let Some(ciphertext) = bench.encrypt(plaintext, Some(fault)) {
                attack.observe(byte, ciphertext);
            }
        }
        if let Some(key) = attack.key(known) {
            return Some(key);
        }
    }
}
