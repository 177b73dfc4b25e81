//! Every hint of a refusal, not only the first, leads to the reading that it speaks of.

use std::{fs, path::Path};

use puf_core::seed;

use crate::{json, number, puf};

fn bit(row: u64, column: u64) -> u64 {
    seed::derive(2, &[row, column]) & 1
}

fn bits(row: u64, count: u64, gap: &str) -> String {
    (0..count).map(|column| bit(row, column).to_string()).collect::<Vec<_>>().join(gap)
}

fn write(folder: &Path, name: &str, rows: u64, line: impl Fn(u64) -> String) {
    fs::write(folder.join(name), (0..rows).map(|row| line(row) + "\n").collect::<String>()).unwrap();
}

/// The words that fill a hint's placeholders, and a figure that the report must then have.
type Expected = (&'static [&'static str], &'static str, f64);

fn follow_each(folder: &Path, args: &str, expected: &[Expected]) {
    let refusal = String::from_utf8(puf(folder, args).output().unwrap().stderr).unwrap();
    let hints: Vec<_> = refusal.lines().filter_map(|line| line.strip_prefix("Hint: ")?.split_once("give ")).collect();
    assert_eq!(hints.len(), expected.len(), "{args}: {refusal}");
    for ((_, options), (fillers, key, value)) in hints.into_iter().zip(expected) {
        let mut fillers = fillers.iter().copied();
        let fill = |word| if ["N", "LIST", "FILE"].contains(&word) { fillers.next().unwrap() } else { word };
        let options = options.split(' ').map(fill).collect::<Vec<_>>().join(" ");
        let report = json(folder, &format!("{args} {options}"));
        let found = report.pointer(key).unwrap_or_else(|| panic!("{args} {options}: no {key} in {report}"));
        let found = found.as_array().map_or_else(|| number(found), |list| list.len() as f64);
        assert_eq!(found, *value, "{args} {options}: {key}");
    }
}

#[test]
fn each_hint_for_a_table_of_crps_gives_its_reading() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let crp = |row: u64, device: u64| format!("{},{}", bits(row, 32, ""), bit(row, 100 + device));

    write(folder, "damaged.csv", 300, |row| if row == 150 { "ERROR,timeout".into() } else { crp(row, 0) });
    follow_each(folder, "inspect damaged.csv", &[(&[], "/crps", 299.0)]);

    write(folder, "counts.csv", 300, |row| format!("{},{},{}", crp(row, 0), 1000 + row * 7 % 99, 1000 + row * 5 % 89));
    follow_each(folder, "inspect counts.csv", &[(&["1", "2"], "/stages", 32.0)]);

    write(folder, "two.csv", 600, |row| format!("{},{}", ["ax", "bx"][row as usize / 300], crp(row % 300, row / 300)));
    let by_label: [Expected; 3] =
        [(&[], "/devices", 2.0), (&[], "/conditions", 2.0), (&["2", "3"], "/devices/0/readings/0", 2.0)];
    follow_each(folder, "metrics two.csv", &by_label);

    write(folder, "flat.csv", 300, |row| bits(row, 40, ","));
    write(folder, "challenges.txt", 300, |row| bits(row + 1000, 24, ""));
    write(folder, "responses.txt", 300, |row| bit(row, 100).to_string());
    let by_half: [Expected; 4] = [
        (&[], "/response_bits", 40.0),
        (&["32"], "/response_bits", 8.0),
        (&["challenges.txt"], "/stages", 24.0),
        (&["responses.txt"], "/stages", 40.0),
    ];
    follow_each(folder, "inspect flat.csv", &by_half);
}

#[test]
fn each_hint_for_responses_without_challenges_gives_its_reading() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();

    write(folder, "long.txt", 9, |row| bits(row, 5000, ""));
    let by_row: [Expected; 3] = [
        (&[], "/devices/0/readings/0", 9.0),
        (&[], "/devices", 9.0),
        (&[], "/devices/0/uniformity/overall/count", 45_000.0),
    ];
    follow_each(folder, "metrics long.txt", &by_row);

    write(folder, "copies.txt", 9, |row| bits(0, 250, "") + &bits(row + 1, 6, ""));
    follow_each(
        folder,
        "metrics copies.txt",
        &[(&[], "/devices/0/readings/0", 9.0), (&[], "/devices/0/readings/0", 1.0)],
    );

    write(folder, "volts.csv", 40, |row| bits(row, 32, ",").replace('0', "0.02").replace('1', "0.9"));
    let by_level: [Expected; 3] =
        [(&[], "/devices", 40.0), (&[], "/devices/0/readings/0", 40.0), (&[], "/devices", 1.0)];
    follow_each(folder, "metrics volts.csv", &by_level);

    let count =
        |ring: u64, reading: u64| 200_000 + seed::derive(3, &[ring]) % 4000 + seed::derive(3, &[ring, reading]) % 30;
    write(folder, "rings.csv", 200, |ring| [0, 1, 2, 3, 4].map(|reading| count(ring, reading).to_string()).join(","));
    follow_each(
        folder,
        "metrics rings.csv",
        &[(&[], "/devices/0/stable_bits/share/count", 199.0), (&[], "/devices", 1.0)],
    );
}
