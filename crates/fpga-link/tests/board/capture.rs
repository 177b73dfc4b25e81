//! Captures over a faultless link.

use std::{
    fs,
    time::{Duration, Instant},
};

use fpga_link::{
    BoardQueries, ByteOrder, Capture, Emulator, Error, Firmware, Link, Protocol, RawFormat, Result, Source, Wire,
    framed::{Decoder, Frame},
};
use puf_core::{Blueprint, Challenges, Noise, Puf, Queryable};
use puf_io::read_crps;
use tempfile::tempdir;

use crate::{TANGLE, capture, connect, device, hasty, serve, truth};

const PUFKIT: Protocol = Protocol::Pufkit { final_only: false };

#[test]
fn every_protocol_gives_every_chain_of_the_same_challenges() {
    let (device, folder) = (device("ipuf:1,5", 64, 1), tempdir().unwrap());
    let raw = RawFormat { final_bit: Some(6), ..RawFormat::new(64, 7) };
    let odd = RawFormat { order: ByteOrder::Little, reversed: true, response_bytes: 3, ..raw };
    for (i, protocol) in [PUFKIT, Protocol::Da { chains: 6 }, Protocol::Raw(raw), Protocol::Raw(odd)].iter().enumerate()
    {
        let path = folder.path().join(format!("{i}.crp"));
        capture(&device, *protocol, &Capture::seeded(5, 1100), &path).unwrap();
        assert_eq!(read_crps(&path).unwrap(), truth(&device, 5, 1100), "{protocol:?}");
    }
}

#[test]
fn a_queried_board_gives_its_final_response_in_every_protocol() {
    let (device, challenges) = (device("ipuf:1,5", 64, 1), Challenges::random(64, 300, 2).unwrap());
    let raw = Protocol::Raw(RawFormat::new(64, 1));
    for protocol in [PUFKIT, Protocol::Pufkit { final_only: true }, Protocol::Da { chains: 6 }, raw] {
        let emulator = serve(&device, protocol);
        let mut board = BoardQueries(connect(&emulator, protocol));
        assert_eq!(board.challenge_bits(), 64);
        assert_eq!(board.query(&challenges).unwrap(), device.eval_bits(&challenges).unwrap(), "{protocol:?}");
        assert!(board.query(&challenges.slice(0..0)).unwrap().is_empty());
        board.query(&Challenges::random(32, 1, 2).unwrap()).unwrap_err();
    }
}

#[test]
fn seeded_and_listed_challenges_work_at_any_size() {
    for (design, stages) in [("arbiter", 1), ("xor:9", 65), ("ipuf:2,3@0", 31), ("ipuf:64,64", 1024)] {
        let (device, folder) = (device(design, stages, 2), tempdir().unwrap());
        let expected = truth(&device, 3, 500);
        let listed = Capture { source: Source::List(expected.challenges().clone()), ..Capture::seeded(0, 500) };
        for (name, what) in [("seeded.crp", Capture::seeded(3, 500)), ("listed.crp", listed)] {
            capture(&device, PUFKIT, &what, &folder.path().join(name)).unwrap();
            assert_eq!(read_crps(folder.path().join(name)).unwrap(), expected, "{design} {name}");
        }
    }
}

#[test]
fn any_circuit_is_captured_with_its_chains() {
    let mut names = std::collections::BTreeSet::new();
    for (design, stages) in [(TANGLE, 12), ("ff:2@3-9", 16), ("ff:2@3-8", 16), ("mpuf:7", 8), ("random:2", 64)] {
        let (device, folder) = (device(design, stages, 2), tempdir().unwrap());
        let (path, expected) = (folder.path().join("a.crp"), truth(&device, 3, 200));
        let header = capture(&device, PUFKIT, &Capture::seeded(3, 200), &path).unwrap().header;
        assert_eq!(read_crps(&path).unwrap(), expected, "{design}");
        assert!(names.insert(header.metadata["circuit"].clone()));

        let path = folder.path().join("final.crp");
        capture(&device, Protocol::Pufkit { final_only: true }, &Capture::seeded(3, 200), &path).unwrap();
        assert_eq!(read_crps(&path).unwrap(), device.crps(expected.challenges()).unwrap(), "{design}");
    }
}

