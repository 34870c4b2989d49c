//! The Schur form of general matrices, and their eigenvalues and eigenvectors. Lines are columns.

use super::balancing::balance;
use super::hessenberg::{Hessenberg, TINY};
use super::householder::{product, reflect, reflector};
use super::lines::{add_multiple, divide, element, largest, scale, shrink, swap};
use super::spectral::normalise;
use super::{InputMatrix, Matrix};
use crate::ensure;
use crate::error::Result;
use crate::scalar::math::complex::sign;
use num_complex::Complex64 as Z;

/// The Schur form over a power of two, and that power. The vectors are not orthonormal if it `scales`.
#[inline(never)]
fn reduce(source: InputMatrix, scales: bool, has_vectors: bool) -> Result<(Hessenberg, f64)> {
    ensure!(largest(source.values).is_finite(), LinAlg, "the matrix is not finite");
    let (mut h, n, parts) = (source.load(true)?, source.rows, source.parts);
    let mut balance = balance(&mut h, scales)?;
    let size = largest(h.values());
    let undo = normalise(&mut h, size);
    let (mut taus, mut w) = (Matrix::zeros(1, n, parts)?, Matrix::zeros(1, n, parts)?);
    let (mut reflections, w) = (Matrix::zeros(n, n, parts)?, w.values());
    for k in 1..n {
        let (tau, beta) = reflector(&mut h, k - 1, k, TINY);
        let v = reflections.line(k - 1, k);
        swap(v, h.line(k - 1, k));
        h.set(k - 1, k, beta.into());
        taus.set(0, k - 1, tau);
        h.combine(k, 0, v, w)?;
        for j in k..n {
            add_multiple(h.line(j, 0), -tau * element(v, j - k, parts).conj(), w, parts);
            reflect(h.line(j, k), tau.conj(), v, parts);
        }
    }
    let q = &mut product(&mut reflections, &mut taus, 1, if has_vectors { n } else { 0 })?;
    let mut form = Hessenberg { h, vectors: balance.undo(q)? };
    form.converge()?;
    Ok((form, undo))
}

pub fn schur(source: InputMatrix, t: &mut [f64], z: &mut [f64]) -> Result<()> {
    let (form, undo) = &mut reduce(source, false, true)?;
    form.h.store(t, true);
    form.vectors.store(z, true);
    scale(t, *undo);
    Ok(())
}

/// The outputs are complex, and `vectors` is empty where they are not wanted.
pub fn eig(source: InputMatrix, values: &mut [f64], vectors: &mut [f64]) -> Result<()> {
    let (n, is_real) = (source.rows, source.parts == 1);
    let (form, undo) = &mut reduce(source, true, !vectors.is_empty())?;
    let mut w = Matrix::zeros(1, n, 2)?;
    if !vectors.is_empty() {
        *form = Hessenberg { h: widened(&mut form.h)?, vectors: widened(&mut form.vectors)? };
    }
    let mut k = 0;
    while k < n {
        w.set(0, k, form.h.get(k, k));
        if k + 1 < n && form.size(k + 1, k) != 0.0 {
            let [a, b, c, _] = form.block(k);
            let (x, y) = (b.re.abs().sqrt(), c.re.abs().sqrt());
            w.set(0, k, Z::new(a.re, x * y));
            w.set(0, k + 1, Z::new(a.re, -x * y));
            if !vectors.is_empty() {
                // The block's eigenvector, with LAPACK's sign, makes it triangular.
                let side = if x >= y { 1.0 } else { b.re.signum() };
                form.rotate(k, side * x, Z::new(0.0, side * y.copysign(b.re)));
            }
            k += 1;
        }
        k += 1;
    }
    if !vectors.is_empty() {
        eigenvectors(form, w.values(), is_real)?.store(vectors, true);
    }
    w.store(values, false);
    scale(values, *undo);
    Ok(())
}

#[inline(never)]
fn widened(a: &mut Matrix) -> Result<Matrix> {
    let mut complex = Matrix::zeros(a.count, a.length, 2)?;
    for line in 0..a.count {
        for at in 0..a.length {
            complex.set(line, at, a.get(line, at));
        }
    }
    Ok(complex)
}

/// Unit vectors whose largest element is real, from a complex form with `values` on its diagonal.
fn eigenvectors(form: &mut Hessenberg, values: &[f64], is_real: bool) -> Result<Matrix> {
    let n = form.h.count;
    let (mut vectors, mut x) = (Matrix::zeros(n, n, 2)?, Matrix::zeros(1, n, 2)?);
    for k in 0..n {
        let value = element(values, k, 2);
        let is_conjugate = is_real && value.im < 0.0;
        if is_conjugate {
            let [earlier, own] = vectors.pair(k - 1, k, 0);
            own.copy_from_slice(earlier);
        } else {
            back_substitute(&mut form.h, values, k, &mut x);
            let v = vectors.line(k, 0);
            form.vectors.combine(0, 0, &x.values()[..2 * (k + 1)], v)?;
            standardise(v, is_real);
        }
        if is_conjugate || is_real && value.im == 0.0 {
            for j in 0..n {
                let Z { re, im } = vectors.get(k, j);
                vectors.set(k, j, Z::new(re, if is_conjugate { -im } else { 0.0 }));
            }
        }
        // Beside a repeated value that has split into a pair, the part that was dropped is not small.
        if is_real && value.im == 0.0 {
            standardise(vectors.line(k, 0), true);
        }
    }
    Ok(vectors)
}

/// Leaves in `x` the eigenvector of the triangle `t` for value `k`, with no element above 1.
fn back_substitute(t: &mut Matrix, values: &[f64], k: usize, x: &mut Matrix) {
    let value = element(values, k, 2);
    // A repeated value is moved by a rounding error, which is all that it is known to.
    let least = (f64::EPSILON * value.l1_norm()).max(TINY);
    x.values().fill(0.0);
    x.set(0, k, Z::ONE);
    for j in (0..k).rev() {
        let solved = x.get(0, j + 1);
        let (x, gap) = (x.line(0, 0), value - element(values, j, 2));
        add_multiple(x, solved, &t.line(j + 1, 0)[..2 * (j + 1)], 2);
        let gap = if gap.l1_norm() < least { Z::from(-least) } else { gap };
        let (size, needed) = (gap.l1_norm(), element(x, j, 2).l1_norm());
        let divisor = if needed > size { gap / size * needed } else { gap };
        let (before, rest) = x.split_at_mut(2 * j);
        let (own, after) = rest.split_at_mut(2);
        divide(own, divisor, 2);
        if needed > size {
            scale(before, size / needed);
            scale(after, size / needed);
        }
    }
}

/// Gives a vector length 1 and makes its largest element real: positive, unless it `keeps_sign`.
fn standardise(v: &mut [f64], keeps_sign: bool) {
    shrink(v);
    let (mut at, mut peak) = (0, Z::ZERO);
    // The sum is compensated, since equal elements would all round the same way.
    let (mut sum, mut excess) = (0.0_f64, 0.0);
    for j in 0..v.len() / 2 {
        let square = element(v, j, 2).norm_sqr();
        if square > peak.norm_sqr() {
            (at, peak) = (j, element(v, j, 2));
        }
        let term = square - excess;
        (sum, excess) = (sum + term, sum + term - sum - term);
    }
    let length = sum.sqrt();
    divide(v, sign(peak) * if keeps_sign && peak.re < 0.0 { -length } else { length }, 2);
    v[2 * at + 1] = 0.0;
}
