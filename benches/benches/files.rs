//! Reading and writing 1M CRPs of 64 stages in each format.
#![allow(missing_docs, reason = "criterion's macros make public functions")]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use puf_core::{Challenges, CrpSet, pack};

const ROWS: usize = 1_000_000;

fn files(criterion: &mut Criterion) {
    let challenges = Challenges::random(64, ROWS, 1).unwrap();
    let responses = pack(challenges.words().iter().map(|word| word.count_ones() % 2 == 1));
    let (set, folder) = (CrpSet::new(challenges, responses).unwrap(), tempfile::tempdir().unwrap());
    let mut group = criterion.benchmark_group("files");
    group.sample_size(10).throughput(Throughput::Elements(ROWS as u64));
    for extension in ["crp", "npz", "csv", "txt"] {
        let path = folder.path().join("set").with_extension(extension);
        puf_io::write_crps(&path, &set).unwrap();
        assert_eq!(puf_io::read_crps(&path).unwrap(), set);
        group.bench_function(format!("write {extension}"), |b| b.iter(|| puf_io::write_crps(&path, &set).unwrap()));
        group.bench_function(format!("read {extension}"), |b| b.iter(|| puf_io::read_crps(&path).unwrap()));
    }
}

criterion_group!(benches, files);
criterion_main!(benches);
