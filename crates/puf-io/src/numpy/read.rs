//! Reading an `.npy` or an `.npz`.

use std::io::{BufReader, Read, Seek, SeekFrom};

use zip::ZipArchive;

use super::{EXTRAS, EXTRAS_VERSION, Extras, header};
use crate::{
    Format, Problem, ReadOptions, Result,
    arrays::{self, Entry},
    container::{Source, Unpacked, unopened},
    error::{damaged, excerpt, refuse},
    job::{Contents, Job, Want},
};

const MAX_ARRAYS: usize = 4096;

pub(crate) fn read_npy(source: &mut dyn Source, bytes: u64, job: Job) -> Result<Contents, Problem> {
    let entries = [Entry { name: String::new(), header: header::read(source, bytes)? }];
    let data = source.stream_position()?;
    arrays::read(Format::Npy, &entries, job, &mut |_, take| {
        source.seek(SeekFrom::Start(data))?;
        take(source)
    })
}

pub(crate) fn read_npz(
    mut zip: ZipArchive<impl Read + Seek>,
    members: Vec<String>,
    job: Job,
) -> Result<Contents, Problem> {
    let (members, others): (Vec<_>, Vec<_>) = members.into_iter().partition(|name| name.ends_with(".npy"));
    puf_core::Error::check_range("the number of arrays", members.len(), 1..=MAX_ARRAYS)?;
    let mut entries = Vec::new();
    for name in &members {
        let mut member = zip.by_name(name).map_err(unopened)?;
        let bytes = member.size();
        entries
            .push(Entry { name: name[..name.len() - ".npy".len()].into(), header: header::read(&mut member, bytes)? });
    }
    let extras = others.iter().any(|name| name == EXTRAS).then(|| read_extras(&mut zip)).transpose()?;
    let real = job.options.real || extras.as_ref().is_some_and(|extras| extras.real);
    let job = Job { options: &ReadOptions { real, ..job.options.clone() }, ..job };
    let is_pypufs = matches!(&members[..], [a, b] if a == "challenges.npy" && b == "information.npy");
    let checksum = match is_pypufs && job.want == Want::Both && job.options.response_array.is_none() {
        true => zip.by_name(&members[0]).map(|member| (member.crc32(), member.size())).ok(),
        false => None,
    };
    let mut read = |job| {
        arrays::read(Format::Npz, &entries, job, &mut |index, take| {
            let mut member = Unpacked::new(zip.by_name(&members[index]).map_err(damaged)?, job);
            let _ = header::read(&mut member, 0)?;
            take(&mut member)
        })
    };
    let known = job.options.known_challenges.as_ref().filter(|known| Some(known.checksum) == checksum);
    let quickly = known.and_then(|known| {
        known.complete(read(Job { want: Want::Responses { rows: Some(known.challenges.len()) }, ..job }).ok()?)
    });
    let mut contents = quickly.map_or_else(|| read(job), Ok)?;
    contents.layout.facts.challenge_checksum = checksum;
    contents.is_literal =
        ["challenges", "information"].iter().all(|name| entries.iter().any(|entry| entry.name == *name));
    contents.layout.facts.is_marked_real = real;
    let unread = others.iter().filter(|name| *name != EXTRAS);
    contents.layout.skipped.extend(unread.map(|name| format!("member `{}`", excerpt(name.as_bytes()))));
    if let Some(Extras { final_bit, metadata, .. }) = extras {
        contents.responses = contents.responses.map(|responses| responses.with_final_bit(final_bit)).transpose()?;
        contents.metadata = metadata;
    }
    Ok(contents)
}

pub(crate) fn read_extras(zip: &mut ZipArchive<impl Read + Seek>) -> Result<Extras, Problem> {
    let source = zip.by_name(EXTRAS).map_err(damaged)?.take(1 << 20);
    let extras @ Extras { version, .. } = serde_json::from_reader(BufReader::new(source)).map_err(damaged)?;
    if version != EXTRAS_VERSION {
        refuse!(Invalid, "`{EXTRAS}` has version {version}, and this pufkit reads {EXTRAS_VERSION}; update pufkit");
    }
    Ok(extras)
}
