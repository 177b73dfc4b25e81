//! How few CRPs the default attack needs on circuits that it is given, on fresh simulated devices and one thread.

use anyhow::Result;
use clap::{Parser, ValueEnum};
use puf_attacks::{Attack, Budget, Control, Options, default_attack};
use puf_core::{Bias, Blueprint, Challenges, DesignSpec, Noise, Puf};
use puf_learn::{Dataset, FULL_WEIGHT, Learner, Samples, StopRule, WiredLr};
use pufkit_benches::{agreement, cpu_limit, cpu_seconds, measure, median, use_one_thread};

const OWN_LOOPS: &str = "challenge 64
    a = arbiter([c[..25], a@12, c[25..50], a@38, c[50..]])
    b = arbiter([c[..30], b@20, c[30..58], b@44, c[58..]])
    d = arbiter([c[..35], d@8, c[35..46], d@28, c[46..]])
    response a ^ b ^ d";

/// A name, the design, and the CRPs of the `usual` and the `fewest` set.
const ROWS: [(&str, &str, usize, usize); 11] = [
    ("3-loops", "ff:1@15-25,30-40,45-55", 10_000, 4_000),
    ("5-loops", "ff:1@10-30,20-40,25-50,35-55,45-62", 20_000, 8_000),
    ("4x1-loop", "ff:4@20-40", 100_000, 25_000),
    ("3x2-loops", OWN_LOOPS, 300_000, 60_000),
    ("mpuf:3", "mpuf:3", 40_000, 15_000),
    ("mpuf:5", "mpuf:5", 150_000, 60_000),
    ("rmpuf:5", "rmpuf:5", 400_000, 150_000),
    ("oax:2,2,2", "oax:2,2,2", 40_000, 12_000),
    ("domino:3", "domino:3", 100_000, 30_000),
    ("xor-ipuf:3", "xor-ipuf:3", 100_000, 30_000),
    ("lppuf:4", "lppuf:4", 200_000, 60_000),
];

/// The agreement with the noise-free device that counts as solved.
const BAR: f64 = 0.97;

/// The uniformities that the chains of an imperfect device take in turn: those of the preset `rand1`.
const UNIFORMITIES: [f64; 6] = puf_core::Preset::RAND1.chain_uniformity;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Set {
    /// Standard noise-free devices, 5 a row, within 120 CPU-seconds each
    Usual,
    /// Twice those CRPs, with 95% reliability and biased chains
    Imperfect,
    /// Far fewer CRPs, 3 a row, within 600 CPU-seconds each
    Fewest,
    /// Millions of samples trained and of challenges simulated in a CPU-second, for benches/circuits/peers.py
    Speed,
}

#[derive(Parser)]
struct Args {
    set: Set,
    /// Only the rows with these names, such as mpuf:3
    rows: Vec<String>,
    /// The seed of the first device; the others follow it
    #[arg(long, default_value_t = 1000)]
    seed: u64,
    /// The CPU seconds for each device
    #[arg(long)]
    limit: Option<f64>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    use_one_thread()?;
    if args.set != Set::Speed {
        println!("| Circuit | CRPs | Solved | Least agreement | CPU seconds: median, most |\n|---|---|---|---|---|");
    }
    for (name, design, usual, fewest) in ROWS {
        if !(args.rows.is_empty() || args.rows.iter().any(|row| row == name)) {
            continue;
        }
        let spec: DesignSpec = design.parse()?;
        let standard = spec.blueprint(None)?;
        let row = match args.set {
            Set::Usual => solve(&standard, usual, 5, args.limit.unwrap_or(120.0), args.seed)?,
            Set::Fewest => solve(&standard, fewest, 3, args.limit.unwrap_or(600.0), args.seed)?,
            Set::Imperfect => {
                let bias = Bias::Uniformity(UNIFORMITIES.into_iter().cycle().take(standard.design.chains()).collect());
                let imperfect = Blueprint { bias, noise: Noise::Reliability(0.95), ..standard };
                solve(&imperfect, 2 * usual, 5, args.limit.unwrap_or(120.0), args.seed)?
            }
            Set::Speed => speed(&spec, args.seed)?,
        };
        println!("| {name} | {row} |");
    }
    Ok(())
}

fn solve(blueprint: &Blueprint, crps: usize, devices: u64, limit: f64, first_seed: u64) -> Result<String> {
    let attack =
        default_attack(Some(blueprint.design), Options { wiring: blueprint.wiring.clone(), ..Options::default() })?;
    let (mut agreements, mut times) = (Vec::new(), Vec::new());
    for seed in first_seed..first_seed + devices {
        let device = blueprint.device(seed)?;
        let train = measure(&device, crps, seed)?;
        let (fitted, seconds) = cpu_seconds(|| attack.run(&train, &cpu_limit(seed, limit)));
        agreements.push(agreement(&fitted?.model, &device, seed)?);
        times.push(seconds);
    }
    let solved = agreements.iter().filter(|&&agreement| agreement >= BAR).count();
    let least = 100.0 * agreements.iter().copied().fold(1.0, f64::min);
    let most = times.iter().copied().fold(0.0, f64::max);
    Ok(format!("{crps} | {solved}/{devices} | {least:.1}% | {:.2}, {most:.2}", median(times)))
}

/// Training is timed on random labels, from which no run escapes, and with so few validation samples that nearly every
/// sample takes a step.
fn speed(spec: &DesignSpec, seed: u64) -> Result<String> {
    const CHALLENGES: usize = 1 << 20;
    let (circuit, challenges) = (spec.circuit(None)?, Challenges::random(64, CHALLENGES, seed)?);
    let coin = |row: &[u64]| if puf_core::seed::hash(seed, row) & 1 == 0 { FULL_WEIGHT } else { -FULL_WEIGHT };
    let data = Dataset::from_shuffled(Samples::new(challenges.clone(), challenges.rows().map(coin).collect())?, 100)?;
    let control = Control::seeded(seed).with_budget(Budget::Samples(20_000_000));
    let learner = WiredLr { wiring: circuit.into() };
    let (fitted, training) = cpu_seconds(|| learner.fit(&data, None, StopRule::default(), &control));

    const PASSES: usize = 8;
    let device = spec.blueprint(None)?.device(seed)?;
    let (done, simulating) = cpu_seconds(|| (0..PASSES).try_for_each(|_| device.eval(&challenges).map(drop)));
    done?;
    let millions = |count: u64, seconds: f64| count as f64 / seconds / 1e6;
    let (trained, simulated) = (fitted?.effort.samples, (PASSES * CHALLENGES) as u64);
    Ok(format!("{:.1} | {:.1}", millions(trained, training), millions(simulated, simulating)))
}
