//! All that is known of one scalar operation.

use super::derivative::Derivative;
use super::loops::selector::Selector;
use super::simd::Simd;
use super::wgsl::Wgsl;
use super::{Interval, Op};
use crate::dtype::DType;

/// No part has a default, so a row that lacks one does not compile.
pub struct Row {
    /// The name that NumPy or SciPy gives it.
    pub name: &'static str,
    pub arity: usize,
    /// The dtypes that it has loops for.
    pub dtypes: dtypes::DTypes,
    pub typing: Typing,
    pub integers: Integers,
    /// The work for one element, in additions, which decides whether fusion may repeat it.
    pub cost: usize,
    /// The CPU's loops. A dtype that has none borrows that of the next wider one.
    pub cpu: Selector,
    pub(super) simd: Simd,
    /// The GPU's code, given the dtypes of the first two operands.
    pub wgsl: fn(DType, DType) -> Wgsl,
    /// One for each operand.
    pub derivatives: &'static [Derivative],
}

pub mod dtypes {
    use crate::dtype::DType;

    /// A set of dtypes, with one bit for each in the order of `DType::ALL`.
    pub type DTypes = u16;

    pub const BOOL: DTypes = 1;
    pub const INTEGERS: DTypes = 0xff << DType::Int8 as u16;
    pub const UNSIGNED: DTypes = 0b0101_0101 << DType::Uint8 as u16;
    pub const FLOATS: DTypes = 0b111 << DType::Float16 as u16;
    pub const SINGLE_DOUBLE: DTypes = 0b11 << DType::Float32 as u16;
    pub const COMPLEXES: DTypes = 0b11 << DType::Complex64 as u16;
    pub const DOUBLES: DTypes = 1 << DType::Float64 as u16 | 1 << DType::Complex128 as u16;
    pub const EXACT: DTypes = BOOL | INTEGERS;
    pub const INEXACT: DTypes = FLOATS | COMPLEXES;
    pub const NUMBERS: DTypes = INTEGERS | INEXACT;
    pub const REALS: DTypes = EXACT | FLOATS;
    pub const ANY: DTypes = EXACT | INEXACT;

    /// A set of dtypes, or a single one.
    pub trait Includes {
        fn includes(self, dtype: DType) -> bool;
    }

    impl Includes for DTypes {
        fn includes(self, dtype: DType) -> bool {
            self >> dtype as u16 & 1 == 1
        }
    }

    impl Includes for DType {
        fn includes(self, dtype: DType) -> bool {
            self == dtype
        }
    }
}

/// How the operands choose the loop, and the loop the dtype of the result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Typing {
    /// The first loop that holds the operands, with a result of the same dtype. The others differ
    /// from this only as they say.
    Common,
    /// Booleans are refused, perhaps in favour of another operation.
    NotBool { instead: Option<Op> },
    /// Integers are divided in float64.
    TrueDivision,
    /// SciPy lists the double-precision loops first, so only an exact match reaches the others.
    DoubleFirst,
    /// The result is a boolean.
    Predicate,
    /// A predicate that compares uint64 with signed integers exactly.
    Comparison,
    /// A predicate of booleans, to which any operands are cast.
    Logical,
    /// The result has the dtype of the operand's real part.
    RealResult,
    /// The result is uint8.
    Count,
    /// The result is complex.
    ComplexResult,
    /// The first operand is a condition, and takes no part in promotion.
    Selection,
}

type BoundsRule = fn([Interval; 3]) -> Option<Interval>;

/// What range checks need to know of an operation on integers.
#[derive(Clone, Copy)]
pub struct Integers {
    bounds: BoundsRule,
    can_overflow: bool,
    divides: bool,
}

impl Integers {
    /// Nothing is known of the result, if there is a loop for integers at all.
    pub const UNBOUNDED: Self = Self::bounded(|_| None);

    pub const fn bounded(bounds: BoundsRule) -> Self {
        Self { bounds, can_overflow: false, divides: false }
    }

    /// See [`Op::can_overflow`]. The bounds must be exact where each operand is one value.
    pub const fn overflowing(self) -> Self {
        Self { can_overflow: true, ..self }
    }

    /// See [`Op::divides`].
    pub const fn dividing(self) -> Self {
        Self { divides: true, ..self }
    }
}

/// Another operation's code, which gives this one's values.
#[derive(Clone, Copy)]
pub struct Reuse {
    pub op: Op,
    /// It takes the two operands in the other order.
    pub is_swapped: bool,
    /// It gives the opposite truth value.
    pub is_negated: bool,
}

pub const fn same(op: Op) -> Reuse {
    Reuse { op, is_swapped: false, is_negated: false }
}

pub const fn swapped(op: Op) -> Reuse {
    Reuse { is_swapped: true, ..same(op) }
}

impl Reuse {
    pub const fn negated(self) -> Self {
        Self { is_negated: true, ..self }
    }
}

impl Op {
    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn arity(self) -> usize {
        self.row().arity
    }

    /// Whether there is a loop whose value operands have this dtype.
    pub fn has_loop(self, dtype: DType) -> bool {
        dtypes::Includes::includes(self.row().dtypes, dtype)
    }

    /// The work for one element, in additions.
    pub fn cost(self) -> usize {
        self.row().cost
    }

    /// True for the six operators from `==` to `>=`.
    pub fn is_comparison(self) -> bool {
        self.row().typing == Typing::Comparison
    }

    /// Whether the result is a boolean whatever the operands are.
    pub fn is_predicate(self) -> bool {
        matches!(self.row().typing, Typing::Predicate | Typing::Comparison | Typing::Logical)
    }

    /// Whether operands may be grouped and ordered freely, up to rounding, as trees of them need.
    pub fn is_associative(self) -> bool {
        use Op::*;
        matches!(self, Add | Multiply | Maximum | Minimum | Fmax | Fmin | Hypot | Logaddexp)
            || matches!(self, LogicalAnd | LogicalOr | LogicalXor)
            || matches!(self, BitwiseAnd | BitwiseOr | BitwiseXor | Gcd | Logaddexp2)
    }

    /// Whether the true result for integers may lie outside their dtype. Shifts do not count,
    /// since dropping bits is their purpose.
    pub fn can_overflow(self) -> bool {
        self.row().integers.can_overflow
    }

    /// Whether a second operand of 0 gives 0 for integers, and no finite number for floats.
    pub fn divides(self) -> bool {
        self.row().integers.divides
    }

    /// Bounds on the result for integer operands, before it wraps, if there is a rule for them.
    /// Entries past the arity are ignored.
    pub fn bounds(self, operands: [Interval; 3]) -> Option<Interval> {
        (self.row().integers.bounds)(operands)
    }
}
