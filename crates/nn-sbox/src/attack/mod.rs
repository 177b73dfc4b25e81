//! Textbook fault attacks on AES-128, to measure what a countermeasure is worth.
//!
//! [`Pfa`], [`Dfa`] and [`Sifa`] see only ciphertexts, and give a key only once it encrypts a [`KnownPair`]. An
//! [`Experiment`] runs one of them against a simulated AES with a random key.
//!
//! ```
//! use nn_sbox::attack::{Attack, Experiment, Target};
//!
//! let attack = |target| Experiment { target, attack: Attack::Dfa, ..Experiment::default() }.run();
//! assert!(attack(Target::Network)?.recovered);
//! assert!(!attack(Target::Core)?.recovered);
//! # Ok::<(), nn_sbox::Error>(())
//! ```

mod dfa;
mod experiment;
mod known;
mod pfa;
mod settings;
mod sifa;
mod victim;

pub use dfa::Dfa;
pub use experiment::Outcome;
pub use known::KnownPair;
pub use pfa::Pfa;
pub use settings::{Attack, Experiment, MAX_CIPHERTEXTS, Target};
pub use sifa::Sifa;
