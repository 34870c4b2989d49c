//! Gathering and padding, and their form as index lambdas.

use super::{Lambda, Node, NodeId, Operand};
use crate::dtype::DType;
use crate::layout::Layout;
use crate::scalar::Op;

/// How an index becomes a position on an axis, which is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexMode {
    /// Known to lie in `-length..length`; negative ones count from the end.
    Checked,
    Wrap,
    Clip,
}

impl IndexMode {
    /// The dtype in which indices are turned into positions.
    pub fn working_dtype(indices: DType) -> DType {
        if indices.casts_safely_to(DType::Int32) { DType::Int32 } else { DType::Int64 }
    }

    /// Adds the nodes that turn `index` into an int32 position below `length`.
    pub fn position(self, lambda: &mut Lambda, index: NodeId, length: usize) -> NodeId {
        let wide = lambda.cast(index, Self::working_dtype(lambda.dtype(index)));
        let position = match self {
            // Clipped too: a kernel may run before the check of its indices has been read.
            Self::Checked => {
                let index = lambda.cast(wide, DType::Int32);
                let (zero, end) = (lambda.int32(0), lambda.int32(length as i32));
                let negative = lambda.binary(Op::Less, index, zero);
                let from_end = lambda.binary(Op::Add, index, end);
                let position = lambda.select(negative, from_end, index);
                Self::Clip.position(lambda, position, length)
            }
            Self::Wrap => {
                let end = lambda.int32(length as i32);
                lambda.binary(Op::Remainder, wide, end)
            }
            Self::Clip => {
                let (first, last) = (lambda.int32(0), lambda.int32(length as i32 - 1));
                let raised = lambda.binary(Op::Maximum, wide, first);
                lambda.binary(Op::Minimum, raised, last)
            }
        };
        lambda.cast(position, DType::Int32)
    }

    /// The positions on the leading axes of `array` that inputs 1 and up select.
    pub fn positions<M>(
        self,
        lambda: &mut Lambda,
        array: &Layout,
        inputs: &[Operand<M>],
    ) -> Vec<NodeId> {
        let position = |input: usize| {
            let index = lambda.read(input, inputs[input].dtype);
            self.position(lambda, index, array.shape[input - 1])
        };
        (1..inputs.len()).map(position).collect()
    }
}

/// A `Gather` kernel as a lambda over the same inputs.
pub fn gather_lambda<M>(mode: IndexMode, inputs: &[Operand<M>]) -> Lambda {
    let mut lambda = Lambda::default();
    let at = mode.positions(&mut lambda, inputs[0].layout, inputs);
    lambda.push(Node::Load { input: 0, at }, inputs[0].dtype);
    lambda
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PadMode {
    Constant,
    Edge,
    Reflect,
    Symmetric,
    Wrap,
}

impl PadMode {
    /// The distance after which the padded values of an axis repeat, for the modes that copy.
    pub fn period(self, length: usize) -> usize {
        match self {
            Self::Constant | Self::Edge => 1,
            Self::Reflect => (2 * length - 2).max(1),
            Self::Symmetric => 2 * length,
            Self::Wrap => length,
        }
    }
}

/// Surrounds an array, which has elements unless the mode is constant.
#[derive(Clone, Debug)]
pub struct Pad {
    pub mode: PadMode,
    /// The width added at the start of each axis. The output's shape gives the rest.
    pub before: Vec<usize>,
}

impl Pad {
    /// A shifted read of the array; in constant mode, inside a conditional for each axis.
    pub fn lambda<M>(&self, inputs: &[Operand<M>]) -> Lambda {
        let (shape, dtype) = (&inputs[0].layout.shape, inputs[0].dtype);
        let mut lambda = Lambda::default();
        let mut shifted = Vec::new();
        for (axis, &before) in self.before.iter().enumerate() {
            let (coordinate, before) = (lambda.coordinate(axis), lambda.int32(before as i32));
            shifted.push(lambda.binary(Op::Subtract, coordinate, before));
        }
        let sources = shifted.iter().zip(shape);
        let at = sources.map(|(&index, &length)| self.source(&mut lambda, index, length)).collect();
        let mut value = lambda.push(Node::Load { input: 0, at }, dtype);
        if self.mode == PadMode::Constant {
            // Later axes are tested last, so their constants fill the corners.
            for (axis, &index) in shifted.iter().enumerate() {
                let sides = [(Op::Less, 0), (Op::GreaterEqual, shape[axis] as i32)];
                for (side, (op, bound)) in sides.into_iter().enumerate() {
                    let at = vec![lambda.int32(axis as i32), lambda.int32(side as i32)];
                    let constant = lambda.push(Node::Load { input: 1, at }, dtype);
                    let bound = lambda.int32(bound);
                    let outside = lambda.binary(op, index, bound);
                    value = lambda.select(outside, constant, value);
                }
            }
        }
        lambda
    }

    /// The position in the array from which `index`, which may lie outside it, is copied.
    fn source(&self, lambda: &mut Lambda, index: NodeId, length: usize) -> NodeId {
        if matches!(self.mode, PadMode::Constant | PadMode::Edge) {
            return IndexMode::Clip.position(lambda, index, length.max(1));
        }
        let period = self.mode.period(length);
        let phase = IndexMode::Wrap.position(lambda, index, period);
        let turn = match self.mode {
            PadMode::Reflect => lambda.int32(period as i32),
            PadMode::Symmetric => lambda.int32(period as i32 - 1),
            _ => return phase,
        };
        let mirrored = lambda.binary(Op::Subtract, turn, phase);
        lambda.binary(Op::Minimum, phase, mirrored)
    }
}
