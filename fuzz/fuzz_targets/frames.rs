//! What a board or a host may send: any bytes, then a frame with a right checksum round any content.
#![no_main]

use fpga_link::framed::{Decoder, Frame, Identity, MAX_FRAME_BYTES, Request};

libfuzzer_sys::fuzz_target!(|input: (Vec<u8>, [u8; 2], u32, usize, &[u8])| {
    let (mut wire, [version, kind], tag, cut, body) = input;
    let sent = Frame { version, kind, tag, body: body.into() };
    sent.encode(&mut wire);

    let (mut decoder, (first, second)) = (Decoder::default(), wire.split_at(cut % wire.len()));
    let frames = [decoder.push(first), decoder.push(second)].concat();
    assert_eq!(frames.last(), Some(&(body.len() + Frame::OVERHEAD <= MAX_FRAME_BYTES).then_some(sent)));
    for frame in frames.iter().flatten() {
        let request = Request::of(frame);
        assert_eq!(Request::of(&request.clone().into_frame(tag)), request);
        if let Some(identity) = Identity::parse(&frame.body) {
            assert_eq!(Identity::parse(&identity.to_bytes()), Some(identity));
        }
    }
});
