//! Inference, encryption, construction, analysis and certification of S-box networks.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, criterion_main};
use nn_sbox::{
    ByteMap, Table,
    aes::Aes128,
    build::build,
    cipher::BlockCipherEncrypt,
    faults::{Analysis, Space, certify},
};

fn benches() {
    let mut criterion = Criterion::default().configure_from_args();
    let table = Table::aes().keyed(0x25).unwrap();
    for hidden in [24, 128] {
        let (network, cipher) = (build(&table, hidden).unwrap(), Aes128::with_hidden(&[7; 16], hidden).unwrap());
        assert_eq!(network.table(), table);
        assert_eq!(Analysis::new(&network, Space::Word).count().faulty, 0);
        let unprotected = cipher.clone().with_unprotected_state();
        let (mut byte, mut block) = (0, [0; 16].into());
        let mut group = criterion.benchmark_group("sbox");
        let mut time = |name, work: &mut dyn FnMut()| {
            group.bench_function(BenchmarkId::new(name, hidden), |bencher| bencher.iter(&mut *work));
        };
        time("byte", &mut || byte = network.apply(black_box(byte)));
        time("aes_block", &mut || cipher.encrypt_block(black_box(&mut block)));
        time("aes_block_unprotected", &mut || unprotected.encrypt_block(black_box(&mut block)));
        time("build", &mut || drop(black_box(build(&table, hidden))));
        time("analysis", &mut || drop(black_box(Analysis::new(&network, Space::Word))));
        time("certify", &mut || _ = black_box(certify(&network, Space::Word)));
    }
}

criterion_main!(benches);
