//! LU factorisation with partial pivoting.

use super::concatenate;
use crate::array::Chained;
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::{
    Array, Batch, Cost, Cotangents, Eager, Lowering, Planned, Primitive, Pullback, Pushforward,
    Spec, Tangents, apply,
};
use crate::kernel::{Routine, Triangle};
use crate::runtime::View;

/// The input and the outputs are those of `Routine::Lu`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Lu;

impl Primitive for Lu {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        let Spec { shape, dtype } = inputs[0];
        debug_assert!(shape.len() >= 2 && dtype.real() == DType::Float64);
        let permutation = Spec { shape: shape[..shape.len() - 1].to_vec(), dtype: DType::Int32 };
        Ok(vec![inputs[0].clone(), permutation])
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        call.run_routine(Routine::Lu)
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: false }
    }

    fn planned(&self) -> Planned<'_> {
        Planned::routine(Routine::Lu)
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    /// The permutation is constant under small changes. The rule divides by the pivots, so it
    /// gives NaN where one is 0.
    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let (packed, permutation) = (&call.outputs[0], &call.outputs[1]);
        let (rows, columns) = (packed.dim(packed.rank() - 2), packed.dim(packed.rank() - 1));
        call.each(&|_, g| {
            let permuted = if rows.min(columns) == rows {
                wide_vjp(packed, g, Triangle::L, Triangle::U)
            } else {
                // The transpose of a tall `l u` is a wide product of a lower and an upper factor.
                let (left, right) = (Triangle::U.transposed(), Triangle::L.transposed());
                wide_vjp(&packed.transposed()?, &g.transposed()?, left, right).transposed()
            };
            permuted?.unpermuted_rows(permutation)
        })
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.transposed(self)
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        call.apply(self, Batch::filled)
    }
}

/// The cotangent of `l u`, from that of the two square factors, packed as they are. In
/// `l⁻¹ d(l u) u⁻¹ = l⁻¹ dl + du u⁻¹`, each term on the right lies in a triangle of its own.
fn square_vjp(packed: &Array, g: &Array, lower: Triangle, upper: Triangle) -> Result<Array> {
    let (l, u) = (packed.factor_in(lower)?, packed.factor_in(upper)?);
    let from_l = l.transposed().matmul(g.masked(lower)).masked(lower)?;
    let from_u = g.masked(upper).matmul(u.transposed()).masked(upper)?;
    let half = packed.transposed()?.triangular_solve(lower.transposed(), &from_l.add(from_u)?)?;
    packed.triangular_solve(upper, &half.transposed()?).transposed()
}

/// As `square_vjp`, where `u` may have further columns. Those are `l⁻¹` times the product's own.
fn wide_vjp(packed: &Array, g: &Array, lower: Triangle, upper: Triangle) -> Result<Array> {
    let last = packed.rank() - 1;
    let (rows, columns) = (packed.dim(last - 1), packed.dim(last));
    let split = |x: &Array| -> Result<_> {
        Ok((x.slice(last, 0, rows)?, x.slice(last, rows, columns - rows)?))
    };
    let ((square, rest), (g_square, g_rest)) = (split(packed)?, split(g)?);
    let square = square.without_zero_pivots()?;
    let of_rest = square.transposed()?.triangular_solve(lower.transposed(), &g_rest)?;
    let through_l = of_rest.matmul(rest.transposed()).masked(lower)?;
    concatenate(&[square_vjp(&square, &g_square.sub(through_l)?, lower, upper)?, of_rest], last)
}

impl Array {
    /// The packed factors and the permutation of each matrix of a float64 or complex128 stack.
    pub fn lu(&self) -> Result<[Self; 2]> {
        let mut parts = apply(&Lu, &[&self.local()])?;
        Ok([parts.remove(0), parts.remove(0)])
    }

    /// The triangular matrices that a solve takes these square ones for.
    fn factor_in(&self, triangle: Triangle) -> Result<Self> {
        let masked = self.masked(triangle)?;
        if triangle.has_unit_diagonal { masked.add(self.identity_like()) } else { Ok(masked) }
    }
}
