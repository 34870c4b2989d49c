//! JavaScript's objects and timers.

use js_sys::{Array, Function, Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds() -> f64;

    #[wasm_bindgen(thread_local_v2, js_name = globalThis)]
    static GLOBAL: JsValue;
}

/// The value at a path of properties, which is undefined if any is missing or throws.
pub fn get(object: &JsValue, path: &str) -> JsValue {
    let step =
        |object: JsValue, name: &str| Reflect::get(&object, &name.into()).unwrap_or_default();
    path.split('.').fold(object.clone(), step)
}

pub fn call(object: &JsValue, method: &str, arguments: &[&JsValue]) -> Result<JsValue, JsValue> {
    let list = Array::new();
    arguments.iter().for_each(|argument| _ = list.push(argument));
    Reflect::apply(get(object, method).unchecked_ref::<Function>(), object, &list)
}

pub fn record(entries: &[(&str, &JsValue)]) -> JsValue {
    let object = Object::new().into();
    for (name, value) in entries {
        _ = Reflect::set(&object, &(*name).into(), value);
    }
    object
}

pub fn global() -> JsValue {
    GLOBAL.with(JsValue::clone)
}

pub fn describe(error: &JsValue) -> String {
    get(error, "message").as_string().unwrap_or_else(|| "no reason was given".into())
}

/// A timeout or an interval, which ends when this is dropped.
pub struct Timer(JsValue);

impl Timer {
    pub fn start(kind: &str, action: &JsValue, milliseconds: u32) -> Self {
        Self(call(&global(), kind, &[action, &milliseconds.into()]).unwrap_or_default())
    }

    /// A timer, and the promise that it resolves.
    pub fn promise(milliseconds: u32) -> (Self, Promise) {
        let mut action = JsValue::UNDEFINED;
        let promise = Promise::new(&mut |resolve, _| action = resolve.into());
        (Self::start("setTimeout", &action, milliseconds), promise)
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        // It clears intervals too.
        _ = call(&global(), "clearTimeout", &[&self.0]);
    }
}

/// In nanoseconds.
pub fn now() -> f64 {
    1e6 * milliseconds()
}

/// Waits, without keeping a process alive.
pub async fn idle(milliseconds: u32) {
    let (timer, elapsed) = Timer::promise(milliseconds);
    _ = call(&timer.0, "unref", &[]);
    _ = JsFuture::from(elapsed).await;
}
