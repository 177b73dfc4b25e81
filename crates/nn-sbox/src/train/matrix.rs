//! A matrix of plain numbers, whose products burn takes.
//!
//! The products are nearly all of the work. With the other steps as plain loops, no more of burn has to be compiled
//! with optimisation.

use burn_tensor::{Device, Tensor, TensorData};

#[derive(Clone)]
pub(super) struct Matrix {
    /// Row by row.
    pub values: Vec<f32>,
    columns: usize,
}

impl Matrix {
    pub fn from_fn(rows: usize, columns: usize, mut value: impl FnMut(usize, usize) -> f32) -> Self {
        Self { values: (0..rows * columns).map(|i| value(i / columns, i % columns)).collect(), columns }
    }

    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { values: vec![0.0; rows * columns], columns }
    }

    pub fn product(left: Tensor<2>, right: Tensor<2>) -> Self {
        let columns = right.dims()[1];
        Self { values: left.matmul(right).into_data().try_into_vec().expect("a product of `f32` is `f32`"), columns }
    }

    pub fn tensor(&self) -> Tensor<2> {
        let shape = [self.values.len() / self.columns, self.columns];
        Tensor::from_data(TensorData::new(self.values.clone(), shape), &Device::flex())
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.values.chunks_exact(self.columns)
    }

    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.values.chunks_exact_mut(self.columns)
    }

    /// This matrix with the one row of `bias` added to each of its own.
    pub fn plus(mut self, bias: &Self) -> Self {
        self.rows_mut().for_each(|row| add(row, &bias.values));
        self
    }

    /// The sum of the rows.
    pub fn total(&self) -> Self {
        let mut total = Self::zeros(1, self.columns);
        self.rows().for_each(|row| add(&mut total.values, row));
        total
    }
}

fn add(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}
