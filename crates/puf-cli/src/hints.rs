//! The `Hint:` lines under an error. Libraries say what would help as a type, and only here does that become a flag.

use clap::{Command, CommandFactory};
use heck::ToKebabCase;
use puf_io::{Problem, Remedy, Setting};
use pufkit::Cause;

/// What a command can be told about the files that it reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    /// Their layout, their grouping and the reference condition.
    WholeCampaign,
    /// Their layout, their grouping, and the device and the condition to take.
    PartOfCampaign,
    /// The same, and it needs challenges.
    PartWithChallenges,
    /// The layout of one file with challenges.
    Layout,
    /// None of these, but it reads what `puf convert` writes.
    ConvertedFiles,
    /// None of these.
    Nothing,
}

/// The hints for an error and its causes.
pub fn of(error: &anyhow::Error, takes: Takes) -> Vec<String> {
    let causes = || pufkit::causes(error.as_ref());
    let is_ambiguous = |cause: Cause<'_>| cause.downcast_ref().is_some_and(Problem::is_ambiguous);
    if let Some(advice) = causes().find_map(advice) {
        vec![advice.into()]
    } else if takes == Takes::Nothing && causes().any(is_ambiguous) {
        vec!["this command cannot be told a file's layout; write a line of 0s and 1s for each challenge".into()]
    } else {
        pufkit::remedies(error.as_ref()).iter().filter_map(|remedy| words(remedy, takes)).collect()
    }
}

/// The hint for an error that has just one.
fn advice(error: Cause<'_>) -> Option<&'static str> {
    macro_rules! advise {
        ($($cause:pat => $hint:expr,)*) => {
            $(if let Some($cause) = error.downcast_ref() {
                return Some($hint);
            })*
        };
    }
    advise! {
        puf_save::Problem::Kept(_) => "choose another name, or give --force to replace it",
        puf_core::Error::NotBits => "`puf convert --threshold` makes bits of them",
        puf_core::Error::NotReal => "if they are whole numbers, give --real",
        puf_core::Error::SeveralBits(_) => "give --bit N",
        puf_attacks::Error::NeedsReals => "if they are whole numbers, give --real",
        puf_attacks::Error::NoDesign(_) => "give --design DESIGN",
        puf_audit::Error::RealValues(_) => "use `puf metrics` and `puf attack`, or make bits with `puf convert --threshold`",
        pufkit::Error::SeveralModels(_) => "give --bit N",
        pufkit::Error::MergedReals => "leave out --merge-repeats, or take their means with --majority",
        fpga_link::Error::Link { .. } => "the options are --port, --baud and --protocol, and for raw --stages and --response-bits",
        fpga_link::Error::NeedsVivado(_) => "`puf fpga verilog` with the same --board writes the design with a script for Vivado",
        fpga_link::Error::NoChains(_) => "capture without --final-only",
        fpga_link::Error::ChainsAsHex(_) => "or leave out the chains with --final-only",
    }
    None
}

/// A remedy in words, such as "if each row is a reading, give --rows readings". Where the command has no such option, it
/// names one that has.
fn words(remedy: &Remedy, takes: Takes) -> Option<String> {
    use Setting::*;
    const WITHOUT_CHALLENGES: [Setting; 2] = [Rows, ResponsesOnly];
    const GROUPING: [Setting; 7] =
        [DeviceColumn, ConditionColumn, Pattern, Pairs, Threshold, Device, ReferenceCondition];
    let gives = |settings: &[Setting]| settings.iter().any(|&setting| remedy.gives(setting));
    let verb = match takes {
        Takes::WholeCampaign | Takes::PartOfCampaign => "give",
        _ if gives(&WITHOUT_CHALLENGES) => "use `puf metrics` with",
        Takes::Nothing => return None,
        Takes::ConvertedFiles => "first use `puf convert` with",
        Takes::Layout if gives(&GROUPING) => "first use `puf convert` with",
        Takes::PartWithChallenges | Takes::Layout => "give",
    };
    let premise = remedy.premise.as_ref().map_or(String::new(), |premise| format!("if {premise}, "));
    let given: Vec<_> = remedy.give.iter().map(|(setting, value)| option(*setting, value.as_deref(), takes)).collect();
    let give = (!given.is_empty()).then(|| format!("{verb} {}", given.join(" ")));
    let leave_out = remedy.leave_out.map(|setting| format!("leave out --{}", long(setting, takes)));
    Some(premise + &leave_out.into_iter().chain(give).collect::<Vec<_>>().join(" and "))
}

/// An option as it is typed. A value may come from a file, so it is quoted for the shell.
fn option(setting: Setting, value: Option<&str>, takes: Takes) -> String {
    let long = long(setting, takes);
    let is_plain = |value: &str| value.chars().all(|c| c.is_ascii_alphanumeric() || "._,-".contains(c));
    let joint =
        if setting == Setting::ParityFeatures || value.is_some_and(|value| value.starts_with('-')) { '=' } else { ' ' };
    match value.map(|value| value.replace(char::is_control, " ")) {
        Some(value) if is_plain(&value) => format!("--{long}{joint}{value}"),
        Some(value) => format!("--{long}{joint}'{}'", value.replace('\'', r"'\''")),
        None => format!("--{long} {}", placeholder(&long).unwrap_or_default()).trim_end().into(),
    }
}

/// The long name of a setting's option, which is the setting's own but for a few.
fn long(setting: Setting, takes: Takes) -> String {
    match setting {
        Setting::ResponsesFile => "responses".into(),
        Setting::ChallengesFile => "challenges".into(),
        Setting::Template => "line".into(),
        Setting::Threshold => "one-above".into(),
        Setting::ReferenceCondition if takes != Takes::WholeCampaign => "condition".into(),
        _ => format!("{setting:?}").to_kebab_case(),
    }
}

/// What stands for an option's value in the help, if it needs one. These two commands have every such option.
fn placeholder(long: &str) -> Option<String> {
    let mut puf = crate::Cli::command();
    puf.build();
    let commands = ["convert", "metrics"].into_iter().filter_map(|name| puf.find_subcommand(name));
    let option = commands.flat_map(Command::get_arguments).find(|option| option.get_long() == Some(long))?;
    Some(option.get_value_names()?.first()?.to_string()).filter(|_| option.get_num_args() == Some(1.into()))
}
