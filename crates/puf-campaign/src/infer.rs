//! Telling devices, conditions and readings from paths, where no pattern is given.
//!
//! Paths are cut into fields at `/`, `_` and the like. Each field that varies is judged by its name, such as `board3` or
//! `85C`, and by its data: two files that differ in it are of one device only if they are near copies.

use std::collections::{HashMap, HashSet};

use puf_io::{Factor, Metadata, Remedy, Setting};

use crate::{
    Error, Result,
    names::{Label, joined},
    walk::Found,
};

/// The key of a file's metadata that names its device.
pub const DEVICE: &str = "device";
/// The key that tells devices of one name apart, such as those of two simulations.
pub const DEVICE_ID: &str = "device_id";
/// The key that names the condition under which a file was measured.
pub const CONDITION: &str = "condition";

/// The devices that the files' metadata names, if all of them name one and some name the same.
pub(crate) fn from_metadata(files: &[Metadata]) -> Option<Vec<Label>> {
    // Boards that were loaded with one design may report one serial number, and would then share their conditions too.
    let labelled = files.iter().filter_map(|metadata| Some((metadata.get("serial")?, metadata.get(CONDITION)?)));
    let is_serial_enough = labelled.collect::<HashSet<_>>().len() == files.len();
    let (mut names, mut uses) = (HashMap::new(), HashMap::new());
    let mut label = |metadata: &Metadata| {
        let name = joined(metadata.get(DEVICE).or(metadata.get("serial").filter(|_| is_serial_enough))?, "");
        let identity = metadata.get(DEVICE_ID).unwrap_or(&name).clone();
        let device = names.entry(identity).or_insert_with(|| {
            match *uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
                1 => name,
                nth => format!("{name} ({nth})"),
            }
        });
        Some(Label { device: device.clone(), ..Label::default() })
    };
    let labels: Option<Vec<_>> = files.iter().map(&mut label).collect();
    labels.filter(|_| names.len() < files.len())
}

/// What the paths say.
pub(crate) struct Inferred {
    pub labels: Vec<Label>,
    /// The pattern that would say the same, unless each file is a device.
    pub pattern: Option<String>,
    /// Whether the names of the devices say that they are devices.
    pub is_named: bool,
}

/// One part of every path, with what follows it.
struct Field<'a> {
    values: Vec<&'a str>,
    after: &'a str,
    is_folder: bool,
}

/// Tells whether two files are near copies, if they can be compared.
pub(crate) type Probe<'a> = dyn FnMut(usize, usize) -> Result<Option<bool>> + 'a;

pub(crate) fn from_paths(files: &[Found], probe: &mut Probe) -> Result<Inferred> {
    let Some(fields) = fields(files) else {
        if files.iter().any(|file| file.is_in_folder) {
            let remedy = Remedy::give(Setting::Pattern).when("only some of them are readings");
            return Err(Error::grouping(
                "the files lie at different depths, so their folders do not group them",
                [remedy],
            ));
        }
        let label = |file: &Found| Label { device: file.parts.join("/"), ..Label::default() };
        return Ok(Inferred { labels: files.iter().map(label).collect(), pattern: None, is_named: false });
    };
    let varying: Vec<_> =
        (0..fields.len()).filter(|&at| fields[at].values.iter().any(|value| *value != fields[at].values[0])).collect();
    let (mut factors, mut unnamed_copies, mut is_named) = (vec![None; fields.len()], Vec::new(), false);
    for &at in &varying {
        let named = name_of(&fields, at);
        is_named |= named == Some(Factor::Device);
        let is_alone = varying.len() == 1 && named.is_none();
        let pair = pair_for(&fields, at).filter(|_| named != Some(Factor::Device) && !is_alone);
        let follows_folder = (0..at).any(|before| factors[before] == Some(Factor::Device) && fields[before].is_folder);
        factors[at] = match (named, pair.map(|(a, b)| probe(a, b)).transpose()?) {
            (Some(Factor::Device), _) | (_, Some(Some(false))) => Some(Factor::Device),
            (_, None) if is_alone => Some(Factor::Device),
            // The earlier fields settle this one, as a board does its serial number.
            (_, None) => None,
            (Some(factor), Some(Some(true))) | (Some(factor @ Factor::Condition), _) => Some(factor),
            (_, Some(None)) if !follows_folder || fields[at].is_folder => Some(Factor::Device),
            _ => {
                unnamed_copies.extend(named.is_none().then_some(at));
                Some(if fields[at].is_folder { Factor::Condition } else { Factor::Reading })
            }
        };
    }
    // Near copies with nothing to set them against may as well be devices that are much alike.
    if !factors.contains(&Some(Factor::Device)) && !unnamed_copies.is_empty() {
        if fields[varying[0]].is_folder && files[0].is_in_folder {
            let of_one = Remedy::give(Setting::Pattern).value(pattern(&fields, &varying, &factors));
            factors[varying[0]] = Some(Factor::Device);
            let of_each = Remedy::give(Setting::Pattern).value(pattern(&fields, &varying, &factors));
            let remedies =
                [of_each.when("each folder is a device"), of_one.when("each folder is a condition of one device")];
            return Err(Error::grouping("the files of different folders are near copies of one another", remedies));
        }
        varying.iter().for_each(|&at| factors[at] = Some(Factor::Device));
    }
    let is_flat = factors.iter().flatten().all(|&factor| factor == Factor::Device);
    if is_flat {
        varying.iter().for_each(|&at| factors[at] = Some(Factor::Device));
    }
    let label = |file: usize| {
        let named = |(at, factor): (usize, &Option<Factor>)| Some(((*factor)?, with_word(&fields, at, file)));
        let values: Vec<_> = factors.iter().enumerate().filter_map(named).collect();
        Label::of(values.iter().map(|(factor, value)| (*factor, value.as_str())))
    };
    let pattern = (!is_flat).then(|| pattern(&fields, &varying, &factors));
    Ok(Inferred { labels: (0..files.len()).map(label).collect(), pattern, is_named })
}

