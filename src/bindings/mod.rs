//! The wasm module's exports. Nothing else in the crate knows JavaScript, but `gpu::platform`.

mod allocator;
mod cells;
mod compiler;
mod composable;
mod decode;
mod direct;
mod encode;
mod frame;
mod guard;
mod hand_off;
mod handles;
mod loops;
mod planned;
mod reserve;
mod setup;
mod stack_probe;
mod target;
mod threads;
mod transform;
mod typed;
mod typed_guards;
mod wrapper;

use crate::api::{self, Function, Pending};
use crate::error::{Error, Result};
use crate::graph::trace;
use crate::runtime::{Context, Loan, take_work};
use crate::value::{Form, Value};
use decode::Decoder;
use encode::encode;
use futures_util::future::{FutureExt, LocalBoxFuture, ready};
use handles::Held;
use js_sys::Promise;
use target::Target;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

pub use setup::{start, stats};

/// The error of an export. `Error` belongs to another crate, so it cannot become a `JsValue` itself.
pub struct Thrown(Error);

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<Thrown> for JsValue {
    fn from(Thrown(error): Thrown) -> Self {
        wrapper::error(&error)
    }
}

/// One call of a public function, between reading its arguments and writing back those that it changed.
struct Invocation {
    function: &'static Function,
    decoder: Decoder,
    /// How many arguments there are, and how many of the first the frame describes.
    count: usize,
    described: usize,
    target: Option<Target>,
}

impl Invocation {
    fn new(id: usize, values: &JsValue) -> Result<Self> {
        Self::described(id, decode::length(values), 0)
    }

    fn described(id: usize, count: usize, described: usize) -> Result<Self> {
        let function = api::overload(id, count)?;
        Ok(Self { function, decoder: Decoder::default(), count, described, target: None })
    }

    fn bind(&mut self, values: &JsValue) -> Result<api::Arguments> {
        self.decoder.reads_values = self.function.is_reading();
        let values = self.decoder.arguments_after(self.described, values, self.count);
        let arguments = self.function.bind(values.map_err(|error| self.named(error))?)?;
        self.target = self.decoder.keep_targets(&arguments);
        Ok(arguments)
    }

    fn named(&self, error: Error) -> Error {
        error.in_function(self.function.short_name())
    }

    fn now(&mut self, values: &JsValue) -> Result<Value> {
        let arguments = self.bind(values)?;
        take_work();
        let result = arguments.call()?;
        self.decoder.write_back().map_err(|error| self.named(error))?;
        Ok(result)
    }

    fn later(&mut self, values: &JsValue) -> Result<Pending> {
        let pending = self.bind(values)?.start()?;
        self.decoder.write_back().map_err(|error| self.named(error))?;
        Ok(pending)
    }

    fn result(self, value: Value, values: &JsValue) -> Result<JsValue> {
        let own = self.target.and_then(|target| target.object_for(&value, values));
        let encoded = own.map_or_else(|| encode(value), Ok);
        encoded.map_err(|error| error.in_function(self.function.short_name()))
    }
}

fn promise(result: LocalBoxFuture<'static, Result<JsValue>>) -> Promise {
    let settled = result.map(|result| result.map_err(|error| Thrown(error).into()));
    guard::reject_on_trap(future_to_promise(settled))
}

/// Calls a function for the wrapper. One that reads values gives a promise, unless `sync`.
#[wasm_bindgen]
pub fn call(
    id: usize,
    values: &JsValue,
    count: usize,
    described: usize,
    sync: bool,
) -> Result<JsValue, Thrown> {
    let mut call = Invocation::described(id, count, described)?;
    if sync || !call.function.is_reading() {
        let value = call.now(values)?;
        let result = call.result(value, values)?;
        let work = take_work();
        frame::with(|frame| frame.work = work);
        return Ok(result);
    }
    let pending = match call.later(values) {
        Ok(pending) => pending,
        // An error that is made now has the caller's line in its stack, even if nothing awaits it.
        Err(error) => return Ok(Promise::reject(&JsValue::from(Thrown(error))).into()),
    };
    let values = values.clone();
    Ok(promise(pending.map(move |value| call.result(value?, &values)).boxed_local()).into())
}

/// Makes a call again, on the CPU and outside any trace. Unless it `writes`, it gives a handle of the
/// result's storage, and describes the result.
#[wasm_bindgen]
pub fn repeat(id: usize, values: &JsValue, writes: bool) -> Result<Option<u32>, Thrown> {
    let context = Context { host_only: true, ..Context::default() };
    let result = trace::suspended(|| context.enter(|| Invocation::new(id, values)?.now(values)))?;
    let (Value::Array(array), false) = (result, writes) else { return Ok(None) };
    let view = array.view()?;
    frame::write_layout(&array, &view);
    Ok(Some(handles::insert(Held::Storage(Loan::of(&view)))))
}

/// Replaces each array in a result by its values as they are now.
fn read_arrays(value: Value) -> Pending {
    match value {
        Value::Array(array) => {
            array.read().map(|values| Ok(Value::Read(values?, Form::Record))).boxed_local()
        }
        Value::List(items) => {
            let reads: Vec<_> = items.into_iter().map(read_arrays).collect();
            Box::pin(async move {
                let mut items = Vec::new();
                for read in reads {
                    items.push(read.await?);
                }
                Ok(Value::List(items))
            })
        }
        other => ready(Ok(other)).boxed_local(),
    }
}

/// Calls a function for `ndweb/wasm`: typed arrays in, a promise of records out.
#[wasm_bindgen(js_name = callTyped)]
pub fn call_typed(id: usize, values: JsValue) -> Promise {
    let pending = Invocation::new(id, &values).and_then(|mut call| call.later(&values));
    promise(Box::pin(async move { encode(read_arrays(pending?.await?).await?) }))
}

/// Calls the function of this name on the CPU, and returns its records at once.
#[wasm_bindgen(js_name = callSync, variadic)]
pub fn call_sync(name: &str, values: JsValue) -> Result<JsValue, Thrown> {
    Context::on_host(|| {
        let result = Invocation::new(api::find(name)?, &values)?.now(&values)?;
        let records = read_arrays(result).now_or_never();
        encode(records.unwrap_or_else(|| Err(Context::current().must_wait()))?)
    })
    .map_err(Thrown)
}
