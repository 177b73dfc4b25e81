//! Figures, tables and pages, as a user of the crate sees them.

use puf_report::{Axis, Cell, Figure, Page, Series, Table, Tone, number};

const HOSTILE: &str = "</text></svg><script>alert(\"$(id)\")</script>'\u{1b}";

/// The content of every `text` element.
fn texts(figure: &Figure) -> Vec<String> {
    let svg = figure.to_svg().unwrap();
    svg.split("\n</text>").filter_map(|part| part.rsplit_once(">\n")).map(|(_, text)| text.into()).collect()
}

fn attribute(element: &str, name: &str) -> f64 {
    element.split(&format!(" {name}=\"")).nth(1).unwrap().split('"').next().unwrap().parse().unwrap()
}

fn every_kind(name: &str, values: &[f64]) -> Vec<Series> {
    let points = || values.iter().zip(values.iter().rev()).map(|(&x, &y)| (x, y, y - x, y + x));
    vec![
        Series::line(name, points()),
        Series::band(name, points()),
        Series::scatter(name, points()),
        Series::bars(name, points()),
        Series::histogram(name, values.iter().copied(), 10),
        Series::boxes(name, values.iter().map(|&x| (x, values.to_vec()))),
    ]
}

#[test]
fn ticks_are_round_and_short() {
    let figure = Figure::new("", Axis::log("CRPs"), Axis::linear("Accuracy").percent().range(0.5, 1.0))
        .with(Series::line("", [(1e3, 0.6), (1e7, 0.9)]));
    let texts = texts(&figure);
    for tick in ["1k", "10k", "100k", "1M", "10M", "50%", "70%", "100%"] {
        assert!(texts.iter().any(|text| text == tick), "{tick} in {texts:?}");
    }
}

#[test]
fn the_length_of_a_bar_is_its_value() {
    let figure = Figure::new("", Axis::categories("", ["a", "b"]), Axis::linear(""))
        .with(Series::bars("", [(0.0, 100.0), (1.0, 75.0)]));
    let svg = figure.to_svg().unwrap();
    let bars: Vec<_> = svg.lines().filter(|line| line.starts_with("<rect") && line.contains("#0072B2")).collect();
    assert!((attribute(bars[1], "height") / attribute(bars[0], "height") - 0.75).abs() < 0.005);
}

#[test]
fn the_legend_lies_below_the_data() {
    let series = (0..12).map(|at| Series::scatter("entry", [(f64::from(at), f64::from(at % 2))]).style(0));
    let svg = Figure::new("", Axis::linear(""), Axis::linear("")).with_all(series).to_svg().unwrap();
    let discs: Vec<_> = svg.lines().filter(|line| line.starts_with("<circle")).map(|at| attribute(at, "cy")).collect();
    let (data, keys) = discs.split_at(12);
    assert_eq!(keys.len(), 12);
    assert!(keys.iter().all(|key| data.iter().all(|point| key > point)));
}

#[test]
fn any_numbers_give_a_picture_within_bounds() {
    let (nan, infinity) = (f64::NAN, f64::INFINITY);
    let samples: [&[f64]; 10] = [
        &[],
        &[0.0],
        &[3.0, 3.0, 3.0],
        &[nan, nan],
        &[infinity, -infinity, 1.0, nan, 2.0],
        &[f64::MAX, f64::MIN],
        &[9e299, -9e299, 1e-320],
        &[5e-324, 1e-323],
        &[1e17, 1e17 + 16.0],
        &[-1.0, -2.0, 1.0, 1.0 + f64::EPSILON],
    ];
    let axes = [Axis::linear("").percent(), Axis::log(""), Axis::whole(""), Axis::categories("", [""; 0])];
    for (at, values) in samples.into_iter().enumerate() {
        let first = values.first().copied().unwrap_or(nan);
        for (kind, axis) in axes.iter().enumerate() {
            let plot =
                Figure::new("", axis.clone(), axis.clone().range(first, first)).with_all(every_kind("a", values));
            let heat = Figure::heat_map("", axis.clone(), axis.clone(), axis.clone(), vec![values.to_vec(), vec![]]);
            for figure in [plot.horizontal(first, "").vertical(first, ""), heat] {
                let figure = figure.size(0, 0);
                let svg = figure.to_svg().unwrap();
                assert!(svg.len() < 200_000 && !svg.contains("NaN") && !svg.contains("2147483"), "{values:?} {axis:?}");
                if kind == at % axes.len() {
                    assert!(figure.to_png().unwrap().starts_with(b"\x89PNG"));
                    assert!(figure.to_pdf().unwrap().starts_with(b"%PDF"));
                }
            }
        }
    }
}

