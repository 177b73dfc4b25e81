//! The grammar of a `.puf` file.
//!
//! ```text
//! file       = ["version" number] "challenge" number {name "=" expression} "response" expression
//! expression = or ["?" expression ":" expression]
//! or         = xor {"|" xor}        xor = and {"^" and}        and = unary {"&" unary}
//! unary      = "~" unary | atom {"[" number "]" | "[" [number] ".." [number] "]" | "@" number}
//! atom       = number | name | name "(" list ")" | "(" expression ")" | "[" list "]"
//! ```
//!
//! No statement begins as an expression could go on, so line breaks are plain white space.

use std::ops::Range;

use winnow::{
    LocatingSlice, Parser,
    combinator::{alt, opt, peek, preceded, repeat, terminated},
    error::ParserError,
    stream::Location,
    token::{take_till, take_while},
};

use super::{Fault, MAX_NESTING};

/// The version of the language, which a file may state.
const VERSION: usize = 1;

const KEYWORDS: [&str; 3] = ["version", "challenge", "response"];

pub(super) struct File<'s> {
    pub challenge_bits: Placed<usize>,
    pub definitions: Vec<(Placed<&'s str>, Expression<'s>)>,
    pub response: Expression<'s>,
    /// Where the response's expression stands.
    pub response_span: Range<usize>,
}

/// A part of the file, with its offset in bytes.
#[derive(Clone, Copy)]
pub(super) struct Placed<T> {
    pub at: usize,
    pub value: T,
}

pub(super) type Expression<'s> = Placed<Form<'s>>;

