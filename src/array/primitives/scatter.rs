//! Writing by index.

use super::derivatives::{is_chosen, is_extremum, nonzero};
use super::operands;
use crate::array::precision::wide;
use crate::array::writing::{Update, write};
use crate::array::{Chained, select};
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::rewrite::only;
use crate::graph::{
    Array, Batch, Cost, Cotangents, Dependence, Eager, Linear, Lowering, Planned, Primitive,
    Pullback, Pushforward, Spec, Support, Supported, Tangents, apply_one,
};
use crate::kernel::{IndexMode, Kernel};
use crate::runtime::{View, copy, snapshot};
use crate::scalar::{Op, Signature};

/// A copy of the first input with the second written to it, at the indices that the others hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scatter {
    pub mode: IndexMode,
    /// How a value and what is there make the new element, if the value does not replace it.
    /// A unary operation ignores the value.
    pub combine: Option<Signature>,
}

impl Primitive for Scatter {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        debug_assert!(inputs[2..].iter().all(|indices| !indices.dtype.is_inexact()));
        Ok(vec![inputs[0].clone()])
    }

    fn eager(&self, mut call: Eager) -> Result<Vec<View>> {
        // A program checks indices beside its stages, so these may be out of range.
        let mode = if self.mode == IndexMode::Checked { IndexMode::Wrap } else { self.mode };
        let result = copy(&call.inputs.remove(0))?;
        write(Update::Scatter(Self { mode, ..*self }), call.inputs, &result)?;
        only(snapshot(&result))
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: false }
    }

    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        match self.combine {
            None => call.moved(self),
            Some(Signature { op: Op::Add, .. }) => {
                call.moved(&Self { combine: Some(Signature::exact(Op::Add, DType::Bool)), ..*self })
            }
            Some(_) => call.giving(Support::Everywhere),
        }
    }

    fn planned(&self) -> Planned<'_> {
        Planned::Update(Kernel::Scatter { mode: self.mode, combine: self.combine })
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        match self.combine.map(|signature| signature.op) {
            None | Some(Op::Add) => Dependence::linear_in(0..2, inputs),
            Some(Op::Multiply) => Dependence::linear_in(0..1, inputs),
            Some(_) => Vec::new(),
        }
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let (mode, y) = (self.mode, &call.outputs[0]);
        let ([target, values], indices) = call.inputs.split_first_chunk().expect("it has indices");
        // Brings something of the result's shape to that of input `k`.
        let at =
            |k, whole: &Array| if k == 0 { Ok(whole.clone()) } else { whole.gather(indices, mode) };
        let Some(Signature { op, .. }) = self.combine else {
            // One position repeats no element, so a loop's pullback has no mask to save for it.
            if indices.iter().all(|index| index.size() == 1) {
                let cleared =
                    |g: &Array| g.scattered(indices, &Array::zeros(&[], g.dtype())?, *self);
                return call.each(&|k, g| if k == 0 { cleared(g) } else { at(k, g) });
            }
            // Only the last write to each element counts.
            let numbers = Array::iota(values.size(), DType::Int32).reshape(values.shape())?;
            let unwritten = Array::full(y.shape(), (-1).into(), DType::Int32)?;
            let last = unwritten.scattered(indices, &numbers, *self)?;
            return call.each(&|k, g| {
                select(&if k == 0 { last.lt(0)? } else { at(k, &last).eq(&numbers)? }, at(k, g), 0)
            });
        };
        if op == Op::Add {
            call.each(&at)
        } else if op == Op::Multiply {
            call.each(&|k, g| at(k, g).mul(self.slopes_of_product(call.inputs, k)))
        } else if is_extremum(op) {
            let ties = is_chosen(target, y).cast(DType::Int32)?;
            let ties = ties.with_added(indices, &is_chosen(values, &at(1, y)?)?, mode)?;
            call.each(&|k, g| {
                let share = at(k, &g.with_kinks(ties.gt(1), y, y).div(ties.cast(g.dtype()))?)?;
                select(is_chosen(&call.inputs[k], &at(k, y)?), share, 0)
            })
        } else {
            call.unsupported()
        }
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        let combine = match self.combine {
            None => None,
            Some(Signature { op: Op::Add, output, .. }) if output.is_inexact() => {
                Some(Signature::exact(Op::Add, wide(output)))
            }
            Some(_) => return call.transposed(self),
        };
        call.linear(&Self { combine, ..*self })
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        // Each item writes to its own part of the target, which one more index for each axis picks.
        let (target, values) = (call.filled(0)?, call.filled(1)?);
        let mut indices = Vec::new();
        for (axis, &length) in call.shape.iter().enumerate() {
            let positions = Array::iota(length, DType::Int32)?;
            indices.push(positions.insert_axes(1, values.rank() - axis - 1)?);
        }
        for index in &call.inputs[2..] {
            indices.push(index.insert_axes(call.axes(), values.rank() - index.rank())?);
        }
        only(apply_one(self, &operands(&[&target, &values], &indices)))
    }
}

