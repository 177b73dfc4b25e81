//! Reading text by a [`Template`], as the table of two columns that its values spell.

use std::io::{self, Read};

use super::{
    Template, fields,
    lines::Lines,
    misfit::Misfit,
    template::{self, Part},
};
use crate::{
    Base, Problem, ReadOptions, Remedy, Result, Setting,
    error::{excerpt, refuse},
    job::{Contents, Job},
};

/// Further lines that do not match are counted.
const MOST_LISTED: usize = 5;
/// Lists are held in memory whole.
const MAX_LIST_BYTES: usize = 1 << 30;

pub(super) fn read(template: &Template, lines: &mut Lines<impl Read>, job: Job) -> Result<Contents, Problem> {
    let halves = template.halves();
    let options = ReadOptions {
        template: None,
        skip_lines: 0,
        separator: Some(b'\t'),
        challenge_columns: halves[0].then(|| "1".parse().ok()).flatten(),
        response_columns: halves[1].then(|| if halves[0] { "2" } else { "1" }.parse().ok()).flatten(),
        ..job.options.clone()
    };
    if job.options.challenge_columns.is_some()
        || job.options.response_columns.is_some()
        || job.options.separator.is_some()
    {
        refuse!(Invalid[Remedy::leave_out(Setting::Template)], "a template leaves no columns to choose or separate");
    }
    let job = Job { options: &options, ..job };
    let mut contents = if template.has_lists {
        super::read_lines(&mut &lists(template, lines)?[..], job)?
    } else {
        let mut matcher = Matcher { template, recover: options.recover, written: 1, listed: Vec::new(), unlisted: 0 };
        let mut refusal = None;
        let read = super::read_spelled(job, &mut |text| {
            matcher.spell_next(lines, text).map_err(|problem| {
                refusal = Some(problem);
                io::ErrorKind::InvalidData.into()
            })
        });
        let mut contents = match (read, refusal) {
            (_, Some(refusal)) => return Err(refusal),
            (Err(_), None) if matcher.written == 1 => refuse!(Invalid, "no line matches the template `{template}`"),
            (read, None) => read?,
        };
        contents.layout.skipped.extend(matcher.listed);
        contents.layout.skipped.extend((matcher.unlisted > 0).then(|| format!("{} more lines", matcher.unlisted)));
        contents
    };
    contents.layout.parts.push(format!("lines like `{template}`"));
    contents.layout.facts.used_template = true;
    Ok(contents)
}

struct Matcher<'a> {
    template: &'a Template,
    recover: bool,
    /// The number of the next line of the table. Each row keeps the number that it has in the file.
    written: u64,
    listed: Vec<String>,
    unlisted: u64,
}

impl Matcher<'_> {
    /// Adds the next CRP to `text`, and tells whether there was one.
    fn spell_next(&mut self, lines: &mut Lines<impl Read>, text: &mut Vec<u8>) -> Result<bool, Problem> {
        let patterns = &self.template.lines;
        let (mut values, mut matched, mut start) = ([Vec::new(), Vec::new()], 0, 0);
        while matched < patterns.len() {
            let Some((number, line)) = lines.next()? else {
                return if matched == 0 {
                    Ok(false)
                } else {
                    self.damage(start, "its CRP is not whole").map(|()| false)
                };
            };
            let line = template::spaced(line);
            if matched > 0 && template::capture(&patterns[matched], &line, &mut values) {
                matched += 1;
                continue;
            } else if matched > 0 {
                self.damage(start, "its CRP is not whole")?;
            }
            values.iter_mut().for_each(Vec::clear);
            let is_first = template::capture(&patterns[0], &line, &mut values);
            // `{challenge} {response}` matches any two words.
            let is_prose = !values.iter().all(Vec::is_empty) && !values.iter().any(|value| fields::is_value(value));
            (matched, start) = (usize::from(is_first && !is_prose), number);
            if matched == 0 && patterns.iter().any(|parts| resembles(parts, &line)) && !is_prose {
                self.damage(number, &format!("`{}` matches only part of the template", excerpt(&line)))?;
            } else if matched == 0 {
                self.list(format!("line {number}, which does not match: `{}`", excerpt(&line)));
            }
        }
        text.resize(text.len() + (start - self.written) as usize, b'\n');
        self.written = start + 1;
        spell(self.template, values.each_ref().map(Vec::as_slice), text);
        Ok(true)
    }

    fn damage(&mut self, number: u64, cause: &str) -> Result<(), Problem> {
        if !self.recover {
            return Err(Misfit::damage(cause.into()).refusal(number));
        }
        self.list(format!("line {number}: {cause}"));
        Ok(())
    }

    fn list(&mut self, words: String) {
        if self.listed.len() < MOST_LISTED { self.listed.push(words) } else { self.unlisted += 1 }
    }
}

/// Whether a line that does not match is what is left of one that did: it has a word of the template, or a long number.
fn resembles(parts: &[Part], line: &[u8]) -> bool {
    let has_word = |part: &Part| matches!(part, Part::Text(text) if text.iter().any(u8::is_ascii_alphabetic) && memchr::memmem::find(line, text).is_some());
    parts.iter().any(has_word) || line.split(|byte| !byte.is_ascii_hexdigit()).any(|digits| digits.len() >= 12)
}

fn spell(template: &Template, values: [&[u8]; 2], text: &mut Vec<u8>) {
    let present = values.into_iter().zip(template.halves()).filter(|&(_, is_present)| is_present);
    text.extend(present.map(|(value, _)| value).collect::<Vec<_>>().join(&b'\t'));
    text.push(b'\n');
}

/// The table that a template with lists spells.
fn lists(template: &Template, lines: &mut Lines<impl Read>) -> Result<Vec<u8>, Problem> {
    let mut whole = Vec::new();
    while let Some((_, line)) = lines.next()? {
        whole.extend(template::spaced(line));
        whole.push(b' ');
        if whole.len() > MAX_LIST_BYTES {
            refuse!(Invalid, "lists of more than {} MiB are not read; write a line for each CRP", MAX_LIST_BYTES >> 20);
        }
    }
    let mut values = [Vec::new(), Vec::new()];
    if !template::capture(&template.lines[0], whole.trim_ascii(), &mut values) {
        refuse!(Invalid, "the file does not match the template `{template}`");
    }
    let [challenges, mut responses] = values.each_ref().map(|list| items(list));
    if let [string] = responses[..]
        && fields::is_number(string, Base::Binary)
        && challenges.len() != 1
    {
        responses = string.chunks(1).collect();
    }
    if template.halves() == [true; 2] && challenges.len() != responses.len() {
        refuse!(Invalid, "the lists have {} challenges but {} responses", challenges.len(), responses.len());
    }
    let mut text = Vec::new();
    for row in 0..challenges.len().max(responses.len()) {
        spell(template, [&challenges, &responses].map(|list| list.get(row).copied().unwrap_or_default()), &mut text);
    }
    Ok(text)
}

/// The items of a list such as `['01', '11']` or `[[0, 1], [1, 1]]`.
fn items(list: &[u8]) -> Vec<&[u8]> {
    let list = list.trim_ascii();
    let list = list.strip_suffix(b";").unwrap_or(list);
    let inner = if let [b'[' | b'(' | b'{', inner @ .., b']' | b')' | b'}'] = list { inner } else { list };
    let is_nested = matches!(inner.trim_ascii_start(), [b'[' | b'(', ..]);
    let is_gap = |byte: &u8| if is_nested { b"[]()".contains(byte) } else { b", '\"".contains(byte) };
    inner.split(is_gap).filter(|item| !fields::is_blank(item)).collect()
}
