//! Programs, and running them on arrays.

use super::rewrite::traced;
use crate::array::Array;
use crate::error::Result;
use crate::graph::{Knowledge, Node, Program, Source, Traced, trace};
use crate::layout::Dim;
use crate::runtime::Context;
use crate::value::{FromValue, Value};
use crate::{ensure, error, fail};

pub struct Compiled {
    pub program: Program,
    /// The arguments of a function under `jit`.
    parameters: Vec<Traced>,
}

fn name(node: &Node) -> Option<&str> {
    if let Source::Input(name) = &node.source { name.as_deref() } else { None }
}

impl Compiled {
    /// A program of placeholders or, under `jit`, of `parameters`.
    pub fn new(outputs: &[Array], parameters: Option<Vec<Traced>>) -> Result<Self> {
        let (program, is_jit) = (Program::new(&traced(outputs)?), parameters.is_some());
        let parameters = parameters.unwrap_or_default();
        for node in program.inputs() {
            match name(node) {
                Some(name) => {
                    ensure!(
                        !is_jit,
                        Type,
                        "the function uses the placeholder '{name}'; pass it as an argument"
                    );
                    let twin = program
                        .inputs()
                        .find(|other| other.id != node.id && self::name(other) == Some(name));
                    if let Some(twin) = twin {
                        fail!(
                            Value,
                            "two placeholders are named '{name}': {} and {}",
                            node.outputs[0],
                            twin.outputs[0]
                        );
                    }
                }
                None => {
                    let is_own = parameters.iter().any(|parameter| parameter.node.id == node.id);
                    ensure!(
                        is_own,
                        Type,
                        "a traced array was used outside the function that made it"
                    );
                }
            }
        }
        Ok(Self { program, parameters })
    }

    /// Runs under `jit`, on arguments with the specs of the parameters.
    pub fn call(&self, arguments: &[Array]) -> Result<Vec<Array>> {
        let specs = self.parameters.iter().map(Traced::spec);
        ensure!(
            specs.eq(arguments.iter().map(Array::spec)),
            Type,
            "the arguments differ from the traced ones"
        );
        let pairs = || self.parameters.iter().zip(arguments);
        let given = |node: &std::rc::Rc<Node>| {
            Some(pairs().find(|pair| pair.0.node.id == node.id)?.1.clone())
        };
        run(&self.program, &self.program.inputs().filter_map(given).collect::<Vec<_>>(), &[])
    }

    /// Runs on a value for each placeholder, and for each size that their shapes do not give.
    pub fn run(&self, bindings: Vec<(String, Value)>) -> Result<Vec<Array>> {
        let (mut sizes, own_sizes) = (Vec::new(), self.program.sizes());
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
            let (name, dtype) = (name(node).unwrap_or_default(), node.outputs[0].dtype);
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
        run(&self.program, &arguments, &sizes)
    }
}

fn run(program: &Program, arguments: &[Array], sizes: &[(Dim, i64)]) -> Result<Vec<Array>> {
    let views: Vec<_> = arguments.iter().map(Array::view).collect::<Result<_>>()?;
    let context = Context { is_tracing: trace::start().is_some(), ..Context::current() };
    context.enter(|| program.run(&views, sizes)?.into_iter().map(Array::from_view).collect())
}

/// Computes the results of a transform now, unless they belong to a trace or to placeholders.
pub fn settle(results: Vec<Array>) -> Result<Vec<Array>> {
    let values = traced(&results)?;
    if trace::start().is_some()
        || values.iter().any(|value| value.node.knowledge == Knowledge::Open)
    {
        return Ok(results);
    }
    run(&Program::new(&values), &[], &[])
}
