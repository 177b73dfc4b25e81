//! The protocol of DA_PUF_Library, the public design of the Interpose PUF's authors.

use std::time::Instant;

use puf_io::Header;

use super::{Dialect, Line};
use crate::Result;

pub(crate) struct Da {
    chains: usize,
}

impl Da {
    pub const STAGES: usize = 64;

    pub fn new(chains: usize) -> Result<Self> {
        Ok(Self { chains: puf_core::Error::check_range("the chains in a DA_PUF_Library reply", chains, 0..=8)? })
    }
}

impl Dialect for Da {
    const BLOCK_ROWS: usize = 256;

    fn header(&self) -> Header {
        Header {
            challenge_bits: Self::STAGES,
            response_bits: self.chains + 1,
            final_bit: (self.chains > 0).then_some(self.chains),
            metadata: [("protocol".into(), "da".into())].into(),
        }
    }

    fn ask(&self, line: &mut Line, challenge: &[u64]) -> Option<Vec<u8>> {
        let challenge = challenge[0].to_be_bytes();
        // The echo shows that the board holds this challenge, and that no older byte is ahead of the reply.
        let echo = line.exchange(&[&b"C\x01"[..], &challenge, b"V"].concat(), 9)?;
        if echo != [&b"B"[..], &challenge].concat() || line.exchange(b"S", 1)? != b"Q" {
            return None;
        }
        let began = Instant::now();
        loop {
            line.port.send(b"W");
            match line.next_byte()? {
                b'E' if began.elapsed() < line.port.link.timeout => {}
                b'F' => break,
                _ => return None,
            }
        }
        let (chains, last) = (u16::from(line.next_byte()?), u16::from(line.next_byte()?));
        Some((chains & !(u16::MAX << self.chains) | (last & 1) << self.chains).to_le_bytes().into())
    }

    fn in_step(&self, line: &mut Line) -> bool {
        line.exchange(b"A", 1).is_some_and(|reply| reply == b"Y")
    }

    /// A board that took another byte for the word count waits for up to 2,040 more.
    fn filler(&self) -> &'static [u8] {
        &[b'A'; 128]
    }
}

impl Line {
    fn next_byte(&mut self) -> Option<u8> {
        let mut byte = [0];
        (self.port.receive(&mut byte, self.port.link.timeout) == 1).then_some(byte[0])
    }
}
