//! A page that is one HTML file.

use std::path::Path;

use puf_save::{Guard, Syntax, Target};

use crate::{Figure, Result, Table, text::html};

const OPENING: &str = "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta name=\"generator\" content=\"pufkit\">\n";

/// The browser itself then refuses any script or request.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// The colour of a callout. Its title must say the same in words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tone {
    /// Blue: context.
    Note,
    /// Amber: take care.
    Warning,
    /// Red: bad news.
    Alert,
}

#[derive(Debug, Clone, PartialEq)]
enum Block {
    /// Markup of ours around text that is already escaped.
    Html(String),
    Figure(Box<Figure>, String),
    /// A table, with the heading that it stands under.
    Table(Table, String),
}

/// A title and blocks, in the order in which they are added. All text is plain text.
#[derive(Debug, Clone, PartialEq)]
pub struct Page {
    title: String,
    blocks: Vec<Block>,
    last_heading: String,
}

impl Page {
    /// A page with only its title.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new(), last_heading: String::new() }
    }

    fn markup(&mut self, markup: String) -> &mut Self {
        self.blocks.push(Block::Html(markup));
        self
    }

    /// Starts a section.
    pub fn heading(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.last_heading = text.as_ref().into();
        self.markup(element("h2", text))
    }

    /// Starts a part of a section.
    pub fn subheading(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.last_heading = text.as_ref().into();
        self.markup(element("h3", text))
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.markup(element("p", text))
    }

    /// Adds a paragraph in small print.
    pub fn small(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.markup(format!("<p class=\"small\">{}</p>\n", html(text.as_ref())))
    }

    /// Adds a bulleted list.
    pub fn list(&mut self, items: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        self.markup(format!("<ul>\n{}</ul>\n", elements("li", items)))
    }

    /// Adds a command or a listing, with its line breaks.
    pub fn code(&mut self, text: impl AsRef<str>) -> &mut Self {
        let lines: Vec<_> = text.as_ref().lines().map(html).collect();
        self.markup(format!("<pre>{}</pre>\n", lines.join("\n")))
    }

    /// Adds a coloured box with a title and paragraphs.
    pub fn callout(
        &mut self,
        tone: Tone,
        title: impl AsRef<str>,
        paragraphs: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> &mut Self {
        let class = match tone {
            Tone::Note => "note",
            Tone::Warning => "warning",
            Tone::Alert => "alert",
        };
        let (title, body) = (element("strong", title), elements("p", paragraphs));
        self.markup(format!("<aside class=\"{class}\">\n{title}{body}</aside>\n"))
    }

    /// Adds a table.
    pub fn table(&mut self, table: Table) -> &mut Self {
        self.blocks.push(Block::Table(table, self.last_heading.clone()));
        self
    }

    /// Adds a figure. The caption may be empty.
    pub fn figure(&mut self, figure: Figure, caption: impl Into<String>) -> &mut Self {
        self.blocks.push(Block::Figure(Box::new(figure), caption.into()));
        self
    }

    /// Adds what `fill` adds, folded away behind one line.
    pub fn details(&mut self, summary: impl AsRef<str>, fill: impl FnOnce(&mut Self)) -> &mut Self {
        fill(self.markup(format!("<details>\n{}", element("summary", summary))));
        self.markup("</details>\n".into())
    }

    /// Its figures.
    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.blocks.iter().filter_map(|block| if let Block::Figure(figure, _) = block { Some(&**figure) } else { None })
    }

    /// Its tables, each after the heading that it stands under.
    pub fn tables(&self) -> impl Iterator<Item = (&str, &Table)> {
        self.blocks.iter().filter_map(|block| {
            if let Block::Table(table, heading) = block { Some((&heading[..], table)) } else { None }
        })
    }

    /// The whole document.
    ///
    /// # Errors
    /// If one of its figures cannot be drawn.
    pub fn to_html(&self) -> Result<String> {
        let render = |block: &Block| match block {
            Block::Html(markup) => Ok(markup.clone()),
            Block::Table(table, _) => Ok(format!("<div class=\"table\">\n{}</div>\n", table.to_html())),
            Block::Figure(figure, caption) => {
                Ok(format!("<figure>\n{}{}</figure>\n", figure.to_svg()?, element("figcaption", caption)))
            }
        };
        let body = self.blocks.iter().map(render).collect::<Result<String>>()?;
        let (title, style) = (html(&self.title), include_str!("page.css"));
        Ok(format!(
            "{OPENING}<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <link rel=\"icon\" href=\"data:,\">\n<title>{title}</title>\n<style>\n{style}</style>\n</head>\n\
             <body>\n<main>\n<h1>{title}</h1>\n{body}</main>\n</body>\n</html>\n"
        ))
    }

    /// Saves the document, in place of any file of that name.
    ///
    /// # Errors
    /// A figure that cannot be drawn, or a failure of the system.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save(path, &Guard::new(true))
    }

    /// Saves the document under the rule of `guard`.
    ///
    /// # Errors
    /// Those of [`Self::write`], and a file that is kept.
    pub fn save(&self, path: impl AsRef<Path>, guard: &Guard) -> Result<()> {
        Ok(guard.save(&Self::target(path), self.to_html()?)?)
    }

    /// The file that [`Self::save`] would write, for [`Guard::check`].
    pub fn target(path: impl AsRef<Path>) -> Target {
        Target::new(path.as_ref(), "page").syntax(Syntax::Markup)
    }
}

fn element(tag: &str, text: impl AsRef<str>) -> String {
    format!("<{tag}>{}</{tag}>\n", html(text.as_ref()))
}

fn elements(tag: &str, texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    texts.into_iter().map(|text| element(tag, text)).collect()
}
