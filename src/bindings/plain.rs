//! Calls whose arguments are a few arrays and numbers. Only numbers cross the border then, which
//! takes a fraction of the time that JavaScript's values do.

use super::encode::encode;
use super::target::Target;
use super::{Thrown, eviction, handles, wrapper};
use crate::api::{self, Function};
use crate::error::Result;
use crate::value::Value;
use std::cell::Cell;
use wasm_bindgen::prelude::*;

/// What a plain call gives in place of a result's handle.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Outcome {
    /// Nothing was done, and the call must be made in the general way.
    Declined = -1,
    Undefined = -2,
    /// `keptOutcome` gives the result, or throws the error.
    Kept = -3,
    FirstArgument = -4,
    SecondArgument = -5,
    ThirdArgument = -6,
}

thread_local! {
    /// An outcome that no number can stand for.
    static KEPT: Cell<Option<Result<JsValue>>> = const { Cell::new(None) };
}

/// Takes up to three arguments. Each is a handle if its bit is set in `arrays`, and else a number.
#[wasm_bindgen(js_name = callPlainly)]
pub fn call_plainly(id: usize, count: usize, arrays: u32, a: f64, b: f64, c: f64) -> i32 {
    let Some(function) = api::overload(id, count).ok().filter(|function| !function.is_reading())
    else {
        return Outcome::Declined as i32;
    };
    let mut values = [const { Value::Undefined }; 3];
    for (at, (value, number)) in values.iter_mut().zip([a, b, c]).take(count).enumerate() {
        *value = match (arrays >> at & 1 == 1).then(|| handles::get(number as usize)) {
            None => Value::Number(number),
            Some(Ok(array)) => Value::Array(array),
            Some(Err(_)) => return Outcome::Declined as i32,
        };
    }
    if let Err(error) = eviction::make_room() {
        return keep(function, Err(error));
    }
    let values = &values[..count.min(3)];
    match function.call_directly(values) {
        Some(array) => handles::insert(array) as i32,
        None => call(function, values),
    }
}

fn call(function: &'static Function, values: &[Value]) -> i32 {
    const POSITIONS: [Outcome; 3] =
        [Outcome::FirstArgument, Outcome::SecondArgument, Outcome::ThirdArgument];
    let passed = values.iter().zip(POSITIONS).filter_map(|(value, position)| {
        if let Value::Array(array) = value { Some((array, position)) } else { None }
    });
    let mut target = Target::NONE;
    // Room for the parameters that `bind` adds.
    let mut given = Vec::with_capacity(8);
    given.extend_from_slice(values);
    let result = function.bind(given).and_then(|arguments| {
        target = Target::among(passed, &arguments);
        arguments.call()
    });
    if let Some(position) = result.as_ref().ok().and_then(|value| target.object_for(value)) {
        return position as i32;
    }
    match result {
        Ok(Value::Undefined) => Outcome::Undefined as i32,
        Ok(Value::Array(array)) if wrapper::memory_pressure(&array) == 0 => {
            handles::insert(array) as i32
        }
        other => keep(function, other),
    }
}

fn keep(function: &Function, result: Result<Value>) -> i32 {
    let named = result.and_then(encode).map_err(|error| error.in_function(function.short_name()));
    KEPT.set(Some(named));
    Outcome::Kept as i32
}

/// The result or the error of the last call that kept one.
#[wasm_bindgen(js_name = keptOutcome)]
pub fn kept_outcome() -> Result<JsValue, Thrown> {
    KEPT.take().unwrap_or(Ok(JsValue::UNDEFINED)).map_err(Thrown)
}
