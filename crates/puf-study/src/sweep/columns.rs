//! Every key of a sweep and every measure of a run: what values it takes, and how they are shown.

use puf_attacks::{Backend, Method, Variables};
use puf_core::{MAX_REPEATS, MAX_RESPONSE_BITS, MAX_STAGES, Preset, Structure, parse};
use puf_report::number;
use serde_json::Value;

use crate::{MAX_RUNS, Result, error::refuse};

/// One value for each key that is set.
pub type Cell = serde_json::Map<String, Value>;

/// A [`Cell`] together with measures.
pub type Row = Cell;

/// The values that a column holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Form {
    Text,
    Design,
    Preset,
    Method,
    Variables,
    Backend,
    Flag,
    /// A whole number within bounds.
    Count(u64, u64),
    /// A count that spans orders of magnitude, from 1 to a bound.
    Amount(u64),
    Real(f64, f64),
    Share,
    /// A list of shares that is one value.
    Shares,
    /// A list of weights that is one value.
    Weights,
}

/// What a column is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A setting of any sweep.
    General,
    /// A setting that measured files take the place of.
    Simulation,
    /// A setting of attacks.
    Attack,
    /// What tells the runs or rows of one setting apart.
    Identity,
    /// A result of attacks.
    AttackMeasure,
    /// A result of metrics.
    MetricsMeasure,
    /// A result of both.
    Measure,
}

#[derive(Debug)]
pub struct Column {
    pub name: &'static str,
    pub form: Form,
    pub role: Role,
    pub heading: &'static str,
}

const fn column(name: &'static str, form: Form, role: Role, heading: &'static str) -> Column {
    Column { name, form, role, heading }
}

const MOST: u64 = 1_000_000_000_000_000;
const BOARDS: Form = Form::Count(1, 10_000);

