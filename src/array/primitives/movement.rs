//! Views: the same elements, arranged differently.

use super::{concatenate, one};
use crate::array::{Chained, map, select};
use crate::dtype::{DType, Scalar};
use crate::ensure;
use crate::error::Result;
use crate::graph::{
    Array, Batch, Cost, Cotangents, Dependence, Eager, Fusable, Index, Linear, Lowering, Primitive,
    Pullback, Pushforward, Rearrangement, Site, Spec, Supported, Tangents, apply_one,
};
use crate::kernel::{ExprId, IndexMode};
use crate::layout::{Dim, Layout, Sizes, broadcasts_to};
use crate::runtime::{View, copy};
use crate::scalar::Op;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Movement {
    /// `length` elements of an axis, all of them in range.
    Slice {
        axis: usize,
        start: Dim,
        step: i64,
        length: Dim,
    },
    /// Axis `k` of the result is this axis of the input.
    Permute(Vec<usize>),
    Broadcast(Vec<Dim>),
    /// Copies where strides cannot express it.
    Reshape(Vec<Dim>),
    /// Joins the last two axes, which have one length.
    Diagonal,
    /// Every run of `length` elements along `axis`, on a new last axis.
    Window {
        axis: usize,
        length: Dim,
    },
    /// One part of each complex number.
    Part {
        imaginary: bool,
    },
}

impl Primitive for Movement {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        let Spec { shape: old, dtype } = inputs[0];
        let with = |axis: usize, length: Dim| {
            let mut shape = old.clone();
            shape[axis] = length;
            shape
        };
        match *self {
            Self::Slice { axis, length, .. } => one(with(axis, length), *dtype),
            Self::Permute(ref order) => {
                debug_assert!((0..old.len()).all(|axis| order.contains(&axis)));
                one(order.iter().map(|&axis| old[axis]).collect(), *dtype)
            }
            Self::Broadcast(ref shape) => {
                debug_assert!(broadcasts_to(old, shape));
                one(shape.clone(), *dtype)
            }
            Self::Reshape(ref shape) => {
                debug_assert!(Dim::product(old) == Dim::product(shape));
                one(shape.clone(), *dtype)
            }
            Self::Diagonal => {
                debug_assert!(old[old.len() - 2] == old[old.len() - 1]);
                one(old[..old.len() - 1].to_vec(), *dtype)
            }
            Self::Window { axis, length } => {
                one([with(axis, old[axis] - length + 1), vec![length]].concat(), *dtype)
            }
            Self::Part { .. } => {
                debug_assert!(dtype.is_complex());
                one(old.clone(), dtype.real())
            }
        }
    }

    fn eager(&self, mut call: Eager) -> Result<Vec<View>> {
        let (view, (shape, dtype)) = (&call.inputs[0], call.outputs.remove(0));
        let reshaped = self.is_reshape().then(|| shape.clone());
        Ok(vec![match self.layout(&view.layout, shape, call.sizes)? {
            Some(layout) => view.with_layout(layout, dtype),
            None => {
                let shape = reshaped.expect("only a reshape takes a copy");
                copy(view)?.with_layout(Layout::contiguous(shape), dtype)
            }
        }])
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::View(self)
    }

    /// A mask stays as small as it can.
    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        let Some(mask) = call.inputs[0].mask() else { return call.unmoved() };
        let reached = call.inputs[0].reached()?;
        match *self {
            Self::Broadcast(_) | Self::Part { .. } => call.unmoved(),
            Self::Slice { axis, .. } if reached.dim(axis) == 1 => call.unmoved(),
            Self::Slice { .. } | Self::Permute(_) => call.within(&|| apply_one(self, &[&reached])),
            _ if mask.size() == 1 => call.within(&|| mask.reshape(&[])),
            Self::Reshape(_) | Self::Diagonal | Self::Window { .. } => call.moved(self),
        }
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        Dependence::linear_in(0..1, inputs)
    }

    fn cost(&self, _: usize) -> Cost {
        Cost { work: 0, nodes: 2, only_moves: true }
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let x = &call.inputs[0];
        call.each(&|_, g| match *self {
            Self::Slice { .. } | Self::Permute(_) | Self::Reshape(_) | Self::Diagonal => {
                self.replacing(&Array::zeros(x.shape(), g.dtype())?, g)
            }
            Self::Broadcast(_) | Self::Part { imaginary: false } => Ok(g.clone()),
            Self::Part { imaginary: true } => g.mul(Scalar::Complex(0.0, -1.0)),
            Self::Window { axis, length } => {
                let positions = Array::iota(x.dim(axis), DType::Int32)?.windows(0, length)?;
                Array::zeros(x.shape(), g.dtype())?.with_added_at(
                    axis,
                    &positions,
                    &g.move_axis(g.rank() - 1, axis + 1)?,
                )
            }
        })
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.linear(self)
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        let shift = call.axes();
        let batched = match *self {
            Self::Slice { axis, start, step, length } => {
                Self::Slice { axis: axis + shift, start, step, length }
            }
            Self::Permute(ref order) => {
                Self::Permute((0..shift).chain(order.iter().map(|axis| axis + shift)).collect())
            }
            Self::Broadcast(_) => {
                return call.apply(&Self::Broadcast(call.output_shape()), Batch::aligned);
            }
            Self::Reshape(_) => Self::Reshape(call.output_shape()),
            Self::Window { axis, length } => Self::Window { axis: axis + shift, length },
            Self::Diagonal | Self::Part { .. } => self.clone(),
        };
        call.apply(&batched, Batch::filled)
    }

    fn collect_sizes(&self, sizes: &mut Vec<Dim>) {
        if let Self::Slice { start, .. } = self {
            start.collect_sizes(sizes);
        }
    }
}

