//! The protocol of DA_PUF_Library, the public design of the Interpose PUF's authors.

use std::time::Instant;

use puf_core::Bits;
use puf_io::{Header, Metadata};

use super::{Dialect, Line, Lockstep};
use crate::{Batch, Board, Result, Seeded, port::Port};

/// The CRPs from which the layers are told apart. They take a second at 19,200 baud.
const PROBE_ROWS: usize = 64;
/// Those of them that a flipped bit on the wire may spoil.
const PROBE_ERRORS: usize = 2;

/// The board's byte of chains has the lower layer in its low bits, and the upper layer above them. Everywhere else the
/// upper chains come first.
pub(crate) struct Da {
    chains: usize,
    upper: usize,
}

impl Da {
    pub const STAGES: usize = 64;

    /// Connects, and keeps `chains` chains. The board does not say which of them are upper ones, but its responses do.
    pub fn connect(chains: usize, port: Port) -> Result<Lockstep<Self>> {
        puf_core::Error::check_range("the chains in a DA_PUF_Library reply", chains, 0..=8)?;
        let mut board = Lockstep::connect(Self { chains, upper: 0 }, port)?;
        if chains > 1 {
            let probe = board.read(&Batch::seeded(Seeded { seed: 0, first: 0 }, Self::STAGES, PROBE_ROWS)?)?;
            board.dialect.upper = upper_chains(probe.bits()?);
            board.header = board.dialect.header();
        }
        Ok(board)
    }
}

/// The number of upper chains among the bits of a reply. The final bit is the XOR of all the others.
///
/// Where the responses leave it open there is one, as in the library's (1,5) design.
fn upper_chains(reply: &[Bits]) -> usize {
    let Some((last, chains)) = reply.split_last() else { return 0 };
    let fits = |upper: &usize| {
        let lower = &chains[..chains.len() - upper];
        lower.iter().fold(last.clone(), |rest, chain| rest ^ chain).count_ones() <= PROBE_ERRORS
    };
    let is_telling = last.count_ones().min(last.count_zeros()) > PROBE_ERRORS;
    [1, 0].into_iter().chain(2..chains.len()).find(fits).filter(|_| is_telling).unwrap_or(1)
}

impl Dialect for Da {
    const BLOCK_ROWS: usize = 256;

    fn header(&self) -> Header {
        let mut metadata = Metadata::from([("protocol".into(), "da".into())]);
        if self.upper > 0 {
            metadata.insert("upper chains".into(), self.upper.to_string());
        }
        Header {
            challenge_bits: Self::STAGES,
            response_bits: self.chains + 1,
            final_bit: (self.chains > 0).then_some(self.chains),
            metadata,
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
        let lower = self.chains - self.upper;
        let upper_first = ((chains >> lower) % (1 << self.upper)) | ((chains % (1 << lower)) << self.upper);
        Some((upper_first | (last & 1) << self.chains).to_le_bytes().into())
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
