//! Logic on booleans and on bits. A shift reads its count as unsigned, so a negative one shifts
//! every bit out.

use super::*;

/// `logical_and(x1, x2)`
///
/// Whether both values are nonzero.
pub const LOGICAL_AND: Row = Row {
    name: "logical_and",
    arity: 2,
    dtypes: BOOL,
    typing: Typing::Logical,
    integers: Integers::UNBOUNDED,
    cost: 1,
    cpu: loops! { Bool as same(Op::BitwiseAnd) },
    simd: Simd::Bits(&[A, B, vector!(v128_and)]),
    wgsl: |_, _| Expression("(#0 & #1)"),
    derivatives: &[Zero, Zero],
};

/// `logical_or(x1, x2)`
///
/// Whether at least one value is nonzero.
pub const LOGICAL_OR: Row = Row {
    name: "logical_or",
    arity: 2,
    dtypes: BOOL,
    typing: Typing::Logical,
    integers: Integers::UNBOUNDED,
    cost: 1,
    cpu: loops! { Bool as same(Op::BitwiseOr) },
    simd: Simd::Bits(&[A, B, vector!(v128_or)]),
    wgsl: |_, _| Expression("(#0 | #1)"),
    derivatives: &[Zero, Zero],
};

/// `logical_xor(x1, x2)`
///
/// Whether exactly one value is nonzero.
pub const LOGICAL_XOR: Row = Row {
    name: "logical_xor",
    arity: 2,
    dtypes: BOOL,
    typing: Typing::Logical,
    integers: Integers::UNBOUNDED,
    cost: 1,
    cpu: loops! { Bool as same(Op::BitwiseXor) },
    simd: Simd::Bits(&[A, B, vector!(v128_xor)]),
    wgsl: |_, _| Expression("(#0 ^ #1)"),
    derivatives: &[Zero, Zero],
};

/// `logical_not(x)`
///
/// Whether the value is zero.
pub const LOGICAL_NOT: Row = Row {
    name: "logical_not",
    arity: 1,
    dtypes: BOOL,
    typing: Typing::Logical,
    integers: Integers::UNBOUNDED,
    cost: 1,
    cpu: loops! { Bool => unary!(|x: u8| x ^ 1) },
    simd: Simd::Bits(&[A, vector!(v128_not)]),
    wgsl: |_, _| Expression("(#0 ^ 1u)"),
    derivatives: &[Zero],
};

/// `bitwise_and(x1, x2)`
///
/// The bits that are set in both values.
pub const BITWISE_AND: Row = Row {
    name: "bitwise_and",
    arity: 2,
    dtypes: EXACT,
    typing: Typing::Common,
    integers: Integers::bounded(interval::bitwise_and),
    cost: 1,
    cpu: loops! { EXACT => binary!(|a: u8, b: u8| a & b) },
    simd: Simd::Bits(&[A, B, vector!(v128_and)]),
    wgsl: |_, _| Expression("(#0 & #1)"),
    derivatives: &[Zero, Zero],
};

/// `bitwise_or(x1, x2)`
///
/// The bits that are set in either value.
pub const BITWISE_OR: Row = Row {
    name: "bitwise_or",
    arity: 2,
    dtypes: EXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 1,
    cpu: loops! { EXACT => binary!(|a: u8, b: u8| a | b) },
    simd: Simd::Bits(&[A, B, vector!(v128_or)]),
    wgsl: |_, _| Expression("(#0 | #1)"),
    derivatives: &[Zero, Zero],
};

/// `bitwise_xor(x1, x2)`
///
/// The bits that are set in exactly one value.
pub const BITWISE_XOR: Row = Row {
    name: "bitwise_xor",
    arity: 2,
    dtypes: EXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 1,
    cpu: loops! { EXACT => binary!(|a: u8, b: u8| a ^ b) },
    simd: Simd::Bits(&[A, B, vector!(v128_xor)]),
    wgsl: |_, _| Expression("(#0 ^ #1)"),
    derivatives: &[Zero, Zero],
};

/// `invert(x)`
///
/// Every bit flipped; for booleans, their logical not.
#[doc(alias = "bitwise_invert")]
#[doc(alias = "bitwise_not")]
pub const INVERT: Row = Row {
    name: "invert",
    arity: 1,
    dtypes: EXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 1,
    cpu: loops! {
        Bool as same(Op::LogicalNot),
        INTEGERS => unary!(|x: u8| !x),
    },
    simd: Simd::Bits(&[A, vector!(v128_not)]),
    wgsl: |_, dtype| Expression(if dtype == Bool { "(#0 ^ 1u)" } else { "(~#0)" }),
    derivatives: &[Zero],
};

/// `left_shift(x1, x2)`
///
/// `x1` moved `x2` bits to the left, which is 0 once `x2` reaches the dtype's width.
#[doc(alias = "bitwise_left_shift")]
pub const LEFT_SHIFT: Row = Row {
    name: "left_shift",
    arity: 2,
    dtypes: INTEGERS,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Int32 => binary!(u32::unbounded_shl),
        Uint32 => binary!(u32::unbounded_shl),
        Int64 => binary!(|a: u64, n| a.unbounded_shl(count(n))),
        Uint64 => binary!(|a: u64, n| a.unbounded_shl(count(n))),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Zero, Zero],
};

/// `right_shift(x1, x2)`
///
/// `x1` moved `x2` bits to the right, keeping its sign.
#[doc(alias = "bitwise_right_shift")]
pub const RIGHT_SHIFT: Row = Row {
    name: "right_shift",
    arity: 2,
    dtypes: INTEGERS,
    typing: Typing::Common,
    integers: Integers::bounded(interval::right_shift),
    cost: 8,
    cpu: loops! {
        Int32 => binary!(i32::unbounded_shr),
        Uint32 => binary!(u32::unbounded_shr),
        Int64 => binary!(|a: i64, n| a.unbounded_shr(count(n))),
        Uint64 => binary!(|a: u64, n| a.unbounded_shr(count(n))),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Zero, Zero],
};

fn count(shift: u64) -> u32 {
    shift.min(64) as u32
}
