//! A pattern for the paths of a campaign's files.

use std::{fmt, str::FromStr};

use puf_io::Factor;

use crate::names::Label;

/// Matching tries every length for every placeholder, so their number is bounded.
const MOST_PLACEHOLDERS: usize = 8;

/// Where a path names the device, the condition and the reading, such as `{device}/T{condition}/rep{reading}.csv`.
///
/// Each placeholder, and `*` or `{}`, matches as little as it can and never a `/`. One that stands twice has its two
/// values joined. Without `{device}`, all files are of one device.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pattern {
    text: String,
    parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Part {
    Character(char),
    Hole(Option<Factor>),
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let holes = [
            ("{device}", Some(Factor::Device)),
            ("{condition}", Some(Factor::Condition)),
            ("{reading}", Some(Factor::Reading)),
            ("{}", None),
            ("*", None),
        ];
        let text = text.replace('\\', "/").trim_start_matches("./").to_string();
        let (mut parts, mut rest) = (Vec::new(), &text[..]);
        while let Some(first) = rest.chars().next() {
            let (part, length) = match holes.iter().find(|(name, _)| rest.starts_with(name)) {
                Some(&(name, factor)) => (Part::Hole(factor), name.len()),
                None if first == '{' => {
                    return Err("the placeholders are {device}, {condition}, {reading} and *".into());
                }
                None => (Part::Character(first), first.len_utf8()),
            };
            if matches!((parts.last(), &part), (Some(Part::Hole(_)), Part::Hole(_))) {
                return Err("put some text between two placeholders".into());
            }
            parts.push(part);
            rest = &rest[length..];
        }
        match parts.iter().filter(|part| matches!(part, Part::Hole(_))).count() {
            1..=MOST_PLACEHOLDERS => Ok(Self { text, parts }),
            _ => Err(format!("write 1 to {MOST_PLACEHOLDERS} placeholders, as in {{device}}/rep{{reading}}.csv")),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Pattern {
    /// The folders and the file that it names.
    pub(crate) fn depth(&self) -> usize {
        self.text.split('/').count()
    }

    pub(crate) fn names(&self, factor: Factor) -> bool {
        self.parts.contains(&Part::Hole(Some(factor)))
    }

    /// The device and the condition of a path whose parts are joined by `/`, if it matches.
    pub(crate) fn label(&self, path: &str) -> Option<Label> {
        let mut values = Vec::new();
        capture(&self.parts, path, &mut values).then(|| Label::of(values))
    }
}

fn capture<'a>(parts: &[Part], path: &'a str, values: &mut Vec<(Factor, &'a str)>) -> bool {
    let (factor, later) = match parts {
        [] => return path.is_empty(),
        [Part::Character(first), later @ ..] => {
            return path.strip_prefix(*first).is_some_and(|rest| capture(later, rest, values));
        }
        [Part::Hole(factor), later @ ..] => (factor, later),
    };
    let (before, most) = (values.len(), path.find('/').unwrap_or(path.len()));
    (usize::from(factor.is_some())..=most).filter(|&length| path.is_char_boundary(length)).any(|length| {
        values.truncate(before);
        values.extend(factor.map(|factor| (factor, &path[..length])));
        capture(later, &path[length..], values)
    })
}
