//! New arrays, and copies.

use super::{Array, Primitive, Update, apply_one, is_tracing};
use crate::cpu::Bytes;
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::layout::{Dim, Layout, Tuple, checked_lengths};
use crate::runtime::{View, fill_at_once};
use crate::{ensure, error};
use bytemuck::Pod;

impl Array {
    /// An array on the host. `fill` must write all its bytes, which are aligned for any dtype.
    pub fn filled(
        shape: &[Dim],
        dtype: DType,
        fill: &mut dyn FnMut(&mut [u8]) -> Result<()>,
    ) -> Result<Self> {
        let lengths = checked_lengths(shape)?;
        let count = lengths.iter().product();
        let mut bytes = Bytes::new(count, dtype.width())?;
        fill(&mut bytes[..count * dtype.width()])?;
        Self::from_view(View::from_bytes(bytes, lengths, dtype)?)
    }

    /// A copy of the bytes of `values`, which are elements of `dtype` in C order.
    pub fn from_slice<T: Pod>(values: &[T], shape: &[Dim], dtype: DType) -> Result<Self> {
        Self::from_bytes(bytemuck::cast_slice(values), shape, dtype)
    }

    fn from_bytes(bytes: &[u8], shape: &[Dim], dtype: DType) -> Result<Self> {
        Self::filled(shape, dtype, &mut |own| {
            let (given, shape) = (bytes.len(), Tuple(shape));
            ensure!(own.len() == given, Value, "{given} bytes do not fill {shape} of {dtype}");
            own.copy_from_slice(bytes);
            Ok(())
        })
    }

    /// A 0-d array. It is an error if an integer dtype cannot hold the value.
    pub fn scalar(value: Scalar, dtype: DType) -> Result<Self> {
        Self::from_bytes(value.to_element(dtype)?.bytes(), &[], dtype)
    }

    /// A length as a 0-d array, which is lazy if the length is symbolic.
    pub fn of_size(size: Dim, dtype: DType) -> Result<Self> {
        if !size.is_symbolic() {
            return Self::scalar(size.known()?.into(), dtype);
        }
        let lazy = |dtype| apply_one(Primitive::Size(size), &[], Vec::new(), dtype);
        let Some((least, most)) = dtype.integer_range().filter(|_| dtype != DType::Int64) else {
            return lazy(dtype);
        };
        let error = move |value, _| error!(Value, "{value} is out of bounds for {dtype}");
        lazy(DType::Int64)?.require(least, most, error)?.cast(dtype)
    }

    pub fn full(shape: &[Dim], value: Scalar, dtype: DType) -> Result<Self> {
        Self::scalar(value, dtype)?.convert(shape, dtype)
    }

    pub fn zeros(shape: &[Dim], dtype: DType) -> Result<Self> {
        Self::full(shape, 0.into(), dtype)
    }

    /// 0, 1, 2 and so on, `length` of them.
    pub fn iota(length: impl Into<Dim>, dtype: DType) -> Result<Self> {
        apply_one(Primitive::Iota, &[], vec![length.into()], dtype)
    }

    /// A contiguous copy, broadcast to `shape` and cast to `dtype`.
    pub fn convert(&self, shape: &[Dim], dtype: DType) -> Result<Self> {
        self.check_broadcasts_to(shape)?;
        apply_one(Primitive::Convert, &[self], shape.to_vec(), dtype)
    }

    pub fn copy(&self) -> Result<Self> {
        self.convert(self.shape(), self.dtype())
    }

    /// The array itself if it has this dtype, and otherwise a copy.
    pub fn cast(&self, dtype: DType) -> Result<Self> {
        if self.dtype() == dtype { Ok(self.clone()) } else { self.convert(self.shape(), dtype) }
    }

    /// Sets each `self[i, ..., i]` with no view and no array for the value, which would take longer
    /// than a thousand writes. It declines on anything unusual, errors included.
    pub fn fill_diagonal_directly(&self, value: Scalar) -> Option<()> {
        let view = self.stored().filter(|_| self.0.writable && !is_tracing())?;
        let Layout { shape, strides, offset } = &*view.layout;
        let step = strides.iter().fold(0, |step: isize, &stride| step.wrapping_add(stride));
        let part =
            Layout { shape: vec![*shape.iter().min()?], strides: vec![step], offset: *offset };
        fill_at_once(view, &part, value.to_element(view.dtype).ok()?)
    }

    /// Overwrites the elements with `values`, broadcast and cast.
    pub fn assign(&self, values: &Self) -> Result<()> {
        values.check_broadcasts_to(self.shape())?;
        self.update(Update::Assign, &[values])
    }
}
