//! The attack on a device that can be queried.

use puf_attacks::{Adaptive, Queried};

use crate::{AttackReport, Control, DesignSpec, Method, Queryable, Result};

/// What is known of a device that can be queried, and how much it may be asked.
#[derive(Debug, Clone, PartialEq)]
pub struct QueryOptions {
    /// The design. By default the attack finds it.
    pub design: Option<DesignSpec>,
    /// The most queries, with those of the test; 10 million by default.
    pub most_queries: u64,
}

impl Default for QueryOptions {
    fn default() -> Self {
        Self { design: None, most_queries: Adaptive::default().most_queries }
    }
}

/// Asks a device challenges of the attack's choice until it has a model, and scores that on random ones.
///
/// # Errors
/// If the device fails, always gives the same answer or does not suit the design.
pub fn attack_device(device: &mut dyn Queryable, options: &QueryOptions, control: &Control) -> Result<AttackReport> {
    let resolved = options.design.as_ref().map(|design| design.resolve(device.challenge_bits())).transpose()?;
    let (design, wiring) = resolved.unzip();
    let attack = Adaptive { design, wiring: wiring.flatten(), most_queries: options.most_queries };
    let Queried { evaluation, queries, .. } = attack.run(device, control)?;
    let report = AttackReport::of_bits(evaluation.into(), design, Method::default(), control);
    Ok(AttackReport { queries: Some(queries), ..report })
}
