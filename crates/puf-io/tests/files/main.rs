//! The readers and writers, through the public interface.

mod cells;
mod kinds;
mod logs;
mod memory;
mod model;
mod numpy;
mod options;
mod outside;
mod packed;
mod real;
mod round_trip;
mod runs;
mod spellings;
mod text;

use std::{
    io::{Cursor, Write},
    path::{Path, PathBuf},
};

use flate2::{Compression, write::GzEncoder};
use puf_core::{Challenges, Counts, CrpSet, Responses, pack, seed};
use puf_io::{CrpFile, Problem, ReadOptions, ResponseFile};

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

fn parse(bytes: impl AsRef<[u8]>) -> Result<CrpFile, String> {
    parse_with(bytes, |_| {})
}

fn parse_with(bytes: impl AsRef<[u8]>, set: impl FnOnce(&mut ReadOptions)) -> Result<CrpFile, String> {
    puf_io::read_from(Cursor::new(bytes), &options(set)).map_err(|problem| with_remedies(&problem))
}

/// Like [`parse_with`], for responses that may lack challenges.
fn parse_responses(bytes: impl AsRef<[u8]>, set: impl FnOnce(&mut ReadOptions)) -> Result<ResponseFile, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    puf_io::read_responses(&file, &options(set)).map_err(|error| with_remedies(&error.problem))
}

fn with_remedies(problem: &Problem) -> String {
    format!("{problem} {:?}", problem.remedies())
}

/// A result whose error lists its remedies.
fn advised<T>(result: puf_io::Result<T>) -> Result<T, String> {
    result.map_err(|error| with_remedies(&error.problem))
}

fn options(set: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    set(&mut options);
    options
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, impl ToString>, cause: &str) {
    let message = result.map_err(|error| error.to_string()).unwrap_err();
    assert!(message.contains(cause), "`{message}` lacks `{cause}`");
}

fn random_set(bits: usize, rows: usize, width: u64, repeats: u32, key: u64) -> CrpSet {
    let draw = |purpose, bit, row: usize| seed::derive(key, &[purpose, bit, row as u64]) as u32;
    let ones = (0..width).map(|bit| (0..rows).map(|row| draw(0, bit, row) % (repeats + 1)).collect()).collect();
    let ties = (0..width).map(|bit| pack((0..rows).map(|row| draw(1, bit, row) % 2 == 1))).collect();
    let responses = Responses::from_counts(Counts { trials: vec![repeats; rows], ones }, ties).unwrap();
    CrpSet::new(Challenges::random(bits, rows, key).unwrap(), responses).unwrap()
}

fn with_final_bit(set: CrpSet, bit: usize) -> CrpSet {
    let (challenges, responses) = set.into_parts();
    CrpSet::new(challenges, responses.with_final_bit(Some(bit)).unwrap()).unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut out = GzEncoder::new(Vec::new(), Compression::default());
    out.write_all(bytes).unwrap();
    out.finish().unwrap()
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
