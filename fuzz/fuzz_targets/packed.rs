//! A packed file with right checksums, so that the fuzzer gets past them: a header, then chunks of any claimed size.
#![no_main]

fn checksummed(bytes: &[u8]) -> Vec<u8> {
    [bytes, &u64::from(crc32fast::hash(bytes)).to_le_bytes()].concat()
}

type Chunk = (u64, u8, bool, Vec<u8>);

libfuzzer_sys::fuzz_target!(|input: ([u8; 3], Vec<Chunk>, &[u8])| {
    let ([bits, width, last], chunks, tail) = input;
    let (width, last) = (u64::from(width % 4), last % 4);
    let json = format!(r#"{{"challenge_bits":{bits},"response_bits":{width},"final_bit":{last},"metadata":{{}}}}"#);
    let json = format!("{json:96}");
    let mut file = checksummed(&[b"\x89PUFCRP\n", &1u64.to_le_bytes(), &96u64.to_le_bytes(), json.as_bytes()].concat());
    for (rows, shift, counted, mut body) in chunks {
        let (rows, counted) = (rows >> (shift % 64), u64::from(counted));
        if rows < 200 {
            let counts = counted * (width + 1) * rows.div_ceil(2);
            body.resize(8 * (rows * u64::from(bits).div_ceil(64) + width * rows.div_ceil(64) + counts) as usize, 0);
        }
        file.extend(checksummed(&[rows.to_le_bytes(), counted.to_le_bytes()].concat()));
        file.extend(checksummed(&body));
    }
    file.extend(tail);
    let _ = puf_io::read_from(std::io::Cursor::new(file), &puf_io::ReadOptions { recover: true, ..Default::default() });
});
