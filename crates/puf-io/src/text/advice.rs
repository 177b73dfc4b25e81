//! Advice for text that is refused because it is no plain table.

use std::io::Read;

use super::{
    fields,
    lines::{Line, Lines},
    shape, template,
};
use crate::{Base, Problem, Remedy, Setting};

/// A file of lists is searched for its second one through so many lines.
const MOST_LINES: usize = 1 << 20;

/// The refusal, with the remedy of a template or a dump if the lines look like such. `sample` is the first of them.
pub(super) fn for_other_text(problem: Problem, sample: &[Line], rest: &Lines<impl Read>) -> Problem {
    let by_template =
        |template| Remedy::give(Setting::Template).value(template).when("this is what its CRPs look like");
    // A simulator prints everything as comments.
    let lines = if rest.first_comments.len() > 2 * sample.len() { &rest.first_comments } else { sample };
    let is_table = |(_, line): &&Line| shape::of(line, None, true).is_some_and(|(_, mask)| !mask.contains(&false));
    let is_damaged_row =
        problem.to_string().starts_with("line ") && !has_long_cycle(sample) && !template::has_split_numbers(sample);
    if 2 * lines.iter().filter(is_table).count() <= lines.len()
        && (!is_damaged_row || lines.len() > sample.len())
        && let Some(template) = template::suggest(lines)
    {
        return problem.with([by_template(template)]);
    }
    let mut remedies = problem.remedies();
    if problem.to_string().contains(super::NO_ROWS) {
        remedies.push(Remedy::give(Setting::Template).when("the CRPs stand among other text"));
    } else if is_dump(sample) && !remedies.iter().any(|remedy| remedy.gives(Setting::Dump)) {
        // Leaving out a line would move every later bit.
        remedies.retain(|remedy| !remedy.gives(Setting::Recover));
        remedies.push(Remedy::give(Setting::Dump).when("it is a dump of memory"));
    }
    problem.with(remedies)
}

/// Whether most lines differ in shape from the next, as where a CRP takes several.
fn has_long_cycle(sample: &[Line]) -> bool {
    let first_word =
        |line: &[u8]| line.iter().take_while(|byte| byte.is_ascii_alphabetic()).take(16).copied().collect::<Vec<_>>();
    let is_word = |word: &[u8]| !word.is_empty() && !(word.len() > 1 && fields::is_number(word, Base::Hex));
    let differs = |pair: &&[Line]| {
        let [first, second] = [0, 1].map(|index| first_word(&pair[index].1));
        first != second && is_word(&first) && is_word(&second)
    };
    2 * sample.windows(2).filter(differs).count() > sample.len()
}

/// Whether most lines are many bytes in hex, perhaps after an address.
fn is_dump(sample: &[Line]) -> bool {
    let is_bytes = |(_, line): &&Line| {
        let words: Vec<_> = fields::split(line, fields::MIXED).skip(1).collect();
        let is_byte = |word: &&[u8]| fields::is_number(word, Base::Hex) && fields::digits(word, Base::Hex).len() <= 2;
        words.len() >= 7
            && words.iter().all(is_byte)
            && words.iter().any(|word| word.len() > 1 && fields::bit(word).is_none())
    };
    2 * sample.iter().filter(is_bytes).count() > sample.len()
}

/// Refuses a file that starts by assigning a list, as `C = ['01',` does. Its first item would pass for a title.
pub(super) fn refuse_lists(sample: &[Line], rest: &mut Lines<impl Read>) -> Result<(), Problem> {
    let Some(((_, first), later)) = sample.split_first() else { return Ok(()) };
    let assignments = sample.iter().filter(|(_, line)| line.contains(&b'=')).count();
    let opens_list = first.windows(2).any(|two| two == b"=[") || first.windows(3).any(|three| three == b"= [");
    let is_other = |line: &[u8]| line.split(|&byte| byte == b'=').next() != first.split(|&byte| byte == b'=').next();
    if !opens_list
        || assignments > 2
        || template::suggest_lists(first, first).is_none()
        || !later.iter().all(|(_, line)| is_other(line))
    {
        return Ok(());
    }
    let mut template = later.iter().find_map(|(_, line)| template::suggest_lists(first, line));
    for _ in 0..MOST_LINES {
        match rest.next()? {
            Some((_, line)) if template.is_none() => template = template::suggest_lists(first, line),
            _ => break,
        }
    }
    let remedy = match template {
        Some(template) => Remedy::give(Setting::Template).value(template).when("the challenges come first"),
        None => Remedy::give(Setting::Template).when("they are CRPs, as in C = {challenges} R = {responses}"),
    };
    Err(Problem::Ambiguous("the file assigns lists to names, and has no line for each CRP".into()).with([remedy]))
}
