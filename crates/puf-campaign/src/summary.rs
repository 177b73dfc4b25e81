//! The devices' own figures, summed up over the devices.

use puf_metrics::{Distances, ErrorModel, Estimate};

use crate::{ConditionReport, DeviceReport, Doubt, Hamming, task::AtCondition};

/// A reading is doubted if it has this share of the errors that an unrelated response would have.
const STRAY: f64 = 0.8;
/// With fewer bits, a noisy reading may be that far by chance.
const LEAST_BITS: usize = 64;

pub(crate) fn condition_report(
    name: &str,
    under: &[&AtCondition],
    bits: usize,
    id_bits: usize,
    failure_rate: f64,
) -> (ConditionReport, ErrorModel) {
    let shares: Vec<_> = under.iter().filter_map(|at| at.reliability).collect();
    let rates: Vec<_> = shares.iter().map(|share| 1.0 - share.estimate).collect();
    let bit_error_rate = puf_metrics::mean_error_rate(&shares);
    let model = ErrorModel::of(&rates, bits);
    let report = ConditionReport {
        name: name.into(),
        devices: under.len(),
        uniformity: under.iter().map(|at| at.uniformity.estimate).sum::<f64>() / under.len() as f64,
        reliability: bit_error_rate.map(|rate: Estimate| 1.0 - rate.estimate),
        bit_error_rate,
        worst_reliability: shares.iter().map(|share| share.estimate).reduce(f64::min),
        intra: Distances::together(under.iter().map(|at| &at.distances)),
        errors_to_correct: model.errors_to_correct(id_bits, failure_rate),
    };
    (report, model)
}

pub(crate) fn within_devices(
    devices: &[DeviceReport],
    conditions: &[Vec<Option<AtCondition>>],
    reports: &[ConditionReport],
) -> Hamming {
    let all = || {
        let of_device = devices.iter().zip(conditions);
        of_device.flat_map(|(device, own)| {
            own.iter().zip(reports).filter_map(move |(at, report)| Some((device, report, at.as_ref()?)))
        })
    };
    let farthest = all()
        .filter(|(.., at)| at.distances.count > 0)
        .max_by(|a, b| a.2.distances.most.total_cmp(&b.2.distances.most));
    Hamming {
        intra: Distances::together(reports.iter().filter_map(|report| report.intra.as_ref())),
        farthest_reading: farthest
            .map(|(device, report, at)| [&device.name, &report.name, &at.farthest].map(String::clone)),
        from_counts: all().any(|(.., at)| at.is_dealt),
        ..Hamming::default()
    }
}

pub(crate) fn strays(conditions: &[Vec<Option<AtCondition>>]) -> Option<Doubt> {
    let is_stray = |at: &&AtCondition| {
        let unrelated = 2.0 * at.uniformity.estimate * (1.0 - at.uniformity.estimate);
        at.distances.count > 0
            && at.distances.histogram.len() > LEAST_BITS
            && at.distances.most > (STRAY * unrelated).max(0.1)
    };
    let mut files: Vec<_> =
        conditions.iter().flatten().flatten().filter(is_stray).map(|at| at.farthest.clone()).collect();
    files.dedup();
    (!files.is_empty()).then_some(Doubt::StrayReadings { files })
}
