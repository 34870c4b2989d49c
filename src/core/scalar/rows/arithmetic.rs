//! Sums, products and powers. Integers wrap.

use super::*;
use crate::scalar::math::{complex, elementary, integer, real, vector};

/// `add(x1, x2)`
///
/// The sum; for booleans, their logical or.
pub const ADD: Row = Row {
    name: "add",
    arity: 2,
    dtypes: ANY,
    typing: Typing::Common,
    integers: Integers::bounded(interval::add).overflowing(),
    cost: 1,
    cpu: loops! {
        Bool as same(Op::BitwiseOr),
        bits(T) => |out, inputs| map2_unrolled(out, inputs, T::wrapping_add),
        parts(T) => |out, inputs| map2_unrolled(out, inputs, |a: T, b| a + b),
    },
    simd: lanes!(f32x4_add, f64x2_add, i32x4_add, i64x2_add, i16x8_add, i8x16_add; UNSIGNED | COMPLEXES),
    wgsl: |_, dtype| if dtype == Bool { Expression("(#0 | #1)") } else { Library },
    derivatives: &[Of(|Point { t, .. }| t), Of(|Point { t, .. }| t)],
};

/// `subtract(x1, x2)`
///
/// The difference `x1 - x2`.
pub const SUBTRACT: Row = Row {
    name: "subtract",
    arity: 2,
    dtypes: NUMBERS,
    typing: Typing::NotBool { instead: Some(Op::LogicalXor) },
    integers: Integers::bounded(interval::subtract).overflowing(),
    cost: 1,
    cpu: loops! {
        bits(T) => binary!(T::wrapping_sub),
        parts(T) => |out, inputs| map2_unrolled(out, inputs, |a: T, b| a - b),
    },
    simd: lanes!(f32x4_sub, f64x2_sub, i32x4_sub, i64x2_sub, i16x8_sub, i8x16_sub; UNSIGNED | COMPLEXES),
    wgsl: from_library,
    derivatives: &[Of(|Point { t, .. }| t), Of(|Point { t, .. }| -t)],
};

/// `multiply(x1, x2)`
///
/// The product; for booleans, their logical and.
pub const MULTIPLY: Row = Row {
    name: "multiply",
    arity: 2,
    dtypes: ANY,
    typing: Typing::Common,
    integers: Integers::bounded(interval::multiply).overflowing(),
    cost: 1,
    cpu: loops! {
        Bool as same(Op::BitwiseAnd),
        bits(T) => binary!(T::wrapping_mul),
        floats(T) => |out, inputs| map2_unrolled(out, inputs, |a: T, b| a * b),
        Complex64 => binary!(|a: Complex<f32>, b: Complex<f32>| a * b),
        Complex128 => pairs::complex_multiply,
    },
    simd: Simd::Composed(|lanes| product_with(B, lanes)),
    wgsl: from_library,
    derivatives: &[Of(|Point { other, t, .. }| t * other), Of(|Point { other, t, .. }| t * other)],
};

/// `divide(x1, x2)`
///
/// The true quotient `x1 / x2`, which is float64 for integers.
#[doc(alias = "true_divide")]
pub const DIVIDE: Row = Row {
    name: "divide",
    arity: 2,
    dtypes: INEXACT,
    typing: Typing::TrueDivision,
    integers: Integers::UNBOUNDED,
    cost: 2,
    cpu: loops! {
        floats(T) => binary!(|a: T, b: T| a / b),
        Complex64 => binary!(complex::divide::<f32>),
        Complex128 => pairs::complex_divide,
    },
    simd: lanes!(f32x4_div, f64x2_div),
    wgsl: from_library,
    derivatives: &[Of(|Point { b, t, .. }| t / b), Of(|Point { b, y, t, .. }| -(t * y / b))],
};

/// `negative(x)`
///
/// The value with its sign reversed; integers wrap.
pub const NEGATIVE: Row = Row {
    name: "negative",
    arity: 1,
    dtypes: NUMBERS,
    typing: Typing::NotBool { instead: Some(Op::LogicalNot) },
    integers: Integers::bounded(interval::negative).overflowing(),
    cost: 1,
    cpu: loops! {
        bits(T) => unary!(T::wrapping_neg),
        parts(T) => unary!(|x: T| -x),
    },
    simd: lanes!(f32x4_neg, f64x2_neg, i32x4_neg, i64x2_neg, i16x8_neg, i8x16_neg; UNSIGNED | COMPLEXES),
    wgsl: from_library,
    derivatives: &[Of(|Point { t, .. }| -t)],
};

