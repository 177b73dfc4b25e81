//! `puf fpga capture`

use std::{fmt, path::PathBuf};

use fpga_link::{Capture, Captured, Progress, Source};
use indicatif::ProgressStyle;
use serde::Serialize;

use super::connection::ConnectionArgs;
use crate::output::{Output, progress};
use crate::values::whole;

/// Read a board's CRPs into a file. Run it again to resume, or with a larger --crps to add more
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf fpga capture --port /dev/ttyUSB1 --crps 1M --repeats 11 -o board.crp")]
pub struct Args {
    /// The number of challenges, such as 50000, 100k or 1M [default with --challenges: all]
    #[arg(long, value_name = "N", value_parser = whole, required_unless_present = "challenges")]
    crps: Option<u32>,
    /// A .crp file, which grows as CRPs come; or .npz, .csv or .txt, written at the end
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Readings of each challenge
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeats: u32,
    /// Keep only the majority vote of the readings
    #[arg(long)]
    majority: bool,
    /// Leave out the responses of the chains, which is several times quicker
    #[arg(long)]
    final_only: bool,
    /// The name of this board, by which `puf metrics` groups its files
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// The name of the condition that it is under, such as 85C
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    condition: Option<String>,
    /// The seed of the challenges. One seed gives every board the same ones
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Ask the challenges of this file
    #[arg(long, value_name = "FILE", conflicts_with = "seed")]
    challenges: Option<PathBuf>,
    #[command(flatten)]
    connection: ConnectionArgs,
}

#[derive(Serialize)]
struct Report {
    file: String,
    repeats: u32,
    #[serde(flatten)]
    captured: Captured,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let guard = output.guard.reading(&args.challenges);
    guard.check([&puf_io::crps_target(&args.output, &puf_io::Metadata::new())?])?;
    let mut board = args.connection.connect(args.final_only)?;
    let stages = board.header().challenge_bits;

    let read = |path| pufkit::read_challenges(path, stages, &Default::default()).map(|(list, _)| list);
    let list = args.challenges.map(read).transpose()?;
    let crps = args.crps.map(|crps| crps as usize).or(list.as_ref().map(|list| list.len())).unwrap_or(0);
    let source = list.map_or(Source::Seed(args.seed), Source::List);
    let labels = [(puf_campaign::DEVICE, args.device), (puf_campaign::CONDITION, args.condition)];
    let labels = labels.into_iter().filter_map(|(key, name)| Some((key.into(), name?))).collect();
    let capture = Capture { source, crps, repeats: args.repeats, majority: args.majority, labels };

    let style = "{bar:30} {human_pos} of {human_len} CRPs, {per_sec:0}, {eta} left";
    let bar = progress("", Some(crps as u64)).with_style(ProgressStyle::with_template(style)?);
    let captured = capture.run_guarded(&mut *board, &args.output, &guard, |Progress { resumed, done }| {
        bar.set_position(done as u64);
        if done == resumed {
            bar.reset_eta();
        }
    })?;
    bar.finish_and_clear();
    output.print(&Report { file: args.output.display().to_string(), repeats: args.repeats, captured })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Captured { crps, resumed, seconds, traffic, header } = &self.captured;
        let (stages, bits) = (header.challenge_bits, header.response_bits);
        let plural = if bits == 1 { "" } else { "s" };
        writeln!(f, "{}: {crps} CRPs of {stages} stages and {bits} response bit{plural}", self.file)?;
        header.metadata.iter().try_for_each(|(name, value)| writeln!(f, "  {name:<12} {value}"))?;
        if *resumed > 0 {
            writeln!(f, "  {:<12} {resumed} were there already", "resumed")?;
        }
        if crps > resumed {
            let (new, retries) = (crps - resumed, traffic.retries);
            let rate = new as f64 / seconds;
            writeln!(f, "  {:<12} {new} in {seconds:.2} s, {rate:.0} a second, with {retries} retries", "read")?;
        }
        Ok(())
    }
}
