//! Copies between typed arrays and wasm memory.

use super::guard::caught;
use crate::array::Array;
use crate::dtype::DType;
use crate::error::Result;
use crate::gpu::platform::{get, global};
use crate::{ensure, error};
use half::f16;
use js_sys::{ArrayBuffer, Function, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;

// The constructors in js-sys do not catch.
#[wasm_bindgen]
extern "C" {
    /// A `Uint8Array` whose constructor reports failure.
    #[wasm_bindgen(js_name = Uint8Array, extends = Uint8Array)]
    #[derive(Clone)]
    pub type Bytes;

    #[wasm_bindgen(constructor, catch, js_class = Uint8Array)]
    fn over(buffer: &JsValue, offset: &JsValue, length: &JsValue) -> Result<Bytes, JsValue>;

    #[wasm_bindgen(constructor, catch, js_class = Uint8Array)]
    fn allocate(length: usize) -> Result<Bytes, JsValue>;

    /// `byteLength`, which may not fit 32 bits.
    #[wasm_bindgen(method, getter = byteLength)]
    fn size(this: &Bytes) -> f64;
}

const CLASSES: [(&str, DType); 15] = [
    ("Float32Array", DType::Float32),
    ("Float64Array", DType::Float64),
    ("Float16Array", DType::Float16),
    ("Int8Array", DType::Int8),
    ("Int16Array", DType::Int16),
    ("Int32Array", DType::Int32),
    ("BigInt64Array", DType::Int64),
    ("Uint8Array", DType::Uint8),
    ("Uint16Array", DType::Uint16),
    ("Uint32Array", DType::Uint32),
    ("BigUint64Array", DType::Uint64),
    ("Uint8ClampedArray", DType::Uint8),
    ("DataView", DType::Uint8),
    ("ArrayBuffer", DType::Uint8),
    ("SharedArrayBuffer", DType::Uint8),
];

/// The dtype of a class that holds binary data.
pub fn dtype_of(class: &str) -> Option<DType> {
    CLASSES.iter().find(|entry| entry.0 == class).map(|entry| entry.1)
}

/// The memory of a buffer or of a view of one.
pub fn bytes_of(object: &JsValue) -> Result<Bytes> {
    // A subclass may have getters of its own for these.
    let property = |name: &str| Reflect::get(object, &name.into()).map_err(caught);
    let view = |buffer: &JsValue, offset: &JsValue, length: &JsValue| {
        Bytes::over(buffer, offset, length)
            .map_err(|_| error!(Type, "the typed array's buffer is detached"))
    };
    let whole = |buffer: &JsValue| view(buffer, &JsValue::UNDEFINED, &JsValue::UNDEFINED);
    if ArrayBuffer::is_view(object) {
        let buffer = property("buffer")?;
        // A `DataView` throws for its offset once its buffer is detached.
        let offset =
            property("byteOffset").map_err(|error| whole(&buffer).err().unwrap_or(error))?;
        return view(&buffer, &offset, &property("byteLength")?);
    }
    let bytes = whole(object)?;
    // The constructor copies the entries of anything but a buffer, which would pass for its bytes.
    let is_real = JsValue::from(bytes.buffer()) == *object;
    ensure!(is_real, Type, "a proxy or an imitation of a typed array is not an argument");
    Ok(bytes)
}

/// A flat array with a copy of the bytes.
pub fn copy_in(bytes: &Bytes, dtype: DType) -> Result<Array> {
    let size = bytes.size() as i64;
    Array::filled(&[(size / dtype.width() as i64).into()], dtype, &mut |own| {
        ensure!(own.len() as i64 == size, Type, "{size} bytes are not whole {dtype} elements");
        bytes.copy_to(own);
        Ok(())
    })
}

/// A new typed array with a copy of these elements. It is of `dtype`'s class or, where there is no
/// `Float16Array`, a `Float32Array`.
pub fn copy_out(bytes: &[u8], dtype: DType) -> Result<JsValue> {
    let class = match dtype {
        DType::Bool | DType::Uint8 => return Ok(copy_bytes(bytes)?.into()),
        _ => class_of(dtype.real()),
    };
    let Some(class) = class else {
        ensure!(dtype == DType::Float16, Type, "JavaScript has no typed array for {dtype}");
        return widen(bytes);
    };
    let arguments = js_sys::Array::of1(&copy_bytes(bytes)?.buffer());
    Reflect::construct(&class, &arguments).map_err(caught)
}

fn class_of(dtype: DType) -> Option<Function> {
    let name = CLASSES.iter().find(|entry| entry.1 == dtype)?.0;
    get(&global(), name).dyn_into().ok()
}

fn copy_bytes(bytes: &[u8]) -> Result<Bytes> {
    let no_memory = |_| error!(Memory, "unable to allocate a typed array of {} bytes", bytes.len());
    let copy = Bytes::allocate(bytes.len()).map_err(no_memory)?;
    copy.copy_from(bytes);
    Ok(copy)
}

/// The float16 values in `bytes`, as a `Float32Array`.
fn widen(bytes: &[u8]) -> Result<JsValue> {
    let halves = bytes.as_chunks().0;
    let mut wide = crate::cpu::Bytes::new(halves.len(), size_of::<f32>())?;
    for (single, &half) in wide.as_chunks_mut().0.iter_mut().zip(halves) {
        *single = f16::from_le_bytes(half).to_f32().to_le_bytes();
    }
    copy_out(&wide[..2 * bytes.len()], DType::Float32)
}
