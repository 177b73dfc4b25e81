//! Public CRP files with known answers, from the folder in `PUF_CORPUS`.
//!
//! Each test has `corpus_` in its name, by which CI skips it where there is no such folder.

use serde_json::{Value, json};

use crate::{fields, json, number, text};

fn corpus() -> std::ffi::OsString {
    std::env::var_os("PUF_CORPUS").expect("PUF_CORPUS is set")
}

#[track_caller]
fn assert_share(found: &Value, expected: f64) {
    assert!((number(found) - expected).abs() <= 0.5e-5, "{found} is not {expected}");
}

const TWO_FILES: &str = "two-files/challenge2000.txt --responses two-files/reference2000.txt";
const ZYBO: &str = "zybo-chains/arbiter_16_16_16_zybo.txt";

#[test]
#[ignore = "needs the public CRP files in the folder PUF_CORPUS"]
fn each_corpus_file_gives_its_known_counts() {
    for (file, counts) in [
        ("hex-arbiter/output_50000.txt", json!([49_980, 64, 1, 27_331])),
        ("hex-arbiter/output.txt", json!([500, 64, 1, 255])),
        ("xor4-npz/crps.npz", json!([41_200, 64, 1, 20_546])),
        (ZYBO, json!([65_536, null, 16, 932_556])),
        ("uart-log/test.csv", json!([100, 64, 64, 3_138])),
        ("workbook/APUFdata.xlsx", json!([100, 64, 1, 61])),
        ("matlab/response.mat", json!([500_000, null, 16, 3_948_503])),
        ("matlab/XORPUF_3_32_Train_Challenge.mat", json!([2_000, 32, 1, 1_017])),
        ("matlab/XORPUF_3_32_Train_Response.mat", json!([2_000, 32, 1, 1_017])),
        ("header-csv/crps.csv", json!([10_000, 64, 1, 5_118])),
        (TWO_FILES, json!([2_000, 64, 64, 60_100])),
        ("tiny-xor/secret_train.dat", json!([5_000, 8, 1, 1_953])),
    ] {
        let keys = ["crps", "stages", "response_bits", "ones"];
        assert_eq!(fields(corpus(), &format!("inspect {file}"), &keys), counts, "{file}");
    }
}

#[test]
#[ignore = "needs the public CRP files in the folder PUF_CORPUS"]
fn bad_corpus_captures_are_flagged() {
    let suspect = |file| json(corpus(), &format!("inspect {file}"))["suspects"][0].clone();
    let copy = json!({"kind": "copied-bit", "response_bit": 0, "challenge_bit": 63, "inverted": false});
    assert_eq!(suspect("hex-arbiter/output.txt"), copy);
    assert_eq!(suspect(ZYBO), json!({"kind": "constant-response", "bits": [4], "value": 1}));
    assert_eq!(suspect("tiny-xor/secret_train.dat")["distinct"], 256);
}

#[test]
#[ignore = "needs the public CRP files in the folder PUF_CORPUS"]
fn corpus_metrics_have_their_known_values() {
    let files = ["nexys25", "nexys68", "zybo"].map(|board| format!("three-boards/spapuf_16_16_16_{board}.txt"));
    let boards = json(corpus(), &format!("metrics {}", files.join(" ")));
    assert_share(&boards["uniqueness"], 0.36133);
    for (board, (uniformity, distance)) in
        [(0.49950, 0.08840), (0.49867, 0.49817), (0.51475, 0.49743)].into_iter().enumerate()
    {
        assert_share(&boards["uniformity"][board], uniformity);
        assert_share(&boards["comparison"]["distances"][board][(board + 1) % 3], distance);
    }
    for (file, uniformity) in [("uart-log/test.csv", 0.49031), ("matlab/response.mat", 0.49356), (TWO_FILES, 0.46953)] {
        assert_share(&json(corpus(), &format!("metrics {file}"))["uniformity"][0], uniformity);
    }
    assert_share(&json(corpus(), "metrics matlab/response.mat --columns-as-devices")["uniqueness"], 0.50156);
}

#[test]
#[ignore = "needs the public CRP files in the folder PUF_CORPUS"]
fn single_corpus_chains_are_modelled() {
    for (file, least) in [(format!("{ZYBO} --row-challenges"), 0.985), (TWO_FILES.into(), 0.95)] {
        let accuracy = json(corpus(), &format!("attack {file} --design arbiter --bit 0"))["accuracy"].as_f64().unwrap();
        assert!(accuracy >= least, "{file}: {accuracy}");
    }
}

#[test]
#[ignore = "needs the public CRP files in the folder PUF_CORPUS"]
fn corpus_captures_are_modelled_with_no_options() {
    let arbiter = json(corpus(), "attack hex-arbiter/output_50000.txt --design arbiter");
    assert!(number(&arbiter["accuracy"]) >= 0.992 && arbiter["bits"][0]["mapping"]["order"] == "reversed");
    assert!(number(&json(corpus(), "attack xor4-npz/crps.npz --design xor:4")["accuracy"]) >= 0.99);
    assert!(text(corpus(), "attack hex-arbiter/output.txt --design arbiter").contains("probably broken"));
}
