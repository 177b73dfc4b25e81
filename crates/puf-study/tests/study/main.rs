//! Studies, as a program uses them.

mod built_in;
mod engine;
mod measured;
mod sweep_files;
mod tries;

use std::{fs, path::Path};

use puf_study::{Folder, Options, Request, Work};
use serde_json::Value;

fn folder(path: &Path, sweep: &str, options: Options) -> Folder {
    Folder::create(path, Request::sweep("sweep.toml", sweep, options)).unwrap()
}

/// Runs a sweep and writes its report.
fn run(path: &Path, sweep: &str, options: Options) -> Work {
    let folder = folder(path, sweep, options);
    let work = folder.run(&|_| {}).unwrap();
    folder.report().unwrap();
    work
}

fn read(path: &Path, name: &str) -> String {
    fs::read_to_string(path.join(name)).unwrap()
}

/// The results of a sweep, without their times.
fn results(path: &Path) -> Vec<Value> {
    let mut all: Value = serde_json::from_str(&read(path, "results/results.json")).unwrap();
    let mut results: Vec<Value> = serde_json::from_value(all["results"].take()).unwrap();
    for result in &mut results {
        result["run_seconds"].take();
        result["outcome"].as_object_mut().map(|outcome| outcome.remove("seconds"));
    }
    results
}

fn number(result: &Value, measure: &str) -> f64 {
    result["outcome"][measure].as_f64().unwrap()
}

fn outcomes(sweep: &str) -> Vec<Value> {
    let place = tempfile::tempdir().unwrap();
    let folder = folder(place.path(), sweep, Options::default());
    assert_eq!(folder.run(&|_| {}).unwrap().failed, 0);
    folder.report().unwrap();
    results(place.path())
}
