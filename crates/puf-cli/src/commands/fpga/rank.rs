//! `puf fpga rank`

use std::{fmt, path::PathBuf};

use fpga_link::{Finalists, Ranking};
use serde::Serialize;

use pufkit::percent;

use crate::output::{Output, progress};

/// Rank placements by the uniformity of their chains and of their final response, and by uniqueness over boards
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf fpga rank captures/*.crp")]
pub struct Args {
    /// A capture of each placement on each board, with the chains' responses
    #[arg(required = true)]
    files: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Report(Ranking);

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let bar = progress("reading", Some(args.files.len() as u64));
    let ranking = Ranking::read(&args.files, || bar.inc(1))?;
    bar.finish_and_clear();
    output.print(&Report(ranking))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Ranking { candidates, by_chains, by_final, finalists, .. } = &self.0;
        writeln!(f, "Rule 1  Rule 2  Chain bias    Final  Placement    File")?;
        for &index in by_chains.iter().chain(by_final.iter().filter(|index| !by_chains.contains(index))) {
            let rank =
                |order: &[usize]| order.iter().position(|&i| i == index).map_or("-".into(), |at| (at + 1).to_string());
            let candidate = &candidates[index];
            let (bias, last) = (percent(candidate.chain_bias()), percent(candidate.final_uniformity));
            let (placement, name) = (candidate.placement.as_deref().unwrap_or("-"), &candidate.name);
            writeln!(
                f,
                "{:>6}  {:>6}  {bias:>10}  {last:>7}  {placement:<11}  {name}",
                rank(by_chains),
                rank(by_final)
            )?;
        }
        for &Finalists { family, by_chains, by_final } in finalists {
            let first = by_chains.map_or("none", |index| &candidates[index].name);
            let family = if family == "none" { "other" } else { family };
            writeln!(f, "Best of the {family} placements: {first} by rule 1, {} by rule 2", candidates[by_final].name)?;
        }
        writeln!(f, "Rule 1: the chains nearest to 50% on average, with a final uniformity from 40% to 60%.")?;
        writeln!(f, "Rule 2: the final uniformity nearest to 50%.")?;
        self.uniqueness(f)
    }
}

impl Report {
    fn uniqueness(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Ranking { candidates, by_uniqueness, .. } = &self.0;
        if by_uniqueness.is_empty() {
            return writeln!(
                f,
                "Neither rule shows whether chips differ. For that, capture a bitstream on several boards."
            );
        }
        writeln!(f, "\nRank  Boards  Uniqueness of the chains    Final  Placement    First file")?;
        for (population, rank) in by_uniqueness.iter().zip(1..) {
            let shares = population.chain_uniqueness.iter().copied();
            let (chains, last) =
                match (shares.clone().reduce(f64::min), shares.reduce(f64::max), population.final_uniqueness) {
                    (Some(low), Some(high), Some(last)) => {
                        (format!("{} to {}", percent(low), percent(high)), percent(last))
                    }
                    _ => ("no common challenges".into(), "-".into()),
                };
            let (boards, first) = (population.candidates.len(), &candidates[population.candidates[0]]);
            let placement = first.placement.as_deref().unwrap_or("-");
            writeln!(f, "{rank:>4}  {boards:>6}  {chains:>24}  {last:>7}  {placement:<11}  {}", first.name)?;
        }
        writeln!(f, "Over several boards, the best has its chains nearest to 50% in both uniformity and uniqueness.")
    }
}
