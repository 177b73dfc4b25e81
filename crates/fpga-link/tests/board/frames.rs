//! The parser of frames, and the bytes of version 1.

use fpga_link::{
    Batch, Placement, Seeded,
    framed::{Decoder, Frame, Identity, MAX_FRAME_BYTES, Request},
};
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

fn wire(frame: &Frame) -> Vec<u8> {
    let mut bytes = Vec::new();
    frame.encode(&mut bytes);
    bytes
}

/// Bytes among which those of the framing are common.
fn bytes(most: usize) -> impl Strategy<Value = Vec<u8>> {
    vec(prop_oneof![any::<u8>(), prop::sample::select(vec![0, 1, 0xC0, 0xDB, 0xDC, 0xDD])], 0..most)
}

fn frame() -> impl Strategy<Value = Frame> {
    (0..3u8, any::<u8>(), any::<u32>(), bytes(40)).prop_map(|(version, kind, tag, body)| Frame {
        version,
        kind,
        tag,
        body,
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn a_frame_is_found_after_any_noise_and_in_any_pieces(noise in bytes(60), sent in frame(), piece in 1..30usize) {
        let mut decoder = Decoder::default();
        let found: Vec<_> = [noise, wire(&sent)].concat().chunks(piece).flat_map(|bytes| decoder.push(bytes)).collect();
        prop_assert_eq!(found.into_iter().flatten().collect::<Vec<_>>(), [sent]);
    }

    #[test]
    fn a_damaged_frame_never_passes_for_another(sent in frame(), at: prop::sample::Index, instead in bytes(3)) {
        let mut bytes = wire(&sent);
        let at = at.index(bytes.len());
        bytes.splice(at..=at, instead);
        prop_assert!(Decoder::default().push(&bytes).into_iter().flatten().all(|found| found == sent));
    }

    #[test]
    fn any_frame_is_a_request_that_can_be_sent_again(sent in frame(), kind in 0..8u8) {
        let request = Request::of(&Frame { kind, ..sent });
        prop_assert_eq!(Request::of(&request.clone().into_frame(0)), request);
    }

    #[test]
    fn an_identity_is_refused_or_possible(at in 0..32usize, byte: u8, is_long: bool) {
        let mut body = if is_long { Identity::of(&crate::TANGLE.parse().unwrap()) } else { identity() }.to_bytes();
        let at = at % body.len();
        body[at] = byte;
        if let Some(found) = Identity::parse(&body) {
            prop_assert!(found.design.check(found.stages).is_ok() && found.stages <= 1024);
            prop_assert_eq!(Identity::parse(&found.to_bytes()), Some(found));
        }
    }
}

fn identity() -> Identity {
    let (design, placement) = ("ipuf:1,5".parse().unwrap(), Placement::random(7));
    Identity { placement, serial: Some(0x0123_4567_89AB_CDEF), ..Identity::new(design, 64) }
}

#[test]
fn an_endless_frame_is_dropped() {
    let long = Frame { version: 1, kind: 0, tag: 0, body: vec![1; MAX_FRAME_BYTES] };
    assert_eq!(Decoder::default().push(&wire(&long)), [None]);
}

#[test]
fn version_1_keeps_its_bytes() {
    let request = Request::Seeded { from: Seeded { seed: 0xC0, first: 2 }, count: 1000, final_only: false };
    assert_eq!(
        wire(&request.into_frame(9)),
        b"\xc0\x01\x01\x09\x00\x00\x00\xdb\xdc\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00\xe8\x03\x38\xa9\xff\xc5\xc0"
    );
    let reply = Frame { version: 1, kind: 0x80, tag: 9, body: identity().to_bytes() };
    assert_eq!(
        wire(&reply),
        b"\xc0\x01\x80\x09\x00\x00\x00\x40\x00\x01\x05\x20\x00\x10\x07\x00\x00\x00\
          \xef\xcd\xab\x89\x67\x45\x23\x01\x00\x4f\xdf\xfe\x48\xc0"
    );
}

#[test]
fn the_long_identity_keeps_its_bytes() {
    let circuit = "challenge 8  response [majority(arbiter(c, 3)), c[0]]".parse().unwrap();
    let identity = Identity { placement: Placement::EVEN, router_seed: 2, ..Identity::of(&circuit) };
    let bytes = b"\x08\0\0\0\0\0\x20\0\0\0\0\0\0\0\0\0\0\0\0\x02\x03\0\x02\0\x9a\x63\x34\x66\x02\0\0\0";
    assert_eq!(identity.to_bytes(), bytes);
    assert_eq!(Identity::parse(bytes), Some(identity));
}

/// The states of an LFSR, stacked 4 high, would span no more dimensions than it has bits.
#[test]
fn consecutive_challenges_obey_no_linear_relation() {
    let batch = Batch::seeded(Seeded { seed: 0, first: 0 }, 64, 300).unwrap();
    let mut basis: Vec<[u64; 4]> = Vec::new();
    for &window in batch.challenges().words().array_windows::<4>() {
        let reduce = |row: [u64; 4], known: &[u64; 4]| row.min(std::array::from_fn(|i| row[i] ^ known[i]));
        basis.extend(Some(basis.iter().fold(window, reduce)).filter(|&row| row != [0; 4]));
    }
    assert_eq!(basis.len(), 256);
}
