//! The host against emulated boards and against the RTL.
#![cfg(unix)]

mod board_files;
mod build;
mod capture;
mod frames;
mod hdl_tools;
mod link_faults;
mod project;
mod rank;
mod routed_netlist;
mod simulation;
mod timing;

use std::{path::Path, time::Duration};

use fpga_link::{Batch, Board, Capture, Captured, Emulator, Link, Protocol, Result, Seeded, Wire};
use puf_core::{CrpSet, DesignSpec, Device, Puf};

fn device(design: &str, stages: usize, seed: u64) -> Device {
    design.parse::<DesignSpec>().unwrap().blueprint(Some(stages)).unwrap().device(seed).unwrap()
}

/// 12 challenge bits, loops within and between chains, gates of every kind before stages, and two response bits.
const TANGLE: &str = "
    challenge 12
    first = arbiter([c[..5], first@3, ~c[5..9], second@4 & c[0], c[9..] ^ first@5, 1])
    second = arbiter([c[..6] ^ c[6..], first@3 ? c[1] : c[2], first@4, c[3..8]])
    third = arbiter([majority([first, second, c[4]]), c[1..], second@13], 2)
    response [xor(third) ^ first@4, ~second | c[0]]";

fn serve(device: &Device, protocol: Protocol) -> Emulator {
    Emulator::of_device(device.clone(), protocol, Wire::default()).unwrap()
}

fn connect(emulator: &Emulator, protocol: Protocol) -> Box<dyn Board + Send> {
    protocol.connect(Link::new(emulator.path(), 115_200)).unwrap()
}

/// A link that does not wait long for a lost byte, but that a busy machine does not exhaust.
fn hasty(emulator: &Emulator, timeout_ms: u64) -> Link {
    let (timeout, patience) = (Duration::from_millis(timeout_ms), Duration::from_secs(60));
    Link { timeout, patience, ..Link::new(emulator.path(), 115_200) }
}

fn capture(device: &Device, protocol: Protocol, what: &Capture, path: &Path) -> Result<Captured> {
    what.run(&mut *connect(&serve(device, protocol), protocol), path, |_| {})
}

/// What a capture of `device` with its chains must hold.
fn truth(device: &Device, seed: u64, crps: usize) -> CrpSet {
    let batch = Batch::seeded(Seeded { seed, first: 0 }, device.challenge_bits(), crps).unwrap();
    CrpSet::new(batch.challenges().clone(), device.puf().chain_responses(batch.challenges()).unwrap()).unwrap()
}
