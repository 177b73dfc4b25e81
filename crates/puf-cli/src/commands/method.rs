//! The options of every command that attacks a device.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use puf_attacks::{Backend, Variables};
use pufkit::{DesignSpec, Method, MethodSpec};

use super::design::{self, DesignArg};

#[derive(clap::Args)]
pub struct MethodArgs {
    #[arg(long, help = design::help(" [default: the simplest that fits, or else a network]"))]
    design: Option<DesignArg>,
    /// A JSON file with your own input transform or feed-forward loops, in place of a design
    #[arg(long, value_name = "FILE", conflicts_with = "design")]
    wiring: Option<PathBuf>,
    /// The attack [default: portfolio; least-squares for real values]
    #[arg(long, value_parser = methods())]
    method: Option<Method>,
    /// For lmn and least-squares, the most variables in a product [default: the better of 1 and 2]
    #[arg(long, value_name = "N")]
    degree: Option<usize>,
    /// For lmn and least-squares, what is multiplied: bits or parity [default: the better]
    #[arg(long, value_name = "KIND")]
    variables: Option<Variables>,
    /// For mlp and split-mlp, where they train: flex, or in a build that has them ndarray or wgpu [default: flex]
    #[arg(long, value_name = "NAME")]
    backend: Option<Backend>,
    /// The response bit to attack, from 0 [default: the final response if the file names one, else each]
    #[arg(long, value_name = "N")]
    pub bit: Option<usize>,
}

fn methods() -> impl TypedValueParser<Value = Method> {
    let value = |&(method, name, about): &(Method, &'static str, &'static str)| {
        PossibleValue::new(name).help(about).hide(method.missing_feature().is_some())
    };
    PossibleValuesParser::new(Method::ALL.iter().map(value)).try_map(|name| name.parse::<Method>())
}

impl MethodArgs {
    /// The file that describes the design, if there is one.
    pub fn file(&self) -> Option<&PathBuf> {
        self.wiring.as_ref().or(self.design.as_ref().and_then(DesignArg::file))
    }

    pub fn design(&self) -> pufkit::Result<Option<DesignSpec>> {
        let design = self.design.as_ref().map(DesignArg::read).transpose()?;
        Ok(self.wiring.as_ref().map(pufkit::read_wiring).transpose()?.or(design))
    }

    pub fn spec(&self) -> MethodSpec {
        let &Self { method, degree, variables, backend, .. } = self;
        MethodSpec { method, degree, variables, backend, ..MethodSpec::default() }
    }
}
