//! Reads a CRP file and prints its rows, its ones, the CPU seconds and the peak KiB. `benches/loading/run` calls it.

use anyhow::Context;
use pufkit_benches::cpu_seconds;

fn main() -> anyhow::Result<()> {
    let path = std::env::args_os().nth(1).context("usage: load FILE")?;
    let (set, seconds) = cpu_seconds(|| puf_io::read_crps(path));
    let set = set?;
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak_kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    println!("{} {} {seconds} {}", set.len(), set.responses().ones()?[0], peak_kib.context("no peak memory is known")?);
    Ok(())
}
