//! The steps of elimination and substitution, from which the wrapper makes SciPy's functions.

use super::{Stack, result_dtype};
use crate::array::{Array, Chained, Spec, run_on_host};
use crate::cpu::{Input, Output, banded_solve, triangular_sqrt};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::kernel::Triangle;
use crate::layout::{Tuple, broadcast_shapes};

/// `steps.lu(a)`
///
/// `[lu, rows]`: the factors of `a[rows]` in one matrix, without the ones on the lower one's diagonal.
pub fn lu(a: &Array) -> Result<[Array; 2]> {
    Stack::of(a)?;
    let dtype = result_dtype(a)?;
    let [packed, rows] = a.cast(dtype.promote(DType::Float64))?.lu()?;
    Ok([packed.cast(dtype)?, rows])
}

/// `steps.pivots(rows, undo=false)`
///
/// The exchanges, as LAPACK lists them, that put rows in this order, or the order that they give.
pub fn pivots(rows: &Array, undo: bool) -> Result<Array> {
    let convert = move |inputs: &[Input], outputs: &mut [Output]| {
        let (given, all) = (inputs[0].elements::<u32>(), outputs[0].elements_mut::<u32>());
        let length = *inputs[0].layout.shape.last().unwrap_or(&1);
        for start in (0..all.len()).step_by(length) {
            let result = &mut all[start..start + length];
            result.iter_mut().zip(0..).for_each(|(entry, row)| *entry = row);
            for at in 0..length {
                let mut row = given[start + at] as usize;
                ensure!(row < length, Value, "a pivot is outside the matrix");
                if undo {
                    result.swap(at, row);
                    continue;
                }
                // The row has moved wherever an earlier exchange put it.
                while row < at && result[row] as usize > row {
                    row = result[row] as usize;
                }
                result[at] = row as u32;
            }
        }
        Ok(())
    };
    on_host(&[&rows.cast(DType::Int32)?], convert)
}

/// An array like the last input.
fn on_host(
    inputs: &[&Array],
    function: impl Fn(&[Input], &mut [Output]) -> Result<()> + 'static,
) -> Result<Array> {
    let like = inputs[inputs.len() - 1];
    let spec = Spec { shape: like.shape().to_vec(), dtype: like.dtype() };
    Ok(run_on_host(inputs, vec![spec], function)?.remove(0))
}

/// Solves in double precision, for stacks with the same leading axes.
#[inline(never)]
fn solved(a: Stack, b: &Array, solve: &dyn Fn(&Array, &Array) -> Result<Array>) -> Result<Array> {
    let (b, dtype) = (Stack::of(b)?, result_dtype(a.array)?.promote(result_dtype(b)?));
    let (a_shape, b_shape) = (Tuple(a.array.shape()), Tuple(b.array.shape()));
    ensure!(b.rows == a.columns, Value, "shapes {a_shape} and {b_shape} do not fit");
    let batch = broadcast_shapes(&[a.batch, b.batch])?;
    let spread = |own: &Stack| {
        let shape = [&batch[..], &[own.rows, own.columns]].concat();
        own.array.cast(dtype.promote(DType::Float64)).broadcast_to(&shape)
    };
    solve(&spread(&a)?, &spread(&b)?).cast(dtype)
}

/// `steps.solve_triangular(a, b, lower=false, unit_diagonal=false)`
///
/// `x` with `t x = b` for stacks of matrices, where `t` is a triangle of `a`.
pub fn solve_triangular(a: &Array, b: &Array, lower: bool, unit_diagonal: bool) -> Result<Array> {
    let triangle = Triangle { is_lower: lower, has_unit_diagonal: unit_diagonal };
    solved(Stack::square(a)?, b, &|a, b| a.triangular_solve(triangle, b))
}

/// `steps.solve_banded(ab, b, l)`
///
/// `x` with `a x = b` for stacks of matrices, where `ab` has the diagonals of `a`, and the last `l` lie below the main one.
pub fn solve_banded(ab: &Array, b: &Array, l: i64) -> Result<Array> {
    let band = Stack::of(ab)?;
    ensure!((0..band.rows.known()?).contains(&l), Value, "l is outside the band");
    solved(band, b, &|ab, b| {
        on_host(&[ab, b], move |inputs, outputs| banded_solve(l as usize, inputs, &mut outputs[0]))
    })
}

/// `steps.sqrt_triangular(t)`
///
/// The principal square roots of upper triangular matrices, in complex128.
pub fn sqrt_triangular(t: &Array) -> Result<Array> {
    on_host(&[&Stack::square(t)?.array.cast(DType::Complex128)?], |inputs, outputs| {
        triangular_sqrt(&inputs[0], &mut outputs[0]);
        Ok(())
    })
}
