//! Finds where in a circuit the chains belong that unsteadiness has revealed, and their signs.

use rand::seq::SliceRandom;

use super::{
    attempt::Attempt,
    descent::{Hold, Pace},
};
use crate::lr::{
    reliability::circuit::Revealed,
    tuning::{
        circuit::{attempt::SOFTENED_GAIN, place::*},
        fit::descent::BASE_GAIN,
    },
    weights::set_gain,
};

impl Attempt<'_, '_> {
    /// Puts the revealed chains into the descent, frozen, and moves them for as long as the fit gains by it.
    pub fn place(&mut self, revealed: &[Revealed]) {
        for group in revealed {
            let mut places = group.places.clone();
            places.shuffle(&mut self.descent.rng);
            for (chain, weights) in places.into_iter().zip(&group.weights) {
                self.descent.chains[chain].clone_from(weights);
                set_gain(&mut self.descent.chains[chain], SOFTENED_GAIN);
                self.descent.holds[chain] = Hold::Frozen;
            }
        }
        for _ in 0..ROUNDS {
            let mut best = self.descent.fit(&self.check, self.run).correlation;
            for group in revealed {
                for (index, &chain) in group.places.iter().enumerate() {
                    self.try_signs(chain, group.position, &mut best);
                    for &other in &group.places[..index] {
                        self.try_exchange([chain, other], &mut best);
                    }
                }
            }
            self.advance(Pace::new(self.inverse_temperature, BASE_GAIN), SPANS);
        }
    }

    fn try_signs(&mut self, chain: usize, position: Option<usize>, best: &mut f32) {
        let all = self.descent.chains[chain].len();
        let halves = position.into_iter().flat_map(|position| [0..position + 1, position + 1..all]);
        for weights in halves.chain(std::iter::once(0..all)) {
            self.try_move(best, |attempt| negate(&mut attempt.descent.chains[chain][weights.clone()]));
        }
    }

    /// Tries two chains in each other's places, with each choice of their signs.
    fn try_exchange(&mut self, [first, second]: [usize; 2], best: &mut f32) {
        if self.descent.holds[first] != Hold::Frozen && self.descent.holds[second] != Hold::Frozen {
            return;
        }
        for negated in [&[][..], &[first], &[second], &[first, second]] {
            self.try_move(best, |attempt| {
                attempt.descent.chains.swap(first, second);
                attempt.descent.holds.swap(first, second);
                negated.iter().for_each(|&chain| negate(&mut attempt.descent.chains[chain]));
            });
        }
    }

    /// Makes a change, and takes it back unless it beats the `best` correlation so far.
    fn try_move(&mut self, best: &mut f32, change: impl FnOnce(&mut Self)) {
        if self.run.is_over() {
            return;
        }
        let before = (self.descent.chains.clone(), self.descent.holds.clone());
        change(self);
        match self.descent.fit(&self.check, self.run).correlation {
            better if better > *best => *best = better,
            _ => (self.descent.chains, self.descent.holds) = before,
        }
    }
}

pub(super) fn negate(weights: &mut [f32]) {
    weights.iter_mut().for_each(|weight| *weight = -*weight);
}
