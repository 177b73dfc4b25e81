//! Files that are read as they are or refused with a hint, and the first hint leads to the right answer.

use std::{fs, path::Path};

use puf_core::seed;
use serde_json::Value;

use crate::{
    assert_refused,
    hints::{arrays::npy, words},
    json, number, puf, text,
};

/// The JSON of a command, after taking the first hint of each refusal.
fn follow(folder: &Path, args: &str) -> Value {
    let mut more = Vec::new();
    for _ in 0..3 {
        let output = puf(folder, args).args(&more).arg("--json").output().unwrap();
        if output.status.success() {
            return serde_json::from_slice(&output.stdout).unwrap();
        }
        let message = String::from_utf8(output.stderr).unwrap();
        let hint = message.lines().find_map(|line| line.strip_prefix("Hint: ")?.split_once("give "));
        let options = hint.unwrap_or_else(|| panic!("{args} {more:?}: {message}")).1;
        more.extend(words(options));
    }
    panic!("{args} {more:?} is still refused");
}

/// A cell's value from 0 to 1, with a little noise in each reading.
fn cell(device: u64, reading: u64, cell: u64) -> f64 {
    let draw = |path: &[u64]| (seed::derive(1, path) >> 11) as f64 / (1u64 << 53) as f64;
    draw(&[device, cell]) + 0.06 * (draw(&[device, cell, reading]) - 0.5)
}

fn bits(device: u64, reading: u64, cells: u64, gap: &str) -> String {
    (0..cells).map(|at| u8::from(cell(device, reading, at) > 0.5).to_string()).collect::<Vec<_>>().join(gap)
}

fn lines(count: u64, line: impl Fn(u64) -> String) -> Vec<u8> {
    (0..count).map(|row| line(row) + "\n").collect::<String>().into_bytes()
}

