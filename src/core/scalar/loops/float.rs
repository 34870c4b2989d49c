//! Routines for floats. What has no routine at one width is computed at the next.

use super::routine::{
    Inputs, Routine, binary, elements, map1, map1_in_halves, map2_unrolled, unary,
};
use crate::dtype::DType;
use crate::scalar::Op;
use crate::scalar::math::{Real, gamma, half, real, vector};

pub fn routine(op: Op, dtype: DType) -> Option<Routine> {
    match dtype {
        DType::Float16 => (op == Op::Nextafter).then_some(binary!(half::next_after)),
        DType::Float32 => single(op).or_else(|| either_width::<f32>(op)),
        _ => double(op).or_else(|| either_width::<f64>(op)),
    }
}

pub fn either_width<T: Real>(op: Op) -> Option<Routine> {
    Some(match op {
        Op::Add => |out, inputs| map2_unrolled(out, inputs, |a: T, b| a + b),
        Op::Subtract => |out, inputs| map2_unrolled(out, inputs, |a: T, b| a - b),
        Op::Multiply => |out, inputs| map2_unrolled(out, inputs, |a: T, b| a * b),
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
        Op::Exp => |out, inputs| {
            map1_in_halves(out, inputs, vector::reduced_for_exp::<T>, vector::scaled_exp)
        },
        Op::Log => unary!(vector::log::<T>),
        Op::Tanh => unary!(vector::tanh::<T>),
        Op::Expit => unary!(vector::expit::<T>),
        Op::Complex => binary!(|re: T, im: T| [re, im]),
        _ => return None,
    })
}

fn single(op: Op) -> Option<Routine> {
    Some(match op {
        Op::Nextafter => binary!(libm::nextafterf),
        Op::Power => binary!(real::power_single),
        Op::Hypot => binary!(vector::hypot_single),
        Op::Sin => |out, inputs| {
            map1(out, inputs, vector::sin_single);
            redo_huge_angles::<f32>(out, inputs, libm::sin);
        },
        Op::Cos => |out, inputs| {
            map1(out, inputs, vector::cos_single);
            redo_huge_angles::<f32>(out, inputs, libm::cos);
        },
        _ => return None,
    })
}

fn double(op: Op) -> Option<Routine> {
    Some(match op {
        Op::Nextafter => binary!(call libm::nextafter),
        Op::Fmod => binary!(call |a: f64, b| a % b),
        Op::Power => binary!(call real::power),
        Op::Cbrt => unary!(call libm::cbrt),
        Op::Exp2 => unary!(vector::exp2::<f64>),
        Op::Expm1 => unary!(call libm::expm1),
        Op::Log2 => unary!(call libm::log2),
        Op::Log10 => unary!(call libm::log10),
        Op::Log1p => unary!(call libm::log1p),
        Op::Logaddexp => binary!(call real::logaddexp),
        Op::Hypot => binary!(call libm::hypot),
        Op::Sin => |out, inputs| shifted_sines(out, inputs, 0, libm::sin),
        Op::Cos => |out, inputs| shifted_sines(out, inputs, 1, libm::cos),
        Op::Tan => unary!(call libm::tan),
        Op::Arcsin => unary!(call libm::asin),
        Op::Arccos => unary!(call libm::acos),
        Op::Arctan => unary!(call libm::atan),
        Op::Arctan2 => binary!(call libm::atan2),
        Op::Sinh => unary!(call libm::sinh),
        Op::Cosh => unary!(call libm::cosh),
        Op::Arcsinh => unary!(call libm::asinh),
        Op::Arccosh => unary!(call |x: f64| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
        Op::Arctanh => unary!(call libm::atanh),
        Op::Gamma => unary!(call libm::tgamma),
        Op::Gammaln => unary!(call real::gammaln),
        Op::Digamma => unary!(call gamma::digamma),
        Op::Erf => unary!(call libm::erf),
        Op::Erfc => unary!(call libm::erfc),
        Op::Xlogy => binary!(call real::xlogy),
        Op::Entr => unary!(call real::entr),
        _ => return None,
    })
}

#[inline(never)]
fn shifted_sines(out: &mut [u8], inputs: &Inputs, quarter_turns: u64, exact: fn(f64) -> f64) {
    map1(out, inputs, |x| vector::shifted_sin(x, quarter_turns));
    redo_huge_angles::<f64>(out, inputs, exact);
}

#[inline(never)]
fn redo_huge_angles<T: Real>(out: &mut [u8], inputs: &Inputs, exact: fn(f64) -> f64) {
    let is_huge = |x: T| x.abs() > T::of(vector::ANGLE_LIMIT);
    // A fold vectorises, where `any` would stop to test each element.
    if elements(inputs[0]).fold(false, |found, x| found | is_huge(x)) {
        for (slot, x) in out.chunks_exact_mut(size_of::<T>()).zip(elements(inputs[0])) {
            if is_huge(x) {
                slot.copy_from_slice(bytemuck::bytes_of(&T::of(exact(x.into()))));
            }
        }
    }
}
