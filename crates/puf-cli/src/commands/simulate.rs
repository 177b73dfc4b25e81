//! `puf simulate`

use std::{
    fmt,
    path::{Path, PathBuf},
};

use anyhow::Result;
use puf_attacks::Mapped;
use puf_core::{Challenges, CrpSet, Design, Mapping, Measurement, seed};
use puf_io::{Format, Metadata};
use serde::Serialize;

use super::{blueprint::BlueprintArgs, model_file};
use crate::output::{Output, percent, progress};

/// Write the CRPs of simulated devices
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  puf simulate --design xor:4 --uniformity 43,40,48,37 --reliability 96 --crps 100k -o board.crp"
)]
pub struct Args {
    /// The number of challenges, such as 50000, 100k or 1M
    #[arg(long, value_name = "N", value_parser = crate::values::whole)]
    crps: u32,
    /// A .crp, .npz, .csv or .txt file. With several devices, board.crp becomes board-0.crp and so on
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Readings of each challenge
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeats: u32,
    /// Keep only the majority vote of the readings
    #[arg(long)]
    majority: bool,
    /// Keep each chain's response too, before the final one
    #[arg(long)]
    chains: bool,
    /// Devices of this kind, each in a file of its own and all given the same challenges
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    devices: u32,
    /// The seed of the devices, and by default of the challenges and the noise
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The seed of the challenges and the noise, to measure the same devices afresh
    #[arg(long, value_name = "SEED")]
    challenge_seed: Option<u64>,
    /// Also save the true weights, as a model for `puf predict`
    #[arg(long, value_name = "MODEL")]
    weights: Option<PathBuf>,
    #[command(flatten)]
    device: BlueprintArgs,
}

#[derive(Serialize)]
struct Report {
    design: Design,
    stages: usize,
    crps: u32,
    repeats: u32,
    devices: Vec<Written>,
}

#[derive(Serialize)]
struct Written {
    file: String,
    uniformity: f64,
    sigma: f64,
}

pub fn run(args: Args, output: &Output) -> Result<()> {
    Format::from_path(&args.output)?;
    let (blueprint, challenge_seed) = (args.device.blueprint(), args.challenge_seed.unwrap_or(args.seed));
    let challenges = Challenges::random(blueprint.stages, args.crps as usize, challenge_seed)?;
    let origin = format!("simulated {}, seed {}", blueprint.design, args.seed);
    let metadata = Metadata::from([("origin".into(), origin)]);

    let bar = progress("simulating", (args.devices > 1).then_some(args.devices.into()));
    let mut devices = Vec::new();
    for index in bar.wrap_iter(0..args.devices) {
        let device = blueprint.member(args.seed, index as usize)?;
        let once = Measurement::once(seed::derive(challenge_seed, &[args.seed, index.into()]));
        let mut crps =
            device.measure(&challenges, Measurement { repeats: args.repeats, chains: args.chains, ..once })?;
        if args.majority {
            crps = CrpSet::new(challenges.clone(), crps.responses().majority())?;
        }
        let file = numbered(&args.output, index, args.devices);
        puf_io::write_crps_with(&file, &crps, &metadata)?;
        if let Some(path) = args.weights.as_ref().map(|path| numbered(path, index, args.devices)) {
            let model = Mapped { mapping: Mapping::default(), inner: device.puf().clone().into() };
            model_file::check_destination(&path)?;
            model_file::save(&path, vec![(crps.responses().output_bit()?, model)])?;
        }
        let uniformity = puf_metrics::uniformity_by_bit(crps.responses())?[crps.responses().output_bit()?].estimate;
        devices.push(Written { file: file.display().to_string(), uniformity, sigma: device.sigma() });
    }
    bar.finish_and_clear();
    output.print(&Report {
        design: blueprint.design,
        stages: blueprint.stages,
        crps: args.crps,
        repeats: args.repeats,
        devices,
    })
}

/// The file of one of `count` devices. Numbers are padded so that the names sort in order.
fn numbered(path: &Path, index: u32, count: u32) -> PathBuf {
    if count == 1 {
        return path.into();
    }
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{index:0width$}", width = (count - 1).to_string().len()));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { design, stages, crps, .. } = self;
        self.devices.iter().try_for_each(|Written { file, uniformity, .. }| {
            writeln!(
                f,
                "{file}: {crps} simulated CRPs of {design}, {stages} stages, uniformity {}",
                percent(*uniformity)
            )
        })
    }
}