/// `positive(x)`
///
/// The same number, unchanged.
pub const POSITIVE: Row = Row {
    name: "positive",
    arity: 1,
    dtypes: NUMBERS,
    typing: Typing::NotBool { instead: None },
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! { ANY => copy },
    simd: Simd::None,
    wgsl: |_, _| Expression("#0"),
    derivatives: &[Of(|Point { t, .. }| t)],
};

/// `abs(x)`
///
/// The magnitude, which is real for complex numbers too.
#[doc(alias = "absolute")]
pub const ABS: Row = Row {
    name: "abs",
    arity: 1,
    dtypes: ANY,
    typing: Typing::RealResult,
    integers: Integers::bounded(interval::abs).overflowing(),
    cost: 2,
    cpu: loops! {
        signed(T) => unary!(T::wrapping_abs),
        EXACT => copy,
        floats(T) => unary!(T::abs),
        Complex64 => unary!(|[re, im]: [f32; 2]| vector::hypot_single(re, im)),
        Complex128 => pairs::modulus,
    },
    simd: lanes!(f32x4_abs, f64x2_abs, i32x4_abs, i64x2_abs),
    wgsl: |_, dtype| if dtype.kind() <= Kind::Unsigned { Expression("#0") } else { Library },
    derivatives: &[Of(|Point { x, t, .. }| {
        t * x.unary(Op::Sign).unary(Op::Conj).kinked(x.is_zero(), x)
    })],
};

/// `sign(x)`
///
/// -1, 0 or 1 by the sign of `x`, and `x / abs(x)` for complex numbers.
pub const SIGN: Row = Row {
    name: "sign",
    arity: 1,
    dtypes: NUMBERS,
    typing: Typing::NotBool { instead: None },
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Int32 => unary!(i32::signum),
        Int64 => unary!(i64::signum),
        Uint64 => unary!(|x: u64| x.min(1)),
        floats(T) => unary!(real::sign::<T>),
        Complex128 => unary!(call complex::sign),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|point @ Point { x, y, t, is_complex, .. }| {
        if !is_complex {
            return step_at_zero(point);
        }
        (t * y.kinked(x.is_zero(), x)).imag().times_i(1.0) / x.nonzero()
    })],
};

/// `reciprocal(x)`
///
/// `1 / x` in the dtype of `x`, so integers are truncated.
pub const RECIPROCAL: Row = Row {
    name: "reciprocal",
    arity: 1,
    dtypes: NUMBERS,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        // Integers borrow these loops, which is how NumPy computes them.
        floats(T) => unary!(T::recip),
        complex(T) => unary!(complex::reciprocal::<T>),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { y, t, .. }| -(t * y * y))],
};

/// `square(x)`
///
/// `x * x`.
pub const SQUARE: Row = Row {
    name: "square",
    arity: 1,
    dtypes: NUMBERS,
    typing: Typing::Common,
    integers: Integers::bounded(interval::square).overflowing(),
    cost: 1,
    cpu: loops! {
        bits(T) => unary!(|x: T| x.wrapping_mul(x)),
        floats(T) => unary!(|x: T| x * x),
        complex(T) => unary!(|z: Complex<T>| z * z),
    },
    simd: Simd::Composed(|lanes| product_with(A, lanes)),
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, .. }| t * (x * 2.0))],
};

/// `sqrt(x)`
///
/// The principal square root; NaN for a negative real number.
pub const SQRT: Row = Row {
    name: "sqrt",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 2,
    cpu: loops! {
        floats(T) => unary!(T::sqrt),
        Complex128 => unary!(call elementary::sqrt),
    },
    simd: lanes!(f32x4_sqrt, f64x2_sqrt),
    wgsl: from_library,
    derivatives: &[Of(|Point { y, t, .. }| t / (y * 2.0))],
};

/// `cbrt(x)`
///
/// The real cube root.
pub const CBRT: Row = Row {
    name: "cbrt",
    arity: 1,
    dtypes: FLOATS,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! { Float64 => pairs::cbrt },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { y, t, .. }| t / (y.square() * 3.0))],
};

/// `power(x1, x2)`
///
/// `x1` raised to the power `x2`.
#[doc(alias = "pow")]
pub const POWER: Row = Row {
    name: "power",
    arity: 2,
    dtypes: NUMBERS,
    typing: Typing::Common,
    integers: Integers::bounded(interval::power).overflowing(),
    cost: 8,
    cpu: loops! {
        Int64 => binary!(integer::power),
        Uint64 => binary!(integer::power),
        Float32 => pairs::power_single,
        Float64 => pairs::power,
        complex(T) => binary!(complex::power::<T>),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(power_by_base), Of(power_by_exponent)],
};

