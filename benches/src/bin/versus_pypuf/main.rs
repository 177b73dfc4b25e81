//! Our time, pypuf's time and the ratio, in CPU time and on the same data. `benches/pypuf/run` starts it.

mod peer;

use std::{path::PathBuf, time::Instant};

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use puf_attacks::{Attack, Budget, Control, Modelling, StopRule};
use puf_core::{Blueprint, Challenges, CrpSet, DelayPuf, Design, Puf, Responses, simd};
use puf_learn::Learner;
use pufkit_benches::{agreement, cpu_limit, cpu_seconds, measure, use_one_thread};
use serde_json::json;

use crate::peer::Peer;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Rows {
    Evaluate,
    Rate,
    Success,
    Uniqueness,
    #[cfg(feature = "mlp")]
    Mlp,
    Levels,
    Threads,
}

#[derive(Parser)]
struct Args {
    /// An interpreter that has pypuf
    #[arg(long)]
    python: PathBuf,
    /// The seed of the first device
    #[arg(long, default_value_t = 1000)]
    seed: u64,
    rows: Vec<Rows>,
}

fn print_times(work: &str, ours: f64, theirs: f64) {
    println!("| {work} | {:.2} ms | {:.0} ms | {:.0}× |", 1e3 * ours, 1e3 * theirs, theirs / ours);
}

fn print_rates(work: &str, ours: f64, theirs: f64) {
    println!("| {work} | {:.1}M/s | {:.2}M/s | {:.1}× |", ours / 1e6, theirs / 1e6, ours / theirs);
}

/// The result, and the least of three times, as for the peer.
fn best_of_three<T>(mut work: impl FnMut() -> T) -> (T, f64) {
    let first_two = cpu_seconds(&mut work).1.min(cpu_seconds(&mut work).1);
    let (result, third) = cpu_seconds(work);
    (result, third.min(first_two))
}

fn standard(chains: usize, count: usize, seed: u64) -> Result<CrpSet> {
    measure(&Blueprint::new(Design::Xor { chains }, 64).device(seed)?, count, seed)
}

/// Samples a second of a whole attack, its set-up, checks and restarts included, on data that it cannot learn.
fn rate<L: Learner>(learner: L, hard: &CrpSet, samples: u64) -> Result<f64> {
    let control = Control::default().with_budget(Budget::Samples(samples));
    let (fitted, seconds) = cpu_seconds(|| Modelling::new(learner).run(hard, &control));
    Ok(fitted?.effort.samples as f64 / seconds)
}

fn evaluate(peer: &mut Peer, seed: u64) -> Result<()> {
    for name in ["arbiter", "xor:2", "xor:4", "xor:8", "ipuf:1,5"] {
        let (design, file): (Design, _) = (name.parse()?, peer.share(&standard(1, 1_000_000, seed)?)?);
        let reply = peer.ask(
            json!({"job": "evaluate", "file": file, "upper": design.upper_chains(), "lower": design.lower_chains()}),
        )?;
        let puf = DelayPuf::from_chains(design, &serde_json::from_value::<Vec<Vec<f64>>>(reply["weights"].clone())?)?;
        let theirs = puf_io::read_crps(file)?;
        let (ours, seconds) = best_of_three(|| puf.eval(theirs.challenges()));
        ensure!(&ours? == theirs.responses(), "the responses of {name} differ from pypuf's");
        print_times(&format!("Evaluate 1M challenges, {name}"), seconds, reply["seconds"].as_f64().unwrap_or(f64::NAN));
    }
    Ok(())
}

/// All time spent, failed runs included, for each run that reaches 95%. pypuf's runs end after `epochs`.
fn success(peer: &mut Peer, seed: u64) -> Result<()> {
    for (chains, count, devices, epochs) in [(4, 50_000, 10, 100), (5, 200_000, 6, 60), (6, 1_000_000, 5, 20)] {
        let (design, mut ours, mut theirs) = (Design::Xor { chains }, (0.0, 0), (0.0, 0));
        for seed in seed..seed + devices {
            let device = Blueprint::new(design, 64).device(seed)?;
            let crps = measure(&device, count, seed)?;
            // A little over 95%, so that chance in the validation set cannot leave the true figure under it.
            let attack = Modelling { stop: StopRule { accuracy: Some(0.965), runs: None }, ..Modelling::lr(design) };
            let (fitted, seconds) = cpu_seconds(|| attack.run(&crps, &cpu_limit(seed, 30.0)));
            ours = (ours.0 + seconds, ours.1 + u32::from(agreement(&fitted?.model, &device, seed)? >= 0.95));
            let reply = peer.ask(
                json!({"job": "succeed", "file": peer.share(&crps)?, "chains": chains, "epochs": epochs, "seed": seed}),
            )?;
            theirs = (
                theirs.0 + reply["seconds"].as_f64().unwrap_or(f64::NAN),
                theirs.1 + u32::from(reply["solved"] == true),
            );
        }
        let work =
            format!("Expected time to 95%, {design}, {count} CRPs (solved: {} and {} of {devices})", ours.1, theirs.1);
        print_times(&work, ours.0 / f64::from(ours.1), theirs.0 / f64::from(theirs.1));
    }
    Ok(())
}

