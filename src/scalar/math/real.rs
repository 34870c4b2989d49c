//! Real functions that `libm` lacks.

use super::Real;

#[inline]
pub fn sign<T: Real>(x: T) -> T {
    let otherwise = if x.is_nan() { x } else { T::zero() };
    if x.abs() > T::zero() { T::one().copysign(x) } else { otherwise }
}

/// The quotient rounded down, and its remainder, as Python's `divmod` gives them.
pub fn floored<T: Real>(a: T, b: T) -> (T, T) {
    let (zero, one) = (T::zero(), T::one());
    let mut rest = a % b;
    if b == zero {
        return (a / b, rest);
    }
    let mut quotient = (a - rest) / b;
    if rest == zero {
        rest = zero.copysign(b);
    } else if (b < zero) != (rest < zero) {
        (quotient, rest) = (quotient - one, rest + b);
    }
    if quotient == zero {
        return (zero.copysign(a / b), rest);
    }
    // The division can round to just below a whole number.
    let floor = quotient.floor();
    (if quotient - floor > T::of(0.5) { floor + one } else { floor }, rest)
}
