//! `puf inspect`

use std::path::PathBuf;

use super::{
    campaign::{ChoiceArgs, GroupArgs},
    input::ReadArgs,
};
use crate::output::{Output, with_spinner};

/// Show how a CRP file is read, and anything suspect in it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  puf inspect board.csv\n  puf inspect challenges.txt --responses responses.txt")]
pub struct Args {
    /// A file of CRPs: text, .npz, .npy, .mat, .xlsx or .crp, perhaps in .gz or .zip; - is standard input
    file: PathBuf,
    #[command(flatten)]
    choice: ChoiceArgs,
    #[command(flatten)]
    group: GroupArgs,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let (input, grouping, ChoiceArgs { device, condition }) =
        (args.read.input(&args.file), args.group.grouping(), args.choice);
    let is_campaign = args.file.is_dir() || grouping != Default::default() || device.is_some() || condition.is_some();
    let inspect = || {
        if !is_campaign {
            return pufkit::inspect(input);
        }
        let campaign = pufkit::open([input], &grouping)?;
        let device = device.as_ref().unwrap_or(&campaign.devices()[0].name);
        pufkit::inspect(pufkit::read_device(&campaign, Some(device), condition.as_deref())?)
    };
    output.print(&with_spinner("reading", inspect)?)
}
