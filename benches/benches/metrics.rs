//! The metrics of 100 devices by 1M challenges.
#![allow(missing_docs, reason = "criterion's macros make public functions")]

use criterion::{Criterion, criterion_group, criterion_main};
use puf_core::{Bits, Challenges, CrpSet, Responses};

const ROWS: usize = 1_000_000;

fn metrics(criterion: &mut Criterion) {
    let coin_flips = |seed| Responses::from(Bits::from_slice(Challenges::random(64, ROWS / 64, seed).unwrap().words()));
    let devices: Vec<_> = (1..=100).map(coin_flips).collect();
    let set = CrpSet::new(Challenges::random(64, ROWS, 0).unwrap(), devices[0].clone()).unwrap();
    assert!((puf_metrics::uniqueness(&devices).unwrap().estimate - 0.5).abs() < 1e-3);

    let mut group = criterion.benchmark_group("metrics");
    group.sample_size(10);
    group.bench_function("uniqueness", |b| b.iter(|| puf_metrics::uniqueness(&devices).unwrap()));
    group.bench_function("distances", |b| b.iter(|| puf_metrics::distances(&devices).unwrap()));
    group.bench_function("bit aliasing", |b| b.iter(|| puf_metrics::bit_aliasing(&devices).unwrap()));
    group.bench_function("inspect one device", |b| b.iter(|| puf_metrics::inspect(&set).unwrap()));
}

criterion_group!(benches, metrics);
criterion_main!(benches);
