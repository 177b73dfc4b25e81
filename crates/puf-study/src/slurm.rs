//! Runs a study as a Slurm job array, over a folder that the nodes share.
//!
//! Slurm reads directives in a script's comments, so no path or name of the user's stands in one. The folder is the
//! job's working directory, given to `sbatch` as an argument and not through a shell.

use std::{
    collections::HashMap,
    ffi::OsString,
    io::ErrorKind,
    path::{Path, PathBuf},
    process::Command,
};

use puf_save::Target;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Error, Folder, Progress, Request, Result, Work, error::refuse, files};

/// The most tasks that an array has unless asked for more. Slurm's default `MaxArraySize` allows it.
pub const DEFAULT_TASKS: usize = 1000;

/// A job array, written to the folder and ready to be submitted.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Job {
    /// The batch script.
    pub script: PathBuf,
    /// The tasks of the array.
    pub tasks: usize,
    /// The runs that they share.
    pub runs: usize,
    #[serde(skip)]
    folder: PathBuf,
}

/// What the tasks read. It never changes, whatever the folder is asked for later.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Assignment {
    version: u32,
    request: Request,
    /// The keys of each task's runs.
    tasks: Vec<Vec<String>>,
}

impl Folder {
    /// Writes an array of at most `most_tasks` tasks for the runs that have no result; `None` if there are none.
    /// `program` is the `puf` command as the nodes see it. The [`Work`] counts the runs that are left out.
    ///
    /// # Errors
    /// If the folder has no request, or its scripts cannot be written.
    pub fn job(&self, program: &Path, most_tasks: usize) -> Result<(Option<Job>, Work)> {
        let Some(request) = self.request.clone() else { refuse!("a study that is made in code cannot be submitted") };
        let (pending, work) = self.pending(self.distinct_runs());
        if pending.is_empty() {
            return Ok((None, work));
        }
        // Neighbouring runs cost about the same, so dealing them round evens out the tasks.
        let count = most_tasks.clamp(1, pending.len());
        let dealt = |task| pending.iter().skip(task).step_by(count).map(|(_, run)| run.key.clone()).collect();
        let assignment = Assignment { version: files::VERSION, request, tasks: (0..count).map(dealt).collect() };
        let name = format!("slurm/{}", &files::hex(&Sha256::digest(serde_json::to_vec(&assignment)?))[..12]);
        files::write_hashed(self.path.join(format!("{name}.json")), &assignment)?;

        let quoted = program.to_str().and_then(|program| shlex::try_quote(program).ok());
        let program = quoted.ok_or_else(|| Error::file(program, "this path cannot be written in a script"))?;
        let script = self.path.join(format!("{name}.sh"));
        // Slurm reads patterns in the whole path of a log, working directory included. Where it would find one, the
        // shell opens the log instead, which then lacks Slurm's own notes of time and memory limits.
        let log = match self.path.to_string_lossy().contains(['%', '\\']) {
            false => "slurm/%A_%a.log",
            true => "/dev/null\nexec >\"slurm/${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID.log\" 2>&1",
        };
        // With the job's number, a task that ends a race takes the waiting ones off the queue.
        let job =
            if pending.iter().all(|(_, run)| run.race.is_some()) { r#" --job="$SLURM_ARRAY_JOB_ID""# } else { "" };
        let lines = [
            "#!/bin/sh".into(),
            "#SBATCH --job-name=puf-study".into(),
            format!("#SBATCH --array=0-{}", count - 1),
            format!("#SBATCH --output={log}"),
            format!(
                r#"exec {program} study task {name}.json "$SLURM_ARRAY_TASK_ID" --threads "${{SLURM_CPUS_PER_TASK:-1}}"{job}"#
            ),
        ];
        self.guard.save(&Target::new(&script, "Slurm script"), lines.join("\n") + "\n")?;
        Ok((Some(Job { script, tasks: count, runs: pending.len(), folder: self.path.clone() }), work))
    }
}

impl Job {
    /// The arguments of `sbatch`, with the caller's `options`, such as `--time=2:00:00`, among them.
    pub fn arguments(&self, options: &[OsString]) -> Vec<OsString> {
        let mut chdir = OsString::from("--chdir=");
        chdir.push(&self.folder);
        options.iter().cloned().chain(["--parsable".into(), chdir, self.script.clone().into()]).collect()
    }