/// `hypot(x1, x2)`
///
/// `sqrt(x1 * x1 + x2 * x2)`, without overflow on the way.
pub const HYPOT: Row = Row {
    name: "hypot",
    arity: 2,
    dtypes: FLOATS,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float32 => binary!(vector::hypot_single),
        Float64 => binary!(call libm::hypot),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(share_of_radius), Of(share_of_radius)],
};

/// The first operand times another.
#[inline(never)]
fn product_with(other: Instruction, lanes: Lanes) -> Option<Vec<Instruction>> {
    let products =
        lanes!(f32x4_mul, f64x2_mul, i32x4_mul, i64x2_mul, i16x8_mul; UNSIGNED | COMPLEXES);
    let times = lanes.among(products)?;
    if !lanes.0.is_complex() {
        return code(&[A, other, times]);
    }
    // With `A = a + bi` and `other = c + di`, this is `[a, a] [c, d] + [-b, b] [d, c]`.
    let (minus, plus) = (lanes.of(Op::Negative)?, lanes.of(Op::Add)?);
    let (real, imaginary) =
        (lanes.words([0, 0, 2, 2], [0, 1, 0, 1]), lanes.words([1, 5, 3, 7], [2, 3, 6, 7]));
    let swapped = lanes.words([1, 0, 3, 2], [2, 3, 0, 1]);
    code(&[A, A, real, other, times, A, minus, A, imaginary, other, other, swapped, times, plus])
}

fn is_finite_and_nonzero(x: Term) -> Term {
    x.unary(Op::Isfinite).and(x)
}

/// `b a^(b - 1)`. Far from 1, `b - 1` rounds and the power may leave the range of floats before the
/// slope does, so there it is `b a^k a^(b - k) / a` for a whole `k` near `b / 2`.
fn power_by_base(Point { a, b, t, known_b, .. }: Point) -> Term {
    match known_b {
        Some(2.0) => return t * (a * 2.0),
        Some(0.5..=16.0) => return t * (b * a.binary(Op::Power, b - 1.0)),
        _ => {}
    }
    let is_far = b.real().binary(Op::Less, 0.5).or(b.real().binary(Op::Greater, 16.0));
    let is_split = is_far.and(b.unary(Op::Isfinite)).and(is_finite_and_nonzero(a));
    let k = is_split.select((b.real() * 0.5).unary(Op::Rint), 0.0);
    let rest = a.binary(Op::Power, is_split.select(b - k, a.or(b).select(b - 1.0, 0.0)));
    let factor = b.unary(Op::Isinf).and(rest.is_zero()).select(0.0, b);
    t * (factor * a.binary(Op::Power, k) * rest / is_split.select(a, 1.0))
}

/// `a^b log a`, with the power in two halves, since it may leave the range of floats first.
fn power_by_exponent(Point { a, b, t, .. }: Point) -> Term {
    let is_split = is_finite_and_nonzero(a);
    let part = a.binary(Op::Power, is_split.select(b * 0.5, b));
    t * (part * part.and(a).select(a, 1.0).unary(Op::Log) * is_split.select(part, 1.0))
}

fn share_of_radius(point: Point) -> Term {
    let Point { a, b, x, y, t, .. } = point;
    let (scaled, radius, _) = rescaled(point, y, x);
    t * (scaled / radius).kinked(y.is_zero(), a + b)
}

/// One of the two operands and their `radius`, both divided by a scale, and that scale. The
/// quotients keep their digits where the radius overflows or is subnormal. Infinite operands count
/// as equally large, and 1 stands for a radius of 0.
pub(super) fn rescaled<'f>(
    Point { a, b, .. }: Point<'f>,
    radius: Term<'f>,
    operand: Term<'f>,
) -> (Term<'f>, Term<'f>, Term<'f>) {
    let are_finite = a.unary(Op::Isfinite).and(b.unary(Op::Isfinite));
    let scale = radius.unary(Op::Isinf).and(are_finite).select(1e30, radius.nonzero());
    let scaled = |x: Term<'f>| x.unary(Op::Isinf).select(x.unary(Op::Sign), x / scale);
    (scaled(operand), scaled(a).binary(Op::Hypot, scaled(b)).nonzero(), scale)
}
