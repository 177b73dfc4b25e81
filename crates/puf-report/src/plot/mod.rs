//! Laying a figure out. The plot has a fixed height, and the canvas grows to hold the text around it.

mod canvas;
mod heat;
mod labels;
mod legend;
mod marks;
mod pdf;
mod ruler;
mod style;

use canvas::{Anchor, Canvas};
use heat::Heat;
use labels::{LEADING, SMALL};
use ruler::Ruler;
use style::{GREY, GRID, INK, Style};

use crate::{Axis, Figure, Scale, Series};

const TITLE: f64 = 14.0;
const LABEL: f64 = 12.0;
const EDGE: f64 = 12.0;

/// The two axes, in place on the canvas.
struct Frame<'a> {
    x: Ruler<'a>,
    y: Ruler<'a>,
}

fn styled(figure: &Figure) -> impl Iterator<Item = (&Series, Style)> {
    figure.series.iter().enumerate().map(|(place, series)| (series, Style(series.style.unwrap_or(place))))
}

/// The axis along `cells` cells of a heat map.
fn along_cells(axis: &Axis, cells: usize) -> Axis {
    match axis.scale {
        Scale::Categories(_) => axis.clone(),
        _ => Axis::whole(&axis.label).range(-0.5, cells.max(1) as f64 - 0.5),
    }
}

pub(crate) fn draw(figure: &Figure) -> Canvas {
    let (width, height) = (f64::from(figure.size.0.clamp(400, 2000)), f64::from(figure.size.1.clamp(80, 2000)));
    let mut canvas = Canvas { size: (width as u32, 0), shapes: Vec::new() };
    let heat = figure.heat_map.as_ref().map(Heat::new);
    let (x_axis, y_axis) = match figure.heat_map.as_ref().zip(heat.as_ref()) {
        Some((map, heat)) => (along_cells(&figure.x, heat.columns), along_cells(&figure.y, map.rows.len())),
        None => (figure.x.clone(), figure.y.clone()),
    };
    let (mut xs, mut ys) = marks::extent(figure);
    let is_blank = heat.is_none() && !ys.iter().any(|y| y.is_finite());
    for line in &figure.references {
        if line.vertical { &mut xs } else { &mut ys }.push(line.value);
    }
    let mut frame = Frame { x: Ruler::fit(&x_axis, xs, 0.03), y: Ruler::fit(&y_axis, ys, 0.05) };

    let mut top = 16.0;
    for line in labels::fit(&figure.title, TITLE, width - 2.0 * EDGE, 3) {
        canvas.text(&line, (width / 2.0, top), TITLE, Anchor::Middle, INK);
        top += 19.0;
    }
    let bottom = top + height;
    frame.y.span = if heat.is_some() { (top, bottom) } else { (bottom, top) };
    let left = label_y(&mut canvas, &frame.y, width / 4.0);
    let right = width - heat.as_ref().map_or(2.0 * EDGE, |heat| heat.bar_width() + EDGE);
    frame.x.span = (left, right);
    let below = label_x(&mut canvas, &frame.x, bottom);

    match &heat {
        Some(heat) => heat.draw(&mut canvas, &frame),
        None => draw_grid(&mut canvas, &frame),
    }
    if is_blank {
        canvas.text("No data", ((left + right) / 2.0, (top + bottom) / 2.0), TITLE, Anchor::Middle, GREY);
    }
    marks::draw(&mut canvas, figure, &frame);
    for (number, line) in figure.references.iter().enumerate() {
        let path = match line.vertical {
            true => frame.x.at(line.value).map(|x| [(x, bottom), (x, top)]),
            false => frame.y.at(line.value).map(|y| [(left, y), (right, y)]),
        };
        path.inspect(|path| style::reference(&mut canvas, number, path));
    }
    canvas.size.1 = (legend::draw(&mut canvas, figure, (left.min(80.0), width - EDGE), below + 4.0) + 6.0) as u32;
    canvas
}

