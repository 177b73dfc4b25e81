//! A template that picks the CRPs out of any line.

use std::{fmt, str::FromStr};

use memchr::memmem;

use super::{fields, lines::Line};
use crate::Base;

/// What a CRP looks like in a log, such as `{} -> {challenge},{response}`.
///
/// | Part | Matches |
/// |---|---|
/// | `{challenge}`, `{response}` | The value, in any notation that a column may have; `_` in it is dropped |
/// | `{challenges}`, `{responses}` | A list of all of them, which may run over many lines |
/// | `{}` | Anything, which is ignored |
/// | `\n` | The end of a line, for a CRP that takes several |
/// | A space | Any spaces or tabs |
/// | Other text | Itself; `{{` and `}}` are braces |
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Template {
    text: String,
    pub(super) lines: Vec<Vec<Part>>,
    /// Whether its values are lists, so that it is matched once, against the whole file.
    pub(super) has_lists: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Part {
    Text(Vec<u8>),
    Anything,
    /// 0 is the challenge, and 1 the response.
    Value(usize),
}

impl FromStr for Template {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let holes = ["{challenge}", "{response}", "{challenges}", "{responses}"];
        let has_lists = holes[2..].iter().any(|hole| text.contains(hole));
        let spaced = text.replace("\\t", " ").replace("\\n", "\n").replace('\n', if has_lists { " " } else { "\n" });
        let mut lines = Vec::new();
        for line in spaced.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")) {
            let (mut parts, mut rest) = (Vec::new(), line.as_bytes());
            while let Some(&first) = rest.first() {
                let hole = holes.iter().position(|hole| rest.starts_with(hole.as_bytes()));
                let (part, length) = match (hole, rest) {
                    (Some(hole), _) if (hole >= 2) == has_lists => (Part::Value(hole % 2), holes[hole].len()),
                    (_, [b'{', b'}', ..]) => (Part::Anything, 2),
                    (_, [b'{', b'{', ..] | [b'}', b'}', ..]) => (Part::Text(vec![first]), 2),
                    (_, [b'{', ..]) => {
                        return Err("write {challenge} and {response}, or {challenges} and {responses}, or {}".into());
                    }
                    _ => (Part::Text(vec![first]), 1),
                };
                match (parts.last_mut(), part) {
                    (Some(Part::Text(text)), Part::Text(more)) => text.extend(more),
                    (Some(Part::Anything | Part::Value(_)), Part::Anything | Part::Value(_)) => {
                        return Err("put some text between two placeholders".into());
                    }
                    (_, part) => parts.push(part),
                }
                rest = &rest[length..];
            }
            lines.extend((!parts.is_empty()).then_some(parts));
        }
        let template = Self { text: text.into(), lines, has_lists };
        if template.halves() == [false; 2] {
            Err("a template needs {challenge} or {response}".into())
        } else {
            Ok(template)
        }
    }
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Template {
    /// Whether it has a challenge, and whether it has a response.
    pub(super) fn halves(&self) -> [bool; 2] {
        [0, 1].map(|half| self.lines.iter().flatten().any(|part| *part == Part::Value(half)))
    }
}

/// A line with one space for each run of spaces and tabs.
pub(super) fn spaced(line: &[u8]) -> Vec<u8> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(&b' ')
}

/// Adds what a [`spaced`] line has for each half to `values`, and tells whether it matched. A placeholder ends where
/// the text after it first occurs.
pub(super) fn capture(parts: &[Part], mut line: &[u8], values: &mut [Vec<u8>; 2]) -> bool {
    for (index, part) in parts.iter().enumerate() {
        let length = match (part, parts.get(index + 1)) {
            (Part::Text(text), _) => line.starts_with(text).then_some(text.len()),
            (_, Some(Part::Text(next))) => memmem::find(line, next),
            _ => Some(line.len()),
        };
        let Some((taken, rest)) = length.map(|length| line.split_at(length)) else { return false };
        if let Part::Value(half) = part {
            values[*half].extend(taken.iter().filter(|&&byte| byte != b'_'));
        }
        line = rest;
    }
    line.is_empty()
}

