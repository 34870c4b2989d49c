//! Surrounding an array.

use super::{concatenate, one};
use crate::array::Chained;
use crate::dtype::DType;
use crate::error::{Result, TryVec};
use crate::graph::rewrite::only;
use crate::graph::{
    Array, Batch, Cost, Cotangents, Dependence, Eager, Fusable, Index, Linear, Lowering, Primitive,
    Pullback, Pushforward, Site, Spec, Supported, Tangents, apply_one,
};
use crate::kernel::{self, ExprId, Kernel, PadMode};
use crate::layout::Dim;
use crate::runtime::View;
use crate::scalar::Op;

/// In constant mode, the second input has the `[rank, 2]` values before and after each axis.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Pad {
    mode: PadMode,
    widths: Vec<[Dim; 2]>,
}

impl Primitive for Pad {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        let Spec { shape, dtype } = inputs[0];
        debug_assert!(
            shape.len() == self.widths.len() && inputs.iter().all(|own| own.dtype == *dtype)
        );
        let padded = |(&dim, &[before, after]): (&Dim, &[Dim; 2])| dim + before + after;
        one(shape.iter().zip(&self.widths).map(padded).collect(), *dtype)
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        let before = self.widths.iter().map(|[before, _]| Ok(before.value(call.sizes)? as usize));
        let pad = kernel::Pad { mode: self.mode, before: before.try_vec()? };
        call.run(Kernel::Pad(pad))
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Fused(self)
    }

    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        call.moved(self)
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        Dependence::linear_in(0..inputs.len(), inputs)
    }

    fn cost(&self, _: usize) -> Cost {
        Cost { work: 1, nodes: 8 * self.widths.len(), only_moves: true }
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let x = &call.inputs[0];
        call.each(&|k, g| if k == 0 { self.unpadded(x, g) } else { self.borders(x, g) })
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.linear(self)
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        if self.mode == PadMode::Constant {
            return call.through(&|inputs| only(self.joined(&inputs[0], &inputs[1])));
        }
        let widths = [&vec![[Dim::ZERO; 2]; call.axes()], &self.widths[..]].concat();
        call.apply(&Self { mode: self.mode, widths }, Batch::filled)
    }
}

impl Fusable for Pad {
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn element(&self, site: &mut Site) -> ExprId {
        let (shape, position, mut shifted) = (site.shape(0), site.position, Vec::new());
        let mut source = position.to_vec();
        for (axis, &[before, after]) in self.widths.iter().enumerate() {
            if before + after != Dim::ZERO {
                let index = position[axis].shifted(Dim::ZERO - before).node(site.lambda());
                source[axis] = Index::of(self.mode.source(site.lambda(), index, shape[axis]));
                shifted.push((axis, index));
            }
        }
        let mut value = site.read(0, &source);
        for (axis, index) in shifted.into_iter().filter(|_| self.mode == PadMode::Constant) {
            let constants = [0, 1]
                .map(|side| site.read(1, &[axis, side].map(|at| Index::ZERO.shifted(at.into()))));
            value = site.lambda().surround(value, index, shape[axis], constants);
        }
        value
    }

    fn is_pointwise_in(&self, _: usize) -> bool {
        false
    }
}

impl Pad {
    /// Constant mode as a composite, in which each item of a batch can have its own constants.
    fn joined(&self, x: &Array, constants: &Array) -> Result<Array> {
        let mut x = x.clone();
        for (axis, &[before, after]) in self.widths.iter().enumerate() {
            let border = |side: usize, width: Dim| {
                constants.pick(0, axis).pick(0, side).broadcast_to(&x.shape_with(axis, width))
            };
            let mut parts = vec![border(0, before)?, x.clone(), border(1, after)?];
            parts.retain(|part| part.dim(axis) != Dim::ZERO);
            if !parts.is_empty() {
                x = concatenate(&parts, axis)?;
            }
        }
        Ok(x)
    }

    /// The cotangent of the array.
    fn unpadded(&self, x: &Array, g: &Array) -> Result<Array> {
        let mut g = g.clone();
        for (axis, &[before, after]) in self.widths.iter().enumerate() {
            let length = x.dim(axis);
            g = if self.mode == PadMode::Constant || g.dim(axis) == length {
                g.slice(axis, before, length)?
            } else {
                let sources =
                    Array::iota(length, DType::Int32)?.pad(&[[before, after]], self.mode, None)?;
                Array::zeros(&g.shape_with(axis, length), g.dtype())?
                    .with_added_at(axis, &sources, &g)?
            };
        }
        Ok(g)
    }

    /// The cotangents of the constants. Those of later axes fill the corners.
    fn borders(&self, x: &Array, g: &Array) -> Result<Array> {
        let (all, mut g, mut sums) = (Vec::from_iter(0..x.rank()), g.clone(), Vec::new());
        for (axis, &[before, after]) in self.widths.iter().enumerate().rev() {
            for border in [g.slice(axis, before + x.dim(axis), after)?, g.slice(axis, 0, before)?] {
                sums.push(border.reduce(Op::Add, &all, g.dtype()).with_rank(1)?);
            }
            g = g.slice(axis, before, x.dim(axis))?;
        }
        sums.reverse();
        concatenate(&sums, 0).reshape(&[x.rank().into(), 2.into()])
    }
}

impl Array {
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
        let pad = Pad { mode, widths: widths.to_vec() };
        if mode != PadMode::Constant {
            return apply_one(&pad, &[&self.local()]);
        }
        let constants = match constants {
            Some(constants) => constants.cast(self.dtype())?,
            None => Self::scalar(0.into(), self.dtype())?,
        };
        apply_one(&pad, &[&self.local(), &constants.broadcast_to(&[self.rank().into(), 2.into()])?])
    }
}
