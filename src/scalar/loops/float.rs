//! Routines for floats. What has no routine at one width is computed at the next.

use super::routine::{Routine, binary, unary};
use crate::dtype::DType;
use crate::scalar::Op;
use crate::scalar::math::{Real, half, real};

pub fn routine(op: Op, dtype: DType) -> Option<Routine> {
    match dtype {
        DType::Float16 => (op == Op::Nextafter).then_some(binary!(half::next_after)),
        DType::Float32 => single(op).or_else(|| arithmetic::<f32>(op)),
        _ => double(op).or_else(|| arithmetic::<f64>(op)),
    }
}

pub fn arithmetic<T: Real>(op: Op) -> Option<Routine> {
    Some(match op {
        Op::Add => binary!(|a: T, b: T| a + b),
        Op::Subtract => binary!(|a: T, b: T| a - b),
        Op::Multiply => binary!(|a: T, b: T| a * b),
        Op::Divide => binary!(|a: T, b: T| a / b),
        Op::Negative => unary!(|x: T| -x),
        Op::Equal => binary!(|a: T, b: T| a == b),
        Op::Less => binary!(|a: T, b: T| a < b),
        Op::LessEqual => binary!(|a: T, b: T| a <= b),
        Op::SortsBefore => binary!(|a: T, b: T| (a < b) | (b.is_nan() & !a.is_nan())),
        Op::Abs => unary!(T::abs),
        Op::Sign => unary!(real::sign::<T>),
        Op::Reciprocal => unary!(T::recip),
        Op::Square => unary!(|x: T| x * x),
        Op::Sqrt => unary!(T::sqrt),
        Op::FloorDivide => binary!(|a: T, b| real::floored(a, b).0),
        Op::Remainder => binary!(|a: T, b| real::floored(a, b).1),
        Op::Maximum => binary!(|a: T, b: T| if (a > b) | a.is_nan() { a } else { b }),
        Op::Minimum => binary!(|a: T, b: T| if (a < b) | a.is_nan() { a } else { b }),
        Op::Fmax => binary!(|a: T, b: T| if (a > b) | b.is_nan() { a } else { b }),
        Op::Fmin => binary!(|a: T, b: T| if (a < b) | b.is_nan() { a } else { b }),
        Op::Copysign => binary!(T::copysign),
        Op::Signbit => unary!(T::is_sign_negative),
        Op::Deg2rad => unary!(|x: T| x * (T::PI() / T::of(180.0))),
        Op::Rad2deg => unary!(|x: T| x * (T::of(180.0) / T::PI())),
        Op::Floor => unary!(T::floor),
        Op::Ceil => unary!(T::ceil),
        Op::Trunc => unary!(T::trunc),
        Op::Rint => unary!(T::rint),
        Op::Isnan => unary!(T::is_nan),
        Op::Isinf => unary!(T::is_infinite),
        Op::Isfinite => unary!(T::is_finite),
        Op::Complex => binary!(|re: T, im: T| [re, im]),
        _ => return None,
    })
}

fn single(op: Op) -> Option<Routine> {
    Some(match op {
        Op::Nextafter => binary!(libm::nextafterf),
        _ => return None,
    })
}

fn double(op: Op) -> Option<Routine> {
    Some(match op {
        Op::Nextafter => binary!(call libm::nextafter),
        Op::Fmod => binary!(call libm::fmod),
        Op::Power => binary!(call libm::pow),
        Op::Cbrt => unary!(call libm::cbrt),
        _ => return None,
    })
}
