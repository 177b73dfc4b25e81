//! Bitstreams, and the devices that their routed delays make.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use fpga_link::{Build, Built, Prediction, Project, Sdf, Step};
use puf_core::{Mapping, Routed};
use puf_save::{Batch, Target};
use serde::Serialize;

use crate::{Circuit, Design, DesignSpec, Error, Guard, Model, Result, error::within};

/// The files in which routed delays are saved for the other jobs.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct DeviceFiles {
    /// The chips with their variation, for [`read_routed`].
    pub device: PathBuf,
    /// The model that routing alone makes: what an attacker knows who has only the bitstream.
    pub model: PathBuf,
}

impl DeviceFiles {
    fn within(folder: &Path) -> Self {
        Self { device: folder.join("device.json"), model: folder.join("model.json") }
    }

    fn targets(&self) -> [Target; 2] {
        [Target::new(&self.device, "routed device").with_folders(), Model::target(&self.model).with_folders()]
    }

    fn add_to(&self, batch: &mut Batch, routed: &Routed) -> Result<()> {
        batch.add(&self.targets()[0], serde_json::json!(routed).to_string())?;
        Model::of_columns(0, Mapping::default(), routed.nominal().clone().into()).add_to(batch, &self.model)
    }
}

/// A bitstream, and what its delays predict.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct BuildReport {
    /// The board's name.
    pub board: String,
    /// The design's name.
    pub design: Design,
    /// The length of a challenge.
    pub stages: usize,
    /// The rate of the UART.
    pub baud: u32,
    /// The frequency of the board's clock.
    pub clock_mhz: f64,
    /// The command that loads the bitstream, if the board names one.
    pub load: Option<String>,
    /// The bitstream and its prediction.
    #[serde(flatten)]
    pub built: Built,
    /// Where the routed device is.
    #[serde(flatten)]
    pub files: DeviceFiles,
}

/// Builds a bitstream with open tools, and saves it in `folder` with its sources, its delays and its routed device.
/// `report` is told each step before it is taken.
///
/// # Errors
/// If the design does not fit the board or misses timing, a tool is missing or fails, or `guard` keeps a file. Nothing
/// is written then.
pub fn build_bitstream(
    project: &Project,
    build: &Build,
    folder: &Path,
    guard: &Guard,
    report: impl FnMut(Step),
) -> Result<BuildReport> {
    let files = DeviceFiles::within(folder);
    guard.check(&files.targets())?;
    let built = build.prepare(project, folder, guard, report)?;
    guard.save_with(|batch| {
        built.add_to(batch)?;
        files.add_to(batch, &built.prediction.routed)
    })?;
    let path = built.bitstream.to_string_lossy();
    Ok(BuildReport {
        board: project.board.name().into(),
        design: DesignSpec::from(project.circuit.clone()).design(),
        stages: project.circuit.challenge_bits(),
        baud: project.baud,
        clock_mhz: project.board.clock_mhz(),
        load: project.board.loader().zip(shlex::try_quote(&path).ok()).map(|(loader, path)| format!("{loader} {path}")),
        built,
        files,
    })
}

/// What the delays of a routed design predict.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct RoutedReport {
    /// The prediction.
    #[serde(flatten)]
    pub prediction: Prediction,
    /// Where the routed device is, if it was saved.
    #[serde(flatten)]
    pub files: Option<DeviceFiles>,
}

/// Reads the SDF file of a routed design, and saves its device in `folder` if there is one. Each path through a stage is
/// assumed to vary from chip to chip with a standard deviation of `variation_ps`.
///
/// # Errors
/// If the file is not the SDF of pufkit's Verilog for `circuit`, the variation is out of range, or `guard` keeps a file.
pub fn predict_routed(
    sdf: &Path,
    circuit: &Circuit,
    variation_ps: f64,
    folder: Option<&Path>,
    guard: &Guard,
) -> Result<RoutedReport> {
    Routed::check_variation(variation_ps)?;
    let delays = Sdf::read(sdf)?;
    let prediction = within(sdf.display(), || Ok(Prediction::new(&delays, circuit, variation_ps)?))?;
    let files = folder.map(DeviceFiles::within);
    if let Some(files) = &files {
        guard.reading([sdf]).save_with(|batch| files.add_to(batch, &prediction.routed))?;
    }
    Ok(RoutedReport { prediction, files })
}

/// Reads the chips of a bitstream, for [`DeviceSpec::routed`](crate::DeviceSpec::routed). `variation_ps` takes the place
/// of the file's variation.
///
/// # Errors
/// If the file is no routed device, or the variation is out of range.
pub fn read_routed(path: impl AsRef<Path>, variation_ps: Option<f64>) -> Result<Routed> {
    let routed: Routed = puf_io::read_json(path, "a routed device")?;
    let variation_ps = variation_ps.unwrap_or(routed.variation_ps());
    Routed::new(routed.nominal().clone(), variation_ps).map_err(Error::from)
}

impl fmt::Display for DeviceFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "The chips to simulate are in {}, and the model of routing alone in {}.",
            self.device.display(),
            self.model.display()
        )
    }
}

impl fmt::Display for RoutedReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.prediction)?;
        self.files.iter().try_for_each(|files| write!(f, "{files}"))
    }
}

impl fmt::Display for BuildReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { board, design, stages, baud, clock_mhz, .. } = self;
        let Built { bitstream, placement, seed, max_mhz, luts, tries, .. } = &self.built;
        writeln!(f, "{}: {design} with {stages} stages for {board}, at {baud} baud", bitstream.display())?;
        let among = if tries.len() > 1 { format!(", the best of {} tries", tries.len()) } else { String::new() };
        writeln!(
            f,
            "Placement {placement} with seed {seed}{among}: {luts} logic cells, up to {max_mhz:.0} MHz for a clock of {clock_mhz}"
        )?;
        for tried in tries {
            if let Some(failure) = &tried.failure {
                writeln!(f, "Placement {} with seed {} failed: {failure}", tried.placement, tried.seed)?;
            }
        }
        write!(f, "\n{}\n{}", self.built.prediction, self.files)?;
        match &self.load {
            Some(load) => writeln!(f, "To load the bitstream, run: {load}"),
            None => writeln!(f, "Load the bitstream with your board's programmer, such as openFPGALoader."),
        }
    }
}
