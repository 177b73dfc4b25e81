//! The trait that simulated devices and learned models share.

use crate::{Bits, Challenges, CrpSet, Error, Margins, Responses, Result};

/// A pure function from challenges to responses. Noise is apart from it.
pub trait Puf: Send + Sync {
    /// The length of a challenge, which need not be the number of stages.
    fn challenge_bits(&self) -> usize;

    /// The noise-free response to each challenge. Implementations begin with [`Self::check`].
    ///
    /// # Errors
    /// If the challenges have another length.
    fn eval(&self, challenges: &Challenges) -> Result<Responses>;

    /// The first response bit, which for most designs is the only one. Real values are refused.
    ///
    /// # Errors
    /// If the challenges have another length, or the responses are real values.
    fn eval_bits(&self, challenges: &Challenges) -> Result<Bits> {
        Ok(self.eval(challenges)?.bits()?[0].clone())
    }

    /// The challenges paired with their noise-free responses.
    ///
    /// # Errors
    /// If the challenges have another length.
    fn crps(&self, challenges: &Challenges) -> Result<CrpSet> {
        CrpSet::new(challenges.clone(), self.eval(challenges)?)
    }

    /// How near each response is to changing, for a PUF that is made of chains and has one response bit. With them, a
    /// score can tell noise from a wrong design although no challenge was read twice.
    ///
    /// # Errors
    /// If the challenges have another length.
    fn margins(&self, challenges: &Challenges) -> Result<Option<Margins>> {
        self.check(challenges).map(|()| None)
    }

    /// Refuses challenges of another length.
    ///
    /// # Errors
    /// [`Error::Stages`].
    fn check(&self, challenges: &Challenges) -> Result<()> {
        let (expected, found) = (self.challenge_bits(), challenges.bits());
        if expected == found { Ok(()) } else { Err(Error::Stages { expected, found }) }
    }
}

impl<P: Puf + ?Sized> Puf for Box<P> {
    fn challenge_bits(&self) -> usize {
        (**self).challenge_bits()
    }

    fn eval(&self, challenges: &Challenges) -> Result<Responses> {
        (**self).eval(challenges)
    }

    fn margins(&self, challenges: &Challenges) -> Result<Option<Margins>> {
        (**self).margins(challenges)
    }
}
