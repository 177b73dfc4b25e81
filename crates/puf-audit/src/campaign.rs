//! The audit of a campaign.

use puf_attacks::Control;
use puf_campaign::{Campaign, ConditionReport, Metrics};
use puf_metrics::Authentication;
use serde::Serialize;

use crate::{Audit, Result, Settings, Source, audit::audit_lazily};

/// The figures of a campaign, as an audit's JSON has them.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Figures {
    uniformity: Vec<f64>,
    reliability: Vec<Option<f64>>,
    uniqueness: Option<f64>,
    conditions: Vec<ConditionReport>,
    min_entropy: Option<f64>,
    authentication: Option<Authentication>,
    /// All of them.
    pub metrics: Metrics,
}

/// Measures a campaign, and audits each device by its readings at the reference condition.
///
/// # Errors
/// Those of [`audit`](crate::audit) and of [`Campaign::measure`], except that files of several designs are audited
/// apart, with no figures of the campaign.
pub fn audit_campaign(
    campaign: &Campaign,
    measuring: &puf_campaign::Settings,
    settings: &Settings,
    control: &Control,
) -> Result<Audit> {
    let reference = campaign.reference_condition(measuring.reference_condition.as_deref())?;
    let mut metrics: Option<Metrics> = None;
    // Measuring counts towards the time limit, so it is done once the audit asks for its first device.
    let sources = campaign.devices().iter().enumerate().map(|(index, device)| -> Result<Source> {
        if index == 0 && !campaign.is_real() {
            metrics = match campaign.measure(measuring) {
                Err(puf_campaign::Error::Device { .. })
                    if campaign.is_file_for_each_device() && measuring.id_bits.is_none() =>
                {
                    None
                }
                metrics => Some(metrics?),
            };
        }
        let source = campaign.read(device, reference)?;
        let is_simulated = metrics.as_ref().is_some_and(|metrics| metrics.devices[index].simulated);
        Ok(if is_simulated { source.simulated() } else { source })
    });
    let mut audit = audit_lazily(sources, settings, control)?;
    audit.figures = metrics.map(|metrics| Figures {
        uniformity: metrics.uniformity.clone(),
        reliability: metrics.reliability.clone(),
        uniqueness: metrics.uniqueness,
        conditions: metrics.conditions.clone(),
        min_entropy: metrics.min_entropy,
        authentication: metrics.authentication.clone(),
        metrics,
    });
    Ok(audit)
}