/// The fields of paths that are equally deep.
fn fields(files: &[Found]) -> Option<Vec<Field<'_>>> {
    let depth = files[0].parts.len();
    let mut fields = Vec::new();
    for level in files.iter().all(|file| file.parts.len() == depth).then_some(0..depth)? {
        let is_folder = level + 1 < depth;
        let cut = |finely| files.iter().map(|file| pieces(&file.parts[level], is_folder, finely)).collect::<Vec<_>>();
        let is_even = |names: &Vec<Vec<(&str, &str)>>| names.iter().all(|name| name.len() == names[0].len());
        let whole = || files.iter().map(|file| vec![(file.parts[level].as_str(), "")]).collect();
        let names = [cut(true), cut(false)].into_iter().find(is_even).unwrap_or_else(whole);
        for (at, &(_, gap)) in names[0].iter().enumerate() {
            let after = if is_folder && at + 1 == names[0].len() { "/" } else { gap };
            fields.push(Field { values: names.iter().map(|name| name[at].0).collect(), after, is_folder });
        }
    }
    Some(fields)
}

/// A name's pieces, each with the separator after it. A file's extension is always a piece.
fn pieces(name: &str, is_folder: bool, finely: bool) -> Vec<(&str, &str)> {
    let (bytes, mut pieces, mut start) = (name.as_bytes(), Vec::new(), 0);
    for at in 1..bytes.len() {
        // In `T-40` and `1.2V`, the mark is part of a number.
        let starts_word = bytes.get(at + 1).is_some_and(u8::is_ascii_alphabetic);
        let is_gap = match bytes[at] {
            b'.' => !is_folder && starts_word,
            b'-' => finely && starts_word,
            byte => finely && b"_ ".contains(&byte),
        };
        if is_gap {
            pieces.push((&name[start..at], &name[at..=at]));
            start = at + 1;
        }
    }
    pieces.push((&name[start..], ""));
    pieces
}

/// A file's value of a field. A bare number takes the word before it, as in `board_3`.
fn with_word(fields: &[Field], at: usize, file: usize) -> String {
    let value = fields[at].values[file];
    let is_word = |before: &&Field| before.after != "/" && before.values[file].chars().all(char::is_alphabetic);
    match fields[..at].last().filter(is_word).filter(|_| !value.contains(char::is_alphabetic)) {
        Some(before) => format!("{}{}{value}", before.values[file], before.after),
        None => value.into(),
    }
}

/// What the name of a field suggests, if it does so in every file.
fn name_of(fields: &[Field], at: usize) -> Option<Factor> {
    let first = Factor::of(&with_word(fields, at, 0));
    first.filter(|_| (1..fields[at].values.len()).all(|file| Factor::of(&with_word(fields, at, file)) == first))
}

/// Two files that agree before a field and differ in it, and that agree as far as possible after it.
fn pair_for(fields: &[Field], at: usize) -> Option<(usize, usize)> {
    let agree =
        |fields: &[Field], a: usize, b: usize| fields.iter().filter(|field| field.values[a] == field.values[b]).count();
    let is_pair = |a: usize, b: usize| agree(&fields[..at], a, b) == at && fields[at].values[a] != fields[at].values[b];
    let files = fields[at].values.len();
    let first = (1..files).find(|&file| is_pair(file - 1, file)).map_or(0, |second| second - 1);
    let second =
        (0..files).rev().filter(|&file| is_pair(first, file)).max_by_key(|&file| agree(fields, first, file))?;
    Some((first, second))
}

fn pattern(fields: &[Field], varying: &[usize], factors: &[Option<Factor>]) -> String {
    let piece = |(at, field): (usize, &Field)| {
        let hole = match factors[at] {
            Some(Factor::Device) => "{device}",
            Some(Factor::Condition) => "{condition}",
            Some(Factor::Reading) => "{reading}",
            None if varying.contains(&at) => "*",
            None => field.values[0],
        };
        format!("{hole}{}", field.after)
    };
    let start = fields[..varying[0]].iter().rposition(|field| field.after == "/").map_or(0, |folder| folder + 1);
    fields.iter().enumerate().skip(start).map(piece).collect()
}
