//! Logistic regression for any wiring: chains behind an input transform, or a circuit.

use puf_core::{Challenges, DelayPuf, Design, Wiring};

use super::{
    Lr,
    attempt::{Attempt, Candidate},
    circuit, reliability,
    tuning::fit::sharpen::RESUMED_GAIN,
    weights::Weights,
};
use crate::{Dataset, Error, Learner, Result, Run, Trial};

/// [`Lr`] for a design with a [`Wiring`] or a [`puf_core::Circuit`] of your own. `Lr` itself serves the designs that have a name.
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
    /// The transform or the circuit. If there are several response bits, runs take turns at them.
    pub wiring: Wiring,
}

impl Learner for WiredLr {
    type Model = DelayPuf;

    fn fit_once(&self, data: &Dataset, start: Option<&DelayPuf>, run: &mut Run<'_>) -> Result<Trial<DelayPuf>> {
        fit_each_output(self.wiring.each_output()?, data, start, Origin::Random, run)
    }

    fn finish(&self, data: &Dataset, model: DelayPuf, run: &mut Run<'_>) -> Result<DelayPuf> {
        Lr::new(model.design()).finish(data, model, run)
    }

    fn resumes(&self) -> bool {
        true
    }
}

/// [`super::Reliability`] for a design with a [`Wiring`] or a [`puf_core::Circuit`] of your own.
///
/// Unsteady readings reveal the chains that have no hidden bit among their inputs, or one that is inserted into the
/// challenge. [`WiredLr`] fits the others from there.
#[derive(Debug, Clone, PartialEq)]
pub struct WiredReliability(pub WiredLr);

impl Learner for WiredReliability {
    type Model = DelayPuf;

    fn fit_once(&self, data: &Dataset, start: Option<&DelayPuf>, run: &mut Run<'_>) -> Result<Trial<DelayPuf>> {
        fit_each_output(self.0.wiring.each_output()?, data, start, Origin::Unsteadiness, run)
    }

    fn finish(&self, data: &Dataset, model: DelayPuf, run: &mut Run<'_>) -> Result<DelayPuf> {
        self.0.finish(data, model, run)
    }

    fn resumes(&self) -> bool {
        true
    }
}

/// Where the first weights of a run come from, if it is given no model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Random,
    Unsteadiness,
}

/// The weights of each chain, as a model has them.
type Fitted = Trial<Vec<Vec<f64>>>;

/// One run on one of `wirings`. Runs take turns at them, so nothing need be known of which response bit the data holds.
fn fit_each_output(
    mut wirings: Vec<Wiring>,
    data: &Dataset,
    start: Option<&DelayPuf>,
    origin: Origin,
    run: &mut Run<'_>,
) -> Result<Trial<DelayPuf>> {
    let turn = match start {
        None => run.attempt % wirings.len(),
        Some(model) => wirings.iter().position(|wiring| model.wiring() == Some(wiring)).ok_or_else(|| {
            Error::StartModel { expected: "a design with this wiring".into(), found: model.design().to_string() }
        })?,
    };
    let attempt = run.attempt / wirings.len();
    let learner = WiredLr { wiring: wirings.swap_remove(turn) };
    let Trial { model, complete } = run.as_attempt(attempt, |run| learner.fit_output(data, start, origin, run))?;
    Ok(Trial { model: DelayPuf::wired(learner.wiring, &model)?, complete })
}

impl WiredLr {
    fn fit_output(
        &self,
        data: &Dataset,
        start: Option<&DelayPuf>,
        origin: Origin,
        run: &mut Run<'_>,
    ) -> Result<Fitted> {
        // A hash or a Rust function has no circuit, and is left to LR.
        if origin == Origin::Unsteadiness
            && start.is_none()
            && let Ok(circuit) = self.wiring.to_circuit()
        {
            let revealed = reliability::circuit::revealed(&circuit, data, run)?;
            return circuit::fit_from_revealed(&circuit, data, revealed, run);
        }
        let Some(circuit) = self.wiring.as_circuit() else { return self.fit_transformed(data, start, run) };
        match circuit.xor_of_transforms() {
            // The search that is made for XOR PUFs finds these from fewer CRPs.
            Some((chains, wiring)) if chains.len() == circuit.chains() => {
                let start = start.map(|model| DelayPuf::wired(wiring.clone(), &model.chains())).transpose()?;
                Self { wiring }.fit_transformed(data, start.as_ref(), run)
            }
            _ => circuit::fit(circuit, data, start, run),
        }
    }

    fn fit_transformed(&self, data: &Dataset, start: Option<&DelayPuf>, run: &mut Run<'_>) -> Result<Fitted> {
        let (data, chains) = (data.wired(Some(&self.wiring))?, self.wiring.chains());
        let attempt = Attempt::new(Design::Xor { chains }, &data, run);
        let mut best = match start {
            None => attempt.fresh()?,
            Some(model) => attempt.resume(Weights::of(model, RESUMED_GAIN))?,
        };
        while let Some(better) = self.exchanged(&best, &data, run)? {
            best = better;
        }
        Ok(Trial { model: best.weights.in_model_units(), complete: best.complete })
    }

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
            weights.soften(RESUMED_GAIN);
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

/// One run on a design that has a name.
pub(super) fn fit_named(
    design: Design,
    data: &Dataset,
    start: Option<&DelayPuf>,
    origin: Origin,
    run: &mut Run<'_>,
) -> Result<Trial<DelayPuf>> {
    let wirings = Wiring::of_each_output(design, data.all().bits())?;
    let outputs = wirings.len();
    let mut trial = fit_each_output(wirings, data, start, origin, run)?;
    if outputs == 1 && trial.model.design().chains() == design.chains() {
        trial.model = DelayPuf::from_chains(design, &trial.model.chains())?;
    }
    Ok(trial)
}
