//! Writes in place. To a lazy array, a write gives its base a new value.

use super::primitives::{Elementwise, Scatter, smoothed};
use crate::array::Chained;
use crate::dtype::{DType, Scalar};
use crate::error::{Result, TryVec};
use crate::fail;
use crate::graph::{Array, Availability, Lazy, apply_one, is_tracing, stored, trace};
use crate::kernel::{IndexMode, Kernel, Lambda};
use crate::layout::Dim;
use crate::runtime::{self, Context, View};
use crate::scalar::Signature;

/// A scatter takes up to about so many times as long for an element as a copy does.
const SMALL_PART: i64 = 8;

#[derive(Clone, Copy)]
pub enum Update {
    /// The input is broadcast and cast.
    Assign,
    Elementwise(Signature),
    /// The inputs are the values, and then the indices.
    Scatter(Scatter),
}

/// Writes to memory.
pub fn write(update: Update, inputs: Vec<View>, target: &View) -> Result<()> {
    if inputs.iter().chain([target]).any(|view| view.layout.size() == 0) {
        return runtime::update_nothing(inputs, target);
    }
    let kernel = match update {
        Update::Assign if runtime::assign_at_once(target, &inputs[0]).is_some() => return Ok(()),
        Update::Assign => Kernel::Map(Lambda::conversion(inputs[0].dtype, target.dtype)),
        Update::Elementwise(signature) => Elementwise(signature).kernel(&inputs, target.dtype),
        Update::Scatter(Scatter { mode, combine }) => Kernel::Scatter { mode, combine },
    };
    runtime::update(kernel, inputs, target)
}

impl Array {
    /// Overwrites the elements with `values`, broadcast and cast.
    pub fn assign(&self, values: &Self) -> Result<()> {
        values.check_broadcasts_to(self.shape())?;
        self.local().update(Update::Assign, &[&values.local()])
    }

    /// The same values, in a form from which `target` can be written. Memory needs them now, so
    /// there are none if they are not yet known.
    pub fn in_time_for(&self, target: &Self) -> Result<Option<Self>> {
        Ok(match self.lazy().filter(|_| !target.is_lazy()) {
            None => Some(self.clone()),
            Some(lazy) if lazy.availability() > Availability::OnDevice => None,
            Some(_) => Some(Self::from_view(self.view()?)?),
        })
    }

    /// Overwrites the elements with one value, for which it seldom has to make an array.
    pub fn fill(&self, value: Scalar) -> Result<()> {
        let element = value.to_element(self.dtype())?;
        let view = self.stored().filter(|_| self.is_writable() && !is_tracing());
        match view.and_then(|view| runtime::fill_at_once(view, element)) {
            Some(()) => Ok(()),
            None => self.assign(&Self::scalar(value, self.dtype())?),
        }
    }

    /// Changes the elements in place, for every view of them.
    pub(super) fn update(&self, update: Update, inputs: &[&Self]) -> Result<()> {
        self.check_writable()?;
        if let (Some(target), Some(views)) =
            (self.stored(), stored(inputs).filter(|_| !is_tracing()))
        {
            return write(update, views, target);
        }
        // Inside a trace, a call may still fill an array of its own with values that are known.
        let is_own = |view: &&View| view.is_made_by(Context::current().serial);
        if let Some(target) = self.stored().filter(|view| trace::start().is_none() || is_own(view))
        {
            return write(update, inputs.iter().map(|input| input.view()).try_vec()?, target);
        }
        let own =
            self.lazy().filter(|lazy| trace::start().is_none_or(|start| lazy.born() >= start));
        let Some(lazy) = own else {
            fail!(
                Type,
                "cannot write traced values to an array from outside the trace; write to a copy"
            )
        };
        if trace::is_in_loop()
            && let Some(base) = self.scattered_to_base(&lazy, update, inputs)?
        {
            lazy.set_base_value(base.traced()?);
            return Ok(());
        }
        let value = match update {
            Update::Assign => inputs[0].clone(),
            Update::Elementwise(signature) => {
                smoothed(apply_one(&Elementwise(signature), inputs)?)?
            }
            Update::Scatter(scatter) => apply_one(&scatter, &[&[self], inputs].concat())?,
        };
        let value = value.cast(self.dtype()).broadcast_to(self.shape())?;
        let base = if self.shape().contains(&Dim::ZERO) {
            // Nothing changes, but the checks of the indices must still run.
            Self::from(lazy.base_value()).after(&[value])?
        } else {
            lazy.base_with(value)?.shaped_by(self)?
        };
        lazy.set_base_value(base.traced()?);
        Ok(())
    }

    /// The base's values after a write to a small part of it, as one scatter on the whole base. A
    /// loop does that in place, where it would otherwise copy the base at each step.
    fn scattered_to_base(
        &self,
        lazy: &Lazy,
        update: Update,
        inputs: &[&Self],
    ) -> Result<Option<Self>> {
        let view = self.traced()?;
        let base = Self::from(lazy.base_value());
        let (Ok(size), Ok(own)) = (base.size().known(), self.size().known()) else {
            return Ok(None);
        };
        if own == 0 || base.dtype() != self.dtype() || view.node.has_assumptions() {
            return Ok(None);
        }
        let written = if let Update::Scatter(_) = update { inputs[0].size() } else { own.into() };
        if !written.known().is_ok_and(|count| count > 0 && count <= size / SMALL_PART) {
            return Ok(None);
        }
        let positions =
            || lazy.path().follow(&Self::iota(size, DType::Int32).reshape(base.shape())?);
        let replacing = Scatter { mode: IndexMode::Clip, combine: None };
        let (positions, values, scatter) = match update {
            Update::Scatter(scatter) if own == size && lazy.is_contiguous() => {
                let whole = base.reshape(self.shape())?;
                return apply_one(&scatter, &[&[&whole], inputs].concat())
                    .reshape(base.shape())
                    .map(Some);
            }
            Update::Scatter(Scatter { mode, combine }) => {
                let indices: Vec<_> = inputs[1..].iter().map(|&indices| indices.clone()).collect();
                (
                    positions()?.gather(&indices, mode)?,
                    inputs[0].clone(),
                    Scatter { combine, ..replacing },
                )
            }
            Update::Assign => (positions()?, inputs[0].clone(), replacing),
            Update::Elementwise(own) => {
                (positions()?, apply_one(&Elementwise(own), inputs)?, replacing)
            }
        };
        base.ravel()?.scattered(&[positions], &values, scatter).reshape(base.shape()).map(Some)
    }
}
