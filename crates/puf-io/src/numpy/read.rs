//! Reading an `.npz`.

use std::io::{BufReader, Read, Seek};

use puf_core::{Error, MAX_RESPONSE_BITS, MAX_STAGES};
use zip::ZipArchive;

use super::{
    EXTRAS, EXTRAS_VERSION, Extras,
    array::Array,
    damaged,
    header::{Header, tuple},
};
use crate::{
    Format, Layout, Problem, Result, Values,
    error::{excerpt, refuse},
    read::Contents,
};

/// The most memory that one array may take once packed. A small archive can unpack to a thousand times its size.
const MAX_PACKED_BYTES: u128 = 1 << 34;

pub(crate) fn read(source: impl Read + Seek) -> Result<Contents, Problem> {
    let mut archive = Archive::open(BufReader::with_capacity(1 << 16, source))?;
    let Some((challenges, shape)) = archive.array("challenges", challenge_shape)? else {
        let found = archive.unread.iter().take(8).map(|name| excerpt(name.as_bytes())).collect::<Vec<_>>().join(", ");
        refuse!(
            Invalid,
            "the archive has no `challenges` array, only [{found}]; save it with numpy.savez(file, challenges=.., responses=..)"
        );
    };
    let mut responses = archive.array("information", |found| response_shape(found, shape[0]))?;
    if responses.is_none() {
        responses = archive.array("responses", |found| response_shape(found, shape[0]))?;
    }
    let extras = archive.extras()?;

    let Archive { mut layout, unread, .. } = archive;
    layout.skipped.extend(unread.iter().map(|name| format!("the member `{}`", excerpt(name.as_bytes()))));
    // An array of nothing but 1 is taken to be written like the other array, or else like pypuf's.
    let response_values = responses.as_ref().and_then(|(array, _)| array.seen.values());
    layout.challenge_values = challenges.seen.values().or(response_values).unwrap_or(Values::PlusMinus);
    layout.response_values = response_values.unwrap_or(layout.challenge_values);
    let responses = responses
        .map(|(array, shape)| array.into_responses(shape, layout.response_values)?.with_final_bit(extras.final_bit))
        .transpose()?;
    let challenges = challenges.into_challenges(shape, layout.challenge_values)?;
    Ok(Contents { challenges, responses, layout, metadata: extras.metadata })
}

fn challenge_shape(shape: &[usize]) -> Result<[usize; 2], Problem> {
    const MAX_BITS: usize = MAX_STAGES + 1;
    let &[rows, bits @ 1..=MAX_BITS] = shape else {
        let shape = tuple(shape);
        refuse!(
            Invalid,
            "its shape is {shape}; it needs a row for each challenge, and 1 to {MAX_BITS} columns of bits"
        );
    };
    check_memory(rows as u128 * 8 * bits.div_ceil(64) as u128)?;
    Ok([rows, bits])
}

fn response_shape(shape: &[usize], challenges: usize) -> Result<[usize; 3], Problem> {
    let [rows, width, repeats] = [0, 1, 2].map(|axis| shape.get(axis).copied().unwrap_or(1));
    if rows != challenges || shape.len() > 3 {
        let shape = tuple(shape);
        refuse!(
            Invalid,
            "its shape is {shape}, but there are {challenges} challenges; the axes are challenge, response bit and repeat"
        );
    }
    Error::check_range("the number of response bits", width, 1..=MAX_RESPONSE_BITS)?;
    Error::check_range("the number of repeats", repeats, 1..=u32::MAX as usize)?;
    let bits_each = repeats as u128 + if repeats > 1 { 64 } else { 1 };
    check_memory(rows as u128 * width as u128 * bits_each / 8)?;
    Ok([rows, width, repeats])
}

fn check_memory(bytes: u128) -> Result<(), Problem> {
    if bytes > MAX_PACKED_BYTES {
        refuse!(
            Invalid,
            "its header claims {} GiB of packed data, and the limit is {}",
            bytes >> 30,
            MAX_PACKED_BYTES >> 30
        );
    }
    Ok(())
}

struct Archive<R> {
    zip: ZipArchive<R>,
    unread: Vec<String>,
    layout: Layout,
}

impl<R: Read + Seek> Archive<R> {
    fn open(source: R) -> Result<Self, Problem> {
        let zip = ZipArchive::new(source).map_err(damaged)?;
        let unread = zip.file_names().map(|name| name.map(String::from)).collect::<Result<_, _>>().map_err(damaged)?;
        Ok(Self { zip, unread, layout: Layout::new(Format::Npz) })
    }

    /// Marks a member as read, and tells whether it exists.
    fn take(&mut self, member: &str) -> bool {
        self.unread.extract_if(.., |name| name == member).count() > 0
    }

    /// The named array, if there is one, with what `check` makes of its shape before any data is read.
    fn array<S>(
        &mut self,
        name: &str,
        check: impl FnOnce(&[usize]) -> Result<S, Problem>,
    ) -> Result<Option<(Array, S)>, Problem> {
        let member = format!("{name}.npy");
        if !self.take(&member) {
            return Ok(None);
        }
        let mut source = self.zip.by_name(&member).map_err(damaged)?;
        let bytes = source.size();
        let read = || {
            let header = Header::read(&mut source)?;
            let shape = check(&header.shape)?;
            Ok((Array::read(&mut source, header, bytes)?, shape))
        };
        let (array, shape) =
            read().map_err(|problem: Problem| Problem::Invalid(format!("array `{name}`: {problem}")))?;
        self.layout.parts.push(format!("`{name}` is {} {}", array.header.element, tuple(&array.header.shape)));
        Ok(Some((array, shape)))
    }

    fn extras(&mut self) -> Result<Extras, Problem> {
        if !self.take(EXTRAS) {
            return Ok(Extras::default());
        }
        let source = self.zip.by_name(EXTRAS).map_err(damaged)?.take(1 << 20);
        let extras: Extras = serde_json::from_reader(BufReader::new(source)).map_err(damaged)?;
        if extras.version != EXTRAS_VERSION {
            refuse!(
                Invalid,
                "`{EXTRAS}` has version {}, and this pufkit reads {EXTRAS_VERSION}; update pufkit",
                extras.version
            );
        }
        Ok(extras)
    }
}
