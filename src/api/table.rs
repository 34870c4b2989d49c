//! The table of public functions, which the build script makes from the signatures in the doc
//! comments of `ops` and the rows of `scalar`.
//!
//! It is written as columns, and put together at its first use, since pointers do not compress.

use super::converted::{Converted, ParameterType, to_pending, to_value};
use super::parameters::{Fallback, Parameter, Role};
use crate::error::Result;
use crate::scalar::Op;
use crate::value::Value;
use futures_util::future::LocalBoxFuture;
use std::sync::LazyLock;

pub struct Function {
    pub name: &'static str,
    pub(super) parameters: &'static [Parameter],
    /// How many of the parameters may go by position.
    pub(super) positional: u8,
    pub(super) body: Body,
}

#[derive(Clone, Copy)]
pub(super) enum Body {
    Ufunc(Op),
    Immediate(fn(&mut Converted) -> Result<Value>),
    /// Needs values before it can finish.
    Reading(fn(&mut Converted) -> LocalBoxFuture<Result<Value>>),
}

/// A function has the next of `FUNCTION_NAMES`, and the next `count` of `PARAMETERS`.
struct Entry {
    count: u8,
    positional: u8,
    body: Body,
}

include!(concat!(env!("OUT_DIR"), "/functions.rs"));

pub static FUNCTIONS: LazyLock<Vec<Function>> = LazyLock::new(|| {
    let (mut functions, mut rest) = (Vec::new(), PARAMETERS);
    for (name, &Entry { count, positional, body }) in FUNCTION_NAMES.split(',').zip(ENTRIES) {
        let parameters;
        (parameters, rest) = rest.split_at(count.into());
        functions.push(Function { name, parameters, positional, body });
    }
    functions
});

static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| PARAMETER_NAMES.split(',').collect());

impl Parameter {
    pub(super) fn name(&self) -> &'static str {
        NAMES[usize::from(self.name)]
    }

    pub(super) fn fallback(&self) -> &'static Fallback {
        &DEFAULTS[usize::from(self.default)]
    }
}
