//! Repairs of a model that has settled short of the truth: a few chains are changed and fitted again.

use puf_core::circuit::Node;
use rand::{Rng as _, seq::IndexedRandom};

use super::{
    attempt::{Attempt, Candidate, Standing, is_progress},
    descent::{Hold, Pace},
    forks::{Fork, Promotion},
    likelihood::chains_under,
    place::negate,
};
use crate::lr::{
    tuning::{
        circuit::{attempt::SOFTENED_GAIN, repair::*},
        fit::descent::BASE_GAIN,
    },
    weights::{gain, randomise, set_gain},
};

/// Lists of chains that have been changed. Each may be kept or taken back on its own.
type Patches = Vec<Vec<usize>>;

impl Attempt<'_, '_> {
    /// Tries repairs on the descent's model for as long as they help.
    pub fn repair(mut self) -> Candidate {
        let forks = Fork::all(self.likelihood.circuit.netlist());
        let levels: Vec<&[Fork]> = forks.chunk_by(|a, b| a.depth == b.depth).collect();
        let mut best = self.candidate();
        let mut failures = 0;
        let mut turn = 0;
        let mut may_promote = false;
        loop {
            let patience = match best.standing {
                _ if self.likelihood.chains.is_empty() => 0,
                Standing::Partial => PATIENCE + self.likelihood.chains.len() / 2,
                Standing::NoiseLeft => CONFIRMATIONS,
                Standing::Flawless => 0,
            };
            if failures >= patience || best.meets_target || self.run.is_over() {
                break;
            }
            self.descent.restart(best.chains.clone());
            let promotions = if may_promote { self.promotions(&forks) } else { Vec::new() };
            // Forks are grown again from the top down, and then each other kind of change has a turn or two.
            let patches = match levels.get(turn % (levels.len() + 2)) {
                _ if !promotions.is_empty() => self.promote(&promotions, &forks),
                Some(level) => self.regrow(level, &forks),
                None => self.change(),
            };
            turn += usize::from(promotions.is_empty());
            self.anneal(SOFTENED_GAIN);
            if patches.len() > 1 {
                self.descent.take_better(&best.chains, &patches, &self.check, self.run);
            }
            let next = self.candidate();
            failures = if is_progress(best.correlation, next.correlation, 2.0) { 0 } else { failures + 1 };
            may_promote = promotions.is_empty() || failures == 0;
            let worth =
                |candidate: &Candidate| candidate.correlation + STANDING_WORTH * f32::from(candidate.standing as u8);
            if worth(&next) > worth(&best) {
                best = next;
            }
        }
        best
    }

    /// Grows those forks of one `level` again that hold a blunt chain, or else all of them.
    fn regrow(&mut self, level: &[Fork], forks: &[Fork]) -> Patches {
        let sharpest = self.likelihood.chains.iter().map(|&chain| self.sharpness(chain)).fold(0.0, f32::max);
        let is_blunt = |patch: &Vec<usize>| patch.iter().any(|&chain| self.sharpness(chain) < BLUNT_SHARE * sharpest);
        let mut patches: Patches = level.iter().map(Fork::chains).collect();
        if patches.iter().any(is_blunt) {
            patches.retain(is_blunt);
        }
        self.free_only(&patches.concat(), |_| Hold::Frozen);
        self.grow(forks, &[]);
        patches
    }

