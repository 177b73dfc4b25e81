//! Vectors that may be large.
//!
//! The first write to each 4 KiB page of fresh memory is a fault, which costs more than most of our work on that page.
//! Many Linux systems give huge pages only on request, so these vectors ask for them.
//!
//! Where a setting or a file decides the size, use a `try_` form, which gives an error when there is no such memory.

use crate::{Error, Result};

/// An empty vector with room for `capacity` values.
pub fn with_capacity<T>(capacity: usize) -> Vec<T> {
    on_huge_pages(Vec::with_capacity(capacity))
}

/// `len` zeros of a type of number.
pub fn zeros<T: bytemuck::Zeroable>(len: usize) -> Vec<T> {
    on_huge_pages(bytemuck::zeroed_vec(len))
}

/// Like [`zeros`].
///
/// # Errors
/// [`Error::OutOfMemory`].
pub fn try_zeros<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map(on_huge_pages).map_err(|()| out_of_memory::<T>(len))
}

/// Like [`with_capacity`].
///
/// # Errors
/// [`Error::OutOfMemory`].
pub fn try_with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(capacity).map_err(|_| out_of_memory::<T>(capacity))?;
    Ok(on_huge_pages(values))
}

/// Refuses a job that needs `len` values in all, in however many vectors, if the system would not give that many.
///
/// # Errors
/// [`Error::OutOfMemory`].
pub fn check_room<T>(len: usize) -> Result<()> {
    // The compiler may leave out an allocation that nothing uses.
    try_with_capacity::<T>(len).map(|room| drop(std::hint::black_box(room)))
}

fn out_of_memory<T>(len: usize) -> Error {
    Error::OutOfMemory { bytes: (len as u64).saturating_mul(size_of::<T>() as u64) }
}

/// `len` copies of `value`.
pub fn filled<T: Clone>(value: T, len: usize) -> Vec<T> {
    let mut values = with_capacity(len);
    values.resize(len, value);
    values
}

fn on_huge_pages<T>(values: Vec<T>) -> Vec<T> {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = values.as_ptr().cast::<u8>().cast_mut();
        let before = start.addr().wrapping_neg() % HUGE_PAGE;
        let bytes = (values.capacity() * size_of::<T>()).saturating_sub(before) / HUGE_PAGE * HUGE_PAGE;
        // The allocator reuses smaller blocks, and a fresh huge page is slow to come in some virtual machines.
        if bytes >= 8 * HUGE_PAGE {
            #[allow(unsafe_code, reason = "madvise has no safe form")]
            // SAFETY: the range lies within the vector's allocation. This advice changes no byte, and may be refused.
            let _ = unsafe { libc::madvise(start.add(before).cast(), bytes, libc::MADV_HUGEPAGE) };
        }
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_that_no_machine_has_is_an_error() {
        for len in [usize::MAX / 32, usize::MAX] {
            assert!(matches!(try_zeros::<u64>(len), Err(Error::OutOfMemory { .. })));
            assert!(matches!(check_room::<u64>(len), Err(Error::OutOfMemory { .. })));
        }
        assert_eq!(try_zeros::<u64>(3), Ok(vec![0; 3]));
    }
}
