//! How long each of the slow methods goes on after its time limit, and after a cancel. Scoring counts.
//!
//! The times are wall times, so run it on an idle machine. It fails if a method is late.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use clap::Parser;
use puf_attacks::{Attack, Budget, Control, Method, Terms};
use puf_core::{Blueprint, Challenges, CrpSet, Design, OpticalPuf, Puf};
use puf_learn::predict_in_time;
use pufkit_benches::cpu_seconds;

const TEST_CRPS: usize = 100_000;

#[derive(Parser)]
struct Args {
    /// The time limit, and the time of the cancel.
    #[arg(long, default_value_t = 1.0)]
    seconds: f64,
    /// The training CRPs.
    #[arg(long, default_value_t = 2_000_000)]
    crps: usize,
    /// The seed of the devices.
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

/// A method, the degree of its polynomial, a design and its stages. An optical PUF has 16 pixels.
const CASES: [(&str, Option<usize>, &str, usize); 13] = [
    ("logistic", None, "arbiter", 64),
    ("logistic", None, "arbiter", 1024),
    ("mlp", None, "xor:11", 64),
    ("split-mlp", None, "ipuf:1,1", 64),
    ("split-lr", None, "ipuf:1,2", 64),
    ("paper-lr", None, "xor:8", 64),
    ("linearise", None, "ipuf:4,4", 64),
    ("lmn", Some(4), "arbiter", 64),
    ("lmn", Some(3), "arbiter", 256),
    ("least-squares", None, "optical", 64),
    ("least-squares", Some(2), "optical", 76),
    ("least-squares", Some(2), "optical", 256),
    ("least-squares", Some(4), "optical", 64),
];

fn main() -> Result<()> {
    let args = Args::parse();
    let limit = Duration::from_secs_f64(args.seconds);
    let mut late = 0;
    println!("method         degree  design    stages  ended by  seconds late  CPU seconds  scored  quality");
    for (name, degree, design, stages) in CASES {
        // A build without a feature lacks its methods.
        let Ok(method) = name.parse::<Method>() else { continue };
        let challenges = Challenges::random(stages, TEST_CRPS + args.crps, args.seed)?;
        let (crps, known) = match design.parse::<Design>() {
            Ok(known) => (Blueprint::new(known, stages).device(args.seed)?.crps(&challenges)?, known),
            Err(_) => (OpticalPuf::random(stages, 16, args.seed)?.crps(&challenges)?, Design::ARBITER),
        };
        let terms = Terms { degree, variables: None };
        let attack = match method {
            Method::Lmn(_) => Method::Lmn(terms).attack(known)?,
            Method::LeastSquares(_) => Method::LeastSquares(terms).attack(known)?,
            other => other.attack(known)?,
        };
        let degree = degree.map_or("-".into(), |degree| degree.to_string());
        for (ending, allowed) in [("limit", 0.5 + 0.1 * args.seconds), ("cancel", 1.0)] {
            let mut control = Control::seeded(args.seed);
            if ending == "limit" {
                control.budget = Budget::Time(limit);
            } else {
                let cancel = control.cancel.clone();
                thread::spawn(move || {
                    thread::sleep(limit);
                    cancel.cancel();
                });
            }
            let started = Instant::now();
            let (scored, cpu) = cpu_seconds(|| fit_and_score(&attack, &crps, &control));
            let (overrun, (rows, quality)) = (started.elapsed().saturating_sub(limit).as_secs_f64(), scored?);
            late += usize::from(overrun > allowed);
            println!(
                "{name:14} {degree:>6}  {design:9} {stages:6}  {ending:8} {overrun:13.2} {cpu:12.2} {rows:7} {quality:8.4}"
            );
        }
    }
    ensure!(late == 0, "{late} runs ended too late");
    Ok(())
}

/// The test CRPs that there was time for, and the accuracy on them or the first pixel's correlation.
fn fit_and_score(attack: &impl Attack, crps: &CrpSet, control: &Control) -> Result<(usize, f64)> {
    let started = Instant::now();
    let model = attack.run(&crps.slice(TEST_CRPS..crps.len()), control)?.model;
    let left = control.clone().with_budget(control.budget.after(started.elapsed(), 0));
    let predicted = predict_in_time(&model, &crps.challenges().slice(0..TEST_CRPS), &left)?;
    let truth = crps.responses().slice(0..predicted.len());
    let quality = match truth.reals() {
        Some(_) => puf_metrics::correlation(&predicted, &truth)?[0].estimate,
        None => puf_metrics::accuracy(&predicted, &truth)?.estimate,
    };
    Ok((predicted.len(), quality))
}
