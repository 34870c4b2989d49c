//! Makes JavaScript's values.

use super::{typed, wrapper};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::value::{Form, Value};
use js_sys::{Object, Reflect};
use wasm_bindgen::prelude::*;

const MAX_SAFE_INTEGER: i128 = (1 << 53) - 1;

pub fn encode(value: Value) -> Result<JsValue> {
    Ok(match value {
        Value::Undefined => JsValue::UNDEFINED,
        Value::Null => JsValue::NULL,
        Value::Bool(truth) => truth.into(),
        Value::Number(number) => number.into(),
        Value::BigInt(integer) => integer.into(),
        Value::Complex(re, im) => object([("re", re.into()), ("im", im.into())]),
        Value::Size(size) => wrapper::wrap_size(size)?,
        Value::Text(text) => text.into(),
        Value::List(items) => {
            items.into_iter().map(encode).collect::<Result<js_sys::Array>>()?.into()
        }
        Value::Object(entries) => {
            let object = Object::new();
            for (name, value) in entries {
                set(&object, &name, &encode(value)?);
            }
            object.into()
        }
        Value::Array(array) | Value::Typed(array, _) => wrapper::wrap(array)?,
        Value::Read(values, Form::TypedArray) => typed::copy_out(values.bytes(), values.dtype)?,
        Value::Read(values, Form::Bytes) => typed::copy_out(values.bytes(), DType::Uint8)?,
        Value::Read(values, Form::Nested) => nested(values.shape(), &mut values.scalars()),
        Value::Read(values, Form::Record) => {
            let shape: js_sys::Array =
                values.shape().iter().map(|&length| JsValue::from(length)).collect();
            let data = typed::copy_out(values.bytes(), values.dtype)?;
            object([("data", data), ("shape", shape.into()), ("dtype", values.dtype.name().into())])
        }
    })
}

fn set(object: &Object, name: &str, value: &JsValue) {
    // A new plain object refuses nothing.
    let _ = Reflect::set(object, &name.into(), value);
}

pub fn object<const N: usize>(entries: [(&str, JsValue); N]) -> JsValue {
    let object = Object::new();
    entries.iter().for_each(|(name, value)| set(&object, name, value));
    object.into()
}

fn nested(shape: &[usize], scalars: &mut dyn Iterator<Item = Scalar>) -> JsValue {
    if let Some((&length, inner)) = shape.split_first() {
        return (0..length).map(|_| nested(inner, scalars)).collect::<js_sys::Array>().into();
    }
    match scalars.next() {
        Some(Scalar::Bool(truth)) => truth.into(),
        Some(Scalar::Int(integer)) if integer.abs() > MAX_SAFE_INTEGER => integer.into(),
        Some(Scalar::Complex(re, im)) => object([("re", re.into()), ("im", im.into())]),
        Some(real) => real.real().into(),
        None => JsValue::UNDEFINED,
    }
}
