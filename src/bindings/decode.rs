//! Reads JavaScript's values. Any of them may be a proxy or have getters, so each look at an
//! object can throw, and catches.

use super::guard::{self, caught};
use super::target::{Passed, Target};
use super::typed::{self, Bytes};
use super::{frame, reserve, typed_guards, wrapper};
use crate::api::Arguments;
use crate::array::Array;
use crate::cpu::headroom;
use crate::dtype::{DType, Kind};
use crate::error::Result;
use crate::layout::MAX_RANK;
use crate::ops::reshaping::reshape;
use crate::runtime::Context;
use crate::value::{FromValue, Origin, Value};
use crate::{ensure, error, fail};
use js_sys::{JsString, Reflect, Symbol};
use wasm_bindgen::prelude::*;

/// Lists that share their entries can stand for far more values than they hold.
const MAX_ENTRIES: usize = 1 << 25;
/// What an array or an object counts for, as making too many would trap. A string counts by bytes.
const ENTRIES_PER_OBJECT: usize = 32;
/// Room for a list of the highest rank inside a list inside the options.
const MAX_DEPTH: usize = MAX_RANK + 3;

/// Past so many entries, all are counted before any more are read.
const FEW_ENTRIES: usize = 1 << 14;

// The bindings of js-sys for these do not catch.
#[wasm_bindgen]
extern "C" {
    type List;

    #[wasm_bindgen(catch, js_namespace = Array, js_name = isArray)]
    fn is_list(value: &JsValue) -> Result<bool, JsValue>;

    #[wasm_bindgen(method, getter, catch, js_name = length)]
    fn untrusted_length(this: &List) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_namespace = Object)]
    fn keys(object: &JsValue) -> Result<js_sys::Array, JsValue>;
}

#[derive(Default)]
pub struct Decoder {
    /// Whether the arguments are for a function that reads values.
    pub reads_values: bool,
    entries: usize,
    /// The list of arguments, until all its entries have been counted.
    uncounted: Option<JsValue>,
    /// Each `NDArray` that was an argument.
    objects: Vec<Target>,
    copies: Vec<Copied>,
}

/// A copy that was made of the caller's memory.
struct Copied {
    array: Array,
    memory: Bytes,
    /// The dtype of the memory's elements, where that is wider than the array's.
    widened: Option<DType>,
}

/// The length of a list that the wrapper made, and 0 for anything else.
pub fn length(list: &JsValue) -> usize {
    list.dyn_ref::<js_sys::Array>().map_or(0, |list| list.length() as usize)
}

fn check_entries(count: usize) -> Result<()> {
    ensure!(
        count <= MAX_ENTRIES,
        Memory,
        "the lists hold too many entries (at most {MAX_ENTRIES}); use a typed array"
    );
    Ok(())
}

/// Goes on reading a list for as long as it has numbers, which cross the border many at a time.
#[inline(never)]
fn read_numbers(list: &JsValue, length: usize, items: &mut Vec<Value>) -> Result<()> {
    const AT_A_TIME: usize = 1024;
    let mut numbers = vec![0.0; AT_A_TIME.min(length)];
    loop {
        let wanted = numbers.len().min(length - items.len());
        let found = guard::copy_numbers(list, items.len(), &mut numbers[..wanted])?;
        items.extend(numbers[..found].iter().map(|&number| Value::Number(number)));
        if found < wanted || items.len() == length {
            return Ok(());
        }
    }
}

impl Decoder {
    /// `values` is a list that the wrapper made.
    pub fn arguments(&mut self, values: &JsValue) -> Result<Vec<Value>> {
        self.arguments_after(0, values, length(values))
    }

    /// As `arguments`, where the frame describes the first `described` of the `length` values.
    pub fn arguments_after(
        &mut self,
        described: usize,
        values: &JsValue,
        length: usize,
    ) -> Result<Vec<Value>> {
        reserve::keep_whole();
        // Room for the parameters that binding adds.
        let mut arguments = Vec::with_capacity(8);
        frame::read_arguments(described, &mut arguments);
        for (at, value) in arguments.iter().enumerate() {
            if let Value::Array(array) = value {
                self.objects.push(Target(array.clone(), Passed::At(at as u32)));
            }
        }
        if described < length {
            self.uncounted = Some(values.clone());
            arguments = self.list(values, length, 0, arguments)?;
            self.uncounted = None;
        }
        reserve::check(self.reads_values)?;
        Ok(arguments)
    }

