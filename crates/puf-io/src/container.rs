//! Telling a file's kind from its first bytes, and unpacking what is compressed.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    path::Path,
};

use flate2::bufread::GzDecoder;
use zip::{CompressionMethod, ZipArchive};

use crate::{
    Problem, Remedy, Result, Setting,
    error::{damaged, excerpt, listing, refuse, unsupported},
    flat,
    job::{Contents, Job, Want},
    names::{self, Kind},
    numpy, packed, text,
};

pub(crate) const MAX_UNPACKED_BYTES: u64 = 64 << 30;
/// Bits spelled as long floats shrink about 150 times; deflate can reach 1,000 times, but only on nothing.
const MAX_RATIO: u64 = 400;
const ALWAYS_ALLOWED_BYTES: u64 = 64 << 20;
const MAX_DEPTH: usize = 4;
const MAX_PARTS: usize = 64;
/// A stream that must be sought in is copied, to a temporary file once it is larger than this.
const SPOOL_BYTES: usize = 8 << 20;

/// Enough for the signature of every format, and that of HDF5 after a user block of up to 4 KiB.
const SNIFFED_BYTES: usize = 4096 + HDF5.len();
const HDF5: &[u8] = b"\x89HDF\r\n\x1a\n";

pub(crate) trait Source: Read + Seek {}
impl<T: Read + Seek> Source for T {}

enum Magic {
    Packed,
    Zip,
    Gzip,
    Npy,
    Matlab,
    Hdf5,
    Text,
}

/// The kind of file, and the bytes that were read to find it.
fn sniff(source: &mut dyn Read) -> Result<(Magic, Vec<u8>), Problem> {
    let mut start = Vec::with_capacity(SNIFFED_BYTES);
    source.take(SNIFFED_BYTES as u64).read_to_end(&mut start)?;
    let magic = match &start[..] {
        start if start.starts_with(&packed::MAGIC) => Magic::Packed,
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Magic::Zip,
        [0x1f, 0x8b, ..] => Magic::Gzip,
        [0x93, b'N', b'U', b'M', ..] => Magic::Npy,
        [0x89, b'H', b'D', b'F', ..] => Magic::Hdf5,
        start if start.starts_with(b"MATLAB 7.3 MAT") => Magic::Hdf5,
        start if start.starts_with(b"MATLAB 5.0 MAT") => Magic::Matlab,
        start if matches!(start.get(124..128), Some(b"\0\x01IM" | b"\x01\0MI")) => Magic::Matlab,
        [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            refuse!(Invalid, "this is an old or locked Office file; save it as .xlsx or .csv")
        }
        [0x80, 2..=5, ..] => refuse!(Invalid, "this is a Python pickle, which is not read; save it with numpy.savez"),
        [b'B', b'Z', b'h', ..] | [0xfd, b'7', b'z', ..] | [b'7', b'z', 0xbc, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            refuse!(Invalid, "of compressed files, only .gz and .zip are read; unpack it first")
        }
        start if start.get(257..262) == Some(b"ustar") => refuse!(Invalid, "this is a tar archive; unpack it first"),
        start if user_blocks().map_while(|at| start.get(at as usize..)).any(|rest| rest.starts_with(HDF5)) => {
            Magic::Hdf5
        }
        _ => Magic::Text,
    };
    Ok((magic, start))
}

/// The sizes that the user block before an HDF5 file's signature may have.
fn user_blocks() -> impl Iterator<Item = u64> {
    (9..32).map(|power| 1 << power)
}

