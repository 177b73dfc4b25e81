//! One device's model on the other devices of its group.

use foldhash::HashSet;
use puf_attacks::{Scope, Score, Verdict};
use puf_core::{CrpSet, Puf, pack};
use puf_metrics::Share;
use serde::Serialize;

use crate::{Result, Target, error::on_device, intake::Intake};

/// The most devices whose models are tried on the others, since the work is quadratic.
const MOST_MODELS: usize = 128;

/// The predictions that a whole group may take, and the range of test challenges that this leaves to one device.
const PREDICTIONS: usize = 50_000_000;
const CHALLENGES: (usize, usize) = (1_000, 100_000);

/// Fewer unseen challenges than this give no figure.
const FEWEST: usize = 20;

/// How well one device's models predict a device, over the response bits that were learned.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Transfer {
    /// On the second device's test challenges, less any that the models were trained on.
    pub accuracy: Share,
    /// The accuracy of always giving the second device's commoner answer.
    pub baseline: f64,
    /// Whether the models, or their inverses, clearly beat that.
    pub advantage: bool,
}

/// The models of a [`Group`](crate::Group) on its devices.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CrossDevice {
    /// The devices whose models beat the baseline, as places in [`Audit::devices`](crate::Audit::devices).
    pub trained_on: Vec<usize>,
    /// A row for each of those and a column for each device of the group. `None` if too few challenges are unseen.
    pub rows: Vec<Vec<Option<Transfer>>>,
}

impl CrossDevice {
    /// Each pair of different devices, as the one trained on, the one tested on and the result.
    pub(crate) fn pairs<'a>(&'a self, group: &'a [usize]) -> impl Iterator<Item = (usize, usize, Transfer)> + 'a {
        let rows = self.trained_on.iter().zip(&self.rows);
        let cells = rows.flat_map(move |(&from, row)| group.iter().zip(row).map(move |(&to, cell)| (from, to, *cell)));
        cells.filter(|(from, to, _)| from != to).filter_map(|(from, to, cell)| Some((from, to, cell?)))
    }
}

pub(crate) fn score(intake: &Intake, group: &[usize], seed: u64) -> Result<Option<CrossDevice>> {
    let of_device = intake.targets.chunk_by(|a, b| a.device == b.device).filter(|bits| group.contains(&bits[0].device));
    let learned = of_device.map(|bits| bits.iter().filter(|bit| bit.learned().is_some()).collect::<Vec<_>>());
    let models: Vec<_> = learned.filter(|bits| !bits.is_empty()).take(MOST_MODELS).collect();
    if models.is_empty() {
        return Ok(None);
    }
    let size = (PREDICTIONS / (models.concat().len() * group.len())).clamp(CHALLENGES.0, CHALLENGES.1);
    let test_of = |&device: &usize| {
        on_device(&intake.devices[device].name, || {
            let Some(crps) = &intake.crps[device] else { return Ok(None) };
            let test = crps.split(seed)?.test;
            Ok(Some((crps.list, test.select((0..test.len()).step_by(test.len().div_ceil(size).max(1)))?)))
        })
    };
    let tests = group.iter().map(test_of).collect::<Result<Vec<_>>>()?;

    // The split depends on the size of a set, so one device's test challenge may be in another's training set.
    let lists: HashSet<usize> = tests.iter().flatten().map(|test| test.0).collect();
    let shared = tests.iter().flatten().filter(|_| lists.len() > 1);
    let tested: HashSet<&[u64]> = shared.flat_map(|test| test.1.challenges().rows()).collect();
    let row = |bits: &Vec<&Target>| {
        on_device(&intake.devices[bits[0].device].name, || {
            let own = intake.crps[bits[0].device].as_ref().filter(|_| !tested.is_empty());
            let split = own.map(|crps| crps.split(seed)).transpose()?;
            let trained = split.iter().flat_map(|split| split.train.challenges().rows());
            let seen: HashSet<&[u64]> = trained.filter(|row| tested.contains(row)).collect();
            let cell = |test: &Option<(usize, CrpSet)>| {
                let Some((_, test)) = test else { return Ok(None) };
                let unseen = match seen.is_empty() {
                    true => test.clone(),
                    false => test.filter(&pack(test.challenges().rows().map(|row| !seen.contains(row))))?,
                };
                (unseen.len() >= FEWEST).then(|| transfer(bits, &unseen, models.len() * group.len())).transpose()
            };
            tests.iter().map(cell).collect()
        })
    };
    let rows = models.iter().map(row).collect::<Result<_>>()?;
    Ok(Some(CrossDevice { trained_on: models.iter().map(|bits| bits[0].device).collect(), rows }))
}

fn transfer(bits: &[&Target], test: &CrpSet, pairs: usize) -> puf_attacks::Result<Transfer> {
    let (mut accuracy, mut baseline, mut advantage) = (0.0, 0.0, false);
    for (bit, attacked) in bits.iter().filter_map(|target| Some((target.bit, target.attacked()?))) {
        let predicted = attacked.evaluation.fitted.model.eval_bits(test.challenges())?;
        let observed = test.responses().bit(bit)?;
        let mut score = Score::of_predictions(&predicted, &observed, Scope::LikeThese)?;
        accuracy += score.accuracy.estimate;
        baseline += score.baseline.estimate;
        if score.accuracy.estimate < 0.5 {
            score = Score::of_predictions(&!predicted, &observed, Scope::LikeThese)?;
        }
        advantage |= score.among(2 * pairs * bits.len()).verdict != Verdict::NoAdvantage;
    }
    // Response bits need not be independent, so the interval counts challenges.
    let share = |sum: f64| Share::new((sum / bits.len() as f64 * test.len() as f64).round() as u64, test.len() as u64);
    let (accuracy, baseline) = (share(accuracy)?, share(baseline)?);
    Ok(Transfer { accuracy, baseline: baseline.estimate, advantage })
}
