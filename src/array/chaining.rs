//! The methods of an array, on a result that may hold one: `a.mul(b).add(c.unary(Op::Sqrt))?`.
//!
//! The first error passes along the chain. A `?` after each step would do the same, but each adds
//! to the download a way out that drops every live array. Later arguments are evaluated even after
//! an error, so a step that makes them safe to evaluate keeps its `?`.

use super::{Array, Operand};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{IndexMode, Triangle};
use crate::layout::Dim;
use crate::runtime::HostArray;
use crate::scalar::Op;

/// An operand, or the result of computing one.
pub trait IntoOperand {
    fn into_operand(self) -> Result<Operand>;
}

impl<T: Into<Operand>> IntoOperand for T {
    #[inline(never)]
    fn into_operand(self) -> Result<Operand> {
        Ok(self.into())
    }
}

impl<T: Into<Operand>> IntoOperand for Result<T> {
    #[inline(never)]
    fn into_operand(self) -> Result<Operand> {
        self.map(Into::into)
    }
}

macro_rules! chained {
    (
        $($shorthand:ident: $op:ident),*;
        $(fn $name:ident($($parameter:ident: $type:ty),*) -> $result:ty;)*
    ) => {
        /// `and` and `or` are missing, since `Result` has methods of its own by those names.
        pub trait Chained: Sized {
            $(fn $name(self, $($parameter: $type),*) -> Result<$result>;)*

            $(fn $shorthand(self, other: impl IntoOperand) -> Result<Array> {
                self.binary(Op::$op, other)
            })*
        }

        impl Chained for Result<Array> {$(
            #[inline(never)]
            fn $name(self, $($parameter: $type),*) -> Result<$result> {
                self?.$name($($parameter),*)
            }
        )*}
    };
}

chained! {
    add: Add, sub: Subtract, mul: Multiply, div: Divide, min: Minimum, max: Maximum,
    eq: Equal, ne: NotEqual, lt: Less, le: LessEqual, gt: Greater, ge: GreaterEqual;

    fn unary(op: Op) -> Array;
    fn binary(op: Op, other: impl IntoOperand) -> Array;
    fn cast(dtype: DType) -> Array;
    fn copy() -> Array;
    fn real() -> Array;
    fn conjugate() -> Array;
    fn reshape(shape: &[Dim]) -> Array;
    fn ravel() -> Array;
    fn broadcast_to(shape: &[Dim]) -> Array;
    fn insert_axes(at: usize, count: usize) -> Array;
    fn with_axes(axes: &[usize]) -> Array;
    fn with_rank(rank: usize) -> Array;
    fn move_axis(from: usize, to: usize) -> Array;
    fn transposed() -> Array;
    fn reversed(axis: usize) -> Array;
    fn slice(axis: usize, start: impl Into<Dim>, length: impl Into<Dim>) -> Array;
    fn pick(axis: usize, position: impl Into<Dim>) -> Array;
    fn gather(indices: &[Array], mode: IndexMode) -> Array;
    fn reduce(op: Op, axes: &[usize], dtype: DType) -> Array;
    fn count_nonzero() -> Array;
    fn matmul(other: impl IntoOperand) -> Array;
    fn sorted() -> Array;
    fn differentiated_as(surrogate: &dyn Fn() -> Result<Array>) -> Array;
    fn assign(values: &Array) -> ();
    fn read_now() -> HostArray;
    fn length_now() -> Dim;
    fn imag() -> Array;
    fn adjoint() -> Array;
    fn in_a_row() -> Array;
    fn per_matrix() -> Array;
    fn off_diagonal() -> Array;
    fn masked(triangle: Triangle) -> Array;
    fn accumulate(op: Op) -> Array;
}