fn has_long_user_block(source: &mut dyn Source, bytes: u64) -> io::Result<bool> {
    for at in user_blocks().skip_while(|&at| at <= 4096).take_while(|&at| at + 8 <= bytes) {
        let mut signature = [0; 8];
        source.seek(SeekFrom::Start(at))?;
        source.read_exact(&mut signature)?;
        if signature == HDF5 {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Reads raw bytes. They may start like any format, so only the name can say that they are compressed.
pub(crate) fn raw(path: &Path, job: Job) -> Result<Contents, Problem> {
    if path == Path::new("-") {
        return flat::read_bytes(&mut io::stdin().lock(), 0, job.options);
    }
    let mut file = File::open(path)?;
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
        return flat::read_bytes(&mut Unpacked::new(Gzip::new(file), job), 0, job.options);
    }
    let bytes = file.metadata()?.len();
    flat::read_bytes(&mut file, bytes, job.options)
}

/// The members of a gzip file, one after another. Tapes and block devices pad the last with zeros.
struct Gzip<R>(Option<GzDecoder<BufReader<R>>>);

impl<R: Read> Gzip<R> {
    fn new(source: R) -> Self {
        Self(Some(GzDecoder::new(BufReader::with_capacity(1 << 15, source))))
    }
}

impl<R: Read> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.0.as_mut().filter(|_| !buffer.is_empty()) {
            if let bytes @ 1.. = member.read(buffer)? {
                return Ok(bytes);
            }
            let rest = member.get_mut();
            while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
                rest.consume(zeros);
            }
            let has_more = !rest.fill_buf()?.is_empty();
            self.0 = self.0.take().filter(|_| has_more).map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// Reads a source that cannot seek, such as a pipe.
pub(crate) fn stream(source: &mut dyn Read, job: Job) -> Result<Contents, Problem> {
    let (magic, start) = sniff(source)?;
    let mut whole = start.chain(source);
    if let Magic::Text = magic {
        return text::read(&mut whole, job);
    }
    let mut copy = tempfile::spooled_tempfile(SPOOL_BYTES);
    io::copy(&mut BufReader::with_capacity(1 << 16, whole), &mut copy)?;
    copy.rewind()?;
    seekable(&mut copy, job)
}

pub(crate) fn seekable(source: &mut dyn Source, job: Job) -> Result<Contents, Problem> {
    let (mut magic, _) = sniff(source)?;
    let bytes = source.seek(SeekFrom::End(0))?;
    if matches!(magic, Magic::Text) && has_long_user_block(source, bytes)? {
        magic = Magic::Hdf5;
    }
    source.rewind()?;
    let job = Job { budget: job.budget.min(bytes.saturating_mul(MAX_RATIO).max(ALWAYS_ALLOWED_BYTES)), ..job };
    match magic {
        Magic::Text => text::read(source, job),
        Magic::Packed => packed::read(source, job.options),
        Magic::Npy => numpy::read_npy(source, bytes, job),
        Magic::Gzip => Ok(unpack(&mut Gzip::new(source), job)?.within("in a gzip file".into())),
        Magic::Zip => zip(source, job),
        #[cfg(feature = "mat")]
        Magic::Matlab => crate::matlab::read(source, bytes, job),
        #[cfg(feature = "mat73")]
        Magic::Hdf5 => crate::hdf5::read(source, job),
        #[cfg(not(feature = "mat"))]
        Magic::Matlab => refuse!(Invalid, "this build reads no .mat files; turn on the feature `mat` of puf-io"),
        #[cfg(not(feature = "mat73"))]
        Magic::Hdf5 => refuse!(Invalid, "this build lacks the feature `mat73`; save the file again with `save -v7`"),
    }
}

/// Refuses a compressed part that is, or says that it is, too large.
pub(crate) fn check_unpacked(bytes: u64, budget: u64) -> Result<(), Problem> {
    if bytes > budget {
        refuse!(
            Invalid,
            "it unpacks to more than {} MiB, the limit for a file of its size; if it is sound, save it uncompressed",
            budget >> 20
        );
    }
    Ok(())
}

/// A decompressor, stopped at the budget.
pub(crate) struct Unpacked<R> {
    source: R,
    bytes: u64,
    budget: u64,
}

impl<R> Unpacked<R> {
    pub fn new(source: R, job: Job) -> Self {
        Self { source, bytes: 0, budget: job.budget }
    }
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let more = self.source.read(buffer).map_err(|error| io::Error::other(damaged(error)))?;
        self.bytes += more as u64;
        check_unpacked(self.bytes, self.budget).map_err(io::Error::other)?;
        Ok(more)
    }
}

fn unpack(source: &mut dyn Read, job: Job) -> Result<Contents, Problem> {
    if job.depth == MAX_DEPTH {
        refuse!(Invalid, "archives are nested more than {MAX_DEPTH} deep; unpack it first");
    }
    stream(&mut Unpacked::new(source, job), Job { depth: job.depth + 1, ..job })
}

fn zip(source: &mut dyn Source, job: Job) -> Result<Contents, Problem> {
    let mut zip = ZipArchive::new(BufReader::new(source)).map_err(damaged)?;
    let (mut members, mut bytes) = (Vec::new(), 0u64);
    for index in 0..zip.len() {
        let member = zip.by_index_raw(index).map_err(damaged)?;
        let name = member.name().map_err(damaged)?.to_string();
        if member.encrypted()
            || ![CompressionMethod::Stored, CompressionMethod::Deflated].contains(&member.compression())
        {
            let feature = if member.encrypted() { "a password" } else { "compression other than deflate" };
            return Err(unsupported(feature, "unpack it first"));
        }
        bytes = bytes.saturating_add(member.size());
        // macOS adds a hidden twin of each file.
        if !member.is_dir() && !names::stem(&name).is_empty() {
            members.push(name);
        }
    }
    check_unpacked(bytes, job.budget)?;
    if members.iter().any(|name| name.starts_with("xl/")) {
        #[cfg(feature = "xlsx")]
        return crate::workbook::read(zip.into_inner(), job);
        #[cfg(not(feature = "xlsx"))]
        refuse!(Invalid, "this build reads no workbooks; turn on the feature `xlsx` of puf-io, or save it as .csv");
    } else if members.iter().any(|name| name == "content.xml") {
        refuse!(Invalid, "this is an OpenDocument file; save it as .xlsx or .csv");
    } else if job.options.part.is_none() && members.iter().any(|name| name.ends_with(".npy")) {
        return numpy::read_npz(zip, members, job);
    }
    // The members share the budget, or archives in archives would multiply it.
    let budget = job.budget / members.len().max(1) as u64;
    one_of("member", &members, job, |name, job| {
        let mut member = zip.by_name(name).map_err(damaged)?;
        let budget = budget.max(member.size());
        unpack(&mut member, Job { budget, ..job })
    })
}

/// Reads the part that the options name; else two named as challenges and responses; else the only one with CRPs.
pub(crate) fn one_of(
    what: &str,
    parts: &[String],
    job: Job,
    mut read: impl FnMut(&str, Job) -> Result<Contents, Problem>,
) -> Result<Contents, Problem> {
    let label = |name: &str| format!("{what} `{}`", excerpt(name.as_bytes()));
    let mut read = |name: &str, want| match read(name, Job { want, name: names::stem(name), ..job }) {
        Ok(contents) => Ok(contents.within(label(name))),
        Err(problem) => Err(problem.at(&label(name))),
    };
    let named = |kind| parts.iter().filter(|name| names::of_file(names::stem(name)) == kind).collect::<Vec<_>>();
    let doubt = || {
        Problem::Ambiguous(format!("there are the {what}s {}; choose one", listing(parts)))
            .with([Remedy::give(Setting::Part)])
    };
    let is_given =
        |name: &&String| job.options.part.as_deref().is_some_and(|part| [name, names::stem(name)].contains(&part));
    let (mut contents, used) =
        match (parts.iter().find(is_given), &named(Kind::Challenge)[..], &named(Kind::Response)[..]) {
            (Some(name), ..) => (read(name, job.want)?, vec![name]),
            _ if parts.is_empty() => refuse!(Invalid, "the file holds no CRPs"),
            // The part may be a sheet of the workbook that is the only member.
            _ if let [only] = parts => match read(only, job.want)? {
                contents if job.options.part.is_some() && !contents.layout.facts.has_parts => return Err(doubt()),
                contents => (contents, vec![only]),
            },
            _ if job.options.part.is_some() || parts.len() > MAX_PARTS => return Err(doubt()),
            (_, &[challenges], &[responses]) => {
                let first = read(challenges, Want::ChallengesAlone)?;
                let second = read(responses, Want::Responses { rows: first.challenges.as_ref().map(|all| all.len()) })?;
                (Contents::pair(first, second)?, vec![challenges, responses])
            }
            _ => {
                let (mut found, mut refusals) = (None, Vec::new());
                for name in parts {
                    match read(name, job.want) {
                        Ok(_) if found.is_some() => return Err(doubt()),
                        Ok(contents) => found = Some(contents),
                        Err(problem) => refusals.push(problem),
                    }
                }
                // A part with a damaged row matters more than one with no rows at all.
                refusals.sort_by_key(|refusal| refusal.to_string().contains(text::NO_ROWS));
                let remedies = refusals.first().map(Problem::remedies).unwrap_or_default();
                let refusals: Vec<_> = refusals.iter().map(Problem::to_string).collect();
                let mut contents = found.ok_or_else(|| Problem::Invalid(refusals.join("; ")).with(remedies))?;
                contents.layout.skipped.extend(refusals);
                return Ok(contents);
            }
        };
    contents.layout.skipped.extend(parts.iter().filter(|name| !used.contains(name)).map(|name| label(name)));
    contents.layout.facts.has_parts = true;
    Ok(contents)
}

/// Runs another crate's parser, whose panic on a damaged file must not become ours.
#[cfg(any(feature = "xlsx", feature = "mat73"))]
pub(crate) fn contained<T>(parse: impl FnOnce() -> Result<T, Problem>) -> Result<T, Problem> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(parse))
        .unwrap_or_else(|_| Err(damaged("its structure is wrong")))
}
