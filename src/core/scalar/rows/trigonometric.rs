//! Circular and hyperbolic functions, and their inverses.

use super::arithmetic::rescaled;
use super::*;
use crate::scalar::math::{Real, elementary, vector};
use num_traits::FloatConst;

/// `sin(x)`
///
/// The sine of an angle in radians.
pub const SIN: Row = Row {
    name: "sin",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float32 => |out, inputs| {
            map1(out, inputs, vector::sin_single);
            redo_huge_angles(out, inputs, libm::sin);
        },
        Float64 => pairs::sin,
        Complex128 => unary!(call elementary::sin),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, .. }| t * x.unary(Op::Cos))],
};

/// `cos(x)`
///
/// The cosine of an angle in radians.
pub const COS: Row = Row {
    name: "cos",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float32 => |out, inputs| {
            map1(out, inputs, vector::cos_single);
            redo_huge_angles(out, inputs, libm::cos);
        },
        Float64 => pairs::cos,
        Complex128 => unary!(call elementary::cos),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, .. }| -(t * x.unary(Op::Sin)))],
};

/// `tan(x)`
///
/// The tangent of an angle in radians.
pub const TAN: Row = Row {
    name: "tan",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => pairs::tan,
        Complex128 => unary!(call elementary::tan),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, y, t, is_complex, .. }| {
        t * if is_complex { sech_squared(x.times_i(1.0), y.times_i(1.0)) } else { y.square() + 1.0 }
    })],
};

/// `arcsin(x)`
///
/// The inverse sine, in radians.
#[doc(alias = "asin")]
pub const ARCSIN: Row = Row {
    name: "arcsin",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => pairs::arcsin,
        Complex128 => unary!(call elementary::arcsin),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(arcsine)],
};

/// `arccos(x)`
///
/// The inverse cosine, in radians.
#[doc(alias = "acos")]
pub const ARCCOS: Row = Row {
    name: "arccos",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => pairs::arccos,
        Complex128 => unary!(call elementary::arccos),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|point| -arcsine(point))],
};

/// `arctan(x)`
///
/// The inverse tangent, in radians.
#[doc(alias = "atan")]
pub const ARCTAN: Row = Row {
    name: "arctan",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => pairs::arctan,
        Complex128 => unary!(call elementary::arctan),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, one, is_complex, .. }| {
        if is_complex {
            return t / (x - one.times_i(1.0)) / (x + one.times_i(1.0));
        }
        let radius = x.binary(Op::Hypot, one);
        t / radius / radius
    })],
};

/// `arctan2(x1, x2)`
///
/// The angle, from -pi to pi, of the point with ordinate `x1` and abscissa `x2`.
#[doc(alias = "atan2")]
pub const ARCTAN2: Row = Row {
    name: "arctan2",
    arity: 2,
    dtypes: FLOATS,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! { Float64 => pairs::arctan2 },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|point| turn(point, 1.0)), Of(|point| turn(point, -1.0))],
};

/// `sinh(x)`
///
/// The hyperbolic sine.
pub const SINH: Row = Row {
    name: "sinh",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => pairs::sinh,
        Complex128 => unary!(call elementary::sinh),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, .. }| t * x.unary(Op::Cosh))],
};

/// `cosh(x)`
///
/// The hyperbolic cosine.
pub const COSH: Row = Row {
    name: "cosh",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => pairs::cosh,
        Complex128 => unary!(call elementary::cosh),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, .. }| t * x.unary(Op::Sinh))],
};

/// `tanh(x)`
///
/// The hyperbolic tangent.
pub const TANH: Row = Row {
    name: "tanh",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float32 => unary!(vector::tanh),
        Float64 => pairs::tanh,
        Complex128 => unary!(call elementary::tanh),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, y, t, .. }| t * sech_squared(x, y))],
};

/// `arcsinh(x)`
///
/// The inverse hyperbolic sine.
#[doc(alias = "asinh")]
pub const ARCSINH: Row = Row {
    name: "arcsinh",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => pairs::arcsinh,
        Complex128 => unary!(call elementary::arcsinh),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, one, is_complex, .. }| {
        if is_complex {
            return over_root(t, (-x.imag()).binary(Op::Complex, x.real()));
        }
        t / x.binary(Op::Hypot, one)
    })],
};

