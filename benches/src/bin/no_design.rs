//! What the default attack makes of designs that it is not told, on fresh simulated devices and one thread.

use anyhow::Result;
use clap::Parser;
use puf_attacks::{Method, Options, evaluate};
use puf_core::{Blueprint, Challenges, CrpSet, Design, Noise, Wiring, pack, seed};
use pufkit_benches::{cpu_limit, cpu_seconds, measure, median, use_one_thread};
use rand::seq::SliceRandom;

const STAGES: usize = 64;

/// Three chains with two loops of their own each.
const OWN_LOOPS: &str = "challenge 64
a = arbiter([c[0..20], a@10, c[20..49], a@35, c[49..64]])
b = arbiter([c[0..30], b@15, c[30..54], b@40, c[54..64]])
d = arbiter([c[0..36], d@22, c[36..59], d@44, c[59..64]])
response a ^ b ^ d";

/// Each device, its CRPs, and the accuracy that the attack must reach. The goals have a bar too, but no claim to it.
const ROWS: [(&str, usize, f64); 17] = [
    ("ff:1@15-25,30-40,45-55", 100_000, 0.90),
    ("ff:1@8-16,20-28,32-40,44-52,56-62", 200_000, 0.83),
    ("ff:4@20-40", 500_000, 0.96),
    ("own-loops", 500_000, 0.80),
    ("mpuf:3", 100_000, 0.97),
    ("mpuf:5", 300_000, 0.95),
    ("rmpuf:5", 400_000, 0.92),
    ("oax:2,2,2", 200_000, 0.97),
    ("domino:3", 500_000, 0.91),
    ("xor-ipuf:3", 500_000, 0.97),
    ("lppuf:2", 500_000, 0.97),
    ("lppuf:4", 500_000, 0.50),
    ("crosstalk", 300_000, 0.95),
    ("permutation:2", 100_000, 0.98),
    ("lightweight:3", 100_000, 0.98),
    ("br:3", 100_000, 0.98),
    ("shuffled", 100_000, 0.97),
];

#[derive(Parser)]
struct Args {
    /// Only the rows whose names are exactly these, such as mpuf:3
    rows: Vec<String>,
    /// The seed of the first device; the others follow it
    #[arg(long, default_value_t = 4000)]
    seed: u64,
    #[arg(long, default_value_t = 5)]
    devices: u64,
    /// CPU-seconds for each device
    #[arg(long, default_value_t = 120.0)]
    limit: f64,
    /// The share of readings that are right. It does not apply to the row `crosstalk`
    #[arg(long)]
    reliability: Option<f64>,
    #[arg(long, default_value_t)]
    method: Method,
}

/// A 4-XOR with a tenth of each delay's variance in the products of neighbouring challenge bits.
fn crosstalk(count: usize, seed: u64) -> Result<CrpSet> {
    let chains = |seed| Blueprint::new(Design::Xor { chains: 4 }, STAGES).device(seed);
    let challenges = Challenges::random(STAGES, count, seed)?;
    // The parity features of these are the products of neighbours.
    let for_products: Vec<u64> = challenges.words().iter().map(|bits| bits ^ bits >> 2).collect();
    let linear = chains(seed)?.puf().delays(&challenges)?;
    let products = chains(!seed)?.puf().delays(&Challenges::from_words(STAGES, for_products)?)?;
    let delays = linear * 0.9f32.sqrt() + products * 0.1f32.sqrt();
    Ok(CrpSet::new(challenges, pack(delays.columns().into_iter().map(|delays| delays.product() < 0.0)))?)
}

/// The CRPs of one device, and its design if that has a name.
fn device(row: &str, count: usize, noise: Noise, seed: u64) -> Result<(CrpSet, Option<Design>)> {
    let blueprint = match row {
        "crosstalk" => return Ok((crosstalk(count, seed)?, None)),
        "own-loops" => Blueprint::wired(OWN_LOOPS.parse::<puf_core::Circuit>()?.into()),
        // One chain, whose challenge wires are in an order that the attack is not told.
        "shuffled" => {
            let mut order: Vec<usize> = (0..STAGES).collect();
            order.shuffle(&mut seed::rng(seed, &[]));
            Blueprint::wired(Wiring::permutations(&[order])?)
        }
        name => Blueprint::new(name.parse()?, STAGES),
    };
    Ok((measure(&Blueprint { noise, ..blueprint }.device(seed)?, count, seed)?, row.parse().ok()))
}

fn main() -> Result<()> {
    let args = Args::parse();
    use_one_thread()?;
    let rows: Vec<_> =
        ROWS.iter().filter(|row| args.rows.is_empty() || args.rows.iter().any(|name| name == row.0)).collect();
    anyhow::ensure!(!rows.is_empty(), "there is no such row");
    let noise = args.reliability.map_or(Noise::None, Noise::Reliability);
    let attack = args.method.attack_on(None, Options::default())?;

    println!(
        "| Device | CRPs | Bar | Reached | Accuracy: least, median | Named: rightly, wrongly | CPU seconds: median, most |"
    );
    println!("|---|---|---|---|---|---|---|");
    for &(row, count, bar) in rows {
        let (mut accuracies, mut times) = (Vec::new(), Vec::new());
        let (mut rightly, mut wrongly) = (0, 0);
        for seed in args.seed..args.seed + args.devices {
            let (crps, design) = device(row, count, noise, seed)?;
            let (result, seconds) = cpu_seconds(|| evaluate(&attack, crps, &cpu_limit(seed, args.limit)));
            let result = result?;
            match result.design(None) {
                None => {}
                named if named == design => rightly += 1,
                Some(named) => {
                    eprintln!("{row}, seed {seed}: named {named}");
                    wrongly += 1;
                }
            }
            accuracies.push(100.0 * result.score.accuracy.estimate);
            times.push(seconds);
        }
        let bar = 100.0 * bar;
        let reached = accuracies.iter().filter(|&&accuracy| accuracy >= bar).count();
        let least = accuracies.iter().copied().fold(f64::MAX, f64::min);
        let most = times.iter().copied().fold(0.0, f64::max);
        println!(
            "| `{row}` | {count} | {bar:.0}% | {reached}/{} | {least:.1}%, {:.1}% | {rightly}, {wrongly} | {:.1}, {most:.1} |",
            args.devices,
            median(accuracies),
            median(times),
        );
    }
    Ok(())
}
