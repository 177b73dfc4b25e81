//! Opening a CRP file of any kind.

use std::{
    fs::File,
    io::{self, Read, Seek},
    path::Path,
};

use puf_core::{Challenges, CrpSet, Responses};

use crate::{
    Flat, Labels, Layout, Metadata, Origin, OtherHalf, Problem, ReadOptions, Remedy, Result, Setting, Values, applied,
    container, derive,
    error::{on_file, refuse},
    flat,
    job::{Contents, Job, Want},
    levels, means, names,
};

/// A CRP file's content, and how it was read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CrpFile {
    /// The CRPs, in the file's order. [`CrpSet::merge_repeats`] turns repeated challenges into repeats.
    pub set: CrpSet,
    /// How the file was read.
    pub layout: Layout,
    /// The facts stored with the CRPs.
    pub metadata: Metadata,
}

/// The content of a file that may hold responses alone, and how it was read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ResponseFile {
    /// The challenges, if they are known.
    pub challenges: Option<Challenges>,
    /// The responses, in the file's order.
    pub responses: Responses,
    /// How the file was read.
    pub layout: Layout,
    /// The facts stored with the responses.
    pub metadata: Metadata,
    /// The named columns beside the CRPs, if the options say that the caller groups the rows.
    pub labels: Vec<Labels>,
}

/// Reads the CRPs of a file in any known format. With no [`Layout`] to tell of a cut last line, it refuses one.
///
/// # Errors
///
/// As [`read`].
pub fn read_crps(path: impl AsRef<Path>) -> Result<CrpSet> {
    let file = read(&path, &ReadOptions::default())?;
    on_file(path.as_ref(), || refuse_cut(&file.layout))?;
    Ok(file.set)
}

/// Reads a CRP file with options, and tells how it was read. The path `-` is standard input.
///
/// # Errors
///
/// As [`read_responses`], or if the file has no challenges.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<CrpFile> {
    let file = read_responses(&path, options)?;
    on_file(path.as_ref(), || crps(file))
}

/// Like [`read`], for work that can do without challenges.
///
/// # Errors
///
/// If the file cannot be opened, is damaged, can be read in several ways or does not fit the options.
/// [`Problem::remedies`] tells what may help.
pub fn read_responses(path: impl AsRef<Path>, options: &ReadOptions) -> Result<ResponseFile> {
    let path = path.as_ref();
    on_file(path, || responses(options, || is_repeatable(path), |options, want| open(path, options, want)))
}

/// Like [`read`], from the start of any source.
///
/// # Errors
///
/// As [`read`].
pub fn read_from(mut source: impl Read + Seek, options: &ReadOptions) -> Result<CrpFile, Problem> {
    crps(responses(
        options,
        || true,
        |options, want| {
            source.rewind()?;
            container::seekable(&mut source, job(options, want, ""))
        },
    )?)
}

/// Reads the challenges of a CRP file, or a file of challenges alone, and tells how.
///
/// `bits` is the length that a model takes. A table with no header may then have that many columns, or one more for
/// the response, and any other length is refused.
///
/// # Errors
///
/// As [`read`], or if the challenges have another length.
pub fn read_challenges(
    path: impl AsRef<Path>,
    bits: Option<usize>,
    options: &ReadOptions,
) -> Result<(Challenges, Layout)> {
    let path = path.as_ref();
    on_file(path, || {
        let want = Want::Challenges { expected_bits: bits };
        let Contents { challenges, layout, .. } = complete(options, want, |want| open(path, options, want))?;
        applied::check(options, &layout)?;
        if !options.recover {
            refuse_cut(&layout)?;
        }
        match (challenges, bits) {
            (None, _) => {
                // The caller has no use for responses.
                let remedies = Remedy::for_missing_half().into_iter().filter(|way| !way.gives(Setting::ResponsesFile));
                Err(no_challenges().with(remedies))
            }
            (Some(found), Some(expected)) if expected != found.bits() => {
                Err(puf_core::Error::Stages { expected, found: found.bits() }.into())
            }
            (Some(challenges), _) => Ok((challenges, layout)),
        }
    })
}

