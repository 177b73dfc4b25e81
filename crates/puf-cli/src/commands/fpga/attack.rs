//! `puf fpga attack`

use std::path::PathBuf;

use fpga_link::BoardQueries;
use pufkit::{Model, QueryOptions};

use super::connection::ConnectionArgs;
use crate::{
    commands::design::{self, DesignArg},
    output::Output,
    search::SearchArgs,
};

/// Model a board by asking it challenges that depend on its earlier responses
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  puf fpga attack --port /dev/ttyUSB1 --design xor:16 --time-limit 3600 -o model.json"
)]
pub struct Args {
    #[arg(long, help = design::help(" [default: the simplest that fits, or else a network]"))]
    design: Option<DesignArg>,
    /// The most challenges to ask, with those of the test [default: 10M]
    #[arg(long, value_name = "N", value_parser = crate::values::whole)]
    most_queries: Option<u32>,
    /// Save the model here, for `puf predict`
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let guard = output.guard.reading(args.design.as_ref().and_then(DesignArg::file));
    guard.check(&args.output.as_ref().map(Model::target))?;
    let options = QueryOptions {
        design: args.design.as_ref().map(DesignArg::read).transpose()?,
        most_queries: args.most_queries.map_or(QueryOptions::default().most_queries, u64::from),
    };
    let final_only = args.connection.can_be_final_only();
    let mut board = BoardQueries(args.connection.connect(final_only)?);
    let report = args.search.run(|control| pufkit::attack_device(&mut board, &options, control))?;
    crate::commands::attack::save_and_print(&report, args.output, &guard, output)
}
