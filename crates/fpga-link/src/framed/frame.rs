//! Frames: SLIP (RFC 1055) round a header, a body and a CRC-32.
//!
//! SLIP, unlike COBS, needs no look-ahead, so the chip can send responses as it measures them.

const END: u8 = 0xC0;
const ESC: u8 = 0xDB;
const ESC_END: u8 = 0xDC;
const ESC_ESC: u8 = 0xDD;

/// The version of the protocol.
pub const VERSION: u8 = 1;

/// The longest frame that a [`Decoder`] keeps, before escaping.
pub const MAX_FRAME_BYTES: usize = 1 << 16;

/// A request or a reply. These fields and the framing are the same in every version.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Frame {
    /// The sender's version of the protocol.
    pub version: u8,
    /// What the body is.
    pub kind: u8,
    /// A number that the host chooses and the reply repeats.
    pub tag: u32,
    /// The content.
    pub body: Vec<u8>,
}

impl Frame {
    /// The bit of `kind` that marks a reply, so that an echo is never taken for one.
    pub const REPLY: u8 = 0x80;
    /// The bytes of header and checksum.
    pub const OVERHEAD: usize = 10;

    /// Adds the frame's bytes on the wire to `out`.
    pub fn encode(&self, out: &mut Vec<u8>) {
        let mut plain = [&[self.version, self.kind][..], &self.tag.to_le_bytes(), &self.body].concat();
        plain.extend(crc32fast::hash(&plain).to_le_bytes());
        out.push(END);
        for byte in plain {
            match byte {
                END => out.extend([ESC, ESC_END]),
                ESC => out.extend([ESC, ESC_ESC]),
                _ => out.push(byte),
            }
        }
        out.push(END);
    }

    fn parse(plain: &[u8]) -> Option<Self> {
        let (checked, checksum) = plain.split_last_chunk()?;
        let (&[version, kind, tag @ ..], body) = checked.split_first_chunk::<6>()?;
        (crc32fast::hash(checked) == u32::from_le_bytes(*checksum)).then(|| Self {
            version,
            kind,
            tag: u32::from_le_bytes(tag),
            body: body.into(),
        })
    }
}

/// Finds frames in a stream of bytes. After any damage it is in step again at the next frame.
#[derive(Debug, Clone, Default)]
pub struct Decoder {
    plain: Vec<u8>,
    escaped: bool,
    damaged: bool,
}

impl Decoder {
    /// Takes more bytes, and gives each frame that they complete: `None` for one that is damaged.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Option<Frame>> {
        let mut frames = Vec::new();
        for &byte in bytes {
            match (std::mem::take(&mut self.escaped), byte) {
                (escaped, END) => {
                    if std::mem::take(&mut self.damaged) || escaped {
                        frames.push(None);
                    } else if !self.plain.is_empty() {
                        frames.push(Frame::parse(&self.plain));
                    }
                    self.plain.clear();
                }
                (false, ESC) => self.escaped = true,
                _ if self.plain.len() == MAX_FRAME_BYTES => self.damaged = true,
                (false, _) => self.plain.push(byte),
                (true, ESC_END) => self.plain.push(END),
                (true, ESC_ESC) => self.plain.push(ESC),
                (true, _) => self.damaged = true,
            }
        }
        frames
    }
}
