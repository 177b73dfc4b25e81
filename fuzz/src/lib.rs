//! What the targets for CRP files share.

use puf_io::{Base, Flat, OtherHalf, ReadOptions};

/// Options picked by an input's length, so that any sample file is a seed as it is. Half of all lengths give none.
pub fn options(input: &[u8]) -> ReadOptions {
    let mut options = ReadOptions::default();
    match input.len() % 44 {
        1 => options.stages = Some(3),
        3 => options.stages = Some(64),
        5 => options.response_bits = Some(4),
        7 => options.other_half = Some(OtherHalf::RowNumber),
        9 => (options.other_half, options.stages) = (Some(OtherHalf::GrayCode), Some(2)),
        11 => options.challenge_columns = "2-3".parse().ok(),
        13 => options.response_columns = "1".parse().ok(),
        15 => (options.challenge_base, options.response_base) = (Some(Base::Decimal), Some(Base::Hex)),
        17 => (options.challenge_base, options.stages) = (Some(Base::Hex), Some(10)),
        19 => (options.separator, options.skip_lines) = (Some(b' '), 1),
        21 => options.transpose = true,
        23 => options.parity_features = Some(true),
        25 => (options.columns_as_repeats, options.plus_is_one) = (true, true),
        27 => options.recover = true,
        29 => options.real = true,
        31 => options.challenge_array = Some("a".into()),
        33 => options.template = "{} {challenge},{response}".parse().ok(),
        35 => options.template = "C{challenge}\\nR{response}".parse().ok(),
        37 => options.template = "{challenges};{responses}".parse().ok(),
        39 => options.flat = Some(Flat::Dump),
        41 => (options.flat, options.grouped) = (Some(Flat::Rows), true),
        43 => options.mean_of = Some(3),
        _ => {}
    }
    options
}
