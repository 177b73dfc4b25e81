//! A canvas as a vector PDF of one page. Text is drawn as outlines, so no reader needs the font.

use std::{collections::BTreeSet, io::Write};

use ab_glyph::{Font, FontRef, OutlineCurve, Point};
use flate2::{Compression, write::ZlibEncoder};
use pdf_writer::{
    Content, Filter, Finish, Name, Pdf, Rect, Ref, TextStr,
    types::{LineCapStyle, LineJoinStyle},
};
use plotters::style::{Color, RGBAColor};

use super::canvas::{Anchor, Canvas, Shape, Spot};
use crate::{Error, Result, text};

const POINTS_PER_PIXEL: f32 = 0.75;

/// How far the baseline lies below a text's spot, in ems: half the height of a digit.
const BASELINE: f32 = 0.36;

impl Canvas {
    pub fn to_pdf(&self, title: &str) -> Result<Vec<u8>> {
        let (width, height) = (self.size.0 as f32 * POINTS_PER_PIXEL, self.size.1 as f32 * POINTS_PER_PIXEL);
        let font = FontRef::try_from_slice(dejavu::sans::regular()).map_err(Error::render)?;
        let mut painter = Painter { content: Content::new(), font, opacities: BTreeSet::new() };
        // A page is measured upwards from its bottom.
        painter.content.transform([POINTS_PER_PIXEL, 0.0, 0.0, -POINTS_PER_PIXEL, 0.0, height]);
        painter.content.set_line_join(LineJoinStyle::RoundJoin);
        self.shapes.iter().for_each(|shape| painter.paint(shape));
        let mut deflated = ZlibEncoder::new(Vec::new(), Compression::default());
        deflated.write_all(&painter.content.finish()).map_err(Error::render)?;

        let [catalogue, pages, only_page, content, about] = [1, 2, 3, 4, 5].map(Ref::new);
        let mut pdf = Pdf::new();
        // LaTeX warns of a figure that is newer than its own PDF 1.5.
        pdf.set_version(1, 4);
        pdf.catalog(catalogue).pages(pages);
        pdf.pages(pages).kids([only_page]).count(1);
        pdf.document_info(about).title(TextStr(&text::printable(title)));
        pdf.stream(content, &deflated.finish().map_err(Error::render)?).filter(Filter::FlateDecode);
        let mut page = pdf.page(only_page);
        page.parent(pages).media_box(Rect::new(0.0, 0.0, width, height)).contents(content);
        let mut resources = page.resources();
        let mut states = resources.ext_g_states();
        for &percent in &painter.opacities {
            let name = opacity_name(percent);
            states.insert(Name(name.as_bytes())).dict().pair(Name(b"ca"), f32::from(percent) / 100.0);
        }
        states.finish();
        resources.finish();
        page.finish();
        Ok(pdf.finish())
    }
}

fn opacity_name(percent: u8) -> String {
    format!("Opacity{percent}")
}

struct Painter {
    content: Content,
    font: FontRef<'static>,
    /// The opacities in use, in percent. The page must list them.
    opacities: BTreeSet<u8>,
}

impl Painter {
    fn paint(&mut self, shape: &Shape) {
        self.content.save_state();
        match *shape {
            Shape::Line(ref spots, colour, width) => self.stroke(spots, colour.to_rgba(), width),
            Shape::Dashes(ref spots, pattern, colour, width) => {
                self.content.set_dash_pattern(pattern.map(|length| length as f32), 0.0);
                self.stroke(spots, colour.to_rgba(), width);
            }
            Shape::Polygon(ref spots, colour) => self.fill(spots, colour),
            Shape::Rectangle(a, b, colour) => self.fill(&[a, (b.0, a.1), b, (a.0, b.1)], colour),
            Shape::Disc(at, radius, colour) => {
                // A line of no length with round ends is a disc.
                self.content.set_line_cap(LineCapStyle::RoundCap);
                self.stroke(&[at, at], colour.to_rgba(), 2.0 * radius);
            }
            Shape::Text(ref text, at, size, anchor, colour) => {
                self.set_colour(colour.to_rgba());
                self.write(text, at, size as f32, anchor);
            }
        }
        self.content.restore_state();
    }

    fn set_colour(&mut self, RGBAColor(red, green, blue, opacity): RGBAColor) {
        let [red, green, blue] = [red, green, blue].map(|level| f32::from(level) / 255.0);
        self.content.set_fill_rgb(red, green, blue).set_stroke_rgb(red, green, blue);
        if opacity < 1.0 {
            let percent = (100.0 * opacity).round() as u8;
            self.opacities.insert(percent);
            self.content.set_parameters(Name(opacity_name(percent).as_bytes()));
        }
    }

    fn stroke(&mut self, spots: &[Spot], colour: RGBAColor, width: f64) {
        self.set_colour(colour);
        self.content.set_line_width(width as f32);
        self.trace(spots).map(Content::stroke);
    }

    fn fill(&mut self, spots: &[Spot], colour: RGBAColor) {
        self.set_colour(colour);
        self.trace(spots).map(Content::fill_nonzero);
    }

    /// Starts a path, unless there are no spots.
    fn trace(&mut self, spots: &[Spot]) -> Option<&mut Content> {
        let (&(x, y), rest) = spots.split_first()?;
        self.content.move_to(x as f32, y as f32);
        for &(x, y) in rest {
            self.content.line_to(x as f32, y as f32);
        }
        Some(&mut self.content)
    }

    fn write(&mut self, text: &str, (x, y): Spot, size: f32, anchor: Anchor) {
        let glyphs: Vec<_> = text.chars().map(|letter| self.font.glyph_id(letter)).collect();
        let width: f32 = glyphs.iter().map(|&glyph| self.font.h_advance_unscaled(glyph)).sum();
        let em = self.font.units_per_em().unwrap_or(2048.0);
        let (scale, x, y) = (size / em, x as f32, y as f32);
        let (level, upright) = ([scale, 0.0, 0.0, -scale, x, y], [0.0, -scale, -scale, 0.0, x, y]);
        let (turn, before) = match anchor {
            Anchor::Start => (level, 0.0),
            Anchor::Middle => (level, 0.5),
            Anchor::End => (level, 1.0),
            Anchor::UpMiddle => (upright, 0.5),
            Anchor::UpEnd => (upright, 1.0),
        };
        self.content.transform(turn).transform([1.0, 0.0, 0.0, 1.0, -before * width, -BASELINE * em]);
        for glyph in glyphs {
            if let Some(outline) = self.font.outline(glyph) {
                self.fill_outline(&outline.curves);
            }
            self.content.transform([1.0, 0.0, 0.0, 1.0, self.font.h_advance_unscaled(glyph), 0.0]);
        }
    }

    fn fill_outline(&mut self, curves: &[OutlineCurve]) {
        // PDF has cubic curves alone. A quadratic one is the cubic whose handles reach two thirds of the way to its own.
        let handle = |end: Point, to: Point| Point { x: (end.x + 2.0 * to.x) / 3.0, y: (end.y + 2.0 * to.y) / 3.0 };
        let mut pen = None;
        for curve in curves {
            let [from, a, b, to] = match *curve {
                OutlineCurve::Line(from, to) => [from, from, to, to],
                OutlineCurve::Quad(from, middle, to) => [from, handle(from, middle), handle(to, middle), to],
                OutlineCurve::Cubic(from, a, b, to) => [from, a, b, to],
            };
            if pen.replace(to) != Some(from) {
                self.content.move_to(from.x, from.y);
            }
            self.content.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y);
        }
        self.content.fill_nonzero();
    }
}