    /// Grows the forks of `promotions` again, under their new selectors.
    fn promote(&mut self, promotions: &[Promotion<'_>], forks: &[Fork]) -> Patches {
        let patches: Patches = promotions.iter().map(|(fork, _)| fork.chains()).collect();
        self.free_only(&patches.concat(), |_| Hold::Frozen);
        self.grow(forks, promotions);
        patches
    }

    /// Makes one change at random, most likely to the bluntest chain, and fits the changed chains from a low gain.
    fn change(&mut self) -> Patches {
        let likelihood = self.likelihood.clone();
        let suspicion: Vec<f32> =
            (0..self.descent.chains.len()).map(|chain| (self.sharpness(chain) + BASE_GAIN).powi(-2)).collect();
        let rng = &mut self.descent.rng;
        let count = rng.random_range(1..=MOST_REDRAWN);
        let suspects = likelihood.chains.choose_multiple_weighted(rng, count, |&chain| suspicion[chain]);
        let suspects: Vec<usize> = suspects.into_iter().flatten().copied().collect();
        let Some(&suspect) = suspects.choose(rng) else { return Vec::new() };
        let changed = match rng.random_range(0..4) {
            0 => self.redraw_a_gate(suspect),
            1 => self.move_another_into(suspect),
            2 => self.negate_some_stages(suspect),
            _ => None,
        };
        let changed = changed.unwrap_or_else(|| self.redraw(suspects));
        // The others go on turning, since a chain that drives stages shows nothing until the weights there have grown.
        self.free_only(&changed, Hold::AtGain);
        for gain in LONE_GAINS {
            self.advance(Pace::new(self.inverse_temperature, gain), LONE_SPANS);
        }
        vec![changed]
    }

    /// Holds all other chains, at a gain that lets a little gradient through to these.
    fn free_only(&mut self, changed: &[usize], others: fn(f32) -> Hold) {
        for (number, (chain, hold)) in self.descent.chains.iter_mut().zip(&mut self.descent.holds).enumerate() {
            let softened = gain(chain).min(SOFTENED_GAIN);
            set_gain(chain, softened);
            *hold = if changed.contains(&number) { Hold::Free } else { others(softened) };
        }
    }

    fn redraw(&mut self, chains: Vec<usize>) -> Vec<usize> {
        chains.iter().for_each(|&chain| randomise(&mut self.descent.chains[chain], &mut self.descent.rng));
        chains
    }

    /// Draws afresh all chains under one gate or arbiter that lies between `suspect` and the response.
    fn redraw_a_gate(&mut self, suspect: usize) -> Option<Vec<usize>> {
        let netlist = self.likelihood.circuit.netlist();
        let mut is_above = vec![false; netlist.nodes.len()];
        for &node in &netlist.order {
            let is_own = matches!(netlist.nodes[node], Node::Arbiter { chain, .. } if chain == suspect);
            is_above[node] = is_own || netlist.inputs_of(node).into_iter().any(|input| is_above[input]);
        }
        is_above[netlist.responses[0].node] = false;
        let above: Vec<usize> = (0..is_above.len()).filter(|&node| is_above[node]).collect();
        let chains = chains_under(netlist, *above.choose(&mut self.descent.rng)?);
        Some(self.redraw(chains))
    }

    /// A chain may have been learned in the wrong place, as in the AND of a circuit where it belongs in the OR.
    fn move_another_into(&mut self, suspect: usize) -> Option<Vec<usize>> {
        let chains = &mut self.descent.chains;
        let is_alike = |&other: &usize| other != suspect && chains[other].len() == chains[suspect].len();
        let alike: Vec<usize> = self.likelihood.chains.iter().copied().filter(is_alike).collect();
        let other = *alike.choose(&mut self.descent.rng)?;
        let sign = if self.descent.rng.random() { 1.0 } else { -1.0 };
        chains[suspect] = chains[other].iter().map(|weight| sign * weight).collect();
        Some(self.redraw(vec![other]))
    }

    /// The stages between two hidden bits may have the wrong sign, and no small step leads to the right one.
    fn negate_some_stages(&mut self, suspect: usize) -> Option<Vec<usize>> {
        let parts = self.likelihood.parts.iter().filter(|part| part.chain == suspect);
        let weights = &mut self.descent.chains[suspect];
        let bounds: Vec<usize> = parts.map(|part| part.first_weight).chain([weights.len()]).collect();
        let ends: Vec<usize> = bounds.choose_multiple(&mut self.descent.rng, 2).copied().collect();
        negate(&mut weights[*ends.iter().min()?..*ends.iter().max()?]);
        Some(vec![suspect])
    }
}
