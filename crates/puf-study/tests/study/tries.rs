//! Tries at one attack, of which the first success ends the rest.

use std::{fs, sync::mpsc, thread};

use puf_attacks::Cancel;
use puf_core::{Blueprint, Challenges, Design, Puf};
use puf_study::{Done, Exhibit, Experiment, Folder, Options, Result, Study, Work, slurm};

use crate::{folder, number, read, results, run};

const EASY: &str = "[sweep]\ndesign = 'xor:2'\nstages = 16\ncrps = 2000\ntries = 4\n";

#[test]
fn the_task_that_succeeds_spares_the_others_and_leaves_its_model() {
    let place = tempfile::tempdir().unwrap();
    let again = || folder(place.path(), EASY, Options::default());
    let job = again().job("puf".as_ref(), 4).unwrap().0.unwrap();
    let task = |task| slurm::run_task(None, &job.script.with_extension("json"), task, &|_| {}).unwrap();
    assert_eq!([2, 0, 3].map(task).map(|work| (work.ran, work.spared)), [(1, 0), (0, 1), (0, 1)]);
    assert_eq!(again().job("puf".as_ref(), 4).unwrap(), (None, Work { reused: 1, spared: 3, ..Work::default() }));

    let report = again().report().unwrap();
    assert!(report.complete && report.studies[0].spared == 3);
    assert!(read(place.path(), "report.html").contains("succeeded: repetition 0, try 2."));
    assert_eq!(puf_io::read_model(place.path().join("results/model.json")).unwrap().challenge_bits, 16);

    // Without the winner's result, the race is open again.
    fs::remove_file(place.path().join(format!("runs/{}.json", results(place.path())[0]["key"].as_str().unwrap())))
        .unwrap();
    assert_eq!(again().job("puf".as_ref(), 4).unwrap().0.unwrap().runs, 4);
}

#[test]
fn tries_share_one_file_and_its_test_set_and_differ_in_their_runs() {
    let place = tempfile::tempdir().unwrap();
    let (data, out) = (place.path().join("board.crp"), place.path().join("out"));
    let device = Blueprint::new(Design::Xor { chains: 8 }, 64).device(1).unwrap();
    puf_io::write_crps(&data, &device.crps(&Challenges::random(64, 2000, 2).unwrap()).unwrap()).unwrap();
    let hopeless = |tries| format!("[sweep]\ndesign = 'xor:8'\nmethod = 'paper-lr'\nbudget = 1\ntries = {tries}");
    let options = || Options { data: Some(data.clone()), ..Options::default() };
    assert_eq!(run(&out, &hopeless(2), options()).ran, 2);
    assert_eq!(run(&out, &hopeless(3), options()), Work { ran: 1, reused: 2, ..Work::default() });

    let tries = results(&out);
    for other in &tries[1..] {
        for shared in ["baseline", "train_crps"] {
            assert_eq!(number(other, shared), number(&tries[0], shared));
        }
        assert_ne!(other["outcome"]["model"], tries[0]["outcome"]["model"]);
    }
    assert!(read(&out, "report.html").contains("Of 3 finished tries, this one came closest"));
}

/// Try 0 never succeeds, and works until it is told to stop. Try 1 succeeds at once.
struct Endless(mpsc::Sender<()>);

impl Experiment for Endless {
    type Spec = u8;
    type Outcome = bool;
    const KIND: &'static str = "endless/1";

    fn describe(&self, spec: &u8) -> String {
        format!("try {spec}")
    }

    fn race(&self, _: &u8) -> Option<String> {
        Some("the only one".into())
    }

    fn succeeded(&self, outcome: &bool) -> bool {
        *outcome
    }

    fn run(&self, spec: &u8) -> Result<bool> {
        Ok(*spec == 1)
    }

    fn run_until(&self, spec: &u8, cancel: &Cancel) -> Result<bool> {
        self.0.send(()).unwrap();
        while *spec == 0 && !cancel.is_cancelled() {
            thread::sleep(std::time::Duration::from_millis(10));
        }
        self.run(spec)
    }

    fn present(&self, _: &[Done<'_, Self>]) -> Result<Vec<Exhibit>> {
        Ok(Vec::new())
    }
}

#[test]
fn a_try_that_is_under_way_learns_through_the_folder_that_another_succeeded() {
    let (place, (starts, started)) = (tempfile::tempdir().unwrap(), mpsc::channel());
    let work_on = |specs| {
        let study = Study::new("Race", "", Endless(starts.clone()), specs).unwrap();
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        one_thread.install(|| Folder::with_study(place.path(), study).unwrap().run(&|_| {}).unwrap())
    };
    thread::scope(|scope| {
        let loser = scope.spawn(|| work_on(vec![0, 1]));
        started.recv().unwrap();
        assert_eq!(work_on(vec![1]).ran, 1);
        assert_eq!(loser.join().unwrap(), Work { spared: 2, ..Work::default() });
    });
}
