//! The bodies of frames.

use puf_core::{Design, MAX_STAGES};
use puf_io::{Header, Metadata};

use super::{Frame, VERSION};
use crate::{Placement, Seeded};

/// The bytes of requests, with their headers and checksums, that a board holds while it is busy.
pub const QUEUE_BYTES: usize = 4095;

const SEEDED: u8 = 1;
const LISTED: u8 = 2;
const FINAL_ONLY: u8 = 4;

/// What the host asks of a board.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Request {
    /// The board's [`Identity`].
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

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    let (first, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(*first)
}

/// What a board says of itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Identity {
    /// How the chains are joined.
    pub design: Design,
    /// The length of a challenge.
    pub stages: usize,
    /// Where the switches are on the chip.
    pub placement: Placement,
    /// The chip's device DNA.
    pub serial: u64,
    /// Whether this is a program and no chip.
    pub emulated: bool,
}

impl Identity {
    /// The body of the reply.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (design, (code, seed)) = (self.design, self.placement.code());
        let fields: [&[u8]; _] = [
            &(self.stages as u16).to_le_bytes(),
            &[design.upper_chains() as u8, design.lower_chains() as u8],
            &(design.position(self.stages).unwrap_or(0) as u16).to_le_bytes(),
            &[code],
            &seed.to_le_bytes(),
            &self.serial.to_le_bytes(),
            &[self.emulated.into()],
        ];
        fields.concat()
    }

    /// Reads the body of a reply, if it describes a possible board.
    pub fn parse(mut body: &[u8]) -> Option<Self> {
        let body = &mut body;
        let stages = usize::from(u16::from_le_bytes(take(body)?));
        let [upper, lower] = take(body)?.map(usize::from);
        let position = Some(usize::from(u16::from_le_bytes(take(body)?))).filter(|&position| position != stages / 2);
        let design =
            if upper == 0 { Design::Xor { chains: lower } } else { Design::Interpose { upper, lower, position } };
        let placement = Placement::from_code(u8::from_le_bytes(take(body)?), u32::from_le_bytes(take(body)?))?;
        let (serial, [flags]) = (u64::from_le_bytes(take(body)?), take(body)?);
        let possible = body.is_empty() && (1..=MAX_STAGES).contains(&stages) && design.check(stages).is_ok();
        possible.then_some(Self { design, stages, placement, serial, emulated: flags & 1 == 1 })
    }

    pub(super) fn header(&self, final_only: bool) -> Header {
        let facts = [
            ("origin", if self.emulated { "emulated board" } else { "board" }.into()),
            ("protocol", format!("pufkit {VERSION}")),
            ("design", self.design.to_string()),
            ("placement", self.placement.to_string()),
            ("serial", format!("{:016x}", self.serial)),
        ];
        let final_bit = (!final_only).then_some(self.design.chains());
        Header {
            challenge_bits: self.stages,
            response_bits: final_bit.unwrap_or(0) + 1,
            final_bit,
            metadata: Metadata::from(facts.map(|(name, value)| (name.into(), value))),
        }
    }
}
