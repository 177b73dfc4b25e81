//! How a column's values are written, judged from a sample of them.

use std::{cmp::Reverse, collections::BTreeMap};

use puf_core::MAX_RESPONSE_BITS;

use super::{Encoding, Number, fields, real};
use crate::{Base, Problem, Remedy, Setting, error::excerpt};

/// With fewer values, the largest says little about the width of a number.
const MIN_VALUES: usize = 16;
/// Hex has no letter in so many digits once in 80,000 times.
const MIN_DECIMAL_DIGITS: usize = 24;
/// Longer numbers are not looked into, which would take quadratic time.
pub(super) const MAX_DIGITS: usize = MAX_RESPONSE_BITS + 16;

/// What the caller knows about one half of the CRPs.
#[derive(Clone, Copy, Default)]
pub(super) struct Known {
    pub base: Option<Base>,
    /// The width that an option gives.
    pub bits: Option<usize>,
    /// The width that a model takes, which counts only if the values do not speak against it.
    pub expected: Option<usize>,
    pub is_response: bool,
    /// Whether this is the one response column, beside a challenge.
    pub follows_challenge: bool,
}

pub(super) struct Notation {
    pub encoding: Encoding,
    /// Why the encoding is a mere guess.
    pub doubt: Option<Problem>,
    /// Whether the numbers count up, so that only the end of the file shows their width.
    pub rises: bool,
}

impl From<Encoding> for Notation {
    fn from(encoding: Encoding) -> Self {
        Self { encoding, doubt: None, rises: false }
    }
}

/// Of items that are equally common, the one that came first.
fn commonest(items: impl Iterator<Item = usize>) -> usize {
    let mut counts = BTreeMap::new();
    for (index, item) in items.enumerate() {
        counts.entry(item).or_insert((0, Reverse(index))).0 += 1;
    }
    counts.into_iter().max_by_key(|&(_, rank)| rank).map_or(0, |(item, _)| item)
}

fn most(values: &[&[u8]], test: impl Fn(&[u8]) -> bool) -> bool {
    2 * values.iter().filter(|value| test(value)).count() > values.len()
}

/// Whether the values are numbers that never fall, and are not all the same.
pub(super) fn rises(column: &[&[u8]]) -> bool {
    let numbers: Option<Vec<_>> = column.iter().map(|field| fields::float(field)).collect();
    numbers.is_some_and(|numbers| numbers.is_sorted() && numbers.first() < numbers.last())
}

pub(super) fn of(column: &[&[u8]], known: Known) -> Notation {
    let is_bit = |field: &[u8]| fields::bit(field).is_some();
    if known.base.is_none_or(|base| base == Base::Binary) && most(column, is_bit) {
        return Encoding::Bit.into();
    }
    let flags: Option<Vec<_>> = column.iter().map(|field| fields::flag(field)).collect();
    // A dump that starts with erased memory looks the same, so there must be a challenge.
    if known.follows_challenge
        && known.bits.is_none_or(|bits| bits == 1)
        && known.base.is_none()
        && flags.is_some_and(|flags| flags.contains(&true) && flags.contains(&false))
    {
        return Encoding::Flag.into();
    }
    let groups = commonest(column.iter().map(|field| fields::groups(field).count()));
    if groups > 1 && most(column, |field| fields::groups(field).all(is_bit)) {
        return Encoding::BitList(groups).into();
    }
    // A second byte is often above 99, which the digits after a decimal comma, as in `-12,5`, then never are.
    let has_few_decimals = |field: &&[u8]| field.len() <= 3 || field[field.len() - 3..].contains(&b',');
    if groups == 2
        && known.is_response
        && known.base.is_none()
        && column.iter().all(|field| real::parse(field, true).is_some() && has_few_decimals(field))
    {
        return Encoding::Text.into();
    }
    let values: Vec<_> = column.iter().flat_map(|field| fields::groups(field)).collect();
    let are = |base| most(&values, |value| fields::is_number(value, base));
    let lettered = |value: &&&[u8]| fields::is_number(value, Base::Hex) && !value.iter().all(u8::is_ascii_digit);
    let base = match known.base {
        Some(base) => base,
        None if are(Base::Binary) => Base::Binary,
        None if are(Base::Hex) && 8 * values.iter().filter(lettered).count() >= values.len() => Base::Hex,
        None if are(Base::Decimal) => Base::Decimal,
        None => return Encoding::Text.into(),
    };
    let values: Vec<_> = values.into_iter().filter(|value| fields::is_number(value, base)).collect();
    if values.is_empty() {
        return Encoding::Text.into();
    }
    let known = if groups > 1 { Known { bits: None, expected: None, ..known } } else { known };
    let number = Number { base, groups, bits: 0, digits: None, signed: false };
    if base == Base::Decimal {
        decimal(&values, number, known)
    } else {
        Encoding::Number(digits(&values, number, known)).into()
    }
}

pub(super) fn has_leading_zero(value: &[u8], base: Base) -> bool {
    matches!(fields::digits(value, base), [b'0', b'0'..=b'z', ..])
}

