//! What every command that writes has in common.

use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use tempfile::tempdir;

use crate::{assert_refused, text};

const SIMULATE: &str = "simulate --design arbiter --stages 16 --crps 1000";
const SWEEP: &str = "[sweep]\ndesign = 'arbiter'\nstages = 16\ncrps = 500\n";

/// Every file under `folder`, with its content.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let of_entry = |path: PathBuf| match path.is_dir() {
        true => snapshot(&path),
        false => [(path.clone(), fs::read(path).unwrap())].into(),
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| of_entry(entry.unwrap().path())).collect()
}

#[track_caller]
fn assert_nothing_changes(folder: &Path, args: &str, cause: &str) {
    let before = snapshot(folder);
    assert_refused(folder, args, cause);
    assert!(snapshot(folder) == before, "{args}");
}

#[test]
fn each_command_runs_twice_and_keeps_an_edit_unless_forced() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("sweep.toml"), SWEEP).unwrap();
    fs::write(folder.join("delays.json"), "[[[1, 2, 3, 4], [4, 2, 3, 1]]]").unwrap();
    fs::write(folder.join("lab.txt"), "AB;1\nCD;0\n").unwrap();
    text(folder, &format!("{SIMULATE} -o in.crp"));
    text(folder, "sbox build --key 1 --table present -o in.json");
    let simulations = ["a.crp", "a.npz", "a.csv", "a.txt"].map(|name| (format!("{SIMULATE} -o {name}"), name));
    let conversions = ["b.crp", "b.npz", "b.csv", "b.txt"].map(|name| (format!("convert lab.txt {name}"), name));
    let others = [
        ("simulate --design arbiter --crps 9 --devices 3 -o c.csv --weights true.json", "true-2.json"),
        ("simulate --design arbiter --crps 9 --devices 3 -o d.csv", "d-2.csv"),
        ("attack in.crp --design arbiter -o model.json", "model.json"),
        ("weights delays.json -o weights.json", "weights.json"),
        ("audit in.crp --design arbiter --curves 0", "puf-audit.html"),
        ("sbox build --key 2 --table present -o net.json", "net.json"),
        ("sbox verilog in.json -o core", "core/sbox.mk"),
        ("fpga verilog --design arbiter --placement a -o board", "board/placements/a.xdc"),
        ("study submit sweep.toml -o study --dry-run", "study/slurm"),
        ("study run sweep.toml -o study", "study/results/results.csv"),
        ("study report study", "study/report.html"),
    ];
    for (args, name) in simulations.into_iter().chain(conversions).chain(others.map(|(a, b)| (a.into(), b))) {
        text(folder, &args);
        text(folder, &args);
        let mut path = folder.join(name);
        if path.is_dir() {
            path = snapshot(&path).into_keys().find(|file| file.extension().unwrap() == "sh").unwrap();
        }
        fs::File::options().append(true).open(&path).unwrap().write_all(b"# mine\n").unwrap();
        assert_nothing_changes(folder, &args, "--force");
        text(folder, &format!("{args} --force"));
        assert!(!fs::read(path).unwrap().ends_with(b"# mine\n"), "{args}");
    }
}

#[test]
fn inputs_measured_data_and_other_outputs_are_kept() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("lab.txt"), "AB;1\nCD;0\n").unwrap();
    fs::write(folder.join("sweep.toml"), SWEEP).unwrap();
    text(folder, &format!("{SIMULATE} -o in.npz --weights true.json"));
    text(folder, "convert lab.txt lab.npz");
    text(folder, "convert lab.txt lab.crp");
    text(folder, "study run sweep.toml -o study");
    assert_nothing_changes(folder, "convert in.npz study/../in.npz --majority", "also an input");
    assert_nothing_changes(folder, "attack in.npz --from true.json -o true.json", "also an input");
    assert_nothing_changes(folder, "convert in.npz lab.npz", "so it is kept");
    for measured in ["lab.txt", "lab.npz", "lab.crp"] {
        assert_nothing_changes(folder, &format!("{SIMULATE} -o {measured}"), "so it is kept");
    }
    assert_nothing_changes(folder, &format!("{SIMULATE} -o x.crp --weights ./x.crp"), "two outputs");
    assert_nothing_changes(folder, "audit in.npz -o study/report.html", "another kind (study report)");
}

#[test]
fn other_settings_replace_an_untouched_simulation_which_records_its_condition() {
    let folder = tempdir().unwrap();
    for name in ["a.crp", "a.npz"] {
        text(&folder, &format!("{SIMULATE} -o {name}"));
        text(&folder, &format!("{SIMULATE} -o {name} --temperature -40 --voltage 0.95"));
        let metadata = puf_io::read_metadata(folder.path().join(name));
        assert_eq!([&metadata["temperature"], &metadata["voltage"]], ["-40", "0.95"]);
    }
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_no_temporary_file() {
    use std::{os::unix::process::ExitStatusExt, process::Command};
    for signal in [2, 15] {
        let folder = tempdir().unwrap();
        let is_empty = || fs::read_dir(&folder).unwrap().count() == 0;
        let args = "simulate --design arbiter --crps 1k --devices 100000 -o a.crp";
        let mut child = crate::puf(&folder, args).spawn().unwrap();
        while fs::read_dir(&folder).unwrap().count() < 2 {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::yield_now();
        }
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert!(is_empty());
    }
}
