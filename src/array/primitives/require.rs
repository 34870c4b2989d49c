//! Range checks.

use crate::array::{Operand, select};
use crate::dtype::{DType, Scalar};
use crate::error::{Error, Result};
use crate::graph::rewrite::only;
use crate::graph::{
    Array, Batch, Cost, Cotangents, Eager, Limit, Lowering, Primitive, Pullback, Pushforward,
    RangeCheck, Spec, Tangents, apply_one,
};
use crate::kernel::IndexMode;
use crate::layout::Dim;
use crate::runtime::{View, require};
use crate::{ensure, error};
use std::rc::Rc;

/// The same integers, or an error if one is out of range.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Require(RangeCheck);

impl Primitive for Require {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        debug_assert!(!inputs[0].dtype.is_inexact());
        Ok(vec![inputs[0].clone()])
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        only(require(&call.inputs[0], self.0.requirement(call.sizes)?))
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Check(&self.0)
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        call.zero()
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.zero()
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        call.apply(self, Batch::filled)
    }

    fn collect_sizes(&self, sizes: &mut Vec<Dim>) {
        for bound in self.0.bounds {
            if let Limit::Size(size) = bound {
                size.collect_sizes(sizes);
            }
        }
    }
}

/// A check of `values` that applies only where `condition` is true.
pub fn check_where(check: &RangeCheck, condition: &Array, values: &Array) -> Result<Array> {
    // Elsewhere the upper bound takes the place of the values, in a dtype that holds both.
    let (highest, dtype) = match check.bounds[1] {
        Limit::Size(size) => (size.into(), DType::Int64),
        Limit::Integer(high) if values.dtype() == DType::Uint64 && high >= 0 => {
            (Scalar::Int(high.min(u64::MAX.into())).into(), DType::Uint64)
        }
        Limit::Integer(high) => {
            (Operand::from(high.clamp(i64::MIN.into(), i64::MAX.into()) as i64), DType::Int64)
        }
    };
    let is_narrowed = values.dtype() == DType::Uint64 && dtype == DType::Int64;
    let values = if is_narrowed { values.min(i64::MAX)? } else { values.clone() };
    apply_one(&Require(check.clone()), &[&select(condition, values.cast(dtype), highest)?])
}

impl Array {
    /// The same integers, provided that all lie in `low..=high`. Values on the host are checked
    /// now; otherwise the error rejects whatever is computed from the result. `error` gets a value
    /// that is out of range, and `high`.
    pub fn require(
        &self,
        low: impl Into<Limit>,
        high: impl Into<Limit>,
        error: impl Fn(i128, i128) -> Error + 'static,
    ) -> Result<Self> {
        self.checked(RangeCheck { bounds: [low.into(), high.into()], error: Rc::new(error) })
    }

    fn checked(&self, check: RangeCheck) -> Result<Self> {
        apply_one(&Require(check), &[&self.local()])
    }

    /// A copy that fails if `checked`, a 0-d result of [`Self::require`], does.
    pub fn provided(&self, checked: &Self) -> Result<Self> {
        select(checked, self, self)
    }

    /// The same indices, made fit for `mode` on an axis of `length`, whose number errors name.
    pub fn checked_indices(&self, mode: IndexMode, length: Dim, axis: usize) -> Result<Self> {
        let has_room = length != 0 || self.is_empty();
        ensure!(has_room, Index, "cannot index axis {axis}, which has size 0");
        if mode != IndexMode::Checked {
            return Ok(self.clone());
        }
        let error = move |index, last: i128| {
            error!(Index, "index {index} is out of bounds for axis {axis} with size {}", last + 1)
        };
        self.require(Dim::from(0) - length, length - 1, error)
    }
}
