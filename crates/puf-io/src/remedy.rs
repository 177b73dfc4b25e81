//! What a caller can do about a refusal.

/// Something that a caller can say about its files: a field of [`ReadOptions`](crate::ReadOptions), or a choice that
/// the crates above this one offer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// The challenge length.
    Stages,
    /// The bits in a response.
    ResponseBits,
    /// The file with the responses.
    ResponsesFile,
    /// The file with the challenges.
    ChallengesFile,
    /// That the challenge is the row number.
    RowChallenges,
    /// That it is the row number in Gray code.
    GrayChallenges,
    /// That the challenges are unknown.
    ResponsesOnly,
    /// The challenge's columns.
    ChallengeColumns,
    /// The response's columns.
    ResponseColumns,
    /// The base of the challenges.
    ChallengeBase,
    /// The base of the responses.
    ResponseBase,
    /// The character between columns.
    Separator,
    /// The lines to pass over.
    SkipLines,
    /// The array with the challenges.
    ChallengeArray,
    /// The array with the responses.
    ResponseArray,
    /// The sheet or zip member.
    Part,
    /// That arrays have a column for each CRP.
    Transpose,
    /// That +1 is bit 1.
    PlusIsOne,
    /// Whether the file holds parity features.
    ParityFeatures,
    /// That the response columns are repeated readings.
    ColumnsAsRepeats,
    /// That the responses are real values.
    Real,
    /// The number of readings that each response is the mean of.
    MeanOf,
    /// To keep what is whole in a damaged file.
    Recover,
    /// The [`Template`](crate::Template) of a line.
    Template,
    /// That the file is raw bytes.
    Raw,
    /// That the file is a dump of one response.
    Dump,
    /// The one response bit to keep.
    Bit,
    /// To keep the majority votes alone.
    Majority,
    /// The column that names each row's device.
    DeviceColumn,
    /// The columns that name each row's condition.
    ConditionColumn,
    /// That each response column is a device.
    ColumnsAsDevices,
    /// How paths name devices, conditions and readings.
    Pattern,
    /// Whether rows are readings or devices.
    Rows,
    /// Which counters are compared to make bits.
    Pairs,
    /// The level that makes bits of real values.
    Threshold,
    /// The condition that the others are compared with.
    ReferenceCondition,

    /// The one device to use.
    Device,
}

/// One way to get a refused file read. A refusal may offer several, each for another reading of the file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remedy {
    /// What must be true of the file, such as "each row is a reading".
    pub premise: Option<String>,
    /// The settings to give, each with its value where the file shows it.
    pub give: Vec<(Setting, Option<String>)>,
    /// A setting to leave out.
    pub leave_out: Option<Setting>,
}

impl Remedy {
    /// To give a setting.
    pub fn give(setting: Setting) -> Self {
        Self::default().and(setting)
    }

    /// To leave a setting out.
    pub fn leave_out(setting: Setting) -> Self {
        Self { leave_out: Some(setting), ..Self::default() }
    }

    /// With one more setting to give.
    pub fn and(mut self, setting: Setting) -> Self {
        self.give.push((setting, None));
        self
    }

    /// With this value for the last setting.
    pub fn value(mut self, value: impl ToString) -> Self {
        if let Some((_, last)) = self.give.last_mut() {
            *last = Some(value.to_string());
        }
        self
    }

    /// Only where `premise` holds.
    pub fn when(self, premise: impl Into<String>) -> Self {
        Self { premise: Some(premise.into()), ..self }
    }

    /// Whether it gives this setting.
    pub fn gives(&self, setting: Setting) -> bool {
        self.give.iter().any(|(given, _)| *given == setting)
    }

    /// To name the columns of both halves, which ignores all others.
    pub fn name_columns() -> Self {
        Self::give(Setting::ChallengeColumns).and(Setting::ResponseColumns)
    }

    /// To take each row for a reading of one device, and to take it for a device.
    pub fn for_whole_rows() -> [Self; 2] {
        [
            Self::give(Setting::Rows).value("readings").when("each row is a reading of one device"),
            Self::give(Setting::Rows).value("devices").when("each row is a device"),
        ]
    }

    /// For a file that has no challenges, or no responses.
    pub fn for_missing_half() -> Vec<Self> {
        let numbered =
            Self::give(Setting::RowChallenges).when("it holds responses, and the challenge is the row number");
        Self::other_half().into_iter().chain([numbered]).collect()
    }

    /// For a file that may hold half of each CRP.
    pub(crate) fn other_half() -> [Self; 2] {
        [
            Self::give(Setting::ChallengesFile).when("it holds responses, and another file their challenges"),
            Self::give(Setting::ResponsesFile).when("it holds challenges, and another file their responses"),
        ]
    }

    /// For a table in which nothing tells where the challenge ends. `stages` is the likeliest length.
    pub(crate) fn for_unsplit_table(stages: Option<usize>) -> Vec<Self> {
        let mut remedies = vec![Self::give(Setting::ResponsesOnly).when("it holds responses alone")];
        remedies.push(match stages {
            Some(stages) => Self::give(Setting::Stages).value(stages).when(format!("the challenge has {stages} bits")),
            None => Self::give(Setting::Stages).when("each row starts with a challenge of N bits"),
        });
        remedies.extend(Self::other_half());
        remedies
    }
}
