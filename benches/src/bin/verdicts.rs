//! Whether the verdicts of `puf attack` can be trusted, on fresh simulated devices and one thread.

use std::collections::BTreeMap;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use puf_attacks::{
    Budget, Control, Evaluations, Mapped, Model, Options, Scope, Verdict, default_attack, evaluate_bits,
};
use puf_core::{Blueprint, Challenges, Counts, CrpSet, Design, Measurement, Noise, Puf, Responses, pack, seed};
use pufkit_benches::{cpu_seconds, median, use_one_thread};
use rand::{Rng as _, seq::IndexedRandom};

#[derive(Clone, Copy, ValueEnum)]
enum Set {
    /// Random responses, which must give no advantage
    Alarms,
    /// Challenges of many kinds, on which the interval must hold for fresh ones wherever the scope says so
    Intervals,
    /// Small noisy devices with no design given, which must be named and called modelled
    Names,
}

#[derive(Parser)]
struct Args {
    set: Set,
    /// The seed of the first run; the others follow it
    #[arg(long, default_value_t = 1_000_000)]
    seed: u64,
    /// [default: 1,000 for alarms, 500 for intervals, 200 for names]
    #[arg(long)]
    runs: Option<u64>,
}

const STAGES: usize = 64;

const KINDS: [&str; 5] = ["uniform", "LFSR", "clustered", "low-weight", "sequential"];

fn challenges(kind: &str, count: usize, rng: &mut seed::Rng) -> Result<Challenges> {
    let mut state: u64 = rng.random();
    let words: Vec<u64> = match kind {
        "LFSR" => {
            let step = |_| {
                let feedback = (state >> 63 ^ state >> 62 ^ state >> 60 ^ state >> 59) & 1;
                state = state << 1 | feedback;
                state
            };
            (0..count).map(step).collect()
        }
        "clustered" => {
            let (size, flips) = (rng.random_range(2..=16), rng.random_range(1..=3));
            let centres: Vec<u64> = (0..count / size).map(|_| rng.random()).collect();
            // Two neighbouring bits flip one parity feature, which seldom changes the response.
            let near = |row: usize| {
                (0..flips).fold(centres[row % centres.len()], |word, _| word ^ 3 << rng.random_range(0..63))
            };
            (0..count).map(near).collect()
        }
        "low-weight" => {
            let share = rng.random_range(0.05..0.45);
            (0..count).map(|_| (0..STAGES).map(|bit| u64::from(rng.random_bool(share)) << bit).sum()).collect()
        }
        "sequential" => {
            let run = *[16, 256, count].choose(rng).unwrap_or(&count);
            let next = |row: usize| {
                state = if row.is_multiple_of(run) { rng.random() } else { state.wrapping_add(1) };
                state
            };
            (0..count).map(next).collect()
        }
        _ => (0..count).map(|_| rng.random()).collect(),
    };
    Ok(Challenges::from_words(STAGES, words)?)
}

fn attack(crps: CrpSet, seed: u64, samples: u64) -> Result<Evaluations<Mapped<Model>>> {
    let control = Control::seeded(seed).with_budget(Budget::Samples(samples));
    Ok(evaluate_bits(&default_attack(None, Options::default())?, crps, None, &control)?)
}

/// What one run adds to a row of the table: its name, and whether the run passed, if it counts.
type Outcome = (String, Option<bool>);

fn alarm(run: u64, rng: &mut seed::Rng) -> Result<Outcome> {
    let (count, ones) = (rng.random_range(1_500..8_000), *[0.5, 0.5, 0.3, 0.1].choose(rng).unwrap_or(&0.5));
    let kind = ["uniform", "clustered", "clusters that share a response", "unequal repeats", "64 response bits"]
        [run as usize % 5];
    let mut list = challenges(if kind == "clustered" { kind } else { "uniform" }, count, rng)?;
    let mut column = || pack((0..count).map(|_| rng.random_bool(ones)));
    let responses = match kind {
        "64 response bits" => Responses::from_columns((0..64).map(|_| column()).collect())?,
        "clusters that share a response" => {
            let (centres, shared) = (list.words(), column());
            list = Challenges::from_words(
                STAGES,
                Vec::from_iter((0..count).map(|row| centres[row / 16] ^ (row as u64 % 16))),
            )?;
            pack((0..count).map(|row| shared[row / 16])).into()
        }
        "unequal repeats" => {
            let bits = column();
            let trials: Vec<u32> = (0..count).map(|row| if row % 100 == 0 { 1000 } else { 1 }).collect();
            let ones = trials.iter().zip(&bits).map(|(trials, bit)| trials * u32::from(*bit)).collect();
            Responses::from_counts(Counts { trials, ones: vec![ones] }, vec![bits])?
        }
        _ => column().into(),
    };
    let result = attack(CrpSet::new(list, responses)?, run, 4_000_000)?;
    let is_quiet = result.attacked.iter().all(|(_, bit)| bit.score.verdict == Verdict::NoAdvantage);
    Ok((kind.into(), Some(is_quiet && result.misalignment.is_none())))
}