/// In the order of a table's columns and of the cross product, whose last key changes fastest.
const COLUMNS: &[Column] = &[
    column("device", Form::Text, Role::Simulation, "Device"),
    column("preset", Form::Preset, Role::Simulation, "Preset"),
    column("design", Form::Design, Role::General, "Design"),
    column("wiring", Form::Text, Role::General, "Wiring"),
    column("stages", Form::Count(1, MAX_STAGES as u64), Role::Simulation, "Stages"),
    column("uniformity", Form::Share, Role::Simulation, "Uniformity of each chain"),
    column("chain_uniformity", Form::Shares, Role::Simulation, "Uniformities of the chains"),
    column("final_uniformity", Form::Share, Role::Simulation, "Uniformity of the final response"),
    column("upper_uniformity", Form::Share, Role::Simulation, "Uniformity of the upper layer"),
    column("uniformity_spread", Form::Share, Role::Simulation, "Spread of the uniformities"),
    column("bias", Form::Real(-1e6, 1e6), Role::Simulation, "Bias weight"),
    column("chain_bias", Form::Weights, Role::Simulation, "Bias weights of the chains"),
    column("bias_spread", Form::Real(0.0, 1e6), Role::Simulation, "Spread of the bias weights"),
    column("noise", Form::Real(0.0, 1e6), Role::Simulation, "Noisiness"),
    column("reliability", Form::Share, Role::Simulation, "Reliability"),
    column("chain_reliability", Form::Share, Role::Simulation, "Reliability of a chain"),
    column("resemblance", Form::Share, Role::Simulation, "Resemblance of the chains"),
    column("routing", Form::Share, Role::Simulation, "Routing fraction"),
    column("temperature", Form::Real(-273.0, 1000.0), Role::Simulation, "Temperature in °C"),
    column("voltage", Form::Real(0.0, 2.0), Role::Simulation, "Supply over the nominal one"),
    column("temperature_drift", Form::Real(0.0, 1e3), Role::Simulation, "Drift for each kelvin"),
    column("voltage_drift", Form::Real(0.0, 1e3), Role::Simulation, "Drift with the supply"),
    column("repeats", Form::Count(1, MAX_REPEATS as u64), Role::Simulation, "Readings of a challenge"),
    column("majority", Form::Flag, Role::Attack, "Majority vote"),
    column("label", Form::Text, Role::General, "Variant"),
    column("method", Form::Method, Role::Attack, "Method"),
    column("degree", Form::Count(0, 64), Role::Attack, "Degree"),
    column("variables", Form::Variables, Role::Attack, "Variables"),
    column("backend", Form::Backend, Role::Attack, "Back end"),
    column("bit", Form::Count(0, MAX_RESPONSE_BITS as u64 - 1), Role::Attack, "Response bit"),
    column("from", Form::Text, Role::Attack, "Starting model"),
    column("crps", Form::Amount(1_000_000_000), Role::General, "CRPs"),
    column("budget", Form::Amount(MOST), Role::Attack, "Budget in samples"),
    column("time_limit", Form::Real(0.0, 1e9), Role::Attack, "Time limit in seconds"),
    column("tries", Form::Count(1, MAX_RUNS as u64), Role::Attack, "Tries"),
    column("restarts", Form::Count(0, 10_000), Role::Attack, "Restarts"),
    column("stop_at", Form::Share, Role::Attack, "Accuracy to stop at"),
    column("l2", Form::Real(0.0, 1e12), Role::Attack, "L2 penalty"),
    column("batch", Form::Amount(1_000_000_000), Role::Attack, "Batch size"),
    column("iterations", Form::Amount(1_000_000_000), Role::Attack, "Iterations"),
    column("first_guess", Form::Share, Role::Attack, "Ones in the first guess"),
    column("first_accuracy", Form::Share, Role::Attack, "Accuracy that ends the first step"),
    column("balanced", Form::Flag, Role::Attack, "Balanced sample"),
    column("siblings", BOARDS, Role::Attack, "Siblings"),
    column("boards", BOARDS, Role::General, "Boards"),
    column("repetitions", Form::Count(1, MAX_RUNS as u64), Role::General, "Repetitions"),
    column("board", Form::Count(0, MOST), Role::Identity, "Board"),
    column("repetition", Form::Count(0, MOST), Role::Identity, "Repetition"),
    column("try", Form::Count(0, MOST), Role::Identity, "Try"),
    column("signal", Form::Text, Role::MetricsMeasure, "Signal"),
    column("accuracy", Form::Share, Role::AttackMeasure, "Accuracy"),
    column("baseline", Form::Share, Role::AttackMeasure, "Baseline"),
    column("agreement", Form::Share, Role::AttackMeasure, "Noise-free accuracy"),
    column("correlation", Form::Real(-1.0, 1.0), Role::AttackMeasure, "Correlation"),
    column("advantage", Form::Share, Role::AttackMeasure, "Baseline's errors removed"),
    column("solved", Form::Share, Role::AttackMeasure, "Solved"),
    column("crps_needed", Form::Amount(MOST), Role::AttackMeasure, "CRPs needed"),
    column("samples", Form::Amount(MOST), Role::AttackMeasure, "Samples processed"),
    column("starts", Form::Real(0.0, 1e15), Role::AttackMeasure, "Starts"),
    column("seconds", Form::Real(0.0, 1e15), Role::AttackMeasure, "CPU seconds"),
    column("sibling_accuracy", Form::Share, Role::AttackMeasure, "Accuracy on the other boards"),
    column("measured_chains", Form::Share, Role::AttackMeasure, "Uniformity of a chain"),
    column("measured_uniformity", Form::Share, Role::Measure, "Uniformity"),
    column("measured_reliability", Form::Share, Role::MetricsMeasure, "Reliability"),
    column("uniqueness", Form::Share, Role::MetricsMeasure, "Uniqueness"),
];

