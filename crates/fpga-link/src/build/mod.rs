//! From a project to a bitstream, with yosys, nextpnr and the family's packer.

mod ecp5;
mod flow;
mod folder;
mod ice40;
mod netlist;
mod toolchain;
mod tools;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use puf_core::Routed;
use puf_save::{Batch, Guard};
use serde::Serialize;
pub use toolchain::{Routing, Synthesised, Toolchain};

use self::{flow::Flow, folder::Folder, toolchain::ROUTED_FILES};
use crate::{Error, Placement, Prediction, Project, Result, project::floorplan::Floorplan};

const MAX_SEEDS: u32 = 10_000;

/// How a project becomes a bitstream. Each of its placements is routed with each seed, and the try with the least
/// [`Prediction::shortfall`] is kept. One in which routing favours neither path ends the search.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Build {
    /// The most seeds of nextpnr to try for each placement; 3 by default.
    pub seeds: u32,
    /// The assumed standard deviation of each path through a stage, from chip to chip; 10 by default.
    pub variation_ps: f64,
}

impl Default for Build {
    fn default() -> Self {
        Self { seeds: 3, variation_ps: Routed::USUAL_VARIATION_PS }
    }
}

/// What a build is about to do. It prints as a few words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// Run yosys.
    Synthesis,
    /// Run nextpnr.
    Routing {
        /// The placement.
        placement: Placement,
        /// nextpnr's seed.
        seed: u32,
    },
    /// Run the packer.
    Packing,
}

/// One routing of a build.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Try {
    /// The placement.
    pub placement: Placement,
    /// nextpnr's seed.
    pub seed: u32,
    /// Its [`Prediction::shortfall`], unless it failed.
    pub shortfall: Option<f64>,
    /// Its [`Prediction::routing_ps`], likewise.
    pub routing_ps: Option<f64>,
    /// Why it failed, if it did.
    pub failure: Option<String>,
}

impl Try {
    /// Routing breaks the tie between tries whose chips are all alike.
    fn cost(&self) -> [Option<f64>; 2] {
        [self.shortfall, self.routing_ps]
    }
}

/// A finished build, whose files are yet to be saved.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Built {
    /// The path of the bitstream.
    pub bitstream: PathBuf,
    /// The placement that was kept.
    pub placement: Placement,
    /// nextpnr's seed for it.
    pub seed: u32,
    /// The fastest clock that the control logic could take.
    pub max_mhz: f64,
    /// The logic cells in use.
    pub luts: u64,
    /// What its delays predict.
    #[serde(flatten)]
    pub prediction: Prediction,
    /// All that was tried.
    pub tries: Vec<Try>,
    #[serde(skip)]
    folder: Folder,
}

impl Build {
    /// Builds `project` and saves all its files in `folder`, or none. `report` is told each step before it is taken.
    ///
    /// # Errors
    /// Those of [`Self::prepare`], and a failure of the system.
    pub fn run(&self, project: &Project, folder: &Path, report: impl FnMut(Step)) -> Result<Built> {
        let guard = Guard::default();
        let built = self.prepare(project, folder, &guard, report)?;
        guard.save_with(|batch| built.add_to(batch))?;
        Ok(built)
    }

    /// Like [`Self::run`], but leaves the saving to [`Built::add_to`].
    ///
    /// # Errors
    /// Before any work: a setting out of range, a design that fits no placement, a file that `guard` keeps, or a missing
    /// tool. Later: a tool that fails, or the first try's failure if no try succeeds.
    pub fn prepare(
        &self,
        project: &Project,
        folder: &Path,
        guard: &Guard,
        mut report: impl FnMut(Step),
    ) -> Result<Built> {
        puf_core::Error::check_range("the number of seeds", self.seeds, 1..=MAX_SEEDS)?;
        Routed::check_variation(self.variation_ps)?;
        let (flow, hardware) = (Flow::of(&project.board)?, project.hardware()?);
        let misfit = |&placement: &Placement| Floorplan::new(&project.board, &hardware, placement).err();
        if let Some(misfits) = project.placements.iter().map(misfit).collect::<Option<Vec<Error>>>() {
            return Err(misfits.into_iter().next().unwrap_or(Error::Impossible("a build needs a placement".into())));
        }
        let mut files = Folder::new(folder, project.sources(&hardware)?);
        let routed_files = || ROUTED_FILES.into_iter().chain([flow.layout]);
        files.check(guard, routed_files().chain([flow.bitstream]))?;

        let tools = Toolchain::find(project)?;
        report(Step::Synthesis);
        let synthesised = tools.synthesise()?;
        let (kept, routing, tries) = self.search(&synthesised, project, &mut report)?;
        report(Step::Packing);
        files.insert(flow.bitstream, synthesised.pack(&routing)?);
        for name in routed_files() {
            files.insert(name, toolchain::read(routing.folder.path(), name)?);
        }
        let (Routing { prediction, max_mhz, luts, .. }, Try { placement, seed, .. }) = (routing, kept);
        let bitstream = folder.join(flow.bitstream);
        Ok(Built { bitstream, placement, seed, max_mhz, luts, prediction, tries, folder: files })
    }

    /// The best try with its routing, and all tries.
    fn search(
        &self,
        synthesised: &Synthesised,
        project: &Project,
        report: &mut impl FnMut(Step),
    ) -> Result<(Try, Routing, Vec<Try>)> {
        let (mut best, mut first_failure, mut tries) = (None::<(Try, Routing)>, None, Vec::new());
        let mut placements: Vec<Placement> = project.placements.iter().copied().collect();
        placements.sort_by_key(|&placement| placement != Placement::EVEN);
        for placement in placements {
            for seed in 1..=self.seeds {
                report(Step::Routing { placement, seed });
                let mut tried = Try { placement, seed, shortfall: None, routing_ps: None, failure: None };
                match synthesised.route(placement, seed, self.variation_ps) {
                    Ok(routing) => {
                        tried.shortfall = Some(routing.prediction.shortfall());
                        tried.routing_ps = Some(routing.prediction.routing_ps());
                        tries.push(tried.clone());
                        if tried.routing_ps == Some(0.0) {
                            return Ok((tried, routing, tries));
                        } else if best.as_ref().is_none_or(|(best, _)| tried.cost() < best.cost()) {
                            best = Some((tried, routing));
                        }
                    }
                    Err(error) => {
                        tries.push(Try { failure: Some(error.to_string()), ..tried });
                        let may_suit_another_seed = matches!(error, Error::Timing(_));
                        first_failure.get_or_insert(error);
                        if !may_suit_another_seed {
                            break;
                        }
                    }
                }
            }
        }
        let failure = || first_failure.unwrap_or(Error::Impossible("nothing was tried".into()));
        best.map(|(kept, routing)| (kept, routing, tries)).ok_or_else(failure)
    }
}

impl Built {
    /// Adds the project's files, the bitstream and nextpnr's files to a batch.
    ///
    /// # Errors
    /// A file that is kept, or a failure of the system.
    pub fn add_to(&self, batch: &mut Batch) -> Result<()> {
        self.folder.add_to(batch)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Synthesis => f.write_str("synthesising"),
            Self::Routing { placement, seed } => write!(f, "routing placement {placement} with seed {seed}"),
            Self::Packing => f.write_str("packing the bitstream"),
        }
    }
}