/// `arccosh(x)`
///
/// The inverse hyperbolic cosine.
#[doc(alias = "acosh")]
pub const ARCCOSH: Row = Row {
    name: "arccosh",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => pairs::arccosh,
        Complex128 => unary!(call elementary::arccosh),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, .. }| t / (x - 1.0).sqrt() / (x - -1.0).sqrt())],
};

/// `arctanh(x)`
///
/// The inverse hyperbolic tangent.
#[doc(alias = "atanh")]
pub const ARCTANH: Row = Row {
    name: "arctanh",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => pairs::arctanh,
        Complex128 => unary!(call elementary::arctanh),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, is_complex, .. }| {
        if is_complex { t / (1.0 - x) / (x + 1.0) } else { t / one_minus_square(x) }
    })],
};

/// `deg2rad(x)`
///
/// An angle in degrees, converted to radians.
#[doc(alias = "radians")]
pub const DEG2RAD: Row = Row {
    name: "deg2rad",
    arity: 1,
    dtypes: FLOATS,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! { floats(T) => unary!(|x: T| x * (T::PI() / 180.0)) },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { t, .. }| t.unary(Op::Deg2rad))],
};

/// `rad2deg(x)`
///
/// An angle in radians, converted to degrees.
#[doc(alias = "degrees")]
pub const RAD2DEG: Row = Row {
    name: "rad2deg",
    arity: 1,
    dtypes: FLOATS,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! { floats(T) => unary!(|x: T| x * (180.0 / T::PI())) },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { t, .. }| t.unary(Op::Rad2deg))],
};

/// `1 - x * x` for a real `x`. The product does not cancel near 1, but its derivative does near 0.
fn one_minus_square(x: Term) -> Term {
    x.square().binary(Op::Less, 0.25).select(1.0 - x.square(), (1.0 - x) * (x + 1.0))
}

/// `t / sqrt(1 - z * z)` for a complex `z`. Subtracting keeps the sign of an imaginary part of 0,
/// which chooses the side of the branch cut.
fn over_root<'f>(t: Term<'f>, z: Term<'f>) -> Term<'f> {
    t / (-(z - 1.0)).sqrt() / (z - -1.0).sqrt()
}

fn arcsine(Point { x, t, is_complex, .. }: Point) -> Term {
    if is_complex { over_root(t, x) } else { t / one_minus_square(x).sqrt() }
}

/// `1 - y * y` for `y = tanh x`. That cancels for large `x`, where it is `(exp(-x) (1 + y))²`.
fn sech_squared<'f>(x: Term<'f>, y: Term<'f>) -> Term<'f> {
    let is_left = x.real().binary(Op::Less, 0.0);
    let exponent = is_left.select(x, -x);
    let sech = exponent.unary(Op::Exp) * (is_left.select(-y, y) + 1.0);
    exponent.real().binary(Op::Greater, -0.5).select(1.0 - y.square(), sech.square())
}

/// The change of `arctan2`, divided by the radius twice so that its square cannot overflow.
fn turn(point: Point, sign: f64) -> Term {
    let Point { a, b, other, t, .. } = point;
    let length = a.binary(Op::Hypot, b);
    let (scaled, radius, scale) = rescaled(point, length, other);
    t * (scaled / radius / radius / (scale * sign)).kinked(length.is_zero(), a + b)
}

#[inline(never)]
fn redo_huge_angles(out: &mut [u8], inputs: &Inputs, exact: fn(f64) -> f64) {
    let is_huge = |x: f32| x.abs() > f32::of(vector::ANGLE_LIMIT);
    // A fold vectorises, where `any` would stop to test each element.
    if elements(inputs[0]).fold(false, |found, x| found | is_huge(x)) {
        for (slot, x) in out.chunks_exact_mut(4).zip(elements(inputs[0])) {
            if is_huge(x) {
                slot.copy_from_slice(bytemuck::bytes_of(&f32::of(exact(x.into()))));
            }
        }
    }
}
