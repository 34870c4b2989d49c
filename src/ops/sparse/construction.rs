//! Making sparse matrices.

use super::matrix::{Matrix, SparseParts, checked_shape, near, on_host};
use crate::array::{Array, Chained};
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::{Dim, MAX_ELEMENTS, Tuple};
use crate::ops::checks::check_vector;
use crate::ops::sorting::{Side, neighbours, search};
use crate::scalar::Op;
use crate::value::{Data, FromValue, Shape, Value};
use crate::{ensure, error};

/// Indices as an int32 vector on the host, each below `length`.
fn indices(value: &Value, name: &'static str, length: Option<Dim>) -> Result<Array> {
    on_host(&|| {
        let indices = value.to_indices()?.stored_on_host()?;
        let dtype = indices.dtype();
        ensure!(
            dtype.is_integer() || indices.is_empty(),
            Type,
            "{name} must hold integers, not {dtype}"
        );
        check_vector(&indices, name)?;
        let last = length.unwrap_or((MAX_ELEMENTS - 1).into()) - 1;
        let error =
            move |index, last: i128| error!(Value, "{name} holds {index}, outside 0..{last}");
        indices.require(0, last, error)?.convert(indices.shape(), DType::Int32)
    })
}

/// The given length of an axis, or the least that holds the indices.
fn extent(indices: &Array, given: Option<Dim>) -> Result<Dim> {
    if let Some(given) = given {
        return Ok(given);
    }
    ensure!(!indices.is_empty(), Value, "a matrix with no entries needs a shape");
    Ok(on_host(&|| indices.reduce(Op::Maximum, &[0], DType::Int32)).length_now()? + 1)
}

fn from_entries(
    data: Array,
    rows: Array,
    columns: Array,
    [height, width]: [Option<Dim>; 2],
) -> Result<Matrix> {
    let shape = [extent(&rows, height)?, extent(&columns, width)?];
    let matrix = Matrix::new(shape, data, rows, columns)?;
    let order = on_host(&|| matrix.columns.sorting_order())?;
    matrix.selected(&order)?.sorted_by_row()?.without_repeats()
}

fn from_compressed(
    data: Array,
    columns: Array,
    indptr: &Value,
    [height, width]: [Option<Dim>; 2],
) -> Result<Matrix> {
    let all = Matrix::new([0.into(); 2], data, columns.clone(), columns)?;
    let indptr = indices(indptr, "indptr", Some(all.data.size() + 1))?;
    let (length, height) = (indptr.size(), height.unwrap_or((indptr.size() - 1).max(0)));
    ensure!(length == height + 1, Value, "indptr has length {length}, not {}", height + 1);
    let falls = on_host(&|| {
        let [starts, ends] = neighbours(&indptr)?;
        ends.lt(starts).count_nonzero().add(indptr.pick(0, 0))
    })?;
    ensure!(falls.length_now()? == 0, Value, "indptr must start at 0 and never decrease");
    // As in SciPy, entries beyond the last row are dropped.
    let count = indptr.pick(0, height).length_now()?;
    let rows = on_host(&|| {
        search(&indptr, &Array::iota(count, DType::Int32)?, Side::Right).sub(1).cast(DType::Int32)
    })?;
    let (data, columns) = (all.data.slice(0, 0, count)?, all.columns.slice(0, 0, count)?);
    from_entries(data, rows, columns, [Some(height), width])
}

/// Three lists of one length are the rows of a dense matrix, unless a shape is given.
fn are_dense_rows(items: &[Value]) -> bool {
    matches!(items, [Value::List(a), Value::List(b), Value::List(c)] if a.len() == b.len() && b.len() == c.len())
}

/// `sparse.csr_array(arg1, shape=null, dtype=null)`
///
/// A compressed sparse row matrix from a dense or sparse one, from `[data, [row, col]]`, from
/// `[data, indices, indptr]` or, with no entries, from `[rows, columns]`. Repeats are summed.
pub fn csr_array(
    Data(arg1): Data,
    shape: Option<Shape>,
    dtype: Option<DType>,
) -> Result<SparseParts> {
    let shape = shape.map(|shape| checked_shape(&shape.0)).transpose()?;
    let lengths = shape.map_or([None; 2], |shape| shape.map(Some));
    let values = |value: &Value| {
        let data = value.to_array(None)?;
        near(std::slice::from_ref(&data), &|| data.cast(dtype.unwrap_or(data.dtype())))
    };
    let items = if let Value::List(items) = &arg1 { &items[..] } else { &[] };
    let matrix = match (Matrix::from_parts(&arg1)?, items) {
        (Some(matrix), _) => matrix,
        (_, [Value::Number(_) | Value::BigInt(_), Value::Number(_) | Value::BigInt(_)]) => {
            let none = on_host(&|| Array::zeros(&[0.into()], DType::Int32))?;
            let shape = checked_shape(&Vec::from_value(arg1.clone())?)?;
            Matrix::new(shape, on_host(&|| none.cast(DType::Float64))?, none.clone(), none)?
        }
        (_, [data, Value::List(pair)]) if pair.len() == 2 && pair[0].scalar().is_none() => {
            let rows = indices(&pair[0], "row", lengths[0])?;
            from_entries(values(data)?, rows, indices(&pair[1], "col", lengths[1])?, lengths)?
        }
        (_, [data, columns, indptr]) if shape.is_some() || !are_dense_rows(items) => {
            let columns = indices(columns, "indices", lengths[1])?;
            from_compressed(values(data)?, columns, indptr, lengths)?
        }
        _ => {
            let dense = arg1.to_array(None)?;
            checked_shape(dense.shape())?;
            Matrix::from_dense(&dense)?
        }
    };
    let (own, given) = (Tuple(&matrix.shape), Tuple(shape.as_ref().unwrap_or(&matrix.shape)));
    ensure!(own.0 == given.0, Value, "the matrix has shape {own}, not {given}");
    matrix
        .with_data(&|data| data.convert(data.shape(), dtype.unwrap_or(data.dtype())))?
        .into_parts()
}
