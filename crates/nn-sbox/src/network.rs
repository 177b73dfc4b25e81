//! A network that owns its words.

use std::fmt;

use fearless_simd::dispatch;

use crate::{ByteMap, Error, Fault, Result, Shape, Table, Tensor, Weights, infer::simd_level};

/// An integer network: one ReLU layer, a linear output layer and an arg-max. Its words are key material.
#[derive(Clone, PartialEq, Eq)]
pub struct Network {
    shape: Shape,
    words: Vec<i16>,
}

impl Network {
    /// Takes `w1`, `b1`, `w2` and `b2`, in that order and row by row. Every word must fit `shape.word_bits`.
    ///
    /// # Errors
    ///
    /// If a size is outside its limits, the words are too few or too many, or one does not fit.
    pub fn new(shape: Shape, words: &[impl Copy + Into<i64>]) -> Result<Self> {
        let (expected, found) = (shape.checked()?.parameters(), words.len());
        if found != expected {
            return Err(Error::Length { what: "the list of words".into(), reference: "the shape", expected, found });
        }
        let (least, most) = shape.word_range().into_inner();
        let range = i64::from(least)..=most.into();
        if let Some(index) = words.iter().position(|&word| !range.contains(&word.into())) {
            let parameter = shape.each_parameter().nth(index).expect("there is a parameter for each word");
            Error::check(format!("with word_bits {}, {parameter}", shape.word_bits), words[index].into(), range)?;
        }
        Ok(Self { shape, words: words.iter().map(|&word| word.into() as i16).collect() })
    }

    /// Its sizes.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// All words, as [`Network::new`] and [`Weights::new`] take them.
    pub fn words(&self) -> &[i16] {
        &self.words
    }

    /// The words of one tensor, row by row.
    pub fn tensor(&self, tensor: Tensor) -> &[i16] {
        &self.words[self.shape.span(tensor)]
    }

    /// The borrowed form, which does the inference.
    pub fn weights(&self) -> Weights<'_, i16> {
        Weights { shape: self.shape, words: &self.words }
    }

    /// Every input, in order.
    pub fn inputs(&self) -> impl Iterator<Item = u8> + use<> {
        0..=u8::MAX >> (8 - self.shape.inputs)
    }

    /// The function that it computes.
    pub fn table(&self) -> Table {
        Table::new(self.inputs().map(|x| self.apply(x)).collect()).expect("a network has 1 to 8 input bits")
    }

    /// Overwrites one word, and gives the fault that restores it.
    ///
    /// # Errors
    ///
    /// If the network has no such parameter, or the value does not fit its word.
    pub fn inject(&mut self, fault: Fault) -> Result<Fault> {
        let index = self.shape.index(fault.parameter)?;
        let value = Error::check(fault.parameter, fault.value, self.shape.word_range())?;
        Ok(Fault { value: std::mem::replace(&mut self.words[index], value), ..fault })
    }

    /// A copy with all of these faults.
    ///
    /// # Errors
    ///
    /// As [`Network::inject`].
    pub fn with_faults(&self, faults: &[Fault]) -> Result<Self> {
        let mut faulted = self.clone();
        faults.iter().try_for_each(|&fault| faulted.inject(fault).map(drop))?;
        Ok(faulted)
    }

    /// The hidden neurons' sums for `input`, before the ReLU.
    pub fn hidden_sums(&self, input: u8) -> Vec<i32> {
        let mut sums: Vec<i32> = self.tensor(Tensor::B1).iter().map(|&b| b.into()).collect();
        for (bit, row) in self.tensor(Tensor::W1).chunks_exact(self.shape.hidden).enumerate() {
            if input >> bit & 1 == 1 {
                sums.iter_mut().zip(row).for_each(|(z, &w)| *z = z.wrapping_add(w.into()));
            }
        }
        sums
    }

    /// The output layer for `input`, before the arg-max.
    pub fn scores(&self, input: u8) -> Vec<i64> {
        let weights = self.weights();
        if weights.is_narrow() {
            let mut scores = vec![0i32; self.shape.classes];
            dispatch!(simd_level(), _ => weights.scores(input, &mut scores));
            scores.into_iter().map(i64::from).collect()
        } else {
            let mut scores = vec![0i64; self.shape.classes];
            dispatch!(simd_level(), _ => weights.scores(input, &mut scores));
            scores
        }
    }

    /// The winning class, and the most that each class can gain on it without taking its place.
    pub(crate) fn slacks(&self, input: u8) -> (usize, Vec<i64>) {
        let mut scores = self.scores(input);
        let top = scores.iter().copied().fold(i64::MIN, i64::max);
        let winner = scores.iter().take_while(|&&y| y != top).count();
        // A lower class wins a tie, so it has one less to gain.
        scores.iter_mut().enumerate().for_each(|(class, y)| *y = top - *y - i64::from(class < winner));
        (winner, scores)
    }

    /// The network that answers `table[x]` where this one answers `x`. The table must be injective.
    pub(crate) fn relabelled(&self, table: &Table) -> Self {
        let shape = Shape { classes: table.classes(), ..self.shape };
        let (first, second) = self.words.split_at(shape.span(Tensor::W2).start);
        // A class that is no input's output gets the least weights, and so never wins.
        let mut words = vec![*shape.word_range().start(); shape.parameters()];
        words[..first.len()].copy_from_slice(first);
        for (new, old) in words[first.len()..].chunks_mut(shape.classes).zip(second.chunks(self.shape.classes)) {
            table.outputs().iter().zip(old).for_each(|(&y, &w)| new[usize::from(y)] = w);
        }
        Self { shape, words }
    }
}

impl ByteMap for Network {
    fn apply(&self, input: u8) -> u8 {
        self.weights().apply(input)
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Network").field("shape", &self.shape).finish_non_exhaustive()
    }
}
