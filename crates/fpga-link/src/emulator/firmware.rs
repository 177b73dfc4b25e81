//! The board's side of each protocol, on a simulated device.

use puf_core::{Bits, Challenges, Design, Device, Measurement, Puf, seed};

use crate::{
    Batch, Error, Placement, Protocol, RawFormat, Result,
    bits::{challenges_from_bytes, pack_rows},
    framed::{Decoder, Frame, Identity, Request, VERSION},
    unframed::Da,
};

/// What runs on an emulated board.
pub trait Firmware: Send {
    /// Takes the next bytes from the host, and gives those that the board then sends.
    ///
    /// # Errors
    /// If the device or the simulator behind the firmware fails.
    fn receive(&mut self, bytes: &[u8]) -> Result<Vec<u8>>;

    /// Forgets any exchange that is under way, and gives what the board says at start.
    fn reset(&mut self) -> Vec<u8>;
}

pub(super) fn of_device(device: Device, placement: Placement, protocol: Protocol) -> Result<Box<dyn Firmware>> {
    let puf = device.puf();
    let (stages, chains, outputs) = (puf.challenge_bits(), puf.design().chains(), puf.response_bits());
    let weights: Vec<u64> = puf.upper().into_iter().flatten().chain(puf.lower()).map(|w| w.to_bits()).collect();
    let serial = seed::derive(0, &weights);
    // A design with a hash in place of gates has no circuit.
    let unnamed = Identity { outputs, ..Identity::new(Design::Custom { chains }, stages) };
    let identity = puf.circuit().map_or(unnamed, |circuit| Identity::of(&circuit));
    let identity = Identity { placement, serial: Some(serial), emulated: true, ..identity };
    let chip = Chip { serial, device, readings: 0 };
    let refuse = |cause: String| Err(Error::Impossible(cause));
    match protocol {
        Protocol::Pufkit { .. } => Ok(Box::new(Framed { chip, identity, decoder: Decoder::default() })),
        Protocol::Da { .. } if stages != Da::STAGES => refuse(format!("DA_PUF_Library has 64 stages, not {stages}")),
        Protocol::Da { .. } if !identity.design.is_plain() => {
            refuse("a DA_PUF_Library board holds an Arbiter, XOR or Interpose PUF".into())
        }
        Protocol::Da { .. } => Ok(Box::new(Picoblaze { chip, state: PicoblazeState::default() })),
        Protocol::Raw(format) if ![outputs, chains + outputs].contains(&format.response_bits) => refuse(format!(
            "the response of this device has a width of {outputs}, or {} with its chains, not {}",
            chains + outputs,
            format.response_bits
        )),
        Protocol::Raw(format) => {
            puf_core::Error::check_equal("stages", stages, format.stages)?;
            Ok(Box::new(Raw { chip, format: format.checked()?, pending: Vec::new() }))
        }
    }
}

struct Chip {
    device: Device,
    serial: u64,
    readings: u64,
}

impl Chip {
    /// A column for each chain if `chains`, then the final response.
    fn read(&mut self, challenges: &Challenges, chains: bool) -> Result<Vec<Bits>> {
        let how = Measurement { first_index: self.readings, chains, ..Measurement::once(self.serial) };
        self.readings += challenges.len() as u64;
        Ok(self.device.measure(challenges, how)?.responses().bits()?.to_vec())
    }
}

struct Framed {
    chip: Chip,
    identity: Identity,
    decoder: Decoder,
}

impl Framed {
    fn answer(&mut self, request: &Frame) -> Result<(u8, Vec<u8>)> {
        let stages = self.identity.stages;
        let (challenges, final_only) = match Request::of(request) {
            Request::Identify => return Ok((0, self.identity.to_bytes())),
            Request::Seeded { from, count, final_only } => {
                (Batch::seeded(from, stages, count.into())?.challenges().clone(), final_only)
            }
            Request::Listed { challenges, final_only } => (challenges_from_bytes(stages, &challenges)?, final_only),
        };
        Ok((request.kind, pack_rows(&self.chip.read(&challenges, !final_only)?)))
    }
}

impl Firmware for Framed {
    fn receive(&mut self, bytes: &[u8]) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        for request in self.decoder.push(bytes).into_iter().flatten() {
            let (kind, body) = self.answer(&request)?;
            Frame { version: VERSION, kind: kind | Frame::REPLY, tag: request.tag, body }.encode(&mut out);
        }
        Ok(out)
    }

    fn reset(&mut self) -> Vec<u8> {
        self.decoder = Decoder::default();
        Vec::new()
    }
}

struct Raw {
    chip: Chip,
    format: RawFormat,
    pending: Vec<u8>,
}

impl Firmware for Raw {
    fn receive(&mut self, bytes: &[u8]) -> Result<Vec<u8>> {
        let (format, mut out) = (self.format, Vec::new());
        for &byte in bytes {
            self.pending.push(byte);
            if self.pending.len() == format.stages.div_ceil(8) {
                let challenge = challenges_from_bytes(
                    format.stages,
                    &format.renumber(format.reorder(std::mem::take(&mut self.pending))),
                )?;
                let has_chains = format.response_bits > self.chip.device.puf().response_bits();
                let mut reply = pack_rows(&self.chip.read(&challenge, has_chains)?);
                reply.resize(format.response_bytes, 0);
                out.extend(format.reorder(reply));
            }
        }
        Ok(out)
    }

    fn reset(&mut self) -> Vec<u8> {
        self.pending.clear();
        Vec::new()
    }
}

/// DA_PUF_Library's command loop, which runs on a PicoBlaze.
struct Picoblaze {
    chip: Chip,
    state: PicoblazeState,
}

#[derive(Default)]
struct PicoblazeState {
    awaits_count: bool,
    /// The bytes of the challenge that are still to come.
    awaited: usize,
    challenge: Vec<u8>,
    response: Option<[u8; 2]>,
    busy: bool,
}

impl Firmware for Picoblaze {
    fn receive(&mut self, bytes: &[u8]) -> Result<Vec<u8>> {
        let (state, mut out) = (&mut self.state, Vec::new());
        for &byte in bytes {
            match byte {
                _ if state.awaits_count => {
                    (state.awaits_count, state.awaited, state.challenge) = (false, 8 * usize::from(byte), Vec::new());
                }
                _ if state.awaited > 0 => {
                    state.challenge.push(byte);
                    state.awaited -= 1;
                }
                b'A' => out.push(b'Y'),
                b'C' => state.awaits_count = true,
                b'V' => out.extend([b"B", &state.challenge[..]].concat()),
                b'S' => {
                    let word = state.challenge.first_chunk().map_or(0, |&bytes| u64::from_be_bytes(bytes));
                    let mut columns = self.chip.read(&Challenges::from_words(Da::STAGES, [word])?, true)?;
                    let design = self.chip.device.puf().design();
                    let (chains, last) = columns.split_at_mut(design.chains());
                    chains.rotate_left(design.upper_chains());
                    state.response = Some([pack_rows(chains)[0], pack_rows(last)[0]]);
                    // Now and then the first poll comes too soon, so that hosts meet both answers.
                    state.busy = self.chip.readings.is_multiple_of(8);
                    out.push(b'Q');
                }
                b'W' => match state.response.filter(|_| !std::mem::take(&mut state.busy)) {
                    Some([chains, last]) => out.extend([b'F', chains, last]),
                    None => out.push(b'E'),
                },
                _ => {}
            }
        }
        Ok(out)
    }

    fn reset(&mut self) -> Vec<u8> {
        self.state = PicoblazeState::default();
        b"hello".into()
    }
}
