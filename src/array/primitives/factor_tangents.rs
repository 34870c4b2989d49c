//! The tangents of the factors of a matrix `a`, from its own tangent `da`.
//!
//! Each rule follows from differentiating the factorisation and the constraints on its factors. `ᴴ` is
//! the adjoint.
//!
//! Vectors turn towards one another inversely to the gaps between their values. Across a gap that
//! rounding could have made, that rate is NaN, since a loss that does not depend on the choice of
//! vectors would otherwise get a quotient of two rounding errors. Vectors that a loss does not
//! select add nothing; see `array::support`.

use super::{Decomposition, concatenate};
use crate::array::{Chained, select};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::graph::Array;
use crate::graph::rewrite::only;
use crate::kernel::Triangle;
use crate::scalar::Op;

const LOWER: Triangle = Triangle { is_lower: true, has_unit_diagonal: false };
const BELOW_DIAGONAL: Triangle = Triangle::L;
const I: Scalar = Scalar::Complex(0.0, 1.0);

/// The least gap between values that counts, as a fraction of the largest: about `eps^(3/4)`.
pub fn resolution(precision: DType) -> f64 {
    if precision.real() == DType::Float32 { 6e-6 } else { 2e-12 }
}

/// `dw = diag(vᴴ da v)` and `dv = v Ω`, where `Ω[i, j] = (vᴴ da v)[i, j] / (w[j] - w[i])`.
pub fn eigh(w: &Array, v: &Array, da: &Array, resolution: f64) -> Result<Vec<Array>> {
    let image = da.matmul(v)?;
    let gaps = resolved(&w.in_a_row().sub(w.in_a_column())?, w, resolution)?;
    let dv = v.matmul(v.adjoint().matmul(&image).div(gaps).off_diagonal())?;
    let mut tangents = vec![column_products(v, &image)?, dv];
    keep_phases(&[v], &mut tangents[1..], resolution)?;
    Ok(tangents)
}

/// With `p = v⁻¹ da v`, `dw = diag(p)`, and the vectors turn as those of [`eigh`] do. Each also gains
/// the multiple of itself that keeps its length 1 and its largest element real.
pub fn eig(w: &Array, v: &Array, da: &Array, resolution: f64) -> Result<Vec<Array>> {
    let (p, rows) = (v.solve_or_nan(&da.matmul(v)?)?, v.rank() - 2);
    let gaps = resolved(&w.in_a_row().sub(w.in_a_column())?, w, resolution)?;
    let dv = v.matmul(p.div(gaps).off_diagonal())?;
    let sizes = v.stop_gradient().real().unary(Op::Abs)?;
    let is_anchor = sizes.eq(sizes.reduce(Op::Maximum, &[rows], DType::Float64).in_a_row())?;
    let anchors = select(&is_anchor, v, 0)?;
    let turn = column_products(&anchors.mul(I)?, &dv).div(column_products(&anchors, v))?;
    let drift = column_products(v, &dv).binary(Op::Complex, turn).in_a_row()?;
    Ok(vec![p.diagonal(0)?, dv.sub(v.mul(drift))?])
}

/// With `p = uᴴ da v`, `ds = diag(p)`. The Hermitian part of `p` turns both sides alike, over
/// `s[j] - s[i]`, and the rest turns them against each other, over `s[j] + s[i]`. For complex
/// matrices that rest has a diagonal, which turns the phases.
pub fn svd(factors: &[Array], da: &Array, resolution: f64) -> Result<Vec<Array>> {
    let (s, last) = (&factors[0], da.rank() - 1);
    let (k, whole) = (s.dim(last - 1), [factors[1].clone(), factors[2].adjoint()?]);
    let (u, v) = (&whole[0].slice(last, 0, k)?, &whole[1].slice(last, 0, k)?);
    let images = [da.matmul(v)?, da.adjoint().matmul(u)?];
    let p = u.adjoint().matmul(&images[0]).mul(0.5)?;
    let over = |part: Array, op: Op| {
        part.div(resolved(&s.in_a_row().binary(op, s.in_a_column())?, s, resolution))
    };
    let alike = over(p.add(p.adjoint())?, Op::Subtract).off_diagonal()?;
    let mut against = over(p.sub(p.adjoint())?, Op::Add)?;
    if !da.dtype().is_complex() {
        against = against.off_diagonal()?;
    }
    let mut tangents = [u.matmul(alike.add(&against))?, v.matmul(alike.sub(&against))?];
    let mut further = [None, None];
    for (side, own) in [u, v].into_iter().enumerate() {
        // On the longer side the vectors also leave their span, and any further ones make way.
        if own.dim(last - 1) != k {
            let outside = images[side].sub(own.matmul(own.adjoint().matmul(&images[side])))?;
            let outside = outside.div(resolved(&s.in_a_row()?, s, resolution))?;
            tangents[side] = tangents[side].add(&outside)?;
            further[side] = Some(making_way(&whole[side], &outside)?);
        }
    }
    // The routine makes the first row of the shorter side real.
    if u.dim(last - 1) == k && v.dim(last - 1) != k {
        keep_phases(&[u, v], &mut tangents, resolution)?;
    } else {
        tangents.reverse();
        keep_phases(&[v, u], &mut tangents, resolution)?;
        tangents.reverse();
    }
    for (tangent, further) in tangents.iter_mut().zip(further) {
        if let Some(further) = further {
            *tangent = concatenate(&[tangent.clone(), further], last)?;
        }
    }
    Ok(vec![column_products(u, &images[0])?, tangents[0].clone(), tangents[1].adjoint()?])
}

