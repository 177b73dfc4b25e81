//! `puf study`, as a user runs it.
#![cfg(unix)]

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs,
    net::TcpListener,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;

use crate::Running;

const PUF: &str = env!("CARGO_BIN_EXE_puf");

const SWEEP: &str = "[sweep]\ndesign = ['xor:2', 'ipuf:1,2']\nuniformity = [50, 65]\nreliability = 97\ncrps = '8k'\n\
                     budget = '3M'\nrepetitions = 4\n[[plot]]\nstyle = 'table'\n";

const RUNS: u64 = 16;

/// Would run a command, add a directive or be expanded, if a script or Slurm took it for anything but text.
const HOSTILE: &str = "a b'\"$(touch owned)`touch owned`%j%%\\\n#SBATCH --array=0-0\n";

/// A folder with the sweep file in it, on the file system of the program so that it can hold a hard link to that.
fn place() -> tempfile::TempDir {
    let place = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    fs::write(place.path().join("sweep.toml"), SWEEP).unwrap();
    place
}

fn study(program: impl AsRef<OsStr>, place: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.current_dir(place).args(["study", "--json"]).args(args);
    command
}

fn answer(command: &mut Command) -> Value {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The result files of a folder by name, without their times.
fn results(folder: &Path) -> BTreeMap<PathBuf, Value> {
    let paths = fs::read_dir(folder.join("runs")).into_iter().flatten().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| {
        let mut result: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        result["run_seconds"].take();
        result["outcome"]["seconds"].take();
        (path.file_name().unwrap().into(), result)
    };
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "json")).map(read).collect()
}

fn unbroken(place: &Path) -> BTreeMap<PathBuf, Value> {
    assert_eq!(answer(&mut study(PUF, place, &["run", "sweep.toml", "-o", "unbroken"]))["ran"], RUNS);
    results(&place.join("unbroken"))
}

fn wait_for(what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(180), "still waiting for {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn a_sweep_that_is_killed_and_resumed_gives_the_results_of_an_unbroken_one() {
    let place = place();
    let (place, args) = (place.path(), ["run", "sweep.toml", "-o", "broken", "--threads", "1"]);
    let running = Running(study(PUF, place, &args).stdout(Stdio::null()).spawn().unwrap());
    wait_for("a result", || !results(&place.join("broken")).is_empty());
    drop(running);

    let partial = answer(&mut study(PUF, place, &["report", "broken"]));
    let missing = partial["studies"][0]["missing"].as_array().unwrap();
    assert_eq!(missing.last().unwrap()["run"], "ipuf:1,2, uniformity 65%, repetition 3");
    let resumed = answer(&mut study(PUF, place, &args));
    assert_eq!((resumed["ran"].as_u64(), resumed["complete"].as_bool()), (Some(missing.len() as u64), Some(true)));
    assert!(resumed["reused"].as_u64() > Some(0));
    assert_eq!(results(&place.join("broken")), unbroken(place));
}

#[test]
fn a_listed_sweep_file_runs_under_its_own_name() {
    let place = place();
    assert!(answer(&mut study(PUF, place.path(), &["list"]))["studies"].as_array().unwrap().len() > 10);
    let text = answer(&mut study(PUF, place.path(), &["list", "puf-table-2"]))["sweep"].take();
    fs::write(place.path().join("mine.toml"), text.as_str().unwrap()).unwrap();
    let runs = |name| answer(&mut study(PUF, place.path(), &["submit", name, "-o", "out", "--dry-run"]))["runs"].take();
    assert_eq!([runs("mine.toml"), runs("puf-table-2")], [36, 36]);
}

/// The program under a hostile path. A symbolic link would be seen through.
fn hostile_program(place: &Path) -> PathBuf {
    let program = place.join(format!("puf {HOSTILE}"));
    fs::hard_link(PUF, &program).unwrap();
    program
}

#[test]
fn hostile_paths_stay_text_in_a_batch_script() {
    let place = place();
    let (program, folder) = (hostile_program(place.path()), place.path().join(HOSTILE));
    let job = answer(&mut study(program, place.path(), &["submit", "sweep.toml", "-o", HOSTILE, "--dry-run"]));
    let mut task = Command::new("sh");
    task.arg(job["script"].as_str().unwrap()).current_dir(&folder).env("SLURM_ARRAY_TASK_ID", "3");
    assert!(task.output().unwrap().status.success());
    assert_eq!(results(&folder).len(), 1);
    assert!(!folder.join("owned").exists());
}

