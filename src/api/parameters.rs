//! Matches the arguments of a call to a function's parameters.

use super::Function;
use super::converted::{Argument, Converted, ParameterType};
use crate::array::{Array, Operand};
use crate::error::{Error, Result};
use crate::ops::ufuncs::to_operand;
use crate::scalar::Op;
use crate::value::{FromValue, Target, Value};
use crate::{ensure, fail};
use std::mem::take;

pub(super) struct Parameter {
    /// A position in `PARAMETER_NAMES`.
    pub name: u16,
    /// A position in `DEFAULTS`.
    pub default: u8,
    pub role: Role,
    /// `None` for an `out` that the Rust function leaves to its caller.
    pub rust_type: Option<ParameterType>,
}

/// What a parameter is when no argument is given for it.
pub enum Fallback {
    Required,
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    Text(&'static str),
    Numbers(&'static [f64]),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Plain,
    /// A list of all further positional arguments.
    Rest,
    /// A list of the names of unknown options, for a function that refuses them in its own way.
    Unknown,
    /// The function writes to it.
    Target,
    /// The function's result is written to it.
    Out,
}

/// One value for each parameter of a function.
pub struct Arguments {
    pub(super) function: &'static Function,
    values: Vec<Value>,
}

impl Arguments {
    pub(super) fn bind(function: &'static Function, mut values: Vec<Value>) -> Result<Self> {
        let parameters = function.parameters;
        let with_role = |role| parameters.iter().position(|parameter| parameter.role == role);
        let options = take_options(&mut values);
        // Among the keys of `get` and the like, undefined has no default and can only be a mistake.
        let ends_in_rest = parameters.last().is_some_and(|last| last.role == Role::Rest);
        while !ends_in_rest && values.pop_if(|value| matches!(value, Value::Undefined)).is_some() {}
        let (most, given) = (function.positional.into(), values.len());
        if let Some(rest) = with_role(Role::Rest) {
            values.resize(given.max(rest), Value::Undefined);
            let others = values.split_off(rest);
            values.push(Value::List(others));
        } else {
            ensure!(
                given <= most,
                Type,
                "takes at most {most} arguments by position, but got {given}"
            );
        }
        values.resize(parameters.len(), Value::Undefined);

        let mut unknown = Vec::new();
        for (name, value) in options {
            let is_named =
                |p: &Parameter| p.name() == name && !matches!(p.role, Role::Rest | Role::Unknown);
            match parameters.iter().position(is_named).map(|at| &mut values[at]) {
                Some(slot @ Value::Undefined) => *slot = value,
                Some(_) if matches!(value, Value::Undefined) => {}
                Some(_) => fail!(Type, "got '{name}' both by position and by name"),
                // There are no subclasses, so NumPy's choice to keep them changes nothing.
                None if name == "subok" && matches!(value, Value::Bool(_)) => {}
                None => unknown.push(name),
            }
        }
        match (with_role(Role::Unknown), unknown.first()) {
            (Some(at), _) => values[at] = unknown.into(),
            (None, Some(name)) => fail!(Type, "unknown option '{name:.60}'"),
            (None, None) => {}
        }
        for (value, parameter) in values.iter_mut().zip(parameters) {
            if matches!(value, Value::Undefined) {
                *value = parameter.default_value()?;
            }
        }
        Ok(Self { function, values })
    }

    /// Converts the arguments that the function takes, in order.
    #[inline(never)]
    pub(super) fn converted(mut self) -> Result<Converted> {
        let mut converted = [const { Argument::Empty }; _];
        for (position, parameter) in self.function.parameters.iter().enumerate() {
            if let Some(rust_type) = parameter.rust_type {
                let argument = rust_type.convert(self.remove(position));
                converted[position] = argument.map_err(|error| self.blame(position, error))?;
            }
        }
        Ok(converted)
    }

    /// Converts one argument, which can be done once.
    pub(super) fn take<T: FromValue>(&mut self, position: usize) -> Result<T> {
        T::from_value(self.remove(position)).map_err(|error| self.blame(position, error))
    }

    pub(super) fn take_operand(&mut self, op: Op, position: usize) -> Result<Operand> {
        to_operand(op, self.remove(position)).map_err(|error| self.blame(position, error))
    }

    #[inline(never)]
    fn remove(&mut self, position: usize) -> Value {
        take(&mut self.values[position])
    }

    #[inline(never)]
    fn blame(&self, position: usize, error: Error) -> Error {
        error.in_parameter(self.function.parameters[position].name())
    }

    pub(super) fn take_out(&mut self) -> Result<Option<Target>> {
        let at = self.function.parameters.iter().position(|parameter| parameter.role == Role::Out);
        at.map_or(Ok(None), |at| self.take(at))
    }

    pub(super) fn is_lazy(&self) -> bool {
        self.values.iter().any(Value::is_lazy)
    }

    fn written(&self) -> impl Iterator<Item = &Value> {
        let pairs = self.values.iter().zip(self.function.parameters);
        pairs.filter(|(_, p)| matches!(p.role, Role::Target | Role::Out)).map(|(value, _)| value)
    }

    /// The copies of typed arrays that the call writes to. The caller must copy them back.
    pub fn typed_targets(&self) -> impl Iterator<Item = &Array> {
        self.written()
            .filter_map(|value| if let Value::Typed(array, _) = value { Some(array) } else { None })
    }

    /// The `NDArray` that the call writes to, if any.
    pub fn target(&self) -> Option<Array> {
        self.written().find_map(|value| {
            if let Value::Array(array) = value { Some(array.clone()) } else { None }
        })
    }

    /// Shields the operands from writes that are made while the call waits.
    pub(super) fn snapshot(&mut self) -> Result<()> {
        self.replace_arrays(&Array::snapshot)
    }

    pub(super) fn replace_arrays(
        &mut self,
        replace: &dyn Fn(&Array) -> Result<Array>,
    ) -> Result<()> {
        self.values.iter_mut().try_for_each(|value| value.replace_arrays(replace))
    }
}

/// Removes a trailing object, unless its keys are axis numbers, which makes it an argument.
fn take_options(values: &mut Vec<Value>) -> Vec<(String, Value)> {
    let is_options = |value: &mut Value| match value {
        Value::Object(entries) => {
            entries.first().is_none_or(|(key, _)| key.parse::<i64>().is_err())
        }
        _ => false,
    };
    match values.pop_if(is_options) {
        Some(Value::Object(entries)) => entries,
        _ => Vec::new(),
    }
}

impl Parameter {
    fn default_value(&self) -> Result<Value> {
        Ok(match *self.fallback() {
            Fallback::Required => fail!(Type, "the argument '{}' is missing", self.name()),
            Fallback::Undefined => Value::Undefined,
            Fallback::Null => Value::Null,
            Fallback::Bool(value) => value.into(),
            Fallback::Number(value) => value.into(),
            Fallback::Text(text) => text.into(),
            Fallback::Numbers(numbers) => numbers.to_vec().into(),
        })
    }
}
