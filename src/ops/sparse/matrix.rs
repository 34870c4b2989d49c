//! A sparse matrix as a list of entries, and the steps that put them in CSR order.
//!
//! The coordinates decide shapes, so they stay on the host. The values are any array, and are
//! touched only through primitives.

use crate::array::{Array, Chained, beside, concatenate};
use crate::dtype::DType;
use crate::error::{Result, TryVec};
use crate::kernel::IndexMode::Clip;
use crate::layout::{Dim, MAX_ELEMENTS, Tuple};
use crate::ops::dtypes::common_dtype;
use crate::ops::sorting::{Side, search};
use crate::runtime::{Context, HostArray};
use crate::scalar::{Op, Signature};
use crate::value::{FromValue, Value};
use crate::{ensure, error, fail};

/// Vectors of one length. The coordinates are int32. Between calls the entries are distinct, and
/// sorted by row and then by column.
#[derive(Clone)]
pub struct Matrix {
    pub shape: [Dim; 2],
    pub data: Array,
    pub rows: Array,
    pub columns: Array,
}

/// A matrix as JavaScript holds it: `["csr", data, indices, indptr, rows, shape]`.
pub struct SparseParts(Value);

impl From<SparseParts> for Value {
    fn from(parts: SparseParts) -> Self {
        parts.0
    }
}

/// A sparse matrix, or a dense one that is read on the host.
impl FromValue for Matrix {
    fn from_value(value: Value) -> Result<Self> {
        Self::from_parts(&value)?.map_or_else(|| Self::from_dense(&value.to_array(None)?), Ok)
    }
}

pub fn on_host(body: &dyn Fn() -> Result<Array>) -> Result<Array> {
    Context::on_host(body)
}

/// Keeps work on values on the host if they are all there, so that zeros can be dropped later.
pub fn near(arrays: &[Array], body: &dyn Fn() -> Result<Array>) -> Result<Array> {
    beside(&arrays.iter().collect::<Vec<_>>(), body)
}

/// Zeros to which each value has been added at its index on the leading axes.
pub fn sums(shape: &[Dim], indices: &[Array], values: &Array) -> Result<Array> {
    let sums = Array::zeros(shape, values.dtype())?;
    add_at(&sums, indices, values).map(|()| sums)
}

pub fn add_at(target: &Array, indices: &[Array], values: &Array) -> Result<()> {
    if target.is_empty() || values.is_empty() {
        return Ok(());
    }
    target.scatter(indices, values, Clip, Some(Signature::exact(Op::Add, target.dtype())))
}

pub fn checked_shape(shape: &[Dim]) -> Result<[Dim; 2]> {
    let is_fit = |dim: Dim| dim.known().is_ok_and(|n| (0..MAX_ELEMENTS as i64).contains(&n));
    match *shape {
        [rows, columns] if is_fit(rows) && is_fit(columns) => Ok([rows, columns]),
        _ => fail!(Value, "a sparse shape has two lengths below 2^31 - 1, not {}", Tuple(shape)),
    }
}

fn words(values: &HostArray) -> &[u32] {
    // The bytes of an empty array need not be aligned.
    if values.bytes().is_empty() { &[] } else { bytemuck::cast_slice(values.bytes()) }
}

/// An int32 vector on the host.
fn positions(length: Dim, fill: &mut dyn FnMut(&mut [u32]) -> Result<()>) -> Result<Array> {
    Context::on_host(|| {
        Array::filled(&[length], DType::Int32, &mut |bytes| {
            fill(if bytes.is_empty() { &mut [] } else { bytemuck::cast_slice_mut(bytes) })
        })
    })
}

/// The `[rank, count]` int32 coordinates of the nonzero elements of an array on the host.
fn nonzero(array: &Array) -> Result<Array> {
    on_host(&|| {
        let mask = array.cast(DType::Bool)?;
        mask.true_coordinates(mask.count_nonzero().length_now()?).cast(DType::Int32)
    })
}

impl Matrix {
    pub fn from_parts(value: &Value) -> Result<Option<Self>> {
        let Value::List(parts) = value else { return Ok(None) };
        let [Value::Text(_), data, columns, _, rows, shape] = &parts[..] else { return Ok(None) };
        let shape = checked_shape(&Vec::from_value(shape.clone())?)?;
        let coordinates = |part: &Value| on_host(&|| part.to_array(Some(DType::Int32)));
        Self::new(shape, data.to_array(None)?, coordinates(rows)?, coordinates(columns)?).map(Some)
    }

    pub fn new(shape: [Dim; 2], data: Array, rows: Array, columns: Array) -> Result<Self> {
        let [values, first, second] = [&data, &rows, &columns].map(|part| Tuple(part.shape()));
        ensure!(
            data.rank() == 1 && values.0 == first.0 && values.0 == second.0,
            Value,
            "data and indices must be vectors of one length, not {values}, {first} and {second}"
        );
        Ok(Self { shape, data, rows, columns })
    }

    pub fn from_dense(dense: &Array) -> Result<Self> {
        let dense = dense.stored_on_host().with_rank(2)?;
        let (shape, at) = (checked_shape(dense.shape())?, nonzero(&dense)?);
        let (rows, columns) = (at.pick(0, 0)?, at.pick(0, 1)?);
        let data = on_host(&|| dense.gather(&[rows.clone(), columns.clone()], Clip))?;
        Ok(Self { shape, data, rows, columns })
    }

