//! Errors as exceptions, with hints that name Python's keywords.

use std::io::{self, ErrorKind};

use pufkit::{
    Cause, attacks, audits, core,
    io::{Remedy, Setting},
    save,
};
use pyo3::{create_exception, exceptions::PyValueError, prelude::*};

create_exception!(pufkit, Error, PyValueError, "Data or a setting that pufkit refuses. The message names the cause.");

/// An error of any of the crates, or an exception that passes through.
pub struct Failure(Box<dyn std::error::Error + Send + Sync>);

pub type Result<T> = std::result::Result<T, Failure>;

impl<E: std::error::Error + Send + Sync + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(Box::new(error))
    }
}

/// A refusal in Python's own terms.
pub fn refusal(message: impl Into<String>) -> Failure {
    Error::new_err(message.into()).into()
}

impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> Self {
        let error = match error.downcast::<PyErr>() {
            Ok(exception) => return *exception,
            Err(error) => error,
        };
        let mut message = error.to_string();
        let mut hints: Vec<String> = pufkit::remedies(&*error).iter().map(in_words).collect();
        hints.extend(pufkit::causes(&*error).find_map(advice).map(String::from));
        for hint in hints {
            message.push_str(&format!("\nHint: {hint}"));
        }
        match pufkit::causes(&*error).find_map(system_kind) {
            Some(kind) => io::Error::new(kind, message).into(),
            None => Error::new_err(message),
        }
    }
}

/// The kind of an error for which Python has an exception of its own, such as `FileNotFoundError`.
fn system_kind(cause: Cause<'_>) -> Option<ErrorKind> {
    match (cause.downcast_ref(), cause.downcast_ref()) {
        (Some(save::Problem::Kept(_)), _) => Some(ErrorKind::AlreadyExists),
        (Some(save::Problem::NoFolder(_)), _) => Some(ErrorKind::NotFound),
        (_, Some(core::Error::OutOfMemory { .. })) => Some(ErrorKind::OutOfMemory),
        _ => cause.downcast_ref().map(io::Error::kind),
    }
}

/// The hint for an error that has just one.
fn advice(cause: Cause<'_>) -> Option<&'static str> {
    macro_rules! advise {
        ($($error:pat => $hint:expr,)*) => {
            $(if let Some($error) = cause.downcast_ref() {
                return Some($hint);
            })*
        };
    }
    advise! {
        save::Problem::Kept(_) => "choose another name, or pass force=True to replace it",
        core::Error::NotReal => "if they are whole numbers, pass real=True",
        core::Error::SeveralBits(_) => "pass bit=N",
        attacks::Error::NeedsReals => "if they are whole numbers, pass real=True",
        attacks::Error::NoDesign(_) => "pass design=...",
        audits::Error::RealValues(_) => "use measure() and attack(), or make bits of them with a threshold",
        pufkit::Error::MergedReals => "leave out merge_repeats, or take their means with majority=True",
    }
    None
}

/// A remedy such as "if each row is a reading, pass rows='readings'".
fn in_words(remedy: &Remedy) -> String {
    let premise = remedy.premise.as_ref().map_or(String::new(), |premise| format!("if {premise}, "));
    let given: Vec<_> = remedy.give.iter().map(|(setting, value)| argument(*setting, value.as_deref())).collect();
    let pass = (!given.is_empty()).then(|| format!("pass {}", given.join(", ")));
    let leave_out = remedy.leave_out.map(|setting| format!("leave out {}", keyword(setting).0));
    premise + &leave_out.into_iter().chain(pass).collect::<Vec<_>>().join(" and ")
}

/// A keyword argument as it is typed. A value may come from a file, so text is quoted.
fn argument(setting: Setting, value: Option<&str>) -> String {
    let (name, placeholder) = keyword(setting);
    match (placeholder, value) {
        (_, None) => format!("{name}={placeholder}"),
        ("True", Some(value)) => format!("{name}={}", if value == "false" { "False" } else { "True" }),
        ("N", Some(value)) if value.parse::<f64>().is_ok() => format!("{name}={value}"),
        (_, Some(value)) => format!("{name}={}", serde_json::Value::from(value)),
    }
}

/// The keyword of a setting, and what stands for its value.
fn keyword(setting: Setting) -> (&'static str, &'static str) {
    match setting {
        Setting::Stages => ("stages", "N"),
        Setting::ResponseBits => ("response_bits", "N"),
        Setting::ResponsesFile => ("responses_file", "..."),
        Setting::ChallengesFile => ("challenges_file", "..."),
        Setting::RowChallenges => ("row_challenges", "True"),
        Setting::GrayChallenges => ("gray_challenges", "True"),
        Setting::ResponsesOnly => ("responses_only", "True"),
        Setting::ChallengeColumns => ("challenge_columns", "..."),
        Setting::ResponseColumns => ("response_columns", "..."),
        Setting::ChallengeBase => ("challenge_base", "..."),
        Setting::ResponseBase => ("response_base", "..."),
        Setting::Separator => ("separator", "..."),
        Setting::SkipLines => ("skip_lines", "N"),
        Setting::ChallengeArray => ("challenge_array", "..."),
        Setting::ResponseArray => ("response_array", "..."),
        Setting::Part => ("part", "..."),
        Setting::Transpose => ("transpose", "True"),
        Setting::PlusIsOne => ("plus_is_one", "True"),
        Setting::ParityFeatures => ("parity_features", "True"),
        Setting::ColumnsAsRepeats => ("columns_as_repeats", "True"),
        Setting::Real => ("real", "True"),
        Setting::MeanOf => ("mean_of", "N"),
        Setting::Recover => ("recover", "True"),
        Setting::Template => ("line", "..."),
        Setting::Raw => ("raw", "True"),
        Setting::Dump => ("dump", "True"),
        Setting::Bit => ("bit", "N"),
        Setting::Majority => ("majority", "True"),
        Setting::DeviceColumn => ("device_column", "..."),
        Setting::ConditionColumn => ("condition_column", "..."),
        Setting::ColumnsAsDevices => ("columns_as_devices", "True"),
        Setting::Pattern => ("pattern", "..."),
        Setting::Rows => ("rows", "..."),
        Setting::Pairs => ("pairs", "..."),
        Setting::Threshold => ("one_above", "N"),
        Setting::ReferenceCondition => ("reference_condition", "..."),

        Setting::Device => ("device", "..."),
        _ => ("a keyword that pufkit.options lists", "..."),
    }
}
