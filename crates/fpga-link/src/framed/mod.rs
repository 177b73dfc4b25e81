//! The pufkit protocol: its frames and its messages, for those who write a host or a board of their own.

mod frame;
mod host;
mod identity;
mod message;

pub use frame::{Decoder, Frame, MAX_FRAME_BYTES, VERSION};
pub(crate) use host::FramedBoard;
pub use identity::Identity;
pub use message::{QUEUE_BYTES, Request};
