//! Calls whose arguments are a few arrays and numbers. Only numbers cross the border then, which
//! takes a fraction of the time that JavaScript's values do.

use super::encode::encode;
use super::{Thrown, eviction, handles, wrapper};
use crate::api::{self, Function};
use crate::error::Result;
use crate::value::Value;
use std::cell::Cell;
use wasm_bindgen::prelude::*;

// In place of a result's handle. The wrapper knows these codes.
const DECLINED: i32 = -1;
const UNDEFINED: i32 = -2;
const KEPT: i32 = -3;
/// Less its position.
const ARGUMENT: i32 = -4;

thread_local! {
    /// An outcome that no number can stand for.
    static OUTCOME: Cell<Option<Result<JsValue>>> = const { Cell::new(None) };
}

/// Takes up to three arguments. Each is a handle if its bit is set in `arrays`, and else a number.
#[wasm_bindgen(js_name = callPlainly)]
pub fn call_plainly(id: usize, count: usize, arrays: u32, a: f64, b: f64, c: f64) -> i32 {
    let Some(function) = api::overload(id, count).ok().filter(|function| !function.is_reading())
    else {
        return DECLINED;
    };
    let mut values = [const { Value::Undefined }; 3];
    for (at, (value, number)) in values.iter_mut().zip([a, b, c]).take(count).enumerate() {
        *value = match (arrays >> at & 1 == 1).then(|| handles::get(number as usize)) {
            None => Value::Number(number),
            Some(Ok(array)) => Value::Array(array),
            Some(Err(_)) => return DECLINED,
        };
    }
    eviction::make_room();
    let values = &values[..count.min(3)];
    match function.call_directly(values) {
        Some(array) => handles::insert(array) as i32,
        None => call(function, values),
    }
}

fn call(function: &'static Function, values: &[Value]) -> i32 {
    let mut target = None;
    // Room for the parameters that `bind` adds.
    let mut given = Vec::with_capacity(8);
    given.extend_from_slice(values);
    let result = function.bind(given).and_then(|arguments| {
        target = arguments.target();
        arguments.call()
    });
    let is_target = |value: &Value| matches!((value, &target), (Value::Array(array), Some(target)) if array.is(target));
    match result {
        Ok(Value::Undefined) => UNDEFINED,
        Ok(value) if is_target(&value) => {
            ARGUMENT - values.iter().take_while(|value| !is_target(value)).count() as i32
        }
        Ok(Value::Array(array)) if wrapper::ballast(&array) == 0 => handles::insert(array) as i32,
        other => {
            let named =
                other.and_then(encode).map_err(|error| error.in_function(function.short_name()));
            OUTCOME.set(Some(named));
            KEPT
        }
    }
}

/// The result or the error of the last call that kept one.
#[wasm_bindgen(js_name = keptOutcome)]
pub fn kept_outcome() -> Result<JsValue, Thrown> {
    OUTCOME.take().unwrap_or(Ok(JsValue::UNDEFINED)).map_err(Thrown)
}
