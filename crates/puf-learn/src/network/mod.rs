//! A small neural network that needs no design, and whose first layer runs on the delay kernel.

mod adam;
mod dense;
mod inputs;
mod layer;
mod model;
mod pass;
mod schedule;
mod start;
#[cfg(test)]
mod tests;
mod train;

use puf_core::{DelayPuf, Puf, seed};

pub(crate) use self::schedule::SIZES;
pub use self::{inputs::Inputs, model::NetworkModel};
use self::{
    schedule::Plan,
    train::{Cycle, Trainer},
};
use crate::{Dataset, Error, Learner, Result, Run, Trial};

/// A network that makes under this share of the baseline's errors, 99.5% on a balanced device, has nothing left to learn.
const FLAWLESS: f64 = 0.01;

/// Learns any design that is chains joined by gates, without being told which. It has nothing to tune.
///
/// The first layer is a set of chains with soft answers, `tanh(w · x + b)`. Two ReLU layers learn the gates, and the
/// output `E = tanh(z)` is the expected value of the response `r = ±1`. AdamW maximises `Σ log(1 + 0.999 · r · E)`.
/// Restarts take networks of growing size, from 8 to 160 first-layer units, and train them for longer.
///
/// ```
/// use puf_core::{Blueprint, Challenges, Puf};
/// use puf_learn::{Control, Dataset, Learner, Network, StopRule};
///
/// let device = Blueprint::new("ff:1@10-20".parse()?, 32).device(1)?;
/// let data = Dataset::new(&device.crps(&Challenges::random(32, 30_000, 2)?)?, 3)?;
/// let stop = StopRule { accuracy: Some(0.96), ..StopRule::default() };
/// assert!(Network::default().fit(&data, None, stop, &Control::default())?.validation_accuracy >= 0.96);
/// # Ok::<(), puf_learn::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Network {
    /// What the first layer sees. With [`Inputs::All`], a run may also start from a model on the parity features.
    pub inputs: Inputs,
}

/// What a run of a [`Network`] starts from.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Start<'a> {
    /// Random weights.
    Fresh,
    /// A network, which the run may widen.
    Model(&'a NetworkModel),
    /// The chains of an Arbiter, XOR or Interpose model that is partly right. They become the first units.
    Chains(&'a DelayPuf),
}

impl Network {
    /// Like [`Learner::fit_once`], with more kinds of start.
    pub(crate) fn fit_from(&self, data: &Dataset, from: Start<'_>, run: &mut Run<'_>) -> Result<Trial<NetworkModel>> {
        let bits = data.all().bits();
        self.check_start(bits, from)?;
        let mut rng = seed::rng(run.seed, &[]);
        let mut plan = plan(data, from, run.attempt);
        let is_first_try = match from {
            Start::Fresh => run.attempt < SIZES,
            _ => run.attempt == 0,
        };
        if !is_first_try {
            plan = plan.varied(&mut rng);
        }
        let model = match from {
            Start::Fresh => start::random(bits, self.inputs, plan.widths, &mut rng),
            Start::Model(model) => start::widened(model, self.inputs, plan.widths, &mut rng),
            Start::Chains(chains) => start::around_chains(chains, self.inputs, plan.widths, &mut rng),
        };
        trained(model, data, plan.cycle, run)
    }

    /// Roughly the seconds that [`Self::fit_from`] takes on one fast core, as run number `attempt`.
    pub(crate) fn seconds(&self, data: &Dataset, from: Start<'_>, attempt: usize) -> f64 {
        1e-9 * plan(data, from, attempt).nanoseconds(self.inputs, data.all().bits())
    }

    fn check_start(&self, bits: usize, from: Start<'_>) -> Result<()> {
        let sees = |inputs| self.inputs == inputs || (self.inputs, inputs) == (Inputs::All, Inputs::Parity);
        let (fits, found, found_bits) = match from {
            Start::Fresh => return Ok(()),
            Start::Model(model) => {
                (sees(model.inputs) && model.widths().len() == 3, model.to_string(), model.challenge_bits)
            }
            Start::Chains(chains) => {
                let design = chains.design();
                (sees(Inputs::Parity) && design.is_plain(), design.to_string(), chains.challenge_bits())
            }
        };
        if fits && found_bits == bits {
            return Ok(());
        }
        Err(Error::StartModel {
            expected: format!("a network of three layers on {} for {bits} challenge bits", self.inputs),
            found: format!("{found} for {found_bits} challenge bits"),
        })
    }
}

fn plan(data: &Dataset, from: Start<'_>, attempt: usize) -> Plan {
    let train = data.train().len();
    match from {
        Start::Fresh => Plan::fresh(attempt, train),
        Start::Model(model) => Plan::resumed(&model.widths(), attempt, train),
        Start::Chains(chains) => {
            // A lower Interpose chain is two units, one for each value of the interposed bit.
            let design = chains.design();
            let twins = if design.upper_chains() > 0 { design.lower_chains() } else { 0 };
            Plan::around_chains(design.chains() + twins, attempt, train)
        }
    }
}

fn trained(model: NetworkModel, data: &Dataset, cycle: Cycle, run: &mut Run<'_>) -> Result<Trial<NetworkModel>> {
    let validation = data.validation();
    let trainer = Trainer::new(model, seed::rng(run.seed, &[seed::label("batches")]));
    let (model, fit) = trainer.train(&data.train(), &validation, cycle, run)?;
    // A small validation set can show no error by luck, so one more is assumed.
    let errors = 1.0 - fit.accuracy + 1.0 / validation.len() as f64;
    Ok(Trial { model, complete: errors < FLAWLESS * (1.0 - validation.baseline()) })
}

impl Learner for Network {
    type Model = NetworkModel;

    fn fit_once(&self, data: &Dataset, start: Option<&NetworkModel>, run: &mut Run<'_>) -> Result<Trial<NetworkModel>> {
        self.fit_from(data, start.map_or(Start::Fresh, Start::Model), run)
    }

    /// A network can learn noise by heart, so the validation samples stay out of this too and decide what is kept.
    fn finish(&self, data: &Dataset, model: NetworkModel, run: &mut Run<'_>) -> Result<NetworkModel> {
        let cycle = Plan::finishing(model.layers[0].units(), data.train().len());
        Ok(trained(model, data, cycle, run)?.model)
    }

    fn resumes(&self) -> bool {
        true
    }
}
