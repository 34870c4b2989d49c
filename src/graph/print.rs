//! Shows a program: its stages as text, and its kernels as WGSL.

use super::program::Stage;
use super::{Program, Source, Spec};
use crate::dtype::Scalar;
use crate::gpu;
use crate::kernel::{Expr, Lambda};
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
        for (number, stage) in self.stages.iter().enumerate() {
            let specs: Vec<_> = stage.node.outputs.iter().map(Spec::to_string).collect();
            let inputs = self.names(&stage.inputs);
            write!(f, "t{number}: {} = ", specs.join(", "))?;
            match (&stage.lambda, &stage.node.source) {
                (Some(lambda), _) => stage.print_kernel(f, lambda, &inputs)?,
                (None, Source::Input(Some(name))) => writeln!(f, "placeholder {name}")?,
                (None, Source::Input(None) | Source::Coordinate) => writeln!(f, "argument")?,
                (None, Source::Constant { .. } | Source::Capture(_)) => writeln!(f, "constant")?,
                (None, Source::Apply(primitive)) => {
                    let name = primitive.as_view().map_or(stage.node.function, |_| "view");
                    writeln!(f, "{name}({})", inputs.join(", "))?;
                    for subgraph in primitive.subgraphs() {
                        let text = subgraph.program().to_string();
                        text.lines().try_for_each(|line| writeln!(f, "  | {line}"))?;
                    }
                }
            }
        }
        write!(f, "return {}", self.names(&self.outputs).join(", "))
    }
}

impl Program {
    fn names(&self, slots: &[(usize, usize)]) -> Vec<String> {
        let name = |&(at, output): &(usize, usize)| match self.stages[at].node.outputs.len() {
            1 => format!("t{at}"),
            _ => format!("t{at}.{output}"),
        };
        slots.iter().map(name).collect()
    }

    /// A WGSL module for each fused kernel that the GPU can run.
    pub fn wgsl(&self) -> Vec<String> {
        let mut modules = Vec::new();
        for stage in &self.stages {
            let subgraphs = stage.node.primitive().into_iter().flat_map(|own| own.subgraphs());
            modules.extend(subgraphs.flat_map(|subgraph| subgraph.program().wgsl()));
            let Some(lambda) = stage.lambda.as_ref().filter(|_| stage.node.check().is_none())
            else {
                continue;
            };
            let dtype = |&(at, output): &(usize, usize)| self.stages[at].node.outputs[output].dtype;
            let inputs: Vec<_> = stage.inputs.iter().map(dtype).collect();
            let reduction = stage.node.reduction();
            let rank =
                stage.node.outputs[0].shape.len() + reduction.map_or(0, |(_, axes)| axes.len());
            modules.extend(gpu::preview(lambda, &inputs, rank, reduction));
        }
        modules
    }
}

impl Stage {
    /// Prints a line for each operation, with `i0`, `i1` and so on for the position.
    fn print_kernel(
        &self,
        f: &mut fmt::Formatter,
        lambda: &Lambda,
        inputs: &[String],
    ) -> fmt::Result {
        if let Some((op, axes)) = self.node.reduction() {
            write!(f, "reduce {} over axes {} of ", op.name(), Tuple(axes))?;
        }
        if self.node.check().is_some() {
            f.write_str("check of ")?;
        }
        writeln!(f, "index_lambda")?;
        let mut names: Vec<String> = Vec::new();
        for (id, (node, dtype)) in lambda.nodes().iter().enumerate() {
            let arguments: Vec<_> = node.arguments().iter().map(|&id| &names[id][..]).collect();
            let arguments = arguments.join(", ");
            let text = match node {
                Expr::Coordinate(axis) => format!("i{axis}"),
                Expr::Constant(element) => Scalar::read(*dtype, element.bytes()).to_string(),
                Expr::Size(size) => size.to_string(),
                Expr::Load { input, .. } => format!("{}.flat[{arguments}]", inputs[*input]),
                Expr::Apply { signature, .. } => format!("{}({arguments})", signature.op.name()),
                Expr::Cast(_) | Expr::Target => format!("{dtype}({arguments})"),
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
