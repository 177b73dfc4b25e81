#![doc = include_str!("../README.md")]
#![cfg_attr(not(feature = "std"), no_std)]

pub mod aes;
#[cfg(feature = "std")]
pub mod attack;
#[cfg(feature = "std")]
pub mod baseline;
#[cfg(feature = "std")]
pub mod build;
#[cfg(feature = "std")]
mod error;
#[cfg(feature = "std")]
pub mod faults;
#[cfg(feature = "std")]
mod file;
mod infer;
#[cfg(feature = "std")]
mod network;
#[cfg(feature = "std")]
mod parameter;
#[cfg(feature = "std")]
pub mod rtl;
#[cfg(feature = "std")]
mod table;
#[cfg(feature = "train")]
pub mod train;

pub use cipher;
pub use infer::{ByteMap, MAX_HIDDEN, MAX_WORD_BITS, Shape, Weights};
#[cfg(feature = "std")]
pub use {
    error::{Error, Result},
    network::Network,
    parameter::{Fault, Parameter, Tensor},
    table::{Table, parse_byte},
};
