//! Routines for complex numbers. Only arithmetic has its own for complex64.

use super::float;
use super::routine::{Routine, binary, unary};
use crate::dtype::DType;
use crate::scalar::Op;
use crate::scalar::math::{Real, complex};
use num_complex::{Complex, Complex64 as Z};

pub fn routine(op: Op, dtype: DType) -> Option<Routine> {
    match dtype {
        DType::Complex64 => arithmetic::<f32>(op),
        _ => arithmetic::<f64>(op).or_else(|| double(op)),
    }
}

fn arithmetic<T: Real>(op: Op) -> Option<Routine> {
    Some(match op {
        Op::Add | Op::Subtract | Op::Negative | Op::Rint => return float::arithmetic::<T>(op),
        Op::Multiply => binary!(|a: Complex<T>, b: Complex<T>| a * b),
        Op::Divide => binary!(complex::divide::<T>),
        Op::Square => unary!(|z: Complex<T>| z * z),
        Op::Reciprocal => unary!(complex::reciprocal::<T>),
        Op::Conj => unary!(|z: Complex<T>| z.conj()),
        _ => return None,
    })
}

fn double(op: Op) -> Option<Routine> {
    use complex::{less, less_equal};
    Some(match op {
        Op::Equal => binary!(|a: Z, b: Z| a == b),
        Op::Less => binary!(less),
        Op::LessEqual => binary!(less_equal),
        Op::SortsBefore => binary!(complex::sorts_before),
        Op::Maximum => binary!(call |a: Z, b| if a.is_nan() || less_equal(b, a) { a } else { b }),
        Op::Minimum => binary!(call |a: Z, b| if a.is_nan() || less_equal(a, b) { a } else { b }),
        Op::Fmax => binary!(call |a, b: Z| if b.is_nan() || less_equal(b, a) { a } else { b }),
        Op::Fmin => binary!(call |a, b: Z| if b.is_nan() || less_equal(a, b) { a } else { b }),
        Op::Isnan => unary!(Z::is_nan),
        Op::Isinf => unary!(|z: Z| z.re.is_infinite() | z.im.is_infinite()),
        Op::Isfinite => unary!(Z::is_finite),
        Op::Abs => unary!(|z: Z| libm::hypot(z.re, z.im)),
        _ => return None,
    })
}
