//! Which design a result may name.

use puf_core::{DelayPuf, Design, Puf};

use crate::{Evaluation, Mapped, Model, Scope, Verdict};

/// A chain with over this share of its variance in one weight is a constant or a wire, and no chain of a device.
const WIRE: f64 = 0.95;

/// A lower chain with over this share of its stages' variance in two weights is used as a gate: the interposed bit
/// switches it off. Among 32 normal weights, the two largest have about a third.
const GATE: f64 = 0.6;

/// In a shorter chain, a few weights may dominate by chance.
const LONG_CHAIN: usize = 32;

impl Evaluation<Mapped<Model>> {
    /// The device's design, if the model shows it.
    ///
    /// A design that the attack had to find is named if its model leaves only noise, on challenges from the whole space,
    /// and has weights that a device of that design could have. One that was `given` is named if the verdict is
    /// [`Verdict::Modelled`], with the interpose position that was found.
    pub fn design(&self, given: Option<Design>) -> Option<Design> {
        let model = &self.fitted.model.inner;
        let Some(given) = given else {
            let fits = self.score.leaves_only_noise && self.score.scope == Scope::AllChallenges;
            // A wiring that the attack worked out is in the model, and `custom:1` would say nothing of it.
            let found = model.design().filter(|found| !matches!(found, Design::Custom { .. }));
            return found.filter(|_| fits && !matches!(model, Model::Delay(puf) if imitates_gates(puf)));
        };
        let found = model.design().filter(|found| found.is_plain() && given.is_plain());
        (self.score.verdict == Verdict::Modelled).then_some(found.unwrap_or(given))
    }
}

/// Whether some chain has extreme weights. With those, an XOR or Interpose model can act as an AND or a multiplexer, and
/// fit a device of quite another design.
fn imitates_gates(puf: &DelayPuf) -> bool {
    let design = puf.design();
    if design.chains() == 1 || puf.challenge_bits() < LONG_CHAIN {
        return false;
    }
    let chains = puf.chains();
    let is_wire = |chain: &Vec<f64>| share_of_largest(chain, 1) > WIRE;
    let is_gate = |chain: &Vec<f64>| share_of_largest(&chain[..chain.len() - 1], 2) > GATE;
    let stages = puf.challenge_bits();
    // A bit that enters at an end acts on a weight or two, which is how a gate is imitated and no device is built.
    let has_gates =
        |position| position < 2 || position + 2 > stages || chains[design.upper_chains()..].iter().any(is_gate);
    chains.iter().any(is_wire) || design.position(stages).is_some_and(has_gates)
}

/// The share of the sum of squares that the `count` largest weights have.
fn share_of_largest(weights: &[f64], count: usize) -> f64 {
    let mut squares: Vec<f64> = weights.iter().map(|weight| weight * weight).collect();
    squares.sort_by(|a, b| b.total_cmp(a));
    squares.iter().take(count).sum::<f64>() / squares.iter().sum::<f64>()
}
