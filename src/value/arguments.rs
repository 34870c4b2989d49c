//! The types that parameters have. Each has a TypeScript type of the same name.

use super::Value;
use crate::array::{Array, Operand, to_arrays};
use crate::dtype::{DType, Scalar};
use crate::error::{Error, Result, TryVec};
use crate::layout::{Dim, check_rank, normalize_axes};
use crate::runtime::Device;
use crate::{ensure, error};

pub trait FromValue: Sized {
    fn from_value(value: Value) -> Result<Self>;

    /// Converts the entries of a list.
    fn from_values(values: Vec<Value>) -> Result<Vec<Self>> {
        values.into_iter().map(Self::from_value).try_vec()
    }
}

impl Value {
    /// The error for a value that is not what a parameter takes.
    pub fn expected(&self, wanted: &str) -> Error {
        error!(Type, "expected {wanted}, but got {self}")
    }

    /// A bare scalar, or the value of a 0-d array on the host.
    fn scalar_now(&self) -> Result<Option<Scalar>> {
        match self {
            Self::Array(array) | Self::Typed(array, _) if array.rank() == 0 => {
                Ok(array.read_now()?.scalars().next())
            }
            _ => Ok(self.scalar()),
        }
    }
}

impl FromValue for Value {
    fn from_value(value: Value) -> Result<Self> {
        Ok(value)
    }
}

/// `None` for null and for undefined.
impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::Null | Value::Undefined => Ok(None),
            value => T::from_value(value).map(Some),
        }
    }
}

/// The entries of a list, or the subarrays along an array's first axis.
impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(value: Value) -> Result<Self> {
        T::from_values(entries(value)?)
    }
}

/// Each subarray is an object of its own, so there is a limit to how many are made.
pub(super) fn check_subarrays(count: i64) -> Result<()> {
    const MOST: i64 = 1 << 20;
    ensure!(count <= MOST, Memory, "{count} subarrays exceed the limit of {MOST}");
    Ok(())
}

fn entries(value: Value) -> Result<Vec<Value>> {
    match value {
        Value::List(items) => check_subarrays(items.len() as i64).map(|()| items),
        Value::Array(array) | Value::Typed(array, _) if array.rank() > 0 => {
            let count = array.dim(0).known()?;
            check_subarrays(count)?;
            (0..count).map(|row| array.pick(0, row).map(Value::Array)).try_vec()
        }
        other => Err(other.expected("a list")),
    }
}

impl FromValue for Array {
    fn from_value(value: Value) -> Result<Self> {
        value.to_array(None)
    }

    fn from_values(values: Vec<Value>) -> Result<Vec<Self>> {
        to_arrays(&Operand::from_values(values)?)
    }
}

impl FromValue for Operand {
    fn from_value(value: Value) -> Result<Self> {
        match (value.scalar(), value) {
            (Some(scalar), _) => Ok(Self::Scalar(scalar)),
            (None, Value::Size(size)) => Ok(Self::WholeSize(size)),
            (None, value) => value.to_array(None).map(Self::Array),
        }
    }
}

impl FromValue for Scalar {
    fn from_value(value: Value) -> Result<Self> {
        value.scalar_now()?.ok_or_else(|| value.expected("a number"))
    }
}

impl FromValue for i64 {
    fn from_value(value: Value) -> Result<Self> {
        let integer = value.scalar_now()?.and_then(Scalar::integer);
        let integer = integer.ok_or_else(|| value.expected("an integer"))?;
        integer.try_into().map_err(|_| error!(Value, "{integer} does not fit 64 bits"))
    }
}

impl FromValue for Dim {
    fn from_value(value: Value) -> Result<Self> {
        if let Value::Size(size) = value {
            Ok(size)
        } else {
            i64::from_value(value).map(Self::from)
        }
    }
}

impl FromValue for f64 {
    fn from_value(value: Value) -> Result<Self> {
        match value.scalar_now()? {
            None | Some(Scalar::Complex(..)) => Err(value.expected("a real number")),
            Some(scalar) => Ok(scalar.real()),
        }
    }
}

impl FromValue for bool {
    fn from_value(value: Value) -> Result<Self> {
        let integer = value.scalar_now()?.and_then(Scalar::integer);
        integer.map(|integer| integer != 0).ok_or_else(|| value.expected("true or false"))
    }
}

impl FromValue for String {
    fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::Text(text) => Ok(text),
            other => Err(other.expected("a string")),
        }
    }
}

impl FromValue for DType {
    fn from_value(value: Value) -> Result<Self> {
        Self::from_name(&String::from_value(value)?)
    }
}

