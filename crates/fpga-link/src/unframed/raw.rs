//! The protocol of most home-made designs: the bytes of a challenge in, the bytes of a response out.

use puf_core::{Error, MAX_RESPONSE_BITS, MAX_STAGES, bitvec::prelude::*};
use puf_io::Header;

use super::{Dialect, Line};
use crate::{Result, bits::challenge_bytes};

/// Which end of a number travels first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ByteOrder {
    /// The byte with the highest bits.
    Big,
    /// The byte with bit 0.
    Little,
}

/// The widths and order of the raw protocol. A challenge and a response are each a number in whole bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RawFormat {
    /// The length of a challenge.
    pub stages: usize,
    /// Whether the number's highest bit drives the first stage, in place of bit 0.
    pub reversed: bool,
    /// The low bits of a reply that are the response. One bit also reads the characters `0` and `1`.
    pub response_bits: usize,
    /// The length of a reply.
    pub response_bytes: usize,
    /// The response bit that is the device's output, if there are several.
    pub final_bit: Option<usize>,
    /// The order of the bytes, in both directions.
    pub order: ByteOrder,
}

impl RawFormat {
    /// High bytes first, and replies no longer than their bits need.
    pub fn new(stages: usize, response_bits: usize) -> Self {
        let response_bytes = response_bits.div_ceil(8);
        Self { stages, reversed: false, response_bits, response_bytes, final_bit: None, order: ByteOrder::Big }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        Error::check_range("the number of stages", self.stages, 1..=MAX_STAGES)?;
        let bits = Error::check_range("the number of response bits", self.response_bits, 1..=MAX_RESPONSE_BITS)?;
        Error::check_range("the bytes of a reply", self.response_bytes, bits.div_ceil(8)..=MAX_RESPONSE_BITS / 8)?;
        Error::check_range("the final response bit", self.final_bit.unwrap_or(0), 0..=bits - 1)?;
        Ok(self)
    }

    /// Turns a challenge with its first stage first into the number that stands for it, or back.
    pub(crate) fn renumber(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        if self.reversed {
            bytes.view_bits_mut::<Lsb0>()[..self.stages].reverse();
        }
        bytes
    }

    /// Turns bytes with the lowest first into their order on the wire, or back.
    pub(crate) fn reorder(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        if self.order == ByteOrder::Big {
            bytes.reverse();
        }
        bytes
    }
}

impl Dialect for RawFormat {
    const BLOCK_ROWS: usize = 1024;

    fn header(&self) -> Header {
        let order = if self.order == ByteOrder::Big { "big" } else { "little" };
        let reversed = if self.reversed { ", reversed" } else { "" };
        let protocol = format!("raw, {order}-endian{reversed}, {}-byte replies", self.response_bytes);
        Header {
            challenge_bits: self.stages,
            response_bits: self.response_bits,
            final_bit: self.final_bit,
            metadata: [("protocol".into(), protocol)].into(),
        }
    }

    fn ask(&self, line: &mut Line, challenge: &[u64]) -> Option<Vec<u8>> {
        let request = self.reorder(self.renumber(challenge_bytes(challenge, self.stages).collect()));
        Some(self.reorder(line.exchange(&request, self.response_bytes)?))
    }

    /// A board that holds part of a challenge answers before the last byte of the next.
    fn in_step(&self, line: &mut Line) -> bool {
        !line.provokes(&vec![0; self.stages.div_ceil(8) - 1]) && line.exchange(&[0], self.response_bytes).is_some()
    }

    fn filler(&self) -> &'static [u8] {
        &[0]
    }
}