/// A template that fits most of some lines, for the message about a file that cannot be read without one.
pub(super) fn suggest(lines: &[Line]) -> Option<Template> {
    let lines: Vec<_> = lines.iter().map(|(_, line)| String::from_utf8_lossy(&spaced(line)).into_owned()).collect();
    let middle = (lines.len() / 2..lines.len()).find(|&at| words(&lines[at]).any(is_challenge))?;
    let mut text = generalise(&lines[middle], false);
    if !text.contains("{response}") {
        text = format!("{text}\\n{}", generalise(lines.get(middle + 1)?, true));
    }
    let template = text.parse::<Template>().ok().filter(|template| template.halves() == [true; 2])?;
    let matches = |window: &&[String]| {
        window.iter().zip(&template.lines).all(|(line, parts)| capture(parts, line.as_bytes(), &mut Default::default()))
    };
    let matched = lines.windows(template.lines.len()).filter(matches).count() * template.lines.len();
    (2 * matched > lines.len()).then_some(template)
}

/// For a file of two assignments, as in `C = ['01', ..]` and `R = 0110..`, given its first and last line.
pub(super) fn suggest_lists(first: &[u8], last: &[u8]) -> Option<Template> {
    let opening = |line: &[u8]| {
        let (name, value) = str::from_utf8(line).ok()?.split_once('=')?;
        let space = if value.starts_with(' ') { " " } else { "" };
        name.trim().chars().all(|c| c.is_alphanumeric() || c == '_').then(|| format!("{name}={space}"))
    };
    format!("{}{{challenges}} {}{{responses}}", opening(first)?, opening(last)?).parse().ok()
}

/// Whether most lines have a long number with underscores in it, as Verilog allows.
pub(super) fn has_split_numbers(lines: &[Line]) -> bool {
    let has_one = |(_, line): &&Line| {
        words(&String::from_utf8_lossy(line)).any(|word| word.contains(&b'_') && is_challenge(word))
    };
    2 * lines.iter().filter(has_one).count() > lines.len()
}

/// A line in pieces, each of which is a word or what stands between two.
fn words(line: &str) -> impl Iterator<Item = &[u8]> {
    let is_inner = |byte: &u8| byte.is_ascii_alphanumeric() || b"_'".contains(byte);
    line.as_bytes().chunk_by(move |a, b| is_inner(a) == is_inner(b))
}

fn is_challenge(word: &[u8]) -> bool {
    let digits: Vec<_> = word.iter().copied().filter(|&byte| byte != b'_').collect();
    digits.len() >= 8 && [Base::Hex, Base::Binary].iter().any(|&base| fields::is_number(&digits, base))
}

/// The template of one line: its longest number is the challenge, and the next number the response.
fn generalise(line: &str, has_challenge: bool) -> String {
    let words: Vec<_> = words(line).collect();
    let longest = (0..words.len()).filter(|&at| is_challenge(words[at])).max_by_key(|&at| words[at].len());
    let challenge = longest.filter(|_| !has_challenge);
    let is_number = |at: &usize| words[*at].iter().any(u8::is_ascii_digit) && fields::is_single(words[*at]);
    let response = match challenge {
        Some(challenge) => (challenge + 1..words.len()).find(is_number),
        None => (0..words.len()).rfind(is_number),
    };
    let piece = |(at, word): (usize, &&[u8])| match Some(at) {
        at if at == challenge => "{challenge}".into(),
        at if at == response => "{response}".into(),
        _ if word.iter().any(u8::is_ascii_digit) => "{}".into(),
        _ => String::from_utf8_lossy(word).replace('{', "{{").replace('}', "}}"),
    };
    let mut text: String = words.iter().enumerate().map(piece).collect();
    // A date or a time is one thing.
    while let Some(mark) = [":", ".", "-", "/"].iter().find(|mark| text.contains(&format!("{{}}{mark}{{}}"))) {
        text = text.replace(&format!("{{}}{mark}{{}}"), "{}");
    }
    text
}
