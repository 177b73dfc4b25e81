//! The PUF paper's Figure 3a from routed delays, beside the assumed model of `puf-placements`.

use std::{collections::BTreeMap, sync::OnceLock};

use fpga_link::{BoardSpec, Placement, Project, Synthesised, Toolchain};
use puf_core::{Challenges, DEFAULT_STAGES, DelayPuf, Design, DeviceSpec, Routed, seed};
use puf_report::{Axis, Cell, Figure, Marks, Series, Table};
use serde::{Deserialize, Serialize};

use crate::{Done, Error, Exhibit, Experiment, Options, Result, Study, error::refuse};

const TITLE: &str = "Figure 3a from routed delays";
const ABOUT: &str = "\
Aghaie and Moradi placed one (1,5) Interpose PUF on an Artix-7 in 1,011 ways. Here nextpnr routes the same kinds of \
placement on an iCE40 and an ECP5, and each chain gets the delays of nextpnr's timing model, with an ASSUMED variation \
of 10 ps for each path through a stage. These are predictions for other chips than theirs, and nothing is measured.

Beside them stand pufkit's even placement, and the assumed model of puf-placements, which is fitted to the paper. \
The routed runs need yosys, nextpnr and the packer of their family.";

const DESIGN: Design = Design::Interpose { upper: 1, lower: 5, position: None };
const SIGNALS: [&str; 7] = ["upper 1", "lower 1", "lower 2", "lower 3", "lower 4", "lower 5", "final"];
/// Each family, with its board.
const BOARDS: [(&str, &str); 2] = [("iCE40", "icebreaker"), ("ECP5", "ulx3s-12f")];
/// The paper's CRPs for each placement, and its number of random placements.
const CRPS: usize = 10_000;
const RANDOM_PLACEMENTS: u32 = 1000;

#[derive(Debug, Serialize)]
#[serde(tag = "source", rename_all = "lowercase")]
enum Spec {
    Routed { family: &'static str, placement: Placement, seed: u64 },
    Assumed { device: Box<DeviceSpec>, seed: u64 },
}

/// The figures of one placement, by signal.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Figures {
    /// On one chip, as in the paper.
    uniformity: Vec<f64>,
    /// The assumed model has none.
    uniqueness: Vec<f64>,
}

/// What the runs of one family share.
struct Bench {
    project: Project,
    missing_tool: OnceLock<Option<String>>,
    synthesised: OnceLock<Result<Synthesised, String>>,
}

