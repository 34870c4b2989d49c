//! Work that needs values on the host.

use super::{Array, Spec, run_on_host};
use crate::cpu::{Input, Output};
use crate::dtype::DType;
use crate::ensure;
use crate::error::{Result, TryVec};
use crate::graph::rewrite::first_of;
use crate::layout::Dim;
use crate::runtime::{Context, is_host_work};

impl Array {
    /// A flat array of `dtype` with the same bytes as this one, which is on the host.
    pub fn reinterpret(&self, dtype: DType) -> Result<Self> {
        let values = self.read_now()?;
        let (bytes, width) = (values.bytes(), dtype.width());
        let size = bytes.len();
        ensure!(
            size % width == 0,
            Value,
            "{size} bytes are not a whole number of {dtype} elements"
        );
        Self::filled(&[(size / width).into()], dtype, &mut |own| {
            match dtype {
                // Kernels rely on a boolean's byte being 0 or 1.
                DType::Bool => own.iter_mut().zip(bytes).for_each(|(own, &b)| *own = b.min(1)),
                _ => own.copy_from_slice(bytes),
            }
            Ok(())
        })
    }

    /// The array, if it is stored and its values are on the host already.
    pub fn at_hand(&self) -> Option<&Self> {
        self.stored().is_some_and(|view| view.is_on_host()).then_some(self)
    }

    /// The same values, stored on the host, or the error that says why they cannot be had now.
    pub fn stored_on_host(&self) -> Result<Self> {
        if self.at_hand().is_some() {
            return Ok(self.clone());
        }
        let values = self.read_now()?;
        Context::on_host(|| Self::from_slice(values.bytes(), self.shape(), self.dtype()))
    }

    /// The coordinates of a mask's true elements, unless their number would have to be waited for.
    pub fn true_coordinates_now(&self) -> Option<Result<Self>> {
        let find = || self.true_coordinates(self.count_nonzero()?.length_now()?);
        let is_at_hand = self.at_hand().is_some() || self.is_lazy() && self.is_on_host();
        is_at_hand.then(|| Context::on_host(find))
    }
}

/// Runs `body` on the host if the operands are at hand there, so that its results are too.
pub fn beside<T>(operands: &[&Array], body: impl FnOnce() -> T) -> T {
    let are_at_hand = operands.iter().all(|operand| operand.at_hand().is_some());
    if are_at_hand { Context::on_host(body) } else { body() }
}

/// Queues `body`, which gets copies of the inputs whose values it can read at once, and must give
/// an array that matches `output`.
pub fn on_host(
    inputs: &[&Array],
    output: Spec,
    body: impl Fn(&[Array]) -> Result<Array> + 'static,
) -> Result<Array> {
    let function = move |inputs: &[Input], outputs: &mut [Output]| {
        let copy = |input: &Input| {
            let shape: Vec<Dim> = input.layout.shape.iter().map(|&length| length.into()).collect();
            Array::from_slice::<u8>(input.elements(), &shape, input.dtype)
        };
        let arrays: Vec<_> = inputs.iter().map(copy).try_vec()?;
        let result = Context::on_host(|| body(&arrays))?.read_now()?;
        outputs[0].elements_mut().copy_from_slice(result.bytes());
        Ok(())
    };
    first_of(run_on_host(inputs, vec![output], function))
}

/// A loop of the CPU that does in one pass what a composite does in many. For every input the two
/// must give the same values, since either may run.
pub struct Shortcut<'a> {
    pub routine: fn(&[Input], &mut Output) -> Result<()>,
    pub operands: &'a [&'a Array],
    pub result: Spec,
    /// The nanoseconds by which `auto` tells work that might be better on the GPU.
    pub cost: f64,
}

impl Shortcut<'_> {
    /// Runs the loop where the work belongs on the host. The composite serves otherwise, and for derivatives.
    #[inline(never)]
    pub fn or(self, composite: &dyn Fn() -> Result<Array>) -> Result<Array> {
        let Self { routine, operands, result, cost } = self;
        let is_near = |own: &&Array| own.is_lazy() || own.at_hand().is_some();
        if !(operands.iter().all(is_near) && is_host_work(&[], cost)) {
            return composite();
        }
        let run = move |inputs: &[Input], outputs: &mut [Output]| routine(inputs, &mut outputs[0]);
        run_on_host(operands, vec![result], run)?.remove(0).differentiated_as(composite)
    }

    /// As [`Self::or`], for a composite that repays the GPU only once a trace has fused it. There a
    /// few values are better fused with the steps around them.
    pub fn or_fused(self, composite: &dyn Fn() -> Result<Array>) -> Result<Array> {
        let first = self.operands[0];
        if !first.is_lazy() {
            return Self { cost: 0.0, ..self }.or(composite);
        }
        if first.size().known().unwrap_or(0) < 256 { composite() } else { self.or(composite) }
    }
}
