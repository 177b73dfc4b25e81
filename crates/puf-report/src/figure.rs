//! A figure as plain data.

use std::path::Path;

use puf_save::{Guard, Target};
use serde::Serialize;

use crate::{Axis, Error, Result, Series, file, plot};

/// A grey line across the plot, named in the legend.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Reference {
    /// Whether it marks a value of x rather than of y.
    pub vertical: bool,
    /// The value.
    pub value: f64,
    /// The entry in the legend; an empty one is left out.
    pub label: String,
}

/// Values shown as colours, from dark blue to yellow. A value that cannot be drawn is light grey.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct HeatMap {
    /// The colour bar.
    pub colour: Axis,
    /// `rows[y][x]`, with the first row at the top.
    pub rows: Vec<Vec<f64>>,
}

/// One plot, with its legend below it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Figure {
    /// The line above the plot.
    pub title: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// The data, drawn in order.
    pub series: Vec<Series>,
    /// Lines to compare the data with.
    pub references: Vec<Reference>,
    /// Coloured cells below everything else.
    pub heat_map: Option<HeatMap>,
    /// The width of the figure and the height of its plot, in CSS pixels. Text and legend add to the height.
    pub size: (u32, u32),
}

impl Figure {
    /// A figure without data.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, series: vec![], references: vec![], heat_map: None, size: (720, 280) }
    }

    /// A heat map of `rows[y][x]`. The axes are categories, or else number the columns and rows from 0.
    pub fn heat_map(title: impl Into<String>, x: Axis, y: Axis, colour: Axis, rows: Vec<Vec<f64>>) -> Self {
        Self { heat_map: Some(HeatMap { colour, rows }), ..Self::new(title, x, y) }
    }

    /// Adds a series.
    #[must_use]
    pub fn with(self, series: Series) -> Self {
        self.with_all([series])
    }

    /// Adds several series.
    #[must_use]
    pub fn with_all(mut self, series: impl IntoIterator<Item = Series>) -> Self {
        self.series.extend(series);
        self
    }

    /// Adds a reference line at a value of y.
    #[must_use]
    pub fn horizontal(mut self, value: f64, label: impl Into<String>) -> Self {
        self.references.push(Reference { vertical: false, value, label: label.into() });
        self
    }

    /// Adds a reference line at a value of x.
    #[must_use]
    pub fn vertical(mut self, value: f64, label: impl Into<String>) -> Self {
        self.references.push(Reference { vertical: true, value, label: label.into() });
        self
    }

    /// Sets the width of the figure (400 to 2,000) and the height of its plot (80 to 2,000).
    #[must_use]
    pub fn size(self, width: u32, plot_height: u32) -> Self {
        Self { size: (width, plot_height), ..self }
    }

    /// An SVG document, which can also stand inside HTML.
    ///
    /// # Errors
    /// If the figure cannot be drawn.
    pub fn to_svg(&self) -> Result<String> {
        plot::draw(self).to_svg(&self.title)
    }

    /// A PNG file with two pixels to a CSS pixel.
    ///
    /// # Errors
    /// If the figure cannot be drawn.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        plot::draw(self).to_png()
    }

    /// A vector PDF of one page, the size of the figure.
    ///
    /// # Errors
    /// A failure of the drawing library.
    pub fn to_pdf(&self) -> Result<Vec<u8>> {
        plot::draw(self).to_pdf(&self.title)
    }

    /// Saves in the format that the extension names, in place of any file of that name.
    ///
    /// # Errors
    /// Those of [`Self::to_format_of`], and a failure of the system.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        Ok(Guard::new(true).save(&Self::target(&path), self.to_format_of(&path)?)?)
    }

    /// The file of a figure, for a [`Guard`].
    pub fn target(path: impl AsRef<Path>) -> Target {
        Target::new(path.as_ref(), "figure").reproducible()
    }

    /// The content of a file of this name: `.svg`, `.png` or `.pdf`.
    ///
    /// # Errors
    /// Any other extension.
    pub fn to_format_of(&self, path: impl AsRef<Path>) -> Result<Vec<u8>> {
        let path = path.as_ref();
        match file::extension(path).as_str() {
            "svg" => Ok(self.to_svg()?.into()),
            "png" => self.to_png(),
            "pdf" => self.to_pdf(),
            _ => Err(Error::Extension { path: path.into(), known: ".svg, .png or .pdf" }),
        }
    }
}
