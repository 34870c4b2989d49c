//! JavaScript's values as Rust sees them, and their conversion to the parameters of functions.

mod arguments;
mod nested;
mod results;

pub use arguments::{
    Axes, Data, FromValue, Indices, Integers, Shape, Target, chosen, unknown_choice,
};
pub use results::{Bytes, Item, Nested, OneOrMany, ResultRecord, TypedArray};

use crate::array::Array;
use crate::dtype::Scalar;
use crate::error::Result;
use crate::layout::Dim;
use crate::runtime::HostArray;
use std::fmt;

#[derive(Clone, Default)]
// With a tag of one byte, each move copies the bytes after it piece by piece.
#[repr(u32)]
pub enum Value {
    #[default]
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    BigInt(i128),
    /// `{ float }`, in which `evaluate` passes a float of Python's that has a whole value.
    Float(f64),
    Complex(f64, f64),
    /// A `Size`.
    Size(Dim),
    Text(String),
    List(Vec<Value>),
    /// The entries of a plain object.
    Object(Vec<(String, Value)>),
    Array(Array),
    /// A copy of the caller's own memory.
    Typed(Array, Origin),
    /// Values on their way out.
    Read(HostArray, Form),
}

#[derive(Clone, Copy)]
pub enum Origin {
    TypedArray,
    /// `{ data, shape }`.
    Record,
}

#[derive(Clone, Copy)]
pub enum Form {
    TypedArray,
    Bytes,
    /// `{ data, shape, dtype }`.
    Record,
    /// Nested lists of scalars.
    Nested,
}

impl Value {
    /// Whether the value is, or holds, a lazy array or a symbolic size.
    pub fn is_lazy(&self) -> bool {
        match self {
            Self::Array(array) => array.is_lazy(),
            Self::Size(size) => size.is_symbolic(),
            Self::List(items) => items.iter().any(Self::is_lazy),
            _ => false,
        }
    }

    /// Replaces each `NDArray` in the value.
    pub fn replace_arrays(&mut self, replace: &dyn Fn(&Array) -> Result<Array>) -> Result<()> {
        match self {
            Self::Array(array) => *array = replace(array)?,
            Self::List(items) => {
                items.iter_mut().try_for_each(|item| item.replace_arrays(replace))?
            }
            Self::Object(entries) => {
                entries.iter_mut().try_for_each(|(_, item)| item.replace_arrays(replace))?
            }
            _ => {}
        }
        Ok(())
    }

    /// The value as a bare scalar.
    pub fn scalar(&self) -> Option<Scalar> {
        Some(match *self {
            Self::Bool(value) => Scalar::Bool(value),
            Self::Number(value) => Scalar::from_number(value),
            Self::BigInt(value) => Scalar::Int(value),
            Self::Float(value) => Scalar::Float(value),
            Self::Size(size) => Scalar::from_number(size.known().ok()? as f64),
            Self::Complex(re, im) => Scalar::Complex(re, im),
            _ => return None,
        })
    }
}

/// Describes a value for an error message.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Undefined => f.write_str("undefined"),
            Self::Null => f.write_str("null"),
            Self::Text(text) => write!(f, "'{text:.60}'"),
            Self::Size(size) => write!(f, "the size {size}"),
            Self::List(items) => write!(f, "a list of {}", items.len()),
            Self::Array(array) | Self::Typed(array, _) => {
                write!(
                    f,
                    "an array of {} with shape {}",
                    array.dtype(),
                    crate::layout::Tuple(array.shape())
                )
            }
            other => match other.scalar() {
                Some(scalar) => scalar.fmt(f),
                None => f.write_str("an object"),
            },
        }
    }
}
