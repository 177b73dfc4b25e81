//! An option works or is refused. It is never ignored.

use crate::{
    Base, Encoding, Flat, Format, Layout, Origin, Problem, ReadOptions, Remedy, Result, Role, Setting, Values,
};

/// Refuses the first option that had no bearing on a file that was read as `layout` says.
pub(crate) fn check(options: &ReadOptions, layout: &Layout) -> Result<(), Problem> {
    let of_responses = layout.responses.as_deref().unwrap_or(layout);
    let either = |test: fn(&Layout) -> bool| test(layout) || test(of_responses);
    let has_challenges = layout.challenges != Origin::Unknown;
    let stores_challenges = matches!(layout.challenges, Origin::Stored | Origin::ParityFeatures);
    let is_text = either(|layout| matches!(layout.format, Format::Csv | Format::Hex | Format::Xlsx));
    let has_arrays = |layout: &Layout| matches!(layout.format, Format::Npz | Format::Mat | Format::Hdf5);
    let is_dump = options.flat == Some(Flat::Dump) && is_text;
    let unused = [
        (Setting::Stages, options.stages.is_some() && !has_challenges, "no challenges of the given length"),
        (Setting::ParityFeatures, options.parity_features == Some(true) && !has_challenges, "no parity features"),
        (
            Setting::ChallengeColumns,
            options.challenge_columns.is_some() && !(stores_challenges && layout.table.is_some()),
            "no columns of challenges to choose from",
        ),
        (
            Setting::ResponseColumns,
            options.response_columns.is_some() && of_responses.table.is_none(),
            "no columns of responses to choose from",
        ),
        (
            Setting::ChallengeBase,
            options.challenge_base.is_some_and(|base| !(stores_challenges && has_base(layout, Role::Challenge, base))),
            "no challenges that are written in the given base",
        ),
        (
            Setting::ResponseBase,
            options.response_base.is_some_and(|base| !is_dump && !has_base(of_responses, Role::Response, base)),
            "no responses that are written in the given base",
        ),
        (Setting::Separator, options.separator.is_some() && (!is_text || is_dump), "no columns of text to separate"),
        (Setting::SkipLines, options.skip_lines > 0 && !is_text, "no lines to skip"),
        (Setting::Template, options.template.is_some() && !either(|l| l.facts.used_template), "no lines to match"),
        (
            Setting::ChallengeArray,
            options.challenge_array.is_some() && !(stores_challenges && has_arrays(layout)),
            "no named array of challenges",
        ),
        (
            Setting::ResponseArray,
            options.response_array.is_some() && !has_arrays(of_responses),
            "no named array of responses",
        ),
        (Setting::Part, options.part.is_some() && !either(|layout| layout.facts.has_parts), "no sheets or members"),
        (
            Setting::Transpose,
            options.transpose && !either(|layout| layout.facts.is_transposed),
            "no array with a column for each CRP",
        ),
        (
            Setting::PlusIsOne,
            options.plus_is_one
                && !either(|layout| [layout.challenge_values, layout.response_values].contains(&Values::MinusPlus)),
            "no values of +1 and -1",
        ),
        (
            Setting::Recover,
            options.recover && (is_dump || !is_text && !either(|layout| layout.format == Format::Packed)),
            "no rows or chunks that could be recovered one by one",
        ),
        (Setting::Dump, options.flat == Some(Flat::Dump) && has_challenges, "challenges, unlike a dump"),
    ];
    match unused.into_iter().find(|(_, is_unused, _)| *is_unused) {
        Some((setting, _, lack)) => {
            let cause = format!("an option cannot apply: read as a {}, the file has {lack}", layout.format);
            Err(Problem::Invalid(cause).with([Remedy::leave_out(setting)]))
        }
        None => Ok(()),
    }
}

/// Whether the half with this `role` is written in `base`. Single bits count as binary.
fn has_base(layout: &Layout, role: Role, base: Base) -> bool {
    let Some(table) = &layout.table else { return base == Base::Binary };
    let mut columns = table.columns.iter().filter(|column| column.role == role || matches!(column.role, Role::Both(_)));
    columns.any(|column| match column.encoding {
        Encoding::Number(number) => number.base == base,
        Encoding::Real { .. } => base == Base::Decimal,
        _ => base == Base::Binary,
    })
}
