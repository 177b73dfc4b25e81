//! The metrics of several devices. Each takes their votes on the same challenges in the same order; a
//! [`Matcher`](crate::Matcher) brings sets into that form.

use std::borrow::Borrow;

use puf_core::{Responses, ndarray::Array2};
use serde::Serialize;

use crate::{Error, Result, Share, counter, share::Sample};

/// The share of response bits in which two devices differ, averaged over all pairs. Ideally one half.
///
/// The time is linear in the number of devices. The interval covers the choice of challenges, not that of devices.
///
/// # Errors
///
/// If there are fewer than two devices, or they differ in shape, are empty or hold real values.
pub fn uniqueness(devices: &[impl Borrow<Responses>]) -> Result<Share> {
    let (sample, differing) = mean_distances(devices)?;
    sample.pooled(&differing)
}

/// For each response bit, the challenges on which the average pair differs.
pub(crate) fn mean_distances(devices: &[impl Borrow<Responses>]) -> Result<(Sample, Vec<f64>)> {
    let (len, width) = shape(devices)?;
    let pairs = devices.len() as f64 * (devices.len() - 1) as f64 / 2.0;
    Ok((
        Sample::once(len),
        (0..width)
            .map(|bit| Ok(counter::total_distance(&columns(devices, bit)?) as f64 / pairs))
            .collect::<Result<_>>()?,
    ))
}

/// The share of response bits in which each pair of devices differs, as a symmetric matrix. The time is quadratic in
/// the number of devices.
///
/// # Errors
///
/// If there are fewer than two devices, or they differ in shape, are empty or hold real values.
pub fn distances(devices: &[impl Borrow<Responses>]) -> Result<Array2<f64>> {
    // Every device's piece stays in the cache while it meets all the others.
    const PIECE: usize = 512;
    let (len, width) = shape(devices)?;
    let mut differing = Array2::<u64>::zeros((devices.len(), devices.len()));
    for bit in 0..width {
        let columns = columns(devices, bit)?;
        for start in (0..columns[0].len()).step_by(PIECE) {
            let piece = start..columns[0].len().min(start + PIECE);
            for (a, first) in columns.iter().enumerate() {
                for (b, second) in columns[..a].iter().enumerate() {
                    differing[[a, b]] += counter::distance(&first[piece.clone()], &second[piece.clone()]);
                }
            }
        }
    }
    Ok((&differing + &differing.t()).mapv(|differing| differing as f64 / (len * width) as f64))
}

/// For each challenge, the devices whose response bit `bit` is 1. Divided by their number, it is that bit's aliasing.
///
/// # Errors
///
/// As [`uniqueness`], or if there is no such bit.
pub fn ones_by_challenge(devices: &[impl Borrow<Responses>], bit: usize) -> Result<Vec<u32>> {
    let (len, width) = shape(devices)?;
    puf_core::Error::check_range("the response bit", bit, 0..=width - 1)?;
    Ok(counter::counts(&columns(devices, bit)?, len))
}

/// How far devices give the same answer to a challenge.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Aliasing {
    /// For each response bit, the share of devices that answer 1, averaged over the challenges. Ideally one half.
    pub by_bit: Vec<Share>,
    /// `histogram[c]` response bits, over all challenges, are 1 on exactly `c` devices. Ideally binomial.
    pub histogram: Vec<u64>,
    /// The share of response bits that are the same on every device. Ideally `2 / 2^devices`.
    pub unanimous: Share,
}

/// The bit aliasing of the devices, summed up over the challenges.
///
/// # Errors
///
/// If there are fewer than two devices, or they differ in shape, are empty or hold real values.
pub fn bit_aliasing(devices: &[impl Borrow<Responses>]) -> Result<Aliasing> {
    let (len, width) = shape(devices)?;
    let (mut histogram, mut ones) = (vec![0; devices.len() + 1], Vec::new());
    for bit in 0..width {
        let counts = ones_by_challenge(devices, bit)?;
        counts.iter().for_each(|&count| histogram[count as usize] += 1);
        ones.push(counts.into_iter().map(u64::from).sum::<u64>() as f64 / devices.len() as f64);
    }
    let sample = Sample::once(len);
    let unanimous = sample.share((histogram[0] + histogram[devices.len()]) as f64 / width as f64)?;
    Ok(Aliasing { by_bit: sample.by_bit(&ones)?, histogram, unanimous })
}

/// The rows and the response bits that all the devices have.
fn shape(devices: &[impl Borrow<Responses>]) -> Result<(usize, usize)> {
    let [first, _, ..] = devices else { return Err(Error::TooFewDevices(devices.len())) };
    let (len, width) = (first.borrow().len(), first.borrow().width());
    for device in devices.iter().map(Borrow::borrow) {
        device.bits()?;
        puf_core::Error::check_equal("responses of each device", len, device.len())?;
        puf_core::Error::check_equal("response bits of each device", width, device.width())?;
    }
    if len == 0 { Err(Error::Empty) } else { Ok((len, width)) }
}

fn columns(devices: &[impl Borrow<Responses>], bit: usize) -> Result<Vec<&[u64]>> {
    devices.iter().map(|device| Ok(device.borrow().bits()?[bit].as_raw_slice())).collect()
}
