//! MATLAB files up to v7. After a header of 128 bytes come tagged elements: each is a variable, or a zlib stream of
//! one. A variable is itself a series of elements: flags, dimensions, name and data.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use flate2::bufread::ZlibDecoder;

use crate::{
    Format, Problem, Result,
    arrays::{self, Element, Entry, Header, Kind},
    container::{Source, Unpacked},
    error::{damaged, refuse},
    job::{Contents, Job},
};

/// Structs in structs.
pub(crate) const MAX_DEPTH: usize = 8;
pub(crate) const MAX_VARIABLES: usize = 4096;
pub(crate) const NOT_A_MATRIX: &str = "it is not a full matrix of real numbers; convert it with cell2mat, full or real";
const MAX_NAME_BYTES: u64 = 1 << 18;

const HEADER_BYTES: u64 = 128;
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const COMPLEX_FLAG: u32 = 0x800;

/// Is given each array with its data, and tells whether to go on.
type Visit<'a> = dyn FnMut(Entry, &mut dyn Read) -> Result<bool, Problem> + 'a;

pub(crate) fn read(source: &mut dyn Source, bytes: u64, job: Job) -> Result<Contents, Problem> {
    let mut source = BufReader::new(source);
    let mut header = [0; HEADER_BYTES as usize];
    source.read_exact(&mut header).map_err(damaged)?;
    let parser = Parser { big_endian: header.ends_with(b"MI"), job };

    // Each array's place is its variable's offset, and its number among that variable's arrays.
    let (mut entries, mut places, mut offset) = (Vec::new(), Vec::new(), HEADER_BYTES);
    while offset < bytes {
        source.seek(SeekFrom::Start(offset))?;
        let length = u64::from(parser.words(&mut source)?[1]);
        if offset + 8 + length > bytes {
            return Err(damaged(format!("the variable at byte {offset} claims {length} bytes")));
        }
        let first = entries.len();
        parser.variable(&mut source, offset, false, &mut |entry, _| {
            if entries.len() == MAX_VARIABLES {
                refuse!(Invalid, "there are more than {MAX_VARIABLES} variables; save the CRPs alone");
            }
            places.push((offset, entries.len() - first));
            entries.push(entry);
            Ok(true)
        })?;
        offset += 8 + length;
    }
    arrays::read(Format::Mat, &entries, job, &mut |index, take| {
        let ((offset, wanted), mut number) = (places[index], 0);
        parser.variable(&mut source, offset, true, &mut |_, data| {
            number += 1;
            if number > wanted { take(data).map(|()| false) } else { Ok(true) }
        })
    })
}

struct Parser<'a> {
    big_endian: bool,
    job: Job<'a>,
}

/// An element's type and length. Data of up to four bytes is in the tag itself.
struct Tag {
    kind: u32,
    bytes: u64,
    small: Option<[u8; 4]>,
}

