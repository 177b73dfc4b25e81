//! The chains of a circuit that unsteady readings reveal.

use std::collections::BTreeMap;

use puf_core::{Circuit, MAX_STAGES, seed};

use super::hunt::Hunt;
use crate::{
    Dataset, Result, Run, Samples,
    lr::tuning::{
        circuit::place::FAILED_ROUNDS,
        reliability::{LEAST_SAMPLES, MOST_SAMPLES},
    },
};

/// Chains that unsteadiness cannot tell apart, and the weights that it shows for some of them.
pub(in crate::lr) struct Revealed {
    /// The numbers of the chains.
    pub places: Vec<usize>,
    /// No more lists of weights than that, in any order and each with either sign.
    pub weights: Vec<Vec<f32>>,
    /// Where a hidden bit is inserted into their inputs. The weights up to there have a sign of their own.
    pub position: Option<usize>,
}

/// Hunts for the chains that have no hidden bit among their inputs, or one that is inserted into the challenge.
pub(in crate::lr) fn revealed(circuit: &Circuit, data: &Dataset, run: &mut Run<'_>) -> Result<Vec<Revealed>> {
    let netlist = circuit.netlist();
    let mut groups: BTreeMap<(Option<usize>, usize), Vec<usize>> = BTreeMap::new();
    for chain in 0..circuit.chains() {
        let feed = netlist.feed_of(chain);
        let position = netlist.inserted_bit(chain);
        let has_own_features =
            feed.features.len() <= MAX_STAGES && (feed.source > 0 || feed.features.len() == netlist.challenge_bits);
        if position.is_some() || feed.drivers.is_empty() && has_own_features {
            groups.entry((position, feed.source)).or_default().push(chain);
        }
    }
    let samples = data.train().slice(0..MOST_SAMPLES);
    if samples.len() < LEAST_SAMPLES {
        return Ok(Vec::new());
    }
    let challenges = samples.challenges()?;
    let mut steadiness = vec![1.0; samples.len()];
    let mut revealed = Vec::new();
    // A chain with an inserted bit has two planes, each of which would pass for a plain chain. So those come first.
    for (number, ((position, source), places)) in groups.into_iter().rev().enumerate() {
        let inputs = Samples::new(circuit.source_inputs(source, &challenges)?, samples.labels().to_vec())?;
        let mut hunt = Hunt::new(&inputs, steadiness, position, seed::rng(run.seed, &[1, number as u64]))?;
        let mut failures = 0;
        while hunt.chains.len() < places.len() && !run.is_over() {
            failures = if hunt.round(failures, run)? { 0 } else { failures + 1 };
            if failures > if hunt.chains.is_empty() { FAILED_ROUNDS.0 } else { FAILED_ROUNDS.1 } {
                break;
            }
        }
        hunt.chains.truncate(places.len());
        steadiness = hunt.steadiness;
        revealed.push(Revealed { places, weights: hunt.chains, position });
    }
    Ok(revealed)
}
