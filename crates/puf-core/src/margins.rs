//! How near each response of a model is to changing.

use ndarray::{Array2, Axis};

use crate::{Bits, Challenges, DelayPuf, Puf, Result, Wiring};

/// The delay differences that decide a model's responses. They tell noise, which flips only close races, from a wrong
/// design.
#[derive(Debug, Clone)]
pub struct Margins {
    /// A row for each chain and a column for each challenge. A delay is infinite where the response would stay the same
    /// if that chain alone gave the other answer.
    pub delays: Array2<f32>,
    /// The parity features of the first chain, for each challenge.
    pub features: Challenges,
}

impl Margins {
    /// Those of a PUF with one response bit.
    pub(crate) fn of(puf: &DelayPuf, challenges: &Challenges) -> Result<Option<Self>> {
        let design = puf.design();
        if puf.wiring().and_then(Wiring::as_circuit).is_some()
            || design.outputs() != [Vec::from_iter(design.upper_chains()..design.chains())]
        {
            return Ok(None);
        }
        let mut delays = puf.delays(challenges)?;
        if let Some(position) = design.position(puf.challenge_bits()) {
            let lower = DelayPuf::xor(puf.lower().to_owned())?;
            let given = |bit| lower.eval_bits(&challenges.interpose(position, &Bits::repeat(bit, challenges.len()))?);
            let upper_matters = given(false)? ^ given(true)?;
            for mut chain in delays.axis_iter_mut(Axis(0)).take(design.upper_chains()) {
                upper_matters.iter_zeros().for_each(|challenge| chain[challenge] = f32::INFINITY);
            }
        }
        let inputs = puf.wiring().map_or(Ok(challenges.clone()), |wiring| wiring.inputs(0, challenges))?;
        let features = inputs.parity();
        Ok(Some(Self { delays, features }))
    }
}
