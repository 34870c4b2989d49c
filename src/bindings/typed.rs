//! Copies between typed arrays and wasm memory.

use crate::array::Array;
use crate::dtype::DType;
use crate::error;
use crate::error::Result;
use js_sys::{Function, Reflect, Symbol, Uint8Array};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// A typed array or a `DataView`.
    type BufferView;

    #[wasm_bindgen(method, getter)]
    fn buffer(this: &BufferView) -> JsValue;

    #[wasm_bindgen(method, getter, catch, js_name = byteOffset)]
    fn byte_offset(this: &BufferView) -> Result<f64, JsValue>;

    #[wasm_bindgen(method, getter, catch, js_name = byteLength)]
    fn byte_length(this: &BufferView) -> Result<f64, JsValue>;

    /// A `Uint8Array` whose constructor reports failure.
    #[wasm_bindgen(js_name = Uint8Array, extends = Uint8Array)]
    pub type Bytes;

    #[wasm_bindgen(constructor, catch, js_class = Uint8Array)]
    fn over(buffer: &JsValue, offset: f64, length: Option<f64>) -> Result<Bytes, JsValue>;

    #[wasm_bindgen(constructor, catch, js_class = Uint8Array)]
    fn allocate(length: usize) -> Result<Bytes, JsValue>;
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

/// The name of an object's class if it has a tag, which holds across realms as `instanceof` does
/// not.
pub fn tag(object: &JsValue) -> Option<String> {
    Reflect::get(object, &Symbol::to_string_tag()).ok()?.as_string()
}

/// The dtype of a class that holds binary data.
pub fn dtype_of(class: &str) -> Option<DType> {
    CLASSES.iter().find(|entry| entry.0 == class).map(|entry| entry.1)
}

/// The memory of a buffer or of a view of one.
pub fn bytes_of(object: &JsValue) -> Result<Bytes> {
    let view: &BufferView = object.unchecked_ref();
    let bytes = || match js_sys::ArrayBuffer::is_view(object) {
        true => Bytes::over(&view.buffer(), view.byte_offset()?, Some(view.byte_length()?)),
        false => Bytes::over(object, 0.0, None),
    };
    bytes().map_err(|_| error!(Type, "the typed array's buffer is detached"))
}

/// A flat array with a copy of the bytes.
pub fn copy_in(bytes: &Bytes, dtype: DType) -> Result<Array> {
    let size = bytes.unchecked_ref::<BufferView>().byte_length().unwrap_or_default() as i64;
    Array::filled(&[(size / dtype.width() as i64).into()], dtype, &mut |own| {
        crate::ensure!(
            own.len() as i64 == size,
            Type,
            "{size} bytes are not whole {dtype} elements"
        );
        bytes.copy_to(own);
        Ok(())
    })
}

/// A new typed array of `dtype`'s class with a copy of the bytes.
pub fn copy_out(bytes: &[u8], dtype: DType) -> Result<JsValue> {
    let no_memory = |_| error!(Memory, "unable to allocate a typed array of {} bytes", bytes.len());
    let copy = Bytes::allocate(bytes.len()).map_err(no_memory)?;
    copy.copy_from(bytes);
    if dtype == DType::Uint8 {
        return Ok(copy.into());
    }
    let class = |dtype: DType| {
        let name = CLASSES.iter().find(|entry| entry.1 == dtype)?.0;
        Reflect::get(&js_sys::global(), &name.into()).ok()?.dyn_into::<Function>().ok()
    };
    let unsigned = if dtype == DType::Float16 { DType::Uint16 } else { DType::Uint8 };
    match class(dtype.real()).or_else(|| class(unsigned)) {
        Some(class) => {
            Reflect::construct(&class, &js_sys::Array::of1(&copy.buffer())).map_err(no_memory)
        }
        None => Ok(copy.into()),
    }
}
