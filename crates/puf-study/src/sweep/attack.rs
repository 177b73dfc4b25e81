//! Sweeps in which each run attacks one device.

use std::collections::HashSet;

use puf_attacks::{Budget, Control, Split, Verdict};
use puf_core::{Challenges, CrpSet, Device, Mapping, Puf, Responses, pack, seed};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Spec, Sweep, columns::Row, file::Kind, settings::noise_seed};
use crate::{Done, Exhibit, Experiment, Result};

/// The further challenges on which a model meets the noise-free device, or another board.
const FRESH: usize = 50_000;

/// The share of the baseline's errors that a model must remove: 90% accuracy on a balanced device.
const SOLVED: f64 = 0.8;

pub struct Attacks(pub Sweep);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outcome {
    accuracy: f64,
    accuracy_low: f64,
    accuracy_high: f64,
    baseline: f64,
    agreement: Option<f64>,
    advantage: f64,
    solved: bool,
    train_crps: usize,
    samples: u64,
    starts: usize,
    ending: Value,
    seconds: f64,
    measured_uniformity: f64,
    measured_chains: Option<Vec<f64>>,
    sibling_accuracy: Option<Vec<f64>>,
}

fn advantage(accuracy: f64, baseline: f64) -> f64 {
    if baseline < 1.0 { (accuracy - baseline) / (1.0 - baseline) } else { 0.0 }
}

/// The response bit that the run is about, as it is attacked.
fn voted(spec: &Spec, crps: CrpSet) -> Result<CrpSet> {
    let (challenges, responses) = crps.into_parts();
    let responses = chosen_bit(spec, responses)?;
    Ok(CrpSet::new(challenges, if spec.settings.majority == Some(true) { responses.majority() } else { responses })?)
}

fn chosen_bit(spec: &Spec, responses: Responses) -> Result<Responses> {
    Ok(spec.settings.bit.map(|bit| responses.bit(bit)).transpose()?.unwrap_or(responses))
}

fn fresh_challenges(spec: &Spec, bits: usize) -> Result<Challenges> {
    Ok(Challenges::random(bits, FRESH, seed::derive(spec.device_seed.unwrap_or(0), &[seed::label("fresh")]))?)
}

impl Attacks {
    /// The CRPs to attack, and the device if it is simulated.
    fn target(&self, spec: &Spec) -> Result<(CrpSet, Option<Device>)> {
        if let Some(board) = self.0.measured.iter().find(|board| Some(&board.name) == spec.file.as_ref()) {
            return Ok((voted(spec, board.read(spec.settings.crps, spec.settings.bit.is_some())?)?, None));
        }
        let (seed, board) = (spec.device_seed.unwrap_or(0), spec.board.unwrap_or(0));
        let device = spec.settings.device(seed, board)?;
        let challenges = spec.settings.challenges(seed, device.challenge_bits())?;
        Ok((voted(spec, spec.settings.read(&device, &challenges, noise_seed(seed, board), false)?)?, Some(device)))
    }

    /// The model's accuracy on each other board. Of a file, only challenges that it was not trained on count.
    fn on_siblings(&self, spec: &Spec, count: usize, model: &impl Puf, seen: &Challenges) -> Result<Vec<f64>> {
        let Some(seed) = spec.device_seed else {
            let seen: HashSet<&[u64]> = seen.rows().collect();
            let others = self.0.measured.iter().filter(|board| Some(&board.name) != spec.file.as_ref());
            let score = |board: &super::Board| {
                let crps = board.read(None, spec.settings.bit.is_some())?;
                let unseen = crps.filter(&pack(crps.challenges().rows().map(|row| !seen.contains(row))))?;
                let test = voted(spec, unseen.select(0..unseen.len().min(FRESH))?)?;
                Ok(puf_attacks::Score::of(model, &test)?.accuracy.estimate)
            };
            return others.map(score).collect();
        };
        let challenges = fresh_challenges(spec, model.challenge_bits())?;
        let predicted = model.eval(&challenges)?;
        let score = |board| {
            let read = spec.settings.read(
                &spec.settings.device(seed, board)?,
                &challenges,
                !noise_seed(seed, board),
                false,
            )?;
            Ok(puf_metrics::accuracy(&predicted, voted(spec, read)?.responses())?.estimate)
        };
        (0..).filter(|&board| board != spec.board.unwrap_or(0)).take(count).map(score).collect()
    }
}

