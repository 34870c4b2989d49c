//! Routines for complex numbers. complex64 has its own only where speed or NumPy's bits ask.

use super::float;
use super::routine::{Inputs, Routine, binary, map2, unary};
use crate::dtype::DType;
use crate::scalar::Op;
use crate::scalar::math::complex::{less, less_equal, widen};
use crate::scalar::math::{Real, complex, elementary, erf, gamma, vector};
use num_complex::{Complex, Complex64 as Z};

pub fn routine(op: Op, dtype: DType) -> Option<Routine> {
    match dtype {
        DType::Complex64 if op == Op::Abs => {
            Some(unary!(|[re, im]: [f32; 2]| vector::hypot_single(re, im)))
        }
        DType::Complex64 => arithmetic::<f32>(op),
        _ => arithmetic::<f64>(op).or_else(|| double(op)),
    }
}

fn arithmetic<T: Real>(op: Op) -> Option<Routine> {
    Some(match op {
        Op::Add | Op::Subtract | Op::Negative | Op::Rint => return float::either_width::<T>(op),
        Op::Multiply => binary!(|a: Complex<T>, b: Complex<T>| a * b),
        Op::Divide => binary!(complex::divide::<T>),
        Op::Square => unary!(|z: Complex<T>| z * z),
        Op::Reciprocal => unary!(complex::reciprocal::<T>),
        Op::Power => binary!(complex::power::<T>),
        Op::Exp2 => unary!(elementary::exp2::<T>),
        Op::Expm1 => unary!(elementary::expm1::<T>),
        Op::Maximum => |out, pair| pick::<T>(out, pair, |a, b| a.is_nan() || less_equal(b, a)),
        Op::Minimum => |out, pair| pick::<T>(out, pair, |a, b| a.is_nan() || less_equal(a, b)),
        Op::Fmax => |out, pair| pick::<T>(out, pair, |a, b| b.is_nan() || less_equal(b, a)),
        Op::Fmin => |out, pair| pick::<T>(out, pair, |a, b| b.is_nan() || less_equal(a, b)),
        Op::Imag => unary!(|z: Complex<T>| z.im),
        Op::Conj => unary!(|z: Complex<T>| z.conj()),
        _ => return None,
    })
}

/// Widens only to compare, since widening would change a signalling NaN.
#[inline(never)]
fn pick<T: Real>(out: &mut [u8], inputs: &Inputs, keeps_first: fn(Z, Z) -> bool) {
    map2(out, inputs, |a: Complex<T>, b| if keeps_first(widen(a), widen(b)) { a } else { b });
}

fn double(op: Op) -> Option<Routine> {
    Some(match op {
        Op::Equal => binary!(|a: Z, b: Z| a == b),
        Op::Less => binary!(less),
        Op::LessEqual => binary!(less_equal),
        Op::SortsBefore => binary!(complex::sorts_before),
        Op::Isnan => unary!(Z::is_nan),
        Op::Isinf => unary!(complex::is_infinite),
        Op::Isfinite => unary!(Z::is_finite),
        Op::Abs => unary!(|z: Z| vector::modulus(z.re, z.im)),
        Op::Sign => unary!(call complex::sign),
        Op::Sqrt => unary!(call elementary::sqrt),
        Op::Exp => unary!(call elementary::exp),
        Op::Log => unary!(call elementary::log),
        Op::Log2 => unary!(call elementary::log2),
        Op::Log10 => unary!(call elementary::log10),
        Op::Log1p => unary!(call elementary::log1p),
        Op::Sin => unary!(call elementary::sin),
        Op::Cos => unary!(call elementary::cos),
        Op::Tan => unary!(call elementary::tan),
        Op::Arcsin => unary!(call elementary::arcsin),
        Op::Arccos => unary!(call elementary::arccos),
        Op::Arctan => unary!(call elementary::arctan),
        Op::Sinh => unary!(call elementary::sinh),
        Op::Cosh => unary!(call elementary::cosh),
        Op::Tanh => unary!(call elementary::tanh),
        Op::Arcsinh => unary!(call elementary::arcsinh),
        Op::Arccosh => unary!(call elementary::arccosh),
        Op::Arctanh => unary!(call elementary::arctanh),
        Op::Xlogy => binary!(call elementary::xlogy),
        Op::Gamma => unary!(call gamma::complex_gamma),
        Op::Digamma => unary!(call gamma::complex_digamma),
        Op::Erf => unary!(call erf::erf),
        Op::Erfc => unary!(call erf::erfc),
        _ => return None,
    })
}
