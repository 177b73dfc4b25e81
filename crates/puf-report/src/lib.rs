#![doc = include_str!("../README.md")]

mod axis;
mod error;
mod figure;
mod file;
pub mod number;
mod page;
mod plot;
mod series;
mod table;
mod text;

pub use axis::{Axis, Scale};
pub use error::{Error, Result};
pub use figure::{Figure, HeatMap, Reference};
pub use page::{Page, Tone};
pub use series::{Bin, Marks, Point, Series};
pub use table::{Cell, Table};
