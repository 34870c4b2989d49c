//! Index lambdas: an array given as a scalar expression of its own position.

use super::MemoryView;
use crate::dtype::{DType, Element};
use crate::layout::{Dim, Layout, Space, Walk, other_axes};
use crate::scalar::{Op, Signature};

/// The position of a node in its lambda.
pub type ExprId = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// The position along an axis, as an int32.
    Coordinate(usize),
    Constant(Element),
    /// An integer that `with_sizes` makes a constant before the lambda runs.
    Size(Dim),
    /// An element of an input. The int32 nodes in `at`, which must be in range, index its
    /// leading axes. Its other axes broadcast against the position.
    Load {
        input: usize,
        at: Vec<ExprId>,
    },
    /// What the output holds at this position before it is written.
    Target,
    Cast(ExprId),
    Apply {
        signature: Signature,
        arguments: Vec<ExprId>,
    },
}

impl Expr {
    /// The nodes whose values this one uses.
    pub fn arguments(&self) -> &[ExprId] {
        match self {
            Self::Load { at: arguments, .. } | Self::Apply { arguments, .. } => arguments,
            Self::Cast(argument) => std::slice::from_ref(argument),
            Self::Coordinate(_) | Self::Constant(_) | Self::Size(_) | Self::Target => &[],
        }
    }
}

/// Nodes with their dtypes. Each refers only to earlier ones, and the last is the result.
#[derive(Clone, Debug, Default)]
pub struct Lambda {
    nodes: Vec<(Expr, DType)>,
    /// Made by fusion: the inputs are flat and indexed by arithmetic on the coordinates, which may
    /// stray outside them in a branch that is not selected. The lambda has one form for all sizes.
    pub is_general: bool,
    /// Those of a general lambda's inputs that it reads only at the position's number in C order.
    pub inputs_in_order: Vec<usize>,
}

impl Lambda {
    /// The only input, converted from one dtype to another.
    pub fn conversion(from: DType, to: DType) -> Self {
        let mut lambda = Self::default();
        let value = lambda.read(0, from);
        lambda.cast(value, to);
        lambda
    }

    pub fn nodes(&self) -> &[(Expr, DType)] {
        &self.nodes
    }

