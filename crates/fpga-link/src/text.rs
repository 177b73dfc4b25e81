//! Text files in, and templates out.

use std::{fs::File, io::Read, path::Path};

use encoding_rs_io::DecodeReaderBytes;

use crate::{Error, Result};

/// Reads a file of up to `most` bytes, in UTF-8 or UTF-16. Comments may be in a legacy encoding.
pub(crate) fn read(path: &Path, what: &str, most: u64) -> Result<String> {
    let (file, mut bytes) = (File::open(path).map_err(Error::at(path))?, Vec::new());
    DecodeReaderBytes::new(file).take(most + 1).read_to_end(&mut bytes).map_err(Error::at(path))?;
    if bytes.len() as u64 > most {
        let cause = format!("this is not {what}: it is larger than {} KiB", most >> 10);
        return Err(Error::Unsuitable { path: path.into(), cause });
    }
    // Editors on old Macs end a line with a carriage return alone.
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    Ok(text.trim_start_matches('\u{feff}').into())
}

/// Puts each value where the template has its name between two `@`.
pub(crate) fn fill(template: &str, values: &[(&str, &dyn ToString)]) -> String {
    values.iter().fold(template.into(), |text, (name, value)| text.replace(&format!("@{name}@"), &value.to_string()))
}

/// Bytes as the digits of one number, whose highest byte is the last.
pub(crate) fn hex_number(bytes: &[u8]) -> String {
    bytes.iter().rev().map(|byte| format!("{byte:02x}")).collect()
}
