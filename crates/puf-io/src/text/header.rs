//! The line that names a table's columns.

use super::{cells::Cells, fields};
use crate::names::{Kind, Name};

/// The shape of the rows under a header.
pub(super) struct Below<'a> {
    pub separator: u8,
    /// The positions of their filled cells.
    pub places: &'a [usize],
    /// Their cells, with empty ones at the end.
    pub cells: usize,
    /// Whether the first column counts the rows.
    pub counts: bool,
}

/// The name at each position, if the line is a header and not a title. Every filled column has one.
pub(super) fn names(line: &[u8], below: &Below, cutter: &mut Cells) -> Option<Vec<Option<Name>>> {
    let width = below.places.len();
    let name = |text: &[u8]| Name::new(&String::from_utf8_lossy(text));
    let mut listed: Vec<_> = fields::split(line, below.separator).map(name).collect();
    let is_title = width == 1 && listed.len() == 1 && line.iter().filter(|&&byte| byte == b' ').count() > 1
        || !line.iter().any(u8::is_ascii_alphanumeric)
        // pandas' header for two columns could be a row, so it is listed.
        || listed.iter().map(|name| &name.text).eq(["0", "1"]);
    if is_title {
        return None;
    }

    let mut placed: Vec<_> = cutter.cut(line).into_iter().map(|cell| (!cell.is_empty()).then(|| name(cell))).collect();
    let is_unnamed = |place: &&usize| placed.get(**place).is_none_or(Option::is_none);
    let unnamed: Vec<_> = below.places.iter().filter(is_unnamed).copied().collect();
    let tells_roles = listed.iter().any(|name| matches!(name.kind, Kind::Challenge | Kind::Response));
    // pandas leaves the cell above its row numbers empty.
    let covers = unnamed.is_empty() || unnamed == [0] && width > 1;
    let has_gaps = tells_roles && 2 * unnamed.len() < width && unnamed.iter().all(|&place| place < placed.len());
    let has_extra = listed.len() + unnamed.len() > width;
    let is_cut = fields::is_delimiter(below.separator) && (tells_roles || placed.len() <= below.cells);
    if (covers || has_gaps) && (!has_extra || is_cut) {
        for place in unnamed {
            placed[place] = Some(Name::new(if place == 0 { "index" } else { "" }));
        }
        return Some(placed);
    }

    // R leaves that cell out.
    if listed.len() + 1 == width && below.counts {
        listed.insert(0, Name::new("index"));
    }
    // One name may stand over all the challenge's columns, as in merged cells.
    if let [first, second] = &listed[..]
        && [first.kind, second.kind] == [Kind::Response, Kind::Challenge]
    {
        listed.resize(width.max(2), second.clone());
    }
    if listed.len() != width {
        return None;
    }
    let mut names = vec![None; below.places[width - 1] + 1];
    below.places.iter().zip(listed).for_each(|(&place, name)| names[place] = Some(name));
    Some(names)
}
