//! Simulation and learning, on small and large inputs.

use criterion::{BenchmarkId, Criterion, Throughput};
use puf_attacks::{Control, Modelling, Verdict, evaluate};
use puf_core::{Blueprint, Challenges, Measurement, Preset, Puf};
use pufkit_benches::measure;

fn evaluation(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("evaluate");
    for design in ["arbiter", "xor:8", "ipuf:1,5"] {
        for (stages, count) in
            [(64, 1_000), (32, 1_000_000), (64, 1_000_000), (65, 1_000_000), (128, 1_000_000), (1024, 100_000)]
        {
            let device = Blueprint::new(design.parse().unwrap(), stages).device(1).unwrap();
            let challenges = Challenges::random(stages, count, 2).unwrap();
            group.throughput(Throughput::Elements(count as u64));
            group.bench_function(BenchmarkId::new(design, format!("{count}x{stages}")), |b| {
                b.iter(|| device.eval(&challenges).unwrap())
            });
        }
    }
}

fn measurement(criterion: &mut Criterion) {
    let (mut group, blueprint) = (criterion.benchmark_group("rand1"), Preset::RAND1.blueprint());
    group.bench_function("draw and calibrate", |b| b.iter(|| blueprint.device(1).unwrap()));
    let (device, challenges) = (blueprint.device(1).unwrap(), Challenges::random(64, 1_000_000, 2).unwrap());
    for repeats in [1, 11] {
        let how = Measurement { repeats, ..Measurement::once(3) };
        group.bench_function(BenchmarkId::new("measure 1M", repeats), |b| {
            b.iter(|| device.measure(&challenges, how).unwrap())
        });
    }
}

fn attack(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("attack and score");
    let standard = |design: &str| Blueprint::new(design.parse().unwrap(), 64);
    let rand1 = Preset::RAND1.blueprint();
    for (blueprint, count) in
        [(standard("arbiter"), 5_000), (standard("xor:4"), 50_000), (rand1.clone(), 100_000), (rand1, 1_000_000)]
    {
        let (crps, attack) =
            (measure(&blueprint.device(1).unwrap(), count, 2).unwrap(), Modelling::lr(blueprint.design));
        group.bench_function(BenchmarkId::new(blueprint.design.to_string(), count), |b| {
            b.iter(|| {
                assert_eq!(
                    evaluate(&attack, crps.clone(), &Control::default()).unwrap().score.verdict,
                    Verdict::Modelled
                )
            })
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    evaluation(&mut criterion);
    measurement(&mut criterion);
    attack(&mut criterion);
    criterion.final_summary();
}