impl Experiment for Attacks {
    type Spec = Spec;
    type Outcome = Outcome;

    const KIND: &'static str = "attack/1";

    fn describe(&self, spec: &Spec) -> String {
        self.0.describe(spec)
    }

    fn unavailable(&self, spec: &Spec) -> Option<String> {
        spec.settings.unavailable()
    }

    fn run(&self, spec: &Spec) -> Result<Outcome> {
        let (crps, device) = self.target(spec)?;
        // The order of the challenge bits is unknown only in a measured file.
        let attack = spec.settings.attack(device.as_ref().map(|_| Mapping::default()))?;
        let control = Control::seeded(spec.seed).with_budget(Budget::Samples(spec.settings.budget.unwrap_or(0)));
        let measured_uniformity = puf_metrics::uniformity(crps.responses())?.estimate;
        let clock = cpu_time::ThreadTime::now();
        let bit = crps.responses().output_bit()?;
        let split = Split::new(crps.merge_repeats()?, control.seed)?;
        drop(crps);
        let result = split.evaluate(&attack, bit, &control)?;
        let (seconds, score, model) = (clock.elapsed().as_secs_f64(), result.score, &result.fitted.model);

        let siblings =
            spec.settings.siblings.map(|count| self.on_siblings(spec, count, model, split.train.challenges()));
        let mut outcome = Outcome {
            accuracy: score.accuracy.estimate,
            accuracy_low: score.accuracy.low,
            accuracy_high: score.accuracy.high,
            baseline: score.baseline.estimate,
            agreement: None,
            advantage: advantage(score.accuracy.estimate, score.baseline.estimate),
            solved: score.verdict == Verdict::Modelled,
            train_crps: result.train_crps,
            samples: result.fitted.effort.samples,
            starts: result.fitted.effort.runs,
            ending: serde_json::to_value(result.fitted.effort.ending)?,
            seconds,
            measured_uniformity,
            measured_chains: None,
            sibling_accuracy: siblings.transpose()?,
        };
        if let Some(device) = device {
            let challenges = fresh_challenges(spec, device.challenge_bits())?;
            let truth = chosen_bit(spec, device.eval(&challenges)?)?;
            let agreement = puf_metrics::accuracy(&model.eval(&challenges)?, &truth)?.estimate;
            let chains = puf_metrics::uniformity_by_bit(&device.puf().chain_responses(&challenges)?)?;
            outcome.agreement = Some(agreement);
            outcome.advantage = advantage(agreement, puf_metrics::baseline(&truth)?.estimate);
            outcome.solved = outcome.advantage >= SOLVED;
            outcome.measured_chains =
                Some(chains[..device.puf().design().chains()].iter().map(|share| share.estimate).collect());
        }
        Ok(outcome)
    }

    fn present(&self, done: &[Done<'_, Self>]) -> Result<Vec<Exhibit>> {
        let row = |Done { spec, outcome, .. }: &Done<'_, Self>| {
            let mut row = spec.row();
            row.append(&mut serde_json::from_value::<Row>(serde_json::to_value(outcome)?)?);
            row.entry("method").or_insert(puf_attacks::Method::Lr.name().into());
            Ok(row)
        };
        let mut rows = done.iter().map(row).collect::<Result<Vec<_>>>()?;
        add_crps_needed(&self.0.varying, &mut rows);
        Ok(self.0.show(Kind::Attacks, &rows))
    }
}

/// Gives each row the fewest CRPs at which its device was solved, among the rows that differ from it in `crps` alone.
fn add_crps_needed(varying: &[&str], rows: &mut [Row]) {
    let keys: Vec<&str> = varying.iter().copied().filter(|key| *key != "crps").chain(["board", "repetition"]).collect();
    let ladder = |row: &Row| keys.iter().map(|key| row.get(*key).cloned()).collect::<Vec<_>>();
    let mut fewest = std::collections::HashMap::new();
    for row in rows.iter().filter(|row| row["solved"] == true) {
        let Some(crps) = row.get("crps").and_then(Value::as_u64) else { continue };
        fewest.entry(ladder(row)).and_modify(|least: &mut u64| *least = crps.min(*least)).or_insert(crps);
    }
    for row in rows {
        let needed = fewest.get(&ladder(row)).map_or(super::show::NEVER.into(), |&crps| Value::from(crps));
        row.insert("crps_needed".into(), needed);
    }
}
