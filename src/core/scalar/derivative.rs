//! Derivatives of scalar operations, as formulas that the layers above apply to arrays.
//!
//! A formula is linear in `t`. Given the cotangent of the result it gives that of one operand, by
//! JAX's convention, in which nothing is conjugated. Where the operation is real or holomorphic, it
//! also turns a tangent of that operand into its share of the result's tangent.
//!
//! A formula must not cancel, overflow or underflow where the slope is representable, and gives the
//! slope's limit at an infinite operand.

use super::Op;
use crate::dtype::{DType, Scalar};
use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// The derivative with respect to one operand.
#[derive(Clone, Copy)]
pub enum Derivative {
    /// The result does not depend on it, or is constant between jumps.
    Zero,
    Of(fn(Point) -> Term),
}

/// A step of a formula. Its arguments are the positions of earlier steps.
#[derive(Clone, Copy)]
pub enum FormulaStep {
    Operand(usize),
    Result,
    /// The cotangent or tangent.
    Seed,
    /// A weak scalar.
    Constant(Scalar),
    /// 1, with the dtype of the operand that varies.
    One,
    /// A slope, where it is only a convention, and what it then jumps with. See [`Term::kinked`].
    Kinked([usize; 3]),
    /// Entries past the arity are ignored.
    Apply(Op, [usize; 3]),
    Real(usize),
    /// Zero for a real argument.
    Imaginary(usize),
}

pub struct Formula {
    pub steps: Vec<FormulaStep>,
    /// The position of the step that gives the value.
    pub result: usize,
}

/// Where a derivative is taken.
#[derive(Clone, Copy)]
pub struct Point<'f> {
    /// The first operand.
    pub a: Term<'f>,
    /// The last operand.
    pub b: Term<'f>,
    /// The operand that varies.
    pub x: Term<'f>,
    /// Of two operands, the one that does not.
    pub other: Term<'f>,
    /// The result.
    pub y: Term<'f>,
    /// The cotangent or tangent.
    pub t: Term<'f>,
    /// 1, with the dtype of `x`.
    pub one: Term<'f>,
    pub is_complex: bool,
    /// The value of `b`, where that is one real number which is known beforehand.
    pub known_b: Option<f64>,
}

impl Op {
    /// The derivative with respect to an operand of `dtype`, or `None` if that is zero.
    pub fn derivative(self, operand: usize, dtype: DType, known_b: Option<f64>) -> Option<Formula> {
        let Derivative::Of(write) = self.row().derivatives[operand] else { return None };
        let steps = RefCell::default();
        let [a, b, x] =
            [0, self.arity() - 1, operand].map(|at| Term::new(&steps, FormulaStep::Operand(at)));
        let (y, t) = (Term::new(&steps, FormulaStep::Result), Term::new(&steps, FormulaStep::Seed));
        let (other, one) = (if operand == 0 { b } else { a }, Term::new(&steps, FormulaStep::One));
        let result =
            write(Point { a, b, x, other, y, t, one, is_complex: dtype.is_complex(), known_b }).at;
        Some(Formula { steps: steps.into_inner(), result })
    }
}

/// The derivative of a step at 0, whose value there is that of neither side. The slope is 0, and the
/// step is a kink of whatever it multiplies, as in `x * sign(x)`.
pub fn step_at_zero(Point { x, t, one, .. }: Point) -> Term {
    x.is_zero().select(t * (one * 0.0).kinked(x.is_zero(), x), 0.0)
}

/// A value in a formula that is being written.
#[derive(Clone, Copy)]
pub struct Term<'f> {
    steps: &'f RefCell<Vec<FormulaStep>>,
    at: usize,
}

/// A term, or a number that becomes one in the formula of `beside`.
pub trait IntoTerm<'f> {
    fn into_term(self, beside: Term<'f>) -> Term<'f>;
}

impl<'f> IntoTerm<'f> for Term<'f> {
    fn into_term(self, _: Self) -> Self {
        self
    }
}

impl<'f> IntoTerm<'f> for f64 {
    #[inline(never)]
    fn into_term(self, beside: Term<'f>) -> Term<'f> {
        Term::new(beside.steps, FormulaStep::Constant(self.into()))
    }
}

impl<'f> Term<'f> {
    #[inline(never)]
    fn new(steps: &'f RefCell<Vec<FormulaStep>>, step: FormulaStep) -> Self {
        let mut written = steps.borrow_mut();
        written.push(step);
        Self { steps, at: written.len() - 1 }
    }

    /// Out of line, since this crate is compiled for speed and formulas are many.
    #[inline(never)]
    fn apply(self, op: Op, second: usize, third: usize) -> Self {
        Self::new(self.steps, FormulaStep::Apply(op, [self.at, second, third]))
    }

    pub fn unary(self, op: Op) -> Self {
        self.apply(op, 0, 0)
    }

    #[inline(never)]
    pub fn binary(self, op: Op, other: impl IntoTerm<'f>) -> Self {
        self.apply(op, other.into_term(self).at, 0)
    }

    /// `then` where this term is true, and elsewhere `otherwise`.
    pub fn select(self, then: impl IntoTerm<'f>, otherwise: impl IntoTerm<'f>) -> Self {
        self.apply(Op::Select, then.into_term(self).at, otherwise.into_term(self).at)
    }

    pub fn and(self, other: Self) -> Self {
        self.binary(Op::LogicalAnd, other)
    }

    pub fn or(self, other: Self) -> Self {
        self.binary(Op::LogicalOr, other)
    }

    pub fn square(self) -> Self {
        self.unary(Op::Square)
    }

    pub fn real(self) -> Self {
        Self::new(self.steps, FormulaStep::Real(self.at))
    }

    pub fn imag(self) -> Self {
        Self::new(self.steps, FormulaStep::Imaginary(self.at))
    }

    /// The product with an imaginary number.
    pub fn times_i(self, factor: f64) -> Self {
        self * Self::new(self.steps, FormulaStep::Constant(Scalar::Complex(0.0, factor)))
    }

    /// 1 in place of 0, where a derivative is taken to vanish.
    pub fn nonzero(self) -> Self {
        self.is_zero().select(1.0, self)
    }

    /// This slope, which is only a convention where `is_kink`. There its own derivative by `x` is
    /// NaN, since any number would be wrong for some smooth function that is built on the kink.
    pub fn kinked(self, is_kink: Self, x: Self) -> Self {
        Self::new(self.steps, FormulaStep::Kinked([self.at, is_kink.at, x.at]))
    }

    pub fn is_zero(self) -> Self {
        self.binary(Op::Equal, 0.0)
    }

    pub fn sqrt(self) -> Self {
        self.unary(Op::Sqrt)
    }

    /// Whether the two are equal, or both NaN.
    pub fn is_same_as(self, other: Self) -> Self {
        let is_nan = |term: Self| term.binary(Op::NotEqual, term);
        self.binary(Op::Equal, other).or(is_nan(self).and(is_nan(other)))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident),*) => {$(
        impl<'f, Other: IntoTerm<'f>> $trait<Other> for Term<'f> {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                self.binary(Op::$op, other)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);

impl<'f> Sub<Term<'f>> for f64 {
    type Output = Term<'f>;

    fn sub(self, term: Term<'f>) -> Term<'f> {
        self.into_term(term) - term
    }
}

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Op::Negative)
    }
}
