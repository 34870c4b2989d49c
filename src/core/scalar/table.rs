//! The table of scalar operations. A variant whose comment opens with a call signature is a
//! public function, and that comment is its documentation.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `add(x1, x2)`
    ///
    /// The sum; for booleans, their logical or.
    Add,
    /// `subtract(x1, x2)`
    ///
    /// The difference `x1 - x2`.
    Subtract,
    /// `multiply(x1, x2)`
    ///
    /// The product; for booleans, their logical and.
    Multiply,
    /// `divide(x1, x2)`
    ///
    /// The true quotient `x1 / x2`, which is float64 for integers.
    Divide,
    /// `negative(x)`
    ///
    /// The value with its sign reversed; integers wrap.
    Negative,
    /// `equal(x1, x2)`
    ///
    /// Whether `x1 == x2`.
    Equal,
    /// `not_equal(x1, x2)`
    ///
    /// Whether `x1 != x2`.
    NotEqual,
    /// `less(x1, x2)`
    ///
    /// Whether `x1 < x2`.
    Less,
    /// `less_equal(x1, x2)`
    ///
    /// Whether `x1 <= x2`.
    LessEqual,
    /// `greater(x1, x2)`
    ///
    /// Whether `x1 > x2`.
    Greater,
    /// `greater_equal(x1, x2)`
    ///
    /// Whether `x1 >= x2`.
    GreaterEqual,
    /// `abs(x)`
    ///
    /// The magnitude, which is real for complex numbers too.
    Abs,
    /// `sign(x)`
    ///
    /// -1, 0 or 1 by the sign of `x`, and `x / abs(x)` for complex numbers.
    Sign,
    /// `positive(x)`
    ///
    /// The same number, unchanged.
    Positive,
    /// `reciprocal(x)`
    ///
    /// `1 / x` in the dtype of `x`, so integers are truncated.
    Reciprocal,
    /// `square(x)`
    ///
    /// `x * x`.
    Square,
    /// `sqrt(x)`
    ///
    /// The principal square root; NaN for a negative real number.
    Sqrt,
    /// `cbrt(x)`
    ///
    /// The real cube root.
    Cbrt,
    /// `power(x1, x2)`
    ///
    /// `x1` raised to the power `x2`.
    Power,
    /// `floor_divide(x1, x2)`
    ///
    /// The quotient `x1 / x2`, rounded down.
    FloorDivide,
    /// `remainder(x1, x2)`
    ///
    /// What `floor_divide` leaves over, with the sign of `x2`.
    Remainder,
    /// `fmod(x1, x2)`
    ///
    /// What truncating division leaves over, with the sign of `x1`.
    Fmod,
    /// `maximum(x1, x2)`
    ///
    /// The larger of two values, or NaN if either is NaN.
    Maximum,
    /// `minimum(x1, x2)`
    ///
    /// The smaller of two values, or NaN if either is NaN.
    Minimum,
    /// `fmax(x1, x2)`
    ///
    /// The larger of two values, passing over a single NaN.
    Fmax,
    /// `fmin(x1, x2)`
    ///
    /// The smaller of two values, passing over a single NaN.
    Fmin,
    /// `exp(x)`
    ///
    /// e raised to the power `x`.
    Exp,
    /// `exp2(x)`
    ///
    /// 2 raised to the power `x`.
    Exp2,
    /// `expm1(x)`
    ///
    /// `exp(x) - 1`, accurate for small `x`.
    Expm1,
    /// `log(x)`
    ///
    /// The natural logarithm.
    Log,
    /// `log2(x)`
    ///
    /// The logarithm to base 2.
    Log2,
    /// `log10(x)`
    ///
    /// The logarithm to base 10.
    Log10,
    /// `log1p(x)`
    ///
    /// `log(1 + x)`, accurate for small `x`.
    Log1p,
    /// `logaddexp(x1, x2)`
    ///
    /// `log(exp(x1) + exp(x2))`, without overflow on the way.
    Logaddexp,
    /// `hypot(x1, x2)`
    ///
    /// `sqrt(x1 * x1 + x2 * x2)`, without overflow on the way.
    Hypot,
    /// `copysign(x1, x2)`
    ///
    /// The magnitude of `x1` with the sign of `x2`.
    Copysign,
    /// `nextafter(x1, x2)`
    ///
    /// The float next to `x1` in the direction of `x2`.
    Nextafter,
    /// `signbit(x)`
    ///
    /// Whether the sign bit is set, as it is in -0.
    Signbit,
    /// `sin(x)`
    ///
    /// The sine of an angle in radians.
    Sin,
    /// `cos(x)`
    ///
    /// The cosine of an angle in radians.
    Cos,
    /// `tan(x)`
    ///
    /// The tangent of an angle in radians.
    Tan,
    /// `arcsin(x)`
    ///
    /// The inverse sine, in radians.
    Arcsin,
    /// `arccos(x)`
    ///
    /// The inverse cosine, in radians.
    Arccos,
    /// `arctan(x)`
    ///
    /// The inverse tangent, in radians.
    Arctan,
    /// `arctan2(x1, x2)`
    ///
    /// The angle, from -pi to pi, of the point with ordinate `x1` and abscissa `x2`.
    Arctan2,
    /// `sinh(x)`
    ///
    /// The hyperbolic sine.
    Sinh,
    /// `cosh(x)`
    ///
    /// The hyperbolic cosine.
    Cosh,
    /// `tanh(x)`
    ///
    /// The hyperbolic tangent.
    Tanh,
    /// `arcsinh(x)`
    ///
    /// The inverse hyperbolic sine.
    Arcsinh,
    /// `arccosh(x)`
    ///
    /// The inverse hyperbolic cosine.
    Arccosh,
    /// `arctanh(x)`
    ///
    /// The inverse hyperbolic tangent.
    Arctanh,
    /// `deg2rad(x)`
    ///
    /// An angle in degrees, converted to radians.
    Deg2rad,
    /// `rad2deg(x)`
    ///
    /// An angle in radians, converted to degrees.
    Rad2deg,
    /// `floor(x)`
    ///
    /// The greatest whole number that is not above `x`.
    Floor,
    /// `ceil(x)`
    ///
    /// The least whole number that is not below `x`.
    Ceil,
    /// `trunc(x)`
    ///
    /// `x` without its fraction.
    Trunc,
    /// `rint(x)`
    ///
    /// The nearest whole number, with halves going to the even one.
    Rint,
    /// `conj(x)`
    ///
    /// The complex conjugate.
    Conj,
    /// `isnan(x)`
    ///
    /// Whether the value, or either of its parts, is NaN.
    Isnan,
    /// `isinf(x)`
    ///
    /// Whether the value, or either of its parts, is infinite.
    Isinf,
    /// `isfinite(x)`
    ///
    /// Whether the value is neither infinite nor NaN.
    Isfinite,
    /// `logical_and(x1, x2)`
    ///
    /// Whether both values are nonzero.
    LogicalAnd,
    /// `logical_or(x1, x2)`
    ///
    /// Whether at least one value is nonzero.
    LogicalOr,
    /// `logical_xor(x1, x2)`
    ///
    /// Whether exactly one value is nonzero.
    LogicalXor,
    /// `logical_not(x)`
    ///
    /// Whether the value is zero.
    LogicalNot,
    /// `bitwise_and(x1, x2)`
    ///
    /// The bits that are set in both values.
    BitwiseAnd,
    /// `bitwise_or(x1, x2)`
    ///
    /// The bits that are set in either value.
    BitwiseOr,
    /// `bitwise_xor(x1, x2)`
    ///
    /// The bits that are set in exactly one value.
    BitwiseXor,
    /// `invert(x)`
    ///
    /// Every bit flipped; for booleans, their logical not.
    Invert,
    /// `left_shift(x1, x2)`
    ///
    /// `x1` moved `x2` bits to the left, which is 0 once `x2` reaches the dtype's width.
    LeftShift,
    /// `right_shift(x1, x2)`
    ///
    /// `x1` moved `x2` bits to the right, keeping its sign.
    RightShift,
    /// `gamma(z)`
    ///
    /// The gamma function: a signed infinity at zero, and NaN at the negative integers.
    Gamma,
    /// `gammaln(x)`
    ///
    /// The logarithm of the gamma function's magnitude.
    Gammaln,
    /// `digamma(z)`
    ///
    /// The derivative of the logarithm of the gamma function.
    Digamma,
    /// `erf(z)`
    ///
    /// The error function.
    Erf,
    /// `erfc(x)`
    ///
    /// `1 - erf(x)`, accurate for large `x`.
    Erfc,
    /// `expit(x)`
    ///
    /// The logistic function `1 / (1 + exp(-x))`.
    Expit,
    /// `xlogy(x, y)`
    ///
    /// `x * log(y)`, which is 0 where `x` is 0 and `y` is not NaN.
    Xlogy,
    /// `-x ln x`, as SciPy's elementwise `entr`.
    Entr,
    /// The second operand where the first, a boolean, is true, and otherwise the third.
    Select,
    /// A complex number from its two parts.
    Complex,
    /// The imaginary part of a complex number.
    Imag,
    /// The strict order of `sort`: as `Less`, but with NaN after every number.
    SortsBefore,
}
