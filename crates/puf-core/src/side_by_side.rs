//! Several PUFs as one.

use crate::{Challenges, Error, Margins, Puf, Responses, Result};

/// PUFs that get the same challenge, and whose responses stand side by side. All must give bits, or all real values.
#[derive(Debug, Clone, PartialEq)]
pub struct SideBySide<P>(pub Vec<P>);

impl<P: Puf> Puf for SideBySide<P> {
    fn challenge_bits(&self) -> usize {
        self.0.first().map_or(0, P::challenge_bits)
    }

    fn eval(&self, challenges: &Challenges) -> Result<Responses> {
        if let [only] = &self.0[..] {
            return only.eval(challenges);
        }
        let (mut bits, mut reals) = (Vec::new(), Vec::new());
        for puf in &self.0 {
            let responses = puf.eval(challenges)?;
            match responses.reals() {
                Some(columns) => reals.extend_from_slice(columns),
                None => bits.extend_from_slice(responses.bits()?),
            }
        }
        match (bits.is_empty(), reals.is_empty()) {
            (_, true) => Responses::from_columns(bits),
            (true, _) => Responses::checked_reals(reals),
            _ => Err(Error::NotBits),
        }
    }

    fn margins(&self, challenges: &Challenges) -> Result<Option<Margins>> {
        if let [only] = &self.0[..] { only.margins(challenges) } else { Ok(None) }
    }
}
