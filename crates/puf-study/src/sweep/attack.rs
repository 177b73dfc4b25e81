//! Sweeps in which each run attacks one device.

use std::collections::HashSet;

use puf_attacks::{Cancel, Control, Fitted, Mapped, Model, Split, Verdict};
use puf_core::{Challenges, CrpSet, Device, Mapping, Puf, Responses, pack, seed};
use puf_io::{ModelEntry, ModelFile};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Spec, Sweep, columns::Row, file::Kind, settings::noise_seed, tries};
use crate::{Done, Exhibit, Experiment, Result, error::refuse};

/// The further challenges on which a model meets the noise-free device, or another board.
const FRESH: usize = 50_000;

/// The share of the baseline's errors that a model must remove: 90% accuracy on a balanced device.
const SOLVED: f64 = 0.8;

pub struct Attacks(pub Sweep);

/// Real values have a correlation, and none of the shares.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outcome {
    accuracy: Option<f64>,
    accuracy_low: Option<f64>,
    accuracy_high: Option<f64>,
    baseline: Option<f64>,
    agreement: Option<f64>,
    advantage: Option<f64>,
    correlation: Option<f64>,
    pub solved: bool,
    train_crps: usize,
    pub samples: u64,
    pub starts: usize,
    ending: Value,
    pub seconds: f64,
    measured_uniformity: Option<f64>,
    measured_chains: Option<Vec<f64>>,
    sibling_accuracy: Option<Vec<f64>>,
    /// Kept for tries, whose aim is the model and not a figure.
    pub model: Option<ModelFile>,
}

impl Outcome {
    /// What any attack has to tell.
    fn of(spec: &Spec, fitted: &Fitted<Mapped<Model>>, train_crps: usize, seconds: f64) -> Result<Self> {
        let (Mapped { mapping, inner }, effort) = (&fitted.model, &fitted.effort);
        let mut model = None;
        if spec.attempt.is_some() {
            let (kind, payload) = inner.to_payload()?;
            let entry = ModelEntry { bit: spec.settings.bit.unwrap_or(0), kind, mapping: *mapping, payload };
            model = Some(ModelFile { challenge_bits: inner.challenge_bits(), models: vec![entry] });
        }
        Ok(Self {
            train_crps,
            samples: effort.samples,
            starts: effort.runs,
            ending: serde_json::to_value(effort.ending)?,
            seconds,
            model,
            ..Self::default()
        })
    }

    /// The accuracy, or the correlation.
    pub fn score(&self) -> f64 {
        self.accuracy.or(self.correlation).unwrap_or(0.0)
    }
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
    /// The CRPs to attack, and the device if it is a simulated one of chains.
    fn target(&self, spec: &Spec) -> Result<(CrpSet, Option<Device>)> {
        if let Some(board) = self.0.measured.iter().find(|board| Some(&board.name) == spec.file.as_ref()) {
            return Ok((voted(spec, board.read(spec.settings.crps, spec.settings.bit.is_some())?)?, None));
        }
        let (seed, board) = (spec.device_seed.unwrap_or(0), spec.board.unwrap_or(0));
        if let Some(optical) = spec.settings.device.optical(seed, board)? {
            return Ok((voted(spec, optical.crps(&spec.settings.challenges(seed, optical.challenge_bits())?)?)?, None));
        }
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

    fn race(&self, spec: &Spec) -> Option<String> {
        spec.attempt.and_then(|_| serde_json::to_string(&Spec { attempt: None, ..spec.clone() }).ok())
    }

    fn succeeded(&self, outcome: &Outcome) -> bool {
        outcome.solved
    }

    fn run(&self, spec: &Spec) -> Result<Outcome> {
        self.run_until(spec, &Cancel::default())
    }

    fn run_until(&self, spec: &Spec, cancel: &Cancel) -> Result<Outcome> {
        let (crps, device) = self.target(spec)?;
        // The order of the challenge bits is unknown only in a measured file.
        let attack = spec.settings.attack(spec.device_seed.map(|_| Mapping::default()))?;
        let seed = spec.attempt.map_or(spec.seed, |attempt| seed::derive(spec.seed, &[seed::label("try"), attempt]));
        let control = Control { seed, budget: spec.settings.budget(), cancel: cancel.clone(), progress: None };
        if crps.responses().reals().is_some() {
            if spec.attempt.is_some() || spec.settings.siblings.is_some() {
                refuse!("`tries` and `siblings` are for bits, and these responses are real values");
            }
            let clock = cpu_time::ThreadTime::now();
            let result = puf_attacks::evaluate_real(&attack, crps, &control)?;
            return Ok(Outcome {
                correlation: Some(result.score.correlation.estimate),
                solved: result.score.verdict == Verdict::Modelled,
                ..Outcome::of(spec, &result.fitted, result.train_crps, clock.elapsed().as_secs_f64())?
            });
        }
        let measured_uniformity = Some(puf_metrics::uniformity(crps.responses())?.estimate);
        let clock = cpu_time::ThreadTime::now();
        let bit = crps.responses().output_bit()?;
        let split = Split::new(crps.merge_repeats()?, spec.seed)?;
        drop(crps);
        let result = split.evaluate(&attack, bit, &control)?;
        let (seconds, score, model) = (clock.elapsed().as_secs_f64(), result.score, &result.fitted.model);

        let siblings =
            spec.settings.siblings.map(|count| self.on_siblings(spec, count, model, split.train.challenges()));
        let mut outcome = Outcome {
            accuracy: Some(score.accuracy.estimate),
            accuracy_low: Some(score.accuracy.low),
            accuracy_high: Some(score.accuracy.high),
            baseline: Some(score.baseline.estimate),
            advantage: Some(advantage(score.accuracy.estimate, score.baseline.estimate)),
            solved: score.verdict == Verdict::Modelled,
            measured_uniformity,
            sibling_accuracy: siblings.transpose()?,
            ..Outcome::of(spec, &result.fitted, result.train_crps, seconds)?
        };
        if let Some(device) = device {
            let challenges = fresh_challenges(spec, device.challenge_bits())?;
            let truth = chosen_bit(spec, device.eval(&challenges)?)?;
            let agreement = puf_metrics::accuracy(&model.eval(&challenges)?, &truth)?.estimate;
            let chains = puf_metrics::uniformity_by_bit(&device.puf().chain_responses(&challenges)?)?;
            outcome.agreement = Some(agreement);
            outcome.advantage = Some(advantage(agreement, puf_metrics::baseline(&truth)?.estimate));
            outcome.solved = outcome.advantage >= Some(SOLVED);
            outcome.measured_chains =
                Some(chains[..device.puf().design().chains()].iter().map(|share| share.estimate).collect());
        }
        Ok(outcome)
    }

    fn present(&self, done: &[Done<'_, Self>]) -> Result<Vec<Exhibit>> {
        let row = |tries: &Vec<&Done<'_, Self>>| {
            let Done { spec, outcome, .. } = tries[0];
            let mut row = spec.row();
            row.append(&mut serde_json::from_value::<Row>(serde_json::to_value(outcome)?)?);
            row.entry("method").or_insert(spec.settings.method.method.unwrap_or_default().name().into());
            tries::add_up_work(&mut row, tries);
            Ok(row)
        };
        let attacks = tries::by_attack(done);
        let mut rows = attacks.iter().map(row).collect::<Result<Vec<_>>>()?;
        add_crps_needed(&self.0.varying, &mut rows);
        Ok([self.0.show(Kind::Attacks, &rows), tries::models(&self.0, &attacks)].concat())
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
