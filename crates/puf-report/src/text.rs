//! Keeping text as text.

/// One line without what XML forbids (plotters escapes only markup) or what reverses the text around it.
pub(crate) fn printable(text: &str) -> String {
    let replace = |c: char| match c {
        '\t' | '\n' | '\r' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(replace).collect()
}

/// Safe between tags and in a quoted attribute.
pub(crate) fn html(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into_owned()
}

/// Safe in a cell of a Markdown table.
pub(crate) fn markdown(text: &str) -> String {
    let escape = |c: char| "\\`*_[]<>|&~$".contains(c).then_some('\\').into_iter().chain([c]);
    printable(text).chars().flat_map(escape).collect()
}

/// Safe in a cell of a LaTeX table.
pub(crate) fn latex(text: &str) -> String {
    let escape = |c: char| match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        // At the start of a row, these would be options of the line break before it.
        '[' | '*' => format!("{{{c}}}"),
        '\\' => "\\textbackslash{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '~' => "\\textasciitilde{}".into(),
        // The default font has other signs in the places of these, or none.
        '<' | '>' | '|' => format!("${c}$"),
        '≤' => "$\\leq$".into(),
        '≥' => "$\\geq$".into(),
        '−' => "$-$".into(),
        'σ' => "$\\sigma$".into(),
        _ => c.into(),
    };
    // A hyphen that starts a number is a minus sign.
    let is_negative = |word: &str| matches!(word.trim_start_matches('(').as_bytes(), [b'-', b'0'..=b'9', ..]);
    let signed = |word: &str| if is_negative(word) { word.replacen('-', "−", 1) } else { word.into() };
    printable(text).split(' ').map(signed).collect::<Vec<_>>().join(" ").chars().map(escape).collect()
}

/// A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first.
pub(crate) fn spreadsheet(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text.into() }
}
