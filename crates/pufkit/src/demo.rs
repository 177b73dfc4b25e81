//! A simulated board from its CRPs to its audit.

use std::fmt;

use puf_core::{Challenges, Measurement, Preset, Puf};
use serde::Serialize;

use crate::{AttackReport, AuditOptions, AuditReport, Control, Design, Method, Result, Source, text::percent};

const CRPS: usize = 1_000_000;

/// What the demonstration found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct DemoReport {
    /// Always true.
    pub simulated: bool,
    /// The FPGA design that is simulated.
    pub preset: &'static str,
    /// The challenges that were read.
    pub crps: usize,
    /// The share of ones of each chain.
    pub chain_uniformity: Vec<f64>,
    /// That of the response.
    pub uniformity: f64,
    /// The share of readings that agree with the noise-free device.
    pub reliability: f64,
    /// The model's agreement with the noise-free device, on fresh challenges. Only a simulation can tell this.
    pub agreement: f64,
    /// The attack.
    #[serde(flatten)]
    pub attack: AttackReport,
    /// The audit, whose page can be saved.
    #[serde(skip)]
    pub audit: AuditReport,
    #[serde(skip)]
    design: Design,
}

/// Measures, models and audits a simulated FPGA board: a biased and noisy (1,5) Interpose PUF.
///
/// # Errors
/// If no attack could run.
pub fn demo(control: &Control) -> Result<DemoReport> {
    let (preset, seed) = (Preset::RAND1, control.seed);
    let blueprint = preset.blueprint();
    let (device, design) = (blueprint.device(seed)?, blueprint.design);
    let challenges = Challenges::random(blueprint.stages, CRPS + CRPS / 10, seed)?;
    let (measured, fresh) = (challenges.slice(0..CRPS), challenges.slice(CRPS..usize::MAX));
    let crps = device.measure(&measured, Measurement { chains: true, ..Measurement::once(seed) })?;
    let last = crps.responses().bit(crps.responses().output_bit()?)?;
    let reliability = puf_metrics::accuracy(&device.eval(&measured)?, &last)?.estimate;

    let board = Source::new(format!("board {}", preset.name), crps).simulated();
    let audit =
        crate::audit([board], &AuditOptions { design: Some(design.into()), ..AuditOptions::default() }, control)?;
    let attacked = audit.audit.targets[0].attacked().ok_or(puf_core::Error::Unsupported("no attack ran"))?;
    let attack = AttackReport::of_bits(attacked.evaluation.clone().into(), Some(design), Method::Lr, control);
    let uniformity = &audit.audit.devices[0].uniformity;
    Ok(DemoReport {
        simulated: true,
        preset: preset.name,
        crps: CRPS,
        chain_uniformity: uniformity.by_bit[..design.chains()].iter().map(|share| share.estimate).collect(),
        uniformity: uniformity.overall.estimate,
        reliability,
        agreement: puf_metrics::accuracy(&attack.model.eval(&fresh)?, &device.eval(&fresh)?)?.estimate,
        attack,
        audit,
        design,
    })
}

impl fmt::Display for DemoReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chains: Vec<_> = self.chain_uniformity.iter().map(|&share| percent(share)).collect();
        writeln!(
            f,
            "A simulated board: {}, 64 stages, with the bias and noise of the FPGA design {}.",
            self.design, self.preset
        )?;
        writeln!(f, "\nCRPs           {}", self.crps)?;
        writeln!(f, "Uniformity     {} (chains: {})", percent(self.uniformity), chains.join(" "))?;
        writeln!(f, "Reliability    {}\n", percent(self.reliability))?;
        writeln!(f, "{}", self.attack)?;
        writeln!(f, "The model agrees with the noise-free device on {} of fresh challenges.", percent(self.agreement))
    }
}