    pub fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.nodes.iter_mut().map(|(node, _)| node)
    }

    /// Every field, for whoever sends a lambda to another thread and must leave none behind.
    #[deny(unused_variables)]
    pub fn fields(&mut self) -> (&mut Vec<(Expr, DType)>, &mut bool, &mut Vec<usize>) {
        let Self { nodes, is_general, inputs_in_order } = self;
        (nodes, is_general, inputs_in_order)
    }

    pub fn result(&self) -> ExprId {
        self.nodes.len() - 1
    }

    pub fn dtype(&self, node: ExprId) -> DType {
        self.nodes[node].1
    }

    #[inline(never)]
    pub fn push(&mut self, node: Expr, dtype: DType) -> ExprId {
        self.nodes.push((node, dtype));
        self.result()
    }

    #[inline(never)]
    pub fn coordinate(&mut self, axis: usize) -> ExprId {
        self.push(Expr::Coordinate(axis), DType::Int32)
    }

    #[inline(never)]
    pub fn constant(&mut self, element: Element) -> ExprId {
        self.push(Expr::Constant(element), element.dtype)
    }

    #[inline(never)]
    pub fn int32(&mut self, value: i32) -> ExprId {
        self.constant(Element::int32(value))
    }

    /// A length as an int32.
    #[inline(never)]
    pub fn size(&mut self, size: Dim) -> ExprId {
        if size.is_symbolic() {
            return self.push(Expr::Size(size), DType::Int32);
        }
        self.int32(size.known().expect("it is not symbolic") as i32)
    }

    /// The element of an input that broadcasts to the position.
    pub fn read(&mut self, input: usize, dtype: DType) -> ExprId {
        self.push(Expr::Load { input, at: Vec::new() }, dtype)
    }

    #[inline(never)]
    pub fn cast(&mut self, value: ExprId, dtype: DType) -> ExprId {
        if self.dtype(value) == dtype { value } else { self.push(Expr::Cast(value), dtype) }
    }

    /// Casts the arguments as the signature needs.
    #[inline(never)]
    pub fn apply(&mut self, signature: Signature, arguments: &[ExprId]) -> ExprId {
        let typed = arguments.iter().zip(signature.inputs);
        let arguments = typed.map(|(&argument, dtype)| self.cast(argument, dtype)).collect();
        self.push(Expr::Apply { signature, arguments }, signature.output)
    }

    /// Applies an operation in the dtype of `left`.
    #[inline(never)]
    pub fn binary(&mut self, op: Op, left: ExprId, right: ExprId) -> ExprId {
        self.apply(Signature::exact(op, self.dtype(left)), &[left, right])
    }

    #[inline(never)]
    pub fn with_size(&mut self, op: Op, left: ExprId, right: Dim) -> ExprId {
        let right = self.size(right);
        self.binary(op, left, right)
    }

    pub fn unary(&mut self, op: Op, value: ExprId) -> ExprId {
        self.apply(Signature::exact(op, self.dtype(value)), &[value])
    }

    #[inline(never)]
    pub fn select(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        self.apply(Signature::exact(Op::Select, self.dtype(then)), &[condition, then, otherwise])
    }

    /// For each node, the address that it follows over `shape`; a coordinate is its own address.
    /// Then `output`, as the last walk.
    pub fn walks<M>(&self, shape: &[usize], inputs: &[MemoryView<M>], output: Walk) -> Vec<Walk> {
        let rank = shape.len();
        let walk = |(node, _): &(Expr, DType)| match node {
            Expr::Load { input, at } => Walk::over(inputs[*input].layout, at.len(), rank),
            Expr::Coordinate(axis) => {
                Walk { offset: 0, strides: (0..rank).map(|k| (k == *axis).into()).collect() }
            }
            _ => Walk { offset: 0, strides: vec![0; rank] },
        };
        self.nodes.iter().map(walk).chain([output]).collect()
    }

    /// The positions of `output`, with a walk for each node and a last one for the output.
    pub fn space<M>(&self, inputs: &[MemoryView<M>], output: &Layout) -> Space {
        let shape = &output.shape;
        self.arrange(shape, self.walks(shape, inputs, Walk::over(output, 0, shape.len())))
    }

    /// Merging axes depends on their lengths, and would give a general lambda several shaders.
    #[inline(never)]
    fn arrange(&self, shape: &[usize], walks: Vec<Walk>) -> Space {
        match self.is_general && !shape.is_empty() {
            true => Space { shape: shape.to_vec(), walks },
            false => Space::merged(shape, walks),
        }
    }
}

/// Combines the values of a lambda along some axes, in a fixed tree.
#[derive(Clone, Debug)]
pub struct Reduction {
    pub lambda: Lambda,
    pub op: Op,
    /// The positions at which the lambda is evaluated. There is at least one.
    pub shape: Vec<usize>,
    pub axes: Vec<usize>,
    /// Combined once into each result.
    pub initial: Option<Element>,
}

impl Reduction {
    pub fn combine(&self) -> Signature {
        Signature::exact(self.op, self.lambda.dtype(self.lambda.result()))
    }

    /// The positions as in [`Lambda::space`], and how many of its axes, which come first, are
    /// reduced. At least one axis is reduced and at least one is kept.
    pub fn space<M>(&self, inputs: &[MemoryView<M>]) -> (Space, usize) {
        let kept = other_axes(&self.axes, self.shape.len());
        let mut output = Walk { offset: 0, strides: vec![0; self.shape.len()] };
        let mut stride = 1;
        for &axis in kept.iter().rev() {
            output.strides[axis] = stride;
            stride *= self.shape[axis] as isize;
        }
        let walks = self.lambda.walks(&self.shape, inputs, output);
        let part = |axes: &[usize]| {
            let shape: Vec<_> = axes.iter().map(|&axis| self.shape[axis]).collect();
            let select = |walk: &Walk| Walk {
                offset: walk.offset,
                strides: axes.iter().map(|&axis| walk.strides[axis]).collect(),
            };
            self.lambda.arrange(&shape, walks.iter().map(select).collect())
        };
        let (mut space, kept) = (part(&self.axes), part(&kept));
        let reduced = space.rank();
        space.shape.extend(kept.shape);
        for (walk, kept) in space.walks.iter_mut().zip(kept.walks) {
            walk.strides.extend(kept.strides);
        }
        (space, reduced)
    }
}
