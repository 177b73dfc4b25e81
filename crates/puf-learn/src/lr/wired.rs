//! Logistic regression for chains behind a known input transform.

use puf_core::{Challenges, DelayPuf, Design, Wiring};

use super::{
    Lr,
    attempt::{Attempt, Candidate},
    weights::Weights,
};
use crate::{Dataset, Error, Learner, Result, Run, Trial};

/// [`Lr`] for a design with a [`Wiring`] of your own. `Lr` itself serves the designs that have a name.
///
/// ```
/// use puf_core::{Blueprint, Challenges, Puf, Wiring};
/// use puf_learn::{Control, Dataset, Learner, StopRule, WiredLr};
///
/// let wiring = Wiring::from_fn(64, 64, 2, |chain, challenge, inputs| inputs[0] = challenge[0].wrapping_mul(3 + 2 * chain as u64))?;
/// let crps = Blueprint::wired(wiring.clone()).device(1)?.crps(&Challenges::random(64, 30_000, 2)?)?;
/// let fitted = WiredLr { wiring }.fit(&Dataset::new(&crps, 3)?, None, StopRule::default(), &Control::default())?;
/// assert!(fitted.validation_accuracy > 0.97);
/// # Ok::<(), puf_learn::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct WiredLr {
    /// The transform. Feed-forward loops are refused, since their bits cannot be known from the challenge.
    pub wiring: Wiring,
}

impl Learner for WiredLr {
    type Model = DelayPuf;

    fn fit_once(&self, data: &Dataset, start: Option<&DelayPuf>, run: &mut Run<'_>) -> Result<Trial<DelayPuf>> {
        if let Some(circuit) = self.wiring.as_circuit() {
            let Trial { model, complete } = super::circuit::fit_once(circuit, data, start, run)?;
            return Ok(Trial { model: DelayPuf::wired(self.wiring.clone(), &model)?, complete });
        }
        let (data, chains) = (data.wired(Some(&self.wiring))?, self.wiring.chains());
        let attempt = Attempt::new(Design::Xor { chains }, &data, run);
        let mut best = match start {
            None => attempt.fresh()?,
            Some(model) if model.wiring() == Some(&self.wiring) => attempt.resume(Weights::of(model, 4.0))?,
            Some(model) => {
                let (expected, found) = ("a design with this wiring".into(), model.design().to_string());
                return Err(Error::StartModel { expected, found });
            }
        };
        while let Some(better) = self.exchanged(&best, &data, run)? {
            best = better;
        }
        Ok(Trial {
            model: DelayPuf::wired(self.wiring.clone(), &best.weights.in_model_units())?,
            complete: best.complete,
        })
    }

    fn finish(&self, data: &Dataset, model: DelayPuf, run: &mut Run<'_>) -> Result<DelayPuf> {
        Lr::new(model.design()).finish(data, model, run)
    }

    fn resumes(&self) -> bool {
        true
    }
}

impl WiredLr {
    /// A better model in which two chains have changed places, if there is one.
    ///
    /// Where chains see nearly the same features, as in a Lightweight Secure PUF, each can learn most of another
    /// (Wisiol et al., 2019). The fit then stalls up to ten points short.
    fn exchanged(&self, best: &Candidate, data: &Dataset, run: &mut Run<'_>) -> Result<Option<Candidate>> {
        if self.wiring.is_shared() || !(0.3..0.997).contains(&best.correlation()) || best.ends(run) {
            return Ok(None);
        }
        let (challenges, chains) = (data.train().slice(0..64).challenges()?, self.wiring.chains());
        let of_chain = |chain| Ok(fingerprints(&self.wiring.inputs(chain, &challenges)?));
        let features = (0..chains).map(of_chain).collect::<Result<Vec<_>>>()?;
        for (i, j) in (0..chains).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let Some(pairs) = counterparts(&features[i], &features[j]) else { continue };
            let (old, mut weights) = (&best.weights.chains, best.weights.clone());
            [i, j].into_iter().for_each(|chain| weights.chains[chain].fill(0.0));
            for (a, b) in pairs {
                (weights.chains[i][a], weights.chains[j][b]) = (old[j][b], old[i][a]);
            }
            weights.soften(4.0);
            let next = Attempt::new(weights.design, data, run).sharpened(weights);
            if next.correlation() > best.correlation() + 0.003 {
                return Ok(Some(next));
            }
        }
        Ok(None)
    }
}

/// The values of each feature of a chain, the constant last, on up to 64 of its `inputs`.
fn fingerprints(inputs: &Challenges) -> Vec<u64> {
    let mut features = vec![0; inputs.bits() + 1];
    for (row, bits) in inputs.parity().iter().enumerate() {
        bits.iter_ones().for_each(|feature| features[feature] |= 1 << row);
    }
    features
}

/// The pairs of features that are the same in two chains but for one common sign, if most are. That sign may depend on
/// the challenge: it cancels in the product of the two chains.
fn counterparts(first: &[u64], second: &[u64]) -> Option<Vec<(usize, usize)>> {
    let voters = first.iter().step_by(first.len().div_ceil(16));
    let mut signs: Vec<u64> = voters.flat_map(|a| second.iter().map(move |b| a ^ b)).collect();
    signs.sort_unstable();
    let sign = signs.chunk_by(PartialEq::eq).max_by_key(|votes| votes.len())?[0];
    let pair = |(a, feature): (usize, &u64)| Some((a, second.iter().position(|other| feature ^ other == sign)?));
    Some(Vec::from_iter(first.iter().enumerate().filter_map(pair))).filter(|pairs| 2 * pairs.len() > first.len())
}

/// One run on a design that has a name. Where it has several response bits, runs take turns at the chains of each, so
/// nothing need be known of which bit the data holds.
pub(super) fn fit_named(
    design: Design,
    data: &Dataset,
    start: Option<&DelayPuf>,
    run: &mut Run<'_>,
) -> Result<Trial<DelayPuf>> {
    let mut wirings = Wiring::of_each_output(design, data.all().bits())?;
    let resumed = wirings.iter().position(|wiring| start.and_then(DelayPuf::wiring) == Some(wiring));
    let (turn, outputs) = (resumed.unwrap_or(run.attempt % wirings.len()), wirings.len());
    run.attempt /= outputs;
    let mut trial = WiredLr { wiring: wirings.swap_remove(turn) }.fit_once(data, start, run)?;
    if outputs == 1 && trial.model.design().chains() == design.chains() {
        trial.model = DelayPuf::from_chains(design, &trial.model.chains())?;
    }
    Ok(trial)
}

pub(super) fn finish_circuit(circuit: &puf_core::Circuit, data: &Dataset, model: &DelayPuf, run: &mut Run<'_>) -> Result<DelayPuf> {
    Ok(model.with_weights(&super::circuit::finish(circuit, data, model, run)?)?)
}
