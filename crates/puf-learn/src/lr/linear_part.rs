//! Takes the part that is linear in the features out of the labels.
//!
//! In a product of many chains that part is all but nothing, so what the samples show of it is their noise. A model with
//! an odd number of overlapping chains has a large linear part of its own, and would spend its overlap on that noise.

use puf_core::{DelayPuf, Design, ndarray::Array2};

use super::{engine::Engine, likelihood::Objective, tuning::fit::explore::LABEL_SCALE};
use crate::{FULL_WEIGHT, Result, Run, Samples};

/// The samples that are worked on at a time, which bounds the memory for their delays.
const BATCH: usize = 1 << 18;

/// The samples with labels that correlate with no feature. If the run ends first, they are left as they are.
pub(super) fn removed(samples: &Samples, run: &mut Run<'_>) -> Result<Samples> {
    let stages = samples.bits();
    let mut sums = vec![vec![0.0; stages + 1]];
    // At weights of zero, the gradient of one chain's correlation is the sum of each label times its features.
    let mut engine = Engine::new(Design::ARBITER, stages);
    engine.set_weights(&sums, puf_core::kernel::Precision::Coarse);
    let batches = || (0..samples.len()).step_by(BATCH).map(|first| samples.slice(first..first + BATCH));
    for batch in batches().take_while(|_| !run.is_over()) {
        let tiles: Vec<u32> = (0..batch.tiles() as u32).collect();
        engine.add_gradient(&batch, &tiles, Objective::Squared { shrink: 0.0 }, &mut sums);
    }
    let means = Array2::from_shape_fn((1, stages + 1), |(_, i)| f64::from(sums[0][i]) / samples.len() as f64);
    let linear = DelayPuf::xor(means * f64::from(FULL_WEIGHT))?;

    let mut labels = Vec::with_capacity(samples.len());
    for batch in batches() {
        if run.is_over() {
            return Ok(samples.clone());
        }
        let parts = linear.delays(&batch.challenges()?)?;
        let rest = |(&label, part): (&i8, f32)| (LABEL_SCALE * (f32::from(label) - part)).round() as i8;
        labels.extend(batch.labels().iter().zip(parts).map(rest));
        run.spend(2 * batch.len());
    }
    Ok(samples.with_labels(labels))
}

#[cfg(test)]
mod tests {
    use puf_core::{Blueprint, Challenges, Coding, Puf, ndarray::Array1};

    use super::*;
    use crate::{Control, Dataset, run::Meter};

    #[test]
    fn no_feature_correlates_with_what_is_left() {
        let device = Blueprint::new("xor:7".parse().unwrap(), 40).device(1).unwrap();
        let crps = device.crps(&Challenges::random(40, BATCH + 20_000, 2).unwrap()).unwrap();
        let samples = Dataset::new(&crps, 3).unwrap().train();
        let features = samples.challenges().unwrap().parity().to_array::<f32>(Coding::PlusMinus).unwrap();
        let size_of_linear_part = |samples: &Samples| {
            let sums = Array1::from_iter(samples.labels().iter().map(|&label| f32::from(label))).dot(&features);
            sums.dot(&sums).sqrt()
        };
        let control = Control::default();
        let rest = removed(&samples, &mut Meter::new(&control).run(0, 0, None, u64::MAX)).unwrap();
        assert!(size_of_linear_part(&rest) < 0.25 * size_of_linear_part(&samples));
        assert_eq!(rest.responses(), samples.responses());
    }
}
