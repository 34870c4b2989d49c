//! Reading by index.

use super::{one, operands};
use crate::array::Chained;
use crate::error::{ErrorKind, Result, TryVec};
use crate::graph::rewrite::only;
use crate::graph::{
    Array, Batch, Cost, Cotangents, Dependence, Eager, Fusable, Index, Linear, Lowering, Primitive,
    Pullback, Pushforward, Site, Spec, Supported, Tangents, apply_one,
};
use crate::kernel::{ExprId, IndexMode, Kernel};
use crate::layout::{Dim, broadcast_shapes};
use crate::runtime::View;

/// The inputs are an array, and an index array for each of its leading axes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Gather(IndexMode);

/// The index arrays broadcast against one another and against the axes that they leave.
fn indexed_shape(array: &Spec, indices: &[&Spec]) -> Result<Vec<Dim>> {
    let rest = &array.shape[indices.len()..];
    let shapes: Vec<_> = indices.iter().map(|index| &index.shape[..]).chain([rest]).collect();
    broadcast_shapes(&shapes).map_err(|error| error.with_kind(ErrorKind::Index))
}

impl Primitive for Gather {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        debug_assert!(inputs[1..].iter().all(|indices| !indices.dtype.is_inexact()));
        one(indexed_shape(inputs[0], &inputs[1..])?, inputs[0].dtype)
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        call.run(Kernel::Gather(self.0))
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Fused(self)
    }

    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        call.moved(self)
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        Dependence::linear_in(0..1, inputs)
    }

    fn cost(&self, inputs: usize) -> Cost {
        Cost { nodes: 6 * inputs, ..Cost::of_work(1) }
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let (shape, indices) = (call.inputs[0].shape(), &call.inputs[1..]);
        call.each(&|_, g| Array::zeros(shape, g.dtype())?.with_added(indices, g, self.0))
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.linear(self)
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        // The batch's axes join those that are not indexed, ahead of them.
        let (axes, indexed) = (call.axes(), call.inputs.len() - 1);
        let array = call.inputs[0].axes_first(&Vec::from_iter(axes..axes + indexed))?;
        let missing = axes + call.outputs[0].shape.len() + indexed - array.rank();
        let indices: Vec<_> = (1..=indexed).map(|k| call.aligned(k)).try_vec()?;
        only(array.insert_axes(indexed + axes, missing).gather(&indices, self.0))
    }
}

impl Fusable for Gather {
    fn element(&self, site: &mut Site) -> ExprId {
        let (indexed, rest) = site.shape(0).split_at(site.input_count() - 1);
        let mut source = Vec::new();
        for (axis, &length) in indexed.iter().enumerate() {
            let index = site.read_here(axis + 1);
            source.push(Index::of(self.0.position(site.lambda(), index, length)));
        }
        source.extend(Index::broadcast(site.position, rest));
        site.read(0, &source)
    }

    fn is_pointwise_in(&self, input: usize) -> bool {
        input > 0
    }
}

impl Array {
    /// The shape that indexing the leading axes gives.
    pub fn indexed_shape(&self, indices: &[Self]) -> Result<Vec<Dim>> {
        indexed_shape(self.spec(), &indices.iter().map(Self::spec).collect::<Vec<_>>())
    }

    /// `out[c] = self[i0[c], i1[c], ..., c]`. In mode `Checked` the indices must be in range.
    pub fn gather(&self, indices: &[Self], mode: IndexMode) -> Result<Self> {
        apply_one(&Gather(mode), &operands(&[&self.local()], indices))
    }

    /// NumPy's `take` along one axis. In mode `Checked` the indices must be in range.
    pub fn take(&self, axis: usize, indices: &Self, mode: IndexMode) -> Result<Self> {
        let (view, spread) = self.for_take(axis, indices)?;
        view.gather(&[spread], mode)
    }

    /// The view and the indices on which `gather` and `scatter` act as `take` does.
    pub(super) fn for_take(&self, axis: usize, indices: &Self) -> Result<(Self, Self)> {
        let spread = indices.insert_axes(indices.rank(), self.rank() - axis - 1)?;
        Ok((self.axes_first(&[axis]).insert_axes(axis + 1, indices.rank())?, spread))
    }

    /// The view on which `gather` and `scatter` act as NumPy's `take_along_axis` and
    /// `put_along_axis`.
    pub fn along(&self, axis: usize) -> Result<Self> {
        self.axes_first(&[axis]).insert_axes(axis + 1, 1)
    }
}
