//! A serial port, with its counters and with hints for each way that it fails.

use std::{
    fs, io, thread,
    time::{Duration, Instant},
};

use serialport::{ErrorKind, SerialPort};

use crate::{Error, Result, Traffic};

pub(crate) const RESUME_HINT: &str =
    "check the cable and that the design is still loaded, then run the same capture again to resume it";

/// The fastest rate of any FTDI adapter. Above it, Linux falls back to 9,600 baud without a word.
pub(crate) const MAX_BAUD: u32 = 12_000_000;
const LINUX_PSEUDO_TERMINALS: &str = "/dev/pts/";
const MACOS_PSEUDO_TERMINALS: &str = "/dev/ttys";

/// Where a board is, and how long to wait for it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    /// The port, such as `/dev/ttyUSB1` or `COM4`.
    pub path: String,
    /// The rate, with 8 data bits, no parity and one stop bit.
    pub baud: u32,
    /// The silence after which a reply counts as lost. A port that is silent from the start is given up after four.
    pub timeout: Duration,
    /// How long a board that has answered before may go without giving a response.
    pub patience: Duration,
}

impl Link {
    /// A link with a timeout of half a second and ten seconds of patience.
    pub fn new(path: impl Into<String>, baud: u32) -> Self {
        Self { path: path.into(), baud, timeout: Duration::from_millis(500), patience: Duration::from_secs(10) }
    }

    pub(crate) fn error(&self, cause: impl Into<String>, hint: &'static str) -> Error {
        Error::Port { port: self.path.clone(), cause: cause.into(), hint }
    }

    fn open(&self) -> serialport::Result<Box<dyn SerialPort>> {
        // macOS refuses any rate on a pseudo-terminal, and 0 sets none.
        let resolved = fs::canonicalize(&self.path).unwrap_or_default();
        let baud = if resolved.to_string_lossy().starts_with(MACOS_PSEUDO_TERMINALS) { 0 } else { self.baud };
        // Windows leaves DTR low, and some USB boards then stay silent.
        serialport::new(&self.path, baud).timeout(self.timeout).dtr_on_open(true).open()
    }

    fn misconfigured(&self, cause: String, hint: &'static str) -> Error {
        Error::Link { port: self.path.clone(), cause, hint }
    }

    fn explain(&self, error: serialport::Error) -> Error {
        match error.kind() {
            ErrorKind::Io(io::ErrorKind::NotFound) => self.error(
                "there is no such port",
                "plug the board in and switch it on; it is often /dev/ttyUSB1, and is listed in /dev/serial/by-id",
            ),
            ErrorKind::Io(io::ErrorKind::PermissionDenied) => {
                self.error("permission denied", "join the port's group, often `dialout`, and log in again")
            }
            // Windows has one kind of error for both.
            ErrorKind::NoDevice if cfg!(windows) => self.error(
                format!("the port is missing or busy ({error})"),
                "plug the board in and find its port in the Device Manager, or close the program that has it open",
            ),
            ErrorKind::NoDevice => self.error(
                format!("the port is busy ({error})"),
                "close the terminal program or the other capture that has it open",
            ),
            _ => self.misconfigured(
                format!("cannot be opened as a serial port ({error})"),
                "check the port, and that the adapter supports this baud rate",
            ),
        }
    }
}

pub(crate) struct Port {
    /// `None` while the board is unplugged. Holding on to a dead port would make Linux give the board a new name.
    serial: Option<Box<dyn SerialPort>>,
    pub link: Link,
    pub traffic: Traffic,
}

impl Port {
    pub fn open(link: Link) -> Result<Self> {
        puf_core::Error::check_range("the baud rate", link.baud, 300..=MAX_BAUD)?;
        puf_core::Error::check_range("the timeout in seconds", link.timeout.as_secs_f64(), 0.001..=3600.0)?;
        // A host that has just been killed may hold the port for a moment longer.
        let began = Instant::now();
        let serial = loop {
            match link.open() {
                Err(error) if error.kind() == ErrorKind::NoDevice && began.elapsed() < link.timeout => {
                    thread::sleep(link.timeout / 10);
                }
                result => break result.map_err(|error| link.explain(error))?,
            }
        };
        Ok(Self { serial: Some(serial), link, traffic: Traffic::default() })
    }

    /// Tries once to open a port that has gone away.
    pub fn reopen(&mut self) -> Result<()> {
        if self.serial.is_none() {
            // A pseudo-terminal never comes back, and its number may go to somebody's shell.
            if [LINUX_PSEUDO_TERMINALS, MACOS_PSEUDO_TERMINALS].iter().any(|start| self.link.path.starts_with(start)) {
                return Err(self.unplugged());
            }
            thread::sleep(self.link.timeout / 10);
            self.serial = self.link.open().ok();
        }
        Ok(())
    }

    pub fn is_open(&self) -> bool {
        self.serial.is_some()
    }

    /// Bytes that cannot be sent are lost, like any others: the reply that does not come is what counts.
    pub fn send(&mut self, bytes: &[u8]) {
        let timeout = self.link.timeout;
        self.traffic.bytes_sent += self
            .attempt(|serial| {
                serial.set_timeout(timeout)?;
                serial.write_all(bytes).map(|()| bytes.len())
            })
            .unwrap_or(0) as u64;
    }

    /// Waits up to `wait` for some bytes, and gives their number: 0 for silence, and at once for a closed port.
    pub fn receive(&mut self, buffer: &mut [u8], wait: Duration) -> usize {
        let read = self.attempt(|serial| {
            serial.set_timeout(wait)?;
            match serial.read(buffer)? {
                0 => Err(io::ErrorKind::UnexpectedEof.into()),
                count => Ok(count),
            }
        });
        self.traffic.bytes_received += read.unwrap_or(0) as u64;
        read.unwrap_or(0)
    }

    fn attempt(&mut self, mut work: impl FnMut(&mut dyn SerialPort) -> io::Result<usize>) -> Option<usize> {
        loop {
            match work(self.serial.as_deref_mut()?) {
                Ok(count) => return Some(count),
                Err(error) if error.kind() == io::ErrorKind::TimedOut => return None,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(_) => self.serial = None,
            }
        }
    }

    pub fn unplugged(&self) -> Error {
        self.link.error("the port has gone away", RESUME_HINT)
    }

    /// The error for a board that never gave a proper answer.
    pub fn no_contact(&self) -> Error {
        let baud = self.link.baud;
        match self.traffic.bytes_received {
            _ if !self.is_open() => self.unplugged(),
            0 => self.link.misconfigured(
                format!("the board is silent at {baud} baud"),
                "check that the design is loaded, that the baud rate and the protocol are its own, and that this is the \
                 board's UART (a Basys 3 or an iCEBreaker has two ports; the second is the UART)",
            ),
            bytes => self.link.misconfigured(
                format!("the board sent {bytes} bytes at {baud} baud, but no valid reply"),
                "check the baud rate and the protocol, and for the raw one the stages and the response bits",
            ),
        }
    }

    /// The error for a board that used to answer.
    pub fn lost(&self) -> Error {
        if !self.is_open() {
            return self.unplugged();
        }
        self.link.error(format!("no valid reply for {:.1?}", self.link.patience), RESUME_HINT)
    }
}