fn refuse_cut(layout: &Layout) -> Result<(), Problem> {
    if let Some(line) = layout.cut_line {
        refuse!(
            Invalid[Remedy::give(Setting::Recover).when("it can be left out")],
            "line {line}, the last, is cut short; copy the file again"
        );
    }
    Ok(())
}

fn no_challenges() -> Problem {
    Problem::Ambiguous("the file holds only challenges or only responses".into()).with(Remedy::for_missing_half())
}

fn crps(file: ResponseFile) -> Result<CrpFile, Problem> {
    let set = CrpSet::new(file.challenges.ok_or_else(no_challenges)?, file.responses)?;
    Ok(CrpFile { set, layout: file.layout, metadata: file.metadata })
}

/// Whether a file can be read twice, unlike a pipe.
fn is_repeatable(path: &Path) -> bool {
    path != Path::new("-") && path.is_file()
}

/// Reads responses as bits. If a fraction turns up among them, they may be levels, means, which takes a second reading.
pub(crate) fn responses(
    options: &ReadOptions,
    is_repeatable: impl FnOnce() -> bool,
    mut read: impl FnMut(&ReadOptions, Want) -> Result<Contents, Problem>,
) -> Result<ResponseFile, Problem> {
    let mut read_as = |real: bool| {
        let options = ReadOptions { real, ..options.clone() };
        complete(&options, Want::Both, |want| read(&options, want))
    };
    let first = read_as(options.real || options.mean_of.is_some());
    let has_fraction = match &first {
        Ok(contents) => contents.layout.skewing_rows > 0,
        Err(problem) => problem.remedies().iter().any(|remedy| remedy.gives(Setting::MeanOf)),
    };
    if has_fraction
        && is_repeatable()
        && !options.real
        && let Ok(file) = read_as(true).and_then(|contents| finish(contents, options))
        && file.responses.counts().is_some()
    {
        return Ok(file);
    }
    finish(first?, options)
}

/// The steps that follow every reader.
fn finish(contents: Contents, options: &ReadOptions) -> Result<ResponseFile, Problem> {
    let Contents { challenges, responses, mut layout, metadata, mut labels, .. } = contents;
    let Some(mut responses) = responses else {
        let (rows, bits) = challenges.map_or((0, 0), |challenges| (challenges.len(), challenges.bits()));
        let remedy = Remedy::give(Setting::ResponsesFile);
        refuse!(Invalid[remedy], "there are {rows} challenges of {bits} bits but no responses");
    };
    let facts = layout.responses.as_ref().map_or(layout.facts, |own| own.facts);
    let mut values = responses.reals().map(|_| Values::Real);
    if values.is_none() && (options.real || options.mean_of.is_some()) {
        let setting = if options.real { Setting::Real } else { Setting::MeanOf };
        refuse!(Invalid[Remedy::leave_out(setting)], "the file holds bits");
    } else if options.real && options.mean_of.is_some() {
        refuse!(Invalid[Remedy::leave_out(Setting::Real)], "means of readings are read as counts, not as real values");
    } else if (options.mean_of.is_some() || !options.real && !facts.is_marked_real && options.flat.is_none())
        && let Some((counts, written)) = means::counts(&responses, options)?
    {
        layout.parts.push(format!("each response is the mean of {} readings", counts.repeats()));
        (responses, values) = (counts, Some(written));
    } else if (challenges.is_some() && !options.real && !facts.is_marked_real)
        && let Some((bits, written, [zero, one])) = levels::bits(&responses, options)?
    {
        layout.parts.push(format!("a response of {zero} is bit 0, and {one} is bit 1"));
        (responses, values) = (bits, Some(written));
    }
    if let Some(values) = values {
        layout.response_values = values;
        layout.responses.iter_mut().for_each(|layout| layout.response_values = values);
    }
    if options.columns_as_repeats {
        if !facts.has_folded_repeats {
            responses = derive::repeats(&responses)?;
        }
        layout.parts.push("the response columns are repeated readings".into());
    }
    if options.flat.is_some() && layout.table.is_some() {
        layout.row_length = Some(responses.width());
        responses = flat::flatten(&responses)?;
    }
    applied::check(options, &layout)?;
    if !options.grouped {
        if let Some(challenges) = &challenges {
            labels.iter().try_for_each(|column| column.check_skippable(&[], challenges, &responses))?;
        }
        labels.clear();
    }
    Ok(ResponseFile { challenges, responses, layout, metadata, labels })
}

