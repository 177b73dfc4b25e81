//! Result files, resuming and reports.

use std::fs;

use puf_study::{Done, Exhibit, Experiment, Folder, Options, Request, Result, Study, Work, slurm};

use crate::{folder, read, results, run};

const SWEEP: &str = "[sweep]\ndesign = 'xor:2'\nstages = 16\ncrps = [500, 1000]\nrepetitions = 2\n";

fn work(ran: usize, reused: usize) -> Work {
    Work { ran, reused, ..Work::default() }
}

#[test]
fn a_changed_sweep_reuses_exactly_the_runs_that_are_the_same() {
    let (place, fresh, usual) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap(), Options::default);
    let again = |sweep: &str, options| folder(place.path(), sweep, options).run(&|_| {}).unwrap();
    assert_eq!(again(SWEEP, usual()), work(4, 0));
    assert_eq!(again(&SWEEP.replace("1000", "'1k'").replace("xor", "XOR"), usual()), work(0, 4));
    assert_eq!(again(&format!("{SWEEP}label = 'new'"), usual()), work(0, 4));
    assert_eq!(again(&format!("{SWEEP}noise = 0.1"), usual()), work(4, 0));
    assert_eq!(again(&format!("seed = 1\n{SWEEP}"), usual()), work(4, 0));
    assert_eq!(again(SWEEP, Options { seed: Some(1), ..usual() }), work(0, 4));

    let wider = SWEEP.replace("[500,", "[300, 500,").replace("repetitions = 2", "repetitions = 3");
    assert_eq!(run(place.path(), &wider, usual()), work(5, 4));
    let three_threads = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    three_threads.install(|| run(fresh.path(), &wider, usual()));
    assert_eq!(results(place.path()), results(fresh.path()));
    let seeds: std::collections::HashSet<_> =
        results(place.path()).iter().map(|r| r["spec"]["seed"].as_u64()).collect();
    assert_eq!(seeds.len(), 9);
}

#[test]
fn a_result_that_is_cut_or_misnamed_or_of_another_version_is_named_and_made_again() {
    let place = tempfile::tempdir().unwrap();
    run(place.path(), SWEEP, Options::default());
    let before = results(place.path());
    let file = |run: usize| place.path().join(format!("runs/{}.json", before[run]["key"].as_str().unwrap()));
    let text = |run| fs::read_to_string(file(run)).unwrap();
    fs::write(file(0), &text(0)[..100]).unwrap();
    fs::write(file(1), text(3)).unwrap();
    fs::write(file(2), text(2).replace(env!("CARGO_PKG_VERSION"), "0.0.1")).unwrap();

    let report = Folder::open(place.path()).unwrap().report().unwrap();
    let missing: Vec<_> = report.studies[0].missing.iter().map(|missing| missing.run.as_str()).collect();
    assert_eq!(missing, ["crps 500, repetition 0", "crps 500, repetition 1", "crps 1,000, repetition 0"]);
    assert!(!report.complete && read(place.path(), "report.html").contains("3 of 4 runs are missing"));
    assert_eq!(run(place.path(), SWEEP, Options::default()), work(3, 1));
    assert_eq!(results(place.path()), before);
}

#[test]
fn a_failed_run_is_explained_and_stops_no_other() {
    let place = tempfile::tempdir().unwrap();
    let folder = folder(place.path(), "[sweep]\ndesign='arbiter'\ncrps=500\nuniformity=[100, 50]", Options::default());
    assert_eq!(folder.run(&|_| {}).unwrap(), Work { failed: 1, ..work(1, 0) });
    let reason = folder.report().unwrap().studies[0].missing[0].reason.clone().unwrap();
    assert!(reason.contains("every response is 1"), "{reason}");
}

#[test]
fn a_perceptron_runs_or_the_build_says_why_it_cannot() {
    let lacks = usize::from(puf_attacks::Method::Mlp.missing_feature().is_some());
    let place = tempfile::tempdir().unwrap();
    let folder =
        folder(place.path(), "[sweep]\ndesign='arbiter'\ncrps=500\nbudget=1\nmethod='mlp'", Options::default());
    assert_eq!(folder.run(&|_| {}).unwrap(), Work { unavailable: lacks, ..work(1 - lacks, 0) });
    folder.report().unwrap();
    assert_eq!(read(place.path(), "report.html").matches("build it with the feature `mlp`").count(), lacks);
}

#[test]
fn files_of_the_user_stay_and_plots_of_an_earlier_sweep_go() {
    let place = tempfile::tempdir().unwrap();
    fs::write(place.path().join("report.html"), "mine").unwrap();
    let refusal = Folder::create(place.path(), Request::sweep("s", SWEEP, Options::default())).err().unwrap();
    assert!(refusal.to_string().contains("so it is kept"));
    assert_eq!(read(place.path(), "report.html"), "mine");

    let path = place.path().join("new");
    run(&path, SWEEP, Options::default());
    assert!(read(&path, "results/accuracy.svg").contains("(simulated)"));
    assert!(fs::read(path.join("results/accuracy.png")).unwrap().starts_with(b"\x89PNG"));
    fs::write(path.join("results/notes.csv"), "mine").unwrap();
    fs::write(path.join("results/accuracy.png"), "retouched").unwrap();
    let changed = Request::sweep("s", SWEEP, Options::default());
    assert!(Folder::create(&path, changed).err().unwrap().to_string().contains("accuracy.png"));
    fs::remove_file(path.join("results/accuracy.png")).unwrap();
    // A copy has no extended attributes, as on a file system without them.
    let table = read(&path, "results/results.csv");
    fs::remove_file(path.join("results/results.csv")).unwrap();
    fs::write(path.join("results/results.csv"), table).unwrap();
    run(&path, &format!("seed = 1\n{SWEEP}[[plot]]\nstyle = 'table'"), Options::default());
    let exists = |name: &str| path.join("results").join(name).exists();
    assert_eq!(["accuracy.svg", "plot-1.csv", "notes.csv"].map(exists), [false, true, true]);
}

