//! Makes JavaScript's values.

use super::guard::caught;
use super::{typed, wrapper};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::value::{Form, Value};
use js_sys::Object;
use serde::Serialize;
use wasm_bindgen::prelude::*;

const MAX_SAFE_INTEGER: i128 = (1 << 53) - 1;

#[derive(Serialize)]
struct Complex {
    re: f64,
    im: f64,
}

#[derive(Serialize)]
struct Record<'a> {
    #[serde(with = "serde_wasm_bindgen::preserve")]
    data: JsValue,
    shape: &'a [usize],
    dtype: &'static str,
}

pub fn encode(value: Value) -> Result<JsValue> {
    Ok(match value {
        Value::Undefined => JsValue::UNDEFINED,
        Value::Null => JsValue::NULL,
        Value::Bool(truth) => truth.into(),
        Value::Number(number) | Value::Float(number) => number.into(),
        Value::BigInt(integer) => integer.into(),
        Value::Complex(re, im) => serialize(&Complex { re, im }),
        Value::Size(size) => wrapper::wrap_size(size)?,
        Value::Text(text) => text.into(),
        Value::List(items) => {
            items.into_iter().map(encode).collect::<Result<js_sys::Array>>()?.into()
        }
        Value::Object(entries) => {
            let pairs = js_sys::Array::new();
            for (name, value) in entries {
                pairs.push(&js_sys::Array::of2(&name.into(), &encode(value)?));
            }
            Object::from_entries(&pairs).map_err(caught)?.into()
        }
        Value::Array(array) | Value::Typed(array, _) => wrapper::wrap(array)?,
        Value::Read(values, Form::TypedArray) => typed::copy_out(values.bytes(), values.dtype)?,
        Value::Read(values, Form::Bytes) => typed::copy_out(values.bytes(), DType::Uint8)?,
        Value::Read(values, Form::Nested) => nested(values.shape(), &mut values.scalars()),
        Value::Read(values, Form::Record) => {
            let data = typed::copy_out(values.bytes(), values.dtype)?;
            serialize(&Record { data, shape: values.shape(), dtype: values.dtype.name() })
        }
    })
}

pub fn serialize(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value)
        .unwrap_or_else(|_| unreachable!("the crate's own structs hold only plain values"))
}

fn nested(shape: &[usize], scalars: &mut dyn Iterator<Item = Scalar>) -> JsValue {
    if let Some((&length, inner)) = shape.split_first() {
        return (0..length).map(|_| nested(inner, scalars)).collect::<js_sys::Array>().into();
    }
    match scalars.next() {
        Some(Scalar::Bool(truth)) => truth.into(),
        Some(Scalar::Int(integer)) if integer.abs() > MAX_SAFE_INTEGER => integer.into(),
        Some(Scalar::Complex(re, im)) => serialize(&Complex { re, im }),
        Some(real) => real.real().into(),
        None => JsValue::UNDEFINED,
    }
}