/// `l⁻¹ da l⁻ᴴ` is the sum of `l⁻¹ dl`, which is lower triangular, and its adjoint. Only the
/// lower triangle of `a` counts.
pub fn cholesky(l: &Array, da: &Array) -> Result<Vec<Array>> {
    let lower_half = |x: &Array| select(x.identity_like(), x.mul(0.5), x.masked(LOWER));
    let half =
        l.triangular_solve(LOWER, &l.triangular_solve(LOWER, &lower_half(da)?).adjoint()?)?;
    only(l.matmul(lower_half(&half.add(half.adjoint())?)).masked(LOWER))
}

/// `qᴴ da r⁻¹` is the sum of `Ω = qᴴ dq`, which is skew, and of `dr r⁻¹`, which is upper triangular
/// with a real diagonal. A wide matrix has the `q` of its leading square.
pub fn qr(a: &Array, factors: &[Array], da: &Array, resolution: f64) -> Result<Vec<Array>> {
    let last = a.rank() - 1;
    let (rows, k) = (a.dim(last - 1), a.dim(last - 1).min(a.dim(last)));
    let (q, r) = (&factors[0].slice(last, 0, k)?, &factors[1].slice(last - 1, 0, k)?);
    // A column that depends on those before it has no direction of its own.
    let square = r.slice(last, 0, k)?;
    let (sizes, identity) = (square.stop_gradient().unary(Op::Abs)?, square.identity_like()?);
    let least = sizes.reduce(Op::Maximum, &[last - 1], DType::Float64).mul(resolution)?;
    let square = select(sizes.le(least.in_a_row())?.and(&identity), f64::NAN, square)?;
    let image = da.slice(last, 0, k).transposed()?;
    let image = square.transposed()?.triangular_solve(LOWER, &image).transposed()?;
    let overlaps = q.adjoint().matmul(&image)?;
    let mut lower = overlaps.masked(BELOW_DIAGONAL)?;
    if a.dtype().is_complex() {
        lower = select(&identity, overlaps.mul(0.5), lower)?;
    }
    let turn = lower.sub(lower.adjoint())?;
    let mut dq = q.matmul(&turn)?;
    let mut dr = q.adjoint().matmul(da).sub(turn.matmul(r)).masked(Triangle::U)?;
    if rows != k {
        dq = dq.add(image.sub(q.matmul(&overlaps)))?;
    }
    if factors[0].dim(last) != k {
        let zeros = Array::zeros(&dr.shape_with(last - 1, rows - k), dr.dtype())?;
        dr = concatenate(&[dr, zeros], last - 1)?;
        dq = concatenate(&[dq.clone(), completion(a, &factors[0], &dq)?], last)?;
    }
    Ok(vec![dq, dr])
}

/// The tangent of the columns of a complete `q` past the first `k`, whose tangent is `dq`.
///
/// The reflections leave the columns of `w = [-zᴴ; I]` as they are, where `z = q₂₁ (q₁₁ - I)⁻¹`. So
/// `wᴴ Ω w = 0` for `Ω = qᴴ dq`, which gives its last block. Where a reflection was skipped those
/// columns jump, and any `z` serves a loss that does not depend on their choice.
fn completion(a: &Array, q: &Array, dq: &Array) -> Result<Array> {
    let last = a.rank() - 1;
    let (k, more) = (dq.dim(last), q.dim(last) - dq.dim(last));
    let blocks =
        |x: &Array| -> Result<_> { Ok([x.slice(last - 1, 0, k)?, x.slice(last - 1, k, more)?]) };
    let ([top, bottom], [within, across]) =
        (blocks(&q.slice(last, 0, k)?)?, blocks(&q.adjoint().matmul(dq)?)?);
    let scales = a.stop_gradient()?.decompose(Decomposition::QrRaw)?.remove(1);
    let are_reflected = scales.reduce(Op::LogicalAnd, &[last - 1], DType::Bool)?;
    let identity = top.identity_like()?;
    let top = select(are_reflected.insert_axes(last - 1, 2), top.sub(&identity), identity)?;
    let zh = top.adjoint()?.solve_or_nan(&bottom.adjoint()?)?;
    let half = across.sub(zh.adjoint().matmul(&within).mul(0.5)).matmul(&zh)?;
    making_way(q, dq).add(q.slice(last, k, more).matmul(half.sub(half.adjoint())))
}

