//! Grids of coordinates, and matrices with a pattern.

use super::checks::check_vector;
use super::creation::{unit_diagonal, zeros_beside};
use super::dtypes::common_dtype;
use super::joining::stack;
use super::reduction::running::scan;
use super::reshaping::broadcast_arrays;
use crate::array::{Array, Chained, concatenate};
use crate::dtype::DType;
use crate::error::{Result, TryVec};
use crate::layout::{Dim, broadcast_shapes};
use crate::scalar::Op;
use crate::value::{Data, FromValue, Shape, Value};
use crate::{choices, dims, ensure};

/// `identity(n, dtype="float64")`
///
/// A square matrix with ones on the main diagonal, and zeros elsewhere.
pub fn identity(n: Dim, dtype: Option<DType>) -> Result<Array> {
    unit_diagonal(n, n, 0, dtype.unwrap_or(DType::Float64))
}

/// The elements along one of `rank` axes.
pub fn along_axis(values: &Array, axis: usize, rank: usize) -> Result<Array> {
    values.ravel().insert_axes(1, rank - axis - 1).with_rank(rank)
}

choices!(
    /// Whether the first two coordinates are a plot's x and y, or a matrix's row and column.
    Indexing { Cartesian = "xy", Matrix = "ij" }
);

/// `meshgrid(*xi, copy=true, sparse=false, indexing="xy")`
///
/// For each vector of coordinates, its values at every point of the grid that all of them span.
/// Sparse ones are left to be broadcast. Without `copy`, those that repeat elements are read-only.
pub fn meshgrid(xi: &[Array], copy: bool, sparse: bool, indexing: Indexing) -> Result<Vec<Array>> {
    let swaps = indexing == Indexing::Cartesian && xi.len() > 1;
    let mut grids = Vec::new();
    for (axis, x) in xi.iter().enumerate() {
        grids.push(along_axis(x, if swaps && axis < 2 { 1 - axis } else { axis }, xi.len())?);
    }
    if !sparse {
        grids = broadcast_arrays(&grids)?;
    }
    for grid in grids.iter_mut().filter(|_| copy) {
        *grid = grid.copy()?;
    }
    Ok(grids)
}

/// One array, or a list of any length.
pub struct Grid(Value);

impl From<Grid> for Value {
    fn from(grid: Grid) -> Self {
        grid.0
    }
}

/// `indices(dimensions, dtype="int64", sparse=false)`
///
/// The coordinates of each element of an array with this shape, stacked along a new first axis
/// or, if `sparse`, as a list of arrays that broadcast to the shape.
pub fn indices(Shape(shape): Shape, dtype: Option<DType>, sparse: bool) -> Result<Grid> {
    let (dtype, mut grids) = (dtype.unwrap_or(DType::Int64), Vec::new());
    for (axis, &length) in shape.iter().enumerate() {
        let fits = dtype != DType::Bool || length.known()? <= 2;
        ensure!(fits, Type, "booleans cannot number {length} positions");
        grids.push(along_axis(&Array::iota(length, dtype)?, axis, shape.len())?);
    }
    Ok(Grid(match (sparse, grids.is_empty()) {
        (true, _) => grids.into(),
        (false, true) => Array::zeros(&dims![0], dtype)?.into(),
        (false, false) => stack(&broadcast_arrays(&grids)?, 0, None)?.into(),
    }))
}

/// `vander(x, N=null, increasing=false)`
///
/// A matrix whose columns are the first `N` powers of a vector, from the highest down to the
/// power 0 unless `increasing`.
pub fn vander(x: &Array, columns: Option<Dim>, increasing: bool) -> Result<Array> {
    check_vector(x, "x")?;
    let (columns, dtype) = (columns.unwrap_or(x.size()), x.dtype().promote(DType::Int64));
    let ones = Array::full(&[x.size(), columns.min(1)], 1.into(), dtype)?;
    let bases = x.insert_axes(1, 1)?.convert(&[x.size(), (columns - 1).max(0)], dtype)?;
    let powers = scan(Op::Multiply, &bases, 1)?;
    concatenate(&if increasing { [ones, powers] } else { [powers.reversed(1)?, ones] }, 1)
}

/// `block_diag(*arrs)`
///
/// A matrix with these blocks along its diagonal, and zeros elsewhere. Axes before the last two
/// broadcast. The blocks may also come as one list of arrays.
pub fn block_diag(arrs: Vec<Data>) -> Result<Array> {
    let is_array = |item: &Value| matches!(item, Value::Array(_) | Value::Typed(..));
    let given = match &arrs[..] {
        [] => return Array::zeros(&dims![1, 0], DType::Float64),
        [Data(Value::List(items))] if items.iter().any(is_array) => items.clone(),
        _ => arrs.into_iter().map(|block| block.0).collect(),
    };
    let as_matrix = |block: &Array| block.with_rank(2);
    let blocks: Vec<_> = Array::from_values(given)?.iter().map(as_matrix).try_vec()?;
    let batches: Vec<_> = blocks.iter().map(|block| &block.shape()[..block.rank() - 2]).collect();
    let mut shape = broadcast_shapes(&batches)?;
    let (axis, mut ends, mut corners) = (shape.len(), dims![0, 0], Vec::new());
    for block in &blocks {
        let start = ends;
        ends = [ends[0] + block.dim(block.rank() - 2), ends[1] + block.dim(block.rank() - 1)];
        corners.push((start, ends));
    }
    shape.extend(ends);
    let pinned = blocks.iter().find(|block| block.pin().is_some()).unwrap_or(&blocks[0]);
    let matrix = zeros_beside(pinned, shape, common_dtype(&blocks))?;
    for (block, ([top, left], [bottom, right])) in blocks.iter().zip(corners) {
        matrix.slice(axis, top, bottom - top).slice(axis + 1, left, right - left).assign(block)?;
    }
    Ok(matrix)
}
