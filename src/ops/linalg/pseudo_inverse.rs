//! The pseudo-inverse, and its derivatives.

use crate::array::primitives::{nonzero, resolution};
use crate::array::transposition::transpose;
use crate::array::{Array, Chained, select, with_vjp};
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::{Cotangents, Pullback};
use crate::scalar::Op;

/// A singular value decomposition of which only some values count.
pub struct Truncated<'a> {
    pub a: &'a Array,
    /// The reduced `[u, s, vh]`.
    pub factors: Vec<Array>,
    pub kept: Array,
}

impl Truncated<'_> {
    /// The shortest least-squares solutions.
    pub fn solve(&self, b: &Array) -> Result<Array> {
        let x = self.back_substitute(&self.factors[0].adjoint().matmul(b)?, &self.factors[2])?;
        if self.a.is_empty() { Ok(x) } else { x.differentiated_as(&|| self.inverse().matmul(b)) }
    }

    /// The closed form of the derivative holds also where singular values coincide, but takes those
    /// that were dropped for 0. Where they are not, the derivative goes through the factors.
    pub fn inverse(&self) -> Result<Array> {
        let (uh, s, vh) = (self.factors[0].adjoint()?, &self.factors[1], &self.factors[2]);
        let inverse = self.back_substitute(&uh, vh)?;
        inverse.clone().differentiated_as(&|| {
            let (last, rows) = (self.kept.rank() - 1, self.kept.insert_axes(self.kept.rank(), 1)?);
            let least =
                select(&self.kept, s, f64::INFINITY).reduce(Op::Minimum, &[last], s.dtype())?;
            let matters = s.gt(least.mul(resolution(s.dtype())).insert_axes(last, 1))?;
            let is_cut =
                select(&self.kept, false, matters).reduce(Op::LogicalOr, &[last], DType::Bool)?;
            let factored = self.back_substitute(&select(&rows, &uh, 0)?, &select(&rows, vh, 0)?)?;
            // A tolerance for each matrix may have added axes to the stack.
            let stack = [&inverse.shape()[..last], &self.a.shape()[self.a.rank() - 2..]].concat();
            let a = self.a.cast(inverse.dtype()).broadcast_to(&stack)?;
            let closed = with_vjp(vec![inverse.clone()], &[a], vjp)?.remove(0);
            select(is_cut.insert_axes(last, 2), factored, closed)
        })
    }

    /// `v diag(1 / s) projected`, over the values that are kept.
    fn back_substitute(&self, projected: &Array, vh: &Array) -> Result<Array> {
        let divisors = select(&self.kept, &self.factors[1], f64::INFINITY)?;
        vh.adjoint()?.matmul(&projected.div(divisors.insert_axes(divisors.rank(), 1))?)
    }
}

fn vjp(call: &Pullback) -> Result<Cotangents> {
    let (a, p) = (&call.inputs[0], &call.outputs[0]);
    let axes = [a.rank() - 2, a.rank() - 1];
    let [rows, columns] = axes.map(|axis| a.dim(axis));
    // The products pass through the cube of `p`, which stays in range only if that is near 1.
    let sizes = p.stop_gradient().unary(Op::Abs)?;
    let scale = nonzero(&sizes.reduce(Op::Add, &axes, sizes.dtype())?).with_axes(&axes)?;
    let (a, p) = (&a.mul(&scale)?, &p.div(&scale)?);
    let linear = |da: Vec<Array>| {
        let da = da[0].mul(&scale)?;
        // The square products are to be those of the shorter side.
        let dp = match rows.min(columns) == columns {
            true => tangent(a, p, &da)?,
            false => tangent(&a.adjoint()?, &p.adjoint()?, &da.adjoint()?)?.adjoint()?,
        };
        Ok(vec![dp.mul(&scale)?])
    };
    transpose(call.inputs, call.wanted, &linear, call.cotangents)
}

/// `dp = -p da p + p pᴴ daᴴ (I - a p) + (I - p a) daᴴ pᴴ p`, by differentiating the four
/// equations that define `p`.
///
/// A change that raises the rank leaves a dropped part `e = a - a p a`. That is 0 here, but the second
/// derivative needs its terms, `p pᴴ p da eᴴ + eᴴ da p pᴴ p`.
fn tangent(a: &Array, p: &Array, da: &Array) -> Result<Array> {
    let (ph, dah, projector) = (p.adjoint()?, da.adjoint()?, p.matmul(a)?);
    let (gram, relative) = (p.matmul(&ph)?, p.matmul(da)?);
    // Only a lazy array takes a surrogate.
    let dropped = a.zeros_like()?.after(&[]).differentiated_as(&|| a.sub(a.matmul(&projector)))?;
    let eh = dropped.adjoint()?;
    let left = dah.sub(dah.matmul(a).matmul(p)).add(relative.matmul(&eh))?;
    let right = dah.sub(projector.matmul(&dah)).add(eh.matmul(da).matmul(p))?;
    gram.matmul(&left).add(right.matmul(&ph).sub(relative).matmul(p))
}
