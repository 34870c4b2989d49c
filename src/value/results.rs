//! The types that functions return.

use super::{Form, Value};
use crate::array::Array;
use crate::dtype::DType;
use crate::layout::Dim;
use crate::runtime::{Device, HostArray};

/// A lone array where there is exactly one, and otherwise a list.
pub struct OneOrMany(pub Vec<Array>);
pub struct TypedArray(pub HostArray);
pub struct ResultRecord(pub HostArray);
pub struct Bytes(pub HostArray);
pub struct Nested(pub HostArray);
/// The value of a 0-d array.
pub struct Item(pub HostArray);

macro_rules! conversions {
    ($($type:ty: |$from:pat_param| $value:expr;)*) => {$(
        impl From<$type> for Value {
            fn from($from: $type) -> Self {
                $value
            }
        }
    )*};
}

conversions! {
    (): |()| Self::Undefined;
    bool: |value| Self::Bool(value);
    i64: |value| Self::Number(value as f64);
    f64: |value| Self::Number(value);
    Dim: |length| length.known().map_or(Self::Size(length), Self::from);
    String: |text| Self::Text(text);
    &str: |text| Self::Text(text.into());
    DType: |dtype| dtype.name().into();
    Device: |device| device.name().into();
    Array: |array| Self::Array(array);
    TypedArray: |TypedArray(values)| Self::Read(values, Form::TypedArray);
    ResultRecord: |ResultRecord(values)| Self::Read(values, Form::Record);
    Bytes: |Bytes(values)| Self::Read(values, Form::Bytes);
    Nested: |Nested(values)| Self::Read(values, Form::Nested);
    Item: |Item(value)| Self::Read(value, Form::Nested);
    OneOrMany: |OneOrMany(mut arrays)| match arrays.len() {
        1 => arrays.remove(0).into(),
        _ => arrays.into(),
    };
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}
