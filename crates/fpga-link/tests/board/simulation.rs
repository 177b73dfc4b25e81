//! The real host against the generated RTL in Icarus Verilog, with the stage delays of a simulated device.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
    time::Duration,
};

use fpga_link::{
    Capture, Emulator, Firmware, Link, Protocol, Result, Seeded, Source, Wire,
    framed::{Decoder, Frame, Identity, QUEUE_BYTES, Request},
};
use puf_core::{Bias, Blueprint, Device, Puf};
use tempfile::{TempDir, tempdir};

use crate::{
    device,
    hdl_tools::{HERE, run_on_rtl},
    project::{project, written},
    truth,
};

/// The delay of a stage, and what a weight of 1 adds to a delay difference, in femtoseconds.
const STAGE_FS: f64 = 1e6;
const WEIGHT_FS: f64 = 64e3;

/// A line for each switch: the delays of its top and bottom outputs when straight, then when crossed.
///
/// A switch turns the lag `d` of the bottom path into `d + s` or `-d + x`. With `s = w` and `x = -w` at each stage, the
/// last lag is the weights' sum over the parity features. The bias is added to both at the last stage.
fn delays(device: &Device) -> String {
    let mut lines = String::new();
    for layer in device.puf().upper().into_iter().chain([device.puf().lower()]) {
        for chain in layer.rows() {
            let stages = chain.len() - 1;
            for stage in 0..stages {
                let bias = if stage == stages - 1 { chain[stages] } else { 0.0 };
                let (straight, crossed) = (bias + chain[stage], bias - chain[stage]);
                for lag in [-straight, straight, -crossed, crossed] {
                    lines += &format!("{:08x}", (STAGE_FS + WEIGHT_FS * lag / 2.0).round() as u32);
                }
                lines.push('\n');
            }
        }
    }
    lines
}

struct Simulator {
    process: Child,
    output: BufReader<ChildStdout>,
    /// The simulated time that the last exchange took.
    nanoseconds: f64,
    _folder: TempDir,
}

impl Simulator {
    fn new(device: &Device, baud: u32) -> Self {
        let (design, stages) = (device.puf().design(), device.challenge_bits());
        let folder = written(&fpga_link::Project { baud, ..project(&design.to_string(), stages, "none") });
        fs::write(folder.path().join("delays.hex"), delays(device)).unwrap();
        let sizes = [
            ("STAGES", stages),
            ("UPPER", design.upper_chains()),
            ("LOWER", design.lower_chains()),
            ("BAUD", baud as usize),
        ];
        let mut args: Vec<_> = sizes.iter().map(|(name, value)| format!("-Pbench.{name}={value}")).collect();
        args.extend(["-g2005".into(), format!("{HERE}/bench.v"), format!("{HERE}/primitives.v")]);
        run_on_rtl(folder.path(), "iverilog", &args.iter().map(String::as_str).collect::<Vec<_>>());
        let mut vvp = Command::new("vvp");
        let mut process =
            vvp.arg("a.out").current_dir(&folder).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { output: BufReader::new(process.stdout.take().unwrap()), process, nanoseconds: 0.0, _folder: folder }
    }

    fn exchange(&mut self, bytes: &[u8]) -> Vec<u8> {
        let input: String = bytes.iter().map(|byte| format!("{byte:x} ")).collect();
        writeln!(self.process.stdin.as_ref().unwrap(), "{:x} {input}", bytes.len()).unwrap();
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        let (heard, nanoseconds) = line.trim().split_once(';').expect(&line);
        self.nanoseconds = nanoseconds.parse().unwrap();
        heard.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).expect(&line)).collect()
    }
}

impl Firmware for Simulator {
    fn receive(&mut self, bytes: &[u8]) -> Result<Vec<u8>> {
        Ok(self.exchange(bytes))
    }

    /// The button stays untouched, so that the reset after configuration is tested.
    fn reset(&mut self) -> Vec<u8> {
        Vec::new()
    }
}

