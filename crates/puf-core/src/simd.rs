//! The choice of SIMD instructions, made at run time.

use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::Level;

use crate::{Error, Result};

/// An index into [`levels`]. A process-wide setting, because it changes speed and nothing else that callers rely on.
static CHOSEN: AtomicUsize = AtomicUsize::new(0);

/// The levels that this processor has, widest first, with their names.
pub fn levels() -> &'static [(&'static str, Level)] {
    static LEVELS: std::sync::LazyLock<Vec<(&str, Level)>> = std::sync::LazyLock::new(detect);
    &LEVELS
}

#[cfg(target_arch = "x86_64")]
fn detect() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    let all = [
        ("avx512", best.as_avx512().map(Level::Avx512)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("sse2", best.as_sse2().map(Level::Sse2)),
    ];
    all.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

#[cfg(not(target_arch = "x86_64"))]
fn detect() -> Vec<(&'static str, Level)> {
    vec![(if cfg!(target_arch = "aarch64") { "neon" } else { "portable" }, Level::new())]
}

/// The level that the kernels use: the widest, unless [`force`] chose another.
pub fn level() -> Level {
    levels()[CHOSEN.load(Ordering::Relaxed)].1
}

/// The name of [`level`].
pub fn name() -> &'static str {
    levels()[CHOSEN.load(Ordering::Relaxed)].0
}

/// Makes the whole process use the named level, for tests and benchmarks.
///
/// # Errors
/// If this processor has no such level.
pub fn force(name: &str) -> Result<()> {
    let names = || levels().iter().map(|&(name, _)| name);
    let index = names().position(|known| known == name).ok_or_else(|| Error::Unknown {
        what: "a SIMD level of this processor",
        text: name.into(),
        forms: names().collect::<Vec<_>>().join(", "),
    })?;
    CHOSEN.store(index, Ordering::Relaxed);
    Ok(())
}
