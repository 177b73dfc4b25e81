//! What only an Interpose PUF needs: an upper layer for a known lower one, and the place where the two meet.

use puf_core::{Bits, Challenges, DelayPuf, Design, Puf};

use super::{
    tuning::{fit::descent::BASE_GAIN, search::interpose::IDLE_WEIGHT},
    weights::{Weights, gain, set_gain},
};
use crate::{Dataset, Result, Samples};

/// The lower layer's answers with the interposed bit held at 0, and at 1.
fn both_answers(weights: &Weights, challenges: &Challenges) -> Result<[Bits; 2]> {
    let given = |sign: f32| {
        let chains = weights.lower().iter().map(|chain| merge(chain, position(weights), sign)).collect();
        let design = Design::Xor { chains: weights.design.lower_chains() };
        Weights { design, stages: weights.stages, chains }
            .to_model()
            .and_then(|xor: DelayPuf| Ok(xor.eval_bits(challenges)?))
    };
    Ok([given(1.0)?, given(-1.0)?])
}

fn position(weights: &Weights) -> usize {
    weights.design.position(weights.stages).unwrap_or(0)
}

/// The plain chain that a lower chain is while the interposed bit has the value `sign`.
pub(crate) fn merge(chain: &[f32], position: usize, sign: f32) -> Vec<f32> {
    let mut merged: Vec<f32> = chain[..position].iter().map(|weight| sign * weight).collect();
    merged.extend(&chain[position + 1..]);
    merged[position] += sign * chain[position];
    merged
}

/// Training data for the upper layer alone, if enough samples hang on the interposed bit.
pub(crate) fn upper_data(weights: &Weights, data: &Dataset) -> Result<Option<Dataset>> {
    data.for_upper_layer(both_answers(weights, &data.all().challenges()?)?)
}

/// `weights` with other upper chains.
pub(crate) fn with_upper(weights: &Weights, upper: Vec<Vec<f32>>) -> Weights {
    let (lower, position) = (weights.design.lower_chains(), Some(position(weights)));
    let design = Design::Interpose { upper: upper.len(), lower, position };
    Weights { design, stages: weights.stages, chains: [&upper, weights.lower()].concat() }
}

/// An Interpose model with the plain `chains` as its lower layer and an upper chain that has no opinion yet.
pub(crate) fn around(chains: &[Vec<f32>], stages: usize, position: usize) -> Weights {
    // The weight of the feature that both halves share is split evenly, for want of knowing better.
    let split = |chain: &Vec<f32>| {
        let mut lower = chain.clone();
        lower[position] /= 2.0;
        lower.insert(position, lower[position]);
        lower
    };
    let mut upper = vec![1.0; stages + 1];
    set_gain(&mut upper, BASE_GAIN);
    let design = Design::Interpose { upper: 1, lower: chains.len(), position: Some(position) };
    Weights { design, stages, chains: [upper].into_iter().chain(chains.iter().map(split)).collect() }
}

/// Finds where the interposed bit enters, given plain `chains` that are right for one of its values.
///
/// At the true position, the chains with their first part negated are right wherever the chains as they are go wrong,
/// and agree with them elsewhere far more often than chance.
pub(crate) fn locate(chains: &[Vec<f32>], stages: usize, samples: &Samples) -> Result<usize> {
    let (challenges, responses) = (samples.challenges()?, samples.responses());
    let mut best = (f64::MIN, stages / 2);
    for position in 0..=stages {
        let [plain, negated] = both_answers(&around(chains, stages, position), &challenges)?;
        let agreeing = !(negated ^ &plain);
        let wrong = plain ^ &responses;
        let unexplained = (wrong.clone() & &agreeing).count_ones() as f64;
        let count = agreeing.count_ones() as f64;
        // How far the errors among agreeing samples fall short of their share, in standard deviations.
        let total = samples.len() as f64;
        let rate = wrong.count_ones() as f64 / total;
        let score = (rate * count - unexplained) / (count * (1.0 - count / total) + 1.0).sqrt();
        if score > best.0 {
            best = (score, position);
        }
    }
    Ok(best.1)
}

/// The lower layer as plain chains, for an interposed value of `sign`.
pub(crate) fn merged_lower(weights: &Weights, sign: f32) -> Vec<Vec<f32>> {
    weights.lower().iter().map(|chain| merge(chain, position(weights), sign)).collect()
}

/// The model with its position one stage later or earlier, if the weights hint at that.
///
/// Both halves of a lower chain have a weight for the feature at the position. If the true position is later, the
/// second half has no use for its one, and if it is earlier, the first half has none.
pub(crate) fn nudged(weights: &Weights, later: bool) -> Option<Weights> {
    let (design, stages) = (weights.design, weights.stages);
    let from = design.position(stages)?;
    let (to, idle) = if later { (from + 1, from + 1) } else { (from.checked_sub(1)?, from) };
    let share = weights.lower().iter().map(|chain| (chain[idle] / gain(chain)).powi(2)).sum::<f32>();
    if to > stages || share * (stages + 2) as f32 > IDLE_WEIGHT * design.lower_chains() as f32 {
        return None;
    }
    // The idle weight's place is the very one that the other half needs for its new feature.
    let mut moved = weights.clone();
    moved.design = Design::Interpose { upper: design.upper_chains(), lower: design.lower_chains(), position: Some(to) };
    moved.chains[design.upper_chains()..].iter_mut().for_each(|chain| chain[idle] = 0.0);
    Some(moved)
}
