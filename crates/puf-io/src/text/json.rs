//! CRPs in JSON, as the table that they spell.

use serde_json::{Map, Value};

use super::fields;

/// Whether text that starts so may be one JSON document. An object or a list on each line is a table already.
pub(super) fn is_likely(start: &[u8]) -> bool {
    let start = start.trim_ascii_start();
    let mut lines = start.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let is_one_a_line =
        lines.next().is_some_and(|line| line.len() > 2) && lines.next().is_some_and(|line| line[0] == b'{');
    match start {
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [b'{' | b'[' | b'"', ..]),
        [b'{', rest @ ..] => rest.trim_ascii_start().starts_with(b"\"") && !is_one_a_line,
        _ => false,
    }
}

/// A table with tabs between its cells. The document is a list of rows, a list for each column, or a map from
/// challenge to response, perhaps under a key beside some single values.
pub(super) fn table(document: &Value) -> Result<Vec<u8>, String> {
    let mut text = String::new();
    match document {
        Value::Array(rows) => match rows.first() {
            Some(Value::Object(first)) => {
                line(first.keys().map(|key| clean(key)), &mut text);
                rows.iter().for_each(|row| line(first.keys().map(|key| cell(&row[key])), &mut text));
            }
            _ => {
                let cells = |row: &Value| row.as_array().map_or(vec![cell(row)], |row| row.iter().map(cell).collect());
                rows.iter().for_each(|row| line(cells(row).into_iter(), &mut text));
            }
        },
        Value::Object(map) if map.len() > 2 && map.keys().all(|key| fields::is_value(key.as_bytes())) => {
            map.iter().for_each(|(key, value)| line([clean(key), cell(value)].into_iter(), &mut text));
        }
        Value::Object(map) => return columns(map),
        _ => {}
    }
    Ok(text.into_bytes())
}

fn columns(map: &Map<String, Value>) -> Result<Vec<u8>, String> {
    let columns: Vec<_> = map.iter().filter_map(|(name, value)| Some((name, column(value)?))).collect();
    let nested: Vec<_> = map.values().filter(|value| value.is_object()).collect();
    match (&columns[..], &nested[..]) {
        ([], [only]) => return table(only),
        ([], _) => return Err("this JSON has no list of CRPs".into()),
        ([(name, rows)], _) if rows.first().is_some_and(|row| row.is_object()) => return table(&map[*name]),
        _ => {}
    }
    let (first, len) = (columns[0].0, columns[0].1.len());
    if let Some((name, other)) = columns.iter().find(|(_, rows)| rows.len() != len) {
        return Err(format!(
            "the JSON list `{}` has {len} items, but `{}` has {}",
            clean(first),
            clean(name),
            other.len()
        ));
    }
    let mut text = String::new();
    line(columns.iter().map(|(name, _)| clean(name)), &mut text);
    (0..len).for_each(|row| line(columns.iter().map(|(_, rows)| cell(rows[row])), &mut text));
    Ok(text.into_bytes())
}

/// A list, or the map from row number to value that pandas writes.
fn column(value: &Value) -> Option<Vec<&Value>> {
    match value {
        Value::Array(rows) => Some(rows.iter().collect()),
        Value::Object(map) if !map.is_empty() => (0..map.len()).map(|row| map.get(&row.to_string())).collect(),
        _ => None,
    }
}

fn line(cells: impl Iterator<Item = String>, text: &mut String) {
    *text += &cells.collect::<Vec<_>>().join("\t");
    text.push('\n');
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => clean(text),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

fn clean(text: &str) -> String {
    text.replace(char::is_control, " ")
}
