//! `puf attack`

mod real;
mod report;

use std::{fmt::Display, path::PathBuf};

use anyhow::Context;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use puf_attacks::{Constant, Mapped, Method, Model, Options, Terms, Variables};
use puf_core::{Design, Mapping};
use serde::Serialize;

pub use self::report::Report;
use super::{
    input::ReadArgs,
    model_file::{self, Models},
};
use crate::{output::Output, search::SearchArgs};

/// Learn a model of a device from its CRPs, and score it on CRPs that it has not seen
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf attack board.npz --design ipuf:1,5 -o model.json")]
pub struct Args {
    /// A file of CRPs
    file: PathBuf,
    #[arg(long, help = format!("{} [default: the simplest arbiter, xor or ipuf that fits]", Design::FORMS))]
    design: Option<Design>,
    /// A JSON file with your own input transform or feed-forward loops, in place of a design
    #[arg(long, value_name = "FILE", conflicts_with = "design")]
    wiring: Option<PathBuf>,
    /// The attack [default: lr; mlp for a feed-forward design; least-squares for real values]
    #[arg(long, value_parser = methods())]
    method: Option<Method>,
    /// For lmn and least-squares, the most variables in a product [default: the better of 1 and 2]
    #[arg(long, value_name = "N")]
    degree: Option<usize>,
    /// For lmn and least-squares, what is multiplied: bits or parity [default: the better]
    #[arg(long, value_name = "KIND")]
    variables: Option<Variables>,
    /// The response bit to attack, from 0 [default: the final response if the file names one, else each]
    #[arg(long, value_name = "N")]
    bit: Option<usize>,
    /// Start from this model, such as that of a sibling device, which takes far fewer CRPs
    #[arg(long, value_name = "MODEL")]
    from: Option<PathBuf>,
    /// Save the model here, for `puf predict`
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    read: ReadArgs,
}

impl Args {
    fn guard(&self, output: &Output) -> puf_save::Guard {
        output.guard.reading([&self.file]).reading(self.read.other_half()).reading(&self.wiring).reading(&self.from)
    }
}

fn methods() -> impl TypedValueParser<Value = Method> {
    let values = Method::ALL.iter().map(|&(_, name, about)| PossibleValue::new(name).help(about));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Method>())
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    args.guard(output).check(&args.output.as_ref().map(puf_io::model_target))?;
    let start = args.from.as_ref().map(|path| model_file::load_one(path, args.bit)).transpose()?;
    let wiring = args.wiring.as_ref().map(|path| puf_io::read_json(path, "a wiring")).transpose()?;
    let options = Options { start, wiring, ..Options::default() };
    // A method that is given is checked before a long read.
    args.method.map(|method| method.attack_on(args.design, options.clone())).transpose()?;
    let file = args.read.read(&args.file)?;
    let method = args.method.unwrap_or(Method::default_for(file.set.responses(), args.design, options.wiring.as_ref()));
    let method = method.with_terms(Terms { degree: args.degree, variables: args.variables })?;
    let attack = method.attack_on(args.design, options)?;
    if file.set.responses().reals().is_some() {
        return real::run(&args, method, &attack, file, output);
    }
    let challenge_bits = file.set.challenges().bits();
    let result = args.search.run(|control| puf_attacks::evaluate_bits(&attack, file.set, args.bit, control))?;
    let result = result.with_context(|| args.file.display().to_string())?;

    let report = Report {
        skipped: file.layout.skipped.iter().map(ToString::to_string).collect(),
        ..Report::new(method, args.design, &result)
    };
    let constant = |(bit, response)| {
        (bit, Mapped { mapping: Mapping::default(), inner: Model::Constant(Constant { challenge_bits, response }) })
    };
    let models = result.attacked.into_iter().map(|(bit, evaluation)| (bit, evaluation.fitted.model));
    let models = models.chain(result.constant.into_iter().map(constant)).collect();
    finish(&args, models, &report, output)
}

/// The model is saved even if nobody reads the report, and the report printed even if the model cannot be saved.
fn finish(args: &Args, models: Models, report: &(impl Serialize + Display), output: &Output) -> anyhow::Result<()> {
    let save = |path: &PathBuf| args.guard(output).save_with(|batch| model_file::add(batch, path, models));
    let saved = args.output.as_ref().map(save).transpose();
    let printed = output.print(report);
    saved.and(printed)
}
