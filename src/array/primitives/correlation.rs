//! Correlation along any number of axes, with strides, dilation and channels.

use super::product::widened;
use super::{Movement, one};
use crate::array::Chained;
use crate::array::support::guarded;
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::rewrite::{first_of, only};
use crate::graph::{
    Array, Batch, Cost, Cotangents, Dependence, Eager, Linear, Lowering, Planned, Primitive,
    Pullback, Pushforward, Rearrangement, Spec, Support, Supported, Tangents, apply_one,
};
use crate::kernel::{Routine, Spacing};
use crate::layout::Dim;
use crate::runtime::View;

/// The inputs and the output are those of `Routine::Correlate`.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Correlate {
    spacings: Vec<Spacing>,
    /// The number of windows along each axis that has a spacing.
    windows: Vec<Dim>,
}

impl Primitive for Correlate {
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        let (kernel, signal) = (&inputs[0].shape, &inputs[1].shape);
        let items = signal.len() - self.windows.len() - 1;
        debug_assert!(inputs[0].dtype == inputs[1].dtype && kernel.len() == signal.len());
        debug_assert!(
            kernel[..items - 1] == signal[..items - 1] && kernel[items] == signal[items - 1]
        );
        one([&kernel[..items], &[signal[items]], &self.windows].concat(), inputs[0].dtype)
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        call.run_routine(self.routine())
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: false }
    }

    /// Correlations of the mask count the terms that each element has a part in.
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        let Some(k) = call.masked_factor() else { return call.giving(Support::Everywhere) };
        let ones = |shape: &[Dim]| Array::full(shape, 1.into(), DType::Float32);
        let mut inputs = vec![ones(call.inputs[1 - k].value.shape())?];
        inputs.insert(k, call.inputs[k].reached_in_full().cast(DType::Float32)?);
        let reached = apply_one(self, &[&inputs[0], &inputs[1]])?;
        let needed = self.cotangent(&inputs, 1 - k, &ones(reached.shape())?).gt(0)?;
        let value = first_of(call.without_unneeded(1 - k, Support::Within(needed)))?;
        only(guarded(value, Support::Within(reached.gt(0)?)))
    }

    fn planned(&self) -> Planned<'_> {
        Planned::routine(self.routine())
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        Dependence::product(inputs)
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        call.each(&|k, g| self.cotangent(call.inputs, k, g))
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.multilinear(self)
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        call.apply(self, Batch::filled)
    }
}

impl Correlate {
    #[inline(never)]
    fn routine(&self) -> Routine {
        Routine::Correlate(self.spacings.clone())
    }

    /// The cotangent of input `k`. Each is a correlation again.
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn cotangent(&self, inputs: &[Array], k: usize, g: &Array) -> Result<Array> {
        let first = g.rank() - self.windows.len();
        let swapped = |array: &Array| array.swap_axes(first - 2, first - 1);
        let (mut own, (mut kernel, mut signal)) = (self.clone(), (inputs[0].clone(), g.clone()));
        own.windows.copy_from_slice(&inputs[k].shape()[first..]);
        if k == 0 {
            // The windows and the taps change roles, as do the items and the channels.
            for Spacing { stride, dilation } in &mut own.spacings {
                std::mem::swap(stride, dilation);
            }
            return apply_one(&own, &[g, &swapped(&inputs[1])?]);
        }
        // The reversed kernel runs over the cotangent, with zeros between its elements and around.
        for (at, spacing) in own.spacings.iter_mut().enumerate() {
            let (axis, step) = (first + at, std::mem::replace(&mut spacing.stride, 1) as i64);
            let (taps, samples, length) = (kernel.dim(axis), inputs[1].dim(axis), g.dim(axis));
            let span = (taps - 1) * spacing.dilation;
            let start = span - (taps + length - samples).max(0).div_floor(2);
            let zeros = Array::zeros(&signal.shape_with(axis, samples + span), g.dtype())?;
            signal = Movement::Slice { axis, start, step, length }.replacing(&zeros, &signal)?;
            kernel = kernel.reversed(axis)?;
        }
        apply_one(&own, &[&swapped(&kernel)?, &signal])
    }
}

impl Array {
    /// The correlation of this signal with a kernel, in their common dtype, for these numbers of
    /// windows. The shapes are those of `Routine::Correlate`.
    #[inline(never)]
    pub fn correlated(
        &self,
        kernel: &Self,
        spacings: Vec<Spacing>,
        windows: Vec<Dim>,
    ) -> Result<Self> {
        let dtype = self.dtype().promote(kernel.dtype());
        let wide = widened(dtype);
        apply_one(&Correlate { spacings, windows }, &[&kernel.cast(wide)?, &self.cast(wide)?])
            .cast(dtype)
    }

    /// The middle `length` values of the full convolution of two vectors that have elements. An odd
    /// value is left out at the end.
    pub fn convolve(&self, taps: &Self, length: Dim) -> Result<Self> {
        let (kernel, adjacent) =
            (taps.reversed(0).with_rank(3)?, Spacing { stride: 1, dilation: 1 });
        self.with_rank(3)?.correlated(&kernel, vec![adjacent], vec![length]).ravel()
    }
}
