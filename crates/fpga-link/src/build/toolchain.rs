//! One synthesis, and the routings that are made of it.

use std::{fs, path::Path};

use serde_json::Value;
use tempfile::TempDir;

use super::{
    flow::Flow,
    netlist::{LABELS, Netlist},
    tools::{Program, YOSYS},
};
use crate::{
    Error, Placement, Prediction, Project, Result, Sdf,
    hardware::Hardware,
    project::{constraints, floorplan::Floorplan},
};

/// The least time that an arbiter must be left to decide, after the edge has reached it.
const MIN_ARBITER_NS: f64 = 20.0;
/// What nextpnr writes beside the layout: the delays, the netlist that they belong to, and all that it printed.
pub(super) const ROUTED_FILES: [&str; 3] = ["routed.sdf", "routed.json", "nextpnr.log"];

/// yosys, nextpnr and the packer for one project.
pub struct Toolchain {
    project: Project,
    hardware: Hardware,
    pub(super) flow: &'static Flow,
    yosys: Program,
    nextpnr: Program,
    packer: Program,
}

/// A project after synthesis. It can be routed in any number of ways, also side by side.
pub struct Synthesised {
    tools: Toolchain,
    netlist: Netlist,
}

/// A design that has been placed and routed, and that meets timing.
#[derive(Debug)]
#[non_exhaustive]
pub struct Routing {
    /// What its delays predict.
    pub prediction: Prediction,
    /// The fastest clock that the control logic could take.
    pub max_mhz: f64,
    /// The logic cells in use.
    pub luts: u64,
    /// Holds nextpnr's files.
    pub(super) folder: TempDir,
}

impl Toolchain {
    /// Looks for the tools on the PATH.
    ///
    /// # Errors
    /// If open tools do not build for the board, the design cannot fit it, or a tool is missing.
    pub fn find(project: &Project) -> Result<Self> {
        let (flow, hardware) = (Flow::of(&project.board)?, project.hardware()?);
        let (yosys, nextpnr, packer) = (YOSYS.find()?, flow.nextpnr.find()?, flow.packer.find()?);
        Ok(Self { project: project.clone(), hardware, flow, yosys, nextpnr, packer })
    }

    /// Runs yosys.
    ///
    /// # Errors
    /// If the project has no Verilog, or yosys fails.
    pub fn synthesise(self) -> Result<Synthesised> {
        let (folder, mut names) = (scratch()?, Vec::new());
        for (path, text) in self.project.sources(&self.hardware)? {
            if let Some(name) = path.strip_prefix("rtl/") {
                write(folder.path(), name, &text)?;
                names.push(name.to_owned());
            }
        }
        let script = format!(
            "read_verilog {}; proc; expose -input {}; {} -top puf_board -json netlist.json",
            names.join(" "),
            LABELS.map(|label| format!("puf_board/w:{label}")).join(" "),
            self.flow.synthesis
        );
        self.yosys.run(folder.path(), &["-q".into(), "-p".into(), script])?;
        Ok(Synthesised { netlist: Netlist::parse(&read(folder.path(), "netlist.json")?)?, tools: self })
    }

    fn nextpnr(&self, folder: &Path, netlist: &Netlist, more: &[&str]) -> Result<String> {
        let (board, (pins_name, pins)) = (&self.project.board, constraints::pins(&self.project.board));
        write(folder, "placed.json", &netlist.to_json())?;
        write(folder, &pins_name, &pins)?;
        let (part, mhz) = (format!("--{}", board.part()), board.clock_mhz().to_string());
        let mut args = vec![&part, "--package", &board.file.package.0, "--freq", &mhz, "--json", "placed.json"];
        // Each arbiter is a loop. Some versions of nextpnr time a race as if it had one cycle, and none can be told
        // otherwise, so timing is judged from the SDF.
        args.extend([self.flow.pins_option, &pins_name, "--ignore-loops", "--timing-allow-fail"]);
        let speed = board.file.speed.into_iter().flat_map(|speed| ["--speed".into(), speed.to_string()]);
        let args: Vec<String> = args.iter().chain(more).map(|&arg| arg.into()).chain(speed).collect();
        self.nextpnr.run(folder, &args)
    }
}

