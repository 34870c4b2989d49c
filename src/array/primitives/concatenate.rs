//! Joining arrays.

use crate::error::{Result, TryVec};
use crate::graph::{
    Array, Batch, Cost, Cotangents, Dependence, Eager, Fusable, Index, Linear, Lowering,
    MAX_BUFFERS, Planned, Primitive, Pullback, Pushforward, Site, Spec, Supported, Tangents,
    apply_one,
};
use crate::kernel::{ExprId, IndexMode, Kernel};
use crate::layout::{Dim, broadcast_shapes};
use crate::runtime::View;
use crate::scalar::Op;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Concatenate {
    axis: usize,
    /// Whether one kernel can read all the parts.
    fits_kernel: bool,
}

impl Primitive for Concatenate {
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        let mut joined = inputs[0].clone();
        for part in &inputs[1..] {
            debug_assert!(part.dtype == joined.dtype && part.shape.len() == joined.shape.len());
            joined.shape[self.axis] = joined.shape[self.axis] + part.shape[self.axis];
        }
        Ok(vec![joined])
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        call.run(Kernel::Concatenate { axis: self.axis })
    }

    fn lowering(&self) -> Lowering<'_> {
        if self.fits_kernel { Lowering::Fused(self) } else { Lowering::Opaque { may_fail: false } }
    }

    /// The mask has length 1 along the other axes wherever those of the parts do.
    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        call.within(&|| {
            let mut masks: Vec<_> = call.inputs.iter().map(Supported::reached).try_vec()?;
            let mut shape = vec![1.into(); masks[0].rank()];
            for mask in &masks {
                shape = broadcast_shapes(&[&shape, &mask.shape_with(self.axis, 1)])?;
            }
            for (mask, part) in masks.iter_mut().zip(call.inputs) {
                shape[self.axis] = part.value.dim(self.axis);
                *mask = mask.broadcast_to(&shape)?;
            }
            concatenate(&masks, self.axis)
        })
    }

    fn planned(&self) -> Planned<'_> {
        Planned::Kernel(Kernel::Concatenate { axis: self.axis })
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        Dependence::linear_in(0..inputs.len(), inputs)
    }

    fn cost(&self, inputs: usize) -> Cost {
        Cost { nodes: 6 * inputs, ..Cost::of_work(1) }
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let lengths = call.inputs.iter().map(|part| part.dim(self.axis));
        let starts: Vec<_> = lengths
            .scan(Dim::ZERO, |end, length| Some(std::mem::replace(end, *end + length)))
            .collect();
        call.each(&|k, g| g.slice(self.axis, starts[k], call.inputs[k].dim(self.axis)))
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.linear(self)
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        call.apply(&Self { axis: self.axis + call.axes(), ..*self }, Batch::filled)
    }
}

impl Fusable for Concatenate {
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn element(&self, site: &mut Site) -> ExprId {
        let (axis, position) = (self.axis, site.position);
        let (mut start, mut source, mut joined) = (Dim::ZERO, position.to_vec(), None);
        for input in 0..site.input_count() {
            let shape = site.shape(input);
            let index = position[axis].shifted(Dim::ZERO - start).node(site.lambda());
            source[axis] = Index::of(IndexMode::Clip.position(site.lambda(), index, shape[axis]));
            let part = site.read(input, &Index::broadcast(&source, shape));
            let is_earlier = site.lambda().with_size(Op::Less, index, Dim::ZERO);
            joined = Some(
                joined.map_or(part, |earlier| site.lambda().select(is_earlier, earlier, part)),
            );
            start = start + shape[axis];
        }
        joined.expect("there is at least one part")
    }

    fn is_pointwise_in(&self, _: usize) -> bool {
        false
    }
}

/// Joins arrays that have one dtype, and one shape apart from `axis`. There is at least one.
pub fn concatenate(parts: &[Array], axis: usize) -> Result<Array> {
    apply_one(
        &Concatenate { axis, fits_kernel: parts.len() <= MAX_BUFFERS },
        &parts.iter().collect::<Vec<_>>(),
    )
}
