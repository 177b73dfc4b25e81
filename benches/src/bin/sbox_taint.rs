//! Checks that no branch or address in inference depends on the input or the words.
//!
//! Run it under `valgrind -q --error-exitcode=1`. It marks secrets as undefined, and Valgrind reports each branch and
//! address that depends on one. `--control` adds a table lookup, which must be reported.

use std::hint::black_box;

use anyhow::{Result, ensure};
use nn_sbox::{
    ByteMap, Shape, Table, Weights,
    aes::{Aes128, SBOX},
    build::build,
    cipher::BlockCipherEncrypt,
};

const CHANGE_ERR_DISABLEMENT: usize = 0x1801;
const MAKE_MEM_UNDEFINED: usize = 0x4d43_0001;

/// Sends a client request, and gives Valgrind's answer, or 0 without Valgrind.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
fn request(code: usize, first: usize, second: usize) -> usize {
    let request = [code, first, second, 0, 0, 0];
    let mut answer = 0usize;
    // SAFETY: the rotations add up to 128 bits and the exchange is of a register with itself, so nothing changes.
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") request.as_ptr(), inout("rdx") answer, out("rdi") _,
        );
    }
    answer
}

#[cfg(not(target_arch = "x86_64"))]
fn request(_: usize, _: usize, _: usize) -> usize {
    0
}

fn taint<T: ?Sized>(secret: &mut T) -> bool {
    request(MAKE_MEM_UNDEFINED, (&raw mut *secret).cast::<u8>().expose_provenance(), size_of_val(secret)) != 0
}

fn main() -> Result<()> {
    // Construction is not constant-time, and not what is checked here.
    request(CHANGE_ERR_DISABLEMENT, 1, 0);
    let networks = [build(&Table::aes(), 24)?, build(&Table::aes(), 131)?, build(&Table::present(), 20)?];
    let cipher = Aes128::with_hidden(&[7; 16], 24)?;
    request(CHANGE_ERR_DISABLEMENT, usize::MAX, 0);
    let (mut input, mut block) = (7, [7; 16].into());
    ensure!(taint(&mut input) && taint(&mut block), "run this under valgrind, on x86-64");
    for network in networks {
        let mut words = network.words().to_vec();
        let mut bytes: Vec<i8> = words.iter().map(|&word| word as i8).collect();
        taint(&mut words[..]);
        taint(&mut bytes[..]);
        // The two widths take the 32-bit and the 64-bit accumulator.
        for shape in [8, 16].map(|word_bits| Shape { word_bits, ..network.shape() }) {
            black_box(Weights::new(shape, &words).map(|weights| weights.apply(input)));
            black_box(Weights::new(shape, &bytes).map(|weights| weights.apply(input)));
        }
    }
    cipher.encrypt_block(black_box(&mut block));
    if std::env::args().any(|arg| arg == "--control") {
        black_box(black_box(&SBOX)[usize::from(input)] == 0).then(|| println!("zero"));
    }
    Ok(())
}
