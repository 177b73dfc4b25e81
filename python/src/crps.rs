//! One device's CRPs, in memory.

use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, ndarray::Array2};
use pufkit::{
    Challenges, CrpSet, Responses, Source,
    campaigns::{self, Capture},
    core::{Bits, Counts},
    io::{self, Metadata},
};
use pyo3::prelude::*;

use crate::{
    arrays::{self, Pair, Raw, ResponseArray, Written},
    error::Result,
    inputs::{Given, Inputs, written_in_file},
    keywords::Keywords,
    wait::{Wait, briefly},
};

#[pyclass(frozen, module = "pufkit._native")]
pub struct Crps {
    pub source: Source,
    pub written: Written,
}

/// What a pickle holds: the packed words, as NumPy arrays.
#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct State<'py> {
    name: String,
    metadata: Metadata,
    values: (Pair, Pair),
    rows: usize,
    challenges: Option<(usize, Vector<'py, u64>)>,
    votes: Vec<Vector<'py, u64>>,
    counts: Option<(Vector<'py, u32>, Vec<Vector<'py, u32>>)>,
    reals: Vec<Vector<'py, f64>>,
    final_bit: Option<usize>,
}

type Vector<'py, T> = Bound<'py, PyArray1<T>>;

#[pymethods]
impl Crps {
    #[new]
    fn new(
        py: Python<'_>,
        challenges: Option<Raw<'_>>,
        responses: Raw<'_>,
        mut keywords: Keywords<'_>,
    ) -> Result<Self> {
        let mut metadata = Metadata::new();
        for label in [campaigns::DEVICE, campaigns::CONDITION] {
            metadata.extend(keywords.parse(label)?.map(|value| (label.into(), value)));
        }
        let layout = keywords.layout()?;
        keywords.finish()?;
        let (challenges, responses) = (challenges.as_ref().map(Raw::view).transpose()?, responses.view()?);
        let read = briefly(py, || Ok(io::read_arrays(challenges.as_ref(), &responses, &layout)?))?;
        let name = metadata.get(campaigns::DEVICE).map_or("CRPs", String::as_str);
        let capture = Capture { challenges: read.challenges, responses: read.responses };
        let mut source = Source::new(name, capture);
        (source.layout, source.metadata) = (Some(read.layout), metadata);
        let written = written_in_file(&source);
        // A layout would make the name that of a file.
        source.layout = None;
        Ok(Self { source, written })
    }

    fn __len__(&self) -> usize {
        self.source.responses.len()
    }

    #[getter]
    fn name(&self) -> &str {
        &self.source.name
    }

    #[getter]
    fn metadata(&self) -> Metadata {
        self.source.metadata.clone()
    }

    #[getter]
    fn stages(&self) -> Option<usize> {
        self.source.challenges.as_ref().map(Challenges::bits)
    }

    #[getter]
    fn response_bits(&self) -> usize {
        self.source.responses.width()
    }

    #[getter]
    fn is_real(&self) -> bool {
        self.source.responses.reals().is_some()
    }

    #[getter]
    fn repeats(&self) -> u32 {
        self.source.responses.repeats()
    }

    fn challenges<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyArray2<i8>>> {
        let known = self.source.challenges.as_ref().ok_or(pufkit::Error::NoChallenges)?;
        Ok(py.detach(|| arrays::challenge_array(known, self.written.challenges))?.into_pyarray(py))
    }

    fn responses(&self, py: Python<'_>) -> Result<ResponseArray> {
        py.detach(|| ResponseArray::of(&self.source.responses, self.written.responses))
    }