/// The board here is not our emulator, which could share a mistake with the host.
#[test]
fn a_da_board_has_its_lower_chains_in_the_low_bits() {
    for (design, upper) in [("ipuf:1,5", 1), ("ipuf:4,2", 4), ("xor:6", 0)] {
        let (device, folder) = (device(design, 64, 1), tempdir().unwrap());
        let (puf, mut heard, mut challenge) = (device.puf().clone(), Vec::new(), [0; 8]);
        let emulator = scripted(move |bytes| {
            let mut reply = Vec::new();
            for &byte in bytes {
                heard.push(byte);
                match heard[..] {
                    [b'C', ..] if heard.len() < 10 => continue,
                    [b'C', ..] => challenge.copy_from_slice(&heard[2..]),
                    [b'V'] => reply.extend([&b"B"[..], &challenge].concat()),
                    [b'W'] => {
                        let asked = Challenges::from_words(64, [u64::from_be_bytes(challenge)]).unwrap();
                        let bits = puf.chain_responses(&asked).unwrap().ones().unwrap();
                        let chains = bits[upper..6].iter().chain(&bits[..upper]).rfold(0, |byte, bit| byte << 1 | bit);
                        reply.extend([b'F', chains as u8, bits[6] as u8]);
                    }
                    [b'S'] => reply.push(b'Q'),
                    _ => reply.push(b'Y'),
                }
                heard.clear();
            }
            reply
        });
        let (protocol, path) = (Protocol::Da { chains: 6 }, folder.path().join("a.crp"));
        Capture::seeded(5, 100).run(&mut *connect(&emulator, protocol), &path, |_| {}).unwrap();
        assert_eq!(read_crps(&path).unwrap(), truth(&device, 5, 100), "{design}");

        let path = folder.path().join("emulated.crp");
        capture(&device, protocol, &Capture::seeded(5, 100), &path).unwrap();
        assert_eq!(read_crps(&path).unwrap(), truth(&device, 5, 100), "{design}");
    }
}

#[test]
fn a_crp_takes_under_a_byte_on_the_wire() {
    let (device, folder) = (device("ipuf:1,5", 64, 1), tempdir().unwrap());
    for (final_only, most) in [(false, 0.95), (true, 0.14)] {
        let path = folder.path().join(format!("{final_only}.crp"));
        let traffic =
            capture(&device, Protocol::Pufkit { final_only }, &Capture::seeded(0, 100_000), &path).unwrap().traffic;
        assert!((traffic.bytes_sent + traffic.bytes_received) as f64 / 1e5 < most, "{traffic:?}");
        let (found, expected) = (read_crps(&path).unwrap(), truth(&device, 0, 100_000));
        assert_eq!(found.responses().bits().unwrap().last(), expected.responses().bits().unwrap().last());
    }
}

#[test]
fn voting_over_repeats_beats_one_reading() {
    let noisy = Blueprint { noise: Noise::Reliability(0.9), ..Blueprint::new("xor:2".parse().unwrap(), 64) };
    let (device, folder) = (noisy.device(1).unwrap(), tempdir().unwrap());
    for majority in [false, true] {
        let path = folder.path().join(format!("{majority}.crp"));
        capture(&device, PUFKIT, &Capture { repeats: 11, majority, ..Capture::seeded(0, 20_000) }, &path).unwrap();
        let set = read_crps(&path).unwrap().bit(2).unwrap();
        let (readings, right) = (set.responses(), device.eval_bits(set.challenges()).unwrap());
        assert!((readings.bits().unwrap()[0].clone() ^ right).count_ones() < 1000);
        let reliability = puf_metrics::reliability(readings).map(|share| (20.0 * share.estimate).round());
        assert_eq!((readings.repeats(), reliability), if majority { (1, None) } else { (11, Some(18.0)) });
    }
}

