//! `puf sbox faults`

use std::{collections::BTreeMap, fmt, path::PathBuf};

use anyhow::Result;
use nn_sbox::{
    Fault, Network, Parameter, Tensor,
    faults::{self, Analysis, Count, Exposure, Space, certify},
};
use serde::Serialize;

use super::Summary;
use crate::output::Output;

const REVEALING: &str = "Details that reveal the key";

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  puf sbox faults net.json\n  \
    puf sbox faults net.json --space range --protect 'b1[0],w2[3][17]'\n  \
    puf sbox faults net.json --inject 'w2[3][17]=-128'")]
pub struct Args {
    /// The network file
    #[arg(value_name = "NET.json")]
    network: PathBuf,
    /// The values that a faulted word can take: word, range, bit-flip or zero
    #[arg(long, default_value_t)]
    space: Space,
    /// Also count the faulty outputs that remain if these parameters cannot be faulted
    #[arg(long, value_name = "PARAMETER", value_delimiter = ',')]
    protect: Vec<Parameter>,
    /// Also count the outputs that these faults change together; the file stays as it is
    #[arg(long, value_name = "PARAMETER=VALUE", value_delimiter = ',')]
    inject: Vec<Fault>,
    /// List the sensitive parameters, worst first, with their safe intervals
    #[arg(long, help_heading = REVEALING)]
    sensitive: bool,
    /// List every parameter with its safe interval
    #[arg(long, help_heading = REVEALING, conflicts_with = "sensitive")]
    intervals: bool,
    /// Show a smallest set of faults that changes an output
    #[arg(long, help_heading = REVEALING)]
    counterexample: bool,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    summary: Summary,
    tensors: BTreeMap<&'static str, Count>,
    sensitive_parameters: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    protected: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none")]
    injected: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exposures: Option<Vec<Row>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    counterexample: Option<Counterexample>,
}

#[derive(Serialize)]
struct Row {
    parameter: String,
    #[serde(flatten)]
    count: Count,
    safe: [i16; 2],
}

impl From<Exposure> for Row {
    fn from(Exposure { parameter, count, safe }: Exposure) -> Self {
        Self { parameter: parameter.to_string(), count, safe: safe.into_inner().into() }
    }
}

#[derive(Serialize)]
struct Counterexample {
    faults: Vec<String>,
    input: u8,
    expected: u8,
    output: u8,
}

impl From<faults::Counterexample> for Counterexample {
    fn from(faults::Counterexample { faults, input, expected, output }: faults::Counterexample) -> Self {
        Self { faults: faults.iter().map(Fault::to_string).collect(), input, expected, output }
    }
}

pub fn run(args: Args, output: &Output) -> Result<()> {
    let network = Network::load(&args.network)?;
    let changed = network.table().mismatches(&network.with_faults(&args.inject)?);
    let (analysis, certificate) = (Analysis::new(&network, args.space), certify(&network, args.space));
    let sensitive = analysis.sensitive();
    output.print(&Report {
        summary: Summary::new(&args.network, &network, args.space, analysis.count(), certificate.tolerates()),
        tensors: Tensor::ALL.map(|tensor| (tensor.name(), analysis.tensor(tensor))).into(),
        sensitive_parameters: sensitive.len(),
        protected: (!args.protect.is_empty()).then(|| analysis.count_protecting(args.protect)).transpose()?,
        injected: (!args.inject.is_empty())
            .then(|| Count { faulty: changed as u64, total: network.inputs().count() as u64 }),
        exposures: match (args.intervals, args.sensitive) {
            (true, _) => Some(analysis.parameters().map(Row::from).collect()),
            (_, true) => Some(sensitive.into_iter().map(Row::from).collect()),
            _ => None,
        },
        counterexample: args.counterexample.then(|| certificate.counterexample()).flatten().map(Into::into),
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.summary)?;
        for name in Tensor::ALL.map(Tensor::name) {
            writeln!(f, "In {name}:          {}", self.tensors[name])?;
        }
        writeln!(f, "Sensitive:      {} parameters", self.sensitive_parameters)?;
        if let Some(count) = self.protected {
            writeln!(f, "If protected:   {count}")?;
        }
        if let Some(count) = self.injected {
            writeln!(f, "Injected:       {} of {} outputs change", count.faulty, count.total)?;
        }
        if let Some(Counterexample { faults, input, expected, output }) = &self.counterexample {
            let faults = faults.join(",");
            writeln!(f, "Counterexample: with {faults}, input {input:#04x} gives {output:#04x}, not {expected:#04x}")?;
        }
        if let Some(rows) = self.exposures.as_ref().filter(|rows| !rows.is_empty()) {
            writeln!(f, "\n{:<14} {:>9}  Safe values", "Parameter", "Faulty")?;
            for Row { parameter, count, safe: [least, most] } in rows {
                writeln!(f, "{parameter:<14} {:>9}  {least} to {most}", count.faulty)?;
            }
        }
        Ok(())
    }
}
