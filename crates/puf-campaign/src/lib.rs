#![doc = include_str!("../README.md")]

mod campaign;
mod capture;
mod cells;
mod counters;
mod doubts;
mod enrolment;
mod error;
mod grouping;
mod infer;
mod measure;
mod names;
mod open;
mod pattern;
mod pool;
mod population;
mod real;
mod report;
mod split;
mod summary;
mod task;
mod walk;

pub use campaign::{Campaign, Device, Outline};
pub use capture::{Capture, Recording};
pub use error::{Error, Result};
pub use grouping::{Grouping, Pairs, Rows};
pub use infer::{CONDITION, DEVICE, DEVICE_ID};
pub use measure::{Reference, Settings};
pub use pattern::Pattern;
pub use real::{RealDevice, RealReport};
pub use report::{ConditionReport, DeviceReport, Doubt, Hamming, Metrics, StableBits};
pub use walk::is_note;

/// What is suspect about a file itself, which only its reader can tell.
pub fn suspects_of(layout: &puf_io::Layout) -> Vec<puf_metrics::Suspect> {
    use puf_metrics::Suspect;
    let skewed = (layout.skewing_rows > 0).then_some(Suspect::SkewedByRecovery { rows: layout.skewing_rows });
    layout.cut_line.map(|line| Suspect::CutLastLine { line }).into_iter().chain(skewed).collect()
}
