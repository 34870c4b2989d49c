//! Shows a program: its steps as text, and its kernels as WGSL.

use super::program::Step;
use super::{Primitive, Program, Source, Spec};
use crate::dtype::Scalar;
use crate::gpu;
use crate::kernel::{Lambda, Node};
use crate::layout::Tuple;
use std::fmt;

/// Prints as `float32[n + 4, 7]`.
impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lengths: Vec<_> = self.shape.iter().map(ToString::to_string).collect();
        write!(f, "{}[{}]", self.dtype, lengths.join(", "))
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (number, step) in self.steps.iter().enumerate() {
            let (specs, inputs): (Vec<_>, _) =
                (step.node.outputs.iter().map(Spec::to_string).collect(), self.names(&step.inputs));
            write!(f, "t{number}: {} = ", specs.join(", "))?;
            match (&step.lambda, &step.node.source) {
                (Some(lambda), _) => step.print_kernel(f, lambda, &inputs)?,
                (_, Source::Input(Some(name))) => writeln!(f, "placeholder {name}")?,
                (_, Source::Apply(_)) => {
                    let name = step.node.movement().map_or(step.node.function, |_| "view");
                    writeln!(f, "{name}({})", inputs.join(", "))?
                }
                (_, Source::Constant { .. } | Source::Capture(_)) => writeln!(f, "constant")?,
                _ => writeln!(f, "argument")?,
            }
        }
        write!(f, "return {}", self.names(&self.outputs).join(", "))
    }
}

impl Program {
    fn names(&self, slots: &[(usize, usize)]) -> Vec<String> {
        let name = |&(step, output): &(usize, usize)| match self.steps[step].node.outputs.len() {
            1 => format!("t{step}"),
            _ => format!("t{step}.{output}"),
        };
        slots.iter().map(name).collect()
    }

    /// A WGSL module for each fused kernel that the GPU can run.
    pub fn wgsl(&self) -> Vec<String> {
        let source = |step: &Step| {
            let (lambda, own) = (step.lambda.as_ref()?, step.node.outputs[0].shape.len());
            let inputs: Vec<_> = step
                .inputs
                .iter()
                .map(|&(at, output)| self.steps[at].node.outputs[output].dtype)
                .collect();
            match step.node.primitive() {
                Some(Primitive::Require(_)) => None,
                Some(Primitive::Reduce { op, axes }) => {
                    gpu::preview(lambda, &inputs, own + axes.len(), Some((*op, axes)))
                }
                _ => gpu::preview(lambda, &inputs, own, None),
            }
        };
        self.steps.iter().filter_map(source).collect()
    }
}

impl Step {
    /// Prints a line for each operation, with `i0`, `i1` and so on for the position.
    fn print_kernel(
        &self,
        f: &mut fmt::Formatter,
        lambda: &Lambda,
        inputs: &[String],
    ) -> fmt::Result {
        match self.node.primitive() {
            Some(Primitive::Reduce { op, axes }) => {
                write!(f, "reduce {} over axes {} of ", op.name(), Tuple(axes))?
            }
            Some(Primitive::Require(_)) => f.write_str("check of ")?,
            _ => {}
        }
        writeln!(f, "index_lambda")?;
        let mut names: Vec<String> = Vec::new();
        for (id, (node, dtype)) in lambda.nodes().iter().enumerate() {
            let arguments: Vec<_> = node.arguments().iter().map(|&id| &names[id][..]).collect();
            let arguments = arguments.join(", ");
            let text = match node {
                Node::Coordinate(axis) => format!("i{axis}"),
                Node::Constant(element) => Scalar::read(*dtype, element.bytes()).to_string(),
                Node::Size(size) => size.to_string(),
                Node::Load { input, .. } => format!("{}.flat[{arguments}]", inputs[*input]),
                Node::Apply { signature, .. } => format!("{}({arguments})", signature.op.name()),
                Node::Cast(_) | Node::Target => format!("{dtype}({arguments})"),
            };
            let is_inline = arguments.is_empty() && id != lambda.result();
            if !is_inline {
                writeln!(f, "  v{id} = {text}")?;
            }
            names.push(if is_inline { text } else { format!("v{id}") });
        }
        Ok(())
    }
}
