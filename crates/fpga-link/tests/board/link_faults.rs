//! Captures over a faulty link.

use std::{fs, time::Duration};

use fpga_link::{
    Batch, Board, Capture, Emulator, Fault, Link, Placement, Protocol, RawFormat, Seeded, Source, Wire,
    framed::{Decoder, Frame, Identity, Request},
};
use puf_core::{Device, Puf};
use tempfile::tempdir;

use crate::{capture, capture::scripted, connect, device, hasty, serve, truth};

fn faulty(device: &Device, protocol: Protocol, faults: &[Fault], every: u32, pause_ms: u64, seed: u64) -> Emulator {
    let pause = Duration::from_millis(pause_ms);
    let wire = Wire { faults: faults.into(), bytes_between_faults: every, pause, seed, baud: None };
    Emulator::of_device(device.clone(), protocol, wire).unwrap()
}

/// First contact is given up after four timeouts, which are very short here.
fn insist(protocol: Protocol, link: &Link) -> Box<dyn Board + Send> {
    (0..50).find_map(|_| protocol.connect(link.clone()).ok()).unwrap()
}

/// Compares faulty captures with a clean one, byte for byte, until `wanted` faults have struck.
fn survive(wanted: u64) {
    let (device, protocol, folder) = (device("ipuf:1,5", 64, 1), Protocol::default(), tempdir().unwrap());
    // Seeded captures meet most faults on the way to the host, and listed ones on the way to the board.
    let listed =
        Capture { source: Source::List(truth(&device, 9, 8000).challenges().clone()), ..Capture::seeded(0, 8000) };
    let captures = [Capture { repeats: 3, ..Capture::seeded(9, 30_000) }, listed];
    let mut injected = [0; Fault::ALL.len()];
    for round in 0.. {
        let (clean, path) = (folder.path().join(format!("{}.crp", round % 2)), folder.path().join("faulty.crp"));
        let what = &captures[round % 2];
        capture(&device, protocol, what, &clean).unwrap();
        let emulator = faulty(&device, protocol, &Fault::ALL, 3000, 30, round as u64);
        what.run(&mut *insist(protocol, &hasty(&emulator, 20)), &path, |_| {}).unwrap();
        assert!(fs::read(&path).unwrap() == fs::read(&clean).unwrap(), "round {round}");
        fs::remove_file(path).unwrap();
        injected = Fault::ALL.map(|fault| injected[fault as usize] + emulator.injected(fault));
        if round % 2 == 1 && injected.iter().sum::<u64>() >= wanted {
            break;
        }
    }
    println!("{:?}: {injected:?}", Fault::ALL);
    assert!(injected.iter().all(|&count| count >= wanted / 10), "{injected:?}");
}

#[test]
fn faults_of_every_kind_leave_the_file_of_a_clean_capture() {
    survive(30);
}

#[test]
#[ignore = "waits out 1,000 faults"]
fn a_thousand_faults_leave_the_file_of_a_clean_capture() {
    survive(1000);
}

fn stay_in_step(protocol: Protocol, faults: &[Fault], crps: usize) {
    let (device, folder) = (device("ipuf:1,5", 64, 1), tempdir().unwrap());
    let (emulator, path) = (faulty(&device, protocol, faults, 500, 80, 4), folder.path().join("a.crp"));
    Capture::seeded(2, crps).run(&mut *insist(protocol, &hasty(&emulator, 50)), &path, |_| {}).unwrap();
    assert_eq!(puf_io::read_crps(&path).unwrap(), truth(&device, 2, crps), "{protocol:?} {faults:?}");
    let injected: Vec<u64> = faults.iter().map(|&fault| emulator.injected(fault)).collect();
    println!("{protocol:?} {faults:?}: {injected:?}");
    assert!(injected.iter().all(|&count| count > 0));
}

fn raw() -> Protocol {
    Protocol::Raw(RawFormat { final_bit: Some(6), response_bytes: 2, ..RawFormat::new(64, 7) })
}

#[test]
fn a_lost_byte_never_shifts_unframed_responses() {
    stay_in_step(raw(), &[Fault::Drop], 400);
    stay_in_step(Protocol::Da { chains: 6 }, &[Fault::Drop], 200);
}

#[test]
#[ignore = "waits out hundreds of faults"]
fn unframed_protocols_also_survive_stalls_and_resets() {
    stay_in_step(raw(), &[Fault::Drop, Fault::Stall, Fault::Reset], 3000);
    stay_in_step(Protocol::Da { chains: 6 }, &[Fault::Drop, Fault::Double, Fault::Stall, Fault::Reset], 1500);
}