#[test]
fn a_report_from_before_seals_is_set_aside() {
    let place = tempfile::tempdir().unwrap();
    folder(place.path(), SWEEP, Options::default());
    fs::create_dir(place.path().join("results")).unwrap();
    let index = r#"{"version": 1, "files": ["results.csv"]}"#;
    let old = [("report.html", "page"), ("results/results.csv", "table"), ("results/results.json", index)];
    old.iter().for_each(|(name, content)| fs::write(place.path().join(name), content).unwrap());
    Folder::open(place.path()).unwrap().report().unwrap();
    for (name, content) in old {
        assert_eq!(read(&place.path().join("earlier-report"), name), content);
        assert_ne!(read(place.path(), name), content);
    }
}

#[test]
fn hostile_labels_stay_text() {
    let place = tempfile::tempdir().unwrap();
    let sweep = format!("title = '<script>t</script>'\n{SWEEP}label = ['=1+1', '\"><script>l</script>']");
    assert_eq!(run(place.path(), &sweep, Options::default()), work(4, 0));
    for name in ["report.html", "results/accuracy.svg"] {
        let text = read(place.path(), name);
        assert!(text.contains("&lt;script&gt;") && !text.contains("<script"), "{name}");
    }
    for name in ["results/results.csv", "results/summary.csv"] {
        let text = read(place.path(), name);
        assert!(text.contains("'=1+1") && text.matches("=1+1").count() == text.matches("'=1+1").count(), "{name}");
    }
}

#[test]
fn the_tasks_of_an_array_share_out_the_missing_runs_and_outlive_a_later_request() {
    let place = tempfile::tempdir().unwrap();
    run(place.path(), &SWEEP.replace("repetitions = 2", "repetitions = 1"), Options::default());
    let wider = SWEEP.replace("repetitions = 2", "repetitions = 4");
    let (job, left_out) = folder(place.path(), &wider, Options::default()).job("puf".as_ref(), 4).unwrap();
    let job = job.unwrap();
    assert_eq!((job.tasks, job.runs, left_out.reused), (4, 6, 2));

    folder(place.path(), &format!("seed = 9\n{SWEEP}"), Options::default());
    let task =
        |task| slurm::run_task(None, &job.script.with_extension("json"), task, &|_| {}).map(|work| work.ran).ok();
    assert_eq!([0, 1, 2, 3, 4].map(task), [Some(2), Some(2), Some(1), Some(1), None]);
    assert_eq!(folder(place.path(), &wider, Options::default()).job("puf".as_ref(), 4).unwrap(), (None, work(0, 8)));
}

/// The sample is a folder of version 1. Its results are stale for a later pufkit, but must still be understood.
#[test]
fn a_stored_folder_of_version_1_opens() {
    let (place, sample) = (tempfile::tempdir().unwrap(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/study/v1"));
    fs::copy(format!("{sample}/study.json"), place.path().join("study.json")).unwrap();
    let folder = Folder::open(place.path()).unwrap();
    assert_eq!(folder.run(&|_| {}).unwrap(), work(1, 0));

    let made = fs::read_dir(place.path().join("runs")).unwrap().next().unwrap().unwrap().path();
    let stored = fs::read_to_string(format!("{sample}/result.json")).unwrap();
    fs::write(made, stored.replace("\"0.1.0\"", concat!('"', env!("CARGO_PKG_VERSION"), '"'))).unwrap();
    assert!(folder.report().unwrap().complete);
    let stored: serde_json::Value = serde_json::from_str(&stored).unwrap();
    assert_eq!(results(place.path())[0]["outcome"]["accuracy"], stored["outcome"]["accuracy"]);

    fs::write(place.path().join("study.json"), "{\"version\": 2}").unwrap();
    assert!(Folder::open(place.path()).err().unwrap().to_string().contains("its version is 2"));
}

#[test]
fn another_kind_of_study_runs_and_resumes() {
    struct Squares;
    impl Experiment for Squares {
        type Spec = u64;
        type Outcome = u64;
        const KIND: &'static str = "squares/1";

        fn describe(&self, spec: &u64) -> String {
            format!("square of {spec}")
        }

        fn run(&self, spec: &u64) -> Result<u64> {
            Ok(spec * spec)
        }

        fn present(&self, done: &[Done<'_, Self>]) -> Result<Vec<Exhibit>> {
            Ok(vec![Exhibit::Text(format!("Sum: {}", done.iter().map(|done| done.outcome).sum::<u64>()))])
        }
    }
    let place = tempfile::tempdir().unwrap();
    let folder = |specs| Folder::with_study(place.path(), Study::new("Squares", "", Squares, specs).unwrap()).unwrap();
    assert_eq!(folder(vec![1, 2]).run(&|_| {}).unwrap(), work(2, 0));
    let longer = folder(vec![1, 2, 3, 3]);
    assert_eq!(longer.run(&|_| {}).unwrap(), work(1, 2));
    longer.report().unwrap();
    assert!(read(place.path(), "report.html").contains("Sum: 14"));
}
