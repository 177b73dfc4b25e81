use puf_core::BitOrder;
use puf_io::{ModelEntry, ModelFile, read_model, read_model_from, write_model};

use super::*;

fn sample() -> ModelFile {
    let payload = serde_json::json!({"weights": [0.1, -2.5e-7]});
    let entry = ModelEntry { bit: 2, kind: "example".into(), mapping: BitOrder::Reversed.into(), payload };
    ModelFile { challenge_bits: 1, models: vec![entry] }
}

#[test]
fn the_stored_sample_of_version_1_is_read_and_written() {
    assert_eq!(read_model(data("version1.model.json")).unwrap(), sample());
    let file = tempfile::NamedTempFile::new().unwrap();
    write_model(&file, &sample()).unwrap();
    assert_eq!(read_model(&file).unwrap(), sample());
}

#[test]
fn other_files_are_refused_by_cause() {
    let good = std::fs::read_to_string(data("version1.model.json")).unwrap();
    for (text, cause) in [
        (r#"{"format": "pufkit-model", "version": 2}"#, "version 2"),
        (&good[..60], "cut short"),
        ("0,1,1\n", "not a model file"),
        (&good.replace("reversed", "sideways"), "damaged"),
        (&good.replace("reversed", "bytes-swapped"), "multiple of 8"),
    ] {
        assert_refused(read_model_from(text.as_bytes()), cause);
    }
}
