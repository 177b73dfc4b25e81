//! A board as a device that an attack can query.

use std::ops::DerefMut;

use puf_core::{Bits, Challenges, QueryError, Queryable};

use crate::{Batch, Board};

/// Gives a board's final response to whatever it is asked.
///
/// It holds a board as [`Protocol::connect`](crate::Protocol::connect) gives it, or a `&mut` to one. With
/// `Protocol::Pufkit { final_only: true }` the chains' responses stay off the wire.
#[derive(Debug)]
pub struct BoardQueries<B>(pub B);

impl<B: DerefMut<Target: Board>> Queryable for BoardQueries<B> {
    fn challenge_bits(&self) -> usize {
        self.0.header().challenge_bits
    }

    fn query(&mut self, challenges: &Challenges) -> Result<Bits, QueryError> {
        let responses = self.0.read(&Batch::listed(challenges.clone()))?;
        Ok(responses.bits()?[responses.output_bit()?].clone())
    }
}
