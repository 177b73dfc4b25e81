//! The integrated optical PUF, whose responses are real values.

use ndarray::{Array2, Array3, ArrayView3, s};
use rand::RngCore;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Challenges, Error, MAX_RESPONSE_BITS, MAX_STAGES, Puf, RealColumn, Responses, Result, kernel::weighted_sums,
    memory, seed, with_simd,
};

/// The pixels that are summed side by side.
const GROUP: usize = 8;

/// Light passes a phase shifter for each challenge bit, is scattered, and falls on some pixels.
///
/// The response of pixel `p` is the brightness `|Σ T[p][i] · (1 - 2c[i])|²`, for a complex transmission matrix `T`.
/// It is an idealised, noise-free model with independent pixels. The sums are in `f32`, and good to about a millionth
/// of a typical response.
///
/// ```
/// use puf_core::{Challenges, OpticalPuf, Puf};
///
/// let responses = OpticalPuf::random(64, 25, 1)?.eval(&Challenges::random(64, 1000, 2)?)?;
/// assert_eq!(responses.reals().map(<[_]>::len), Some(25));
/// # Ok::<(), puf_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct OpticalPuf {
    transmission: Array3<f64>,
}

impl OpticalPuf {
    /// A PUF from the real and imaginary parts of `T`, each with a row for each pixel and a column for each bit.
    ///
    /// # Errors
    /// If the two differ in shape, or a size or a value is out of range.
    pub fn new(real: &Array2<f64>, imaginary: &Array2<f64>) -> Result<Self> {
        Error::check_equal("pixels with an imaginary part", real.nrows(), imaginary.nrows())?;
        Error::check_equal("imaginary parts of a pixel", real.ncols(), imaginary.ncols())?;
        check_size(real.ncols(), real.nrows())?;
        for &part in real.iter().chain(imaginary) {
            Error::check_range("a transmission", part, -1e12..=1e12)?;
        }
        let part = |(pixel, bit, part): (usize, usize, usize)| [real, imaginary][part][[pixel, bit]];
        Ok(Self { transmission: Array3::from_shape_fn((real.nrows(), real.ncols(), 2), part) })
    }

    /// A PUF whose amplitudes are uniform from 0 to 1 and whose phases are uniform, as in pypuf.
    ///
    /// # Errors
    /// If a size is out of range.
    pub fn random(bits: usize, pixels: usize, seed: u64) -> Result<Self> {
        check_size(bits, pixels)?;
        let (mut rng, len) = (seed::rng(seed, &[seed::label("optical")]), 2 * pixels * bits);
        let (mut parts, mut filled) = (vec![0.0; len], 0);
        // A uniform point of the unit disc has a uniform phase and a uniform squared radius. One outside it is written
        // over by the next, which takes no branch.
        while filled < len {
            let word = rng.next_u64();
            let [x, y] = [word as i32, (word >> 32) as i32].map(i64::from);
            (parts[filled], parts[filled + 1]) = (x as f64, y as f64);
            filled += 2 * usize::from((x * x) as u64 + ((y * y) as u64) < 1 << 62);
        }
        with_simd!(_ => for [x, y] in parts.as_chunks_mut().0 {
            let scale = (*x * *x + *y * *y).sqrt() / (1u64 << 62) as f64;
            (*x, *y) = (*x * scale, *y * scale);
        });
        let transmission = Array3::from_shape_vec((pixels, bits, 2), parts).expect("the length is that of the shape");
        Ok(Self { transmission })
    }

    /// `T`, indexed by pixel, challenge bit, and 0 for the real part or 1 for the imaginary part.
    pub fn transmission(&self) -> ArrayView3<'_, f64> {
        self.transmission.view()
    }

    /// Each pixel as a PUF of its own.
    pub fn pixels(&self) -> impl ExactSizeIterator<Item = Self> {
        let pixel = |pixel: usize| Self { transmission: self.transmission.slice(s![pixel..=pixel, .., ..]).to_owned() };
        (0..self.transmission.dim().0).map(pixel)
    }
}

fn check_size(bits: usize, pixels: usize) -> Result<()> {
    Error::check_range("the number of stages", bits, 1..=MAX_STAGES)?;
    Error::check_range("the number of pixels", pixels, 1..=MAX_RESPONSE_BITS).map(drop)
}

impl Puf for OpticalPuf {
    fn challenge_bits(&self) -> usize {
        self.transmission.dim().1
    }

    fn eval(&self, challenges: &Challenges) -> Result<Responses> {
        self.check(challenges)?;
        let pixels = self.transmission.dim().0;
        Error::check_range("challenges times pixels", challenges.len() as u64 * pixels as u64, 0..=1 << 31)?;
        let (len, mut values) = (challenges.len(), memory::try_zeros(pixels * challenges.len())?);
        values.par_chunks_mut(GROUP * len.max(1)).enumerate().for_each(|(group, columns)| {
            let pixels = self.transmission.slice(s![GROUP * group..GROUP * group + columns.len() / len, .., ..]);
            // The real parts of the field at the pixels, and then the imaginary parts.
            let light = |bit| {
                let mut parts = [0.0; 2 * GROUP];
                for i in 0..pixels.dim().0 {
                    (parts[i], parts[GROUP + i]) = (pixels[[i, bit, 0]] as f32, pixels[[i, bit, 1]] as f32);
                }
                parts
            };
            let (mut brightness, mut done) = (Vec::new(), 0);
            weighted_sums(
                challenges,
                [0.0; 2 * GROUP],
                light,
                #[inline(always)]
                |fields| {
                    brightness.clear();
                    brightness.extend(fields.iter().map(|field| -> [f32; GROUP] {
                        std::array::from_fn(|i| field[i] * field[i] + field[GROUP + i] * field[GROUP + i])
                    }));
                    for (i, column) in columns.chunks_exact_mut(len).take(GROUP).enumerate() {
                        column[done..].iter_mut().zip(&brightness).for_each(|(out, pixels)| *out = pixels[i].into());
                    }
                    done += fields.len();
                },
            )
        });
        let values = RealColumn::from(values);
        Ok(Responses::trusted_reals((0..pixels).map(|pixel| values.part(pixel * len..(pixel + 1) * len))))
    }
}

/// The serialised form: for each pixel and challenge bit, the real and the imaginary part.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    transmission: Vec<Vec<[f64; 2]>>,
}

impl From<OpticalPuf> for Stored {
    fn from(puf: OpticalPuf) -> Self {
        let pixels = puf.transmission.outer_iter();
        Self { transmission: pixels.map(|pixel| pixel.outer_iter().map(|t| [t[0], t[1]]).collect()).collect() }
    }
}

impl TryFrom<Stored> for OpticalPuf {
    type Error = Error;

    fn try_from(Stored { transmission }: Stored) -> Result<Self> {
        let bits = transmission.first().map_or(0, Vec::len);
        transmission.iter().try_for_each(|pixel| Error::check_equal("transmissions to a pixel", bits, pixel.len()))?;
        let part = |part: usize| Array2::from_shape_fn((transmission.len(), bits), |(p, i)| transmission[p][i][part]);
        Self::new(&part(0), &part(1))
    }
}
