//! Sparse matrices. The wrapper's `csr_array` holds the parts that these functions take and give.

pub mod construction;
pub mod matrix;

use super::reduction::accumulator;
use crate::array::{Array, Chained, Operand, Shortcut, Spec};
use crate::cpu::sparse_product;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::IndexMode::Clip;
use crate::layout::{Dim, MAX_ELEMENTS, Tuple, broadcasts_to};
use crate::scalar::Op;
use crate::value::Axes;
use crate::{choices, ensure, error};
use matrix::{Matrix, SparseParts, add_at, checked_shape, near, on_host, sums};

/// A product is taken in batches of this many terms, which bounds its scratch memory.
const BATCH: i64 = 1 << 22;

choices!(Change { Multiply = "multiply", Divide = "divide", Conj = "conj", Negative = "negative" });

/// `sparse.transpose(a)`
///
/// The transpose.
pub fn transpose(a: Matrix) -> Result<SparseParts> {
    a.swapped().sorted_by_row()?.into_parts()
}

/// `sparse.map(a, change, other=1)`
///
/// Changes the stored values alone. `other` is a scalar, or a dense array that broadcasts to `a`.
pub fn map(a: Matrix, change: Change, other: Operand) -> Result<SparseParts> {
    let mut operands = vec![a.data.clone()];
    if let Operand::Array(other) = &other {
        let (from, to) = (Tuple(other.shape()), Tuple(&a.shape));
        ensure!(broadcasts_to(from.0, to.0), Value, "could not broadcast shape {from} to {to}");
        operands.push(other.with_rank(2)?);
    }
    let data = near(&operands, &|| {
        let other = match operands.get(1) {
            // Clipping repeats an axis of length 1.
            Some(dense) => dense.gather(&[a.rows.clone(), a.columns.clone()], Clip)?.into(),
            None => other.clone(),
        };
        match change {
            Change::Multiply => a.data.mul(other),
            // SciPy divides real matrices in float64.
            Change::Divide if !a.data.dtype().is_complex() => {
                a.data.cast(DType::Float64).div(other)
            }
            Change::Divide => a.data.div(other),
            Change::Conj if a.data.dtype().is_complex() => a.data.unary(Op::Conj),
            Change::Conj => a.data.copy(),
            Change::Negative => a.data.unary(Op::Negative),
        }
    })?;
    Matrix { data, ..a }.into_parts()
}

/// `sparse.add(a, b, subtract=false)`
///
/// The sum or difference. Entries that cancel are dropped, unless the values are on the GPU alone or unknown.
pub fn add(a: Matrix, mut b: Matrix, subtract: bool) -> Result<SparseParts> {
    let (left, right) = (Tuple(&a.shape), Tuple(&b.shape));
    ensure!(left.0 == right.0, Value, "inconsistent shapes {left} and {right}");
    if subtract {
        let dtype = a.data.dtype().promote(b.data.dtype());
        b = b.with_data(&|data| data.cast(dtype).unary(Op::Negative))?;
    }
    let middle = a.data.size().known()? as usize;
    Matrix::joined(a.shape, &[a, b])?
        .merged(middle)?
        .without_repeats()?
        .without_zeros()?
        .into_parts()
}

/// `sparse.kron(a, b)`
///
/// The Kronecker product. Either factor may be dense.
pub fn kron(a: Matrix, b: Matrix) -> Result<SparseParts> {
    let shape = checked_shape(&[a.shape[0] * b.shape[0], a.shape[1] * b.shape[1]])?;
    let pairs = |outer: &Array, scale: Dim, inner: &Array| {
        on_host(&|| outer.mul(scale).insert_axes(1, 1).add(inner).ravel())
    };
    let (rows, columns) =
        (pairs(&a.rows, b.shape[0], &b.rows)?, pairs(&a.columns, b.shape[1], &b.columns)?);
    let factors = [a.data, b.data];
    let data = near(&factors, &|| factors[0].insert_axes(1, 1).mul(&factors[1]).ravel())?;
    // Within each row, the pairs come in the order of their columns already.
    Matrix { shape, data, rows, columns }.sorted_by_row()?.into_parts()
}

