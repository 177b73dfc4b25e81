//! The pseudo-terminal that stands in for a USB serial adapter.

use std::{
    fs,
    io::{ErrorKind, Read, Write},
    os::unix::fs::symlink,
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use serialport::{SerialPort, TTYPort};
use tempfile::TempDir;

use crate::{Error, Result};

/// A terminal that is ready for writing has room for this much, so a write never blocks for good.
const WRITE_BYTES: usize = 256;
const WAIT: Duration = Duration::from_millis(20);
/// How long a host may leave bytes unread before they are lost, as they would be in a UART.
const UNREAD: Duration = Duration::from_millis(200);

pub(super) struct Terminal {
    /// Holds the link to the port. It comes first, so that the link never outlives the terminal.
    folder: Option<TempDir>,
    master: TTYPort,
    /// Kept open, since the master would otherwise hang up between hosts.
    slave: TTYPort,
    byte_time: Duration,
}

fn pair() -> Result<(TTYPort, TTYPort)> {
    // Only the clones are closed on exec. A child process that held the master would keep the board plugged in.
    let clones =
        TTYPort::pair().and_then(|(master, slave)| Ok((master.try_clone_native()?, slave.try_clone_native()?)));
    clones.map_err(Error::at("/dev/ptmx"))
}

impl Terminal {
    pub fn new(linked: bool, baud: Option<u32>) -> Result<Self> {
        let baud = baud.map(|baud| puf_core::Error::check_range("the baud rate", baud, 300..=100_000_000));
        let byte_time = baud.transpose()?.map_or(Duration::ZERO, |baud| Duration::from_secs(10) / baud);
        let folder =
            linked.then(|| TempDir::with_prefix("puf-")).transpose().map_err(Error::at("a temporary folder"))?;
        let (master, slave) = pair()?;
        let terminal = Self { folder, master, slave, byte_time };
        terminal.make_link()?;
        Ok(terminal)
    }

    fn link(&self) -> Option<PathBuf> {
        self.folder.as_ref().map(|folder| folder.path().join("board"))
    }

    fn make_link(&self) -> Result<()> {
        self.link()
            .map_or(Ok(()), |link| symlink(self.slave.name().unwrap_or_default(), &link).map_err(Error::at(link)))
    }

    pub fn path(&self) -> String {
        self.link().map(|link| link.display().to_string()).or(self.slave.name()).unwrap_or_default()
    }

    /// Hangs up, and appears on a new terminal after `pause`.
    pub fn replug(&mut self, pause: Duration) -> Result<()> {
        self.link().map_or(Ok(()), |link| fs::remove_file(&link).map_err(Error::at(link)))?;
        (self.master, self.slave) = pair()?;
        thread::sleep(pause);
        self.make_link()
    }

    /// Gives 0 after a short wait if the host sends nothing.
    pub fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        self.master.set_timeout(WAIT).map_err(Error::at("/dev/ptmx"))?;
        match self.master.read(buffer) {
            Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {
                self.admit_next_host();
                Ok(0)
            }
            result => result.map_err(Error::at("/dev/ptmx")),
        }
    }

    /// A host that is killed leaves a pseudo-terminal in exclusive mode, which shuts out all but root. Closing any
    /// `TTYPort` ends that mode. A living host still has its file lock.
    fn admit_next_host(&self) {
        drop(self.slave.try_clone_native());
    }

    pub fn write(&mut self, bytes: &[u8]) {
        let mut due = Instant::now();
        let most = if self.byte_time * WRITE_BYTES as u32 > WAIT { 8 } else { WRITE_BYTES };
        self.master.set_timeout(UNREAD).ok();
        for piece in bytes.chunks(most) {
            due += self.byte_time * piece.len() as u32;
            thread::sleep(due.saturating_duration_since(Instant::now()));
            if self.master.write_all(piece).is_err() {
                return;
            }
        }
    }
}
