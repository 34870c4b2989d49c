//! Triangles of matrices.

use crate::array::{Array, Chained, select};
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::Dim;
use crate::scalar::Op;
use crate::{dims, fail};

/// Beyond any axis whose int32 positions fit in memory, yet safe to add to one of them.
const FARTHEST_DIAGONAL: i64 = 1 << 30;

fn clamped(k: i64) -> i64 {
    k.clamp(-FARTHEST_DIAGONAL, FARTHEST_DIAGONAL)
}

/// True where `side` holds between the row and the column less `k`. As in NumPy, a negative
/// length counts as 0.
fn triangle([rows, columns]: [Dim; 2], k: i64, side: Op) -> Result<Array> {
    let rows = Array::iota(rows.max(0), DType::Int32).insert_axes(1, 1)?;
    rows.binary(side, Array::iota(columns.max(0), DType::Int32).sub(clamped(k)))
}

/// `tri(N, M=null, k=0, dtype="float64")`
///
/// A matrix with ones on and below the diagonal that lies `k` above the main one, and zeros
/// elsewhere.
pub fn tri(rows: Dim, columns: Option<Dim>, k: i64, dtype: Option<DType>) -> Result<Array> {
    triangle([rows, columns.unwrap_or(rows)], k, Op::GreaterEqual)
        .cast(dtype.unwrap_or(DType::Float64))
}

fn keep_triangle(m: &Array, k: i64, side: Op) -> Result<Array> {
    let shape = match *m.shape() {
        [] => fail!(Type, "a 0-d array has no triangle"),
        [length] => dims![length, length],
        [.., rows, columns] => dims![rows, columns],
    };
    select(triangle(shape, k, side), m, false)
}

/// `tril(m, k=0)`
///
/// A copy with zeros above diagonal `k` of the last two axes.
pub fn tril(m: &Array, k: i64) -> Result<Array> {
    keep_triangle(m, k, Op::GreaterEqual)
}

/// `triu(m, k=0)`
///
/// A copy with zeros below diagonal `k` of the last two axes.
pub fn triu(m: &Array, k: i64) -> Result<Array> {
    keep_triangle(m, k, Op::LessEqual)
}

/// The number of elements on and below diagonal `k`.
fn lower_count(rows: Dim, columns: Dim, k: i64) -> Dim {
    // The elements in some rows of lengths 1, 2, 3 and so on, none longer than `columns`.
    let staircase = |steps: Dim| {
        let rising = steps.max(0).min(columns);
        (rising * (rising + 1)).div_floor(2) + (steps.max(0) - rising) * columns
    };
    staircase(rows + k) - staircase(k.into())
}

fn triangle_indices(n: Dim, k: i64, m: Option<Dim>, side: Op) -> Result<[Array; 2]> {
    let mask = triangle([n, m.unwrap_or(n)], k, side)?;
    let (rows, columns) = (mask.dim(0), mask.dim(1));
    let count = match side {
        Op::GreaterEqual => lower_count(rows, columns, clamped(k)),
        _ => lower_count(columns, rows, -clamped(k)),
    };
    let coordinates = mask.true_coordinates(count)?;
    Ok([coordinates.pick(0, 0)?, coordinates.pick(0, 1)?])
}

/// `tril_indices(n, k=0, m=null)`
///
/// The rows and the columns of the elements on and below diagonal `k` of an `n` by `m` matrix.
pub fn tril_indices(n: Dim, k: i64, m: Option<Dim>) -> Result<[Array; 2]> {
    triangle_indices(n, k, m, Op::GreaterEqual)
}

/// `triu_indices(n, k=0, m=null)`
///
/// The rows and the columns of the elements on and above diagonal `k` of an `n` by `m` matrix.
pub fn triu_indices(n: Dim, k: i64, m: Option<Dim>) -> Result<[Array; 2]> {
    triangle_indices(n, k, m, Op::LessEqual)
}

fn indices_from(arr: &Array, k: i64, side: Op) -> Result<[Array; 2]> {
    let &[rows, columns] = arr.observed_shape()? else { fail!(Value, "expected a matrix") };
    triangle_indices(rows, k, Some(columns), side)
}

/// `tril_indices_from(arr, k=0)`
///
/// `tril_indices` for the shape of a matrix.
pub fn tril_indices_from(arr: &Array, k: i64) -> Result<[Array; 2]> {
    indices_from(arr, k, Op::GreaterEqual)
}

/// `triu_indices_from(arr, k=0)`
///
/// `triu_indices` for the shape of a matrix.
pub fn triu_indices_from(arr: &Array, k: i64) -> Result<[Array; 2]> {
    indices_from(arr, k, Op::LessEqual)
}
