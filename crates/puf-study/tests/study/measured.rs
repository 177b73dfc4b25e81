//! Folders of measured files in place of the simulation. The files here are simulated too.

use std::{fs, path::Path};

use puf_core::{Bias, BitOrder, Blueprint, Challenges, CrpSet, Mapping, Puf};
use puf_study::{Folder, Options, Request};

use crate::{number, read, results, run};

fn on(data: &Path) -> Options {
    Options { data: Some(data.into()), ..Options::default() }
}

fn refusal(study: &str, data: &Path) -> String {
    Request::new(study, on(data)).unwrap().studies().err().unwrap().to_string()
}

#[test]
fn each_file_is_a_board_in_any_bit_order_and_only_a_changed_one_is_attacked_again() {
    let (data, place) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let blueprint = Blueprint { routing: 0.99, ..Blueprint::new("xor:2".parse().unwrap(), 32) };
    let challenges = Challenges::random(32, 8000, 1).unwrap();
    let write = |name: &str, board| {
        let responses = blueprint.member(2, board).unwrap().eval(&challenges).unwrap();
        let reversed = Mapping::from(BitOrder::Reversed).apply(&challenges).unwrap();
        puf_io::write_crps(data.path().join(name), &CrpSet::new(reversed, responses).unwrap()).unwrap();
    };
    write("=a<script>.csv", 0);
    write("b.npz", 1);
    fs::write(data.path().join("README.txt"), "Two boards").unwrap();
    let sweep = "[sweep]\ndesign = 'xor:2'\nnoise = [0.1, 0.2]\nboards = 50\nmethod = 'paper-lr'\nrestarts = 5\n";

    assert_eq!(run(place.path(), sweep, on(data.path())).ran, 2);
    assert!(results(place.path()).iter().all(|result| number(result, "accuracy") > 0.95));
    let page = read(place.path(), "report.html");
    assert!(page.contains("(of unstated origin)") && !page.contains("measured"));
    assert_eq!(run(place.path(), sweep, Options { measured: true, ..on(data.path()) }).ran, 0);
    let page = read(place.path(), "report.html");
    assert!(page.contains("(measured)") && !page.contains("simulated") && !page.contains("<script"));
    assert!(read(place.path(), "results/summary.csv").contains("\n'=a<script>.csv,"));
    write("b.npz", 2);
    let work = run(place.path(), sweep, on(data.path()));
    assert_eq!((work.ran, work.reused), (1, 1));

    run(place.path(), &format!("{sweep}siblings = 9"), on(data.path()));
    let siblings = results(place.path())[0]["outcome"]["sibling_accuracy"].clone();
    let siblings: Vec<f64> = serde_json::from_value(siblings).unwrap();
    assert!(matches!(siblings[..], [0.8..0.97]), "{siblings:?}");
}

#[test]
fn files_that_say_they_are_simulated_are_not_called_measured() {
    let (data, place) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let device = Blueprint::new("arbiter".parse().unwrap(), 32).device(1).unwrap();
    let crps = device.crps(&Challenges::random(32, 500, 1).unwrap()).unwrap();
    let page_with = |name: &str, origin: &str| {
        puf_io::write_crps_with(data.path().join(name), &crps, &[("origin".into(), origin.into())].into()).unwrap();
        run(place.path(), "[sweep]\ndesign = 'arbiter'\nboards = 2\n", on(data.path()));
        read(place.path(), "report.html")
    };
    for (name, origin) in [("a.crp", "simulated arbiter"), ("b.npz", "emulated board")] {
        let page = page_with(name, origin);
        assert!(page.contains("(simulated)") && page.contains("The data is simulated") && !page.contains("(measured)"));
    }
    assert!(page_with("c.crp", "board").contains("(partly simulated)"));
}

#[test]
fn a_study_never_takes_its_own_output_for_data() {
    let place = tempfile::tempdir().unwrap();
    let device = Blueprint::new("arbiter".parse().unwrap(), 32).device(1).unwrap();
    puf_io::write_crps(place.path().join("a.csv"), &device.crps(&Challenges::random(32, 500, 1).unwrap()).unwrap())
        .unwrap();
    let sweep = "[sweep]\ndesign = 'arbiter'\n";
    let [first, second] = [0, 1].map(|_| run(place.path(), sweep, on(place.path())));
    assert_eq!((first.ran, second.ran, second.reused, second.failed), (1, 0, 1, 0));
    for own in ["results", "runs"] {
        assert!(refusal("puf-boards", &place.path().join(own)).contains("no CRP files here"));
    }
}

#[test]
fn real_values_among_the_files_of_a_board_are_an_error() {
    let (data, place) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    for (name, responses) in [("top", ["0.25", "0.75"]), ("ipuf", ["0", "1"])] {
        let table = format!("c0,c1,response\n0,1,{}\n1,1,{}\n", responses[0], responses[1]);
        fs::write(data.path().join(format!("AM21_{name}.csv")), table).unwrap();
    }
    assert_eq!(run(place.path(), "kind = 'metrics'", on(data.path())).failed, 1);
    assert!(read(place.path(), "report.html").contains("must have one response bit"));
}

#[test]
fn the_seven_files_of_the_am21_layout_are_one_board() {
    let (data, place) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let shares = [0.43, 0.40, 0.48, 0.37, 0.31, 0.29];
    let blueprint =
        Blueprint { bias: Bias::Uniformity(shares.into()), ..Blueprint::new("ipuf:1,5".parse().unwrap(), 64) };
    let challenges = Challenges::random(64, 5000, 1).unwrap();
    let all = blueprint.device(3).unwrap().puf().chain_responses(&challenges).unwrap();
    let interposed = challenges.interpose(32, &all.bits().unwrap()[0]).unwrap();
    for (bit, name) in ["top", "b0", "b1", "b2", "b3", "b4", "ipuf"].into_iter().enumerate() {
        let own = if name.starts_with('b') { &interposed } else { &challenges };
        let set = CrpSet::new(own.clone(), all.bits().unwrap()[bit].clone()).unwrap();
        puf_io::write_crps(data.path().join(format!("AM21_{name}.npz")), &set).unwrap();
    }

    let folder = Folder::create(place.path(), Request::new("puf-placements", on(data.path())).unwrap()).unwrap();
    assert_eq!(folder.run(&|_| {}).unwrap().ran, 1);
    folder.report().unwrap();
    let table = read(place.path(), "puf-placements/table-1.csv");
    let row: Vec<&str> = table.lines().nth(1).unwrap().split(',').collect();
    assert!(table.contains("upper 1,lower 1,") && row[2] == "AM21_ipuf.npz", "{table}");
    assert!(row[3..].iter().zip(shares).all(|(found, share)| (found.parse::<f64>().unwrap() - share).abs() < 0.03));

    let studies = Request::new("all", on(data.path())).unwrap().studies().unwrap();
    assert_eq!(studies.len(), 4);
    assert_eq!(studies[2].runs().filter(|run| run.contains("AM21_ipuf.npz")).count(), 5);
    assert!(refusal("puf-table-2", data.path()).contains("takes no measured data"));
    fs::remove_file(data.path().join("AM21_b2.npz")).unwrap();
    assert!(refusal("puf-boards", data.path()).contains("AM21_b3.npz: this is one chain"));
}
