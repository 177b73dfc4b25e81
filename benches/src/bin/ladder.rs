//! How few CRPs the default attack needs, on fresh simulated devices and one thread.

use anyhow::Result;
use clap::{Parser, ValueEnum};
use puf_attacks::{Attack, Fitted, Mapped, Method, Options};
use puf_core::{Bias, BitOrder, Blueprint, Challenges, CrpSet, Mapping, Measurement, Noise, Preset};
use pufkit_benches::{agreement, cpu_limit, cpu_seconds, median, use_one_thread};

/// The design, its stages, and the CRPs of the `usual` and the `fewest` set.
const LADDER: [(&str, usize, Option<usize>, usize); 14] = [
    ("xor:4", 64, Some(15_000), 8_000),
    ("xor:5", 64, Some(40_000), 20_000),
    ("xor:6", 64, Some(160_000), 80_000),
    ("xor:7", 64, Some(560_000), 280_000),
    ("xor:8", 64, Some(2_700_000), 1_300_000),
    ("xor:9", 64, None, 20_000_000),
    ("ipuf:1,5", 64, Some(75_000), 40_000),
    ("ipuf:1,6", 64, Some(400_000), 200_000),
    ("ipuf:1,7", 64, Some(2_000_000), 1_000_000),
    ("ipuf:5,5", 64, Some(150_000), 75_000),
    ("ipuf:6,6", 64, Some(600_000), 300_000),
    ("ipuf:7,7", 64, None, 4_000_000),
    ("ipuf:8,8", 64, None, 20_000_000),
    ("xor:5", 128, Some(400_000), 200_000),
];

/// The longest designs, from the fewest CRPs that most of their devices fall to.
const RECORDS: [(&str, usize); 4] =
    [("xor:9", 8_000_000), ("xor:10", 30_000_000), ("ipuf:8,8", 10_000_000), ("ipuf:9,9", 40_000_000)];

/// CRPs from which most devices fall at once, and those whose chains overlap least take far longer.
const TAIL: [(&str, usize); 2] = [("xor:7", 280_000), ("xor:8", 1_300_000)];

const REPEATS: [(&str, usize); 4] =
    [("xor:10", 200_000), ("ipuf:1,8", 400_000), ("xor:16", 200_000), ("ipuf:10,10", 400_000)];

const WIRED: [(&str, usize); 4] =
    [("br:4", 30_000), ("lightweight:4", 100_000), ("permutation:4", 100_000), ("random:4", 100_000)];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Set {
    /// Standard noise-free devices, 10 a row, within 240 CPU-seconds each
    Usual,
    /// The same from far fewer CRPs, 3 a row, within 1,200 CPU-seconds each
    Fewest,
    /// The longest designs, 5 a row, within 600 CPU-seconds each
    Records,
    /// The slow devices among 20 a row, within 60 CPU-seconds each
    Tail,
    /// More data, noise, bias and resemblance
    Imperfect,
    /// The rand1 preset over the whole range of resemblance
    Rand1,
    /// 1M CRPs with no design given, and every other device in the reverse bit order, within 120 CPU-seconds each
    Unknown,
    /// 11 readings of each challenge, with chains that are 98% reliable, 5 a row
    Repeats,
    /// Designs with an input transform, 5 a row
    Wired,
}

#[derive(Parser)]
struct Args {
    set: Set,
    /// Only the rows whose names are exactly these, such as xor:6 or xor:5/128
    rows: Vec<String>,
    /// The seed of the first device; the others follow it
    #[arg(long, default_value_t = 1000)]
    seed: u64,
    #[arg(long)]
    devices: Option<u64>,
    /// CPU-seconds for each device
    #[arg(long)]
    limit: Option<f64>,
    /// CRPs in place of each row's own
    #[arg(long)]
    crps: Option<usize>,
    #[arg(long, default_value_t)]
    method: Method,
    /// Withhold the design, as the set `unknown` does
    #[arg(long)]
    no_design: bool,
    /// Print the result of each device as it comes
    #[arg(long)]
    each: bool,
}

struct Row {
    name: String,
    variant: String,
    blueprint: Blueprint,
    crps: usize,
    bar: f64,
}

fn ladder(set: Set) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for (design, stages, usual, fewest) in LADDER {
        let name = if stages == 64 { design.into() } else { format!("{design}/{stages}") };
        let plain = Blueprint::new(design.parse()?, stages);
        let mut add = |variant: &str, blueprint, crps, bar| {
            rows.push(Row { name: name.clone(), variant: variant.into(), blueprint, crps, bar });
        };
        match (set, usual) {
            (Set::Fewest, _) => add("", plain, fewest, 0.98),
            (Set::Usual, Some(crps)) => add("", plain, crps, 0.98),
            (Set::Imperfect, Some(crps)) if ["xor:6", "ipuf:1,5", "ipuf:5,5"].contains(&design) => {
                let shares = Preset::RAND1.chain_uniformity.into_iter().cycle().take(plain.design.chains());
                add("", plain.clone(), 5 * crps, 0.98);
                add("90% reliable", Blueprint { noise: Noise::Reliability(0.9), ..plain.clone() }, 2 * crps, 0.95);
                add("biased", Blueprint { bias: Bias::Uniformity(shares.collect()), ..plain.clone() }, 2 * crps, 0.98);
                for resemblance in [0.2, 0.5, 0.8] {
                    add(
                        &format!("resemblance {resemblance}"),
                        Blueprint { resemblance, ..plain.clone() },
                        2 * crps,
                        0.98,
                    );
                }
            }
            _ => {}
        }
    }
    Ok(rows)
}

