//! Programs of placeholders, and running them on arrays.

use crate::array::Array;
use crate::error::{Result, TryVec};
use crate::graph::rewrite::traced;
use crate::graph::{Availability, Node, Numbering, Program, Source, trace};
use crate::runtime::{Context, View};
use crate::value::{FromValue, Value};
use crate::{ensure, error, fail};
use rustc_hash::FxHashMap;

pub struct Compiled {
    pub program: Program,
}

pub(super) fn name(node: &Node) -> Option<&str> {
    if let Source::Input(name) = &node.source { name.as_deref() } else { None }
}

impl Compiled {
    pub fn new(outputs: &[Array]) -> Result<Self> {
        let (program, mut by_name) = (Program::new(&traced(outputs)?), FxHashMap::default());
        for node in program.inputs() {
            let Some(name) = name(node) else {
                fail!(Type, "a traced array was used outside the function that made it")
            };
            if let Some(twin) = by_name.insert(name, &node.outputs[0]) {
                fail!(Value, "two placeholders are named '{name}': {twin} and {}", node.outputs[0]);
            }
        }
        Ok(Self { program })
    }

    /// Runs on a value for each placeholder, and for each size that their shapes do not give.
    pub fn run(&self, bindings: Vec<(String, Value)>) -> Result<Vec<Array>> {
        let (mut sizes, own_sizes) = (Vec::new(), &self.program.sizes);
        for (given, value) in &bindings {
            if self.program.inputs().any(|node| name(node) == Some(given)) {
                continue;
            }
            let size = own_sizes.iter().find(|size| size.to_string() == *given);
            let size = size.ok_or_else(|| {
                error!(Type, "the program uses no placeholder or size '{given:.60}'")
            })?;
            let value =
                i64::from_value(value.clone()).map_err(|error| error.in_parameter(given))?;
            ensure!(value >= 0, Value, "the size {size} cannot be {value}");
            sizes.push((*size, value));
        }
        let mut arguments = Vec::new();
        for node in self.program.inputs() {
            let name = name(node).expect("`new` has checked that each input has a name");
            let dtype = node.outputs[0].dtype;
            let value = bindings.iter().find(|binding| binding.0 == name).map(|binding| &binding.1);
            let value = value
                .ok_or_else(|| error!(Type, "no value is given for the placeholder '{name}'"))?;
            if let Value::Array(array) | Value::Typed(array, _) = value {
                let from = array.dtype();
                ensure!(
                    from.casts_safely_to(dtype),
                    Type,
                    "'{name}' is {dtype}, to which {from} does not cast safely"
                );
            }
            arguments.push(value.to_array(Some(dtype)).map_err(|error| error.in_parameter(name))?);
        }
        self.program
            .infer_sizes(&arguments.iter().map(Array::shape).collect::<Vec<_>>(), &mut sizes)?;
        let views: Vec<_> = arguments.iter().map(Array::view).try_vec()?;
        let mut inputs = Numbering::default();
        self.program.inputs().for_each(|node| _ = inputs.add((node.id, 0)));
        let bound = |node: &Node| views.get(inputs.get((node.id, 0))?).cloned();
        as_results(|| self.program.run(&bound, &sizes)?.gated())
    }
}

/// What `compute` gives, as arrays that are constants of the enclosing trace, if there is one.
fn as_results(compute: impl FnOnce() -> Result<Vec<View>>) -> Result<Vec<Array>> {
    let context = Context { is_tracing: trace::start().is_some(), ..Context::current() };
    context.enter(|| compute()?.into_iter().map(Array::from_view).try_vec())
}

/// Computes the results of a transform now, unless they belong to a trace or to placeholders.
pub fn settle(results: Vec<Array>) -> Result<Vec<Array>> {
    let values = traced(&results)?;
    if trace::start().is_some()
        || values.iter().any(|value| value.node.availability == Availability::Unknown)
    {
        // Like computed results, these are views of nothing else.
        return Ok(values.into_iter().map(Array::from).collect());
    }
    as_results(|| Program::evaluate(&values))
}
