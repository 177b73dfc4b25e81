//! The matrices of the fused kernels, and their reuse.
//!
//! An allocator may hand the signals of each block back to the system. A sixth of the time then goes on page faults.

use std::sync::{Mutex, PoisonError};

use burn_flex::{Flex, FlexTensor, Layout};
use burn_tensor::{Tensor, TensorData};

/// The values in a cache line.
const LINE: usize = 16;

/// A row-major tensor of burn-flex.
pub(super) struct Matrix {
    tensor: FlexTensor,
    pub rows: usize,
    pub columns: usize,
}

impl Matrix {
    pub fn of(tensor: Tensor<2>) -> Self {
        let [rows, columns] = tensor.dims();
        let tensor = tensor.try_into_primitive::<Flex>().expect("only the Flex back end comes here");
        Self { tensor: if tensor.is_contiguous() { tensor } else { tensor.to_contiguous() }, rows, columns }
    }

    pub fn values(&self) -> &[f32] {
        &self.tensor.storage()[self.tensor.layout().start_offset()..][..self.rows * self.columns]
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        let start = self.tensor.layout().start_offset();
        &mut self.tensor.storage_mut()[start..][..self.rows * self.columns]
    }

    pub fn into_tensor(self) -> Tensor<2> {
        Tensor::from_primitive::<Flex>(self.tensor)
    }
}

/// Matrices that wait to be used again.
#[derive(Default)]
pub(super) struct Pool(Mutex<Vec<Matrix>>);

impl Pool {
    /// A matrix that starts on a cache line. Its values are left over from earlier use.
    pub fn take(&self, rows: usize, columns: usize) -> Matrix {
        let mut free = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(at) = free.iter().rposition(|matrix| (matrix.rows, matrix.columns) == (rows, columns)) {
            return free.remove(at);
        }
        drop(free);
        let len = rows * columns + LINE;
        let tensor = FlexTensor::from_data(TensorData::new(vec![0f32; len], [len]));
        let offset = tensor.bytes().as_ptr().addr().wrapping_neg() / size_of::<f32>() % LINE;
        let layout = Layout::new([rows, columns].into(), vec![columns as isize, 1], offset);
        Matrix { tensor: tensor.with_layout(layout), rows, columns }
    }

    /// Takes back a tensor that came from [`Self::take`]. Any other would only pile up.
    pub fn recycle(&self, tensor: Tensor<2>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(Matrix::of(tensor));
    }
}
