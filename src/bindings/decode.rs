//! Reads JavaScript's values.

use super::typed::{self, Bytes};
use super::wrapper;
use crate::api::Arguments;
use crate::array::Array;
use crate::dtype::{DType, Kind};
use crate::error::Result;
use crate::layout::MAX_RANK;
use crate::ops::reshaping::reshape;
use crate::value::{FromValue, Origin, Value};
use crate::{ensure, error, fail};
use js_sys::{Object, Reflect};
use wasm_bindgen::prelude::*;

/// Lists that share their entries can stand for far more values than they hold.
const MAX_ENTRIES: usize = 1 << 25;
/// What an array or an object counts for, as making too many would trap. A string counts by bytes.
const ENTRIES_PER_OBJECT: usize = 32;
/// Room for a list of the highest rank inside a list inside the options.
const MAX_DEPTH: usize = MAX_RANK + 3;

#[derive(Default)]
pub struct Decoder {
    entries: usize,
    /// Each `NDArray` that was an argument.
    objects: Vec<(Array, JsValue)>,
    /// Each copy that was made of the caller's memory.
    copies: Vec<(Array, Bytes)>,
}

/// The length of a list, and 0 for anything else.
pub fn length(list: &JsValue) -> usize {
    list.dyn_ref::<js_sys::Array>().map_or(0, |list| list.length() as usize)
}

impl Decoder {
    pub fn arguments(&mut self, values: &JsValue) -> Result<Vec<Value>> {
        let arguments = self.list(values, 0)?;
        super::eviction::make_room();
        Ok(arguments)
    }

    /// Forgets the arguments that the call does not write to.
    pub fn keep_targets(&mut self, arguments: &Arguments) {
        let target = arguments.target();
        self.objects.retain(|(array, _)| target.as_ref().is_some_and(|target| target.is(array)));
        self.copies.retain(|(array, _)| arguments.typed_targets().any(|target| target.is(array)));
    }

    pub fn target_object(&self, result: &Value) -> Option<JsValue> {
        let (target, object) = self.objects.first()?;
        matches!(result, Value::Array(array) if array.is(target)).then(|| object.clone())
    }

    pub fn write_back(&self) -> Result<()> {
        for (array, memory) in &self.copies {
            ensure!(
                array.is_on_host(),
                Device,
                "a typed array is written at once, but an operand is on the GPU"
            );
            let values = array.read_now()?;
            ensure!(
                memory.length() as usize == values.bytes().len(),
                Type,
                "the typed array was resized"
            );
            memory.copy_from(values.bytes());
        }
        Ok(())
    }

    fn count(&mut self, entries: usize) -> Result<()> {
        self.entries = self.entries.saturating_add(entries);
        ensure!(
            self.entries <= MAX_ENTRIES,
            Memory,
            "the lists hold too many entries (at most {MAX_ENTRIES}); use a typed array"
        );
        Ok(())
    }

    fn list(&mut self, list: &JsValue, depth: usize) -> Result<Vec<Value>> {
        let (length, mut items) = (length(list), Vec::new());
        self.count(length)?;
        items.try_reserve_exact(length).map_err(|_| error!(Memory, "unable to allocate a list"))?;
        for index in 0..length as u32 {
            let item =
                Reflect::get_u32(list, index).map_err(|_| error!(Type, "a list cannot be read"))?;
            items.push(self.value(item, depth + 1)?);
        }
        Ok(items)
    }

