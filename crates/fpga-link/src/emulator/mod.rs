//! A board on a pseudo-terminal.

mod faults;
mod firmware;
mod terminal;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
};

use faults::Schedule;
pub use faults::{Fault, Wire};
pub use firmware::Firmware;
use puf_core::Device;
use terminal::Terminal;

use crate::{Placement, Protocol, Result};

/// A board that is served by a thread of its own until this is dropped.
#[derive(Debug)]
pub struct Emulator {
    path: String,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<Result<()>>>,
}

#[derive(Debug, Default)]
struct Shared {
    stop: AtomicBool,
    injected: [AtomicU64; Fault::ALL.len()],
}

impl Emulator {
    /// Serves a simulated device. Each reading has fresh noise.
    ///
    /// # Errors
    /// If the protocol cannot carry the device, or no pseudo-terminal can be opened.
    pub fn of_device(device: Device, protocol: Protocol, wire: Wire) -> Result<Self> {
        Self::of_placed_device(device, Placement::UNCONSTRAINED, protocol, wire)
    }

    /// Like [`Self::of_device`], for a board that names `placement` as its own.
    ///
    /// # Errors
    /// Those of [`Self::of_device`].
    pub fn of_placed_device(device: Device, placement: Placement, protocol: Protocol, wire: Wire) -> Result<Self> {
        Self::start(firmware::of_device(device, placement, protocol)?, wire)
    }

    /// Serves any firmware, such as a bridge to a Verilog simulator.
    ///
    /// # Errors
    /// If no pseudo-terminal can be opened.
    pub fn start(firmware: Box<dyn Firmware>, wire: Wire) -> Result<Self> {
        let schedules = [Schedule::new(&wire, 0)?, Schedule::new(&wire, 1)?];
        let terminal = Terminal::new(wire.faults.contains(&Fault::Unplug), wire.baud)?;
        let (path, shared) = (terminal.path(), Arc::<Shared>::default());
        let server = Server { firmware, terminal, schedules, wire, shared: shared.clone() };
        Ok(Self { path, shared, thread: Some(thread::spawn(|| server.serve())) })
    }

    /// The port to open. If the board can be unplugged, it is a link that follows the board, as in `/dev/serial/by-id`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// How often `fault` has struck so far.
    pub fn injected(&self, fault: Fault) -> u64 {
        self.shared.injected[fault as usize].load(Relaxed)
    }

    /// Whether the board is still served. If not, [`Self::stop`] says why.
    pub fn is_running(&self) -> bool {
        self.thread.as_ref().is_some_and(|thread| !thread.is_finished())
    }

    /// Takes the board away for good.
    ///
    /// # Errors
    /// The error that ended the firmware, if one did.
    pub fn stop(&mut self) -> Result<()> {
        self.shared.stop.store(true, Relaxed);
        let panicked = |_| Err(crate::Error::Impossible("the emulated board's firmware panicked".into()));
        self.thread.take().map_or(Ok(()), |thread| thread.join().unwrap_or_else(panicked))
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        self.stop().ok();
    }
}

#[derive(Clone, Copy)]
enum Towards {
    Board,
    Host,
}

struct Server {
    firmware: Box<dyn Firmware>,
    terminal: Terminal,
    schedules: [Schedule; 2],
    wire: Wire,
    shared: Arc<Shared>,
}

impl Server {
    fn serve(mut self) -> Result<()> {
        self.restart();
        let mut buffer = [0; 4096];
        while !self.shared.stop.load(Relaxed) {
            let count = self.terminal.read(&mut buffer)?;
            self.carry(&buffer[..count], Towards::Board)?;
        }
        Ok(())
    }

    fn restart(&mut self) {
        let greeting = self.firmware.reset();
        self.terminal.write(&greeting);
    }

    /// Carries bytes over the faulty wire. Gives `false` if the board restarted, which loses all that was under way.
    fn carry(&mut self, mut bytes: &[u8], towards: Towards) -> Result<bool> {
        while let Some((at, fault, bit)) = self.schedules[towards as usize].next_within(bytes.len()) {
            if !self.deliver(&bytes[..at], towards)? {
                return Ok(false);
            }
            self.shared.injected[fault as usize].fetch_add(1, Relaxed);
            let byte = bytes[at];
            bytes = &bytes[at + 1..];
            let arrives: &[u8] = match fault {
                Fault::Drop => &[],
                Fault::Flip => &[byte ^ bit],
                Fault::Double => &[byte, byte],
                Fault::Stall => {
                    thread::sleep(self.wire.pause);
                    &[byte]
                }
                Fault::Reset | Fault::Unplug => {
                    if fault == Fault::Unplug {
                        self.terminal.replug(self.wire.pause)?;
                    }
                    self.restart();
                    return Ok(false);
                }
            };
            if !self.deliver(arrives, towards)? {
                return Ok(false);
            }
        }
        self.deliver(bytes, towards)
    }

    fn deliver(&mut self, bytes: &[u8], towards: Towards) -> Result<bool> {
        match towards {
            _ if bytes.is_empty() => {}
            Towards::Board => {
                let reply = self.firmware.receive(bytes)?;
                return self.carry(&reply, Towards::Host);
            }
            Towards::Host => self.terminal.write(bytes),
        }
        Ok(true)
    }
}