    /// Forgets the arguments that the call does not write to.
    pub fn keep_targets(&mut self, arguments: &Arguments) -> Option<Target> {
        self.copies.retain(|copy| arguments.typed_targets().any(|target| target.is(&copy.array)));
        let (objects, target) = (std::mem::take(&mut self.objects), arguments.target()?);
        objects.into_iter().find(|object| object.0.is(&target))
    }

    /// Forgets the copies of the caller's memory other than these.
    pub fn keep_copies(&mut self, written: &[Array]) {
        self.copies.retain(|copy| written.iter().any(|target| target.is(&copy.array)));
    }

    pub fn write_back(&self) -> Result<()> {
        for Copied { array, memory, widened } in &self.copies {
            ensure!(
                array.is_on_host(),
                Device,
                "a typed array is written at once, but an operand is on the GPU"
            );
            let stored = Context::on_host(|| array.cast(widened.unwrap_or(array.dtype())))?;
            let values = stored.read_now()?;
            ensure!(
                memory.length() as usize == values.bytes().len(),
                Type,
                "the typed array was resized"
            );
            // Even an empty copy throws if a getter has detached the buffer.
            if !array.is_empty() {
                memory.copy_from(values.bytes());
            }
        }
        Ok(())
    }

    fn count(&mut self, entries: usize) -> Result<()> {
        self.entries = self.entries.saturating_add(entries);
        if self.entries > FEW_ENTRIES {
            if let Some(values) = self.uncounted.take() {
                check_entries(guard::count_entries(&values, MAX_ENTRIES, ENTRIES_PER_OBJECT)?)?;
            }
            headroom::check()?;
        }
        check_entries(self.entries)
    }

    /// The entries of a list, of which `items` holds the first.
    fn list(
        &mut self,
        list: &JsValue,
        length: usize,
        depth: usize,
        mut items: Vec<Value>,
    ) -> Result<Vec<Value>> {
        self.count(length)?;
        items
            .try_reserve_exact(length - items.len())
            .map_err(|_| error!(Memory, "unable to allocate a list"))?;
        while items.len() < length {
            let entry = Reflect::get_u32(list, items.len() as u32).map_err(caught)?;
            items.push(self.value(entry, depth + 1)?);
            if items.len() == 1 && length > 2 && matches!(items[0], Value::Number(_)) {
                read_numbers(list, length, &mut items)?;
            }
        }
        Ok(items)
    }

    fn value(&mut self, value: JsValue, depth: usize) -> Result<Value> {
        ensure!(depth <= MAX_DEPTH, Value, "a list is nested too deeply, or contains itself");
        Ok(if let Some(number) = value.as_f64() {
            Value::Number(number)
        } else if value.is_object() {
            self.object(value, depth)?
        } else if let Some(text) = value.dyn_ref() {
            Value::Text(self.text(text)?)
        } else if let Some(truth) = value.as_bool() {
            Value::Bool(truth)
        } else if value.is_bigint() {
            Value::BigInt(value.try_into().map_err(|_| error!(Value, "a bigint exceeds 127 bits"))?)
        } else if value.is_null() {
            Value::Null
        } else if value.is_undefined() {
            Value::Undefined
        } else if let Some(symbol) = value.dyn_ref::<Symbol>() {
            fail!(Type, "{:.120} is not an argument", self.text(&symbol.to_string())?)
        } else {
            // A function such as `nd.float32` stands for its dtype.
            let name = Reflect::get(&value, &"dtype".into()).map_err(caught)?;
            let name =
                name.dyn_ref().ok_or_else(|| error!(Type, "a function is not an argument"))?;
            Value::Text(self.text(name)?)
        })
    }

