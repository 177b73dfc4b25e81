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
mod source;
mod split;
mod summary;
mod task;
mod walk;

pub use campaign::{Campaign, Device, Outline};
pub use capture::Capture;
pub use error::{Error, Result};
pub use grouping::{Grouping, Pairs, Rows};
pub use infer::{CONDITION, DEVICE, DEVICE_ID};
pub use measure::{Reference, Settings};
pub use pattern::Pattern;
pub use real::{RealDevice, RealReport};
pub use report::{ConditionReport, DeviceReport, Doubt, Hamming, Metrics, StableBits};
pub use source::Source;
pub use walk::is_note;
