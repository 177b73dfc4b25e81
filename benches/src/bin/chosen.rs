//! How few queries an attacker needs who chooses the challenges, on fresh simulated devices and one thread.

use anyhow::Result;
use clap::{Parser, ValueEnum};
use puf_attacks::{Adaptive, ChallengeList, Options, default_attack, evaluate};
use puf_core::{Blueprint, Design, Measurement, Noise};
use pufkit_benches::{agreement, cpu_limit, cpu_seconds, median, use_one_thread};

/// The agreement with the noise-free device that counts as a success.
const BAR: f64 = 0.98;

#[derive(Clone, Copy, ValueEnum)]
enum Attacker {
    /// Asks the list of `puf challenges`, a part of which is held out for the test
    List,
    /// Asks until it has a model, up to the number of queries
    Adaptive,
}

#[derive(Parser)]
struct Args {
    attacker: Attacker,
    design: Design,
    queries: u64,
    #[arg(long, default_value_t = 64)]
    stages: usize,
    /// The reliability of each chain, such as 0.99
    #[arg(long)]
    reliability: Option<f64>,
    /// The seed of the first device; the others follow it
    #[arg(long, default_value_t = 1000)]
    seed: u64,
    #[arg(long, default_value_t = 5)]
    devices: u64,
    /// CPU-seconds for each device
    #[arg(long, default_value_t = 600.0)]
    limit: f64,
    /// Withhold the design
    #[arg(long)]
    no_design: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    use_one_thread()?;
    let noise = args.reliability.map_or(Noise::None, Noise::ChainReliability);
    let blueprint = Blueprint { noise, ..Blueprint::new(args.design, args.stages) };
    let design = (!args.no_design).then_some(args.design);
    let (mut reached, mut queries, mut times) = (0, Vec::new(), Vec::new());
    for seed in args.seed..args.seed + args.devices {
        let device = blueprint.device(seed)?;
        let control = cpu_limit(seed, args.limit);
        let (result, seconds) = cpu_seconds(|| match args.attacker {
            Attacker::List => {
                let list = ChallengeList::new(design, args.stages, args.queries as usize, seed)?;
                let crps = device.measure(&list.challenges, Measurement::once(seed))?;
                anyhow::Ok((evaluate(&default_attack(design, Options::default())?, crps, &control)?, args.queries))
            }
            Attacker::Adaptive => {
                let attack = Adaptive { design, most_queries: args.queries, ..Adaptive::default() };
                let result = attack.run(&mut device.queryable(seed), &control)?;
                Ok((result.evaluation, result.queries))
            }
        });
        let (result, asked) = result?;
        let agreement = agreement(&result.fitted.model, &device, seed)?;
        let named = result.design(design).map_or("no design".into(), |design| design.to_string());
        let (verdict, runs) = (result.score.verdict.name(), result.fitted.effort.runs);
        println!(
            "seed {seed}: {:.2}% from {asked} queries in {seconds:.1} s and {runs} runs; {verdict}, {named}",
            100.0 * agreement
        );
        reached += u32::from(agreement >= BAR);
        queries.push(asked as f64);
        times.push(seconds);
    }
    println!(
        "{reached} of {} reached the bar; medians: {} queries, {:.1} s",
        args.devices,
        median(queries),
        median(times)
    );
    Ok(())
}