    fn text(&mut self, string: &JsString) -> Result<String> {
        let length = string.length() as usize;
        self.count(length)?;
        if length > FEW_ENTRIES {
            // The glue aborts if it has no room, and asks for three bytes for each code unit.
            let mut room = Vec::<u8>::new();
            headroom::fallibly(|| room.try_reserve_exact(4 * length))
                .map_err(|_| error!(Memory, "unable to allocate a string"))?;
            // The compiler may otherwise leave out an allocation that is never used.
            drop(std::hint::black_box(room));
        }
        let text = String::from(string);
        // That replaces half a surrogate pair, which would then be saved as another text.
        let is_exact = text.is_ascii()
            || text.chars().all(|letter| letter != char::REPLACEMENT_CHARACTER)
            || string.is_valid_utf16();
        ensure!(is_exact, Value, "the string '{text:.60}' holds half a surrogate pair");
        Ok(text)
    }

    fn object(&mut self, object: JsValue, depth: usize) -> Result<Value> {
        if let Some(own) = wrapper::unwrap(&object)? {
            if let Value::Array(array) = &own {
                self.count(ENTRIES_PER_OBJECT)?;
                self.objects.push(Target(array.clone(), Passed::Object(object)));
            }
            return Ok(own);
        }
        if is_list(&object).map_err(caught)? {
            let length = object.unchecked_ref::<List>().untrusted_length().map_err(caught)?;
            let length = length.as_f64().ok_or_else(|| error!(Type, "a list has no length"))?;
            return self.list(&object, length as usize, depth, Vec::new()).map(Value::List);
        }
        // A tag names the class across realms, as `instanceof` does not.
        let tag = Reflect::get(&object, &Symbol::to_string_tag()).map_err(caught)?;
        let value = match tag.dyn_ref() {
            Some(class) => self.typed_array(&object, class)?,
            None => self.properties(&object, depth)?,
        };
        self.count(if value.scalar().is_some() { 0 } else { ENTRIES_PER_OBJECT })?;
        Ok(value)
    }

    fn typed_array(&mut self, object: &JsValue, class: &JsString) -> Result<Value> {
        let class = self.text(class)?;
        ensure!(class != "Promise", Type, "an argument is a promise; await it first");
        let dtype = typed::dtype_of(&class)
            .ok_or_else(|| error!(Type, "a {class:.60} is not an argument"))?;
        let memory = typed::bytes_of(object)?;
        let array = typed::copy_in(&memory, dtype)?;
        typed_guards::note(&memory, &array)?;
        self.copies.push(Copied { array: array.clone(), memory, widened: None });
        Ok(Value::Typed(array, Origin::TypedArray))
    }

    fn properties(&mut self, object: &JsValue, depth: usize) -> Result<Value> {
        let mut entries = Vec::new();
        for key in keys(object).map_err(caught)? {
            let name = self.text(key.unchecked_ref())?;
            let value = Reflect::get(object, &key).map_err(caught)?;
            let value = self.value(value, depth + 1).map_err(|error| {
                let is_option = depth <= 1 && error.cause().is_none();
                if is_option { error.in_parameter(&name) } else { error }
            })?;
            entries.push((name, value));
        }
        if let [(name, Value::Number(number))] = &entries[..]
            && name == "float"
        {
            return Ok(Value::Float(*number));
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
        let mut widened = None;
        let flat = match (data, dtype) {
            // This is how float16 comes out where there is no `Float16Array`.
            (Value::Typed(flat, _), Some(DType::Float16)) if flat.dtype() == DType::Float32 => {
                widened = Some(DType::Float32);
                Context::on_host(|| flat.cast(DType::Float16))?
            }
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
        if let Some(copy) = self.copies.iter_mut().find(|copy| copy.array.is(original)) {
            (copy.array, copy.widened) = (array.clone(), widened);
        }
        Ok(Value::Typed(array, Origin::Record))
    }
}

/// Whether a record of `dtype` may have its bytes in a typed array of another dtype, `storage`.
fn is_stored_as(dtype: DType, storage: DType) -> bool {
    match dtype.kind() {
        Kind::Bool => storage == DType::Uint8,
        Kind::Complex => storage == dtype.real(),
        _ => (dtype, storage) == (DType::Float16, DType::Uint16),
    }
}
