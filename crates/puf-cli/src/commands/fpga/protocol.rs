//! The options that choose a protocol, for the host and for the emulated board alike.

use anyhow::{Result, ensure};
use fpga_link::{ByteOrder, Protocol, RawFormat};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Name {
    /// That of `puf fpga build` and `verilog`: framed, checksummed and batched
    Pufkit,
    /// DA_PUF_Library's
    Da,
    /// The bytes of a challenge in, the bytes of a response out
    Raw,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Order {
    Big,
    Little,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Protocol")]
pub struct ProtocolArgs {
    /// How host and board talk
    #[arg(long, value_enum, default_value_t = Name::Pufkit)]
    protocol: Name,
    /// da, raw: the bits of a response; with da, the upper chains, the lower chains, then the final one [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    response_bits: Option<u16>,
    /// raw: the length of a reply [default: as short as its bits allow]
    #[arg(long, value_name = "N")]
    response_bytes: Option<usize>,
    /// raw: the response bit, from 0, that is the device's output
    #[arg(long, value_name = "N")]
    final_bit: Option<usize>,
    /// raw: whether the highest or the lowest byte travels first [default: big]
    #[arg(long, value_enum, value_name = "ORDER")]
    byte_order: Option<Order>,
    /// raw: the highest bit of a challenge drives the first stage, in place of bit 0
    #[arg(long)]
    reversed: bool,
}

impl ProtocolArgs {
    pub fn is_pufkit(&self) -> bool {
        self.protocol == Name::Pufkit
    }

    pub fn protocol(&self, stages: usize, final_only: bool) -> Result<Protocol> {
        let Self { protocol, response_bits, response_bytes, final_bit, byte_order, reversed } = *self;
        ensure!(
            protocol == Name::Raw || !(response_bytes.or(final_bit).is_some() || byte_order.is_some() || reversed),
            "--response-bytes, --final-bit, --byte-order and --reversed need --protocol raw"
        );
        ensure!(
            response_bits.is_none() || !(protocol == Name::Pufkit || final_only),
            "--response-bits needs --protocol da or raw, and cannot go with --final-only"
        );
        let bits = response_bits.map_or(1, usize::from);
        let plain = RawFormat::new(stages, bits);
        Ok(match protocol {
            Name::Pufkit => Protocol::Pufkit { final_only },
            Name::Da => Protocol::Da { chains: bits - 1 },
            Name::Raw => Protocol::Raw(RawFormat {
                response_bytes: response_bytes.unwrap_or(plain.response_bytes),
                order: if let Some(Order::Little) = byte_order { ByteOrder::Little } else { ByteOrder::Big },
                final_bit,
                reversed,
                ..plain
            }),
        })
    }
}
