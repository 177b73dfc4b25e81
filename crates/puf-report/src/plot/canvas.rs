//! Shapes in CSS pixels, and plotters' two ways of painting them.

use std::sync::LazyLock;

use plotters::{
    element::DashedPathElement,
    prelude::*,
    style::{
        register_font,
        text_anchor::{HPos, Pos, VPos},
    },
};

use crate::{Error, Result, text};

/// A place on the canvas, from the top left.
pub(super) type Spot = (f64, f64);

/// Plotters copies this name into SVG, so it lists what a browser should fall back on.
const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";

/// Plotters' coordinates are whole numbers, so it paints on a grid this much finer than a CSS pixel.
const FINE: u32 = 4;

/// Plotters' font size for each pixel of an em in SVG.
const EM: f64 = 1.24;

fn font(size: f64) -> FontDesc<'static> {
    static REGISTERED: LazyLock<bool> =
        LazyLock::new(|| register_font(FAMILY, FontStyle::Normal, dejavu::sans::regular()).is_ok());
    LazyLock::force(&REGISTERED);
    FontDesc::new(FontFamily::Name(FAMILY), size * EM * f64::from(FINE), FontStyle::Normal)
}

/// How wide a text is at this size.
pub(super) fn width_of(text: &str, size: f64) -> f64 {
    font(size).box_size(&text::printable(text)).map_or(0.0, |(width, _)| f64::from(width) / f64::from(FINE))
}

/// Which part of a text is at its spot. `Up` texts read from the bottom to the top.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
    UpMiddle,
    UpEnd,
}

pub(super) enum Shape {
    Line(Vec<Spot>, RGBColor, f64),
    Dashes(Vec<Spot>, [f64; 2], RGBColor, f64),
    Polygon(Vec<Spot>, RGBAColor),
    Rectangle(Spot, Spot, RGBAColor),
    Disc(Spot, f64, RGBColor),
    Text(String, Spot, f64, Anchor, RGBColor),
}

pub(crate) struct Canvas {
    pub size: (u32, u32),
    pub(super) shapes: Vec<Shape>,
}

impl Canvas {
    pub fn line(&mut self, path: impl Into<Vec<Spot>>, colour: RGBColor, width: f64) {
        self.shapes.push(Shape::Line(path.into(), colour, width));
    }

    pub fn rectangle(&mut self, a: Spot, b: Spot, colour: impl Color) {
        let (low, high) = ((a.0.min(b.0), a.1.min(b.1)), (a.0.max(b.0), a.1.max(b.1)));
        self.shapes.push(Shape::Rectangle(low, high, colour.to_rgba()));
    }

    pub fn outline(&mut self, a: Spot, b: Spot, colour: RGBColor, width: f64) {
        self.line([a, (b.0, a.1), b, (a.0, b.1), a], colour, width);
    }

    pub(super) fn text(&mut self, content: &str, at: Spot, size: f64, anchor: Anchor, colour: RGBColor) {
        self.shapes.push(Shape::Text(text::printable(content), at, size, anchor, colour));
    }

    fn fine_size(&self) -> (u32, u32) {
        (self.size.0 * FINE, self.size.1 * FINE)
    }

    /// Paints every shape, and each text `sink` ems below its spot.
    fn paint(&self, backend: impl DrawingBackend, sink: f64) -> Result<()> {
        let area = backend.into_drawing_area();
        let fine = |length: f64| (length * f64::from(FINE)).round() as i32;
        let spot = |&(x, y): &Spot| (fine(x), fine(y));
        let path = |spots: &[Spot]| spots.iter().map(spot).collect::<Vec<_>>();
        area.fill(&WHITE).map_err(Error::render)?;
        for shape in &self.shapes {
            match shape {
                Shape::Line(spots, colour, width) => {
                    area.draw(&PathElement::new(path(spots), colour.stroke_width(fine(*width) as u32)))
                }
                Shape::Dashes(spots, [dash, gap], colour, width) => {
                    let style = colour.stroke_width(fine(*width) as u32);
                    area.draw(&DashedPathElement::new(path(spots), fine(*dash), fine(*gap), style))
                }
                Shape::Polygon(spots, colour) => area.draw(&Polygon::new(path(spots), colour.filled())),
                Shape::Rectangle(a, b, colour) => area.draw(&Rectangle::new([spot(a), spot(b)], colour.filled())),
                Shape::Disc(at, radius, colour) => area.draw(&Circle::new(spot(at), fine(*radius), colour.filled())),
                Shape::Text(content, at, size, anchor, colour) => {
                    let (along, turn) = match anchor {
                        Anchor::Start => (HPos::Left, FontTransform::None),
                        Anchor::Middle => (HPos::Center, FontTransform::None),
                        Anchor::End => (HPos::Right, FontTransform::None),
                        Anchor::UpMiddle => (HPos::Center, FontTransform::Rotate270),
                        Anchor::UpEnd => (HPos::Right, FontTransform::Rotate270),
                    };
                    let at = match turn {
                        FontTransform::None => (at.0, at.1 + sink * size),
                        _ => (at.0 + sink * size, at.1),
                    };
                    let style = font(*size).transform(turn).color(colour).pos(Pos::new(along, VPos::Center));
                    area.draw_text(content, &style, spot(&at))
                }
            }
            .map_err(Error::render)?;
        }
        area.present().map_err(Error::render)
    }

    pub fn to_svg(&self, title: &str) -> Result<String> {
        let mut inner = String::new();
        self.paint(SVGBackend::with_string(&mut inner, self.fine_size()), 0.06)?;
        // An outer element scales the fine grid down, and names the picture for screen readers.
        let ((width, height), (fine_width, fine_height), title) = (self.size, self.fine_size(), text::html(title));
        Ok(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {fine_width} {fine_height}\" role=\"img\" aria-label=\"{title}\">\n{inner}</svg>\n"
        ))
    }

    pub fn to_png(&self) -> Result<Vec<u8>> {
        let (width, height) = self.fine_size();
        let stride = 3 * width as usize;
        let mut pixels = vec![0; stride * height as usize];
        // Plotters centres text higher in a bitmap than a browser does.
        self.paint(BitMapBackend::with_buffer(&mut pixels, (width, height)), 0.24)?;
        // Plotters leaves thick lines jagged. Averaging blocks of 2 by 2 smooths them.
        let mut halved = Vec::with_capacity(pixels.len() / 4);
        for rows in pixels.chunks_exact(2 * stride) {
            for (upper, lower) in rows[..stride].chunks_exact(6).zip(rows[stride..].chunks_exact(6)) {
                let sum =
                    |c: usize| [upper[c], upper[c + 3], lower[c], lower[c + 3]].map(u16::from).iter().sum::<u16>();
                halved.extend([0, 1, 2].map(|channel| (sum(channel) / 4) as u8));
            }
        }
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width / 2, height / 2);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header().map_err(Error::render)?;
        writer.write_image_data(&halved).and_then(|()| writer.finish()).map_err(Error::render)?;
        Ok(file)
    }
}
