//! The slopes of products along the middle axis of three, also where partial products leave the
//! range of floats. Those are kept as `m 4^e`, with `m` near 1 and a constant, whole `e`.

use super::{cond, trace_like};
use crate::array::{Array, Chained, IntoOperand, select};
use crate::dims;
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::rewrite::{first_of, only};
use crate::kernel::PadMode;
use crate::layout::Dim;
use crate::scalar::Op;

/// Exponents are summed as integers with this many fractional bits, since floats would drift.
const FRACTION: i32 = 20;

impl Array {
    /// The greatest power of 2 in the dtype, which is float32 or wider.
    pub(super) fn most_bits(&self) -> i32 {
        if self.dtype().real() == DType::Float64 { 1023 } else { 127 }
    }

    /// The logarithms of the magnitudes to base 4, as constants, with 0 where they are not finite.
    pub(super) fn exponents(&self) -> Result<Self> {
        let exponents = self.stop_gradient().unary(Op::Abs).unary(Op::Log2).mul(0.5)?;
        select(exponents.unary(Op::Isfinite), &exponents, 0)
    }

    /// The product with `4^exponent`. Each half of the power is finite and not 0, so that zeros and
    /// infinities stay as they are.
    pub(super) fn scaled(&self, exponent: Result<Self>) -> Result<Self> {
        let (most, dtype) = (self.most_bits(), self.dtype().real());
        let half = exponent.cast(dtype).min(most).max(1 - most).unary(Op::Exp2)?;
        self.mul(&half).mul(half)
    }

    /// Moves the second last axis by `distance`, and fills the gap.
    pub(super) fn shifted(&self, distance: i64, fill: impl IntoOperand) -> Result<Self> {
        let (axis, mut widths) = (self.rank() - 2, vec![[Dim::ZERO; 2]; self.rank()]);
        widths[axis] = dims![distance.max(0), (-distance).max(0)];
        let fill = fill.into_operand()?.array_or(self.dtype())?;
        let padded = self.pad(&widths, PadMode::Constant, Some(&fill));
        padded.slice(axis, (-distance).max(0), self.dim(axis))
    }

    /// The product of the elements before each.
    fn products_before(&self) -> Result<Self> {
        self.shifted(1, 1).accumulate(Op::Multiply)
    }
}

/// The factors as `m 4^e`, so that any run of the `m` has a product near 1: `[m, e, cumsum(e)]`.
fn balanced(x: &Array) -> Result<[Array; 3]> {
    let fixed = x.exponents().mul(1 << FRACTION).cast(DType::Int64);
    let running = fixed.accumulate(Op::Add).binary(Op::RightShift, FRACTION)?;
    let own = running.sub(running.shifted(1, 0))?;
    Ok([x.scaled(own.unary(Op::Negative))?, own, running])
}

/// At each element, the product of those before it and of those after, which is right at zeros.
pub fn products_of_others(x: &Array) -> Result<Array> {
    let [m, e, _] = balanced(x)?;
    let others = m.products_before().mul(m.reversed(1)?.products_before().reversed(1))?;
    others.scaled(e.reduce(Op::Add, &[1], DType::Int64).insert_axes(1, 1).sub(e))
}

/// The tangent of the running product of `x`, or else the cotangent of `x`, from the one that is `given`.
///
/// The terms of one sum may differ in size by more than floats can. So they are parted into five bands
/// by their exponents, and each band is summed at its own scale. Beyond those bands, no division by
/// one factor brings a product back in range.
pub fn through_running_product(x: &Array, given: &Array, is_forward: bool) -> Result<Array> {
    let width = x.most_bits() * 7 / 16;
    let by_bands = |own: Vec<Array>| {
        // The slope of product `j` by factor `i` has the exponent `running[j] - e[i]`.
        let [m, e, running] = balanced(&own[0])?;
        let (mut first, mut last) = (running.cast(DType::Float32), e.cast(DType::Float32).mul(-1));
        if is_forward {
            (first, last) = (last, first);
        }
        let first = first.min(width * 11 / 4).max(-width * 11 / 4)?;
        let band = first.div(width).unary(Op::Rint).min(2).max(-2).mul(width)?;
        let bands = Array::iota(5, DType::Float32).sub(2).mul(width).insert_axes(1, 3)?;
        let parted = select(band.eq(&bands), own[1].scaled(first.sub(&band)), 0)?;
        let sums = by_doubling(&m, &parted, is_forward)?.scaled(last.add(bands));
        only(sums.reduce(Op::Add, &[0], m.dtype()))
    };
    let arguments = [x.clone(), given.clone()];
    let plainly = |own: Vec<Array>| only(by_doubling(&own[0], &own[1], is_forward));
    let branches = [trace_like(&arguments, &by_bands)?, trace_like(&arguments, &plainly)?];
    let is_far = x.exponents().accumulate(Op::Add).unary(Op::Abs).gt(width / 2);
    let needs_bands = is_far.reduce(Op::LogicalOr, &[0, 1, 2], DType::Bool)?;
    first_of(cond(&needs_bands, branches, &arguments))
}

/// Solves `s[j] = x[j] s[j - 1] + t[j] before[j]`, or its transpose, since dividing by `x` fails at zeros.
fn by_doubling(x: &Array, given: &Array, is_forward: bool) -> Result<Array> {
    let before = x.products_before()?;
    let (mut sums, mut factors, mut reach) = match is_forward {
        true => (given.mul(&before)?, x.clone(), 1_i64),
        false => (given.clone(), x.shifted(-1, 0)?, -1),
    };
    while reach.abs() < x.dim(1).known()? {
        sums = sums.add(factors.mul(sums.shifted(reach, 0)))?;
        factors = factors.mul(factors.shifted(reach, 0))?;
        reach *= 2;
    }
    if is_forward { Ok(sums) } else { sums.mul(before) }
}
