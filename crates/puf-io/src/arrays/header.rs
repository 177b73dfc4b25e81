//! The type, order and shape of an array.

use super::Element;

const MAX_RANK: usize = 32;
/// Elements, each of which takes a bit once packed: 16 GiB.
const MAX_LEN: usize = 1 << 37;

pub(crate) struct Header {
    pub element: Element,
    pub fortran_order: bool,
    pub shape: Vec<usize>,
}

impl Header {
    /// Refuses a shape so large that offsets into it could overflow.
    pub fn new(element: Element, fortran_order: bool, shape: Vec<usize>) -> Result<Self, String> {
        let len = shape.iter().try_fold(1usize, |len, &size| len.checked_mul(size.max(1)));
        if shape.len() > MAX_RANK {
            return Err(format!("its header claims {} axes, and the limit is {MAX_RANK}", shape.len()));
        } else if len.is_none_or(|len| len > MAX_LEN) {
            return Err(format!("its header claims {}, and the limit is {MAX_LEN} elements", tuple(&shape)));
        }
        Ok(Self { element, fortran_order, shape })
    }

    /// Refuses a header that does not describe `bytes` of data.
    pub fn holding(self, bytes: u64) -> Result<Self, String> {
        if (self.len() * self.element.bytes) as u64 == bytes {
            return Ok(self);
        }
        let (shape, element) = (tuple(&self.shape), self.element);
        Err(format!("its header claims {shape} of {element}, but it holds {bytes} bytes; copy or save it again"))
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// The distance between neighbours along an axis.
    pub fn stride(&self, axis: usize) -> usize {
        let shape = self.shape.iter();
        if self.fortran_order { shape.take(axis).product() } else { shape.skip(axis + 1).product() }
    }

    /// The index of the element at `offset`.
    pub fn place(&self, offset: usize) -> String {
        tuple(&self.shape.iter().enumerate().map(|(axis, size)| offset / self.stride(axis) % size).collect::<Vec<_>>())
    }
}

/// A shape or an index, as Python shows it.
pub(crate) fn tuple(numbers: &[usize]) -> String {
    format!("({})", numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(", "))
}