impl Synthesised {
    /// Runs nextpnr with `seed`, and predicts at a variation of `variation_ps`.
    ///
    /// # Errors
    /// If the design does not fit the placement or the chip, or misses timing.
    pub fn route(&self, placement: Placement, seed: u32, variation_ps: f64) -> Result<Routing> {
        let Toolchain { project, hardware, flow, .. } = &self.tools;
        let (floorplan, folder) = (Floorplan::new(&project.board, hardware, placement)?, scratch()?);
        let mut placed = self.netlist.clone();
        placed.label(placement, seed)?;
        placed.place(flow, &floorplan)?;
        let mut netlist = placed.clone();
        if placement == Placement::EVEN {
            netlist.route(flow, &floorplan)?;
        }
        let ([sdf, json, log], seed) = (ROUTED_FILES, seed.to_string());
        let outputs = [flow.layout_option, flow.layout, "--sdf", sdf, "--write", json, "--report", "report.json"];
        let printed = self.tools.nextpnr(folder.path(), &netlist, &[&outputs[..], &["--seed", &seed]].concat());
        // nextpnr crashes on a fixed wire that the chip lacks. Without the wires, it says which site is wrong.
        if printed.is_err() && placement == Placement::EVEN {
            self.tools.nextpnr(folder.path(), &placed, &["--no-route"]).map_err(explain)?;
        }
        write(folder.path(), log, &printed.map_err(explain)?)?;

        let unexpected = |cause: &str| Error::Tool { tool: flow.nextpnr.name, cause: cause.into() };
        let report = read_json(folder.path(), "report.json")?;
        let luts =
            ["ICESTORM_LC", "TRELLIS_COMB"].iter().filter_map(|kind| report["utilization"][kind]["used"].as_u64());
        let mut delays = String::from_utf8_lossy(&read(folder.path(), sdf)?).into_owned();
        if let Some(true_delays) = flow.true_delays {
            let routed = read_json(folder.path(), json)?;
            let top = routed["modules"].as_object().and_then(|modules| modules.values().next());
            delays = true_delays(&delays, top.ok_or_else(|| unexpected("it wrote no netlist"))?);
            write(folder.path(), sdf, &delays)?;
        }
        let delays: Sdf = delays.parse()?;
        let prediction = Prediction::new(&delays, &project.circuit, variation_ps)?;
        let max_mhz = 1e6 / delays.min_period_ps().ok_or_else(|| unexpected("it wrote no setup times"))?;

        let (mhz, crossing) = (project.board.clock_mhz(), prediction.crossing_ns);
        let allowed = project.settle_cycles(hardware) as f64 * project.board.cycle_ns() - MIN_ARBITER_NS;
        if max_mhz < mhz {
            return Err(Error::Timing(format!("the control logic reaches {max_mhz:.1} MHz, and the clock has {mhz}")));
        } else if crossing > allowed {
            return Err(Error::Timing(format!("a race takes {crossing:.0} ns, and is given {allowed:.0}")));
        }
        Ok(Routing { prediction, max_mhz, luts: luts.sum(), folder })
    }

    /// Runs the packer, and gives the bitstream.
    pub(super) fn pack(&self, routing: &Routing) -> Result<Vec<u8>> {
        let Toolchain { flow, packer, .. } = &self.tools;
        packer.run(routing.folder.path(), &[flow.layout.into(), flow.bitstream.into()])?;
        read(routing.folder.path(), flow.bitstream)
    }
}

/// Adds the likely reason to nextpnr's most common errors.
fn explain(error: Error) -> Error {
    let Error::Tool { tool, cause } = error else { return error };
    let has = |words: &[&str]| words.iter().any(|word| cause.to_lowercase().contains(word));
    let hint = match () {
        () if has(&["no bel named", "does not match cell"]) => {
            "an area of the board file has a site that is no logic tile"
        }
        () if has(&["pin", "package"]) => "check the package and the pins in the board file",
        () if has(&["unable to place", "unable to find legal", "failed to expand", "utilisation"]) => {
            "the design is too large for this chip"
        }
        () => return Error::Tool { tool, cause },
    };
    Error::Tool { tool, cause: format!("{cause}\nHint: {hint}") }
}

fn scratch() -> Result<TempDir> {
    TempDir::with_prefix("puf-").map_err(Error::at("a temporary folder"))
}

fn write(folder: &Path, name: &str, text: &str) -> Result<()> {
    fs::write(folder.join(name), text).map_err(Error::at(folder.join(name)))
}

fn read_json(folder: &Path, name: &str) -> Result<Value> {
    serde_json::from_slice(&read(folder, name)?).map_err(Error::at(folder.join(name)))
}

pub(super) fn read(folder: &Path, name: &str) -> Result<Vec<u8>> {
    fs::read(folder.join(name)).map_err(Error::at(folder.join(name)))
}
