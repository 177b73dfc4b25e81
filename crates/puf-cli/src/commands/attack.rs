//! `puf attack`

use std::path::PathBuf;

use pufkit::{AttackOptions, AttackReport, Guard, Input, Model, Selection};

use super::{campaign::ChoiceArgs, method::MethodArgs};
use crate::{
    output::{Output, with_spinner},
    search::SearchArgs,
};

/// Learn a model of a device from its CRPs, and score it on CRPs that it has not seen
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf attack board.npz --design ipuf:1,5 -o model.json")]
pub struct Args {
    /// A file of CRPs; or several readings, as files or a folder
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    method: MethodArgs,
    /// Start from this model, such as that of a sibling device, which takes far fewer CRPs
    #[arg(long, value_name = "MODEL")]
    from: Option<PathBuf>,
    /// Save the model here, for `puf predict`
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    choice: ChoiceArgs,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let inputs = args.choice.read.inputs(&args.paths);
    let guard =
        output.guard.reading(inputs.iter().flat_map(Input::paths)).reading(args.method.file()).reading(&args.from);
    guard.check(&args.output.as_ref().map(Model::target))?;
    let start = args.from.as_ref().map(Model::load).transpose()?;
    let options =
        AttackOptions { design: args.method.design()?, method: args.method.spec(), bit: args.method.bit, start };
    options.check()?;
    let board = with_spinner("reading", || {
        let Selection { grouping, device, condition } = args.choice.selection();
        pufkit::read_device(&pufkit::open(inputs, &grouping)?, device.as_deref(), condition.as_deref())
    })?;
    let report = args.search.run(|control| pufkit::attack(board, &options, control))?;
    save_and_print(&report, args.output, &guard, output)
}

/// The model is saved even if nobody reads the report, and the report printed even if the model cannot be saved.
pub fn save_and_print(
    report: &AttackReport,
    path: Option<PathBuf>,
    guard: &Guard,
    output: &Output,
) -> anyhow::Result<()> {
    let saved = path.map_or(Ok(()), |path| report.model.save_guarded(path, guard));
    let printed = output.print(report);
    saved?;
    printed
}
