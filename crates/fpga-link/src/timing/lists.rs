//! The syntax of SDF: words and lists in brackets, with quotes, escapes and comments.

/// A timing check with conditions goes about six deep.
const MAX_DEPTH: usize = 32;
const CUT_SHORT: &str = "the file ends before its brackets close";

pub(super) enum Item<'a> {
    Word(&'a str),
    List(Vec<Item<'a>>),
}

impl<'a> Item<'a> {
    pub fn word(&self) -> Option<&'a str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }
}

/// A place in a text.
pub(super) struct Lists<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Lists<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text }
    }

    pub fn line(&self) -> usize {
        self.text[..self.text.len() - self.rest.len()].matches('\n').count() + 1
    }

    /// Goes into the next list and gives its keyword, or leaves the present list if it ends here.
    pub fn enter(&mut self) -> Result<Option<&'a str>, &'static str> {
        match self.token()? {
            ")" => Ok(None),
            "(" => Some(self.token()?).filter(|word| !["(", ")"].contains(word)).map(Some).ok_or("expected a keyword"),
            _ => Err("expected a bracket; this is not SDF"),
        }
    }

    /// What is left of the present list, which is then left.
    pub fn rest(&mut self) -> Result<Vec<Item<'a>>, &'static str> {
        self.items(MAX_DEPTH)
    }

    fn items(&mut self, depth_left: usize) -> Result<Vec<Item<'a>>, &'static str> {
        let mut items = Vec::new();
        loop {
            items.push(match self.token()? {
                ")" => return Ok(items),
                "(" => Item::List(self.items(depth_left.checked_sub(1).ok_or("the brackets go too deep")?)?),
                word => Item::Word(word),
            });
        }
    }

    fn token(&mut self) -> Result<&'a str, &'static str> {
        self.skip_space()?;
        let length = match self.rest.as_bytes().first().ok_or(CUT_SHORT)? {
            b'(' | b')' => 1,
            b'"' => 2 + unescaped(&self.rest[1..], |c| c == '"').ok_or(CUT_SHORT)?,
            _ => unescaped(self.rest, |c| c.is_whitespace() || c == '(' || c == ')').unwrap_or(self.rest.len()),
        };
        let token;
        (token, self.rest) = self.rest.split_at(length);
        Ok(token)
    }

    fn skip_space(&mut self) -> Result<(), &'static str> {
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest.as_bytes() {
                [b'/', b'/', ..] => "\n",
                [b'/', b'*', ..] => "*/",
                _ => return Ok(()),
            };
            self.rest = self.rest[2..].split_once(end).ok_or(CUT_SHORT)?.1;
        }
    }
}

/// The offset of the first character that is wanted and has no backslash before it.
fn unescaped(text: &str, is_wanted: impl Fn(char) -> bool) -> Option<usize> {
    let mut is_escaped = false;
    text.find(|c| {
        let is_found = !is_escaped && is_wanted(c);
        is_escaped = !is_escaped && c == '\\';
        is_found
    })
}
