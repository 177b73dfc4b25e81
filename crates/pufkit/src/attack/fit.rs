//! Training alone, for callers who hold out and score their own test set.

use puf_attacks::{Attack, Mapped};

use crate::{AttackOptions, Control, Input, Model, Result, error::within, input::Crps};

/// Learns a model of one response bit, or of real values, from all of the CRPs. Unlike [`attack`](crate::attack()), it
/// holds out no test set, does not check the capture, and gives no verdict.
///
/// # Errors
/// As for [`attack`](crate::attack()), and if it is unclear which response bit is meant.
pub fn fit(input: impl Into<Input>, options: &AttackOptions, control: &Control) -> Result<Model> {
    let Crps { name, set, .. } = input.into().load_crps()?;
    within(name, || {
        options.design.as_ref().map(|design| design.resolve(set.challenges().bits())).transpose()?;
        let attack = options.attack(options.method.for_responses(set.responses()))?;
        let bit = match options.bit {
            None if set.responses().reals().is_none() => Some(set.responses().output_bit()?),
            given => given,
        };
        let train = bit.map(|bit| set.bit(bit)).transpose()?.unwrap_or(set);
        let Mapped { mapping, inner } = attack.run(&train, control)?.model;
        Ok(Model::of_columns(bit.unwrap_or(0), mapping, inner))
    })
}
