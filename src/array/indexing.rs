//! Reading and writing by index, and padding.

use super::{Array, Primitive, Update, apply_one, routine, select};
use crate::dtype::DType;
use crate::error::{Error, ErrorKind, Result};
use crate::graph::{Bound, RangeCheck};
use crate::kernel::{IndexMode, PadMode, Routine};
use crate::layout::{Dim, broadcast_shapes};
use crate::scalar::{Op, Signature};
use crate::{ensure, error};
use std::rc::Rc;

impl Array {
    /// The same integers, provided that all lie in `low..=high`. Values on the host are checked
    /// now; otherwise the error rejects whatever is computed from the result. `error` gets a value
    /// that is out of range, and `high`.
    pub fn require(
        &self,
        low: impl Into<Bound>,
        high: impl Into<Bound>,
        error: impl Fn(i128, i128) -> Error + 'static,
    ) -> Result<Self> {
        self.checked(RangeCheck { bounds: [low.into(), high.into()], error: Rc::new(error) })
    }

    fn checked(&self, check: RangeCheck) -> Result<Self> {
        let primitive = Primitive::Require(Rc::new(check));
        apply_one(primitive, &[self], self.shape().to_vec(), self.dtype())
    }

    /// A copy that fails if `checked`, a 0-d result of [`Self::require`], does.
    pub fn provided(&self, checked: &Self) -> Result<Self> {
        select(checked, self, self)
    }

    /// The same indices, made fit for `mode` on an axis of `length`, whose number errors name.
    pub fn checked_indices(&self, mode: IndexMode, length: Dim, axis: usize) -> Result<Self> {
        ensure!(
            length != 0 || self.is_empty(),
            Index,
            "cannot index axis {axis}, which has size 0"
        );
        if mode != IndexMode::Checked {
            return Ok(self.clone());
        }
        let error = move |index, last: i128| {
            error!(Index, "index {index} is out of bounds for axis {axis} with size {}", last + 1)
        };
        self.require(Dim::from(0) - length, length - 1, error)
    }

    /// The shape that indexing the leading axes gives: the index arrays broadcast against one
    /// another and against the other axes.
    pub fn indexed_shape(&self, indices: &[Self]) -> Result<Vec<Dim>> {
        let rest = &self.shape()[indices.len()..];
        let shapes: Vec<_> = indices.iter().map(Self::shape).chain([rest]).collect();
        broadcast_shapes(&shapes).map_err(|error| error.with_kind(ErrorKind::Index))
    }

    /// `out[c] = self[i0[c], i1[c], ..., c]`. In mode `Checked` the indices must be in range.
    pub fn gather(&self, indices: &[Self], mode: IndexMode) -> Result<Self> {
        let inputs: Vec<_> = [self].into_iter().chain(indices).collect();
        apply_one(Primitive::Gather(mode), &inputs, self.indexed_shape(indices)?, self.dtype())
    }

    /// Writes `values`, broadcast and cast, to the elements that [`Self::gather`] would read.
    /// They take effect in C order, each replacing or combining with what is there.
    pub fn scatter(
        &self,
        indices: &[Self],
        values: &Self,
        mode: IndexMode,
        combine: Option<Signature>,
    ) -> Result<()> {
        let dtype = combine.map_or(self.dtype(), |signature| signature.inputs[1]);
        let values = values.cast(dtype)?.broadcast_to(&self.indexed_shape(indices)?)?;
        let inputs: Vec<_> = [&values].into_iter().chain(indices).collect();
        self.update(Update::Scatter { mode, combine }, &inputs)
    }

    /// NumPy's `take` along one axis. In mode `Checked` the indices must be in range.
    pub fn take(&self, axis: usize, indices: &Self, mode: IndexMode) -> Result<Self> {
        let spread = indices.insert_axes(indices.rank(), self.rank() - axis - 1)?;
        self.axes_first(&[axis])?.insert_axes(axis + 1, indices.rank())?.gather(&[spread], mode)
    }

    /// The view on which `gather` and `scatter` act as NumPy's `take_along_axis` and
    /// `put_along_axis`.
    pub fn along(&self, axis: usize) -> Result<Self> {
        self.axes_first(&[axis])?.insert_axes(axis + 1, 1)
    }

    /// The number of nonzero elements, as a 0-d int64 array.
    pub fn count_nonzero(&self) -> Result<Self> {
        let axes: Vec<_> = (0..self.rank()).collect();
        self.cast(DType::Bool)?.reduce(Op::Add, &axes, DType::Int64)
    }

    /// The `[rank, count]` coordinates of a mask's true elements, of which there are `count`.
    pub fn true_coordinates(&self, count: Dim) -> Result<Self> {
        routine(Routine::Nonzero, &[self], &[self.rank().into(), count], DType::Int64)
    }

    /// Surrounds the array by widths before and after each axis, none of them negative. Constant
    /// mode takes values that broadcast to `[rank, 2]`; the others need elements to copy.
    pub fn pad(
        &self,
        widths: &[[Dim; 2]],
        mode: PadMode,
        constants: Option<&Self>,
    ) -> Result<Self> {
        if widths.iter().flatten().all(|&width| width == 0) {
            return self.copy();
        }
        let padded = |(&dim, &[before, after]): (&Dim, &[Dim; 2])| dim + before + after;
        let shape = self.shape().iter().zip(widths).map(padded).collect();
        let primitive =
            Primitive::Pad { mode, before: widths.iter().map(|pair| pair[0]).collect() };
        if mode != PadMode::Constant {
            return apply_one(primitive, &[self], shape, self.dtype());
        }
        let constants = match constants {
            Some(constants) => constants.cast(self.dtype())?,
            None => Self::scalar(0.into(), self.dtype())?,
        };
        let constants = constants.broadcast_to(&[self.rank().into(), 2.into()])?;
        apply_one(primitive, &[self, &constants], shape, self.dtype())
    }
}
