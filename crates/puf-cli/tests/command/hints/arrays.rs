//! Arrays, archives and packed files.

use std::io::{Cursor, Write};

use super::*;

/// An `.npy` file of this shape, with a value for each place.
pub fn npy(shape: &[u64], value: impl Fn(u64) -> f64) -> Vec<u8> {
    let lengths: String = shape.iter().map(|len| format!("{len},")).collect();
    let header = format!("{:<117}\n", format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({lengths}), }}"));
    let data = (0..shape.iter().product()).flat_map(|at| value(at).to_le_bytes());
    b"\x93NUMPY\x01\x00\x76\x00".iter().copied().chain(header.bytes()).chain(data).collect()
}

fn zip(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn arrays_and_members_whose_roles_are_in_doubt() {
    let (mut lab, right) = (Lab::new(), as_written());
    let challenges = || npy(&[ROWS, 32], |at| bit(at / 32, at % 32) as f64);
    let responses = || npy(&[ROWS], |row| response(row) as f64);

    lab.save("three.npz", zip(&[("a.npy", challenges()), ("b.npy", responses()), ("d.npy", responses())]));
    let alone = format!("b => {}", right.replace("stages=32", ""));
    lab.follow("inspect three.npz", "not clear which", &[&format!("a b => {right}"), &alone]);

    let text = |rows| (0..rows).map(|row| crp(row) + "\n").collect::<String>().into_bytes();
    lab.save("two.zip", zip(&[("a.csv", text(100)), ("b.csv", text(ROWS))]));
    lab.follow("inspect two.zip", "choose one", &[&format!("b => {right}")]);

    lab.save("turned.npy", npy(&[32, 100], |at| bit(at % 100, at / 100) as f64));
    lab.write("r.txt", "", 100, |row| response(row).to_string());
    lab.follow("inspect turned.npy --responses r.txt", "32 challenges but 100 responses", &["crps=100 stages=32"]);

    lab.save("cube.npy", npy(&[4, 5, 6, 7], |at| f64::from(at % 4 == 0)));
    lab.follow("inspect cube.npy --responses-only", "its shape is", &["crps=840 ones=210"]);

    let means = npy(&[ROWS], |row| if row == 200 { 0.5 } else { response(row) as f64 });
    lab.save("means.npz", zip(&[("challenges.npy", challenges()), ("responses.npy", means)]));
    lab.follow("inspect means.npz", "is not a bit", &["crps=300 real/most=1", "2 => crps=300 repeats=2"]);
}

#[test]
fn a_packed_file_that_is_cut_short() {
    let mut lab = Lab::new();
    let path = lab.folder.path().join("torn.crp");
    lab.write("board.csv", "", ROWS, crp);
    let set = puf_io::read_crps(path.with_file_name("board.csv")).unwrap();
    let mut appender = puf_io::Appender::open(&path, puf_io::Header::of(&set)).unwrap();
    for _ in 0..2 {
        appender.append(&set).unwrap();
    }
    drop(appender);
    let whole = fs::read(&path).unwrap();
    lab.save("torn.crp", &whole[..whole.len() - 100]);
    lab.follow("inspect torn.crp", "cut short", &[&as_written()]);
}

#[test]
fn formats_that_cannot_hold_the_crps() {
    let mut lab = Lab::new();
    lab.check("simulate --design xor:2 --chains --crps 100 -o chains.crp", "crps=100");
    lab.follow("convert chains.crp final.txt", "cannot mark the final", &["crps=100 response_bits=1"]);
    // Only `convert` can keep one bit.
    lab.hints("simulate --design xor:2 --chains --crps 100 -o chains.txt", "cannot mark the final", 0);

    lab.write("uneven.csv", "", ROWS, |row| crp(row % 200));
    lab.follow("convert uneven.csv votes.npz --merge-repeats", "", &["crps=200 repeats=1"]);
}
