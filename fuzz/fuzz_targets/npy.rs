//! Two arrays of any bytes, split at the second magic string, in a sound zip.
#![no_main]

use std::io::{Cursor, Write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (challenges, responses) = data.split_at(data.iter().rposition(|&byte| byte == 0x93).unwrap_or(0));
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in [("challenges.npy", challenges), ("responses.npy", responses)] {
        zip.start_file(name, stored).unwrap();
        zip.write_all(bytes).unwrap();
    }
    let _ = puf_io::read_from(Cursor::new(zip.finish().unwrap().into_inner()), &Default::default());
});
