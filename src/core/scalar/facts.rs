//! Each operation's name, its arity and the dtypes that it has loops for.

use super::Op;
use crate::dtype::DType;

/// Sets of dtypes, with one bit for each in the order of `DType::ALL`.
const BOOL: u16 = 1;
const INTEGER: u16 = 0xff << DType::Int8 as u16;
const FLOAT: u16 = 0b111 << DType::Float16 as u16;
const SINGLE_DOUBLE: u16 = 0b11 << DType::Float32 as u16;
const COMPLEX: u16 = 0b11 << DType::Complex64 as u16;
const INEXACT: u16 = FLOAT | COMPLEX;
const NUMBER: u16 = INTEGER | INEXACT;
const REAL: u16 = BOOL | INTEGER | FLOAT;
const ANY: u16 = BOOL | NUMBER;

const COUNT: usize = 83;

const FACTS: [(Op, &str, u8, u16); COUNT] = [
    (Op::Add, "add", 2, ANY),
    (Op::Subtract, "subtract", 2, NUMBER),
    (Op::Multiply, "multiply", 2, ANY),
    (Op::Divide, "divide", 2, INEXACT),
    (Op::Negative, "negative", 1, NUMBER),
    (Op::Equal, "equal", 2, ANY),
    (Op::NotEqual, "not_equal", 2, ANY),
    (Op::Less, "less", 2, ANY),
    (Op::LessEqual, "less_equal", 2, ANY),
    (Op::Greater, "greater", 2, ANY),
    (Op::GreaterEqual, "greater_equal", 2, ANY),
    (Op::Abs, "abs", 1, ANY),
    (Op::Sign, "sign", 1, NUMBER),
    (Op::Positive, "positive", 1, NUMBER),
    (Op::Reciprocal, "reciprocal", 1, NUMBER),
    (Op::Square, "square", 1, NUMBER),
    (Op::Sqrt, "sqrt", 1, INEXACT),
    (Op::Cbrt, "cbrt", 1, FLOAT),
    (Op::Power, "power", 2, NUMBER),
    (Op::FloorDivide, "floor_divide", 2, INTEGER | FLOAT),
    (Op::Remainder, "remainder", 2, INTEGER | FLOAT),
    (Op::Fmod, "fmod", 2, INTEGER | FLOAT),
    (Op::Maximum, "maximum", 2, ANY),
    (Op::Minimum, "minimum", 2, ANY),
    (Op::Fmax, "fmax", 2, ANY),
    (Op::Fmin, "fmin", 2, ANY),
    (Op::Exp, "exp", 1, INEXACT),
    (Op::Exp2, "exp2", 1, INEXACT),
    (Op::Expm1, "expm1", 1, INEXACT),
    (Op::Log, "log", 1, INEXACT),
    (Op::Log2, "log2", 1, INEXACT),
    (Op::Log10, "log10", 1, INEXACT),
    (Op::Log1p, "log1p", 1, INEXACT),
    (Op::Logaddexp, "logaddexp", 2, FLOAT),
    (Op::Hypot, "hypot", 2, FLOAT),
    (Op::Copysign, "copysign", 2, FLOAT),
    (Op::Nextafter, "nextafter", 2, FLOAT),
    (Op::Signbit, "signbit", 1, FLOAT),
    (Op::Sin, "sin", 1, INEXACT),
    (Op::Cos, "cos", 1, INEXACT),
    (Op::Tan, "tan", 1, INEXACT),
    (Op::Arcsin, "arcsin", 1, INEXACT),
    (Op::Arccos, "arccos", 1, INEXACT),
    (Op::Arctan, "arctan", 1, INEXACT),
    (Op::Arctan2, "arctan2", 2, FLOAT),
    (Op::Sinh, "sinh", 1, INEXACT),
    (Op::Cosh, "cosh", 1, INEXACT),
    (Op::Tanh, "tanh", 1, INEXACT),
    (Op::Arcsinh, "arcsinh", 1, INEXACT),
    (Op::Arccosh, "arccosh", 1, INEXACT),
    (Op::Arctanh, "arctanh", 1, INEXACT),
    (Op::Deg2rad, "deg2rad", 1, FLOAT),
    (Op::Rad2deg, "rad2deg", 1, FLOAT),
    (Op::Floor, "floor", 1, REAL),
    (Op::Ceil, "ceil", 1, REAL),
    (Op::Trunc, "trunc", 1, REAL),
    (Op::Rint, "rint", 1, INEXACT),
    (Op::Conj, "conj", 1, NUMBER),
    (Op::Isnan, "isnan", 1, ANY),
    (Op::Isinf, "isinf", 1, ANY),
    (Op::Isfinite, "isfinite", 1, ANY),
    (Op::LogicalAnd, "logical_and", 2, BOOL),
    (Op::LogicalOr, "logical_or", 2, BOOL),
    (Op::LogicalXor, "logical_xor", 2, BOOL),
    (Op::LogicalNot, "logical_not", 1, BOOL),
    (Op::BitwiseAnd, "bitwise_and", 2, BOOL | INTEGER),
    (Op::BitwiseOr, "bitwise_or", 2, BOOL | INTEGER),
    (Op::BitwiseXor, "bitwise_xor", 2, BOOL | INTEGER),
    (Op::Invert, "invert", 1, BOOL | INTEGER),
    (Op::LeftShift, "left_shift", 2, INTEGER),
    (Op::RightShift, "right_shift", 2, INTEGER),
    (Op::Gamma, "gamma", 1, SINGLE_DOUBLE | COMPLEX),
    (Op::Gammaln, "gammaln", 1, SINGLE_DOUBLE),
    (Op::Digamma, "digamma", 1, SINGLE_DOUBLE | COMPLEX),
    (Op::Erf, "erf", 1, SINGLE_DOUBLE | COMPLEX),
    (Op::Erfc, "erfc", 1, SINGLE_DOUBLE | COMPLEX),
    (Op::Expit, "expit", 1, SINGLE_DOUBLE),
    (Op::Xlogy, "xlogy", 2, SINGLE_DOUBLE | COMPLEX),
    (Op::Entr, "entr", 1, SINGLE_DOUBLE),
    (Op::Select, "where", 3, ANY),
    (Op::Complex, "complex", 2, SINGLE_DOUBLE),
    (Op::Imag, "imag", 1, COMPLEX),
    (Op::SortsBefore, "sorts_before", 2, ANY),
];

