//! Telling the challenge's columns from the response's, and both from the rest.

use super::{
    Encoding, Number, Role, fields,
    notation::{self, Known},
    real,
};
use crate::{
    Base, Columns, Factor, Problem, Remedy, Result, Setting,
    error::{excerpt, refuse},
    job::{Job, Want},
    names::{self, Kind, Name},
};

/// What the first rows show of a column.
pub(super) struct Sampled<'a> {
    pub values: Vec<&'a [u8]>,
    /// As far as the values alone tell.
    pub encoding: Encoding,
    pub name: Option<Name>,
    /// Its position from 0, with empty columns counted.
    pub place: usize,
}

impl<'a> Sampled<'a> {
    pub fn new(place: usize, values: Vec<&'a [u8]>) -> Self {
        Self { encoding: notation::of(&values, Known::default()).encoding, values, name: None, place }
    }

    pub fn is_constant(&self) -> bool {
        self.values.iter().all(|value| *value == self.values[0])
    }

    fn kind(&self) -> Kind {
        self.name.as_ref().map_or(Kind::Other, |name| name.kind)
    }

    fn stem(&self) -> Option<&str> {
        self.name.as_ref().map(|name| name.stem.as_str())
    }

    fn base(&self) -> Option<Base> {
        if let Encoding::Number(number) = self.encoding { Some(number.base) } else { None }
    }

    pub fn is_alike(&self, other: &Self) -> bool {
        self.base() == other.base() && self.encoding.bits() == other.encoding.bits()
    }
}

/// The role of each column. `counts` tells whether the first counts the rows, and `reals` whether the responses are
/// real values.
pub(super) fn assign(columns: &[Sampled], counts: bool, reals: bool, job: Job) -> Result<Vec<Role>, Problem> {
    let options = job.options;
    let given = |list: &Option<Columns>, applies: bool| {
        list.as_ref().filter(|_| applies).map(|list| chosen(list, columns)).transpose()
    };
    let challenges = given(&options.challenge_columns, !matches!(job.want, Want::Responses { .. }))?;
    let responses = given(&options.response_columns, job.want != Want::ChallengesAlone)?;
    let mut roles: Vec<_> = (0..columns.len()).map(|index| aside(columns, index, counts)).collect();
    let mut labels = given(&options.label_columns, job.want != Want::ChallengesAlone)?.unwrap_or_default();
    let is_told = challenges.is_some() && responses.is_some();
    labels.extend((0..columns.len()).filter(|&index| options.grouped && !is_told && is_label(columns, index)));
    labels.into_iter().for_each(|index| roles[index] = Some(Role::Label));
    if challenges.is_some() || responses.is_some() {
        let (rest, kind) = match (&challenges, &responses, job.want) {
            (Some(_), None, Want::Both) => (Role::Response, Kind::Response),
            (None, _, Want::Both | Want::Challenges { .. }) => (Role::Challenge, Kind::Challenge),
            _ => (Role::Ignored, Kind::Other),
        };
        let is_named = columns.iter().any(|column| column.kind() == kind);
        let fill = |(role, column): (&Option<Role>, &Sampled)| match role {
            None if !is_named || column.kind() == kind => rest,
            Some(Role::Label) => Role::Label,
            _ => Role::Ignored,
        };
        let mut roles: Vec<_> = roles.iter().zip(columns).map(fill).collect();
        challenges.iter().flatten().for_each(|&place| roles[place] = Role::Challenge);
        for &place in responses.iter().flatten() {
            if challenges.as_ref().is_some_and(|challenges| challenges.contains(&place)) {
                refuse!(Invalid, "column {} is given as both challenge and response", columns[place].place + 1);
            }
            roles[place] = Role::Response;
        }
        return Ok(roles);
    }
    let places: Vec<_> = (0..columns.len()).filter(|&index| roles[index].is_none()).collect();
    let data: Vec<_> = places.iter().map(|&index| &columns[index]).collect();
    if data.is_empty() {
        refuse!(Ambiguous[Remedy::name_columns()], "no column is plainly bits");
    }
    let found = match by_name(&data, job)? {
        Some(found) => found,
        None if reals => real::by_place(&data, job)?,
        None => by_place(&data, job)?,
    };
    places.into_iter().zip(found).for_each(|(index, role)| roles[index] = Some(role));
    Ok(roles.into_iter().flatten().collect())
}

