//! Turns a kernel into steps. A small one becomes nests, with a step between them for each operation
//! that has no SIMD code. A large one runs as it does outside a plan, whose setup it then repays.

use super::lanes::has_code;
use super::nest::Nest;
use super::{Builder, PlanStep, PlanValue};
use crate::cpu::regions::{self, Part};
use crate::error::Result;
use crate::kernel::{Expr, ExprId, IndexMode, Kernel, Lambda, MemoryView};
use crate::layout::{Layout, MAX_RANK};
use crate::scalar::{Loop, Signature};

/// Past this many elements, what passes between nests no longer stays in the cache.
const MOST_NESTED: usize = 1 << 16;
/// The CPU's own scatter is faster for more elements than this.
const MOST_SCATTERED: usize = 1 << 10;

impl Builder {
    pub(super) fn compiles(&self, elements: usize) -> bool {
        elements <= MOST_NESTED && self.modules.as_ref().is_some_and(|modules| modules.has_room())
    }

    /// Adds a kernel, unless its outputs are empty. The inputs of a general lambda are contiguous.
    pub fn kernel(
        &mut self,
        kernel: Kernel,
        inputs: &[PlanValue],
        outputs: &[PlanValue],
    ) -> Result<()> {
        if outputs.iter().all(|output| output.layout.size() == 0) {
            return Ok(());
        }
        let output = &outputs[0];
        match kernel {
            Kernel::Map(lambda) if lambda.is_general => {
                let inputs = self.flat(inputs);
                if !self.compiles(output.layout.size()) {
                    self.general(Kernel::Map(lambda), &inputs, outputs);
                    return Ok(());
                }
                for part in parts(&lambda, &inputs, &output.layout) {
                    let target = output.with_layout(part.layout.clone(), output.dtype);
                    let inputs = inputs_of(&part, &inputs);
                    self.map(part.lambda, inputs, &target)?;
                }
            }
            Kernel::Map(lambda) => self.map(lambda, inputs.to_vec(), output)?,
            Kernel::Reduce(reduction) => self.reduce(reduction, inputs, output)?,
            Kernel::Scatter { mode, combine } => self.scatter(mode, combine, inputs, output)?,
            Kernel::Concatenate { axis } => {
                let mut start = 0;
                for input in inputs {
                    let length = input.layout.shape[axis];
                    let layout = output.layout.sliced(axis, start, 1, length);
                    self.copy(input, &output.with_layout(layout, output.dtype))?;
                    start += length;
                }
            }
            Kernel::Routine(ref routine) if !routine.takes_strides() => {
                let mut packed = Vec::new();
                for input in inputs {
                    packed.push(self.contiguous(input.clone())?);
                }
                self.general(kernel, &packed, outputs);
            }
            Kernel::Routine(_) | Kernel::Gather(_) | Kernel::Pad(_) => {
                self.general(kernel, inputs, outputs);
            }
        }
        Ok(())
    }

    pub fn copy(&mut self, from: &PlanValue, to: &PlanValue) -> Result<()> {
        self.map(Lambda::conversion(from.dtype, to.dtype), vec![from.clone()], to)
    }

    /// The values of a general lambda over `shape` with no copy, if they are all of one input's buffer.
    pub fn unchanged(
        &self,
        lambda: &Lambda,
        inputs: &[PlanValue],
        shape: &[usize],
    ) -> Option<PlanValue> {
        let ([input], whole) = (inputs, Layout::contiguous(shape.to_vec())) else { return None };
        let is_load = matches!(lambda.nodes().last()?.0, Expr::Load { .. });
        (is_load
            && whole.size() > 0
            && input.layout.size() == whole.size()
            && self.is_whole(input))
        .then_some(())?;
        let [part] = &parts(lambda, &self.flat(inputs), &whole)[..] else { return None };
        let ([_], [(_, read)]) = (part.lambda.nodes(), &part.reads[..]) else { return None };
        (read.is_contiguous() && read.offset == 0).then(|| input.with_layout(whole, input.dtype))
    }

