//! What the measuring programs in `src/bin` share.

use cpu_time::ProcessTime;

/// Runs `work` and gives its result with the CPU seconds that all threads of this process spent meanwhile.
pub fn cpu_seconds<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = ProcessTime::now();
    let result = work();
    (result, start.elapsed().as_secs_f64())
}
