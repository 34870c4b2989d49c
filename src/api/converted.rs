//! The arguments of a call, converted to the types of the function's parameters.
//!
//! One loop converts the arguments of every function. So the code that the build script writes for
//! each only picks them up, with no errors to check and nothing to drop, and adds little to the
//! download.

use crate::array::{Array, Operand};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::layout::Dim;
use crate::runtime::Device;
use crate::value::{Axes, Data, FromValue, Indices, Integers, Shape, Target, Value};
use futures_util::future::LocalBoxFuture;
use std::mem::replace;

/// One for each parameter, and then empty ones.
pub(super) type Converted = [Argument; super::table::MOST_PARAMETERS];

/// Defines a variant for each type that a parameter has, with a method to move its value out and one
/// to borrow it.
macro_rules! parameter_types {
    ($($variant:ident, $take:ident, $lend:ident: $type:ty;)*) => {
        #[derive(Clone, Copy)]
        pub(super) enum ParameterType {
            $($variant),*
        }

        pub(super) enum Argument {
            Empty,
            $($variant($type)),*
        }

        impl ParameterType {
            pub(super) fn convert(self, value: Value) -> Result<Argument> {
                match self {
                    $(Self::$variant => FromValue::from_value(value).map(Argument::$variant)),*
                }
            }
        }

        // Most types are only ever taken, or only lent.
        #[allow(dead_code)]
        impl Argument {$(
            #[inline(never)]
            pub(super) fn $take(&mut self) -> $type {
                match replace(self, Self::Empty) {
                    Self::$variant(value) => value,
                    _ => mismatch(),
                }
            }

            #[inline(never)]
            pub(super) fn $lend(&self) -> &$type {
                match self {
                    Self::$variant(value) => value,
                    _ => mismatch(),
                }
            }
        )*}
    };
}

include!(concat!(env!("OUT_DIR"), "/parameter_types.rs"));

#[inline(never)]
fn mismatch() -> ! {
    unreachable!("an argument has its parameter's type")
}

#[inline(never)]
pub(super) fn to_value(result: Result<impl Into<Value>>) -> Result<Value> {
    result.map(Into::into)
}

#[inline(never)]
pub(super) fn to_pending<'a, T: Into<Value> + 'a>(
    work: LocalBoxFuture<'a, Result<T>>,
) -> LocalBoxFuture<'a, Result<Value>> {
    Box::pin(async { to_value(work.await) })
}
