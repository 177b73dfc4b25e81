//! What every reader is given, and what it returns.

use puf_core::{Challenges, Responses};

use crate::{
    Labels, Layout, Metadata, Problem, ReadOptions, Remedy, Result, Setting,
    error::refuse,
    names::{self, Kind},
};

/// What the caller will do with a file, which settles some doubts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Want {
    /// Responses, with their challenges if there are any.
    Both,
    /// Challenges, with or without responses, for a model of so many bits.
    Challenges { expected_bits: Option<usize> },
    /// Challenges whose responses are elsewhere.
    ChallengesAlone,
    /// Responses to so many challenges, which are elsewhere.
    Responses { rows: Option<usize> },
}

#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub options: &'a ReadOptions,
    pub want: Want,
    /// The name of the file, member or sheet, without folder or extensions.
    pub name: &'a str,
    /// The most bytes that a compressed part may unpack to.
    pub budget: u64,
    /// The archives that are open around this part.
    pub depth: usize,
}

pub(crate) struct Contents {
    /// Whether the format says that these are challenges, so that they are never guessed to be parity features.
    pub is_literal: bool,
    pub challenges: Option<Challenges>,
    pub responses: Option<Responses>,
    pub layout: Layout,
    pub metadata: Metadata,
    pub labels: Vec<Labels>,
}

/// Whether a table this wide, with no header, is as likely to lack a response or to have several as to end in one.
pub(crate) fn is_doubtful(columns: usize) -> bool {
    columns.is_multiple_of(8) || [32, 64, 128, 256].iter().any(|stages| (stages + 2..stages + 8).contains(&columns))
}

impl Job<'_> {
    pub fn wants_challenges(&self) -> bool {
        matches!(self.want, Want::Challenges { .. } | Want::ChallengesAlone)
    }

    pub fn expected_bits(&self) -> Option<usize> {
        if let Want::Challenges { expected_bits } = self.want { expected_bits } else { None }
    }

    /// How many of a row's `width` bits, from the left, are the challenge, where no name tells. `is_plus` tells whether
    /// a column of ±1 is always +1, like the constant that goes with parity features.
    pub fn challenge_columns(&self, width: usize, is_plus: impl Fn(usize) -> bool) -> Result<usize, Problem> {
        let has_constant = |features: usize| {
            features % 8 == 1 && features > 8 && features <= width && (is_plus(0) || is_plus(features - 1))
        };
        let named = names::of_file(self.name);
        Ok(match (self.want, self.options.stages) {
            (Want::Responses { .. }, _) => 0,
            (Want::ChallengesAlone, Some(stages)) if has_constant(stages + 1) => stages + 1,
            (_, Some(stages)) if stages + 2 == width && has_constant(stages + 1) => stages + 1,
            (_, Some(stages)) => stages.min(width),
            (Want::ChallengesAlone, _) => width,
            _ if self.expected_bits() == Some(width) => width,
            _ if self.expected_bits() == Some(width - 1) || has_constant(width - 1) => width - 1,
            (Want::Challenges { .. }, _) if width == 1 || is_doubtful(width) => width,
            _ if let Some(bits) = self.options.response_bits => width.saturating_sub(bits),
            _ if width == 1 || named == Kind::Response && width.is_multiple_of(8) && width <= 32 => 0,
            _ if named == Kind::Challenge && width.is_multiple_of(8) => width,
            _ if is_doubtful(width) || named == Kind::Response && width % 8 != 1 => {
                let doubt = format!(
                    "the {width} columns may be {} stages and a response, or have several response bits or none",
                    width - 1
                );
                return Err(Problem::Ambiguous(doubt).with(Remedy::for_unsplit_table(None)));
            }
            _ => width - 1,
        })
    }
}

impl Contents {
    pub fn new(challenges: Option<Challenges>, responses: Option<Responses>, layout: Layout) -> Self {
        Self { is_literal: false, challenges, responses, layout, metadata: Metadata::new(), labels: Vec::new() }
    }

    pub fn of_responses(responses: Responses, layout: Layout) -> Self {
        Self::new(None, Some(responses), layout)
    }

    /// Joins challenges and responses that were stored apart.
    pub fn pair(first: Self, second: Self) -> Result<Self, Problem> {
        let Some(challenges) = first.challenges else { refuse!(Invalid, "the challenges' file holds responses alone") };
        let Some(responses) = second.responses else { refuse!(Invalid, "the responses' file holds challenges alone") };
        if challenges.len() != responses.len() {
            let cut = first.layout.cut_line.or(second.layout.cut_line).map_or("", |_| " (one file is cut short)");
            refuse!(
                Invalid[Remedy::give(Setting::Transpose).when("an array has a column for each CRP")],
                "there are {} challenges but {} responses{cut}; they must match row by row",
                challenges.len(),
                responses.len()
            );
        } else if second.challenges.is_some_and(|own| own != challenges) {
            refuse!(Invalid, "the responses' file has other challenges of its own; read it alone");
        }
        let (mut layout, mut other, mut metadata) = (first.layout, second.layout, first.metadata);
        layout.skipped.extend(other.skipped.drain(..).map(|part| format!("with the responses, {part}")));
        layout.cut_line = layout.cut_line.or(other.cut_line);
        layout.skewing_rows += other.skewing_rows;
        layout.responses = Some(Box::new(other));
        metadata.extend(second.metadata);
        Ok(Self {
            is_literal: first.is_literal,
            challenges: Some(challenges),
            responses: Some(responses),
            layout,
            metadata,
            labels: second.labels,
        })
    }

    /// Notes the archive, member or sheet that this came from.
    pub fn within(mut self, part: String) -> Self {
        self.layout.parts.insert(0, part);
        self
    }
}
