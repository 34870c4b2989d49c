//! Runs primitives at once: movements as strides, and the rest as one kernel each.

use super::{Movement, Primitive, Update};
use crate::dtype::{DType, Element, Scalar};
use crate::error::Result;
use crate::kernel::{IndexMode, Kernel, Lambda, Pad, Reduction};
use crate::layout::{Layout, Sizes};
use crate::runtime::{self, View, copy};
use crate::scalar::{Op, Signature};
use crate::{error, fail};

pub fn compute(
    primitive: Primitive,
    mut inputs: Vec<View>,
    mut outputs: Vec<(Vec<usize>, DType)>,
    sizes: &Sizes,
) -> Result<Vec<View>> {
    let dtype = outputs[0].1;
    let kernel = match primitive {
        Primitive::Move(movement) => {
            return Ok(vec![moved(&inputs[0], &movement, outputs.remove(0), sizes)?]);
        }
        Primitive::Scatter { mode, combine } => {
            // A program checks indices beside its steps, so these may be out of range.
            let mode = if mode == IndexMode::Checked { IndexMode::Wrap } else { mode };
            let result = copy(&inputs.remove(0))?;
            update(Update::Scatter { mode, combine }, inputs, &result)?;
            return Ok(vec![runtime::snapshot(&result)?]);
        }
        Primitive::Size(_) | Primitive::Identity(_) => {
            fail!(Type, "only a lazy array can take this")
        }
        Primitive::Require(check) => {
            return Ok(vec![runtime::require(&inputs[0], check.requirement(sizes)?)?]);
        }
        Primitive::Convert => Kernel::Map(Lambda::conversion(inputs[0].dtype, dtype)),
        Primitive::Elementwise(signature) => Kernel::Map(elementwise(signature, &inputs, dtype)),
        Primitive::Iota => {
            let mut lambda = Lambda::default();
            let position = lambda.coordinate(0);
            lambda.cast(position, dtype);
            Kernel::Map(lambda)
        }
        Primitive::Reduce { op, axes } => {
            let (lambda, shape) =
                (Lambda::conversion(inputs[0].dtype, dtype), &inputs[0].layout.shape);
            reduction(lambda, op, shape.clone(), axes)?
        }
        Primitive::Gather(mode) => Kernel::Gather(mode),
        Primitive::Pad { mode, before } => {
            let widths = before.iter().map(|width| Ok(width.value(sizes)? as usize));
            Kernel::Pad(Pad { mode, before: widths.collect::<Result<_>>()? })
        }
        Primitive::Concatenate { axis } => Kernel::Concatenate { axis },
        Primitive::Routine(routine) => {
            for input in inputs.iter_mut().filter(|_| !routine.takes_strides()) {
                if !input.layout.is_contiguous() {
                    *input = copy(input)?;
                }
            }
            Kernel::Routine(routine)
        }
    };
    runtime::compute(kernel, inputs, outputs)
}

pub fn update(update: Update, inputs: Vec<View>, target: &View) -> Result<()> {
    if inputs.iter().chain([target]).any(|view| view.layout.size() == 0) {
        return runtime::update_nothing(inputs, target);
    }
    let kernel = match update {
        Update::Assign if runtime::assign_at_once(target, &inputs[0]).is_some() => return Ok(()),
        Update::Assign => Kernel::Map(Lambda::conversion(inputs[0].dtype, target.dtype)),
        Update::Elementwise(signature) => {
            Kernel::Map(elementwise(signature, &inputs, target.dtype))
        }
        Update::Scatter { mode, combine } => Kernel::Scatter { mode, combine },
    };
    runtime::update(kernel, inputs, target)
}

fn elementwise(signature: Signature, inputs: &[View], dtype: DType) -> Lambda {
    let mut lambda = Lambda::default();
    let mut arguments = [0; 3];
    for (input, view) in inputs.iter().enumerate() {
        arguments[input] = lambda.read(input, view.dtype);
    }
    let result = lambda.apply(signature, &arguments[..inputs.len()]);
    lambda.cast(result, dtype);
    lambda
}

/// Reduces the values of `lambda` over `shape`. With none to combine, that is the identity.
pub(super) fn reduction(
    mut lambda: Lambda,
    op: Op,
    shape: Vec<usize>,
    axes: Vec<usize>,
) -> Result<Kernel> {
    let dtype = lambda.dtype(lambda.result());
    if axes.iter().all(|&axis| shape[axis] > 0) {
        // As in NumPy, a sum starts from +0, so it is never -0.
        let initial = (op == Op::Add).then(|| Element::zero(dtype));
        return Ok(Kernel::Reduce(Reduction { lambda, op, shape, axes, initial }));
    }
    let identity = match op {
        Op::Add | Op::LogicalOr => Ok(false),
        Op::Multiply | Op::LogicalAnd => Ok(true),
        _ => Err(error!(
            Value,
            "zero-size array to reduction '{}', which has no identity",
            op.name()
        )),
    };
    lambda = Lambda::default();
    lambda.constant(Scalar::Bool(identity?).to_element(dtype)?);
    Ok(Kernel::Map(lambda))
}

fn moved(
    view: &View,
    movement: &Movement,
    (shape, dtype): (Vec<usize>, DType),
    sizes: &Sizes,
) -> Result<View> {
    let spare = matches!(movement, Movement::Reshape).then(|| shape.clone());
    Ok(match movement.layout(&view.layout, shape, sizes)? {
        Some(layout) => view.with_layout(layout, dtype),
        None => copy(view)?.with_layout(Layout::contiguous(spare.unwrap_or_default()), dtype),
    })
}

impl Movement {
    /// The layout afterwards, or `None` for a reshape that must copy.
    pub fn layout(&self, old: &Layout, shape: Vec<usize>, sizes: &Sizes) -> Result<Option<Layout>> {
        let (mut strides, mut offset) = (Vec::new(), old.offset);
        match *self {
            Self::Slice { axis, start, step } => {
                return Ok(Some(old.sliced(axis, start.value(sizes)? as usize, step, shape[axis])));
            }
            Self::Permute(ref order) => return Ok(Some(old.permuted(order))),
            Self::Reshape => return Ok(old.reshaped(&shape)),
            Self::Broadcast => strides = old.broadcast_strides(0, shape.len()),
            Self::Diagonal => {
                let last = shape.len() - 1;
                strides.extend(&old.strides[..=last]);
                strides[last] = old.strides[last].wrapping_add(old.strides[last + 1]);
            }
            Self::Window { axis } => strides = [&old.strides[..], &[old.strides[axis]]].concat(),
            Self::Part { imaginary } => {
                strides.extend(old.strides.iter().map(|stride| stride.wrapping_mul(2)));
                offset = 2 * offset + usize::from(imaginary);
            }
        }
        Ok(Some(Layout { shape, strides, offset }))
    }
}
