//! The header of a `.npy` array: a Python dictionary with the keys `descr`, `fortran_order` and `shape`.

use std::io::Read;

use crate::{
    Problem, Result,
    arrays::{Element, Header, Kind, tuple},
    error::{damaged, excerpt, refuse},
};

const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_BYTES: usize = 1 << 16;

/// Reads the header of an array that is `bytes` long with it. The inner error concerns this array alone.
pub(super) fn read(source: &mut dyn Read, bytes: u64) -> Result<Result<Header, String>, Problem> {
    let (mut start, mut length) = ([0; 8], [0; 4]);
    source.read_exact(&mut start).map_err(damaged)?;
    let length_bytes = match start.strip_prefix(MAGIC) {
        Some([1, 0]) => 2,
        Some([2 | 3, 0]) => 4,
        _ => refuse!(Invalid, "an array is not of NumPy's version 1, 2 or 3; save it again"),
    };
    source.read_exact(&mut length[..length_bytes]).map_err(damaged)?;
    let length = u32::from_le_bytes(length) as usize;
    let mut text = vec![0; puf_core::Error::check_range("the length of an array's header", length, 0..=MAX_BYTES)?];
    source.read_exact(&mut text).map_err(damaged)?;

    let dictionary = String::from_utf8_lossy(&text).replace('"', "'").replace(' ', "");
    let between = |before: &str, after| Some(dictionary.split_once(before)?.1.split_once(after)?.0);
    let Some(element) = between("'descr':'", '\'').and_then(element) else {
        let found = excerpt(text.trim_ascii());
        return Ok(Err(format!("its elements are not plain numbers (`{found}`); save it with `.astype('int8')`")));
    };
    let order_is = |word| dictionary.contains(&format!("'fortran_order':{word}"));
    let fortran_order = order_is("True");
    // Python 2 wrote long integers with an L.
    let sizes = |sizes: &str| sizes.split_terminator(',').map(|size| size.trim_end_matches('L').parse().ok()).collect();
    let held = bytes.saturating_sub((start.len() + length_bytes + length) as u64);
    match between("'shape':(", ')').and_then(sizes) {
        Some(shape) if fortran_order || order_is("False") => {
            Ok(Header::new(element, fortran_order, shape).and_then(|header| header.holding(held)))
        }
        _ => Err(damaged("an array has no order or no shape")),
    }
}

/// Understands a type string such as `<f8`.
pub(crate) fn element(descr: &str) -> Option<Element> {
    let (letter, size) = descr.trim_start_matches(['<', '>', '|', '=']).split_at_checked(1)?;
    let size = usize::from(size.parse::<u16>().ok()?);
    let (kind, bytes) = match letter {
        "b" => (Kind::Bool, size),
        "i" => (Kind::Int, size),
        "u" => (Kind::Uint, size),
        "f" => (Kind::Float, size),
        "c" => (Kind::Complex, size),
        "S" => (Kind::Text, size),
        "U" => (Kind::Text, 4 * size),
        _ => return None,
    };
    Element::new(kind, bytes, descr.starts_with('>'))
}

/// The header of an array in C order, of rank 2 or more, whose type string is `descr`.
pub(super) fn of(descr: &str, shape: &[usize]) -> Vec<u8> {
    let dictionary = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {}, }}", tuple(shape));
    // NumPy starts the data on a multiple of 64 bytes.
    let length = (10 + dictionary.len() + 1).next_multiple_of(64) - 10;
    let padded = format!("{dictionary:width$}\n", width = length - 1);
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), padded.as_bytes()].concat()
}