/// A controller and one node on loopback, with no authentication. All of their files are in `place`.
fn start_slurm(place: &Path) -> (PathBuf, [Running; 2]) {
    let said = |program, flag| String::from_utf8(Command::new(program).arg(flag).output().unwrap().stdout).unwrap();
    let (host, user, state) = (said("hostname", "-s"), said("id", "-un"), place.display());
    let (host, user) = (host.trim(), user.trim());
    let free = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [controller, node] = free.map(|listener| listener.local_addr().unwrap().port());
    let config = place.join("slurm.conf");
    let text = format!(
        "ClusterName=local\nSlurmctldHost={host}(127.0.0.1)\nSlurmctldPort={controller}\nSlurmdPort={node}\n\
         CommunicationParameters=NoInAddrAny,NoCtldInAddrAny\nAuthType=auth/none\nCredType=cred/none\n\
         SlurmUser={user}\nSlurmdUser={user}\nProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\nMpiDefault=none\n\
         SelectType=select/cons_tres\nSelectTypeParameters=CR_CPU\nMaxArraySize=3\n\
         SlurmctldDebug=fatal\nSlurmdDebug=error\nStateSaveLocation={state}\nSlurmdSpoolDir={state}/spool\n\
         SlurmctldPidFile={state}/controller.pid\nSlurmdPidFile={state}/node.pid\nSlurmdParameters=config_overrides\n\
         NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=3\nPartitionName=p Nodes=n1 Default=YES State=UP\n"
    );
    fs::write(&config, text).unwrap();
    let start = |program: &str, args: &[&str]| {
        let daemon = Command::new(Path::new("/usr/sbin").join(program)).args(args).env("SLURM_CONF", &config).spawn();
        Running(daemon.expect("install slurmctld, slurmd and slurm-client"))
    };
    let daemons = [start("slurmctld", &["-D"]), start("slurmd", &["-D", "-N", "n1"])];
    wait_for("an idle node", || listing(&config, "sinfo").is_some_and(|nodes| nodes.contains("idle ")));
    (config, daemons)
}

/// What `sinfo` or `squeue` lists after a pause, if the controller answers.
fn listing(config: &Path, program: &str) -> Option<String> {
    thread::sleep(Duration::from_millis(200));
    let output = Command::new(program).arg("-h").env("SLURM_CONF", config).output().unwrap();
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
}

#[test]
#[ignore = "needs slurmctld, slurmd and slurm-client"]
fn a_job_array_under_slurm_gives_the_results_of_a_local_run() {
    let (place, state) = (place(), tempfile::tempdir().unwrap());
    let (place, (config, _daemons)) = (place.path(), start_slurm(state.path()));
    let (program, local) = (hostile_program(place), unbroken(place));
    for name in ["plain", HOSTILE] {
        let submit = |option| {
            let mut command = study(&program, place, &["submit", "sweep.toml", "-o", name, "--", option]);
            command.env("SLURM_CONF", &config);
            command
        };
        let refusal = submit("--partition=none").output().unwrap();
        assert!(!refusal.status.success() && String::from_utf8_lossy(&refusal.stderr).contains("partition"));
        assert_eq!(answer(&mut study(PUF, place, &["report", name]))["studies"][0]["done"], 0);

        let (job, folder) = (answer(&mut submit("--time=5")), place.join(name));
        assert_eq!([&job["tasks"], &job["runs"]], [3, RUNS]);
        wait_for("the job", || listing(&config, "squeue").is_some_and(|jobs| jobs.is_empty()));
        let log = fs::read_to_string(folder.join(format!("slurm/{}_2.log", job["job"].as_str().unwrap()))).unwrap();
        assert!(log.contains("5 done now"), "{log}");
        assert_eq!(answer(&mut study(PUF, place, &["report", name]))["complete"], true);
        assert_eq!(results(&folder), local);
        assert_eq!(answer(&mut submit("--time=5"))["job"], Value::Null);
        assert!(!folder.join("owned").exists() && !place.join("owned").exists());
    }
}

#[test]
#[ignore = "needs slurmctld, slurmd and slurm-client"]
fn under_slurm_the_first_try_that_succeeds_takes_the_others_off_the_queue() {
    let (place, state) = (place(), tempfile::tempdir().unwrap());
    let (place, (config, _daemons)) = (place.path(), start_slurm(state.path()));
    crate::text(place, "simulate --design xor:3 --crps 20k -o board.crp");
    fs::write(place.join("hard.toml"), "data = 'board.crp'\n[sweep]\ndesign = 'xor:3'\ntries = 9").unwrap();

    // One task runs at a time, so the other two are waiting when the first succeeds.
    let mut submit = study(PUF, place, &["submit", "hard.toml", "-o", "out", "--", "--array=0-2%1"]);
    let job = answer(submit.env("SLURM_CONF", &config));
    wait_for("the job", || listing(&config, "squeue").is_some_and(|jobs| jobs.is_empty()));
    let log = |task| fs::read_to_string(place.join(format!("out/slurm/{}_{task}.log", job["job"].as_str().unwrap())));
    assert!(log(0).unwrap().contains("1 done now, 0 done before, 2 not needed"), "{:?}", log(0));
    assert!(log(1).is_err() && log(2).is_err());

    let report = answer(&mut study(PUF, place, &["report", "out"]));
    assert!(report["complete"] == true && report["studies"][0]["spared"] == 8, "{report}");
    crate::text(place, "simulate --design xor:3 --challenge-seed 9 --crps 2k -o fresh.crp");
    assert!(crate::number(&crate::json(place, "score out/results/model.json fresh.crp")["accuracy"][0]) > 0.97);
    assert_eq!(answer(&mut submit)["job"], Value::Null);
}