    /// Contiguous operands as a general lambda reads them: along one axis, and never empty.
    pub(super) fn flat(&self, operands: &[PlanValue]) -> Vec<PlanValue> {
        let flat = |operand: &PlanValue| match operand.layout.size() {
            0 => self.zero(operand.dtype),
            size => operand.run(operand.layout.offset, size),
        };
        operands.iter().map(flat).collect()
    }

    /// Stores the values of a lambda that is not general.
    pub(super) fn map(
        &mut self,
        mut lambda: Lambda,
        mut inputs: Vec<PlanValue>,
        output: &PlanValue,
    ) -> Result<()> {
        let shape = &output.layout.shape;
        if output.layout.size() == 0 {
            return Ok(());
        }
        if !self.compiles(output.layout.size()) {
            self.general(Kernel::Map(lambda), &inputs, std::slice::from_ref(output));
            return Ok(());
        }
        self.check_writable(output, &inputs);
        // For each node, a bit for each axis along which it varies.
        let mut varying = Vec::<u64>::new();
        const { assert!(MAX_RANK <= u64::BITS as usize) };
        for id in 0..lambda.nodes().len() {
            let (node, dtype) = lambda.nodes()[id].clone();
            let mut axes = node.arguments().iter().fold(0, |axes, &own| axes | varying[own]);
            match &node {
                Expr::Coordinate(axis) => axes |= 1 << axis,
                Expr::Load { input, at } => {
                    let strides = inputs[*input].layout.broadcast_strides(at.len(), shape.len());
                    for (axis, stride) in strides.into_iter().enumerate() {
                        axes |= u64::from(stride != 0) << axis;
                    }
                }
                _ => {}
            }
            varying.push(axes);
            if has_code(&lambda, id) {
                continue;
            }
            let length = |axis: usize| if axes >> axis & 1 == 1 { shape[axis] } else { 1 };
            let own: Vec<_> = (0..shape.len()).map(length).collect();
            let mut operands = Vec::new();
            for &argument in node.arguments() {
                let stored = self.stored(&lambda, argument, &inputs, &own)?;
                // One that is repeated along some axis would then seem to vary along it.
                if varying[argument] == axes && !lambda.nodes()[argument].0.arguments().is_empty() {
                    read_instead(&mut lambda, argument, &mut inputs, stored.clone());
                }
                operands.push(stored);
            }
            let run = match node {
                Expr::Apply { signature, .. } => Loop::new(signature),
                _ => Loop::cast(operands[0].dtype, dtype),
            };
            let is_output = id == lambda.result() && own == *shape && output.layout.is_contiguous();
            let result = if is_output { output.clone() } else { self.scratch(own, dtype)? };
            self.check_writable(&result, &operands);
            let spans = operands.iter().map(PlanValue::span).collect();
            self.plan.steps.push(PlanStep::Elementwise {
                run,
                inputs: spans,
                output: result.span(),
            });
            if is_output {
                return Ok(());
            }
            read_instead(&mut lambda, id, &mut inputs, result);
        }
        self.store(&lambda, lambda.result(), &inputs, output);
        Ok(())
    }

    /// The values of a node over a box, contiguous. All that it depends on has code.
    fn stored(
        &mut self,
        lambda: &Lambda,
        id: ExprId,
        inputs: &[PlanValue],
        shape: &[usize],
    ) -> Result<PlanValue> {
        if let Expr::Load { input, at } = &lambda.nodes()[id].0 {
            let (input, rank) = (&inputs[*input], shape.len());
            let strides = input.layout.broadcast_strides(at.len(), rank);
            let layout = Layout { shape: shape.to_vec(), strides, offset: input.layout.offset };
            if at.is_empty() && layout.is_contiguous() {
                return Ok(input.with_layout(layout, input.dtype));
            }
        }
        let stored = self.scratch(shape.to_vec(), lambda.dtype(id))?;
        self.store(lambda, id, inputs, &stored);
        Ok(stored)
    }