/// Whether a column's name says that it tells devices, conditions or readings apart. `board0` and `v0` hold values.
fn is_label(columns: &[Sampled], index: usize) -> bool {
    columns[index].name.as_ref().is_some_and(|name| {
        // Lettered columns, as a spreadsheet has, include a `t` and a `v`.
        let is_letter = name.text.len() == 1 && columns.len() > 20;
        Factor::of(&name.text).is_some()
            && name.number.is_none()
            && !is_letter
            && !matches!(name.kind, Kind::Challenge | Kind::Response)
    })
}

/// The role of a column that holds no part of the CRP.
fn aside(columns: &[Sampled], index: usize, counts: bool) -> Option<Role> {
    let (column, first) = (&columns[index], columns[index].values[0]);
    let is_text = column.encoding == Encoding::Text;
    let is_small = column.encoding.bits() < 16 || column.base() == Some(Base::Decimal);
    let is_stamp =
        is_text && first.iter().any(u8::is_ascii_digit) && first[1..].iter().any(|byte| b":/-".contains(byte));
    let is_serial = || {
        let is_clock =
            column.values.len() >= 8 && (is_text || column.base() == Some(Base::Decimal) && columns.len() > 2);
        counts || is_clock && columns.len() > 1 && notation::rises(&column.values)
    };
    match column.kind() {
        _ if is_stamp && fields::float(first).is_none() => Some(Role::Ignored),
        // Lettered columns, as a spreadsheet has, include a `c` and an `id`.
        Kind::Serial if (is_small || is_text) && (column.encoding != Encoding::Bit || index < 3) => Some(Role::Ignored),
        Kind::Challenge | Kind::Response => None,
        Kind::Condition if is_text || column.base() == Some(Base::Decimal) && column.values[0].len() < 4 => {
            Some(Role::Constant)
        }
        _ if index == 0 && is_serial() => Some(Role::Ignored),
        _ if is_text && fields::float(first).is_none() => Some(Role::Constant),
        _ => None,
    }
}

