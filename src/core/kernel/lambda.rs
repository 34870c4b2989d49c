//! Index lambdas: an array given as a scalar expression of its own position.

use super::MemoryView;
use crate::dtype::{DType, Element};
use crate::layout::{Dim, Layout, Space, Walk, other_axes};
use crate::scalar::{Op, Signature};

/// The position of a node in its lambda.
pub type NodeId = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// The position along an axis, as an int32.
    Coordinate(usize),
    Constant(Element),
    /// An integer that `with_sizes` makes a constant before the lambda runs.
    Size(Dim),
    /// An element of an input. The int32 nodes in `at`, which must be in range, index its
    /// leading axes. Its other axes broadcast against the position.
    Load {
        input: usize,
        at: Vec<NodeId>,
    },
    /// What the output holds at this position before it is written.
    Target,
    Cast(NodeId),
    Apply {
        signature: Signature,
        arguments: Vec<NodeId>,
    },
}

impl Node {
    /// The nodes whose values this one uses.
    pub fn arguments(&self) -> &[NodeId] {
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
    nodes: Vec<(Node, DType)>,
    /// Made by fusion: the inputs are flat and indexed by arithmetic on the coordinates, which may
    /// stray outside them in a branch that is not selected. The lambda has one form for all sizes.
    pub is_general: bool,
}

impl Lambda {
    /// The only input, converted from one dtype to another.
    pub fn conversion(from: DType, to: DType) -> Self {
        let mut lambda = Self::default();
        let value = lambda.read(0, from);
        lambda.cast(value, to);
        lambda
    }

    pub fn nodes(&self) -> &[(Node, DType)] {
        &self.nodes
    }

    pub fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.nodes.iter_mut().map(|(node, _)| node)
    }

    pub fn result(&self) -> NodeId {
        self.nodes.len() - 1
    }

    pub fn dtype(&self, node: NodeId) -> DType {
        self.nodes[node].1
    }

    pub fn push(&mut self, node: Node, dtype: DType) -> NodeId {
        self.nodes.push((node, dtype));
        self.result()
    }

    pub fn coordinate(&mut self, axis: usize) -> NodeId {
        self.push(Node::Coordinate(axis), DType::Int32)
    }

    pub fn constant(&mut self, element: Element) -> NodeId {
        self.push(Node::Constant(element), element.dtype)
    }

    pub fn int32(&mut self, value: i32) -> NodeId {
        self.constant(Element::int32(value))
    }

    /// A length as an int32.
    pub fn size(&mut self, size: Dim) -> NodeId {
        match size.is_symbolic() {
            true => self.push(Node::Size(size), DType::Int32),
            false => self.int32(size.known().unwrap_or_default() as i32),
        }
    }

    /// The element of an input that broadcasts to the position.
    pub fn read(&mut self, input: usize, dtype: DType) -> NodeId {
        self.push(Node::Load { input, at: Vec::new() }, dtype)
    }

    pub fn cast(&mut self, value: NodeId, dtype: DType) -> NodeId {
        if self.dtype(value) == dtype { value } else { self.push(Node::Cast(value), dtype) }
    }

    /// Casts the arguments as the signature needs.
    pub fn apply(&mut self, signature: Signature, arguments: &[NodeId]) -> NodeId {
        let typed = arguments.iter().zip(signature.inputs);
        let arguments = typed.map(|(&argument, dtype)| self.cast(argument, dtype)).collect();
        self.push(Node::Apply { signature, arguments }, signature.output)
    }

    /// Applies an operation in the dtype of `left`.
    pub fn binary(&mut self, op: Op, left: NodeId, right: NodeId) -> NodeId {
        self.apply(Signature::exact(op, self.dtype(left)), &[left, right])
    }

    pub fn with_size(&mut self, op: Op, left: NodeId, right: Dim) -> NodeId {
        let right = self.size(right);
        self.binary(op, left, right)
    }

    pub fn unary(&mut self, op: Op, value: NodeId) -> NodeId {
        self.apply(Signature::exact(op, self.dtype(value)), &[value])
    }

    pub fn select(&mut self, condition: NodeId, then: NodeId, otherwise: NodeId) -> NodeId {
        self.apply(Signature::exact(Op::Select, self.dtype(then)), &[condition, then, otherwise])
    }

    /// For each node, the address that it follows over `shape`; a coordinate is its own address.
    /// Then `output`, as the last walk.
    fn walks<M>(&self, shape: &[usize], inputs: &[MemoryView<M>], output: Walk) -> Vec<Walk> {
        let rank = shape.len();
        let walk = |(node, _): &(Node, DType)| match node {
            Node::Load { input, at } => Walk::over(inputs[*input].layout, at.len(), rank),
            Node::Coordinate(axis) => {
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