fn rand1() -> Vec<Row> {
    let preset = Preset::RAND1.blueprint();
    let sizes = [(preset.noise, 100_000, 0.98), (preset.noise, 1_000_000, 0.99), (Noise::None, 1_000_000, 0.997)];
    let row = |resemblance, (noise, crps, bar)| Row {
        name: "rand1".into(),
        variant: format!("{}resemblance {resemblance}", if noise == Noise::None { "noise-free, " } else { "" }),
        blueprint: Blueprint { resemblance, noise, ..preset.clone() },
        crps,
        bar,
    };
    sizes
        .into_iter()
        .flat_map(|size| [0.0, 0.2, preset.resemblance, 0.5, 0.65, 0.8].map(|share| row(share, size)))
        .collect()
}

fn unknown() -> Result<Vec<Row>> {
    let row = |name: &str, variant: &str, blueprint| Row {
        name: name.into(),
        variant: variant.into(),
        blueprint,
        crps: 1_000_000,
        bar: 0.98,
    };
    let mut rows = vec![row("rand1", "", Preset::RAND1.blueprint())];
    for design in ["arbiter", "xor:2", "xor:4", "xor:5", "xor:6", "ipuf:1,1", "ipuf:1,5", "ipuf:3,2", "ipuf:4,4"] {
        let plain = Blueprint::new(design.parse()?, 64);
        rows.push(row(design, "", plain.clone()));
        rows.push(row(design, "95% reliable", Blueprint { noise: Noise::Reliability(0.95), ..plain }));
    }
    Ok(rows)
}

/// Rows of 64 stages from each design's name and CRPs.
fn listed(rows: &[(&str, usize)], noise: Noise, bar: f64) -> Result<Vec<Row>> {
    let row = |&(name, crps): &(&str, usize)| {
        let blueprint = Blueprint { noise, ..Blueprint::new(name.parse()?, 64) };
        Ok(Row { name: name.into(), variant: String::new(), blueprint, crps, bar })
    };
    rows.iter().map(row).collect()
}

fn main() -> Result<()> {
    let args = Args::parse();
    use_one_thread()?;
    let ((devices, limit), mut rows) = match args.set {
        Set::Fewest => ((3, 1200.0), ladder(args.set)?),
        Set::Records => ((5, 600.0), listed(&RECORDS, Noise::None, 0.98)?),
        Set::Tail => ((20, 60.0), listed(&TAIL, Noise::None, 0.98)?),
        Set::Rand1 => ((10, 240.0), rand1()),
        Set::Unknown => ((10, 120.0), unknown()?),
        Set::Repeats => ((5, 120.0), listed(&REPEATS, Noise::ChainReliability(0.98), 0.95)?),
        Set::Wired => ((5, 120.0), listed(&WIRED, Noise::None, 0.98)?),
        set => ((10, 240.0), ladder(set)?),
    };
    let (devices, limit) = (args.devices.unwrap_or(devices), args.limit.unwrap_or(limit));
    rows.retain(|row| args.rows.is_empty() || args.rows.contains(&row.name));
    anyhow::ensure!(!rows.is_empty(), "this set has no such row");

    println!("| Design | CRPs | Bar | Reached | Named | Least agreement | CPU seconds: median | most | Runs |");
    println!("|---|---|---|---|---|---|---|---|---|");
    for Row { name, variant, blueprint, crps, bar } in rows {
        let (crps, is_told) = (args.crps.unwrap_or(crps), args.set != Set::Unknown && !args.no_design);
        let attack = args.method.attack_on(is_told.then_some(blueprint.design), Options::default())?;
        let (mut agreements, mut times, mut runs, mut named) = (vec![], vec![], 0, 0);
        for seed in args.seed..args.seed + devices {
            let device = blueprint.device(seed)?;
            let is_reversed = args.set == Set::Unknown && seed % 2 == 1;
            let order = Mapping::from(if is_reversed { BitOrder::Reversed } else { BitOrder::AsStored });
            let how = Measurement { repeats: if args.set == Set::Repeats { 11 } else { 1 }, ..Measurement::once(seed) };
            let (challenges, responses) =
                device.measure(&Challenges::random(blueprint.stages, crps, seed)?, how)?.into_parts();
            let train = CrpSet::new(order.apply(&challenges)?, responses)?;
            let (fitted, seconds) = cpu_seconds(|| attack.run(&train, &cpu_limit(seed, limit)));
            let Fitted { model, effort, .. } = fitted?;
            match model.inner.design() {
                Some(found) if found != blueprint.design => {
                    eprintln!("{name}, seed {seed}: named {found}, {}", model.mapping)
                }
                found => named += u32::from(found.is_some()),
            }
            agreements.push(agreement(&Mapped { mapping: order, inner: model }, &device, seed)?);
            if args.each {
                eprintln!("{name}, seed {seed}: {:.2}% in {seconds:.1} s", 100.0 * agreements[times.len()]);
            }
            times.push(seconds);
            runs += effort.runs;
        }
        let reached = agreements.iter().filter(|&&agreement| agreement >= bar).count();
        let (least, most) = (agreements.into_iter().fold(1.0, f64::min), times.iter().copied().fold(0.0, f64::max));
        let (label, bar, least, median) = (format!("{name} {variant}"), 100.0 * bar, 100.0 * least, median(times));
        println!(
            "| {} | {crps} | {bar:.1}% | {reached}/{devices} | {named} | {least:.2}% | {median:.2} | {most:.2} | {runs} |",
            label.trim()
        );
    }
    Ok(())
}
