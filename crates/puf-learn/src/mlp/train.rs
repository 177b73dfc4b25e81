//! One run of Adam, and when to end it.

use burn_tensor::Tensor;
use puf_core::seed;

use super::{Mlp, MlpModel, adam::Adam, batches::Epoch, layers, network::Network};
use crate::{Dataset, FULL_WEIGHT, Result, Run, Samples, Trial};

/// An epoch of fewer steps uses up less patience.
const FULL_EPOCH_STEPS: usize = 100;

/// A long epoch is validated each time it has trained on this many times the validation samples.
const CHECK_RATIO: usize = 32;

/// A model is complete when it surely makes less than this share of the errors that a constant answer makes.
const COMPLETE_ERRORS: f64 = 0.04;

pub(super) fn train(mlp: &Mlp, data: &Dataset, start: MlpModel, run: &mut Run<'_>) -> Result<Trial<MlpModel>> {
    let (train, mut rng) = (data.train(), seed::rng(run.seed, &[seed::label("batches")]));
    let mut network = Network::new(&start, mlp.backend, layers::device(mlp.backend)?);
    let mut adam = Adam::new(mlp.backend, mlp.learning_rate);
    let mut judge = Judge::new(data.validation(), start.clone());
    let steps = train.len().div_ceil(mlp.batch_size);
    let check_steps = (CHECK_RATIO * data.validation().len()).div_ceil(mlp.batch_size);
    let checks = (steps / check_steps).max(1);

    judge.check(&network, run)?;
    let (mut loss_to_beat, mut stale) = (judge.least_loss - mlp.tolerance, 0.0);
    'run: for _ in 0..mlp.max_epochs {
        let mut epoch = Epoch::new(&train, &mut rng);
        for step in 0..steps {
            // Batches are evened out, since a last one of a few samples would be a step in a random direction.
            let size = epoch.left().div_ceil(steps - step);
            let gradient = if run.reached(judge.accuracy) { None } else { gradient(&network, &mut epoch, size, run)? };
            let Some(gradient) = gradient else { break 'run };
            network.step(&mut adam, gradient);
            judge.is_behind = true;
            if (step + 1) * checks % steps < checks {
                judge.check(&network, run)?;
            }
        }
        if judge.least_loss < loss_to_beat {
            (loss_to_beat, stale) = (judge.least_loss - mlp.tolerance, 0.0);
        } else {
            stale += (steps as f64 / FULL_EPOCH_STEPS as f64).min(1.0) * if judge.has_learned() { 1.0 } else { 0.25 };
        }
        if stale >= mlp.patience as f64 {
            break;
        }
    }
    // What was learned since the last check would be lost, which is everything if an epoch outlasts the time limit.
    if run.is_over() && judge.is_behind {
        judge.check_briefly(&network, run)?;
    }
    Ok(Trial { complete: judge.is_complete(), model: judge.best })
}

/// The mean gradient of the next `size` samples, or none if the run is over first.
fn gradient(
    network: &Network<'_>,
    epoch: &mut Epoch<'_>,
    size: usize,
    run: &mut Run<'_>,
) -> Result<Option<Vec<Tensor<2>>>> {
    let (scale, mut sum) = (1.0 / (f32::from(FULL_WEIGHT) * size as f32), None);
    for first in (0..size).step_by(network.block()) {
        if run.is_over() {
            return Ok(None);
        }
        let (challenges, labels) = epoch.take(network.block().min(size - first))?;
        let part = network.gradient(&challenges, labels.iter().map(|&label| f32::from(label) * scale).collect());
        sum = sum.into_iter().chain([part]).reduce(|sum, part| network.add(sum, part));
        run.spend(labels.len());
    }
    Ok(sum)
}

/// Scores a network on the validation samples, and keeps the best.
struct Judge {
    validation: Samples,
    baseline: f64,
    best: MlpModel,
    /// The accuracy and the loss of `best`.
    accuracy: f64,
    loss: f64,
    /// The least loss of any network.
    least_loss: f64,
    /// Whether the network has changed since it was last scored.
    is_behind: bool,
}

impl Judge {
    fn new(validation: Samples, best: MlpModel) -> Self {
        let (baseline, loss) = (validation.baseline(), f64::INFINITY);
        Self { validation, baseline, best, accuracy: 0.0, loss, least_loss: loss, is_behind: false }
    }

    /// A check that the end of the run cuts short counts for nothing.
    fn check(&mut self, network: &Network<'_>, run: &mut Run<'_>) -> Result<()> {
        let (mut loss, mut right, mut total) = (0.0, 0.0, f64::MIN_POSITIVE);
        for first in (0..self.validation.len()).step_by(network.block()) {
            if run.is_over() {
                return Ok(());
            }
            let block = self.validation.slice(first..first + network.block());
            for (expectation, &label) in network.expectations(&block.challenges()?).into_iter().zip(block.labels()) {
                let (weight, chance) = (f64::from(label).abs(), 0.5 + 0.5 * expectation * f32::from(label.signum()));
                loss -= weight * f64::from(chance.max(1e-6).ln());
                right += weight * f64::from((expectation < 0.0) == (label < 0));
                total += weight;
            }
            run.spend(block.len());
        }
        let (accuracy, loss) = (right / total, loss / total);
        self.least_loss = self.least_loss.min(loss);
        self.is_behind = false;
        if (accuracy, -loss) > (self.accuracy, -self.loss) {
            (self.best, self.accuracy, self.loss) = (network.to_model(), accuracy, loss);
        }
        Ok(())
    }

    /// The last check of a run that is over. It may rest on few samples, so it never makes a model complete.
    fn check_briefly(&mut self, network: &Network<'_>, run: &Run<'_>) -> Result<()> {
        let latest = network.to_model();
        if run.accuracy(&latest, &self.validation)? > self.accuracy {
            self.best = latest;
        }
        Ok(())
    }

    fn has_learned(&self) -> bool {
        let standard_error = (self.baseline * (1.0 - self.baseline) / self.validation.len() as f64).sqrt();
        self.accuracy > self.baseline + 4.0 * standard_error
    }

    fn is_complete(&self) -> bool {
        let len = self.validation.len() as f64;
        let errors = (1.0 - self.accuracy) * len;
        errors + 2.0 * errors.sqrt() + 3.0 <= COMPLETE_ERRORS * (1.0 - self.baseline) * len
    }
}
