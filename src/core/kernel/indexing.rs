//! Gathering and padding, and their form as index lambdas.

use super::{Expr, ExprId, Lambda, MemoryView};
use crate::dtype::DType;
use crate::layout::{Dim, Layout};
use crate::scalar::Op;

/// How an index becomes a position on an axis, which is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    pub fn position(self, lambda: &mut Lambda, index: ExprId, length: Dim) -> ExprId {
        let wide = lambda.cast(index, Self::working_dtype(lambda.dtype(index)));
        let position = match self {
            // Clipped too: a kernel may run before the check of its indices has been read.
            Self::Checked => {
                let index = lambda.cast(wide, DType::Int32);
                let negative = lambda.with_size(Op::Less, index, Dim::ZERO);
                let from_end = lambda.with_size(Op::Add, index, length);
                let position = lambda.select(negative, from_end, index);
                Self::Clip.position(lambda, position, length)
            }
            Self::Wrap => lambda.with_size(Op::Remainder, wide, length),
            Self::Clip => {
                let lowered = lambda.with_size(Op::Minimum, wide, length - 1);
                lambda.with_size(Op::Maximum, lowered, Dim::ZERO)
            }
        };
        lambda.cast(position, DType::Int32)
    }

    /// The positions on the leading axes of `array` that inputs 1 and up select.
    pub fn positions<M>(
        self,
        lambda: &mut Lambda,
        array: &Layout,
        inputs: &[MemoryView<M>],
    ) -> Vec<ExprId> {
        let position = |input: usize| {
            let index = lambda.read(input, inputs[input].dtype);
            self.position(lambda, index, array.shape[input - 1].into())
        };
        (1..inputs.len()).map(position).collect()
    }
}

/// A `Gather` kernel as a lambda over the same inputs.
pub fn gather_lambda<M>(mode: IndexMode, inputs: &[MemoryView<M>]) -> Lambda {
    let mut lambda = Lambda::default();
    let at = mode.positions(&mut lambda, inputs[0].layout, inputs);
    lambda.push(Expr::Load { input: 0, at }, inputs[0].dtype);
    lambda
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PadMode {
    Constant,
    Edge,
    Reflect,
    Symmetric,
    Wrap,
}

impl PadMode {
    /// The position in an array from which `index`, which may lie outside it, is copied.
    pub fn source(self, lambda: &mut Lambda, index: ExprId, length: Dim) -> ExprId {
        // A single element reflects with period 0, and a remainder by 0 is 0.
        let (period, turn) = match self {
            Self::Constant | Self::Edge => return IndexMode::Clip.position(lambda, index, length),
            Self::Wrap => return IndexMode::Wrap.position(lambda, index, length),
            Self::Reflect => (length * 2 - 2, length * 2 - 2),
            Self::Symmetric => (length * 2, length * 2 - 1),
        };
        let (phase, turn) = (IndexMode::Wrap.position(lambda, index, period), lambda.size(turn));
        let mirrored = lambda.binary(Op::Subtract, turn, phase);
        lambda.binary(Op::Minimum, phase, mirrored)
    }
}

impl Lambda {
    /// `value` where `index` lies in `0..length`, and otherwise the constant of that side.
    pub fn surround(
        &mut self,
        value: ExprId,
        index: ExprId,
        length: Dim,
        [before, after]: [ExprId; 2],
    ) -> ExprId {
        let is_before = self.with_size(Op::Less, index, Dim::ZERO);
        let value = self.select(is_before, before, value);
        let is_within = self.with_size(Op::Less, index, length);
        self.select(is_within, value, after)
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
    pub fn lambda<M>(&self, inputs: &[MemoryView<M>]) -> Lambda {
        let (shape, dtype) = (&inputs[0].layout.shape, inputs[0].dtype);
        let mut lambda = Lambda::default();
        let (mut shifted, mut at) = (Vec::new(), Vec::new());
        for (axis, &before) in self.before.iter().enumerate() {
            let coordinate = lambda.coordinate(axis);
            shifted.push(lambda.with_size(Op::Subtract, coordinate, before.into()));
            at.push(self.mode.source(&mut lambda, shifted[axis], shape[axis].into()));
        }
        let mut value = lambda.push(Expr::Load { input: 0, at }, dtype);
        // Later axes are tested last, so their constants fill the corners.
        for (axis, &index) in shifted.iter().enumerate().filter(|_| self.mode == PadMode::Constant)
        {
            let constants = [0, 1].map(|side| {
                let at = vec![lambda.int32(axis as i32), lambda.int32(side)];
                lambda.push(Expr::Load { input: 1, at }, dtype)
            });
            value = lambda.surround(value, index, shape[axis].into(), constants);
        }
        lambda
    }
}
