//! The memory that this process allocates, and the time and memory that a command takes.
#![allow(unsafe_code, reason = "an allocator and getrusage have no safe form")]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    ffi::OsString,
    process::{Command, Stdio},
    sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed},
};

use anyhow::{Result, ensure};

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;
static COUNTING: AtomicBool = AtomicBool::new(false);
static HELD: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

fn count(bytes: isize) {
    if COUNTING.load(Relaxed) {
        PEAK.fetch_max(HELD.fetch_add(bytes, Relaxed) + bytes, Relaxed);
    }
}

// SAFETY: every call is passed on to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// The result of `work`, and the most bytes that it held at once.
pub fn peak_bytes<T>(work: impl FnOnce() -> T) -> (T, f64) {
    HELD.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    COUNTING.store(true, Relaxed);
    let result = work();
    COUNTING.store(false, Relaxed);
    (result, PEAK.load(Relaxed) as f64)
}

/// Runs a command, and prints its CPU seconds and its peak memory. A child starts with its parent's peak, so a fresh
/// process of this program does that.
pub fn print_usage(command: &[OsString]) -> Result<()> {
    ensure!(
        Command::new(&command[0]).args(&command[1..]).stdout(Stdio::null()).status()?.success(),
        "{command:?} failed"
    );
    let (seconds, peak_kib) = usage_of_children()?;
    println!("[{seconds}, {peak_kib}]");
    Ok(())
}

#[cfg(unix)]
fn usage_of_children() -> Result<(f64, libc::c_long)> {
    // SAFETY: the structure is plain integers, and the call only fills it.
    let (status, usage) = unsafe {
        let mut usage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), usage)
    };
    ensure!(status == 0, std::io::Error::last_os_error());
    let seconds = |time: libc::timeval| time.tv_sec as f64 + 1e-6 * time.tv_usec as f64;
    // macOS counts the peak in bytes.
    let peak_kib = if cfg!(target_os = "macos") { usage.ru_maxrss / 1024 } else { usage.ru_maxrss };
    Ok((seconds(usage.ru_utime) + seconds(usage.ru_stime), peak_kib))
}

#[cfg(not(unix))]
fn usage_of_children() -> Result<(f64, u64)> {
    anyhow::bail!("the time and memory of a command are measured on Unix only")
}
