//! Plans a reduction. A small one becomes nests that combine its values in the order of
//! `cpu::reduce`, so that a plan gives the same bits as an eager call.

use super::kernels::{inputs_of, parts};
use super::{Builder, PlanValue};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Kernel, Lambda, Reduction};
use crate::layout::{Layout, other_axes};
use crate::scalar::Op;
use std::slice::from_ref;

/// `cpu::reduce` takes up to so many values as one tile, whatever their shape.
const ONE_TILE: usize = 256;
/// The same for values along one axis.
const ONE_ROW: usize = 2048;

impl Builder {
    pub(super) fn reduce(
        &mut self,
        reduction: Reduction,
        inputs: &[PlanValue],
        output: &PlanValue,
    ) -> Result<()> {
        let (whole, dtype) = (Layout::contiguous(reduction.shape.clone()), output.dtype);
        let (size, columns) = (whole.size(), output.layout.size());
        let is_one_tile = size <= ONE_TILE || size <= ONE_ROW && whole.shape.contains(&size);
        if !is_one_tile || !self.compiles(size) {
            return self.reduce_in_tiles(reduction, inputs, output);
        }
        // The values are stored as rows, each with one value for each result.
        let order = [&reduction.axes[..], &other_axes(&reduction.axes, whole.shape.len())].concat();
        let mut values = self.scratch(whole.permuted(&order).shape, dtype)?;
        let mut layout = whole.clone();
        for (&axis, &stride) in order.iter().zip(&values.layout.strides) {
            layout.strides[axis] = stride;
        }
        let Reduction { lambda, op, initial, .. } = reduction;
        self.kernel(Kernel::Map(lambda), inputs, &[values.with_layout(layout, dtype)])?;

        let adds_floats = op == Op::Add && matches!(dtype.real(), DType::Float32 | DType::Float64);
        let mut rows = size / columns;
        while rows > 1 {
            let count = if adds_floats && rows >= 8 { 8 } else { 2 };
            let (part, rest) = (rows / count * columns, rows % count * columns);
            let fewer = self.scratch(vec![part + rest], dtype)?;
            let runs = (0..count).map(|number| values.run(number * part, part)).collect();
            self.map(tree(op, dtype, count), runs, &fewer.run(0, part))?;
            self.copy(&values.run(count * part, rest), &fewer.run(part, rest))?;
            (values, rows) = (fewer, rows / count + rows % count);
        }
        let mut last = Lambda::conversion(dtype, dtype);
        if let Some(initial) = initial {
            let initial = last.constant(initial);
            last.binary(op, initial, 0);
        }
        let results = values.as_contiguous(&output.layout.shape);
        self.map(last, vec![results], output)
    }

    /// Leaves the tree to the CPU's own kernel, and does beforehand what it can of its setup.
    fn reduce_in_tiles(
        &mut self,
        mut reduction: Reduction,
        inputs: &[PlanValue],
        output: &PlanValue,
    ) -> Result<()> {
        let mut inputs = self.flat(inputs);
        let whole = Layout::contiguous(reduction.shape.clone());
        if let [part] = &parts(&reduction.lambda, &inputs, &whole)[..] {
            (reduction.lambda, inputs) = (part.lambda.clone(), inputs_of(part, &inputs));
        }
        self.general(Kernel::Reduce(reduction), &inputs, from_ref(output));
        Ok(())
    }
}

/// Combines a power of two of inputs, neighbours first.
fn tree(op: Op, dtype: DType, count: usize) -> Lambda {
    let mut lambda = Lambda::default();
    for input in 0..count {
        lambda.read(input, dtype);
    }
    for pair in 0..count - 1 {
        lambda.binary(op, 2 * pair, 2 * pair + 1);
    }
    lambda
}
