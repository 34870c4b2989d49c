//! Finds a public function, and calls it with JavaScript's values.

mod converted;
mod parameters;
mod table;

pub use parameters::{Arguments, Fallback};
pub use table::{FUNCTIONS, Function};

use crate::array::Array;
use crate::error;
use crate::error::{Result, TryVec};
use crate::graph::trace;
use crate::ops::casting::Casting;
use crate::ops::ufuncs;
use crate::runtime::{Context, poll_once};
use crate::scalar::Op;
use crate::value::{Target, Value};
use futures_util::future::{FutureExt, LocalBoxFuture, poll_fn, ready};
use table::Body;

pub type Pending = LocalBoxFuture<'static, Result<Value>>;

/// The number of the function with this name, such as `take`, `add.at` or `NDArray.get`.
pub fn find(name: &str) -> Result<usize> {
    let found = FUNCTIONS.iter().position(|function| function.name == name);
    found.ok_or_else(|| error!(Value, "there is no function named '{name:.60}'"))
}

/// The function with this number or, where it has a shorter form that the arguments fit, that.
pub fn overload(id: usize, arguments: usize) -> Result<&'static Function> {
    let function = FUNCTIONS.get(id).ok_or_else(|| error!(Value, "there is no function {id}"))?;
    let fits = |next: &&Function| next.name == function.name && next.parameters.len() == arguments;
    Ok(FUNCTIONS.get(id + 1).filter(fits).unwrap_or(function))
}

impl Function {
    /// Whether the function needs values, and so returns a promise.
    pub fn is_reading(&self) -> bool {
        matches!(self.body, Body::Reading(_))
    }

    /// The name that errors give: a method goes without its class.
    pub fn short_name(&self) -> &'static str {
        self.name.strip_prefix("NDArray.").unwrap_or(self.name)
    }

    /// The scalar operation, if this is a ufunc.
    pub fn op(&self) -> Option<Op> {
        if let Body::Ufunc(op) = self.body { Some(op) } else { None }
    }

    /// Matches arguments, of which the last may be an object of options, to the parameters.
    pub fn bind(&'static self, values: Vec<Value>) -> Result<Arguments> {
        Arguments::bind(self, values).map_err(|error| error.in_function(self.short_name()))
    }
}

impl Arguments {
    fn context(&self, needs_values: bool) -> Context {
        let has_typed_target = self.typed_targets().next().is_some();
        let host_only = needs_values || has_typed_target || Context::current().host_only;
        let is_tracing = self.is_lazy() || trace::start().is_some() && !self.function.is_reading();
        Context { host_only, is_tracing, ..Context::call(self.function.short_name()) }
    }

    /// Makes the call without waiting. For a function that reads values, this is its `Sync` twin.
    pub fn call(self) -> Result<Value> {
        if trace::start().is_some() || self.is_lazy() {
            self.call_across_border()
        } else {
            self.run()
        }
    }

    /// The function sees what stands for each array in the trace, and the caller its own target.
    fn call_across_border(mut self) -> Result<Value> {
        let (name, target) = (self.function.short_name(), self.target());
        self.replace_arrays(&Array::admitted).map_err(|error| error.in_function(name))?;
        let (stand_in, first_call) = (self.target(), Context::next_serial());
        let mut result = self.run()?;
        result.replace_arrays(&|array| match (&target, &stand_in) {
            (Some(target), Some(stand_in)) if array.is(stand_in) => Ok(target.clone()),
            _ => array.released(first_call),
        })?;
        Ok(result)
    }

    fn run(mut self) -> Result<Value> {
        let context = self.context(self.function.is_reading());
        let result = context.enter(|| {
            let out = self.take_out()?;
            let result = match self.function.body {
                Body::Ufunc(op) => return ufunc(op, &mut self, out),
                Body::Immediate(body) => body(&mut self.converted()?)?,
                Body::Reading(body) => {
                    let outcome = poll_once(body(&mut self.converted()?).as_mut());
                    outcome.unwrap_or_else(|| Err(context.must_wait()))?
                }
            };
            deliver(result, out)
        });
        result.map_err(|error| error.in_function(context.function))
    }

    /// Starts the call now, on the values as they are now.
    /// An error that is known at once is returned, and not left to the future.
    pub fn start(mut self) -> Result<Pending> {
        let Body::Reading(body) = self.function.body else {
            return Ok(ready(Ok(self.call()?)).boxed_local());
        };
        let name = self.function.short_name();
        self.replace_arrays(&Array::admitted).map_err(|error| error.in_function(name))?;
        let context = self.context(false);
        let mut work = async move {
            let out = self.take_out()?;
            self.snapshot()?;
            let result = body(&mut self.converted()?).await?;
            deliver(result, out)
        }
        .boxed_local();
        let mut work = poll_fn(move |task| context.enter(|| work.poll_unpin(task)))
            .map(move |result| result.map_err(|error| error.in_function(context.function)))
            .boxed_local();
        // Only once: a second poll would start a download before others could join it.
        Ok(match poll_once(work.as_mut()) {
            Some(result) => ready(Ok(result?)).boxed_local(),
            None => work,
        })
    }
}

fn ufunc(op: Op, arguments: &mut Arguments, out: Option<Target>) -> Result<Value> {
    let operands = (0..op.arity()).map(|position| arguments.take_operand(op, position));
    let operands: Vec<_> = operands.try_vec()?;
    let dtype = arguments.take(op.arity() + 1)?;
    let (mask, casting) = (arguments.take(op.arity() + 2)?, arguments.take(op.arity() + 3)?);
    ufuncs::call(op, operands, out.map(|out| out.0), dtype, mask, casting).map(Value::from)
}

/// Writes a result to the `out` argument, if there is one.
fn deliver(result: Value, out: Option<Target>) -> Result<Value> {
    let (Value::Array(array), Some(Target(out))) = (&result, out) else { return Ok(result) };
    Casting::SameKind.deliver(array, out).map(Value::from)
}