struct Placements(BTreeMap<&'static str, Bench>);

pub(crate) fn figure_3a(options: &Options) -> Result<Study> {
    if options.data.is_some() || options.measured {
        refuse!("this study routes its own designs and takes no data; puf-placements takes measured placements");
    }
    let seed = options.seed.unwrap_or(0);
    let (mut benches, mut specs) = (BTreeMap::new(), Vec::new());
    for (family, board) in BOARDS {
        let project = Project::new(BoardSpec::find(board).map_err(failed)?, DESIGN.circuit(DEFAULT_STAGES)?);
        benches.insert(family, Bench { project, missing_tool: OnceLock::new(), synthesised: OnceLock::new() });
        let random = (0..options.size.pick(2, 20, RANDOM_PLACEMENTS))
            .map(|index| Placement::random(seed::derive(seed, &[index.into()]) as u32));
        let patterns = Placement::patterns().step_by(options.size.pick(10, 1, 1));
        let placements = random.chain(patterns).chain([Placement::EVEN]);
        specs.extend(placements.map(|placement| Spec::Routed { family, placement, seed }));
    }
    specs.push(Spec::Assumed { device: Box::new(assumed_model()?), seed });
    Study::new(TITLE, ABOUT, Placements(benches), specs)
}

fn failed(error: impl ToString) -> Error {
    Error::Invalid(error.to_string())
}

/// The model of a random placement, which is the first device of `puf-placements`.
fn assumed_model() -> Result<DeviceSpec> {
    let sweep: toml::Table = include_str!("../studies/puf-placements.toml").parse().map_err(failed)?;
    sweep["device"][0].clone().try_into().map_err(failed)
}

fn uniformity(chip: &DelayPuf, seed: u64) -> Result<Vec<f64>> {
    let responses = chip.chain_responses(&Challenges::random(DEFAULT_STAGES, CRPS, seed)?)?;
    Ok(puf_metrics::uniformity_by_bit(&responses)?.iter().map(|share| share.estimate).collect())
}

impl Spec {
    fn series(&self) -> String {
        match self {
            Self::Routed { family, placement, .. } if *placement == Placement::EVEN => format!("{family}, even"),
            Self::Routed { family, .. } => format!("{family}, the paper's placements"),
            Self::Assumed { .. } => "assumed model".into(),
        }
    }
}

impl Experiment for Placements {
    type Spec = Spec;
    type Outcome = Vec<Figures>;

    const KIND: &'static str = "routed-placements/1";

    fn describe(&self, spec: &Spec) -> String {
        match spec {
            Spec::Routed { family, placement, .. } => format!("{family}, placement {placement}"),
            Spec::Assumed { .. } => spec.series(),
        }
    }

    fn unavailable(&self, spec: &Spec) -> Option<String> {
        let Spec::Routed { family, .. } = spec else { return None };
        let Bench { project, missing_tool, .. } = &self.0[family];
        let find = || Toolchain::find(project).err().map(|error| error.to_string().replace("\nHint: ", "; "));
        missing_tool.get_or_init(find).clone()
    }

    fn run(&self, spec: &Spec) -> Result<Vec<Figures>> {
        match *spec {
            Spec::Routed { family, placement, seed } => {
                let Bench { project, synthesised, .. } = &self.0[family];
                let synthesise = || Toolchain::find(project).and_then(Toolchain::synthesise).map_err(|e| e.to_string());
                let synthesised = synthesised.get_or_init(synthesise).as_ref().map_err(failed)?;
                let found = synthesised.route(placement, 1, Routed::USUAL_VARIATION_PS).map_err(failed)?.prediction;
                let signals = found.chains.iter().map(|chain| chain.figures).chain(found.response);
                let uniqueness = signals.map(|figures| figures.uniqueness).collect();
                // Another placement takes other cells of the chip, and so other variation.
                let cells = placement.to_string().bytes().fold(seed, |hash, byte| seed::derive(hash, &[byte.into()]));
                Ok(vec![Figures { uniformity: uniformity(&found.routed.chip(cells, 0)?, seed)?, uniqueness }])
            }
            Spec::Assumed { ref device, seed } => (0..RANDOM_PLACEMENTS as usize)
                .map(|index| {
                    let chip = device.blueprint(seed, index)?.member(seed, index)?;
                    Ok(Figures { uniformity: uniformity(chip.puf(), seed)?, uniqueness: Vec::new() })
                })
                .collect(),
        }
    }

    fn present(&self, done: &[Done<'_, Self>]) -> Result<Vec<Exhibit>> {
        let mut groups: BTreeMap<String, Vec<&Figures>> = BTreeMap::new();
        done.iter().for_each(|run| groups.entry(run.spec.series()).or_default().extend(&run.outcome));
        let uniformity = boxes("Figure 3a: uniformity over placements", "Uniformity", &groups, |one| &one.uniformity);
        let mut exhibits = vec![Exhibit::Figure {
            name: "figure-3a".into(),
            figure: Box::new(uniformity.horizontal(0.33, "paper, final: from 33%").horizontal(0.47, "to 47%")),
            caption: "One chip for each placement. Boxes show the median, the quartiles and the extremes.".into(),
        }];
        if groups.values().flatten().any(|one| !one.uniqueness.is_empty()) {
            exhibits.push(Exhibit::Figure {
                name: "uniqueness".into(),
                figure: Box::new(boxes("Uniqueness over placements", "Uniqueness", &groups, |one| &one.uniqueness)),
                caption: "What uniformity does not show: how far two chips with one bitstream differ.".into(),
            });
        }
        exhibits.push(summary(&groups));
        Ok(exhibits)
    }
}

fn boxes(title: &str, measure: &str, groups: &BTreeMap<String, Vec<&Figures>>, of: fn(&Figures) -> &[f64]) -> Figure {
    let series = groups.iter().filter(|(_, placements)| !of(placements[0]).is_empty()).map(|(name, placements)| {
        let values = |signal| placements.iter().filter_map(|one| of(one).get(signal).copied()).collect();
        Series::new(name, Marks::Boxes((0..SIGNALS.len()).map(|signal| (signal as f64, values(signal))).collect()))
    });
    Figure::new(title, Axis::categories("Signal", SIGNALS), Axis::linear(measure).percent()).with_all(series)
}

fn summary(groups: &BTreeMap<String, Vec<&Figures>>) -> Exhibit {
    let header =
        ["Source", "Placements", "Least uniformity", "Most uniformity", "Median uniqueness", "Most uniqueness"];
    let mut table = Table::new(header);
    for (name, placements) in groups {
        let of_chains = |of: fn(&Figures) -> &[f64]| {
            let mut shares: Vec<f64> =
                placements.iter().flat_map(|one| of(one).iter().take(DESIGN.chains())).copied().collect();
            shares.sort_by(f64::total_cmp);
            shares
        };
        let (uniformity, uniqueness) = (of_chains(|one| &one.uniformity), of_chains(|one| &one.uniqueness));
        let shares = [uniformity.first(), uniformity.last(), uniqueness.get(uniqueness.len() / 2), uniqueness.last()];
        let shares = shares.map(|share| share.map_or(Cell::Empty, |&share| Cell::percent(share)));
        table.row([name.as_str().into(), Cell::count(placements.len() as u64)].into_iter().chain(shares));
    }
    let caption = "Over all chains of all placements.".into();
    Exhibit::Table { name: "chains".into(), title: "The chains".into(), table, caption }
}