#[test]
fn the_first_hint_turns_each_layout_into_devices_and_readings() {
    type Content = fn(u64) -> Vec<u8>;
    let layouts: [(&str, Content); 7] = [
        ("strings.txt", |d| lines(9, |r| bits(d, r, 256, ""))),
        ("long.txt", |d| lines(9, |r| bits(d, r, 5000, ""))),
        ("matrix.npy", |d| npy(&[9, 4096], |at| f64::from(cell(d, at / 4096, at % 4096) > 0.5))),
        ("table.csv", |d| lines(9, |r| bits(d, r, 201, ","))),
        ("columns.csv", |d| {
            lines(400, |at| (0..9).map(|r| u8::from(cell(d, r, at) > 0.5).to_string()).collect::<Vec<_>>().join(","))
        }),
        ("wide.csv", |d| lines(1, |_| (0..61).map(|r| bits(d, r, 256, "")).collect::<Vec<_>>().join(","))),
        ("rings.csv", |d| {
            lines(300, |at| (0..9).map(|r| format!("{:.0}", 2e8 + 4e6 * cell(d, r, at))).collect::<Vec<_>>().join(","))
        }),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in layouts {
        (0..2).for_each(|device| fs::write(folder.path().join(format!("{device}{name}")), content(device)).unwrap());
        let report = follow(folder.path(), &format!("metrics 0{name} 1{name}"));
        assert!(report["reliability"][1].is_number(), "{name}");
        assert!((0.4..0.6).contains(&number(&report["uniqueness"])), "{name}: {}", report["uniqueness"]);
        assert!((0.96..0.998).contains(&number(&report["reliability"][1])), "{name}: {}", report["reliability"]);
    }
}

#[test]
fn a_simulated_campaign_is_measured_attacked_converted_and_drawn() {
    let folder = tempfile::tempdir().unwrap();
    let simulate =
        "simulate --design arbiter --reliability 97 --devices 3 --temperatures -40,25,85 --repeats 3 --crps 1000";
    text(&folder, &format!("{simulate} -o tree/board{{device}}/{{condition}}/rep{{reading}}.csv"));
    text(&folder, &format!("{simulate} -o named/{{condition}}x{{device}}.crp"));
    for campaign in ["tree", "named"] {
        let report = json(&folder, &format!("metrics {campaign}"));
        let reliability = |condition: usize| number(&report["conditions"][condition]["reliability"]);
        assert_eq!((&report["reference_condition"], &report["grouping"]["devices"]), (&"25C".into(), &3.into()));
        assert!(reliability(1) > reliability(0).max(reliability(2)) && reliability(0) > 0.9, "{campaign}");
    }

    // The second run must pass over the files of the first.
    let measured = json(&folder, "metrics tree --figures tree/paper --masks tree/masks");
    assert_eq!(json(&folder, "metrics tree")["hamming"], measured["hamming"]);
    for file in ["hamming-distances.pdf", "bit-error-rate-by-condition.png", "authentication.tex", "devices.csv"] {
        assert!(folder.path().join("tree/paper").join(file).is_file(), "{file}");
    }
    let mask = fs::read_to_string(folder.path().join("tree/masks/stable-board1.csv")).unwrap();
    assert_eq!(measured["devices"][1]["stable_bits"]["count"], mask.matches('1').count());

    text(&folder, "convert tree packed.crp");
    let files =
        (0..3).flat_map(|board| ["-40C", "25C", "85C"].map(|condition| format!("packed-board{board}-{condition}.crp")));
    let converted = json(&folder, &format!("metrics {}", files.collect::<Vec<_>>().join(" ")));
    let audit = json(&folder, "audit tree --design arbiter --curves 0");
    for key in ["uniformity", "reliability", "uniqueness", "min_entropy"] {
        assert_eq!((&converted[key], &audit[key]), (&measured[key], &measured[key]), "{key}");
    }
    assert!(fs::read_to_string(folder.path().join("puf-audit.html")).unwrap().contains("Avalanche profile"));
    assert_refused(&folder, "attack tree", "--device board0");
    assert!(number(&json(&folder, "attack tree --device 2 --design arbiter")["accuracy"]) > 0.88);
}

#[test]
#[ignore = "needs the folder of cases beside the folder PUF_CORPUS"]
fn corpus_cases_give_their_known_values() {
    let cases = Path::new(&std::env::var_os("PUF_CORPUS").expect("PUF_CORPUS is set")).with_file_name("cases");
    let crps = |crps: f64, ones: f64| vec![("/crps", crps), ("/ones", ones)];
    let figures = |figures: [f64; 3]| {
        ["/uniformity/0", "/reliability/0", "/uniqueness"]
            .into_iter()
            .zip(figures)
            .filter(|pair| pair.1 > 0.0)
            .collect()
    };
    let mut all = vec![
        ("inspect files/empty-comment.csv".to_string(), crps(300.0, 141.0)),
        ("inspect files/resp-02x.csv".into(), crps(1000.0, 509.0)),
        ("inspect verdicts/mean-of-readings.csv".into(), vec![("/crps", 20_000.0), ("/repeats", 11.0)]),
        ("inspect verdicts/inverted-half.txt".into(), vec![("/suspects/0/row", 10_000.0)]),
        ("inspect verdicts/dies.txt".into(), vec![("/suspects/0/rows/end", 20_000.0)]),
        ("inspect campaigns/stuck-readout/dump.txt".into(), vec![("/suspects/0/values", 4.0)]),
        ("inspect campaigns/raw-binary/signs.int8".into(), crps(4000.0, 1996.0)),
    ];
    let logs = ["arduino.txt", "under.txt", "pd_arr.csv", "twoline.txt", "ff.csv", "tempC.csv"];
    all.extend(logs.map(|file| (format!("inspect files/{file}"), crps(500.0, 233.0))));
    let lists = ["simulator-comments/transcript", "json/crps.json", "json/indented.json", "python-lists/capture.txt"];
    all.extend(lists.map(|file| (format!("inspect files/{file}"), crps(300.0, 168.0))));
    for (path, known) in [
        ("files/stages-ignored-hex --stages 8", [0.0, 0.9629, 0.0]),
        ("files/sparse-hex-grid", [0.1451, 0.0, 0.0]),
        ("files/late-short-hex", [0.5065, 0.0, 0.0]),
        ("files/late-hex-letter", [0.4328, 0.0, 0.0]),
        ("campaigns/folder-per-board", [0.5059, 0.9552, 0.4935]),
        ("campaigns/raw-binary", [0.5059, 0.9552, 0.4935]),
        ("campaigns/powerups-matrix", [0.4865, 0.9894, 0.4985]),
        ("campaigns/rows-are-readings", [0.4861, 0.9964, 0.0]),
        ("campaigns/rows-are-devices", [0.0, 0.0, 0.5065]),
        ("campaigns/two-duts.csv", [0.0, 0.0, 0.527]),
        ("campaigns/board-column", [0.0, 0.0, 0.5194]),
        ("campaigns/wide-repeats", [0.49, 0.9595, 0.0]),
        ("campaigns/ro-frequencies", [0.0, 0.9778, 0.4751]),
        ("campaigns/bit-and-counters", [0.5547, 0.0, 0.0]),
    ] {
        all.push((format!("metrics {path}"), figures(known)));
    }
    for (args, known) in all {
        let report = follow(&cases, &args);
        for (key, value) in known {
            let found = report.pointer(key).and_then(Value::as_f64);
            assert!(
                found
                    .is_some_and(|found| (found - value).abs()
                        <= 0.6e-4 * value.max(1.0) + f64::from(key.ends_with("row")) * 9.0),
                "{args}: {key} is {found:?}"
            );
        }
    }
}
