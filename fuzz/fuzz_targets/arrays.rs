//! `.npy`, `.mat`, gzip and zip files. An input with two NumPy arrays goes into a sound zip, whose checksums would
//! otherwise stop the fuzzer.
#![no_main]

use std::io::{Cursor, Write};

fn npz(first: &[u8], second: &[u8]) -> Vec<u8> {
    let names = [["challenges.npy", "responses.npy"], ["a.npy", "b.npy"]][second.len() % 2];
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in names.into_iter().zip([first, second]) {
        zip.start_file(name, stored).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let file = match data.iter().rposition(|&byte| byte == 0x93) {
        Some(second @ 1..) if data[0] == 0x93 => npz(&data[..second], &data[second..]),
        _ if data.starts_with(b"MATLAB") || matches!(data, [0x93 | 0x1f, ..] | [b'P', b'K', ..]) => data.to_vec(),
        _ => return,
    };
    if let Ok(file) = puf_io::read_from(Cursor::new(file), &pufkit_fuzz::options(data)) {
        assert!(!file.set.is_empty());
    }
});