#[test]
fn hostile_text_stays_text_everywhere_in_a_page() {
    let axis = Axis::categories(HOSTILE, [HOSTILE]);
    let figure = Figure::heat_map(HOSTILE, axis.clone(), axis, Axis::linear(HOSTILE), vec![vec![1.0]])
        .with_all(every_kind(HOSTILE, &[0.0]))
        .horizontal(0.0, HOSTILE);
    let mut table = Table::new([HOSTILE, "b"]);
    table.row([HOSTILE.into(), Cell::shown(1.0, HOSTILE)]);
    let mut page = Page::new(HOSTILE);
    page.heading(HOSTILE).subheading(HOSTILE).paragraph(HOSTILE).small(HOSTILE).list([HOSTILE]).code(HOSTILE);
    page.callout(Tone::Note, HOSTILE, [HOSTILE]).table(table).details(HOSTILE, |page| {
        page.figure(figure, HOSTILE);
    });
    let html = page.to_html().unwrap();
    assert!(!html.contains("<script") && !html.contains("alert(\"") && !html.contains('\u{1b}'));
    assert_eq!(html.matches("<svg").count(), html.matches("</svg>").count());
    assert!(html.matches("&lt;script&gt;").count() >= 16);
}

#[test]
fn csv_keeps_formulas_as_text_and_numbers_as_numbers() {
    let mut table = Table::new(["=name", "value"]);
    for text in ["=1+1", "+1", "-1", "@a", "\tb", "\rc", " =d", "e,\"f\""] {
        table.row([text.into()]);
    }
    table.row([u64::MAX.into(), (-0.123_456_789).into()]).row([f64::NAN.into(), Cell::percent(0.5)]);
    let expected = "'=name,value\n'=1+1,\n'+1,\n'-1,\n'@a,\n'\tb,\n\"'\rc\",\n' =d,\n\"e,\"\"f\"\"\",\n\
                    18446744073709551615,-0.123456789\n,0.5\n";
    assert_eq!(table.to_csv().unwrap(), expected);
}

#[test]
fn latex_keeps_commands_as_text() {
    let mut table = Table::new(["a&b", "Share"]);
    table.row([r"[1] \input{x}_^^5c".into(), Cell::percent(0.5)]);
    let expected = [
        r"\begin{tabular}{lr}",
        r"\hline",
        r"a\&b & Share \\",
        r"\hline",
        r"{[}1] \textbackslash{}input\{x\}\_\textasciicircum{}\textasciicircum{}5c & 50.0\% \\",
        r"\hline",
        r"\end{tabular}",
    ];
    assert!(table.to_latex().lines().eq(expected), "{}", table.to_latex());
}

#[test]
fn latex_breaks_long_headings_and_sentences_and_has_minus_signs() {
    let mut table = Table::new(["Errors to correct", "Remark"]);
    table.row([(-40).into(), "Out of reach: noise limits any model to about 97%.".into()]);
    let latex = table.to_latex();
    for part in [r"{rp{0.62\linewidth}}", r"Errors to\\correct", "$-$40 &"] {
        assert!(latex.contains(part), "{latex}");
    }
}

#[test]
fn markdown_keeps_its_columns() {
    let mut table = Table::new(["a|b", "unused", "CRPs"]);
    table.row(["<b>*x*\ny".into(), Cell::Empty, Cell::count(1_200_030)]);
    let expected = "| a\\|b | CRPs |\n|---|--:|\n| \\<b\\>\\*x\\* y | 1,200,030 |\n";
    assert_eq!(table.without_empty_columns().to_markdown(), expected);
}

#[test]
fn rounding_never_makes_a_share_all_or_nothing() {
    assert_eq!([0.99996, 1.0, 0.0, 0.0002, 0.5].map(number::percent), ["99.996%", "100.0%", "0.0%", "0.02%", "50.0%"]);
    assert_eq!([999.9, 12_345.0, -2e6, 0.1 + 0.2, 1e-7].map(number::compact), ["1k", "12.3k", "-2M", "0.3", "1e-7"]);
}

#[test]
fn a_page_may_replace_only_a_page() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.html");
    let check = |path: &std::path::Path| puf_save::Guard::default().check([&Page::target(path)]);
    check(&path).unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    std::fs::write(&path, "<!DOCTYPE html>\n".repeat(20)).unwrap();
    for refused in [&path, folder.path(), &folder.path().join("missing/page.html")] {
        assert!(check(refused).is_err());
    }
    Page::new("Ours").write(&path).unwrap();
    check(&path).unwrap();
}

#[test]
fn an_unknown_extension_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let error = Figure::new("", Axis::linear(""), Axis::linear("")).write(folder.path().join("plot.jpg")).unwrap_err();
    assert!(error.to_string().contains(".svg, .png or .pdf"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
