//! Options that do not suit the file, or one another.

use super::{arrays::npy, *};

#[test]
fn an_option_that_cannot_apply_is_left_out() {
    let (mut lab, right) = (Lab::new(), as_written());
    lab.write("board.csv", "", ROWS, crp);
    lab.check("convert board.csv board.crp", "crps=300");
    lab.check("convert board.csv board.npz", "crps=300");
    let for_packed_files = [
        "--challenge-columns 1",
        "--response-columns 2",
        "--challenge-base hex",
        "--response-base hex",
        "--separator ,",
        "--skip-lines 1",
        "--line {challenge},{response}",
        "--challenge-array a",
        "--response-array b",
        "--part a",
        "--transpose",
        "--plus-is-one",
        "--stages 31",
        "--response-bits 2",
        "--real",
        "--mean-of 3",
        "--row-challenges",
        "--gray-challenges",
        "--pairs neighbours --stages 32",
        "--one-above 0.5",
    ];
    for option in for_packed_files {
        lab.follow(&format!("inspect board.crp {option}"), "", &[&right]);
    }
    lab.follow("inspect board.npz --recover", "could be recovered", &[&right]);
    lab.follow("inspect board.csv --line {challenge},{response} --separator ,", "leaves no columns", &[&right]);
    lab.follow("inspect board.csv --real --mean-of 3", "read as counts", &["crps=300 repeats=3"]);

    let alone = right.replace("stages=32", "");
    lab.save("r.npy", npy(&[ROWS], |row| response(row) as f64));
    lab.follow("inspect r.npy --responses-only --stages 8", "no challenges", &[&alone]);
    lab.follow("inspect r.npy --responses-only --parity-features", "no parity features", &[&alone]);
    lab.follow("inspect r.npy --row-challenges --stages 8", "whole number of sweeps", &[&format!("{alone} stages=9")]);
    lab.follow("inspect r.npy --dump --row-challenges", "unlike a dump", &[&format!("{alone} stages=9")]);
}

#[test]
fn columns_that_cannot_be_repeats() {
    let mut lab = Lab::new();
    lab.check("simulate --design arbiter --repeats 3 --crps 100 -o counts.crp", "crps=100");
    lab.follow("inspect counts.crp --columns-as-repeats", "repeats of its own", &["repeats=3"]);
    lab.check("simulate --design optical:2 --crps 100 -o light.npz", "crps=100");
    lab.follow("inspect light.npz --columns-as-repeats", "only bits", &["response_bits=2"]);

    lab.write("c.txt", "", ROWS, challenge);
    lab.write("r.txt", "", ROWS, |row| format!("{0},{0}", response(row)));
    lab.write("table.csv", "", ROWS, |row| bits(row, 19, ","));
    let outcomes =
        ["repeats=19", "16 => stages=16 repeats=3", "c.txt => stages=32 repeats=19", "r.txt => stages=19 repeats=2"];
    lab.follow("inspect table.csv --columns-as-repeats", "only the last column", &outcomes);
}

#[test]
fn groupings_that_contradict_each_other_or_the_file() {
    let mut lab = Lab::new();
    lab.write("ids.csv", "", 9, |row| bits(row, 128, ","));
    lab.follow("metrics ids.csv --rows devices --columns-as-devices", "no column is a device", &["devices=9"]);

    lab.write("r.txt", "", 256, |row| response(row).to_string());
    lab.follow("metrics r.txt --rows readings --row-challenges", "have no challenges", &["devices=1"]);
    lab.save("sram.bin", (0..512).map(|at| random(at, 0) as u8).collect::<Vec<_>>());
    let whole = "devices/0/uniformity/overall/count=4096";
    lab.follow("metrics sram.bin --raw --rows readings", "no rows of one length", &[whole]);

    lab.write("rings.csv", "", 200, |ring| (200_000 + random(ring, 0) % 4000).to_string());
    let compared = "devices/0/uniformity/overall/count=199";
    lab.follow("metrics rings.csv --pairs neighbours --one-above 3", "not by both", &[compared]);
}