/// The least tangent of the last columns of `whole` that keeps them orthogonal to the first.
fn making_way(whole: &Array, tangent: &Array) -> Result<Array> {
    let last = whole.rank() - 1;
    let k = tangent.dim(last);
    let overlaps = tangent.adjoint().matmul(whole.slice(last, k, whole.dim(last) - k))?;
    whole.slice(last, 0, k).matmul(&overlaps).unary(Op::Negative)
}

/// Adds the change of phase that keeps the first row of the first factor real, as the routines do.
/// An element near 0 fixes no phase, and its rate would drown the rest in rounding.
fn keep_phases(factors: &[&Array], tangents: &mut [Array], resolution: f64) -> Result<()> {
    if !factors[0].dtype().is_complex() {
        return Ok(());
    }
    let first_row = |x: &Array| x.slice(x.rank() - 2, 0, 1);
    let anchors = first_row(factors[0]).real()?;
    let rates = first_row(&tangents[0]).imag().div(&anchors)?;
    let rates =
        select(anchors.unary(Op::Abs).gt(libm::pow(resolution, 1.0 / 3.0)), rates, 0).mul(I)?;
    for (tangent, factor) in tangents.iter_mut().zip(factors) {
        *tangent = tangent.sub(factor.mul(&rates))?;
    }
    Ok(())
}

/// The gaps, with NaN for those that are too small beside the largest of the values.
fn resolved(gaps: &Array, values: &Array, resolution: f64) -> Result<Array> {
    let last = values.rank() - 1;
    let largest = values.unary(Op::Abs).reduce(Op::Maximum, &[last], DType::Float64)?;
    select(gaps.unary(Op::Abs).gt(largest.mul(resolution).insert_axes(last, 2)), gaps, f64::NAN)
}

/// The gradient of a matrix, or NaN where it is only the rounding of `g`, the cotangent of its vectors.
///
/// Values that are all tiny may be well apart, and yet equal to a loss: `exp` rounds them all to 1. Its
/// terms for two vectors then cancel, and what is left is divided by their gap. A loss that scales with
/// the values has terms that shrink with the gaps, and keeps its gradient at any scale.
pub fn unless_cancelled(
    gradient: &Array,
    values: &Array,
    g: &Array,
    resolution: f64,
) -> Result<Array> {
    let axes = [values.rank() - 1, values.rank()];
    let largest = |x: &Array, axes| x.unary(Op::Abs).reduce(Op::Maximum, axes, DType::Float64);
    let terms = largest(&g.slice(axes[1], 0, values.dim(axes[0]))?, &axes[..1])?;
    let errors = terms.in_a_row().min(terms.in_a_column()).mul(resolution);
    let gaps = values.in_a_row().sub(values.in_a_column()).unary(Op::Abs)?;
    let is_lost = gaps.mul(largest(gradient, &axes).per_matrix()).lt(errors);
    let is_lost = is_lost.binary(Op::LogicalAnd, gaps.lt(resolution)).off_diagonal();
    let is_lost = is_lost.reduce(Op::LogicalOr, &axes, DType::Bool).per_matrix()?;
    // The factor counts as 1, so that a user's rule which holds this gradient stays linear.
    let ones = Array::full(is_lost.shape(), 1.into(), DType::Float64)?;
    gradient.mul(select(is_lost, f64::NAN, &ones).differentiated_as(&|| Ok(ones.clone())))
}

/// The real part of the diagonal of `aᴴ b`.
fn column_products(a: &Array, b: &Array) -> Result<Array> {
    a.conjugate().mul(b).real().reduce(Op::Add, &[a.rank() - 2], DType::Float64)
}

impl Array {
    pub fn off_diagonal(&self) -> Result<Self> {
        select(self.identity_like(), 0, self)
    }

    /// Each vector as a matrix of one row.
    pub fn in_a_row(&self) -> Result<Self> {
        self.insert_axes(self.rank() - 1, 1)
    }

    pub fn in_a_column(&self) -> Result<Self> {
        self.insert_axes(self.rank(), 1)
    }

    /// A number for each matrix of a stack, with the axes to broadcast against it.
    pub fn per_matrix(&self) -> Result<Self> {
        self.insert_axes(self.rank(), 2)
    }
}
