//! The `Hint:` lines under an error. Libraries say what would help as a type, and only here does that become a flag.

use std::error::Error;

use puf_io::{Remedy, Setting};
use puf_save::Problem;

/// The hints for an error and its causes.
pub fn of(error: &anyhow::Error) -> Vec<String> {
    error.chain().map(hints).find(|hints| !hints.is_empty()).unwrap_or_default()
}

fn hints(error: &(dyn Error + 'static)) -> Vec<String> {
    if let Some(Problem::Kept(_)) = save_problem(error) {
        return vec!["choose another name, or give --force to replace it".into()];
    }
    remedies(error).iter().map(words).collect()
}

/// Why a file was not saved, through whichever library tried to save it.
fn save_problem<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a Problem> {
    if let Some(puf_io::Error { problem: puf_io::Problem::Save(problem), .. }) = error.downcast_ref() {
        return Some(problem);
    }
    let cause: &puf_save::Error = if let Some(puf_report::Error::Save(cause)) = error.downcast_ref() {
        cause
    } else if let Some(puf_study::Error::Save(cause)) = error.downcast_ref() {
        cause
    } else if let Some(nn_sbox::Error::Save(cause)) = error.downcast_ref() {
        cause
    } else if let Some(fpga_link::Error::Save(cause)) = error.downcast_ref() {
        cause
    } else if let Some(fpga_link::Error::Crps(cause)) = error.downcast_ref() {
        return save_problem(cause);
    } else {
        error.downcast_ref()?
    };
    Some(&cause.problem)
}

/// A transparent wrapper hides the error inside it from the chain of causes, so each is unwrapped here.
fn remedies(error: &(dyn Error + 'static)) -> Vec<Remedy> {
    if let Some(error) = error.downcast_ref::<puf_campaign::Error>() {
        return error.remedies();
    } else if let Some(puf_metrics::Error::OneColumn) = error.downcast_ref() {
        return vec![
            Remedy::give(Setting::ResponsesOnly).when("every column is a device"),
            Remedy::give(Setting::Stages).when("each row starts with a challenge of N bits"),
        ];
    }
    let file = match (error.downcast_ref(), error.downcast_ref(), error.downcast_ref()) {
        (Some(puf_audit::Error::Read(file)), ..) | (_, Some(fpga_link::Error::Crps(file)), _) => Some(file),
        // A study takes no options for reading.
        (.., file) => file,
    };
    file.map(|file: &puf_io::Error| file.problem.remedies()).unwrap_or_default()
}

/// A remedy in words, such as "if each row is a reading, give --rows readings".
pub fn words(remedy: &Remedy) -> String {
    let premise = remedy.premise.as_ref().map_or(String::new(), |premise| format!("if {premise}, "));
    let given: Vec<_> = remedy.give.iter().map(|(setting, value)| option(*setting, value.as_deref())).collect();
    let give = (!given.is_empty()).then(|| format!("give {}", given.join(" ")));
    let leave_out = remedy.leave_out.map(|setting| format!("leave out {}", flag(setting).0));
    premise + &leave_out.into_iter().chain(give).collect::<Vec<_>>().join(" and ")
}

/// An option as it is typed. A value may come from a file, so it is quoted for the shell.
fn option(setting: Setting, value: Option<&str>) -> String {
    let (flag, placeholder) = flag(setting);
    let is_plain = |value: &str| value.chars().all(|c| c.is_ascii_alphanumeric() || "._,-".contains(c));
    let joint =
        if setting == Setting::ParityFeatures || value.is_some_and(|value| value.starts_with('-')) { '=' } else { ' ' };
    match value.map(|value| value.replace(char::is_control, " ")) {
        Some(value) if is_plain(&value) => format!("{flag}{joint}{value}"),
        Some(value) => format!("{flag}{joint}'{}'", value.replace('\'', r"'\''")),
        None => format!("{flag} {placeholder}").trim_end().into(),
    }
}

/// The flag of a setting, and what stands for its value.
fn flag(setting: Setting) -> (&'static str, &'static str) {
    match setting {
        Setting::Stages => ("--stages", "N"),
        Setting::ResponseBits => ("--response-bits", "N"),
        Setting::ResponsesFile => ("--responses", "FILE"),
        Setting::ChallengesFile => ("--challenges", "FILE"),
        Setting::RowChallenges => ("--row-challenges", ""),
        Setting::ResponsesOnly => ("--responses-only", ""),
        Setting::ChallengeColumns => ("--challenge-columns", "LIST"),
        Setting::ResponseColumns => ("--response-columns", "LIST"),
        Setting::ChallengeBase => ("--challenge-base", "BASE"),
        Setting::ResponseBase => ("--response-base", "BASE"),
        Setting::Separator => ("--separator", "CHAR"),
        Setting::SkipLines => ("--skip-lines", "N"),
        Setting::ChallengeArray => ("--challenge-array", "NAME"),
        Setting::ResponseArray => ("--response-array", "NAME"),
        Setting::Part => ("--part", "NAME"),
        Setting::Transpose => ("--transpose", ""),
        Setting::PlusIsOne => ("--plus-is-one", ""),
        Setting::ParityFeatures => ("--parity-features", ""),
        Setting::ColumnsAsRepeats => ("--columns-as-repeats", ""),
        Setting::Real => ("--real", ""),
        Setting::MeanOf => ("--mean-of", "N"),
        Setting::Recover => ("--recover", ""),
        Setting::Template => ("--line", "TEMPLATE"),
        Setting::Raw => ("--raw", ""),
        Setting::Dump => ("--dump", ""),
        Setting::Bit => ("--bit", "N"),
        Setting::Majority => ("--majority", ""),
        Setting::DeviceColumn => ("--device-column", "NAME"),
        Setting::ConditionColumn => ("--condition-column", "NAME"),
        Setting::ColumnsAsDevices => ("--columns-as-devices", ""),
        Setting::Pattern => ("--pattern", "PATTERN"),
        Setting::Rows => ("--rows", "KIND"),
        Setting::Pairs => ("--pairs", "KIND"),
        Setting::Threshold => ("--one-above", "LEVEL"),
        Setting::ReferenceCondition => ("--reference-condition", "NAME"),
        Setting::IdBits => ("--id-bits", "N"),
        Setting::Device => ("--device", "NAME"),
        _ => ("an option that --help lists", ""),
    }
}
