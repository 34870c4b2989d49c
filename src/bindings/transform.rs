//! The exports behind `jit`, `grad` and their kin. The wrapper calls the user's function, and
//! passes flat lists of arrays.

use super::Thrown;
use super::decode::Decoder;
use super::encode::encode;
use crate::array::{Array, Spec};
use crate::error::Result;
use crate::graph::{Source, trace};
use crate::runtime::Context;
use crate::transform::{self, Branch, Compiled, Tape, settle};
use crate::value::{FromValue, Shape, Value};
use std::fmt::Write;
use wasm_bindgen::prelude::*;

/// Runs `body` as the public function `name`, on a JavaScript list.
fn call<T>(
    name: &'static str,
    is_tracing: bool,
    list: &JsValue,
    body: impl FnOnce(Value) -> Result<T>,
) -> Result<T, Thrown> {
    let context = Context { is_tracing, ..Context::call(name) };
    let result = Decoder::default()
        .arguments(list)
        .and_then(|values| context.enter(|| body(Value::List(values))));
    result.map_err(|error| Thrown(error.in_function(name)))
}

/// As `call`, for a body that takes arrays and gives arrays.
fn on_arrays(
    name: &'static str,
    is_tracing: bool,
    list: &JsValue,
    body: &mut dyn FnMut(Vec<Array>) -> Result<Vec<Array>>,
) -> Result<JsValue, Thrown> {
    encode(call(name, is_tracing, list, |list| body(Vec::from_value(list)?))?.into())
        .map_err(Thrown)
}

#[wasm_bindgen(js_name = enterTrace)]
pub fn enter_trace() {
    trace::enter();
}

/// Gives the start of the trace.
#[wasm_bindgen(js_name = leaveTrace)]
pub fn leave_trace() -> f64 {
    trace::leave() as f64
}

/// The specs of a call's arrays, or nothing if the call is itself being traced.
#[wasm_bindgen]
pub fn signature(arrays: &JsValue) -> Result<Option<String>, Thrown> {
    call("jit", false, arrays, |list| {
        let (is_traced, mut text) = (list.is_lazy() || trace::start().is_some(), String::new());
        Vec::<Array>::from_value(list)?
            .iter()
            .for_each(|array| _ = write!(text, "{}", array.spec()));
        Ok((!is_traced).then_some(text))
    })
}

/// Lazy arrays with the same values, to which a traced function may write.
#[wasm_bindgen]
pub fn detach(arrays: &JsValue) -> Result<JsValue, Thrown> {
    on_arrays("", true, arrays, &mut |arrays| arrays.iter().map(Array::snapshot).collect())
}

/// Lazy inputs with the same specs.
#[wasm_bindgen(js_name = standIns)]
pub fn stand_ins(arrays: &JsValue) -> Result<JsValue, Thrown> {
    let stand_in = |array: &Array| Array::leaf(Source::Input(None), Spec::clone(array.spec()));
    on_arrays("jit", true, arrays, &mut |arrays| arrays.iter().map(stand_in).collect())
}

/// Computes lazy results, unless they belong to a trace or to placeholders.
#[wasm_bindgen(js_name = settle)]
pub fn settle_arrays(arrays: &JsValue) -> Result<JsValue, Thrown> {
    on_arrays("grad", true, arrays, &mut settle)
}

#[wasm_bindgen]
pub struct Program(Compiled);

#[wasm_bindgen]
impl Program {
    /// `parts` holds the outputs and, under `jit`, the stand-ins.
    #[wasm_bindgen(constructor)]
    pub fn new(parts: &JsValue) -> Result<Self, Thrown> {
        let name = if super::decode::length(parts) > 1 { "jit" } else { "compile" };
        call(name, true, parts, |parts| {
            let mut parts = Vec::<Vec<Array>>::from_value(parts)?.into_iter();
            let outputs = parts.next().unwrap_or_default();
            let parameters = parts.next().map(|arrays| arrays.iter().map(Array::traced).collect());
            Compiled::new(&outputs, parameters.transpose()?).map(Self)
        })
    }

