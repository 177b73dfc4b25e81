#![doc = include_str!("../README.md")]

mod arrays;
mod blueprint;
mod calibrate;
mod challenges;
pub mod circuit;
mod columns;
mod crp_set;
mod delay_puf;
mod design;
mod design_spec;
mod device;
mod device_spec;
mod drift;
mod error;
mod family;
pub mod kernel;
mod mapping;
mod margins;
#[doc(hidden)]
pub mod memory;
mod optical;
pub mod parse;
mod preset;
mod puf;
mod race;
mod reader;
mod reals;
mod repeats;
mod responses;
pub mod seed;
mod side_by_side;
pub mod simd;
mod stage_delays;
mod transpose;
mod wiring;

pub use arrays::{Coding, Number};
pub use bitvec;
pub use blueprint::{Bias, Blueprint, Noise};
pub use challenges::{Challenges, MAX_STAGES};
pub use circuit::{Circuit, CircuitBuilder, Signal};
#[doc(hidden)]
pub use columns::{BitColumns, hamming_distance};
pub use crp_set::CrpSet;
pub use delay_puf::{DelayPuf, Interpose};
pub use design::{Design, MAX_CHAINS, OutputNetwork};
pub use design_spec::{DEFAULT_STAGES, DesignSpec};
pub use device::{Device, MAX_REPEATS, Measurement};
pub use device_spec::{DeviceSpec, Structure};
pub use drift::Drift;
pub use error::{Error, Result};
pub use family::Family;
pub use fearless_simd;
pub use mapping::{BitOrder, Mapping};
pub use margins::Margins;
pub use ndarray;
pub use optical::OpticalPuf;
pub use preset::Preset;
pub use puf::Puf;
pub use reals::{MAX_REAL, RealColumn};
pub use responses::{Bits, Counts, MAX_RESPONSE_BITS, Responses, pack};
pub use side_by_side::SideBySide;
pub use stage_delays::weights_from_delays;
#[doc(hidden)]
pub use transpose::transpose;
pub use wiring::{Loop, Loops, MAX_LOOPS, Wiring};
