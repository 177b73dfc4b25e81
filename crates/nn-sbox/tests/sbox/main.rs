//! Tests of the public API. They share one binary, because each binary links burn anew.

mod aes;
mod analysis;
mod attack;
mod baseline;
mod build;
mod certificate;
mod file;
mod inference;
mod oracle;
mod rtl;
mod rtl_aes;
mod rtl_table;
mod rtl_tools;
#[cfg(feature = "train")]
mod train;