    pub fn call(&self, arrays: &JsValue) -> Result<JsValue, Thrown> {
        on_arrays("jit", false, arrays, &mut |arrays| self.0.call(&arrays))
    }

    /// `entries` holds each name, followed by its value.
    pub fn run(&self, entries: &JsValue) -> Result<JsValue, Thrown> {
        let results = call("run", false, entries, |entries| {
            let (mut entries, mut bindings) =
                (Vec::<Value>::from_value(entries)?.into_iter(), Vec::new());
            while let (Some(name), Some(value)) = (entries.next(), entries.next()) {
                bindings.push((String::from_value(name)?, value));
            }
            self.0.run(bindings)
        });
        encode(results?.into()).map_err(Thrown)
    }

    pub fn text(&self) -> String {
        self.0.program.to_string()
    }

    pub fn wgsl(&self) -> String {
        self.0.program.wgsl().join("\n// The next kernel, a module of its own.\n")
    }
}

#[wasm_bindgen(js_name = Tape)]
pub struct TapeHandle(Tape);

#[wasm_bindgen(js_class = Tape)]
impl TapeHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(inputs: &JsValue) -> Result<Self, Thrown> {
        call("grad", true, inputs, |inputs| {
            let as_array = |input: &Value| {
                input.to_array(
                    matches!(input, Value::Number(_)).then_some(crate::dtype::DType::Float64),
                )
            };
            let inputs: Vec<_> =
                Vec::<Value>::from_value(inputs)?.iter().map(as_array).collect::<Result<_>>()?;
            Tape::new(&inputs).map(Self)
        })
    }

    pub fn inputs(&self) -> Result<JsValue, Thrown> {
        encode(self.0.inputs().into()).map_err(Thrown)
    }

    pub fn finish(&mut self, outputs: &JsValue) -> Result<(), Thrown> {
        call("grad", true, outputs, |outputs| self.0.finish(&Vec::from_value(outputs)?))
    }

    pub fn gradients(&self) -> Result<JsValue, Thrown> {
        on_arrays("grad", true, &JsValue::NULL, &mut |_| self.0.gradients())
    }

    pub fn pull(&self, cotangents: &JsValue) -> Result<JsValue, Thrown> {
        encode(
            call("vjp", true, cotangents, |given| settle(self.0.pull(&Vec::from_value(given)?)?))?
                .into(),
        )
        .map_err(Thrown)
    }
}

fn parts<const N: usize>(list: Value) -> Result<[Value; N]> {
    let mut parts = Vec::<Value>::from_value(list)?.into_iter();
    Ok(std::array::from_fn(|_| parts.next().unwrap_or_default()))
}

/// `list` holds the predicate and the results of both branches.
#[wasm_bindgen]
pub fn cond(list: &JsValue, then_start: f64, otherwise_start: f64) -> Result<JsValue, Thrown> {
    let results = call("cond", true, list, |list| {
        let [pred, then, otherwise] = parts(list)?;
        let branch = |results, start: f64| {
            Vec::from_value(results).map(|results| Branch { start: start as u64, results })
        };
        settle(transform::cond(
            &pred.to_array(None)?,
            branch(then, then_start)?,
            branch(otherwise, otherwise_start)?,
        )?)
    });
    encode(results?.into()).map_err(Thrown)
}

/// The indices for the shape that `list` holds. This must be the first call of a trace.
#[wasm_bindgen]
pub fn coordinates(list: &JsValue) -> Result<JsValue, Thrown> {
    let indices = call("index_lambda", false, list, |list| {
        let [shape] = parts(list)?;
        transform::coordinates(Shape::from_value(shape)?.0.len())
    });
    encode(indices?.into()).map_err(Thrown)
}

/// `list` holds the shape and the traced expression.
#[wasm_bindgen(js_name = indexLambda)]
pub fn index_lambda(list: &JsValue, start: f64) -> Result<JsValue, Thrown> {
    let array = call("index_lambda", true, list, |list| {
        let [shape, value] = parts(list)?;
        transform::index_lambda(&Shape::from_value(shape)?.0, start as u64, &value.to_array(None)?)
    });
    encode(array?.into()).map_err(Thrown)
}
