//! `puf demo`

use std::{fmt, path::PathBuf};

use anyhow::Context;
use puf_attacks::{Evaluations, Method};
use puf_audit::{Page, Settings, Source};
use puf_core::{Challenges, Design, Measurement, Preset, Puf};
use serde::Serialize;

use super::attack;
use crate::{
    output::{Output, percent},
    search::SearchArgs,
};

const CRPS: usize = 1_000_000;

/// Measure and model a simulated FPGA board, a biased and noisy (1,5) Interpose PUF, and write its audit page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf demo --seed 7")]
pub struct Args {
    /// Save the page here [default: puf-demo.html, if that can be written]
    #[arg(short, long, value_name = "PAGE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    search: SearchArgs,
}

#[derive(Serialize)]
struct Report {
    simulated: bool,
    preset: &'static str,
    #[serde(skip)]
    design: Design,
    crps: usize,
    chain_uniformity: Vec<f64>,
    uniformity: f64,
    reliability: f64,
    /// With the noise-free device, on fresh challenges. Only a simulation can tell this.
    agreement: f64,
    #[serde(flatten)]
    attack: attack::Report,
    page: Option<String>,
    /// Why there is no page.
    page_error: Option<String>,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    output.guard.check(&args.output.as_ref().map(Page::target))?;
    let (preset, seed) = (Preset::RAND1, args.search.seed);
    let blueprint = preset.blueprint();
    let (device, design) = (blueprint.device(seed)?, blueprint.design);
    let challenges = Challenges::random(blueprint.stages, CRPS + CRPS / 10, seed)?;
    let (measured, fresh) = (challenges.slice(0..CRPS), challenges.slice(CRPS..usize::MAX));
    let crps = device.measure(&measured, Measurement { chains: true, ..Measurement::once(seed) })?;
    let last = crps.responses().bit(crps.responses().output_bit()?)?;
    let reliability = puf_metrics::accuracy(&device.eval(&measured)?, &last)?.estimate;

    let board = Source::new(format!("board {}", preset.name), crps).simulated();
    let settings = Settings { design: Some(design), ..Settings::default() };
    let audit = args.search.run(|control| puf_audit::audit([board], &settings, control))??;
    let path = args.output.unwrap_or("puf-demo.html".into());
    // The figures are the demo, so a folder that takes no page does not stop it.
    let saved = audit.page().save(&path, &output.guard);

    let (board, evaluation) = (&audit.devices[0], &audit.targets[0].attacked().context("no attack ran")?.evaluation);
    let result = Evaluations::from(evaluation.clone());
    output.print(&Report {
        simulated: true,
        preset: preset.name,
        design,
        crps: CRPS,
        chain_uniformity: board.uniformity.by_bit[..design.chains()].iter().map(|share| share.estimate).collect(),
        uniformity: board.uniformity.overall.estimate,
        reliability,
        agreement: puf_metrics::accuracy(&evaluation.fitted.model.eval(&fresh)?, &device.eval(&fresh)?)?.estimate,
        attack: attack::Report::new(Method::default(), Some(design), &result),
        page: saved.is_ok().then(|| path.display().to_string()),
        page_error: saved.err().map(|error| error.to_string()),
    })
}

impl fmt::Display for Report {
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
        writeln!(f, "The model agrees with the noise-free device on {} of fresh challenges.", percent(self.agreement))?;
        self.page.iter().try_for_each(|page| writeln!(f, "The audit page is {page}"))?;
        self.page_error
            .iter()
            .try_for_each(|why| writeln!(f, "No audit page was saved (-o names its place): {why}"))?;
        writeln!(f, "For your own device: puf audit FILE -o report.html")
    }
}
