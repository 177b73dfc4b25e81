//! The names of devices and conditions, and their order.

use std::cmp::Ordering;

use puf_io::Factor;

/// What a path or a row says of its readings. An empty name says nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Label {
    pub device: String,
    pub condition: String,
}

impl Label {
    pub fn of<'a>(values: impl IntoIterator<Item = (Factor, &'a str)>) -> Self {
        let mut label = Self::default();
        for (factor, value) in values {
            match factor {
                Factor::Device => label.device = joined(&label.device, value),
                Factor::Condition => label.condition = joined(&label.condition, value),
                Factor::Reading => {}
            }
        }
        label
    }
}

/// Two names as one. Either may be empty.
pub(crate) fn joined(first: &str, second: &str) -> String {
    format!("{first} {second}").trim().replace(char::is_control, " ")
}

/// The order in which `board2` comes before `board10`.
pub(crate) fn natural(a: &str, b: &str) -> Ordering {
    fn runs(name: &str) -> impl Iterator<Item = (usize, &[u8])> {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| {
            let digits = &run[run.iter().take_while(|&&byte| byte == b'0').count()..];
            (if run[0].is_ascii_digit() { digits.len() } else { usize::MAX }, digits)
        })
    }
    runs(a).cmp(runs(b)).then(a.cmp(b))
}

/// The numbers in a name such as `T-40`, `m40C` or `25C 1.2V`.
fn numbers(name: &str) -> Vec<f64> {
    let name = name.replace('\u{2212}', "-");
    let is_numeric = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
    let runs: Vec<_> = name.as_bytes().chunk_by(|a, b| is_numeric(a) == is_numeric(b)).collect();
    let number = |at: usize| {
        let value: f64 = str::from_utf8(runs[at]).ok().filter(|_| is_numeric(&runs[at][0]))?.parse().ok()?;
        let before = at.checked_sub(1).map_or(&[][..], |before| runs[before]);
        // The dash in `temp-25` joins two words.
        let is_negative = matches!(
            before,
            [b'-' | b'm'] | [b'T' | b't' | b' ' | b'_' | b'=', b'-' | b'm'] | [.., b' ' | b'_' | b'=', b'-']
        );
        Some(if is_negative { -value } else { value })
    };
    (0..runs.len()).filter_map(number).collect()
}

/// Puts conditions in the order of their numbers.
pub(crate) fn sort_conditions(names: &mut [String]) {
    names.sort_by(|a, b| numbers(a).partial_cmp(&numbers(b)).unwrap_or(Ordering::Equal).then_with(|| natural(a, b)));
}

/// Whether a condition's name says that it is the usual one.
pub(crate) fn is_nominal(name: &str) -> bool {
    const NOMINAL: [&str; 9] = ["", "nominal", "nom", "reference", "ref", "room", "ambient", "enrolment", "enrollment"];
    NOMINAL.contains(&name.to_lowercase().as_str())
}

/// Of sorted conditions, the one that is named as nominal; else one at room temperature; else the middle one.
pub(crate) fn likeliest_reference<'a>(names: &[&'a str]) -> Option<&'a str> {
    let from_room = |name: &str| numbers(name).iter().map(|number| (number - 25.0).abs()).fold(f64::MAX, f64::min);
    let nearest = names.iter().map(|name| from_room(name)).fold(f64::MAX, f64::min);
    let mut likely: Vec<_> = names.iter().filter(|name| is_nominal(name)).collect();
    if likely.is_empty() {
        // Rooms are from 20 to 30 °C.
        likely = names.iter().filter(|name| nearest > 5.0 || from_room(name) == nearest).collect();
    }
    likely.get(likely.len().saturating_sub(1) / 2).map(|name| **name)
}

/// The name that `given` means: itself, or the only one with that number, as `25` is for `T25`.
pub(crate) fn find(names: &[String], given: &str) -> Option<usize> {
    let by_number = || {
        let number: f64 = given.parse().ok()?;
        let found: Vec<_> = (0..names.len()).filter(|&at| numbers(&names[at]) == [number]).collect();
        if let [only] = found[..] { Some(only) } else { None }
    };
    names.iter().position(|name| name.eq_ignore_ascii_case(given)).or_else(by_number)
}

/// The first few names.
pub(crate) fn listing(names: impl ExactSizeIterator<Item = impl AsRef<str>>) -> String {
    const MOST: usize = 6;
    let more = if names.len() > MOST { format!(" and {} more", names.len() - MOST) } else { String::new() };
    names.take(MOST).map(|name| name.as_ref().to_string()).collect::<Vec<_>>().join(", ") + &more
}