    pub fn into_parts(self) -> Result<SparseParts> {
        let Self { shape, data, rows, columns } = self;
        ensure!(data.dtype() != DType::Float16, Value, "a sparse matrix cannot hold float16");
        let indptr = on_host(&|| {
            search(&rows, &Array::iota(shape[0] + 1, DType::Int32)?, Side::Left).cast(DType::Int32)
        })?;
        let mut parts = vec!["csr".into(), data.into()];
        for part in [columns, indptr, rows] {
            parts.push(part.read_only().into());
        }
        parts.push(shape.to_vec().into());
        Ok(SparseParts(Value::List(parts)))
    }

    /// The same coordinates, with values that are computed from these.
    pub fn with_data(&self, change: &dyn Fn(&Array) -> Result<Array>) -> Result<Self> {
        let data = near(std::slice::from_ref(&self.data), &|| change(&self.data))?;
        Ok(Self { data, ..self.clone() })
    }

    pub fn swapped(self) -> Self {
        let Self { shape: [height, width], data, rows, columns } = self;
        Self { shape: [width, height], data, rows: columns, columns: rows }
    }

    /// The entries of all the matrices, one after another.
    pub fn joined(shape: [Dim; 2], matrices: &[Self]) -> Result<Self> {
        let parts = |part: fn(&Self) -> &Array| -> Vec<Array> {
            matrices.iter().map(|matrix| part(matrix).clone()).collect()
        };
        let join = |parts: Vec<Array>| {
            let dtype = common_dtype(&parts);
            near(&parts, &|| {
                let cast: Result<Vec<_>> = parts.iter().map(|part| part.cast(dtype)).try_vec();
                concatenate(&cast?, 0)
            })
        };
        Ok(Self {
            shape,
            data: join(parts(|matrix| &matrix.data))?,
            rows: join(parts(|matrix| &matrix.rows))?,
            columns: join(parts(|matrix| &matrix.columns))?,
        })
    }

    /// The entries with these numbers.
    pub fn selected(mut self, numbers: &Array) -> Result<Self> {
        for part in [&mut self.data, &mut self.rows, &mut self.columns] {
            *part = near(std::slice::from_ref(part), &|| part.take(0, numbers, Clip))?;
        }
        Ok(self)
    }

    /// The entries at which a vector on the host is not zero.
    pub fn filtered(self, mask: &Array) -> Result<Self> {
        let kept = nonzero(mask).ravel()?;
        if kept.size() == mask.size() { Ok(self) } else { self.selected(&kept) }
    }

    pub fn without_zeros(self) -> Result<Self> {
        let data = self.data.clone();
        let has_none = beside(&[&data], || data.count_nonzero().eq(data.size()))?;
        if has_none.presumed_true()? { Ok(self) } else { self.filtered(&data.stored_on_host()?) }
    }

    /// A stable counting sort.
    pub fn sorted_by_row(self) -> Result<Self> {
        let (rows, mut starts) = (self.rows.read_now()?, Vec::<u32>::new());
        let height = self.shape[0].known()? as usize;
        starts.try_reserve(height).map_err(|_| error!(Memory, "{height} rows are too many"))?;
        starts.resize(height, 0);
        for &row in words(&rows) {
            ensure!((row as usize) < height, Value, "row {row} is outside the matrix");
            starts[row as usize] += 1;
        }
        starts.iter_mut().fold(0, |total, count| total + std::mem::replace(count, total));
        let order = positions(self.data.size(), &mut |order| {
            for (number, &row) in (0..).zip(words(&rows)) {
                order[starts[row as usize] as usize] = number;
                starts[row as usize] += 1;
            }
            Ok(())
        })?;
        self.selected(&order)
    }

    /// An int32 vector with an element for each entry, filled from the keys that order the entries.
    fn planned(&self, fill: &mut dyn FnMut(&mut [u32], Keys)) -> Result<Array> {
        let (rows, columns) = (self.rows.read_now()?, self.columns.read_now()?);
        positions(self.data.size(), &mut |plan| {
            fill(plan, Keys(words(&rows), words(&columns)));
            Ok(())
        })
    }

    /// Sorts entries of which the first `middle` are sorted, and the others too.
    pub fn merged(self, middle: usize) -> Result<Self> {
        let order = self.planned(&mut |order, keys| {
            let (mut left, mut right, end) = (0, middle, order.len());
            for number in order {
                let is_left = right == end || left < middle && keys.at(left) <= keys.at(right);
                let side = if is_left { &mut left } else { &mut right };
                *number = *side as u32;
                *side += 1;
            }
        })?;
        self.selected(&order)
    }

    /// Adds up the neighbours that have the same coordinates.
    pub fn without_repeats(mut self) -> Result<Self> {
        let mut count = 0u32;
        let slots = self.planned(&mut |slots, keys| {
            for (at, slot) in slots.iter_mut().enumerate() {
                count += u32::from(at == 0 || keys.at(at) != keys.at(at - 1));
                *slot = count - 1;
            }
        })?;
        let (shape, slots) = ([Dim::from(count as usize)], [slots]);
        if shape[0] == self.data.size() {
            return Ok(self);
        }
        for part in [&mut self.rows, &mut self.columns] {
            *part = on_host(&|| {
                let distinct = Array::zeros(&shape, DType::Int32)?;
                distinct.scatter(&slots, part, Clip, None).map(|()| distinct)
            })?;
        }
        self.with_data(&|data| sums(&shape, &slots, data))
    }
}

/// The rows and columns of the entries.
#[derive(Clone, Copy)]
struct Keys<'a>(&'a [u32], &'a [u32]);

impl Keys<'_> {
    #[inline(always)]
    fn at(self, number: usize) -> u64 {
        (u64::from(self.0[number]) << 32) | u64::from(self.1[number])
    }
}