    fn value(&mut self, value: JsValue, depth: usize) -> Result<Value> {
        ensure!(depth <= MAX_DEPTH, Value, "a list is nested too deeply, or contains itself");
        if let Some(number) = value.as_f64() {
            return Ok(Value::Number(number));
        }
        if let Some(own) = wrapper::unwrap(&value).transpose()? {
            if let Value::Array(array) = &own {
                self.count(ENTRIES_PER_OBJECT)?;
                self.objects.push((array.clone(), value));
            }
            return Ok(own);
        }
        Ok(if js_sys::Array::is_array(&value) {
            Value::List(self.list(&value, depth)?)
        } else if value.is_object() {
            let object = self.object(&value, depth)?;
            self.count(if object.scalar().is_some() { 0 } else { ENTRIES_PER_OBJECT })?;
            object
        } else if let Some(text) = value.as_string() {
            self.count(text.len())?;
            // `as_string` replaces half a surrogate pair, which would then be saved as another text.
            let is_exact = !text.contains(char::REPLACEMENT_CHARACTER)
                || value.unchecked_ref::<js_sys::JsString>().is_valid_utf16();
            ensure!(is_exact, Value, "the string '{text:.60}' holds half a surrogate pair");
            Value::Text(text)
        } else if let Some(truth) = value.as_bool() {
            Value::Bool(truth)
        } else if value.is_bigint() {
            Value::BigInt(value.try_into().map_err(|_| error!(Value, "a bigint exceeds 127 bits"))?)
        } else if value.is_null() {
            Value::Null
        } else if value.is_undefined() {
            Value::Undefined
        } else {
            fail!(
                Type,
                "a {} is not an argument",
                value.js_typeof().as_string().unwrap_or_default()
            )
        })
    }

    fn object(&mut self, object: &JsValue, depth: usize) -> Result<Value> {
        if let Some(class) = typed::tag(object) {
            ensure!(class != "Promise", Type, "an argument is a promise; await it first");
            let dtype = typed::dtype_of(&class)
                .ok_or_else(|| error!(Type, "a {class:.60} is not an argument"))?;
            let memory = typed::bytes_of(object)?;
            let array = typed::copy_in(&memory, dtype)?;
            self.copies.push((array.clone(), memory));
            return Ok(Value::Typed(array, Origin::TypedArray));
        }
        let mut entries = Vec::new();
        for key in Object::keys(object.unchecked_ref::<Object>()).iter() {
            let name = key.as_string().unwrap_or_default();
            self.count(1 + name.len() / 16)?;
            let value = Reflect::get(object, &key)
                .map_err(|_| error!(Type, "'{name:.60}' cannot be read"))?;
            entries.push((name, self.value(value, depth + 1)?));
        }
        let field = |name: &str| entries.iter().find(|entry| entry.0 == name).map(|entry| &entry.1);
        Ok(match (field("re"), field("im"), field("data"), field("shape")) {
            (Some(&Value::Number(re)), Some(&Value::Number(im)), ..) => Value::Complex(re, im),
            // The wrapper reads such an array. As a record, its elements would be out of order.
            (.., Some(_), Some(_)) if field("stride").is_some() => {
                fail!(Type, "a record has no strides; convert the array with to_ndarray")
            }
            (.., Some(data), Some(shape)) => self.record(data, shape, field("dtype"))?,
            _ => Value::Object(entries),
        })
    }

    fn record(&mut self, data: &Value, shape: &Value, dtype: Option<&Value>) -> Result<Value> {
        let dtype = Option::<DType>::from_value(dtype.cloned().unwrap_or_default())?;
        let flat = match (data, dtype) {
            (Value::Typed(flat, _), Some(dtype)) if is_stored_as(dtype, flat.dtype()) => {
                flat.reinterpret(dtype)?
            }
            (Value::Typed(flat, _), Some(dtype)) => {
                ensure!(flat.dtype() == dtype, Type, "a record of {dtype} cannot hold {data}");
                flat.clone()
            }
            _ => data.to_array(dtype)?,
        };
        let array = reshape(&flat, FromValue::from_value(shape.clone())?, None)?;
        let Value::Typed(original, _) = data else { return Ok(Value::Array(array.read_only())) };
        if let Some(copy) = self.copies.iter_mut().find(|copy| copy.0.is(original)) {
            copy.0 = array.clone();
        }
        Ok(Value::Typed(array, Origin::Record))
    }
}

/// Whether results of `dtype` come in typed arrays of another dtype, `storage`.
fn is_stored_as(dtype: DType, storage: DType) -> bool {
    match dtype.kind() {
        Kind::Bool => storage == DType::Uint8,
        Kind::Complex => storage == dtype.real(),
        _ => (dtype, storage) == (DType::Float16, DType::Uint16),
    }
}