pub(super) enum Form<'s> {
    Number(usize),
    Name(&'s str),
    Call(&'s str, Vec<Expression<'s>>),
    List(Vec<Expression<'s>>),
    Not(Box<Expression<'s>>),
    /// Two or more operands of one operator.
    Gate(Operator, Vec<Expression<'s>>),
    /// The selector, the value for a 1 and the value for a 0.
    Choice(Box<[Expression<'s>; 3]>),
    Bit(Box<Expression<'s>>, usize),
    Slice(Box<Expression<'s>>, Option<usize>, Option<usize>),
    Tap(Box<Expression<'s>>, usize),
}

#[derive(Clone, Copy)]
pub(super) enum Operator {
    Or,
    Xor,
    And,
}

/// The operators from the loosest to the tightest, as in Verilog.
const OPERATORS: [(Operator, &str); 3] = [(Operator::Or, "|"), (Operator::Xor, "^"), (Operator::And, "&")];

impl<'s> Form<'s> {
    /// The expressions that this one is made of, in the order in which they are written.
    pub fn operands(&self) -> &[Expression<'s>] {
        match self {
            Self::Number(_) | Self::Name(_) => &[],
            Self::Call(_, operands) | Self::List(operands) | Self::Gate(_, operands) => operands,
            Self::Choice(operands) => &operands[..],
            Self::Not(operand) | Self::Bit(operand, _) | Self::Slice(operand, ..) | Self::Tap(operand, _) => {
                std::slice::from_ref(operand)
            }
        }
    }
}

type Input<'s> = LocatingSlice<&'s str>;
type Parsed<T> = Result<T, Fault>;

/// A fault with no message only says that the next alternative should be tried.
impl ParserError<Input<'_>> for Fault {
    type Inner = Self;

    fn from_input(input: &Input<'_>) -> Self {
        Self::new(input.current_token_start(), "")
    }

    fn is_backtrack(&self) -> bool {
        self.message.is_empty()
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

pub(super) fn parse(source: &str) -> Parsed<File<'_>> {
    let input = &mut Input::new(source);
    blank(input)?;
    if let Some(version) = opt(preceded(keyword("version"), required(number, "a version"))).parse_next(input)?
        && version.value != VERSION
    {
        return Err(Fault::new(version.at, format!("this release reads version {VERSION} of the language only")));
    }
    opt(symbol(";")).parse_next(input)?;
    required(keyword("challenge"), "the length of a challenge first, as in `challenge 64`").parse_next(input)?;
    let challenge_bits = terminated(required(number, "a number of bits"), opt(symbol(";"))).parse_next(input)?;
    let definitions = repeat(0.., terminated(definition, opt(symbol(";")))).parse_next(input)?;
    required(keyword("response"), "an operator, `name = ..` or `response ..`").parse_next(input)?;
    let start = input.current_token_start();
    let response = expression(input, 0)?;
    let response_span = start..input.current_token_start();
    opt(symbol(";")).parse_next(input)?;
    if !input.is_empty() {
        return Err(unexpected(input, "an operator or the end of the file (several response bits are `[a, b]`)"));
    }
    Ok(File { challenge_bits, definitions, response, response_span })
}

fn definition<'s>(input: &mut Input<'s>) -> Parsed<(Placed<&'s str>, Expression<'s>)> {
    let name = name(input)?;
    if opt(symbol("=")).parse_next(input)?.is_none() {
        return Err(Fault::new(name.at, format!("expected an operator before `{0}`, or `=` after it", name.value)));
    }
    Ok((name, expression(input, 0)?))
}

fn expression<'s>(input: &mut Input<'s>, depth: usize) -> Parsed<Expression<'s>> {
    let selector = gates(input, 0, depth)?;
    let at = input.current_token_start();
    if opt(symbol("?")).parse_next(input)?.is_none() {
        return Ok(selector);
    }
    let if_one = expression(input, depth + 1)?;
    required(symbol(":"), "the `:` of `s ? a : b`").parse_next(input)?;
    let if_zero = expression(input, depth + 1)?;
    Ok(Placed { at, value: Form::Choice(Box::new([selector, if_one, if_zero])) })
}

/// A run of operands that are joined by the operator of `level`.
fn gates<'s>(input: &mut Input<'s>, level: usize, depth: usize) -> Parsed<Expression<'s>> {
    let Some(&(operator, sign)) = OPERATORS.get(level) else { return unary(input, depth) };
    let first = gates(input, level + 1, depth)?;
    let at = input.current_token_start();
    let operand = |input: &mut Input<'s>| gates(input, level + 1, depth);
    let mut operands: Vec<_> = repeat(0.., preceded(symbol(sign), operand)).parse_next(input)?;
    if operands.is_empty() {
        return Ok(first);
    }
    operands.insert(0, first);
    Ok(Placed { at, value: Form::Gate(operator, operands) })
}

fn unary<'s>(input: &mut Input<'s>, mut depth: usize) -> Parsed<Expression<'s>> {
    let at = check_depth(input, depth)?;
    if opt(symbol("~")).parse_next(input)?.is_some() {
        return Ok(Placed { at, value: Form::Not(Box::new(unary(input, depth + 1)?)) });
    }
    let mut operand = Placed { at, value: atom(input, depth)? };
    loop {
        let at = check_depth(input, depth)?;
        let value = match opt(alt((symbol("@"), symbol("[")))).parse_next(input)? {
            None => return Ok(operand),
            Some("@") => Form::Tap(Box::new(operand), required(number, "a number of stages").parse_next(input)?.value),
            Some(_) => index(input, Box::new(operand))?,
        };
        operand = Placed { at, value };
        depth += 1;
    }
}

fn index<'s>(input: &mut Input<'s>, vector: Box<Expression<'s>>) -> Parsed<Form<'s>> {
    let mut bound = opt(number.map(|number| number.value));
    let start = bound.parse_next(input)?;
    let form = match (start, opt(symbol("..")).parse_next(input)?) {
        (_, Some(_)) => Form::Slice(vector, start, bound.parse_next(input)?),
        (Some(bit), None) => Form::Bit(vector, bit),
        (None, None) => return Err(unexpected(input, "an index, as in `v[3]` or `v[0..32]`")),
    };
    required(symbol("]"), "the `]` of `v[3]` or `v[0..32]`").parse_next(input)?;
    Ok(form)
}

fn atom<'s>(input: &mut Input<'s>, depth: usize) -> Parsed<Form<'s>> {
    let group = terminated(|input: &mut Input<'s>| expression(input, depth + 1), required(symbol(")"), "`)`"));
    let arguments = preceded(symbol("("), |input: &mut Input<'s>| list(input, ")", depth + 1));
    let named = (name, opt(arguments)).map(|(name, arguments)| match arguments {
        Some(arguments) => Form::Call(name.value, arguments),
        None => Form::Name(name.value),
    });
    let forms = alt((
        number.map(|number| Form::Number(number.value)),
        preceded(symbol("("), group).map(|inner| inner.value),
        preceded(symbol("["), |input: &mut Input<'s>| list(input, "]", depth + 1)).map(Form::List),
        named,
    ));
    required(forms, "a signal").parse_next(input)
}

/// Expressions with commas between them, and perhaps after the last, up to the bracket `close`.
fn list<'s>(input: &mut Input<'s>, close: &'static str, depth: usize) -> Parsed<Vec<Expression<'s>>> {
    let mut items = Vec::new();
    while opt(symbol(close)).parse_next(input)?.is_none() {
        items.push(expression(input, depth)?);
        if opt(alt((symbol(","), peek(symbol(close))))).parse_next(input)?.is_none() {
            return Err(unexpected(input, &format!("`,` or `{close}`")));
        }
    }
    Ok(items)
}

/// The offset of the next token, unless it lies too deep.
fn check_depth(input: &Input<'_>, depth: usize) -> Parsed<usize> {
    let at = input.current_token_start();
    if depth > MAX_NESTING {
        return Err(Fault::new(at, format!("an expression may nest {MAX_NESTING} deep at most; name a part of it")));
    }
    Ok(at)
}

/// White space and comments. Editors leave byte-order marks, and some of those in the middle of a file.
fn blank(input: &mut Input<'_>) -> Parsed<()> {
    let space = take_while(1.., |c: char| c.is_whitespace() || c == '\u{feff}');
    let comment = preceded(alt(("#", "//")), take_till(0.., '\n'));
    repeat(0.., alt((space, comment))).parse_next(input)
}

fn symbol<'s>(text: &'static str) -> impl Parser<Input<'s>, &'s str, Fault> {
    terminated(text, blank)
}

fn word<'s>(input: &mut Input<'s>) -> Parsed<Placed<&'s str>> {
    let at = input.current_token_start();
    let value = terminated(take_while(1.., is_in_word), blank).parse_next(input)?;
    Ok(Placed { at, value })
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn keyword<'s>(text: &'static str) -> impl Parser<Input<'s>, (), Fault> {
    (word.verify(move |word| word.value == text), opt(symbol("="))).void()
}

