//! How alike two lists of responses to the same challenges are.

use puf_core::{Bits, Responses, with_simd};

use crate::{Error, Estimate, Result, Share, counter, share::Sample};

/// The share of votes that are the same in `a` and `b`, row by row and over all response bits.
///
/// # Errors
///
/// If the two differ in shape, are empty or hold real values.
pub fn similarity(a: &Responses, b: &Responses) -> Result<Share> {
    Sample::once(a.len()).pooled(&equal(a, b)?)
}

/// [`similarity`] for each response bit.
///
/// # Errors
///
/// If the two differ in shape, are empty or hold real values.
pub fn similarity_by_bit(a: &Responses, b: &Responses) -> Result<Vec<Share>> {
    Sample::once(a.len()).by_bit(&equal(a, b)?)
}

fn equal(a: &Responses, b: &Responses) -> Result<Vec<f64>> {
    check_shapes(a, b)?;
    let pairs = a.bits()?.iter().zip(b.bits()?);
    Ok(pairs.map(|(x, y)| (x.len() as u64 - counter::distance(x.as_raw_slice(), y.as_raw_slice())) as f64).collect())
}

fn check_shapes(a: &Responses, b: &Responses) -> Result<()> {
    puf_core::Error::check_equal("responses on each side", a.len(), b.len())?;
    puf_core::Error::check_equal("response bits on each side", a.width(), b.width())?;
    if a.is_empty() { Err(Error::Empty) } else { Ok(()) }
}

/// Pearson's r between `a` and `b`, for each response bit or column of real values. It is 0 where either side never
/// changes. Both must be bits, whose votes count, or both real values.
///
/// # Errors
///
/// If the two differ in shape, are empty, or only one holds real values.
pub fn correlation(a: &Responses, b: &Responses) -> Result<Vec<Estimate>> {
    check_shapes(a, b)?;
    let all: Vec<f64> = match (a.reals(), b.reals()) {
        (Some(a), Some(b)) => a.iter().zip(b).map(|(a, b)| pearson(a, b)).collect(),
        _ => {
            let share = |count: u64| count as f64 / a.len() as f64;
            let of_pair = |(x, y): (&Bits, &Bits)| {
                let (x, y) = (x.as_raw_slice(), y.as_raw_slice());
                of_bits(share(counter::distance(x, y)), share(counter::ones(x)), share(counter::ones(y)))
            };
            a.bits()?.iter().zip(b.bits()?).map(of_pair).collect()
        }
    };
    Ok(all.into_iter().map(|r| Estimate::correlation(r, a.len())).collect())
}

/// Whether two equally long strings of bits are so alike that they are probably readings of one device.
///
/// That takes a correlation of one half, as a quarter of balanced bits in error gives, and one that is beyond chance.
pub fn are_near_copies(a: &Bits, b: &Bits) -> bool {
    let share = |ones: usize| ones as f64 / a.len() as f64;
    let distance = share((a.clone() ^ b).count_ones());
    a.len() == b.len() && is_near_copy(distance, [share(a.count_ones()), share(b.count_ones())], a.len())
}

/// [`are_near_copies`], from the share of their `bits` bits in which they differ and the share of ones in each.
pub fn is_near_copy(distance: f64, ones: [f64; 2], bits: usize) -> bool {
    // Unrelated strings are this many standard deviations apart once in 300,000 pairs.
    const LEAST_DEVIATIONS: f64 = 4.5;
    of_bits(distance, ones[0], ones[1]) > f64::max(0.5, LEAST_DEVIATIONS / (bits as f64).sqrt())
}

/// Pearson's r of two columns of bits, from the share in which they differ and the share of ones in each.
pub(crate) fn of_bits(distance: f64, ones_a: f64, ones_b: f64) -> f64 {
    let (both, variances) = ((ones_a + ones_b - distance) / 2.0, ones_a * (1.0 - ones_a) * ones_b * (1.0 - ones_b));
    if variances > 0.0 { ((both - ones_a * ones_b) / variances.sqrt()).clamp(-1.0, 1.0) } else { 0.0 }
}

/// Pearson's r of two equally long columns that are not empty.
pub(crate) fn pearson(a: &[f64], b: &[f64]) -> f64 {
    // Values count from the first, so that a large offset, such as a ring's frequency, costs no digits.
    let (origin_a, origin_b, mut sums) = (a[0], b[0], [[0.0; 8]; 5]);
    let ((a_eights, a_rest), (b_eights, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let (mut last_a, mut last_b) = ([origin_a; 8], [origin_b; 8]);
    last_a[..a_rest.len()].copy_from_slice(a_rest);
    last_b[..b_rest.len()].copy_from_slice(b_rest);
    with_simd!(_ => for (a, b) in [(a_eights, b_eights), (&[last_a], &[last_b])] {
        let mut local = sums;
        for (a, b) in a.iter().zip(b) {
            for lane in 0..8 {
                let (x, y) = (a[lane] - origin_a, b[lane] - origin_b);
                local[0][lane] += x;
                local[1][lane] += y;
                local[2][lane] += x * x;
                local[3][lane] += y * y;
                local[4][lane] += x * y;
            }
        }
        sums = local;
    });
    let [x, y, xx, yy, xy] = sums.map(|lanes| lanes.iter().sum::<f64>() / a.len() as f64);
    let deviations = (xx - x * x).sqrt() * (yy - y * y).sqrt();
    if deviations > 0.0 { (xy - x * y) / deviations } else { 0.0 }
}
