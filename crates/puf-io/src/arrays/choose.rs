//! Finding the challenges and the responses among a file's arrays.

use puf_core::MAX_STAGES;

use super::{Entry, tuple};
use crate::{
    Problem, Remedy, Result, Setting,
    error::{listing, refuse},
    job::{Job, Want},
    names::{Kind, Name},
};

#[derive(Clone, Copy)]
pub(super) enum Chosen {
    /// One array, and what to take it for.
    One(usize, Want),
    /// Two arrays, and the length of an axis that they share.
    Pair { challenges: usize, responses: usize, rows: Option<usize> },
}

impl Chosen {
    pub fn has(self, index: usize) -> bool {
        match self {
            Self::One(only, _) => index == only,
            Self::Pair { challenges, responses, .. } => index == challenges || index == responses,
        }
    }
}

struct Catalogue<'a> {
    entries: &'a [Entry],
    names: Vec<Name>,
    file: String,
}

pub(super) fn choose(entries: &[Entry], job: Job) -> Result<Chosen, Problem> {
    let names = entries.iter().map(|entry| Name::new(entry.name.rsplit(['.', '/']).next().unwrap_or(""))).collect();
    let all = Catalogue { entries, names, file: job.name.to_lowercase() };
    // Two files are read with the same options, and each lacks the other's array.
    let mut challenges =
        all.given(job.options.challenge_array.as_ref(), !matches!(job.want, Want::Responses { .. }))?;
    let mut responses = all.given(job.options.response_array.as_ref(), !job.wants_challenges())?;
    let sizable: Vec<_> = (0..entries.len()).filter(|&index| all.len(index) > 1).collect();
    if challenges.or(responses).is_none() {
        let like_file = sizable.iter().copied().find(|&index| all.names[index].text == all.file);
        let only = if let ([only], _) | ([], [only]) = (&sizable[..], &Vec::from_iter(0..entries.len())[..]) {
            Some(*only)
        } else {
            None
        };
        match like_file.or(only).map(|index| (index, all.names[index].kind)) {
            Some((index, Kind::Challenge)) => challenges = Some(index),
            Some((index, Kind::Response)) => responses = Some(index),
            Some((index, _)) if only.is_some() || all.of_kind(Kind::Response, None).is_empty() => {
                return Ok(Chosen::One(index, job.want));
            }
            _ => {}
        }
    }
    if !matches!(job.want, Want::Responses { .. }) || responses.is_none() {
        challenges = challenges.or_else(|| all.best(Kind::Challenge, responses));
    }
    responses = responses.or_else(|| all.best(Kind::Response, challenges));
    // An array with no telling name may be the other half, if no other could be.
    let rest: Vec<_> = sizable.iter().copied().filter(|&index| all.names[index].kind == Kind::Other).collect();
    let fitting = |other| {
        Vec::from_iter(rest.iter().copied().filter(|&index| index != other && all.rows(index, other).is_some()))
    };
    match (challenges, responses, &rest[..]) {
        (Some(known), None, _)
            if all.of_kind(Kind::Response, None).is_empty()
                && let [only] = fitting(known)[..] =>
        {
            responses = Some(only)
        }
        (None, Some(known), _)
            if all.of_kind(Kind::Challenge, None).is_empty()
                && let [only] = fitting(known)[..] =>
        {
            challenges = Some(only)
        }
        (None, None, &[a, b])
            if sizable.len() == 2
                && let Some(rows) = all.rows(a, b) =>
        {
            match (all.len(a) == rows, all.len(b) == rows) {
                (false, true) => (challenges, responses) = (Some(a), Some(b)),
                (true, false) => (challenges, responses) = (Some(b), Some(a)),
                _ => {}
            }
        }
        _ => {}
    }
    let rows = challenges.zip(responses).and_then(|(challenges, responses)| all.rows(challenges, responses));
    Ok(match (job.want, challenges, responses) {
        (Want::Responses { .. }, _, Some(responses)) => Chosen::One(responses, job.want),
        (Want::ChallengesAlone, Some(challenges), _) => Chosen::One(challenges, job.want),
        (Want::Both | Want::Challenges { .. }, Some(challenges), Some(responses))
            if !job.wants_challenges() || rows.is_some() =>
        {
            Chosen::Pair { challenges, responses, rows }
        }
        (Want::Challenges { .. }, Some(challenges), _) => Chosen::One(challenges, job.want),
        (Want::Both, Some(index), None) if all.of_kind(Kind::Response, None).is_empty() => {
            Chosen::One(index, if job.options.stages.is_some() { Want::Both } else { Want::ChallengesAlone })
        }
        (Want::Both, None, Some(index)) if all.of_kind(Kind::Challenge, None).is_empty() => {
            Chosen::One(index, Want::Responses { rows: None })
        }
        _ if entries.is_empty() => refuse!(Invalid, "the file holds no CRPs"),
        _ => refuse!(
            Ambiguous[Remedy::give(Setting::ChallengeArray).and(Setting::ResponseArray), Remedy::give(Setting::ResponseArray).and(Setting::ResponsesOnly).when("there are no challenges")],
            "the arrays are {}, and it is not clear which hold the CRPs",
            all.listing()
        ),
    })
}

