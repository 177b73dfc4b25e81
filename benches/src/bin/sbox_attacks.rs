//! Runs each fault attack against each simulated AES, with many keys.

use anyhow::{Result, ensure};
use clap::Parser;
use nn_sbox::attack::{Attack, Experiment, Outcome, Target};

/// Prints a row for each target. A cell has the keys recovered, with the median and greatest number of encryptions.
#[derive(Parser)]
struct Args {
    /// Keys for each cell
    #[arg(long, default_value_t = 20)]
    keys: u64,
    /// Keys for a cell in which the first few all stay secret, since those runs are the long ones
    #[arg(long, default_value_t = 3)]
    kept_keys: u64,
    /// The first seed
    #[arg(long, default_value_t = 1000)]
    seed: u64,
    /// Only this target
    #[arg(long)]
    target: Option<Target>,
}

fn cell(args: &Args, experiment: Experiment) -> Result<String> {
    let mut outcomes: Vec<Outcome> = Vec::new();
    for run in 0..args.keys {
        if run == args.kept_keys && outcomes.iter().all(|outcome| !outcome.recovered) {
            break;
        }
        let outcome = Experiment { seed: args.seed.wrapping_add(run), ..experiment }.run()?;
        ensure!(outcome.found.iter().all(|found| *found == outcome.key), "a wrong key was taken for the right one");
        outcomes.push(outcome);
    }
    let mut efforts: Vec<_> = outcomes.iter().filter(|o| o.recovered).map(|o| o.ciphertexts).collect();
    efforts.sort_unstable();
    let total = |count: fn(&Outcome) -> u64| outcomes.iter().map(count).sum::<u64>();
    let released =
        format!("{} wrong and {} withheld of {}", total(|o| o.faulty), total(|o| o.withheld), total(|o| o.ciphertexts));
    let effort = efforts.last().map(|most| format!(" ({}, {most})", efforts[efforts.len() / 2]));
    Ok(format!("{} of {}{}; {released}", efforts.len(), outcomes.len(), effort.unwrap_or_default()))
}

fn main() -> Result<()> {
    let args = Args::parse();
    println!("| Target | t | PFA, t faults | PFA, t + 1 faults | DFA | SIFA |");
    for (target, hidden, tolerance, t) in [
        (Target::Table, None, None, 0),
        (Target::Copies, None, Some(1), 1),
        (Target::Coded, None, Some(1), 1),
        (Target::Network, Some(24), None, 1),
        (Target::Voted, Some(24), None, 1),
        (Target::Core, Some(24), None, 1),
        (Target::Copies, None, Some(7), 7),
        (Target::Coded, None, Some(7), 7),
        (Target::Network, Some(128), None, 7),
        (Target::Core, Some(128), None, 7),
    ] {
        if args.target.is_some_and(|only| only != target) {
            continue;
        }
        print!("| {} | {t} |", target.name());
        for (attack, faults) in
            [(Attack::Pfa, Some(t)), (Attack::Pfa, Some(t + 1)), (Attack::Dfa, None), (Attack::Sifa, None)]
        {
            print!(
                " {} |",
                cell(&args, Experiment { target, attack, faults, hidden, tolerance, ..Experiment::default() })?
            );
        }
        println!();
    }
    Ok(())
}
