//! The choice of protocol.

use crate::{
    Board, Link, RawFormat, Result,
    framed::FramedBoard,
    port::Port,
    unframed::{Da, Lockstep},
};

/// How the host and a board talk. `docs/fpga-protocols.md` gives the bytes of each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Protocol {
    /// The framed and checksummed protocol of the generated design.
    Pufkit {
        /// Whether to leave out the responses of the chains.
        final_only: bool,
    },
    /// That of DA_PUF_Library's 64-stage designs.
    Da {
        /// The chains' responses to keep before the final one, from 0 to 8. The board does not say how many it has.
        /// The upper ones are put first.
        chains: usize,
    },
    /// The bytes of a challenge in, the bytes of a response out.
    Raw(RawFormat),
}

impl Default for Protocol {
    fn default() -> Self {
        Self::Pufkit { final_only: false }
    }
}

impl Protocol {
    /// The baud rate that boards with this protocol usually have.
    pub fn usual_baud(self) -> u32 {
        match self {
            Self::Da { .. } => 19_200,
            _ => 115_200,
        }
    }

    /// Opens the port and makes sure that a board answers there.
    ///
    /// # Errors
    /// If the port cannot be opened, or no board answers in this protocol.
    pub fn connect(self, link: Link) -> Result<Box<dyn Board + Send>> {
        Ok(match self {
            Self::Pufkit { final_only } => Box::new(FramedBoard::connect(Port::open(link)?, final_only)?),
            Self::Da { chains } => Box::new(Da::connect(chains, Port::open(link)?)?),
            Self::Raw(format) => Box::new(Lockstep::connect(format.checked()?, Port::open(link)?)?),
        })
    }
}