impl Op {
    pub const ALL: [Self; COUNT] = {
        let mut all = [Self::Add; COUNT];
        let mut index = 0;
        while index < COUNT {
            all[index] = FACTS[index].0;
            assert!(all[index] as usize == index, "FACTS must follow the order of Op");
            index += 1;
        }
        all
    };

    /// The name that NumPy or SciPy gives it.
    pub fn name(self) -> &'static str {
        FACTS[self as usize].1
    }

    pub fn arity(self) -> usize {
        FACTS[self as usize].2.into()
    }

    /// Whether there is a loop whose value operands have this dtype.
    pub fn has_loop(self, dtype: DType) -> bool {
        FACTS[self as usize].3 >> dtype as u16 & 1 == 1
    }

    /// True for the six operators from `==` to `>=`.
    pub fn is_comparison(self) -> bool {
        use Op::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }

    /// Whether the result is a boolean whatever the operands are.
    pub fn is_predicate(self) -> bool {
        use Op::*;
        self.is_comparison()
            || self.is_logical()
            || matches!(self, Signbit | Isnan | Isinf | Isfinite | SortsBefore)
    }

    /// Whether the true result for integers may lie outside their dtype. Shifts do not count,
    /// since dropping bits is their purpose.
    pub fn can_overflow(self) -> bool {
        use Op::*;
        matches!(self, Add | Subtract | Multiply | Negative | Abs | Square | Power | FloorDivide)
    }

    /// Whether a second operand of 0 gives 0 for integers, and no finite number for floats.
    pub fn divides(self) -> bool {
        matches!(self, Self::FloorDivide | Self::Remainder | Self::Fmod)
    }

    pub(super) fn is_extremum(self) -> bool {
        use Op::*;
        matches!(self, Maximum | Minimum | Fmax | Fmin)
    }

    pub(super) fn is_logical(self) -> bool {
        use Op::*;
        matches!(self, LogicalAnd | LogicalOr | LogicalXor | LogicalNot)
    }
}