    /// The ones and the readings of each challenge.
    fn counts<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyAny>, Vector<'py, u32>)> {
        let width = self.source.responses.bits()?.len();
        let (Counts { trials, ones }, _) = self.source.responses.clone().into_counts();
        let ones = Array2::from_shape_vec((width, trials.len()), ones.concat())?.reversed_axes();
        Ok((arrays::narrowed(py, ones), trials.into_pyarray(py)))
    }

    fn renamed(&self, name: String) -> Self {
        let mut source = self.source.clone();
        source.name = name;
        Self { source, written: self.written }
    }

    fn slice(&self, start: usize, stop: usize) -> Self {
        let challenges = self.source.challenges.as_ref().map(|all| all.slice(start..stop));
        self.with(challenges, self.source.responses.slice(start..stop))
    }

    fn select(&self, rows: PyReadonlyArray1<'_, usize>) -> Result<Self> {
        let rows = rows.as_slice()?.iter().copied();
        let challenges = self.source.challenges.as_ref().map(|all| all.select(rows.clone())).transpose()?;
        Ok(self.with(challenges, self.source.responses.select(rows)?))
    }

    fn sample(&self, py: Python<'_>, mut keywords: Keywords<'_>) -> Result<Self> {
        let (count, seed) = (keywords.count("count")?.unwrap_or(0), keywords.seed()?);
        let known = self.source.challenges.clone().ok_or(pufkit::Error::NoChallenges)?;
        let drawn = py.detach(|| CrpSet::new(known, self.source.responses.clone())?.sample(count, seed))?;
        let (challenges, responses) = drawn.into_parts();
        Ok(self.with(Some(challenges), responses))
    }

    fn state<'py>(&self, py: Python<'py>) -> State<'py> {
        let Source { name, challenges, responses, metadata, .. } = &self.source;
        let counts = |column: &Vec<u32>| PyArray1::from_slice(py, column);
        let votes = responses.bits().unwrap_or_default().iter();
        State {
            name: name.clone(),
            metadata: metadata.clone(),
            values: self.written.pairs(),
            rows: responses.len(),
            challenges: challenges.as_ref().map(|all| (all.bits(), PyArray1::from_slice(py, all.words()))),
            votes: votes.map(|column| PyArray1::from_slice(py, column.as_raw_slice())).collect(),
            counts: responses.counts().map(|all| (counts(&all.trials), all.ones.iter().map(counts).collect())),
            reals: responses
                .reals()
                .unwrap_or_default()
                .iter()
                .map(|column| PyArray1::from_slice(py, column))
                .collect(),
            final_bit: responses.final_bit(),
        }
    }

    #[staticmethod]
    fn from_state(state: State<'_>) -> Result<Self> {
        let State { name, metadata, values, rows, challenges, votes, counts, reals, final_bit } = state;
        let mut votes: Vec<Bits> = copies(&votes)?.into_iter().map(Bits::from_vec).collect();
        votes.iter_mut().for_each(|column| column.truncate(rows));
        let responses = match counts {
            Some((trials, ones)) => {
                Responses::from_counts(Counts { trials: trials.to_vec()?, ones: copies(&ones)? }, votes)?
            }
            None if reals.is_empty() => Responses::from_columns(votes)?,
            None => Responses::from_reals(copies(&reals)?)?,
        };
        let challenges = match challenges {
            Some((bits, words)) => Some(Challenges::from_words(bits, words.to_vec()?)?),
            None => None,
        };
        let capture = Capture { challenges, responses: responses.with_final_bit(final_bit)? };
        let mut source = Source::new(name, capture);
        source.metadata = metadata;
        Ok(Self { source, written: Written::from_pairs(values)? })
    }
}

fn copies<T: numpy::Element>(columns: &[Vector<'_, T>]) -> Result<Vec<Vec<T>>> {
    columns.iter().map(|column| Ok(column.to_vec()?)).collect()
}

impl Crps {
    /// Other rows of the same device.
    fn with(&self, challenges: Option<Challenges>, responses: Responses) -> Self {
        let Source { name, layout, metadata, .. } = &self.source;
        let mut source = Source::new(name, Capture { challenges, responses });
        (source.layout, source.metadata) = (layout.clone(), metadata.clone());
        Self { source, written: self.written }
    }

    /// About the memory that it takes.
    pub fn packed_bytes(&self) -> u64 {
        let Source { challenges, responses, .. } = &self.source;
        (8 * challenges.as_ref().map_or(0, |all| all.words().len()) + responses.len() * responses.width()) as u64
    }
}

#[pyfunction]
pub fn read(inputs: Vec<Given<'_>>, mut keywords: Keywords<'_>, show: &Bound<'_, PyAny>) -> Result<Crps> {
    let (inputs, selection) = (Inputs::new(&inputs, &keywords.layout()?)?, keywords.selection()?);
    keywords.finish()?;
    Wait::showing(show).unless_brief(inputs.are_small).run(move |_| inputs.read(&selection))
}