fn by_name(data: &[&Sampled], job: Job) -> Result<Option<Vec<Role>>, Problem> {
    // Among many other names, `c`, `r`, `x` and `y` are mere letters.
    let others = data.iter().filter(|column| column.kind() == Kind::Other).count();
    let is_letter = |index: usize| data[index].name.as_ref().is_some_and(|name| name.text.len() == 1);
    let kind = |index: usize| match data[index].kind() {
        Kind::Challenge | Kind::Response if others > 4 && is_letter(index) && (1..data.len() - 1).contains(&index) => {
            Kind::Other
        }
        kind => kind,
    };
    let kinds: Vec<_> = (0..data.len()).map(kind).collect();
    let [has_challenge, has_response] = [Kind::Challenge, Kind::Response].map(|kind| kinds.contains(&kind));
    let is_all = |kind| kinds.iter().all(|&other| other == kind);
    if is_all(Kind::Condition)
        && job.want == Want::Both
        && data.iter().all(|column| column.is_alike(data[0]))
        && job.options.stages.is_none()
    {
        return Ok(Some(vec![Role::Response; data.len()]));
    }
    // A given challenge length overrides the header of a table of bits, unless the header puts the response first.
    let named_bits = kinds.iter().filter(|&&kind| kind != Kind::Response).count();
    let overridden = job.options.stages.is_some_and(|stages| stages != named_bits && stages < data.len())
        && data.iter().all(|column| column.encoding == Encoding::Bit && column.kind() != Kind::Condition)
        && kinds[0] != Kind::Response
        && !(has_challenge && has_response && kinds.contains(&Kind::Other));
    let is_uninformative =
        is_all(Kind::Challenge) && data.len() % 8 == 1 && data.len() > 1 && data[0].stem() == Some("x");
    if !has_challenge && !has_response || overridden || is_uninformative {
        return Ok(None);
    }
    let unnamed: Vec<_> =
        (0..data.len()).filter(|&index| !matches!(kinds[index], Kind::Challenge | Kind::Response)).collect();
    let usual = unnamed.get(unnamed.len() / 2).and_then(|&index| data[index].name.as_ref());
    let is_stray = |column: &Sampled| {
        unnamed.len() > 1
            && column.kind() == Kind::Condition
            && column.name.as_ref().is_some_and(|name| name.number.is_none())
            || unnamed.len() > 4
                && usual.is_some_and(|usual| usual.number.is_some() && column.stem() != Some(&usual.stem))
    };
    let role = |(column, kind): (&&Sampled, &Kind)| match kind {
        Kind::Challenge => Role::Challenge,
        Kind::Response => Role::Response,
        // An unexplained bit may mark rows as invalid, and a device's name may change.
        _ if has_challenge && has_response || is_stray(column) => {
            if column.encoding == Encoding::Bit || *kind == Kind::Condition { Role::Constant } else { Role::Ignored }
        }
        _ if has_challenge => Role::Response,
        _ => Role::Challenge,
    };
    let roles: Vec<_> = data.iter().zip(&kinds).map(role).collect();
    let challenges: Vec<_> =
        data.iter().zip(&roles).filter(|&(_, &role)| role == Role::Challenge).map(|(column, _)| column).collect();
    if challenges.iter().any(|column| !column.is_alike(challenges[0])) {
        refuse!(
            Ambiguous[Remedy::name_columns()],
            "columns that are written in different ways may each be the challenge"
        );
    }
    Ok(Some(roles))
}

fn by_place(data: &[&Sampled], job: Job) -> Result<Vec<Role>, Problem> {
    let (width, stages) = (data.len(), job.options.stages);
    let first =
        |count: usize| (0..width).map(|index| if index < count { Role::Challenge } else { Role::Response }).collect();
    if let Some(column) = data.iter().find(|column| column.encoding == Encoding::Text) {
        let value = excerpt(column.values[0]);
        refuse!(
            Invalid[Remedy::name_columns().when("they are no part of the CRPs")],
            "values such as `{value}` are not bits, hex or exact whole numbers"
        );
    }
    let runs: Vec<_> = data.chunk_by(|a, b| a.is_alike(b)).map(<[_]>::len).collect();
    if runs.len() == 1 && data[0].encoding == Encoding::Bit {
        let stems = data.iter().take_while(|column| column.stem() == data[0].stem()).count();
        if stages.is_none() && (2..width).contains(&stems) {
            return Ok(first(stems));
        }
        let is_signed = data.iter().flat_map(|column| &column.values).any(|value| value[0] == b'-');
        let is_plus = |index: usize| is_signed && data[index].values.iter().all(|value| fields::bit(value) == Some(1));
        return Ok(first(job.challenge_columns(width, is_plus)?));
    }
    let bits = data[0].encoding.bits();
    let length = stages.or(job.expected_bits());
    Ok(match (&runs[..], job.want) {
        ([_], Want::Responses { .. }) => first(0),
        ([_], Want::ChallengesAlone) => first(width),
        ([_], Want::Both) if width > 1 && job.options.columns_as_repeats && stages.is_none() && bits > 8 => first(0),
        ([1], _) => vec![single(data[0], job)],
        ([1, 1], _) if bits == 1 => vec![Role::Response, Role::Challenge],
        _ if let Some(count) =
            length.filter(|length| length.is_multiple_of(bits)).and_then(|length| length.checked_div(bits))
            && (1..=runs[0]).contains(&count) =>
        {
            first(count)
        }
        ([2], _) if bits > 8 || data[0].base() != Some(Base::Hex) => first(1),
        (&[1, bits], _) if bits > 8 && bits % 8 == 1 && data[0].base() == Some(Base::Decimal) => {
            refuse!(Ambiguous[Remedy::name_columns()], "the first column may be a challenge or a row's number")
        }
        (&[challenges, _], _) => first(challenges),
        // Bytes that end in `00` or `01`.
        ([_], _)
            if data[width - 1].values.iter().all(|value| matches!(fields::digits(value, Base::Hex), b"00" | b"01")) =>
        {
            first(width - 1)
        }
        ([_], Want::Challenges { .. }) => first(width),
        ([_], _) if names::of_file(job.name) == Kind::Response => first(0),
        ([_], _) => {
            let mut remedies = Remedy::for_unsplit_table(None);
            if bits > 8 {
                remedies.insert(
                    0,
                    Remedy::give(Setting::ColumnsAsRepeats).when("each column is a reading of the row's response"),
                );
            }
            let doubt = format!("any of the {width} columns of {bits} bits may be challenge or response");
            return Err(Problem::Ambiguous(doubt).with(remedies));
        }
        _ => refuse!(Ambiguous[Remedy::name_columns()], "the columns are written in {} different ways", runs.len()),
    })
}