    /// The command that [`Self::submit`] runs, quoted for a shell.
    pub fn command(&self, options: &[OsString]) -> String {
        let arguments: Vec<String> = self.arguments(options).iter().map(|word| word.to_string_lossy().into()).collect();
        format!("sbatch {}", shlex::try_join(arguments.iter().map(String::as_str)).unwrap_or_default())
    }

    /// Hands the array to `sbatch`, and gives the job's number.
    ///
    /// # Errors
    /// If `sbatch` is missing, or refuses the job.
    pub fn submit(&self, options: &[OsString]) -> Result<String> {
        let answer = call("sbatch", &self.arguments(options))?;
        Ok(answer.trim().split(';').next().unwrap_or_default().into())
    }
}

/// The most tasks that the cluster allows in an array, as `scontrol` tells it.
///
/// # Errors
/// If `scontrol` is missing, or the cluster allows no arrays.
pub fn most_tasks() -> Result<usize> {
    let config = call("scontrol", &["show".into(), "config".into()])?;
    let words: Vec<&str> = config.split([' ', '\n', '=', ',']).filter(|word| !word.is_empty()).collect();
    let limits = words.windows(2).filter(|pair| matches!(pair[0], "MaxArraySize" | "max_array_tasks"));
    match limits.filter_map(|pair| pair[1].parse().ok()).min() {
        Some(0) => Err(Error::Slurm("this cluster allows no job arrays; run the study within one batch job".into())),
        limit => Ok(limit.unwrap_or(DEFAULT_TASKS)),
    }
}

fn call(program: &str, arguments: &[OsString]) -> Result<String> {
    let output = Command::new(program).args(arguments).output().map_err(|error| {
        Error::Slurm(match error.kind() {
            ErrorKind::NotFound => format!("{program} was not found; submit from a machine that has Slurm's commands"),
            _ => format!("{program}: {error}"),
        })
    })?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Slurm(format!("{program} ended with {}. {}", output.status, said.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// Does one task of the array that the file `assignment` describes. Given the array's number `job`, it cancels the tasks
/// that still wait once all runs are tries in races that have been won.
///
/// # Errors
/// If the assignment is damaged or out of date, or a run is left undone.
pub fn run_task(
    job: Option<u64>,
    assignment: &Path,
    task: usize,
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> Result<Work> {
    let Assignment { request, tasks, .. } = files::read_json(assignment)?;
    let keys = tasks.get(task).ok_or_else(|| Error::file(assignment, format!("there is no task {task}")))?;
    let folder = Folder::of(&assignment.with_file_name(".."), request)?;
    let runs: HashMap<_, _> = folder.distinct_runs().into_iter().map(|pair| (&pair.1.key, pair)).collect();
    let Some(own) = keys.iter().map(|key| runs.get(key).copied()).collect::<Option<Vec<_>>>() else {
        let problem = "pufkit or the measured files have changed since this job was submitted; submit it again";
        return Err(Error::file(assignment, problem));
    };
    let work = folder.run_these(own.clone(), progress)?;
    let is_decided = folder.decided();
    let is_over = tasks.iter().flatten().all(|key| runs.get(key).is_some_and(|(_, run)| is_decided(run)));
    if let Some(job) = job.filter(|_| is_over) {
        // Where a node may not cancel them, each starts, sees that it is not needed, and ends.
        call("scancel", &["--state=PENDING".into(), job.to_string().into()]).ok();
    }
    let undone: Vec<_> = own.iter().filter_map(|(_, run)| Some((&run.description, folder.obstacle(run)?))).collect();
    if work.failed + work.unavailable > 0 {
        refuse!("{}", undone.iter().map(|(run, why)| format!("{run}: {why}")).collect::<Vec<_>>().join("\n"));
    }
    Ok(work)
}
