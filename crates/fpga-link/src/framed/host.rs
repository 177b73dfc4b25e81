//! The host's side of the pufkit protocol.
//!
//! A batch is cut into pieces, and enough of them are asked for ahead that the wire never rests. Requests change nothing
//! on the board, so the one cure for every fault is to ask again. Replies come in order and repeat their request's tag,
//! so a reply also shows which earlier ones were lost.

use std::{
    collections::VecDeque,
    hash::{BuildHasher, RandomState},
    ops::Range,
    time::{Duration, Instant},
};

use puf_core::Responses;
use puf_io::Header;

use super::{Decoder, Frame, Identity, QUEUE_BYTES, Request, VERSION};
use crate::{
    Batch, Board, Result, Traffic,
    bits::{Columns, challenge_bytes},
    capture::readings::change,
    port::Port,
};

/// A frame this long spends under 4% of its bytes on framing and on its request, and is cheap to lose.
const MAX_PIECE_BYTES: usize = 1024;

/// Enough to notice a board that differs in 5% of its responses, and quick to read after a silence.
const SAMPLE_ROWS: usize = 256;
const SWAP_HINT: &str = "put the first one back and run the same capture again to resume it";

pub(crate) struct FramedBoard {
    line: Line,
    identity: Identity,
    header: Header,
    final_only: bool,
    /// Some responses that the board has given, by which it is known again.
    sample: Option<(Batch, Responses)>,
}

/// A port that carries frames.
struct Line {
    port: Port,
    decoder: Decoder,
    buffer: Vec<u8>,
    tag: u32,
}

/// A piece of a batch that the board has been asked for.
struct Asked {
    rows: Range<usize>,
    tag: u32,
    kind: u8,
    bytes: usize,
}

impl Line {
    fn next_tag(&mut self) -> u32 {
        self.tag = self.tag.wrapping_add(1);
        self.tag
    }

    /// The frames that the next bytes complete, or `None` after a timeout of silence.
    fn listen(&mut self) -> Option<Vec<Option<Frame>>> {
        let count = self.port.receive(&mut self.buffer, self.port.link.timeout);
        (count > 0).then(|| self.decoder.push(&self.buffer[..count]))
    }

    /// Asks who is there until `limit` has passed since `since`. Replies to all earlier requests are dropped.
    fn identify(&mut self, since: Instant, mut limit: Duration) -> Result<Option<Identity>> {
        let (tag, mut request) = (self.next_tag(), Vec::new());
        Request::Identify.into_frame(tag).encode(&mut request);
        while since.elapsed() < limit {
            self.port.reopen()?;
            self.port.send(&request);
            while let Some(frames) = self.listen().filter(|_| since.elapsed() < limit) {
                let damaged = frames.contains(&None);
                // A board that is working through older requests is worth waiting for.
                if frames.iter().flatten().any(|frame| frame.kind & Frame::REPLY != 0) {
                    limit = limit.max(self.port.link.patience);
                }
                if let Some(reply) = frames.into_iter().flatten().find(|f| f.tag == tag && f.kind == Frame::REPLY) {
                    return self.understand(&reply).map(Some);
                } else if damaged {
                    break;
                }
            }
        }
        Ok(None)
    }

    fn understand(&self, reply: &Frame) -> Result<Identity> {
        let refuse = |cause| self.port.link.error(cause, "generate the design again with this version of pufkit");
        if reply.version != VERSION {
            return Err(refuse(format!("the board speaks version {} of the protocol, not {VERSION}", reply.version)));
        }
        Identity::parse(&reply.body).ok_or_else(|| refuse("the board describes an impossible design".into()))
    }
}

impl FramedBoard {
    pub fn connect(port: Port, final_only: bool) -> Result<Self> {
        // The board may still be answering a host that was killed. Its tags must not be ours.
        let tag = RandomState::new().hash_one(0) as u32;
        let limit = 4 * port.link.timeout;
        let mut line = Line { port, decoder: Decoder::default(), buffer: vec![0; 1 << 16], tag };
        let identity = line.identify(Instant::now(), limit)?.ok_or_else(|| line.port.no_contact())?;
        Ok(Self { line, identity, header: identity.header(final_only), final_only, sample: None })
    }

    fn bytes_a_second(&self) -> usize {
        self.line.port.link.baud as usize / 10
    }

    fn request(&self, piece: &Batch) -> Request {
        let (challenges, final_only) = (piece.challenges(), self.final_only);
        match piece.origin() {
            Some(from) => Request::Seeded { from, count: challenges.len() as u16, final_only },
            None => {
                let challenges = challenges.rows().flat_map(|row| challenge_bytes(row, self.identity.stages)).collect();
                Request::Listed { challenges, final_only }
            }
        }
    }