/// Keys that say one thing in different ways. A block sets one of each group, which replaces any that it inherits.
pub const RIVALS: &[&[&str]] = &[
    &["preset", "design", "wiring"],
    &["uniformity", "chain_uniformity", "final_uniformity", "bias", "chain_bias"],
    &["noise", "reliability", "chain_reliability"],
    &["budget", "time_limit"],
];

pub fn all() -> impl Iterator<Item = &'static Column> + Clone {
    COLUMNS.iter()
}

pub fn find(name: &str) -> Option<&'static Column> {
    all().find(|column| column.name == name)
}

/// The names of the settings.
pub fn settings() -> impl Iterator<Item = &'static str> {
    all().filter(|column| column.is_setting()).map(|column| column.name)
}

impl Column {
    pub fn is_setting(&self) -> bool {
        matches!(self.role, Role::General | Role::Simulation | Role::Attack)
    }

    /// One value as it is kept: the same however it was written.
    pub fn read(&self, value: &toml::Value) -> Result<Value> {
        let text = match (value, self.form) {
            (toml::Value::Array(items), Form::Shares | Form::Weights) if !items.is_empty() => {
                let form = if self.form == Form::Shares { Form::Share } else { Form::Real(-1e6, 1e6) };
                return items.iter().map(|item| Column { form, ..*self }.read(item)).collect();
            }
            (_, Form::Shares | Form::Weights) => {
                refuse!("write a list with a value for each chain, or a list of such lists")
            }
            (toml::Value::Boolean(flag), Form::Flag) => return Ok((*flag).into()),
            (_, Form::Flag) => refuse!("write true or false"),
            (toml::Value::String(text), _) => text.clone(),
            (toml::Value::Integer(number), _) => number.to_string(),
            (toml::Value::Float(number), _) => number.to_string(),
            _ => refuse!("write a value or a list of values; {} does not fit here", value.type_str()),
        };
        let count = |least, most| puf_core::Error::check_range("it", parse::count(&text)?, least..=most);
        Ok(match self.form {
            Form::Design if puf_io::design_file(&text).is_some() => text.into(),
            Form::Design => text.parse::<Structure>()?.to_string().into(),
            Form::Preset => text.parse::<Preset>()?.to_string().into(),
            Form::Method => text.parse::<Method>()?.name().into(),
            Form::Variables => serde_json::to_value(text.parse::<Variables>()?)?,
            Form::Backend => text.parse::<Backend>()?.name().into(),
            Form::Count(least, most) => count(least, most)?.into(),
            Form::Amount(most) => count(1, most)?.into(),
            // 57.3 / 100 is not the number that 0.573 is, and the two must name the same run.
            Form::Share => ((parse::share(&text)? * 1e12).round() / 1e12).into(),
            Form::Real(least, most) => match text.trim().parse() {
                Ok(number) => puf_core::Error::check_range::<f64>("it", number, least..=most)?.into(),
                Err(_) => refuse!("`{text}` is not a number"),
            },
            _ => text.into(),
        })
    }

    /// A setting's value for readers, with every digit that tells it from another.
    pub fn text(&self, value: &Value) -> String {
        let percent = |share: f64| format!("{}%", (share * 1e12).round() / 1e10);
        match (value, self.form) {
            (Value::String(text), _) => text.clone(),
            (Value::Array(items), _) => items.iter().map(|item| self.text(item)).collect::<Vec<_>>().join(" "),
            (Value::Bool(flag), _) => if *flag { "yes" } else { "no" }.into(),
            (_, Form::Share | Form::Shares) => value.as_f64().map(percent).unwrap_or_default(),
            (_, Form::Amount(_)) => value.as_u64().map(number::grouped).unwrap_or_default(),
            _ => value.as_f64().map(|number| number.to_string()).unwrap_or_default(),
        }
    }
}

/// A value with its key, unless it speaks for itself.
pub fn phrase(key: &str, value: &Value) -> Option<String> {
    let text = find(key)?.text(value);
    Some(if value.is_string() { text } else { format!("{} {text}", key.replace('_', " ")) })
}
