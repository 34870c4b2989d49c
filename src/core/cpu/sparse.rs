//! The product of a sparse matrix and a vector.

use super::{Input, Output};
use crate::error::Result;
use bytemuck::Pod;
use num_complex::Complex64;
use std::ops::{Add, Mul};

/// The inputs are the entries' values, int32 rows and int32 columns, and the vector. The values and
/// the vector have the output's dtype: float32, float64 or complex128.
pub fn sparse_product(inputs: &[Input], output: &mut Output) -> Result<()> {
    output.elements_mut::<u8>().fill(0);
    match output.dtype.width() {
        4 => accumulate::<f32>(inputs, output.elements_mut()),
        8 => accumulate::<f64>(inputs, output.elements_mut()),
        _ => accumulate::<Complex64>(inputs, output.elements_mut()),
    };
    Ok(())
}

/// Keeps the sum in a register for as long as the row stays the same. It stops at an entry outside
/// the matrix, which no valid matrix has.
#[inline(never)]
fn accumulate<T: Pod + Add<Output = T> + Mul<Output = T>>(
    inputs: &[Input],
    product: &mut [T],
) -> Option<()> {
    let (values, x) = (inputs[0].elements::<T>(), inputs[3].elements::<T>());
    let coordinates = inputs[1].elements::<u32>().iter().zip(inputs[2].elements::<u32>());
    let (mut held, mut sum) = (0, *product.first()?);
    for (&value, (&row, &column)) in values.iter().zip(coordinates) {
        if row as usize != held {
            product[held] = sum;
            (held, sum) = (row as usize, *product.get(row as usize)?);
        }
        sum = sum + value * *x.get(column as usize)?;
    }
    product[held] = sum;
    Some(())
}