/// The width of bit strings or hex. A value of another length is damage, unless leading zeros are plainly left out.
fn digits(values: &[&[u8]], number: Number, known: Known) -> Number {
    let (base, each) = (number.base, if number.base == Base::Hex { 4 } else { 1 });
    let lengths = || values.iter().map(|value| fields::digits(value, base).len());
    let longest = lengths().max().unwrap_or(0);
    let shorter = lengths().filter(|&length| length < longest).count();
    let is_prefixed = most(values, |value| fields::digits(value, base).len() < value.len());
    let is_usual = 4 * shorter <= 3 * values.len() && shorter > 1 && (base == Base::Hex || 5 * shorter >= values.len());
    let is_few = is_prefixed && 2 * shorter <= values.len();
    // Told that responses are hex, nothing speaks for padding until a leading zero does.
    let may_shorten = known.is_response && known.base == Some(Base::Hex) && longest <= 16;
    let unpadded = (shorter > 0 || may_shorten)
        && !values.iter().any(|value| has_leading_zero(value, base))
        && (is_usual || is_few || known.bits.is_some() || known.base.is_some());
    let length = if unpadded { longest } else { commonest(lengths()) };
    let natural = each * length;
    let is_credible = |&bits: &usize| bits.div_ceil(each) == length || unpadded && values.len() < MIN_VALUES;
    // A C program prints a single response bit as `01`, `0x01` or `0x00000001`.
    let is_flag = |value: &&[u8]| matches!(fields::digits(value, base), [zeros @ .., b'0' | b'1'] if zeros.iter().all(|&digit| digit == b'0'));
    let is_padded_bit = known.follows_challenge
        && known.base.is_none()
        && !is_prefixed
        && (length == 2 || values.iter().any(|value| value.ends_with(b"1")));
    let flags =
        known.is_response && (base == Base::Hex || is_padded_bit) && number.groups == 1 && values.iter().all(is_flag);
    let given = known.bits.filter(|&bits| unpadded || bits <= natural).or(known.expected.filter(is_credible));
    Number { bits: given.unwrap_or(if flags { 1 } else { natural }), digits: (!unpadded).then_some(length), ..number }
}

fn decimal(values: &[&[u8]], number: Number, known: Known) -> Notation {
    let mut words = Vec::new();
    let length = |value: &&[u8]| {
        fields::magnitude(&value[..value.len().min(MAX_DIGITS)], Base::Decimal, &mut words);
        fields::bit_length(&words)
    };
    let lengths: Vec<_> = values.iter().map(length).collect();
    let longest = lengths.iter().copied().max().unwrap_or(0).max(1);
    let signed = values.iter().any(|value| value[0] == b'-');
    let natural = if signed { (longest + 1).next_multiple_of(8) } else { longest };
    let given =
        known.bits.or(known.expected.filter(|&bits| bits == natural || values.len() < MIN_VALUES || rises(values)));
    let rises = number.groups == 1
        && given.is_none()
        && !known.is_response
        && !signed
        && values.len() >= MIN_VALUES
        && rises(values);
    // Half of all random numbers have their top bit set.
    let is_full = 8 * lengths.iter().filter(|&&length| length == longest).count() >= values.len();
    let is_many = values.len() >= MIN_VALUES && !known.is_response;
    // A series of anything but bytes may be one number with its thousands set apart.
    let is_clear = is_full && if number.groups > 1 { natural == 8 } else { natural % 8 == 0 || is_many };
    let may_be_hex = !signed
        && (values.iter().map(|value| value.len()).sum::<usize>() < MIN_DECIMAL_DIGITS
            || values.iter().any(|value| has_leading_zero(value, Base::Decimal)));
    let example = excerpt(values.iter().max_by_key(|value| value.len()).unwrap_or(&values[0]));
    let lacks_width = given.is_none() && !is_clear && !rises;
    let doubt = (may_be_hex && known.base.is_none() || lacks_width).then(|| {
        let [base, width] = match known.is_response {
            true => [Setting::ResponseBase, Setting::ResponseBits],
            false => [Setting::ChallengeBase, Setting::Stages],
        };
        let half = if known.is_response { "response" } else { "challenge" };
        let decimal = Remedy::give(base).value("decimal");
        let mut remedies = vec![match lacks_width {
            true => decimal.and(width).when(format!("they are decimal, and a {half} has N bits")),
            false => decimal.when("they are decimal"),
        }];
        if !signed && known.base.is_none() {
            remedies.insert(0, Remedy::give(base).value("hex").when("they are hex"));
        }
        if known.is_response {
            remedies.push(Remedy::give(Setting::Real).when("they are real values"));
        }
        let kinds = if may_be_hex { "may be decimal or hex" } else { "do not show their width" };
        Problem::Ambiguous(format!("values such as `{example}` are not bits, and {kinds}")).with(remedies)
    });
    let bits = given.unwrap_or(if rises { natural.next_multiple_of(64) } else { natural });
    Notation { encoding: Encoding::Number(Number { bits, signed, ..number }), doubt, rises }
}
