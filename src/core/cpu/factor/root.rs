//! Square roots of triangular matrices, by the recurrence of Björck and Hammarling (1983).

use super::lines::{add_multiple, divide, element};
use crate::cpu::{Input, Output};
use num_complex::Complex64 as Z;

/// The input is a stack of upper triangular complex128 matrices, and is not empty.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn triangular_sqrt(input: &Input, output: &mut Output) {
    let (all, n) = (output.elements_mut::<f64>(), input.layout.shape[input.layout.shape.len() - 1]);
    all.copy_from_slice(input.elements());
    for matrix in all.chunks_exact_mut(2 * n * n) {
        for i in (0..n).rev() {
            let (row, solved) = matrix[2 * n * i..].split_at_mut(2 * n);
            let root = principal_root(element(row, i, 2));
            (row[2 * i], row[2 * i + 1]) = (root.re, root.im);
            for j in i + 1..n {
                let below = &solved[2 * (n * (j - i - 1) + j)..2 * n * (j - i)];
                let (entry, rest) = row[2 * j..].split_at_mut(2);
                // Between two roots of 0, an entry of 0 stays.
                if element(entry, 0, 2) != Z::ZERO {
                    divide(entry, root + element(below, 0, 2), 2);
                    add_multiple(rest, -element(entry, 0, 2), &below[2..], 2);
                }
            }
        }
    }
}

/// Both zeros count as above the cut, so that equal eigenvalues get equal roots.
fn principal_root(z: Z) -> Z {
    let larger = (0.5 * z.re.abs() + 0.5 * libm::hypot(z.re, z.im)).sqrt();
    let smaller = if larger == 0.0 { 0.0 } else { 0.5 * z.im / larger };
    match z.re >= 0.0 {
        true => Z::new(larger, smaller),
        false => Z::new(smaller.abs(), if z.im < 0.0 { -larger } else { larger }),
    }
}
