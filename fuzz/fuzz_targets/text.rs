//! Any bytes as a CRP file. Nearly all of them reach the text reader, which also reads the cells of workbooks.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(file) = puf_io::read_from(std::io::Cursor::new(data), &pufkit_fuzz::options(data))
        && file.layout.parts.is_empty()
        && let Some(table) = &file.layout.table
    {
        assert!(file.set.len() <= 1 + data.iter().filter(|byte| b"\r\n".contains(byte)).count());
        assert_eq!(file.set.responses().width(), table.bits()[1]);
    }
});