impl Scatter {
    /// For each element of input `k`, the product of the other factors that meet in its place. Their
    /// exponents are summed apart, unless so many meet that the mantissas leave the range of floats.
    fn slopes_of_product(&self, inputs: &[Array], k: usize) -> Result<Array> {
        const INFINITE: i32 = 1 << 15;
        let (indices, mode) = (&inputs[2..], self.mode);
        let dtype = inputs[0].dtype().promote(inputs[1].dtype()).promote(DType::Float32);
        // Combines what `part` makes of all that meet in each place, and then takes the own part out.
        let of_others = |all: &[Array], op, part: &dyn Fn(&Array) -> Result<Array>| {
            let parts = [part(&all[0])?, part(&all[1])?];
            let combine = Some(Signature::exact(op, parts[0].dtype()));
            let mut combined = parts[0].scattered(indices, &parts[1], Self { mode, combine });
            if k == 1 {
                combined = combined.gather(indices, mode);
            }
            combined.binary(if op == Op::Add { Op::Subtract } else { Op::Divide }, &parts[k])
        };
        let exponents =
            |x: &Array| select(x.unary(Op::Isinf), INFINITE, x.exponents().unary(Op::Rint));
        let mantissas = |x: &Array| {
            select(x.unary(Op::Isinf), x.unary(Op::Sign), x.scaled(exponents(x).mul(-1)))
        };
        let whole = &[inputs[0].cast(dtype)?, inputs[1].cast(dtype)?];
        let near_one = of_others(whole, Op::Multiply, &|x| nonzero(&mantissas(x)?))?;
        let is_in_range =
            near_one.unary(Op::Abs).unary(Op::Log2).unary(Op::Abs).lt(near_one.most_bits() - 8)?;
        let product = select(&is_in_range, near_one, of_others(whole, Op::Multiply, &nonzero));
        // A lone zero among the others stays a factor, for the sake of the second derivative.
        let zeros = of_others(whole, Op::Add, &|x| x.eq(0).cast(DType::Int32))?;
        let lone = of_others(whole, Op::Add, &|x| select(x, 0, x));
        let product = product.mul(select(zeros.eq(1), lone, zeros.eq(0)))?;
        product.scaled(select(is_in_range, of_others(whole, Op::Add, &exponents), 0))
    }
}

impl Array {
    /// Writes `values`, broadcast and cast, to the elements that [`Self::gather`] would read.
    /// They take effect in C order, each replacing or combining with what is there.
    pub fn scatter(
        &self,
        indices: &[Self],
        values: &Self,
        mode: IndexMode,
        combine: Option<Signature>,
    ) -> Result<()> {
        let scatter = Scatter { mode, combine };
        let values = self.fit_for(scatter, indices, values)?;
        self.update(Update::Scatter(scatter), &operands(&[&values], indices))
    }

    /// As `scatter`, on a copy.
    pub fn scattered(&self, indices: &[Self], values: &Self, scatter: Scatter) -> Result<Self> {
        let values = self.fit_for(scatter, indices, values)?;
        apply_one(&scatter, &operands(&[self, &values], indices))
    }

    fn fit_for(&self, scatter: Scatter, indices: &[Self], values: &Self) -> Result<Self> {
        let dtype = scatter.combine.map_or(self.dtype(), |signature| signature.inputs[1]);
        values.cast(dtype)?.broadcast_to(&self.indexed_shape(indices)?)
    }

    /// A copy with `values` added at the indices.
    pub fn with_added(&self, indices: &[Self], values: &Self, mode: IndexMode) -> Result<Self> {
        let combine = Some(Signature::exact(Op::Add, self.dtype()));
        self.scattered(indices, values, Scatter { mode, combine })
    }

    /// A copy with `values` added where `take` reads along an axis, at positions that are in range.
    pub(super) fn with_added_at(
        &self,
        axis: usize,
        positions: &Self,
        values: &Self,
    ) -> Result<Self> {
        let (view, spread) = self.for_take(axis, positions)?;
        let sums = view.with_added(&[spread], values, IndexMode::Checked)?;
        sums.reshape(self.axes_first(&[axis])?.shape()).move_axis(0, axis)
    }
}
