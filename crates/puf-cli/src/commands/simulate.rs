//! `puf simulate`

use std::path::PathBuf;

use pufkit::{ReadOptions, Simulation, SimulationFiles};

use super::device::DeviceArgs;
use crate::output::{Output, progress};

/// Write the CRPs of simulated devices
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  puf simulate --design xor:4 --uniformity 43,40,48,37 --reliability 96 --crps 100k -o board.crp"
)]
pub struct Args {
    /// The number of challenges, such as 50000, 100k or 1M
    #[arg(long, value_name = "N", value_parser = crate::values::whole, required_unless_present = "challenges")]
    crps: Option<u32>,
    /// Ask the challenges of this file, in place of random ones
    #[arg(long, value_name = "FILE", conflicts_with = "crps")]
    challenges: Option<PathBuf>,
    /// A .crp, .npz, .csv or .txt file. With several devices, board.crp becomes board-0.crp and so on. The name may
    /// have {device}, {condition} and {reading} in it, as in 'boards/board{device}/{condition}/rep{reading}.csv'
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
    /// Read each device at each of these temperatures in °C, such as -40,25,85
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        allow_hyphen_values = true,
        conflicts_with = "temperature"
    )]
    temperatures: Vec<f64>,
    /// And at each of these supply voltages, divided by the nominal one
    #[arg(long, value_name = "LIST", value_delimiter = ',', conflicts_with = "voltage")]
    voltages: Vec<f64>,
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
    device: DeviceArgs,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let Args { repeats, majority, chains, seed, challenge_seed, .. } = args;
    let guard = output.guard.reading(args.device.file()).reading(&args.challenges);
    let files = SimulationFiles { crps: args.output, weights: args.weights, guard };
    let (device, devices, crps) = (args.device.spec()?, args.devices as usize, args.crps.unwrap_or(0) as usize);
    let read = |path| puf_io::read_challenges(path, None, &ReadOptions::default()).map(|(list, _)| list);
    let challenges = args.challenges.map(read).transpose()?;
    let (temperatures, voltages) = (args.temperatures, args.voltages);
    let simulation = Simulation {
        device,
        devices,
        crps,
        challenges,
        repeats,
        majority,
        chains,
        seed,
        challenge_seed,
        temperatures,
        voltages,
    };
    let bar = progress("simulating", (devices > 1).then_some(devices as u64));
    let report = pufkit::simulate_to_files(&simulation, &files, || bar.inc(1))?;
    bar.finish_and_clear();
    output.print(&report)
}