impl Fusable for Movement {
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn element(&self, site: &mut Site) -> ExprId {
        let (position, mut old) = (site.position, site.position.to_vec());
        match *self {
            Self::Slice { axis, start, step, .. } => {
                old[axis] = Index::ZERO.shifted(start).plus(step.into(), &position[axis]);
            }
            Self::Permute(ref order) => {
                order.iter().zip(position).for_each(|(&axis, index)| old[axis] = index.clone());
            }
            Self::Broadcast(_) => return site.read_here(0),
            Self::Reshape(ref shape) => {
                let from = site.shape(0);
                old = Index::reshaped(site.lambda(), position, shape, from);
            }
            Self::Diagonal => old.extend_from_within(position.len() - 1..),
            Self::Window { axis, .. } => {
                old[axis] = position[axis].clone().plus(1.into(), &position[position.len() - 1]);
                old.pop();
            }
            Self::Part { imaginary } => {
                let value = site.read(0, position);
                return if imaginary { site.lambda().unary(Op::Imag, value) } else { value };
            }
        }
        site.read(0, &old)
    }

    fn is_pointwise_in(&self, _: usize) -> bool {
        matches!(self, Self::Broadcast(_))
    }
}

impl Rearrangement for Movement {
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn layout(&self, old: &Layout, shape: Vec<usize>, sizes: &Sizes) -> Result<Option<Layout>> {
        let (mut strides, mut offset) = (Vec::new(), old.offset);
        match *self {
            Self::Slice { axis, start, step, .. } => {
                return Ok(Some(old.sliced(axis, start.value(sizes)? as usize, step, shape[axis])));
            }
            Self::Permute(ref order) => return Ok(Some(old.permuted(order))),
            Self::Reshape(_) => return Ok(old.reshaped(&shape)),
            Self::Broadcast(_) => strides = old.broadcast_strides(0, shape.len()),
            Self::Diagonal => {
                let last = shape.len() - 1;
                strides.extend(&old.strides[..=last]);
                strides[last] = old.strides[last].wrapping_add(old.strides[last + 1]);
            }
            Self::Window { axis, .. } => {
                strides = [&old.strides[..], &[old.strides[axis]]].concat()
            }
            Self::Part { imaginary } => {
                strides.extend(old.strides.iter().map(|stride| stride.wrapping_mul(2)));
                offset = 2 * offset + usize::from(imaginary);
            }
        }
        Ok(Some(Layout { shape, strides, offset }))
    }

    fn is_reshape(&self) -> bool {
        matches!(self, Self::Reshape(_))
    }

    fn replacing(&self, whole: &Array, part: &Array) -> Result<Array> {
        if part.shape().contains(&Dim::ZERO) {
            return Ok(whole.clone());
        }
        match *self {
            Self::Slice { axis, start, step: 1, length } => {
                let end = start + length;
                let (before, after) =
                    (whole.slice(axis, 0, start)?, whole.slice(axis, end, whole.dim(axis) - end)?);
                let parts = [before, part.clone(), after].into_iter();
                concatenate(
                    &parts.filter(|part| part.dim(axis) != Dim::ZERO).collect::<Vec<_>>(),
                    axis,
                )
            }
            Self::Slice { axis, start, step, length } => {
                let distance = Array::iota(whole.dim(axis), DType::Int64).sub(start)?;
                let number = distance.binary(Op::FloorDivide, step)?;
                let is_in_range = number.ge(0)?.and(number.lt(length))?;
                let is_hit = number.mul(step).eq(distance)?.and(is_in_range)?;
                let is_hit = is_hit.insert_axes(1, whole.rank() - axis - 1)?;
                select(&is_hit, part.take(axis, &number, IndexMode::Clip), whole)
            }
            Self::Permute(ref order) => {
                let mut inverse = order.clone();
                order.iter().enumerate().for_each(|(to, &from)| inverse[from] = to);
                part.permute(&inverse)
            }
            Self::Diagonal => {
                let positions = Array::iota(part.dim(part.rank() - 1), DType::Int32)?;
                let is_diagonal = positions.insert_axes(1, 1).eq(&positions)?;
                select(&is_diagonal, part.insert_axes(part.rank(), 1), whole)
            }
            Self::Part { imaginary: false } => {
                map(Op::Complex, &[part.into(), whole.imag()?.into()], None)
            }
            Self::Part { imaginary: true } => {
                map(Op::Complex, &[whole.real()?.into(), part.into()], None)
            }
            Self::Reshape(_) | Self::Broadcast(_) | Self::Window { .. } => {
                let repeats = part.size() != whole.size();
                ensure!(!repeats, Value, "cannot write through a view that repeats elements");
                part.reshape(whole.shape())
            }
        }
    }
}
