//! The programs are in `examples/`. Run one with `cargo run --release --example NAME`.

#[cfg(doctest)]
#[doc = include_str!("../../docs/circuits.md")]
struct Circuits;

#[cfg(doctest)]
#[doc = include_str!("../../docs/from-pypuf.md")]
struct FromPypuf;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
