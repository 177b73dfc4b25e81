//! `puf fpga emulate`

use std::{
    io::{self, Write},
    sync::mpsc,
    time::{Duration, Instant},
};

use fpga_link::{Emulator, Fault, Placement, Wire};

use super::protocol::ProtocolArgs;
use crate::values::{duration, whole};
use crate::{commands::device::DeviceArgs, output::Output};

/// Serve a simulated board on a pseudo-terminal until Ctrl-C. Its path is the first line printed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf fpga emulate --design ipuf:1,5 --reliability 96 --faults drop,flip,reset")]
pub struct Args {
    /// The seed of the devices, as in `puf simulate`, and of the faults
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Which device of that seed this board is
    #[arg(long, value_name = "N", default_value_t = 0)]
    device: usize,
    /// The placement that the board names as its own, by which `puf fpga rank` groups boards
    #[arg(long, value_name = "NAME", default_value = "none")]
    placement: Placement,
    /// Slow the replies to this baud rate [default: as fast as possible]
    #[arg(long, value_name = "N", value_parser = whole)]
    baud: Option<u32>,
    /// Link faults to inject: any of drop, flip, double, stall, reset and unplug
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    faults: Vec<Fault>,
    /// The mean number of bytes from one fault to the next, in each direction
    #[arg(long, value_name = "BYTES", default_value_t = Wire::default().bytes_between_faults, value_parser = whole)]
    fault_every: u32,
    /// The length of a stall, and of the time unplugged
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = duration)]
    pause: Duration,
    /// Stop after this long
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    protocol: ProtocolArgs,
    #[command(flatten)]
    kind: DeviceArgs,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let Args { seed, baud, faults, fault_every, pause, .. } = args;
    let blueprint = args.kind.spec()?.blueprint(seed, args.device)?;
    let protocol = args.protocol.protocol(blueprint.stages, false)?;
    let wire = Wire { baud, faults: faults.clone(), bytes_between_faults: fault_every, pause, seed };
    let (interrupt, interrupted) = mpsc::channel();
    crate::interrupt::on_next(move || interrupt.send(()).unwrap_or(()));
    let mut emulator =
        Emulator::of_placed_device(blueprint.member(seed, args.device)?, args.placement, protocol, wire)?;

    // One line in either form, so that a script can read it while the board runs.
    let json = serde_json::json!({"port": emulator.path(), "design": blueprint.design, "stages": blueprint.stages});
    writeln!(io::stdout(), "{}", if output.json { json.to_string() } else { emulator.path().into() })?;

    let (began, limit) = (Instant::now(), args.time_limit.unwrap_or(Duration::MAX));
    while emulator.is_running()
        && began.elapsed() < limit
        && interrupted.recv_timeout(Duration::from_millis(100)).is_err()
    {}
    emulator.stop()?;
    for fault in faults {
        eprintln!("{fault}: {} injected", emulator.injected(fault));
    }
    Ok(())
}