/// The ticks that a ruler has room for, as pixels with labels.
fn ticks(ruler: &Ruler, spacing: f64) -> Vec<(f64, String)> {
    let length = (ruler.span.1 - ruler.span.0).abs();
    let ticks = labels::thin(ruler.ticks((length / spacing) as usize), length);
    ticks.into_iter().map(|(value, label)| (ruler.at_or_end(value), label)).collect()
}

fn x_ticks(ruler: &Ruler) -> Vec<(f64, String)> {
    ticks(ruler, 62.0)
}

fn y_ticks(ruler: &Ruler) -> Vec<(f64, String)> {
    ticks(ruler, 32.0)
}

fn draw_grid(canvas: &mut Canvas, frame: &Frame) {
    let ((left, right), (bottom, top)) = (frame.x.span, frame.y.span);
    for (y, _) in y_ticks(&frame.y) {
        canvas.line([(left, y), (right, y)], GRID, 1.0);
    }
    if !frame.x.has_categories() {
        for (x, _) in x_ticks(&frame.x) {
            canvas.line([(x, bottom), (x, top)], GRID, 1.0);
        }
    }
    canvas.line([(left, top), (left, bottom), (right, bottom)], GREY, 1.0);
}

/// Writes the title and the ticks of the y axis, and returns where the plot may begin.
fn label_y(canvas: &mut Canvas, ruler: &Ruler, room: f64) -> f64 {
    let (middle, length) = ((ruler.span.0 + ruler.span.1) / 2.0, (ruler.span.1 - ruler.span.0).abs());
    let mut left = EDGE;
    for line in labels::fit(&ruler.axis.label, LABEL, length + 20.0, 3) {
        canvas.text(&line, (left + 2.0, middle), LABEL, Anchor::UpMiddle, INK);
        left += LEADING + 1.0;
    }
    let (places, texts): (Vec<_>, Vec<_>) =
        y_ticks(ruler).into_iter().map(|(y, text)| (y, labels::shorten(&text, SMALL, room))).unzip();
    left += labels::widest(&texts) + 10.0;
    for (y, text) in places.into_iter().zip(texts) {
        canvas.line([(left - 4.0, y), (left, y)], GREY, 1.0);
        canvas.text(&text, (left - 7.0, y), SMALL, Anchor::End, INK);
    }
    left
}

/// Writes the ticks and the title of the x axis below `top`, and returns where they end.
fn label_x(canvas: &mut Canvas, ruler: &Ruler, top: f64) -> f64 {
    let (ticks, (left, right)) = (x_ticks(ruler), ruler.span);
    let room = ticks.windows(2).map(|pair| pair[1].0 - pair[0].0).fold(right - left, f64::min) - 5.0;
    let wrapped: Vec<_> = ticks.iter().map(|(_, text)| labels::wrap(text, SMALL, room, 4)).collect();
    // A few long names read better shortened than on end.
    let is_level = room >= 100.0 || labels::widest(wrapped.iter().flatten()) <= room;
    let mut depth: f64 = 0.0;
    for ((x, text), lines) in ticks.iter().zip(wrapped) {
        canvas.line([(*x, top), (*x, top + 4.0)], GREY, 1.0);
        if is_level {
            for (y, line) in (1..).map(|row| LEADING * f64::from(row)).zip(&lines) {
                canvas.text(&labels::shorten(line, SMALL, room), (*x, top + y - 1.0), SMALL, Anchor::Middle, INK);
                depth = depth.max(y);
            }
        } else {
            let text = labels::shorten(text, SMALL, 150.0);
            canvas.text(&text, (*x, top + 8.0), SMALL, Anchor::UpEnd, INK);
            depth = depth.max(labels::widest([&text]));
        }
    }
    let mut bottom = top + depth + 10.0;
    for line in labels::fit(&ruler.axis.label, LABEL, right - left, 2) {
        canvas.text(&line, ((left + right) / 2.0, bottom + 9.0), LABEL, Anchor::Middle, INK);
        bottom += LEADING + 2.0;
    }
    bottom
}