/// The indices of the `columns` that a list names.
fn chosen(list: &Columns, columns: &[Sampled]) -> Result<Vec<usize>, Problem> {
    let mut names = vec![""; columns[columns.len() - 1].place + 1];
    columns.iter().for_each(|column| names[column.place] = column.name.as_ref().map_or("", |name| &name.text));
    let missing = |item| Problem::Invalid(format!("there is no column `{item}` among the {}", names.len()));
    let index = |place: usize| {
        let empty =
            |_| Problem::Invalid(format!("column {} is empty; columns are counted with the empty ones", place + 1));
        columns.binary_search_by_key(&place, |column| column.place).map_err(empty)
    };
    list.places(&names).map_err(missing)?.into_iter().map(index).collect()
}

/// The role of a column that is the whole row.
fn single(column: &Sampled, job: Job) -> Role {
    let string = match column.encoding {
        Encoding::Number(Number { base: Base::Binary, groups: 1, digits: Some(bits), .. }) => bits,
        _ => 0,
    };
    let padded_hex = match column.encoding {
        Encoding::Number(Number { base: Base::Hex, digits: Some(_), .. }) => column.encoding.bits(),
        _ => 0,
    };
    let named = names::of_file(job.name);
    // Less than a digit may be the leading zeros of a challenge alone.
    let may_be_padding =
        |stages: usize| stages + 4 > padded_hex && (job.wants_challenges() || named == Kind::Challenge);
    match job.options.stages.or(job.expected_bits().filter(|&bits| bits + 1 == string)) {
        Some(stages) if (1..padded_hex).contains(&stages) && !may_be_padding(stages) => Role::Both(stages),
        Some(stages) if (1..string).contains(&stages) => Role::Both(stages),
        None if string > 16 && string % 8 == 1 && job.want == Want::Both && named == Kind::Other => {
            Role::Both(string - 1)
        }
        _ if job.wants_challenges() || named == Kind::Challenge => Role::Challenge,
        _ => Role::Response,
    }
}

/// Where each challenge bit is, if columns named like `c0`, `c1`, `c10`, `c2` are out of order.
pub(super) fn challenge_order(columns: &[Sampled], roles: &[Role]) -> Option<Vec<usize>> {
    let columns: Vec<_> =
        columns.iter().zip(roles).filter(|&(_, &role)| role == Role::Challenge).map(|(column, _)| column).collect();
    let is_alike = |column: &Sampled| column.encoding == Encoding::Bit && column.stem() == columns[0].stem();
    let numbers: Vec<_> = columns
        .iter()
        .map(|column| column.name.as_ref()?.number.filter(|_| is_alike(column)))
        .collect::<Option<_>>()?;
    let mut order: Vec<_> = (0..numbers.len()).collect();
    order.sort_by_key(|&place| numbers[place]);
    (!order.is_sorted()).then_some(order)
}
