//! The real host against the generated RTL in Icarus Verilog, with the stage delays of a simulated device.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
    time::Duration,
};

use fpga_link::{
    Board, Capture, Emulator, Firmware, Link, Project, Protocol, Result, Seeded, Source, Wire,
    framed::{Decoder, Frame, Identity, QUEUE_BYTES, Request},
};
use puf_core::{Device, Puf};
use tempfile::tempdir;

use crate::{
    TANGLE,
    hdl_tools::run_on_rtl,
    project::{BOARDS, project, project_for, written},
    truth,
};

/// A project's test bench in the mode in which it serves a host.
pub struct Simulator {
    process: Child,
    output: BufReader<ChildStdout>,
    /// The simulated time that the last exchange took.
    nanoseconds: f64,
}

impl Simulator {
    fn of_rtl(project: &Project, cycles_a_bit: u32) -> Self {
        let (folder, divisor) = (written(project), format!("-Pbench.DIVISOR={cycles_a_bit}"));
        run_on_rtl(folder.path(), "iverilog", &["-g2005", &divisor, "sim/bench.v", "sim/delays.v", "sim/primitives.v"]);
        Self::start(folder.path())
    }

    /// Runs the `a.out` that iverilog has left in `folder`.
    pub fn start(folder: &Path) -> Self {
        let mut vvp = Command::new("vvp");
        let vvp = vvp.args(["a.out", "+serve"]).current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = vvp.spawn().unwrap();
        let mut simulator = Self { output: BufReader::new(process.stdout.take().unwrap()), process, nanoseconds: 0.0 };
        // Once it answers, it has read the file.
        simulator.exchange(&[0xC0]);
        simulator
    }

    pub fn serve(self) -> Emulator {
        Emulator::start(Box::new(self), Wire::default()).unwrap()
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

/// A host that waits as long as a simulator may take.
pub fn connect_patiently(emulator: &Emulator, final_only: bool) -> Box<dyn Board + Send> {
    let wait = Duration::from_secs(600);
    let link = Link { timeout: wait, patience: wait, ..Link::new(emulator.path(), 3_000_000) };
    Protocol::Pufkit { final_only }.connect(link).unwrap()
}

fn capture_from_rtl(project: &Project, seeded: usize, listed: usize) {
    let (emulator, folder) = (Simulator::of_rtl(project, 8).serve(), tempdir().unwrap());
    let device = &Device::new(project.bench_chip().unwrap(), 0.0).unwrap();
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
        let (mut board, path) = (connect_patiently(&emulator, final_only), folder.path().join(name));
        let captured = what.run(&mut *board, &path, |_| {}).unwrap();
        let (design, expected) = (device.puf().design(), truth(device, seed, what.crps));
        let expected = if final_only { device.crps(expected.challenges()).unwrap() } else { expected };
        assert_eq!(puf_io::read_crps(path).unwrap(), expected, "{design} {name}");
        let fact = |name: &str| captured.header.metadata.get(name).cloned();
        let serial = (project.board.name() == "basys3").then(|| "0123456789abcdef".into());
        assert_eq!([fact("design"), fact("serial")], [Some(design.to_string()), serial]);
        assert_eq!(captured.traffic.retries, 0);
    }
}

#[test]
#[ignore = "needs iverilog"]
fn every_chain_of_the_papers_design_equals_the_device() {
    capture_from_rtl(&project("ipuf:1,5", 64, "none"), 1200, 40);
}

#[test]
#[ignore = "needs iverilog"]
fn every_chain_of_other_designs_equals_the_device() {
    for (design, stages) in [("arbiter", 1), ("xor:3", 130), ("ipuf:3,7@0", 13), ("ipuf:2,1@20", 20)] {
        capture_from_rtl(&project(design, stages, "none"), 100, 20);
    }
}

#[test]
#[ignore = "needs iverilog"]
fn every_chain_of_a_circuit_equals_the_device_on_every_family() {
    let designs = ["ff:2@3-9,9-14", "domino:2", "mpuf:2", "lppuf:2", "lightweight:4,3,2", "oax:2,2,1"];
    for (design, board) in designs.iter().zip(BOARDS.iter().cycle()) {
        capture_from_rtl(&project_for(board, design, 16), 100, 10);
    }
    for board in BOARDS {
        capture_from_rtl(&project_for(board, TANGLE, 12), 100, 10);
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
    let mut simulator = Simulator::of_rtl(&project("ipuf:1,5", 64, "none"), 33);
    assert_eq!(replies(&mut simulator, &wire([seeded(500, 1), seeded(500, 2)])).len(), 2);
    let rate = 1000.0 / simulator.nanoseconds * 1e9;
    println!("{rate:.0} CRPs a second of simulated time");
    assert!(rate > 250.0 * 930.0);
}

#[test]
#[ignore = "needs iverilog"]
fn the_rtl_ignores_damaged_requests_and_is_in_step_after_them() {
    let mut simulator = Simulator::of_rtl(&project("xor:2", 8, "none"), 8);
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