    /// Asks for more pieces, until `window` are open or the board's queue is full.
    fn ask(&mut self, batch: &Batch, wanted: &mut VecDeque<Range<usize>>, open: &mut VecDeque<Asked>, window: usize) {
        let (mut queued, mut wire) = (open.iter().map(|asked| asked.bytes).sum::<usize>(), Vec::new());
        while let Some(rows) = wanted.front().filter(|_| open.len() < window).cloned() {
            let frame = self.request(&batch.slice(rows.clone())).into_frame(self.line.next_tag());
            let bytes = frame.body.len() + Frame::OVERHEAD;
            queued += bytes;
            if queued > QUEUE_BYTES {
                break;
            }
            frame.encode(&mut wire);
            wanted.pop_front();
            open.push_back(Asked { rows, tag: frame.tag, kind: frame.kind | Frame::REPLY, bytes });
        }
        if !wire.is_empty() {
            self.line.port.send(&wire);
        }
    }

    /// After a silence the board may have been reprogrammed, or swapped for another.
    fn find_again(&mut self, since: Instant) -> Result<()> {
        match self.line.identify(since, self.line.port.link.patience)? {
            Some(identity) if identity == self.identity => Ok(()),
            Some(_) => {
                Err(self.line.port.link.error("another board or design has taken the place of the first", SWAP_HINT))
            }
            None => Err(self.line.port.lost()),
        }
    }

    /// Keeps the responses of a piece as the sample, if they are more than it has.
    fn remember(&mut self, batch: &Batch, rows: Range<usize>, packed: &[u8]) -> Result<()> {
        let count = rows.len().min(SAMPLE_ROWS);
        if self.sample.as_ref().is_none_or(|(_, responses)| responses.len() < count) {
            let mut columns = Columns::new(self.header.response_bits, count);
            columns.fill(0..count, packed);
            self.sample = Some((batch.slice(rows.start..rows.start + count), columns.finish(None)?));
        }
        Ok(())
    }

    /// The same identity does not prove the same chip: some have no serial number, and up to 32 share a device DNA.
    fn check_responses(&mut self) -> Result<()> {
        // While the sample is out, a further silence does not start a check within this one.
        let Some((batch, earlier)) = self.sample.take() else { return Ok(()) };
        let mut read = || self.read_pieces(&batch, false);
        let readings = read().and_then(|first| change(&earlier, &first, &read()?));
        self.sample = Some((batch, earlier));
        let Some(change) = readings? else { return Ok(()) };
        Err(self.line.port.link.error(format!("another board has taken the place of the first: {change}"), SWAP_HINT))
    }

    /// Reads a batch. With `remember`, its responses may become the sample.
    fn read_pieces(&mut self, batch: &Batch, remember: bool) -> Result<Responses> {
        let (len, width) = (batch.challenges().len(), self.header.response_bits);
        let row_bits =
            if batch.origin().is_some() { width } else { width.max(self.identity.stages.next_multiple_of(8)) };
        let piece_bytes = (self.bytes_a_second() / 10).min(MAX_PIECE_BYTES);
        let piece_rows = (8 * piece_bytes / row_bits).max(1);
        // An eighth of a second outlasts a USB adapter's latency and the host's scheduling.
        let window = (self.bytes_a_second() / 8 / piece_bytes).max(2);

        let mut wanted: VecDeque<_> = (0..len).step_by(piece_rows).map(|row| row..len.min(row + piece_rows)).collect();
        let (mut open, mut columns, mut progress) = (VecDeque::new(), Columns::new(width, len), Instant::now());
        while !wanted.is_empty() || !open.is_empty() {
            self.ask(batch, &mut wanted, &mut open, window);
            let mut lost = Vec::new();
            match self.line.listen() {
                None => {
                    lost.extend(open.drain(..));
                    self.find_again(progress)?;
                    let checking = Instant::now();
                    self.check_responses()?;
                    progress += checking.elapsed();
                }
                Some(frames) => {
                    for frame in frames {
                        let Some(reply) = frame else {
                            lost.extend(open.pop_front());
                            continue;
                        };
                        let answers = |asked: &Asked| {
                            (reply.version, reply.kind, reply.tag) == (VERSION, asked.kind, asked.tag)
                                && reply.body.len() == columns.packed_len(asked.rows.len())
                        };
                        if let Some(at) = open.iter().position(answers) {
                            columns.fill(open[at].rows.clone(), &reply.body);
                            if remember {
                                self.remember(batch, open[at].rows.clone(), &reply.body)?;
                            }
                            lost.extend(open.drain(..=at).take(at));
                            progress = Instant::now();
                        }
                    }
                }
            }
            if progress.elapsed() > self.line.port.link.patience {
                return Err(self.line.port.lost());
            }
            self.line.port.traffic.retries += lost.len() as u64;
            // They go first, so that the pieces after them show whether they were lost again.
            lost.into_iter().rev().for_each(|asked| wanted.push_front(asked.rows));
        }
        Ok(columns.finish(self.header.final_bit)?)
    }
}

impl Board for FramedBoard {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, batch: &Batch) -> Result<Responses> {
        batch.check(&self.header)?;
        self.read_pieces(batch, true)
    }

    fn batch_rows(&self) -> usize {
        (8 * self.bytes_a_second() / self.header.response_bits).clamp(1, 1 << 20)
    }

    fn traffic(&self) -> Traffic {
        self.line.port.traffic
    }
}