fn interval(run: u64, rng: &mut seed::Rng) -> Result<Outcome> {
    let kind = KINDS[run as usize % KINDS.len()];
    let design = ["arbiter", "xor:2", "xor:3", "ipuf:1,1", "xor:8"][run as usize / KINDS.len() % 5];
    let noise = if rng.random() { Noise::Reliability(rng.random_range(0.85..0.99)) } else { Noise::None };
    let device = Blueprint { noise, ..Blueprint::new(design.parse()?, STAGES) }.device(run)?;
    let list = challenges(kind, rng.random_range(2_000..20_000), rng)?;
    let crps = device.measure(&list, Measurement::once(run))?;
    // A counter can get one response throughout. That is refused, so it makes no claim.
    let votes = &crps.responses().bits()?[0];
    if votes.all() || votes.not_any() {
        return Ok((kind.into(), None));
    }
    let result = attack(crps, run, 10_000_000)?;
    let result = &result.attacked[0].1;
    let fresh = device.measure(&Challenges::random(STAGES, 200_000, !run)?, Measurement::once(!run))?;
    let truth = puf_metrics::accuracy(&result.fitted.model.eval(fresh.challenges())?, fresh.responses())?.estimate;
    let (claim, holds_for_all) = (result.score.accuracy, result.score.scope == Scope::AllChallenges);
    Ok((kind.into(), holds_for_all.then_some((claim.low..=claim.high).contains(&truth))))
}

fn name(run: u64, rng: &mut seed::Rng) -> Result<Outcome> {
    let design: Design = ["arbiter", "xor:2", "xor:3", "ipuf:1,2"][run as usize % 4].parse()?;
    let (reliability, repeats) = ([0.85, 0.9, 0.95, 0.98, 1.0][run as usize / 4 % 5], if rng.random() { 5 } else { 1 });
    let noise = if reliability < 1.0 { Noise::Reliability(reliability) } else { Noise::None };
    let device = Blueprint { noise, ..Blueprint::new(design, STAGES) }.device(run)?;
    let needed = default_attack(Some(design), Options::default())?.crps_needed(STAGES).unwrap_or(0) as usize;
    let count = needed * [3, 3, 10, 50].choose(rng).unwrap_or(&3);
    let crps =
        device.measure(&challenges("uniform", count, rng)?, Measurement { repeats, ..Measurement::once(run) })?;
    let result = attack(crps, run, 300_000_000)?;
    let result = &result.attacked[0].1;

    let layers = |design: Design| (design.is_plain(), design.upper_chains(), design.lower_chains());
    let is_near =
        |found: Design| found.position(STAGES).unwrap_or(0).abs_diff(design.position(STAGES).unwrap_or(0)) <= 2;
    let is_named = result.design(None).is_some_and(|found| layers(found) == layers(design) && is_near(found));
    if !is_named {
        let (found, score) = (result.fitted.model.inner.design(), result.score);
        eprintln!(
            "seed {run}: {design} at {reliability}, {count} x {repeats}: {} as {}, {}, {}, {:?}",
            score.verdict.name(),
            found.map_or("no design".into(), |found| found.to_string()),
            if score.leaves_only_noise { "named" } else { "not named" },
            score.accuracy,
            result.fitted.effort.ending,
        );
    }
    Ok((design.to_string(), Some(is_named && result.score.verdict == Verdict::Modelled)))
}

fn main() -> Result<()> {
    let args = Args::parse();
    use_one_thread()?;
    let (trial, runs): (fn(u64, &mut seed::Rng) -> Result<Outcome>, _) = match args.set {
        Set::Alarms => (alarm, 1000),
        Set::Intervals => (interval, 500),
        Set::Names => (name, 200),
    };
    let mut rows: BTreeMap<String, Vec<(Option<bool>, f64)>> = BTreeMap::new();
    for run in args.seed..args.seed + args.runs.unwrap_or(runs) {
        let (outcome, seconds) = cpu_seconds(|| trial(run, &mut seed::rng(run, &[seed::label("verdicts")])));
        let (row, passed) = outcome?;
        for row in [row, "~ all".into()] {
            rows.entry(row).or_default().push((passed, seconds));
        }
    }
    println!("| Case | Runs | Counted | Passed | CPU seconds: median | most |\n|---|---|---|---|---|---|");
    for (row, outcomes) in rows {
        let counted: Vec<bool> = outcomes.iter().filter_map(|outcome| outcome.0).collect();
        let passed = counted.iter().filter(|&&passed| passed).count();
        let times: Vec<f64> = outcomes.iter().map(|outcome| outcome.1).collect();
        let (row, most) = (row.trim_start_matches("~ "), times.iter().copied().fold(0.0, f64::max));
        println!("| {row} | {} | {} | {passed} | {:.2} | {most:.2} |", outcomes.len(), counted.len(), median(times));
    }
    Ok(())
}
