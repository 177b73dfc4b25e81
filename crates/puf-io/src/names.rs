//! What the name of a column, an array or a file says about its content.

/// What a name suggests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Challenge,
    Response,
    /// A row number, a time or a note, which says nothing about the CRP.
    Serial,
    /// A device, or a row's validity: rows that differ in it do not belong in one set.
    Condition,
    Other,
}

const CHALLENGE: [&str; 9] = ["c", "ch", "chl", "x", "input", "inputs", "feature", "features", "phi"];
const RESPONSE: [&str; 13] = [
    "r",
    "res",
    "rsp",
    "y",
    "out",
    "output",
    "outputs",
    "label",
    "labels",
    "target",
    "targets",
    "final",
    "information",
];
const SERIAL: [&str; 15] = [
    "run",
    "seed",
    "rep",
    "reading",
    "no",
    "nr",
    "num",
    "number",
    "row",
    "sample",
    "seq",
    "count",
    "trial",
    "repeat",
    "iteration",
];
const ALWAYS_SERIAL: [&str; 11] =
    ["comment", "comments", "note", "notes", "time", "timestamp", "date", "index", "idx", "id", "unnamed"];
const CONDITION: [&str; 9] = ["dut", "device", "board", "chip", "fpga", "instance", "puf", "valid", "status"];

#[derive(Debug, Clone)]
pub(crate) struct Name {
    /// The name in lower case.
    pub text: String,
    /// That without its number.
    pub stem: String,
    pub number: Option<usize>,
    pub kind: Kind,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let text = name.to_lowercase();
        // A unit, as in `T (C)`, says nothing of the role.
        let subject = text.split(['(', '[', '（']).find(|part| !part.is_empty()).unwrap_or_default();
        let has = |list: &[&str]| subject.split(|c: char| !c.is_alphabetic()).any(|word| list.contains(&word));
        let kind = match (of_file(&text), has(&CHALLENGE), has(&RESPONSE)) {
            (Kind::Other, false, false) if has(&CONDITION) => Kind::Condition,
            _ if has(&ALWAYS_SERIAL) => Kind::Serial,
            (Kind::Other, true, false) => Kind::Challenge,
            (Kind::Other, false, true) => Kind::Response,
            (Kind::Other, ..) if has(&SERIAL) || text == "#" => Kind::Serial,
            (kind, ..) => kind,
        };
        let stem = text.trim_matches(|c: char| !c.is_alphabetic()).into();
        Self { stem, number: text.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok(), kind, text }
    }
}

/// Files are named more freely than columns, so only the two plain words count.
pub(crate) fn of_file(name: &str) -> Kind {
    let name = name.to_lowercase();
    match (name.contains("chal"), name.contains("resp")) {
        (true, false) => Kind::Challenge,
        (false, true) => Kind::Response,
        _ => Kind::Other,
    }
}

/// A path's last part, without its extensions.
pub(crate) fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.split('.').next().unwrap_or(name)
}