impl Catalogue<'_> {
    fn shape(&self, index: usize) -> &[usize] {
        self.entries[index].header.as_ref().map_or(&[], |header| &header.shape)
    }

    fn len(&self, index: usize) -> usize {
        self.shape(index).iter().product()
    }

    /// The length of an axis that two arrays share: the first of each if possible, or else the longest.
    fn rows(&self, a: usize, b: usize) -> Option<usize> {
        let (a, b) = (self.shape(a), self.shape(b));
        let longest = a.iter().copied().filter(|&len| len > 1 && b.contains(&len)).max();
        // Two row vectors share their length, unless one is pypuf's responses to a single challenge.
        let is_row = |&len: &usize| len == 1 && longest.is_some() && a.len().max(b.len()) < 3;
        let is_narrow = |&len: &usize| a.iter().all(|&other| other == len || other <= MAX_STAGES + 1);
        a.first().filter(|&len| b.first() == Some(len) && !is_row(len) && is_narrow(len)).copied().or(longest)
    }

    fn given(&self, name: Option<&String>, is_needed: bool) -> Result<Option<usize>, Problem> {
        let Some(name) = name else { return Ok(None) };
        match self.entries.iter().position(|entry| entry.name == *name) {
            None if is_needed => refuse!(Invalid, "there is no array `{name}`, only {}", self.listing()),
            found => Ok(found),
        }
    }

    /// The arrays named as of a kind, which fit `other` if that is given. Single numbers are settings, such as `n_chal`.
    fn of_kind(&self, kind: Kind, other: Option<usize>) -> Vec<usize> {
        let fits = |index| other.is_none_or(|other| self.rows(index, other).is_some());
        let is_array =
            |index: usize| self.len(index) != 1 || self.entries[index].header.is_err() || self.is_pypufs(index);
        (0..self.entries.len())
            .filter(|&index| self.names[index].kind == kind && is_array(index) && fits(index))
            .collect()
    }

    fn is_pypufs(&self, index: usize) -> bool {
        ["challenges", "information", "responses"].contains(&self.entries[index].name.as_str())
    }

    /// The one array of a kind that stands out: by pypuf's name, as the twin of `other`, or by its shape.
    fn best(&self, kind: Kind, other: Option<usize>) -> Option<usize> {
        let neutral = |index: usize| {
            let words = ["challenges", "challenge", "responses", "response"];
            words.iter().fold(self.entries[index].name.to_lowercase(), |name, word| name.replace(word, "*"))
        };
        let named = self.of_kind(kind, None);
        let such =
            |test: &dyn Fn(usize) -> bool| named.iter().copied().filter(|&index| test(index)).collect::<Vec<_>>();
        let twins = such(&|index| other.is_some_and(|other| neutral(other) == neutral(index)));
        let choices = [twins, such(&|index| self.is_pypufs(index)), self.of_kind(kind, other), named.clone()];
        choices.into_iter().find(|choice| choice.len() == 1).map(|choice| choice[0])
    }

    fn listing(&self) -> String {
        let show = |(index, entry): (usize, &Entry)| format!("{} {}", entry.name, tuple(self.shape(index)));
        listing(&self.entries.iter().enumerate().map(show).collect::<Vec<_>>())
    }
}
