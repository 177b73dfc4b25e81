//! The bodies of requests.

use super::{Frame, VERSION};
use crate::Seeded;

/// The bytes of requests, with their headers and checksums, that a board holds while it is busy.
pub const QUEUE_BYTES: usize = 4095;

const SEEDED: u8 = 1;
const LISTED: u8 = 2;
const FINAL_ONLY: u8 = 4;

/// What the host asks of a board.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Request {
    /// The board's [`Identity`](super::Identity).
    Identify,
    /// The responses to challenges that the chip derives.
    Seeded {
        /// The first challenge.
        from: Seeded,
        /// The number of challenges.
        count: u16,
        /// Whether to leave out the chains' responses.
        final_only: bool,
    },
    /// The responses to challenges that the host sends.
    Listed {
        /// Whole bytes for each challenge, first stage first.
        challenges: Vec<u8>,
        /// Whether to leave out the chains' responses.
        final_only: bool,
    },
}

impl Request {
    /// The request as a frame.
    pub fn into_frame(self, tag: u32) -> Frame {
        let kind = |kind, final_only| if final_only { kind | FINAL_ONLY } else { kind };
        let (kind, body) = match self {
            Self::Identify => (0, Vec::new()),
            Self::Seeded { from, count, final_only } => (
                kind(SEEDED, final_only),
                [&from.seed.to_le_bytes()[..], &from.first.to_le_bytes(), &count.to_le_bytes()].concat(),
            ),
            Self::Listed { challenges, final_only } => (kind(LISTED, final_only), challenges),
        };
        Frame { version: VERSION, kind, tag, body }
    }

    /// The request in a frame. One that is not understood asks for the identity, which tells the host the board's
    /// version.
    pub fn of(frame: &Frame) -> Self {
        let (final_only, body) = (frame.kind & FINAL_ONLY != 0, &mut &frame.body[..]);
        let mut seeded = || {
            let from = Seeded { seed: u64::from_le_bytes(take(body)?), first: u32::from_le_bytes(take(body)?) };
            Some(Self::Seeded { from, count: u16::from_le_bytes(take(body)?), final_only })
        };
        match (frame.version, frame.kind & !FINAL_ONLY) {
            (VERSION, SEEDED) => seeded().unwrap_or(Self::Identify),
            (VERSION, LISTED) => Self::Listed { challenges: frame.body.clone(), final_only },
            _ => Self::Identify,
        }
    }
}

pub(super) fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    let (first, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(*first)
}
