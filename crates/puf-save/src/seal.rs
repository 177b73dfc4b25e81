//! The seal: a file's kind and a hash of its content, as in `pufkit-seal-1 model 0123456789abcdef`.
//!
//! It stands at the end of the file, in a form that other programs pass over, and the hash covers all that comes
//! before. A format with no room for it gets it as an extended attribute, where the file system has those. The hash
//! (XXH3) shows up edits. It is no signature.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::Path,
};

use xxhash_rust::xxh3::Xxh3Default;

use crate::Reason;

const MARK: &str = "pufkit-seal-1 ";
const HASH_DIGITS: usize = 16;
/// The end of a file that is searched for a seal. An intact one is in the last hundred bytes or so; the rest
/// lets the message say "edited" after a few lines were added.
const TAIL_BYTES: u64 = 4096;
#[cfg(unix)]
const ATTRIBUTE: &str = "user.pufkit.seal";
const PNG_END: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";

/// How a format holds a seal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// A last line that begins with these characters, such as `//`.
    Comment(&'static str),
    /// A comment of HTML, XML or Markdown.
    Markup,
    /// The key `seal` of a JSON object that has other keys.
    Json,
    /// The comment of a zip archive that has none yet.
    Zip,
    /// A text chunk.
    Png,
    /// The content stays as it is.
    NoRoom,
}

impl Syntax {
    pub(crate) fn of(path: &Path) -> Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str().unwrap_or_default() {
            "v" | "vh" | "sv" | "mem" => Self::Comment("//"),
            "tcl" | "xdc" | "pcf" | "mk" | "sh" | "py" | "toml" => Self::Comment("#"),
            "tex" | "pdf" => Self::Comment("%"),
            "html" | "svg" | "md" => Self::Markup,
            "json" => Self::Json,
            "npz" => Self::Zip,
            "png" => Self::Png,
            _ => Self::NoRoom,
        }
    }

    /// How many of an unsealed file's last bytes give way to the sealed ending.
    fn replaced_bytes(self, tail: &[u8]) -> io::Result<usize> {
        let kept = match self {
            Self::Json => tail.trim_ascii_end().strip_suffix(b"}").map(<[u8]>::trim_ascii_end),
            Self::Zip => tail.strip_suffix(&[0, 0]),
            Self::Png => tail.strip_suffix(PNG_END),
            Self::Comment(_) | Self::Markup | Self::NoRoom => Some(tail),
        };
        let kept = kept.ok_or_else(|| io::Error::other("the content is not of the format that its name says"))?;
        Ok(tail.len() - kept.len())
    }

    fn ending(self, seal: &str) -> Vec<u8> {
        match self {
            Self::Comment(start) => format!("\n{start} {seal}\n").into(),
            Self::Markup => format!("\n<!-- {seal} -->\n").into(),
            Self::Json => format!(",\"seal\":\"{seal}\"}}\n").into(),
            Self::Zip => [&(seal.len() as u16).to_le_bytes(), seal.as_bytes()].concat(),
            Self::Png => {
                let chunk = format!("tEXtComment\0{seal}").into_bytes();
                let data_bytes = (chunk.len() - "tEXt".len()) as u32;
                [&data_bytes.to_be_bytes(), &chunk[..], &crc32fast::hash(&chunk).to_be_bytes(), PNG_END].concat()
            }
            Self::NoRoom => Vec::new(),
        }
    }
}

struct Seal {
    kind: String,
    hash: String,
}

impl Seal {
    fn text(&self) -> String {
        format!("{MARK}{} {}", self.kind, self.hash)
    }

    /// The last seal in `bytes`.
    fn find(bytes: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(bytes);
        let (_, rest) = text.rsplit_once(MARK)?;
        let is_hash = |word: &&str| word.bytes().all(|digit| digit.is_ascii_hexdigit());
        let (end, hash) = rest.match_indices(' ').find_map(|(at, _)| {
            let hash = rest[at + 1..].get(..HASH_DIGITS).filter(is_hash)?;
            Some((at, hash))
        })?;
        let kind = &rest[..end];
        (!kind.contains(char::is_control)).then(|| Self { kind: kind.into(), hash: hash.into() })
    }

    fn of(file: &File) -> io::Result<Option<Self>> {
        let within = Self::find(&tail(file)?);
        // A file system without attributes has no seal to give.
        #[cfg(unix)]
        let within = within.or_else(|| Self::find(&xattr::FileExt::get_xattr(file, ATTRIBUTE).ok()??));
        Ok(within)
    }
}

/// Seals a file that is complete.
pub(crate) fn apply(mut file: &File, kind: &str, syntax: Syntax) -> io::Result<()> {
    let body_bytes = file.metadata()?.len() - syntax.replaced_bytes(&tail(file)?)? as u64;
    let seal = Seal { kind: kind.into(), hash: hash(file, body_bytes)? }.text();
    file.set_len(body_bytes)?;
    file.seek(SeekFrom::End(0))?;
    file.write_all(&syntax.ending(&seal))?;
    #[cfg(unix)]
    if syntax == Syntax::NoRoom {
        // Without the attribute the file is only better protected.
        xattr::FileExt::set_xattr(file, ATTRIBUTE, seal.as_bytes()).ok();
    }
    Ok(())
}

/// Why `file` is not an untouched output of `kind`, if it is not.
pub(crate) fn flaw(file: &File, kind: &str, syntax: Syntax) -> io::Result<Option<Reason>> {
    let Some(seal) = Seal::of(file)? else { return Ok(Some(Reason::Unsealed)) };
    if seal.kind != kind {
        return Ok(Some(Reason::OtherKind(seal.kind)));
    }
    let ending = syntax.ending(&seal.text());
    let body_bytes = file.metadata()?.len().saturating_sub(ending.len() as u64);
    let is_untouched = tail(file)?.ends_with(&ending) && hash(file, body_bytes)? == seal.hash;
    Ok((!is_untouched).then_some(Reason::Edited))
}

/// The kind of output that the file at `path` was written as, if it has a seal. It may have been edited since.
pub fn sealed_kind(path: &Path) -> Option<String> {
    // Opening a pipe would wait for a writer.
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    Some(Seal::of(&file).ok()??.kind)
}

/// The hash that seals use, for a caller that keeps a list of its own files.
pub fn digest(content: &[u8]) -> String {
    format!("{:0HASH_DIGITS$x}", xxhash_rust::xxh3::xxh3_64(content))
}

fn tail(mut file: &File) -> io::Result<Vec<u8>> {
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail)?;
    Ok(tail)
}

fn hash(mut file: &File, bytes: u64) -> io::Result<String> {
    file.rewind()?;
    let mut reader = BufReader::with_capacity(1 << 16, file.take(bytes));
    let mut hasher = Xxh3Default::new();
    while let piece @ [_, ..] = reader.fill_buf()? {
        hasher.update(piece);
        let taken = piece.len();
        reader.consume(taken);
    }
    Ok(format!("{:0HASH_DIGITS$x}", hasher.digest()))
}
