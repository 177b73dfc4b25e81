//! Colours, markers and dashes. No two series differ by colour alone.

use plotters::style::{Color, RGBColor};

use super::canvas::{Canvas, Shape, Spot};

pub(super) const INK: RGBColor = RGBColor(0x1c, 0x21, 0x27);
pub(super) const GREY: RGBColor = RGBColor(0x66, 0x6e, 0x78);
pub(super) const GRID: RGBColor = RGBColor(0xe3, 0xe7, 0xeb);

/// Okabe and Ito's palette without its yellow, which is faint on white.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0x00, 0x00, 0x00),
];

/// The lengths of a dash and of a gap.
const DASHES: [Option<[f64; 2]>; 4] = [None, Some([9.0, 4.0]), Some([3.0, 3.0]), Some([18.0, 5.0])];

/// The corners of the markers that follow the disc.
const MARKERS: [&[Spot]; 4] = [
    &[(-3.2, -3.2), (3.2, -3.2), (3.2, 3.2), (-3.2, 3.2)],
    &[(0.0, -4.8), (4.4, 3.2), (-4.4, 3.2)],
    &[(0.0, -4.8), (4.2, 0.0), (0.0, 4.8), (-4.2, 0.0)],
    &[(0.0, 4.8), (4.4, -3.2), (-4.4, -3.2)],
];

/// The look of one series. The three lists have coprime lengths, so 140 series all differ.
#[derive(Clone, Copy)]
pub(super) struct Style(pub usize);

impl Style {
    pub fn colour(self) -> RGBColor {
        COLOURS[self.0 % COLOURS.len()]
    }

    pub fn line(self, canvas: &mut Canvas, path: &[Spot]) {
        dashed(canvas, path, DASHES[self.0 % DASHES.len()], self.colour(), 1.75);
    }

    pub fn marker(self, canvas: &mut Canvas, at: Spot) {
        self.marker_in(canvas, at, self.colour(), 1.0);
    }

    pub fn marker_in(self, canvas: &mut Canvas, (x, y): Spot, colour: RGBColor, size: f64) {
        canvas.shapes.push(match (self.0 % (MARKERS.len() + 1)).checked_sub(1) {
            None => Shape::Disc((x, y), 3.5 * size, colour),
            Some(kind) => {
                let corners = MARKERS[kind].iter().map(|(dx, dy)| (x + dx * size, y + dy * size));
                Shape::Polygon(corners.collect(), colour.to_rgba())
            }
        });
    }
}

/// The `number`th reference line of a figure. None is solid, like the grid and the first series.
pub(super) fn reference(canvas: &mut Canvas, number: usize, path: &[Spot]) {
    const PATTERNS: [[f64; 2]; 4] = [[8.0, 6.0], [2.0, 5.0], [14.0, 3.0], [22.0, 10.0]];
    dashed(canvas, path, Some(PATTERNS[number % PATTERNS.len()]), GREY, 1.25);
}

fn dashed(canvas: &mut Canvas, path: &[Spot], pattern: Option<[f64; 2]>, colour: RGBColor, width: f64) {
    let length: f64 = path.windows(2).map(|pair| (pair[1].0 - pair[0].0).hypot(pair[1].1 - pair[0].1)).sum();
    // A scribble would need dashes without end, and nobody could see them.
    match pattern.filter(|_| length <= 10_000.0) {
        Some(pattern) => canvas.shapes.push(Shape::Dashes(path.into(), pattern, colour, width)),
        None => canvas.line(path, colour, width),
    }
}