impl Parser<'_> {
    fn word(&self, bytes: [u8; 4]) -> u32 {
        if self.big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) }
    }

    fn words(&self, source: &mut dyn Read) -> Result<[u32; 2], Problem> {
        let mut words = [[0; 4]; 2];
        source.read_exact(words.as_flattened_mut()).map_err(damaged)?;
        Ok(words.map(|word| self.word(word)))
    }

    fn tag(&self, source: &mut dyn Read) -> Result<Tag, Problem> {
        let [first, second] = self.words(source)?;
        let data = if self.big_endian { second.to_be_bytes() } else { second.to_le_bytes() };
        match first >> 16 {
            0 => Ok(Tag { kind: first, bytes: second.into(), small: None }),
            bytes @ 1..=4 => Ok(Tag { kind: first & 0xffff, bytes: bytes.into(), small: Some(data) }),
            _ => Err(damaged("a tag is wrong")),
        }
    }

    /// The data of a short element.
    fn bytes(&self, source: &mut dyn Read) -> Result<Vec<u8>, Problem> {
        let tag = self.tag(source)?;
        let mut data = tag.small.map_or(Vec::new(), Vec::from);
        if tag.small.is_none() {
            source.take(tag.bytes.min(MAX_NAME_BYTES).next_multiple_of(8)).read_to_end(&mut data)?;
        }
        if (data.len() as u64) < tag.bytes {
            return Err(damaged("a name or a shape is too long"));
        }
        data.truncate(tag.bytes as usize);
        Ok(data)
    }

    fn numbers(&self, source: &mut dyn Read) -> Result<Vec<u32>, Problem> {
        Ok(self.bytes(source)?.as_chunks().0.iter().map(|&word| self.word(word)).collect())
    }

    /// Visits the arrays of the variable at `offset`. With `check`, it reads on to the checksum, if there is one.
    fn variable(
        &self,
        source: &mut BufReader<&mut dyn Source>,
        offset: u64,
        check: bool,
        visit: &mut Visit,
    ) -> Result<(), Problem> {
        source.seek(SeekFrom::Start(offset))?;
        match self.words(source)? {
            [MATRIX, bytes] => drop(self.matrix(&mut source.take(bytes.into()), None, 0, visit)?),
            [COMPRESSED, bytes] => {
                let mut stream = Unpacked::new(ZlibDecoder::new(source.take(bytes.into())), self.job);
                let [MATRIX, bytes] = self.words(&mut stream)? else { return Err(damaged("a variable is no array")) };
                self.matrix(&mut stream.by_ref().take(bytes.into()), None, 0, visit)?;
                if check {
                    io::copy(&mut stream, &mut io::sink())?;
                }
            }
            _ => return Err(damaged(format!("there is no variable at byte {offset}"))),
        }
        Ok(())
    }

    /// A struct's field has no name of its own, and is given its `path`.
    fn matrix(
        &self,
        source: &mut dyn Read,
        path: Option<&str>,
        depth: usize,
        visit: &mut Visit,
    ) -> Result<bool, Problem> {
        const STRUCT: u32 = 2;
        const CHAR: u32 = 4;
        const OPAQUE: u32 = 17;
        let flags = self.numbers(source)?.first().copied().unwrap_or(0);
        let class = flags & 0xff;
        // Objects, such as tables and strings, have no dimensions.
        let dimensions = if class == OPAQUE { Vec::new() } else { self.numbers(source)? };
        let shape: Vec<_> = dimensions.into_iter().map(|size| size as usize).collect();
        let own = self.bytes(source)?;
        let name = path.map_or_else(|| short_name(&own), String::from);
        if class == STRUCT && shape == [1, 1] && depth < MAX_DEPTH {
            return self.fields(source, &name, depth, visit);
        } else if name.is_empty() {
            // The nameless variable holds the insides of objects.
            return Ok(true);
        } else if !matches!(class, CHAR | 6..=15) || flags & COMPLEX_FLAG != 0 {
            return visit(Entry { name, header: Err(NOT_A_MATRIX.into()) }, &mut io::empty());
        }
        // MATLAB stores numbers in the smallest type that holds them, whatever their class.
        let tag = self.tag(source)?;
        let (kind, size) = match tag.kind {
            1 => (Kind::Int, 1),
            2 | 16 => (Kind::Uint, 1),
            3 => (Kind::Int, 2),
            4 | 17 => (Kind::Uint, 2),
            5 => (Kind::Int, 4),
            6 | 18 => (Kind::Uint, 4),
            7 => (Kind::Float, 4),
            9 => (Kind::Float, 8),
            12 => (Kind::Int, 8),
            13 => (Kind::Uint, 8),
            _ => return Err(damaged("a variable has no known type")),
        };
        let element = Element::new(if class == CHAR { Kind::Char } else { kind }, size, self.big_endian);
        let header = element.ok_or(NOT_A_MATRIX.into()).and_then(|element| Header::new(element, true, shape));
        let entry = Entry { name, header: header.and_then(|header| header.holding(tag.bytes)) };
        match tag.small {
            Some(data) => visit(entry, &mut &data[..tag.bytes as usize]),
            None => visit(entry, &mut source.take(tag.bytes)),
        }
    }

    fn fields(&self, source: &mut dyn Read, name: &str, depth: usize, visit: &mut Visit) -> Result<bool, Problem> {
        let length = self.numbers(source)?.first().map_or(1, |&length| length.max(1));
        for field in self.bytes(source)?.chunks(length as usize) {
            let [MATRIX, bytes] = self.words(source)? else { return Err(damaged("a field is no array")) };
            let mut body = source.take(bytes.into());
            if bytes > 0 && !self.matrix(&mut body, Some(&format!("{name}.{}", short_name(field))), depth + 1, visit)? {
                return Ok(false);
            }
            io::copy(&mut body, &mut io::sink())?;
        }
        Ok(true)
    }
}

/// A name has at most 63 characters, and may be padded with NULs.
fn short_name(bytes: &[u8]) -> String {
    bytes.iter().take(63).take_while(|&&byte| byte != 0).map(|&byte| char::from(byte)).collect()
}
