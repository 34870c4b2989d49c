//! Arrays, and the few primitives in which every function is written.
//!
//! These methods trust their callers with axes and ranges; `ops` checks what users pass.

mod eager;
mod elementwise;
mod host;
mod indexing;
mod making;
mod movement;
mod primitive;
mod product;

pub use elementwise::{Operand, map, map_into, resolve, select};
pub use host::{on_host, run_on_host};
pub use primitive::{Complaint, Movement, Primitive, Spec, Update};

use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::kernel::Routine;
use crate::layout::{Dim, checked_lengths, normalize_axis, other_axes};
use crate::runtime::View;
use crate::scalar::Op;
use std::rc::Rc;

/// Cloning gives the same array, not a copy.
#[derive(Clone)]
pub struct Array(Rc<Inner>);

struct Inner {
    shape: Vec<Dim>,
    view: View,
    writable: bool,
}

/// Applies a primitive, giving one array for each spec.
pub fn apply(primitive: Primitive, inputs: &[&Array], outputs: Vec<Spec>) -> Result<Vec<Array>> {
    let writable = !matches!(primitive, Primitive::Move(_)) || inputs[0].0.writable;
    let views = inputs.iter().map(|input| input.0.view.clone()).collect();
    let lengths = |spec: &Spec| Ok((checked_lengths(&spec.shape)?, spec.dtype));
    let views =
        eager::compute(primitive, views, outputs.iter().map(lengths).collect::<Result<_>>()?)?;
    let array = |(view, Spec { shape, .. })| Array(Rc::new(Inner { shape, view, writable }));
    Ok(views.into_iter().zip(outputs).map(array).collect())
}

fn apply_one(
    primitive: Primitive,
    inputs: &[&Array],
    shape: Vec<Dim>,
    dtype: DType,
) -> Result<Array> {
    Ok(apply(primitive, inputs, vec![Spec { shape, dtype }])?.remove(0))
}

/// Runs a routine that has one output.
pub fn routine(routine: Routine, inputs: &[&Array], shape: &[Dim], dtype: DType) -> Result<Array> {
    apply_one(Primitive::Routine(routine), inputs, shape.to_vec(), dtype)
}

/// Joins arrays that have one dtype, and one shape apart from `axis`. There is at least one.
pub fn concatenate(parts: &[Array], axis: usize) -> Result<Array> {
    let mut shape = parts[0].shape().to_vec();
    shape[axis] = parts.iter().fold(Dim::from(0), |total, part| total + part.dim(axis));
    let inputs: Vec<_> = parts.iter().collect();
    apply_one(Primitive::Concatenate { axis }, &inputs, shape, parts[0].dtype())
}

impl Array {
    fn from_view(view: View) -> Self {
        let shape = view.layout.shape.iter().map(|&length| length.into()).collect();
        Self(Rc::new(Inner { shape, view, writable: true }))
    }

    pub fn shape(&self) -> &[Dim] {
        &self.0.shape
    }

    pub fn dtype(&self) -> DType {
        self.0.view.dtype
    }

    pub fn rank(&self) -> usize {
        self.shape().len()
    }

    pub fn dim(&self, axis: usize) -> Dim {
        self.shape()[axis]
    }

    pub fn size(&self) -> Dim {
        Dim::product(self.shape())
    }

    pub fn is_empty(&self) -> bool {
        self.shape().iter().any(|&dim| dim == 0)
    }

    /// Checks an axis that a user gave, which may count from the end.
    pub fn axis(&self, axis: i64) -> Result<usize> {
        normalize_axis(axis, self.rank())
    }

    /// The shape with another length on one axis.
    pub fn shape_with(&self, axis: usize, length: impl Into<Dim>) -> Vec<Dim> {
        let mut shape = self.shape().to_vec();
        shape[axis] = length.into();
        shape
    }

    /// True for clones of one array, and not for other views of its elements.
    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// The same elements, refusing writes.
    pub fn read_only(&self) -> Self {
        let (shape, view) = (self.0.shape.clone(), self.0.view.clone());
        Self(Rc::new(Inner { shape, view, writable: false }))
    }

    pub fn check_writable(&self) -> Result<()> {
        ensure!(self.0.writable, Value, "the destination is a read-only view; write to a copy");
        Ok(())
    }

    /// Changes the elements in place, for every view of them.
    fn update(&self, update: Update, inputs: &[&Array]) -> Result<()> {
        self.check_writable()?;
        eager::update(
            update,
            inputs.iter().map(|input| input.0.view.clone()).collect(),
            &self.0.view,
        )
    }

    /// Combines the elements along distinct `axes`, which are dropped, in `dtype`. `op` must be
    /// associative and commutative and have a loop for `dtype`.
    pub fn reduce(&self, op: Op, axes: &[usize], dtype: DType) -> Result<Self> {
        let kept = other_axes(axes, self.rank());
        let shape = kept.into_iter().map(|axis| self.dim(axis)).collect();
        let axes = (0..self.rank()).filter(|axis| axes.contains(axis)).collect();
        apply_one(Primitive::Reduce { op, axes }, &[self], shape, dtype)
    }
}