impl FromValue for Device {
    fn from_value(value: Value) -> Result<Self> {
        Self::from_name(&String::from_value(value)?)
    }
}

/// Values that are converted once their dtype is known, so that scalars are checked against it.
pub struct Data(pub Value);

impl Data {
    pub fn to_array(&self, dtype: DType) -> Result<Array> {
        self.0.to_array(Some(dtype))
    }
}

impl FromValue for Data {
    fn from_value(value: Value) -> Result<Self> {
        Ok(Self(value))
    }
}

/// An array in which a list of whole numbers counts as int64. Its dtype is not checked yet.
pub struct Indices(pub Array);

impl Indices {
    /// The array, provided that it holds integers or booleans.
    pub fn integers(&self) -> Result<&Array> {
        let dtype = self.0.dtype();
        ensure!(!dtype.is_inexact(), Type, "indices must be integers, not {dtype}");
        Ok(&self.0)
    }

    /// As `integers`, for the functions in which NumPy also refuses uint64.
    pub fn within_int64(&self) -> Result<&Array> {
        ensure!(
            self.0.dtype() != DType::Uint64,
            Type,
            "uint64 indices do not cast safely to int64"
        );
        self.integers()
    }
}

impl FromValue for Indices {
    fn from_value(value: Value) -> Result<Self> {
        value.to_indices().map(Self)
    }
}

/// An array that the function writes to.
pub struct Target(pub Array);

impl FromValue for Target {
    fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::Array(array) | Value::Typed(array, _) => {
                array.check_writable().map(|()| Self(array))
            }
            other => Err(other.expected("an NDArray or a typed array to write to")),
        }
    }
}

/// One integer or a list of them, read on the host.
pub struct Integers(pub Vec<i64>);

fn one_or_more<T: FromValue>(value: Value) -> Result<Vec<T>> {
    match &value {
        Value::Array(array) | Value::Typed(array, _) if array.rank() > 0 => Vec::from_value(value),
        Value::List(_) => Vec::from_value(value),
        _ => Ok(vec![T::from_value(value)?]),
    }
}

impl FromValue for Integers {
    fn from_value(value: Value) -> Result<Self> {
        one_or_more(value).map(Self)
    }
}

/// One length or a list of them. They may be negative.
pub struct Shape(pub Vec<Dim>);

impl FromValue for Shape {
    fn from_value(value: Value) -> Result<Self> {
        let shape = one_or_more(value)?;
        check_rank(shape.len())?;
        Ok(Self(shape))
    }
}

/// One axis, a list of them, or null for all.
pub struct Axes(pub Option<Vec<i64>>);

impl Axes {
    /// Distinct axes of an array with `rank` of them, in the order given.
    pub fn of(&self, rank: usize) -> Result<Vec<usize>> {
        match &self.0 {
            None => Ok((0..rank).collect()),
            Some(axes) => normalize_axes(axes, rank),
        }
    }

    /// As `of`, but a 0-d array accepts axis 0 or -1, as it does in NumPy's reductions.
    pub fn of_array(&self, array: &Array) -> Result<Vec<usize>> {
        match (array.rank(), self.0.as_deref()) {
            (0, Some([0 | -1])) => Ok(Vec::new()),
            (rank, _) => self.of(rank),
        }
    }
}

impl FromValue for Axes {
    fn from_value(value: Value) -> Result<Self> {
        Ok(Self(Option::<Integers>::from_value(value)?.map(|axes| axes.0)))
    }
}

#[cold]
pub fn unknown_choice(given: &str, choices: &[&str]) -> Error {
    error!(Value, "'{given:.60}' is not one of: {}", choices.join(", "))
}

/// The item whose name is the given string.
#[inline(never)]
pub fn chosen<T: Copy>(value: Value, names: &[&str], items: &[T]) -> Result<T> {
    #[inline(never)]
    fn position(value: Value, names: &[&str]) -> Result<usize> {
        let given = String::from_value(value)?;
        names.iter().position(|&name| name == given).ok_or_else(|| unknown_choice(&given, names))
    }
    Ok(items[position(value, names)?])
}

/// Defines an enum that users give as a string: `choices!(Side { Left = "left", Right = "right" })`.
#[macro_export]
macro_rules! choices {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant),+ }

        impl $name {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text),+ }
            }
        }

        impl $crate::value::FromValue for $name {
            fn from_value(value: $crate::value::Value) -> $crate::error::Result<Self> {
                $crate::value::chosen(value, &[$($text),+], &[$(Self::$variant),+])
            }
        }
    };
}