/// `sparse.block_diag(mats)`
///
/// The matrices, sparse or dense, along the diagonal.
pub fn block_diag(mut mats: Vec<Matrix>) -> Result<SparseParts> {
    ensure!(!mats.is_empty(), Value, "at least one matrix is needed");
    let mut shape = [Dim::from(0); 2];
    for block in &mut mats {
        block.rows = on_host(&|| block.rows.add(shape[0]))?;
        block.columns = on_host(&|| block.columns.add(shape[1]))?;
        shape = checked_shape(&[shape[0] + block.shape[0], shape[1] + block.shape[1]])?;
    }
    Matrix::joined(shape, &mats)?.into_parts()
}

/// `sparse.diagonal(a, k=0)`
///
/// The diagonal that starts `k` above the main one, as a dense vector.
pub fn diagonal(a: Matrix, k: i64) -> Result<Array> {
    let k = k.clamp(-(MAX_ELEMENTS as i64), MAX_ELEMENTS as i64);
    let length = (a.shape[0] + k.min(0)).min(a.shape[1] - k.max(0)).max(0);
    let is_on_it = on_host(&|| a.columns.sub(&a.rows).eq(k))?;
    let on_it = a.filtered(&is_on_it)?;
    sums(&[length], &[if k < 0 { on_it.columns } else { on_it.rows }], &on_it.data)
}

/// `sparse.sum(a, axis=null, dtype=null)`
///
/// The sum of all entries, or a dense vector of the sums along an axis.
pub fn sum(a: Matrix, axis: Axes, dtype: Option<DType>) -> Result<Array> {
    let dtype = dtype.unwrap_or(accumulator(a.data.dtype()));
    let data = a.data.cast(dtype)?;
    match axis.of(2)?[..] {
        [0] => sums(&a.shape[1..], &[a.columns], &data),
        [_] => sums(&a.shape[..1], &[a.rows], &data),
        [] => Err(error!(Value, "a sum over no axis would be dense; use toarray()")),
        _ => data.reduce(Op::Add, &[0], dtype),
    }
}

/// `sparse.toarray(a)`
///
/// The dense matrix.
pub fn toarray(a: Matrix) -> Result<Array> {
    sums(&a.shape, &[a.rows, a.columns], &a.data)
}

/// `sparse.matmul(a, x, reflected=false)`
///
/// `a @ x`, or if `reflected` `x @ a`, for a dense vector or matrix `x`.
pub fn matmul(a: Matrix, x: &Array, reflected: bool) -> Result<Array> {
    let turned = |x: &Array| x.swap_axes(0, if reflected { x.rank() - 1 } else { 0 });
    let (sparse, dense) = (Tuple(&a.shape), Tuple(x.shape()));
    ensure!(
        matches!(x.rank(), 1 | 2) && turned(x)?.dim(0) == a.shape[usize::from(!reflected)],
        Value,
        "dimension mismatch between the sparse shape {sparse} and the dense shape {dense}"
    );
    let (a, x) = (if reflected { a.swapped() } else { a }, turned(x)?);
    let dtype = a.data.dtype().promote(x.dtype());
    let has_loop = matches!(dtype, DType::Float32 | DType::Float64 | DType::Complex128);
    let scattered = &|| scattered_product(&a, &x, dtype);
    if x.rank() != 1 || !has_loop {
        return turned(&scattered()?);
    }
    let operands = &[&a.data.cast(dtype)?, &a.rows, &a.columns, &x.cast(dtype)?];
    let result = Spec { shape: vec![a.shape[0]], dtype };
    Shortcut { routine: sparse_product, operands, result, cost: 0.0 }.or(scattered)
}

/// The product in primitives, which have both devices and derivatives.
#[inline(never)]
fn scattered_product(a: &Matrix, x: &Array, dtype: DType) -> Result<Array> {
    let product = Array::zeros(&x.shape_with(0, a.shape[0]), dtype)?;
    let width = Dim::product(&x.shape()[1..]).known().unwrap_or(1);
    let (count, step) = (a.data.size().known()?, (BATCH / width.max(1)).max(1));
    let mut start = 0;
    while start < count {
        let batch = |part: &Array| {
            part.slice(0, start, step.min(count - start)).insert_axes(1, x.rank() - 1)
        };
        let terms = batch(&a.data)?.mul(x.gather(&[batch(&a.columns)?], Clip))?;
        add_at(&product, &[batch(&a.rows)?], &terms)?;
        start += step;
    }
    Ok(product)
}
