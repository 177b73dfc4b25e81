//! How near each response of a model is to changing.

use ndarray::{Array2, Axis};

use crate::{
    Bits, Challenges, DelayPuf, Puf, Result,
    circuit::simulate::{Runner, Simulation},
    kernel::Precision,
    race::map_tiles,
};

/// A circuit with more arbiters has no margins, because their cost can grow with the square of that number.
const MAX_ARBITERS: usize = 256;

/// The delay differences that decide a model's responses. They tell noise, which flips only close races, from a wrong
/// design.
#[derive(Debug, Clone)]
pub struct Margins {
    /// A row for each arbiter and a column for each challenge. A delay is infinite where the response would stay the same
    /// if that arbiter alone gave the other answer.
    pub delays: Array2<f32>,
    /// The parity features of each challenge, or behind a transform those of the first chain.
    pub features: Challenges,
}

impl Margins {
    /// Those of a PUF with one response bit.
    pub(crate) fn of(puf: &DelayPuf, challenges: &Challenges) -> Result<Option<Self>> {
        let design = puf.design();
        if let Some(simulation) = puf.simulation(Precision::Fine) {
            puf.check(challenges)?;
            return Ok((puf.response_bits() == 1).then(|| Self::of_circuit(&simulation, challenges)).flatten());
        }
        if design.outputs() != [Vec::from_iter(design.upper_chains()..design.chains())] {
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

    fn of_circuit(simulation: &Simulation, challenges: &Challenges) -> Option<Self> {
        let arbiters = Some(simulation.arbiters()).filter(|&arbiters| arbiters <= MAX_ARBITERS)?;
        let runner = || Runner::new(simulation);
        let rows = map_tiles(challenges, arbiters, runner, |runner, rows, _, margins| {
            runner.load(rows);
            runner.margins(margins);
        });
        let delays =
            Array2::from_shape_fn((arbiters, challenges.len()), |(arbiter, challenge)| rows[arbiter][challenge]);
        Some(Self { delays, features: challenges.parity() })
    }
}