    fn store(&mut self, lambda: &Lambda, id: ExprId, inputs: &[PlanValue], output: &PlanValue) {
        let mut lambda = lambda.reduced_to(id);
        let (value, place) = (lambda.result(), lambda.read(inputs.len(), output.dtype));
        self.nest(&lambda, [value, place], &output.layout.shape, inputs, output);
    }

    /// The lambda reads `output` as the input that follows the others.
    fn nest(
        &mut self,
        lambda: &Lambda,
        [value, place]: [ExprId; 2],
        shape: &[usize],
        inputs: &[PlanValue],
        output: &PlanValue,
    ) {
        self.check_writable(output, &[]);
        let operands = inputs.iter().chain([output]).map(|own| MemoryView {
            memory: (*own.buffer, self.capacity(own)),
            layout: &own.layout,
            dtype: own.dtype,
        });
        let nest = Nest { lambda, value, place, shape, operands: &operands.collect::<Vec<_>>() };
        let code = nest.write(&mut self.plan.constants);
        self.modules.as_mut().expect("it compiles").append(code, &mut self.plan.steps);
    }

    /// Indices of the mode `Checked` may be out of range, if a check of them comes later.
    fn scatter(
        &mut self,
        mode: IndexMode,
        combine: Option<Signature>,
        inputs: &[PlanValue],
        target: &PlanValue,
    ) -> Result<()> {
        if inputs.iter().any(|input| input.layout.size() == 0) {
            return Ok(());
        }
        let (values, mut lambda) = (&inputs[0], Lambda::default());
        let mut at = Vec::new();
        for (input, &length) in (1..inputs.len()).zip(&target.layout.shape) {
            let index = lambda.read(input, inputs[input].dtype);
            at.push(mode.position(&mut lambda, index, length.into()));
        }
        let place = lambda.push(Expr::Load { input: inputs.len(), at }, target.dtype);
        let mut value = lambda.read(0, values.dtype);
        if let Some(signature) = combine {
            value = lambda.apply(signature, &[place, value][..signature.op.arity()]);
        }
        value = lambda.cast(value, target.dtype);
        let is_simple = (0..lambda.nodes().len()).all(|id| has_code(&lambda, id));
        let size = values.layout.size();
        if is_simple && size <= MOST_SCATTERED && self.compiles(size) {
            self.nest(&lambda, [value, place], &values.layout.shape, inputs, target);
        } else {
            let mode = if mode == IndexMode::Checked { IndexMode::Wrap } else { mode };
            self.general(Kernel::Scatter { mode, combine }, inputs, std::slice::from_ref(target));
        }
        Ok(())
    }
}

/// The boxes of a general lambda, cut for as long as that decides a conditional.
pub(super) fn parts(lambda: &Lambda, inputs: &[PlanValue], whole: &Layout) -> Vec<Part> {
    regions::parts(lambda, &inputs.iter().map(|input| &*input.layout).collect::<Vec<_>>(), whole, 1)
}

pub(super) fn inputs_of(part: &Part, inputs: &[PlanValue]) -> Vec<PlanValue> {
    let read = |(input, layout): &(usize, Layout)| {
        inputs[*input].with_layout(layout.clone(), inputs[*input].dtype)
    };
    inputs.iter().cloned().chain(part.reads.iter().map(read)).collect()
}

/// Makes a node a read of its stored values.
fn read_instead(lambda: &mut Lambda, id: ExprId, inputs: &mut Vec<PlanValue>, stored: PlanValue) {
    let node = lambda.nodes_mut().nth(id).expect("it is a node of the lambda");
    *node = Expr::Load { input: inputs.len(), at: Vec::new() };
    inputs.push(stored);
}
