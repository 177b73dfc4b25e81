//! NumPy arrays in and out. `puf_io` says what an array means, by the rules that it has for files.

use numpy::{IntoPyArray, PyReadonlyArray1, ndarray::Array2};
use pufkit::{
    Challenges, Responses,
    core::memory,
    io::{MemoryArray, Values},
};
use pyo3::prelude::*;

use crate::{error::Result, keywords::refused};

/// An array as `_arrays.raw` describes it: its type string, its shape, whether it is in Fortran order, and its bytes.
#[derive(FromPyObject)]
pub struct Raw<'py>(String, Vec<usize>, bool, PyReadonlyArray1<'py, u8>);

impl Raw<'_> {
    pub fn view(&self) -> Result<MemoryArray<'_>> {
        let Self(element, shape, fortran_order, bytes) = self;
        Ok(MemoryArray::new(element, shape.clone(), *fortran_order, bytes.as_slice()?)?)
    }
}

/// The numbers that stand for bit 0 and for bit 1.
pub type Pair = [i8; 2];

pub fn pair(values: Values) -> Pair {
    match values {
        Values::PlusMinus => [1, -1],
        Values::MinusPlus => [-1, 1],
        Values::ZeroOne | Values::Real => [0, 1],
    }
}

pub fn values(given: Pair) -> Result<Values> {
    let found = [Values::ZeroOne, Values::PlusMinus, Values::MinusPlus].into_iter().find(|&all| pair(all) == given);
    found.ok_or_else(|| refused("values", "write (0, 1), (1, -1) or (-1, 1): the numbers for bit 0 and for bit 1"))
}

/// How the two halves of some CRPs are written.
#[derive(Clone, Copy)]
pub struct Written {
    pub challenges: Values,
    pub responses: Values,
}

impl Written {
    pub fn both(values: Values) -> Self {
        Self { challenges: values, responses: values }
    }

    pub fn pairs(self) -> (Pair, Pair) {
        (pair(self.challenges), pair(self.responses))
    }

    pub fn from_pairs((challenges, responses): (Pair, Pair)) -> Result<Self> {
        Ok(Self { challenges: values(challenges)?, responses: values(responses)? })
    }
}

/// For each byte, its 8 bits as bytes of all zeros or all ones, lowest first.
const MASKS: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 1;
    while byte < 256 {
        table[byte] = table[byte / 2] << 8 | (byte as u64 & 1) * 0xff;
        byte += 1;
    }
    table
};

/// Writes a number for each of the first bits of `words`, eight at a time.
fn spread(words: &[u64], out: &mut [i8], values: Values) {
    let [zero, one] = pair(values);
    let (zeros, flips) = (u64::from_le_bytes([zero as u8; 8]), u64::from_le_bytes([(zero ^ one) as u8; 8]));
    let eight = |byte: u8| (zeros ^ flips & MASKS[usize::from(byte)]).to_le_bytes().map(u8::cast_signed);
    let (whole, rest) = out.as_chunks_mut::<64>();
    for (out, word) in whole.iter_mut().zip(words) {
        for (out, byte) in out.as_chunks_mut().0.iter_mut().zip(word.to_le_bytes()) {
            *out = eight(byte);
        }
    }
    if let Some(last) = words.get(whole.len()) {
        let len = rest.len();
        rest.copy_from_slice(&last.to_le_bytes().map(eight).as_flattened()[..len]);
    }
}

/// A row of `len` numbers for each run of packed bits.
fn unpack<'a>(runs: impl ExactSizeIterator<Item = &'a [u64]>, len: usize, values: Values) -> Result<Array2<i8>> {
    let shape = (runs.len(), len);
    let mut all = memory::try_zeros(shape.0.saturating_mul(len))?;
    for (words, out) in runs.zip(all.chunks_exact_mut(len.max(1))) {
        spread(words, out, values);
    }
    Ok(Array2::from_shape_vec(shape, all)?)
}

pub fn challenge_array(challenges: &Challenges, values: Values) -> Result<Array2<i8>> {
    unpack(challenges.rows(), challenges.bits(), values)
}

/// Responses with a row for each challenge: `int8` for the votes of bits, and `float64` for real values.
pub enum ResponseArray {
    Bits(Array2<i8>),
    Reals(Array2<f64>),
}

impl ResponseArray {
    pub fn of(responses: &Responses, values: Values) -> Result<Self> {
        if responses.reals().is_some() {
            return Ok(Self::Reals(responses.to_real_array()?));
        }
        let columns = responses.bits()?.iter().map(|votes| votes.as_raw_slice());
        Ok(Self::Bits(unpack(columns, responses.len(), values)?.reversed_axes()))
    }
}

/// A single column becomes a vector.
impl<'py> IntoPyObject<'py> for ResponseArray {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(match self {
            Self::Bits(bits) => narrowed(py, bits),
            Self::Reals(reals) => narrowed(py, reals),
        })
    }
}

pub fn narrowed<T: numpy::Element>(py: Python<'_>, rows: Array2<T>) -> Bound<'_, PyAny> {
    match rows.ncols() {
        1 => rows.remove_axis(numpy::ndarray::Axis(1)).into_pyarray(py).into_any(),
        _ => rows.into_pyarray(py).into_any(),
    }
}
