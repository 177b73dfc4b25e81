//! Any bytes as a CRP file. Nearly all of them reach the text reader.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for stages in [None, Some(3)] {
        let options = puf_io::ReadOptions { stages, recover: true };
        if let Ok(file) = puf_io::read_from(std::io::Cursor::new(data), &options)
            && file.layout.table.is_some()
        {
            assert!(file.set.len() <= 1 + data.iter().filter(|byte| b"\r\n".contains(byte)).count());
        }
    }
});
