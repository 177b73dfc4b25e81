//! The options of every command that talks to a board.

use std::time::Duration;

use fpga_link::{Board, Link};

use super::protocol::ProtocolArgs;
use crate::values::{duration, whole};

#[derive(clap::Args)]
pub struct ConnectionArgs {
    /// The serial port, such as /dev/ttyUSB1 or COM4
    #[arg(long, value_name = "PATH")]
    port: String,
    /// The length of a challenge [default: what the board says, or 64 with --protocol raw]
    #[arg(long, value_name = "N")]
    stages: Option<usize>,
    /// The baud rate, such as 3M [default: 115200, or 19200 with --protocol da]
    #[arg(long, value_name = "N", value_parser = whole)]
    baud: Option<u32>,
    /// The silence after which a reply counts as lost
    #[arg(long, value_name = "SECONDS", default_value = "0.5", value_parser = duration)]
    timeout: Duration,
    /// How long to keep trying a board that has stopped answering
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = duration)]
    patience: Duration,
    #[command(flatten)]
    protocol: ProtocolArgs,
}

impl ConnectionArgs {
    /// With `final_only`, the board leaves out the responses of its chains.
    pub fn connect(self, final_only: bool) -> anyhow::Result<Box<dyn Board + Send>> {
        let protocol = self.protocol.protocol(self.stages.unwrap_or(puf_core::DEFAULT_STAGES), final_only)?;
        let link = Link::new(self.port, self.baud.unwrap_or(protocol.usual_baud()));
        let board = protocol.connect(Link { timeout: self.timeout, patience: self.patience, ..link })?;
        let stages = board.header().challenge_bits;
        puf_core::Error::check_equal("stages of the board", self.stages.unwrap_or(stages), stages)?;
        Ok(board)
    }

    /// Whether the protocol can leave out the responses of the chains.
    pub fn can_be_final_only(&self) -> bool {
        self.protocol.is_pufkit()
    }
}
