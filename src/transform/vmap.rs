//! `vmap`: a function is traced on one item of each stack, and its graph is then batched.

use crate::array::Array;
use crate::array::batching::batch_trace;
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::rewrite::traced;
use crate::graph::{Source, Spec};
use crate::layout::{Dim, normalize_axis};
use crate::{ensure, error};

pub struct Mapping {
    pub size: Dim,
    /// The mapped axis of each comes first.
    pub stacks: Vec<Array>,
    /// What stands for an item of each stack, and then for its position.
    pub items: Vec<Array>,
}

/// A lazy array that stands for the position of an item.
pub(super) fn position() -> Result<Array> {
    Array::leaf(Source::Input(None), Spec { shape: Vec::new(), dtype: DType::Int32 })
}

impl Mapping {
    /// Maps an axis of each array. All have one length, which `size` may state.
    pub fn new(arrays: &[Array], axes: &[i64], mut size: Option<Dim>) -> Result<Self> {
        // `Array::may_differ_between` takes this for the batch's first node.
        let position = position()?;
        let (mut stacks, mut items) = (Vec::new(), Vec::new());
        for (array, &axis) in arrays.iter().zip(axes) {
            let spec = array.spec();
            ensure!(array.rank() > 0, Value, "{spec} has no axis to map; give it null in in_axes");
            let stack = array.snapshot()?.move_axis(array.axis(axis)?, 0)?;
            let (own, others) = (stack.dim(0), *size.get_or_insert(stack.dim(0)));
            ensure!(own == others, Value, "the mapped axes have the lengths {others} and {own}");
            let item = Spec { shape: stack.shape()[1..].to_vec(), dtype: spec.dtype };
            items.push(Array::leaf(Source::Input(None), item)?);
            stacks.push(stack);
        }
        let size = size.ok_or_else(|| error!(Value, "no array is mapped, so give an axis_size"))?;
        ensure!(!size.is_negative(), Value, "axis_size cannot be {size}");
        items.push(position);
        Ok(Self { size, stacks, items })
    }

    /// The results that were traced from `start` on, each stacked along its axis. One that has no
    /// axis must be the same for all items.
    pub fn finish(self, start: u64, results: &[Array], axes: &[Option<i64>]) -> Result<Vec<Array>> {
        let Self { size, mut stacks, items } = self;
        stacks.push(Array::iota(size, DType::Int32)?);
        let mut batched = batch_trace(&traced(results)?, start, &traced(&items)?, stacks)?;
        for ((all, item), axis) in batched.iter_mut().zip(results).zip(axes) {
            let Some(axis) = *axis else {
                let is_shared = all.rank() == item.rank();
                ensure!(
                    is_shared,
                    Value,
                    "out_axes is null for a result that differs between items"
                );
                continue;
            };
            let stack = all.broadcast_to(&[&[size], item.shape()].concat())?;
            *all = stack.move_axis(0, normalize_axis(axis, stack.rank())?)?;
        }
        Ok(batched)
    }
}