/// Reads a file and whatever completes it.
fn complete(
    options: &ReadOptions,
    want: Want,
    read: impl FnOnce(Want) -> Result<Contents, Problem>,
) -> Result<Contents, Problem> {
    let other = |path: &Path, want| {
        on_file(path, || open(path, options, want)).map_err(|error| Problem::Other(Box::new(error)))
    };
    let responses_to = |first: &Contents| Want::Responses { rows: first.challenges.as_ref().map(Challenges::len) };
    let mut contents = match &options.other_half {
        None | Some(OtherHalf::Unknown) if options.flat.is_some() => {
            Contents { challenges: None, ..read(Want::Responses { rows: None })? }
        }
        None => read(want)?,
        Some(OtherHalf::Responses(path)) => {
            let first = read(Want::ChallengesAlone)?;
            let second = other(path, responses_to(&first))?;
            Contents::pair(first, second)?
        }
        Some(OtherHalf::Challenges(path)) => {
            let first = other(path, Want::ChallengesAlone)?;
            let second = read(responses_to(&first))?;
            Contents::pair(first, second)?
        }
        Some(half) => {
            let mut contents = read(Want::Responses { rows: None })?;
            derive::row_challenges(&mut contents, half, job(options, want, ""))?;
            contents
        }
    };
    derive::undo_parity(&mut contents, job(options, want, ""))?;
    let rows = contents.challenges.as_ref().map(Challenges::len).or(contents.responses.as_ref().map(Responses::len));
    match (contents.challenges.as_ref().map(Challenges::bits), options.stages) {
        _ if rows.unwrap_or(0) == 0 => refuse!(Invalid, "the file holds no CRPs"),
        (Some(bits), Some(stages)) if stages != bits => {
            refuse!(
                Invalid[Remedy::leave_out(Setting::Stages)],
                "the challenges have {bits} bits, not the {stages} that were given"
            )
        }
        (Some(_), _) => {}
        (None, _) => contents.layout.challenges = Origin::Unknown,
    }
    match (contents.responses.as_ref().map(Responses::width), options.response_bits) {
        (Some(bits), Some(given)) if given != bits && contents.layout.row_length != Some(given) => {
            refuse!(
                Invalid[Remedy::leave_out(Setting::ResponseBits)],
                "the responses have {bits} bits, not the {given} that were given"
            )
        }
        _ => Ok(contents),
    }
}

pub(crate) fn job<'a>(options: &'a ReadOptions, want: Want, name: &'a str) -> Job<'a> {
    Job { options, want, name, budget: container::MAX_UNPACKED_BYTES, depth: 0 }
}

fn open(path: &Path, options: &ReadOptions, want: Want) -> Result<Contents, Problem> {
    let name = path.to_string_lossy();
    let job = job(options, want, names::stem(&name));
    if options.flat == Some(Flat::Raw) && matches!(want, Want::Responses { .. }) {
        return container::raw(path, job);
    } else if name == "-" {
        return container::stream(&mut io::stdin().lock(), job);
    }
    let mut file = File::open(path)?;
    if file.metadata()?.is_file() { container::seekable(&mut file, job) } else { container::stream(&mut file, job) }
}