#[test]
fn a_capture_cut_at_any_byte_resumes_to_the_same_file() {
    let (device, folder) = (device("xor:2", 64, 1), tempdir().unwrap());
    let (path, what) = (folder.path().join("a.crp"), Capture::seeded(1, 100_000));
    capture(&device, PUFKIT, &what, &path).unwrap();
    let whole = fs::read(&path).unwrap();
    for length in [0, 1000, whole.len() / 2, whole.len() - 1, whole.len()] {
        fs::write(&path, &whole[..length]).unwrap();
        let resumed = capture(&device, PUFKIT, &what, &path).unwrap().resumed;
        assert_eq!(resumed > 0, length > 1000);
        assert!(fs::read(&path).unwrap() == whole, "cut at {length}");
    }
}

#[test]
fn a_finished_npz_can_be_extended() {
    let (device, folder) = (device("xor:2", 64, 1), tempdir().unwrap());
    let path = folder.path().join("a.npz");
    for (crps, resumed) in [(100, 0), (300, 100), (300, 300)] {
        let what = Capture { repeats: 3, ..Capture::seeded(1, crps) };
        assert_eq!(capture(&device, PUFKIT, &what, &path).unwrap().resumed, resumed);
        assert_eq!(read_crps(&path).unwrap().responses().majority(), *truth(&device, 1, crps).responses());
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
fn a_capture_of_something_else_is_left_alone() {
    let (first, second, folder) = (device("xor:2", 64, 1), device("xor:2", 64, 2), tempdir().unwrap());
    let (more, raw) = (Capture::seeded(1, 400), Protocol::Raw(RawFormat::new(64, 1)));
    let listed = Capture { source: Source::List(Challenges::random(64, 400, 1).unwrap()), ..more.clone() };
    for (name, protocol) in [("a.crp", PUFKIT), ("a.npz", PUFKIT), ("raw.crp", raw), ("raw.npz", raw)] {
        let path = folder.path().join(name);
        capture(&first, protocol, &Capture::seeded(1, 200), &path).unwrap();
        let before = fs::read(&path).unwrap();
        for (device, protocol, what) in [
            (&second, protocol, more.clone()),
            (&first, Protocol::Pufkit { final_only: true }, more.clone()),
            (&first, protocol, Capture::seeded(2, 400)),
            (&first, protocol, Capture { repeats: 3, ..more.clone() }),
            (&first, protocol, listed.clone()),
        ] {
            let error = capture(device, protocol, &what, &path).unwrap_err().to_string();
            assert!(
                (error.contains("choose another name") || error.contains("is kept"))
                    && fs::read(&path).unwrap() == before,
                "{name}: {error}"
            );
        }
    }
    for name in ["notes.crp", "notes.csv"] {
        let path = folder.path().join(name);
        fs::write(&path, "0,1,1\n").unwrap();
        capture(&first, PUFKIT, &more, &path).unwrap_err();
        assert_eq!(fs::read(&path).unwrap(), b"0,1,1\n");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 6);
}

#[test]
fn a_nameless_noisy_board_is_told_from_one_that_resembles_it() {
    let noise = Noise::Reliability(0.96);
    let alike = Blueprint { noise, routing: 0.8, ..Blueprint::new("arbiter".parse().unwrap(), 64) };
    let (folder, raw) = (tempdir().unwrap(), Protocol::Raw(RawFormat::new(64, 1)));
    let (path, boards) = (folder.path().join("a.crp"), alike.population(0, 2).unwrap());
    let emulator = serve(&boards[0], raw);
    for crps in [1024, 1100] {
        Capture::seeded(0, crps).run(&mut *connect(&emulator, raw), &path, |_| {}).unwrap();
    }
    let error = capture(&boards[1], raw, &Capture::seeded(0, 1200), &path).unwrap_err().to_string();
    assert!(error.contains("another device"), "{error}");
}

struct Scripted<F>(F);

impl<F: FnMut(&[u8]) -> Vec<u8> + Send> Firmware for Scripted<F> {
    fn receive(&mut self, bytes: &[u8]) -> Result<Vec<u8>> {
        Ok(self.0(bytes))
    }

    fn reset(&mut self) -> Vec<u8> {
        Vec::new()
    }
}

pub fn scripted(reply: impl FnMut(&[u8]) -> Vec<u8> + Send + 'static) -> Emulator {
    Emulator::start(Box::new(Scripted(reply)), Wire::default()).unwrap()
}

fn refusal(protocol: Protocol, link: Link) -> String {
    let began = Instant::now();
    let error = protocol.connect(Link { patience: Duration::from_secs(1), ..link }).err().unwrap();
    let has_hint = matches!(error, Error::Port { .. } | Error::Link { .. });
    assert!(has_hint && began.elapsed() < Duration::from_secs(20), "{error}");
    error.to_string()
}

#[test]
fn a_port_without_a_board_gives_a_hint() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("ttyUSB1");
    let link = Link::new(path.to_str().unwrap(), 115_200);
    assert!(refusal(PUFKIT, link.clone()).contains("no such port"));
    fs::write(&path, "").unwrap();
    assert!(refusal(PUFKIT, link).contains("cannot be opened as a serial port"));

    let emulator = serve(&device("arbiter", 64, 1), PUFKIT);
    let _first_host = connect(&emulator, PUFKIT);
    assert!(refusal(PUFKIT, hasty(&emulator, 50)).contains("busy"));

    for protocol in [PUFKIT, Protocol::Da { chains: 0 }, Protocol::Raw(RawFormat::new(1024, 1))] {
        assert!(refusal(protocol, hasty(&scripted(|_| Vec::new()), 50)).contains("silent"));
        assert!(refusal(protocol, hasty(&scripted(<[u8]>::to_vec), 200)).contains("no valid reply"), "an echo");
    }
}

#[test]
fn a_raw_board_of_other_widths_is_refused() {
    let emulator =
        serve(&device("arbiter", 64, 1), Protocol::Raw(RawFormat { response_bytes: 2, ..RawFormat::new(64, 1) }));
    for (stages, bits) in [(32, 16), (128, 16), (64, 1), (64, 24)] {
        refusal(Protocol::Raw(RawFormat::new(stages, bits)), hasty(&emulator, 200));
    }
}

#[test]
fn raw_bytes_travel_in_the_order_asked_for() {
    let challenge = Source::List(Challenges::from_words(12, [0x0C1]).unwrap());
    for (order, reversed, sent) in [
        (ByteOrder::Big, false, [0x00, 0xC1]),
        (ByteOrder::Little, false, [0xC1, 0x00]),
        (ByteOrder::Big, true, [0x08, 0x30]),
    ] {
        let mut heard: Vec<u8> = Vec::new();
        let emulator = scripted(move |bytes| {
            heard.extend(bytes);
            heard.drain(..heard.len() / 2 * 2).as_slice().chunks(2).map(|pair| b'0' + u8::from(pair == sent)).collect()
        });
        let (protocol, folder) =
            (Protocol::Raw(RawFormat { order, reversed, ..RawFormat::new(12, 1) }), tempdir().unwrap());
        let (what, path) =
            (Capture { source: challenge.clone(), ..Capture::seeded(0, 1) }, folder.path().join("a.crp"));
        what.run(&mut *connect(&emulator, protocol), &path, |_| {}).unwrap();
        assert_eq!(read_crps(path).unwrap().responses().ones().unwrap(), [1]);
    }
}

#[test]
fn a_board_of_another_version_is_refused() {
    let (mut decoder, mut reply) = (Decoder::default(), Vec::new());
    let emulator = scripted(move |bytes| {
        for request in decoder.push(bytes).into_iter().flatten() {
            Frame { version: 2, kind: Frame::REPLY, ..request }.encode(&mut reply);
        }
        std::mem::take(&mut reply)
    });
    assert!(refusal(PUFKIT, hasty(&emulator, 500)).contains("version 2"));
}
