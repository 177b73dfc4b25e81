//! Any bytes as a model file.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(file) = puf_io::read_model_from(data) {
        assert!(!file.models.is_empty());
    }
});