#[test]
fn a_raw_block_after_a_surplus_byte_is_read_again() {
    let (device, folder) = (device("ipuf:1,5", 64, 1), tempdir().unwrap());
    let emulator = faulty(&device, raw(), &[Fault::Double], 3000, 0, 2);
    let path = folder.path().join("a.crp");
    let captured = Capture::seeded(2, 2000).run(&mut *connect(&emulator, raw()), &path, |_| {}).unwrap();
    assert_eq!(puf_io::read_crps(&path).unwrap(), truth(&device, 2, 2000));
    assert!(captured.traffic.retries > 0, "{} faults", emulator.injected(Fault::Double));
}

#[test]
fn a_board_that_is_taken_away_leaves_a_file_to_resume() {
    for protocol in [Protocol::default(), raw()] {
        let (device, folder) = (device("ipuf:1,5", 64, 1), tempdir().unwrap());
        let (emulator, path) = (serve(&device, protocol), folder.path().join("a.crp"));
        let mut board = connect(&emulator, protocol);
        let (what, mut emulator) = (Capture::seeded(0, 2 * board.batch_rows()), Some(emulator));
        let error = what.run(&mut *board, &path, |at| drop(emulator.take_if(|_| at.done > 0))).unwrap_err();
        assert!(error.to_string().contains("gone away"), "{error}");
        assert_eq!(capture(&device, protocol, &what, &path).unwrap().resumed, what.crps / 2);
        assert_eq!(puf_io::read_crps(&path).unwrap(), truth(&device, 0, what.crps));
    }
}

#[test]
fn a_board_that_is_reprogrammed_midway_is_noticed() {
    let (mut decoder, mut placement) = (Decoder::default(), Placement::random(1));
    let emulator = scripted(move |bytes| {
        let mut reply = Vec::new();
        for request in decoder.push(bytes).into_iter().flatten() {
            let identity = Identity { placement, ..Identity::new(puf_core::Design::ARBITER, 64) };
            match Request::of(&request) {
                Request::Identify => {
                    Frame { kind: Frame::REPLY, body: identity.to_bytes(), ..request }.encode(&mut reply)
                }
                _ => placement = Placement::random(2),
            }
        }
        reply
    });
    let (mut board, folder) = (connect(&emulator, Protocol::default()), tempdir().unwrap());
    let error = Capture::seeded(0, 10).run(&mut *board, &folder.path().join("a.crp"), |_| {}).unwrap_err();
    assert!(error.to_string().contains("another board or design"), "{error}");
}

/// A board without a serial number. Its second request for responses is lost, and then it is the chip `later`.
fn replugged(first: Device, later: Device) -> Emulator {
    let (mut decoder, mut requests) = (Decoder::default(), 0);
    scripted(move |bytes| {
        let mut reply = Vec::new();
        for request in decoder.push(bytes).into_iter().flatten() {
            let body = match Request::of(&request) {
                Request::Seeded { from, count, .. } => {
                    requests += 1;
                    let batch = Batch::seeded(from, 64, count.into()).unwrap();
                    let bits = if requests == 1 { &first } else { &later }.eval_bits(batch.challenges()).unwrap();
                    if requests == 2 {
                        continue;
                    }
                    bits.chunks(8).map(|byte| byte.iter().rfold(0, |byte, bit| byte << 1 | u8::from(*bit))).collect()
                }
                _ => Identity::new(puf_core::Design::ARBITER, 64).to_bytes(),
            };
            Frame { kind: request.kind | Frame::REPLY, body, ..request }.encode(&mut reply);
        }
        reply
    })
}

#[test]
fn after_a_silence_a_chip_is_known_by_its_responses() {
    let batch = Batch::seeded(Seeded { seed: 0, first: 0 }, 64, 300).unwrap();
    for later in [1, 2] {
        let emulator = replugged(device("arbiter", 64, 1), device("arbiter", 64, later));
        let mut board = insist(Protocol::Pufkit { final_only: true }, &hasty(&emulator, 300));
        assert!(!board.header().metadata.contains_key("serial"));
        let before = board.read(&batch).unwrap();
        match board.read(&batch) {
            Ok(after) => assert!(later == 1 && after == before),
            Err(error) => assert!(later == 2 && error.to_string().contains("another board has taken"), "{error}"),
        }
    }
}