impl Drop for Simulator {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

fn capture_from_rtl(device: &Device, seeded: usize, listed: usize) {
    let (emulator, folder) =
        (Emulator::start(Box::new(Simulator::new(device, 3_000_000)), Wire::default()).unwrap(), tempdir().unwrap());
    let wait = Duration::from_secs(150);
    let link = Link { timeout: wait, patience: wait, ..Link::new(emulator.path(), 3_000_000) };
    let seed = 0xC0DB_0123_4567_89AB;
    let list = Capture {
        source: Source::List(truth(device, seed, listed).challenges().clone()),
        ..Capture::seeded(0, listed)
    };
    for (name, final_only, what) in [
        ("seeded.crp", false, Capture::seeded(seed, seeded)),
        ("listed.crp", false, list),
        ("final.crp", true, Capture::seeded(seed, listed)),
    ] {
        let (mut board, path) =
            (Protocol::Pufkit { final_only }.connect(link.clone()).unwrap(), folder.path().join(name));
        let captured = what.run(&mut *board, &path, |_| {}).unwrap();
        let (design, expected) = (device.puf().design(), truth(device, seed, what.crps));
        let expected = if final_only { expected.bit(design.chains()).unwrap() } else { expected };
        assert_eq!(puf_io::read_crps(path).unwrap(), expected, "{design} {name}");
        let fact = |name: &str| captured.header.metadata[name].clone();
        assert_eq!([fact("design"), fact("serial")], [design.to_string(), "0123456789abcdef".into()]);
        assert_eq!(captured.traffic.retries, 0);
    }
}

#[test]
#[ignore = "needs iverilog"]
fn every_chain_of_the_papers_design_equals_the_device() {
    let bias = Bias::Uniformity(puf_core::Preset::RAND1.chain_uniformity.into());
    capture_from_rtl(
        &Blueprint { bias, ..Blueprint::new("ipuf:1,5".parse().unwrap(), 64) }.device(1).unwrap(),
        1200,
        40,
    );
}

#[test]
#[ignore = "needs iverilog"]
fn every_chain_of_other_designs_equals_the_device() {
    for (design, stages) in [("arbiter", 1), ("xor:3", 130), ("ipuf:3,7@0", 13), ("ipuf:2,1@20", 20)] {
        capture_from_rtl(&device(design, stages, 2), 100, 20);
    }
}

fn wire(frames: impl IntoIterator<Item = Frame>) -> Vec<u8> {
    let mut bytes = Vec::new();
    frames.into_iter().for_each(|frame| frame.encode(&mut bytes));
    bytes
}

fn seeded(count: u16, tag: u32) -> Frame {
    Request::Seeded { from: Seeded { seed: 1, first: u32::MAX - 3 }, count, final_only: false }.into_frame(tag)
}

fn replies(simulator: &mut Simulator, bytes: &[u8]) -> Vec<Frame> {
    Decoder::default().push(&simulator.exchange(bytes)).into_iter().map(Option::unwrap).collect()
}

#[test]
#[ignore = "needs iverilog"]
fn the_rtl_keeps_the_wire_busy_at_3_mbaud() {
    let mut simulator = Simulator::new(&device("ipuf:1,5", 64, 3), 3_000_000);
    assert_eq!(replies(&mut simulator, &wire([seeded(500, 1), seeded(500, 2)])).len(), 2);
    let rate = 1000.0 / simulator.nanoseconds * 1e9;
    println!("{rate:.0} CRPs a second of simulated time");
    assert!(rate > 250.0 * 930.0);
}

#[test]
#[ignore = "needs iverilog"]
fn the_rtl_ignores_damaged_requests_and_is_in_step_after_them() {
    let mut simulator = Simulator::new(&device("xor:2", 8, 3), 12_500_000);
    let (request, next) = (wire([seeded(9, 0xDBC0)]), wire([seeded(9, 2)]));
    let expected = replies(&mut simulator, &next);
    // The last byte is left alone: without its end, a frame is closed by the start of the next.
    for at in 1..request.len() - 1 {
        for instead in [&[][..], &[request[at] ^ 4], &[request[at]; 2], &[0xDB, 0xC0]] {
            let bytes = [&request[..at], instead, &request[at + 1..], &next].concat();
            assert_eq!(replies(&mut simulator, &bytes), expected, "byte {at} as {instead:x?}");
        }
    }

    // A frame that fills the queue is answered, and one that overflows it is not. Both wrap round the ring.
    let padded = |bytes| wire([Frame { body: vec![0; bytes - Frame::OVERHEAD], ..Request::Identify.into_frame(1) }]);
    assert_eq!(replies(&mut simulator, &padded(QUEUE_BYTES)).len(), 1);
    assert_eq!(replies(&mut simulator, &[padded(QUEUE_BYTES + 1), next.clone()].concat()), expected);

    for odd in [
        Frame { version: 2, ..seeded(1, 5) },
        Frame { kind: 9, ..seeded(1, 5) },
        Frame { body: vec![1], ..seeded(1, 5) },
    ] {
        let found = replies(&mut simulator, &[wire([odd]), next.clone()].concat());
        assert_eq!((found[0].kind, found[0].tag, &found[1..]), (Frame::REPLY, 5, &expected[..]));
        assert_eq!(Identity::parse(&found[0].body).unwrap().stages, 8);
    }

    // The reset button, in the middle of a request.
    simulator.exchange(&request[..10]);
    simulator.exchange(&[]);
    assert_eq!(replies(&mut simulator, &[&request[10..], &next].concat()), expected);
}