fn name<'s>(input: &mut Input<'s>) -> Parsed<Placed<&'s str>> {
    let is_name = |word: &str| !word.starts_with(|c: char| c.is_ascii_digit()) && !KEYWORDS.contains(&word);
    word.verify(|word| is_name(word.value)).parse_next(input)
}

fn number(input: &mut Input<'_>) -> Parsed<Placed<usize>> {
    let Placed { at, value } = word.verify(|word| word.value.bytes().all(|c| c.is_ascii_digit())).parse_next(input)?;
    let value: u32 = value.parse().map_err(|_| Fault::new(at, "this number is too large"))?;
    Ok(Placed { at, value: value as usize })
}

/// Turns a failure of `parser` to match into a fault that says what was `wanted`.
fn required<'s, T>(parser: impl Parser<Input<'s>, T, Fault>, wanted: &str) -> impl Parser<Input<'s>, T, Fault> {
    let mut parser = opt(parser);
    move |input: &mut Input<'s>| parser.parse_next(input)?.ok_or_else(|| unexpected(input, wanted))
}

fn unexpected(input: &Input<'_>, wanted: &str) -> Fault {
    let word: String = input.chars().take_while(|&c| is_in_word(c)).take(32).collect();
    let found = match input.chars().next() {
        None => "the end of the file".to_owned(),
        Some(sign) if word.is_empty() => format!("`{}`", sign.escape_debug()),
        Some(_) => format!("`{word}`"),
    };
    Fault::new(input.current_token_start(), format!("expected {wanted}, found {found}"))
}
