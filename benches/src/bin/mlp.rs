//! The speed of MLP training and prediction on one thread, or the accuracy that the two presets reach.

use anyhow::Result;
use clap::Parser;
use cpu_time::ProcessTime;
use puf_core::{Blueprint, Challenges, Measurement, Preset, Puf};
use puf_learn::{Budget, Control, Dataset, Learner, Mlp, StopRule};

const ONE_RUN: StopRule = StopRule { accuracy: None, runs: Some(1) };

/// Prints samples per CPU-second for both presets, on 500,000 CRPs of a 64-stage 5-XOR.
#[derive(Parser)]
struct Args {
    /// The passes over the CRPs that are timed.
    #[arg(long, default_value_t = 8)]
    epochs: usize,
    /// Instead, train each preset to its end, once on each of this many devices.
    #[arg(long)]
    devices: Option<u64>,
    /// The seed of the first device.
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> Result<()> {
    let args = Args::parse();
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let xor = Blueprint::new("xor:5".parse()?, 64);
    let Some(devices) = args.devices else { return speed(&xor, &args) };
    println!("preset  device  seed  accuracy  epochs  CPU seconds");
    for (name, mlp, blueprint, crps) in [
        ("pypuf   xor:5", Mlp::pypuf(5), xor, 500_000),
        ("paper   rand1", Mlp::paper(), Preset::RAND1.blueprint(), 1_000_000),
    ] {
        for seed in args.seed..args.seed + devices {
            // The test responses are as noisy as the training ones.
            let device = blueprint.device(seed)?;
            let measure = |count, seed| device.measure(&Challenges::random(64, count, seed)?, Measurement::once(seed));
            let (data, test) = (Dataset::new(&measure(crps, 2 * seed)?, seed)?, measure(50_000, 2 * seed + 1)?);
            let started = ProcessTime::now();
            let fitted = mlp.fit(&data, None, ONE_RUN, &unlimited(seed))?;
            let (seconds, epochs) = (started.elapsed().as_secs_f64(), fitted.effort.samples as usize / crps);
            let accuracy = Dataset::new(&test, 0)?.all().accuracy(&fitted.model)?;
            println!("{name}  {seed:5}  {accuracy:8.4}  {epochs:6}  {seconds:11.1}");
        }
    }
    Ok(())
}

fn unlimited(seed: u64) -> Control {
    Control::seeded(seed).with_budget(Budget::Samples(u64::MAX))
}

/// Validation takes time here, and its samples are not counted.
fn speed(blueprint: &Blueprint, args: &Args) -> Result<()> {
    let challenges = Challenges::random(64, 500_000, args.seed)?;
    let data = Dataset::new(&blueprint.device(args.seed)?.puf().crps(&challenges)?, args.seed)?;
    println!("preset  trained per CPU-second  predicted per CPU-second");
    for (name, mlp) in [("pypuf", Mlp::pypuf(5)), ("paper", Mlp::paper())] {
        let mlp = Mlp { max_epochs: args.epochs, patience: usize::MAX, ..mlp };
        let started = ProcessTime::now();
        let model = mlp.fit(&data, None, ONE_RUN, &unlimited(args.seed))?.model;
        let trained = (args.epochs * data.train().len()) as f64 / started.elapsed().as_secs_f64();
        let started = ProcessTime::now();
        let predicted = model.eval(&challenges)?.len() as f64 / started.elapsed().as_secs_f64();
        println!("{name:6}  {trained:22.0}  {predicted:24.0}");
    }
    Ok(())
}