fn uniqueness(peer: &mut Peer, seed: u64) -> Result<()> {
    let (challenges, devices) =
        (Challenges::random(64, 1_000_000, seed)?, Blueprint::new(Design::ARBITER, 64).population(seed, 100)?);
    let responses = devices.iter().map(|device| device.eval(&challenges)).collect::<Result<Vec<Responses>, _>>()?;
    let words = responses.iter().flat_map(|responses| responses.votes()[0].as_raw_slice());
    std::fs::write(peer.file("bits"), words.flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>())?;
    let theirs = peer.figure(json!({"job": "uniqueness", "file": peer.file("bits"), "devices": 100}), "seconds")?;
    let (ours, seconds) = cpu_seconds(|| puf_metrics::uniqueness(&responses));
    ensure!((ours?.estimate - 0.5).abs() < 0.02, "independent devices should differ on half of their responses");
    print_times("Uniqueness, 100 devices by 1M", seconds, theirs);
    Ok(())
}

fn lr(chains: usize) -> puf_learn::Lr {
    puf_learn::Lr::new(Design::Xor { chains })
}

fn main() -> Result<()> {
    let args = Args::parse();
    use_one_thread()?;
    let (mut peer, hard) = (Peer::start(&args.python)?, standard(40, 500_000, args.seed)?);
    println!("| Work, 64 stages | pufkit ({}) | pypuf | Ratio |\n|---|---|---|---|", simd::name());
    for rows in if args.rows.is_empty() { Rows::value_variants() } else { &args.rows } {
        match rows {
            Rows::Evaluate => evaluate(&mut peer, args.seed)?,
            Rows::Success => success(&mut peer, args.seed)?,
            Rows::Uniqueness => uniqueness(&mut peer, args.seed)?,
            Rows::Rate => {
                for chains in [4, 6, 8] {
                    let theirs =
                        peer.figure(json!({"job": "rate", "file": peer.share(&hard)?, "chains": chains}), "rate")?;
                    print_rates(&format!("LR samples, {chains} chains"), rate(lr(chains), &hard, 300_000_000)?, theirs);
                }
            }
            #[cfg(feature = "mlp")]
            Rows::Mlp => {
                for (mlp, activation) in [(puf_learn::Mlp::paper(), "relu"), (puf_learn::Mlp::pypuf(5), "tanh")] {
                    let request = json!({"job": "rate", "file": peer.share(&hard)?, "network": mlp.hidden, "activation": activation});
                    let (work, theirs) =
                        (format!("MLP samples, {:?} {activation}", mlp.hidden), peer.figure(request, "rate")?);
                    print_rates(&work, rate(mlp, &hard, 6_000_000)?, theirs);
                }
            }
            Rows::Levels => {
                // The last level forced is the widest, which the other rows then use.
                for (name, _) in simd::levels().iter().rev() {
                    simd::force(name)?;
                    println!(
                        "| LR samples, 6 chains, forced to {name} | {:.1}M/s | | |",
                        rate(lr(6), &hard, 30_000_000)? / 1e6
                    );
                }
            }
            Rows::Threads => {
                let wall_rate = |threads| -> Result<f64> {
                    let (pool, start) = (rayon::ThreadPoolBuilder::new().num_threads(threads).build()?, Instant::now());
                    let control = Control::default().with_budget(Budget::Time(std::time::Duration::from_secs(5)));
                    let fitted = pool.install(|| Modelling::new(lr(6)).run(&hard, &control))?;
                    Ok(fitted.effort.samples as f64 / start.elapsed().as_secs_f64())
                };
                let (one, two) = (wall_rate(1)?, wall_rate(2)?);
                println!(
                    "| LR samples in wall time, 6 chains, two threads | {:.1}M/s | | {:.2}× one thread |",
                    two / 1e6,
                    two / one
                );
            }
        }
    }
    Ok(())
}
