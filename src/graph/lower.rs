//! Turns the items of one kernel into an index lambda over flat, contiguous inputs.

use super::index::Index;
use super::schedule::{Item, Slot};
use super::{Movement, Primitive, Source};
use crate::dtype::{DType, Element};
use crate::kernel::{IndexMode, Lambda, Node, NodeId, PadMode};
use crate::layout::Dim;
use crate::scalar::Op;
use crate::table::{Key, Table};

struct Lowering<'a> {
    items: &'a [Item],
    lambda: Lambda,
    inputs: Vec<Slot>,
    done: Table,
}

/// The lambda that computes an item, or that a reduction or a check goes over; and its inputs.
pub fn lower(items: &[Item], at: usize) -> (Lambda, Vec<Slot>) {
    let mut own =
        Lowering { items, lambda: Lambda::default(), inputs: Vec::new(), done: Table::default() };
    own.lambda.is_general = true;
    let item = &items[at];
    let result = match item.node.primitive() {
        Some(Primitive::Reduce { .. }) => {
            let value = own.operand_everywhere(item);
            own.lambda.cast(value, item.spec().dtype)
        }
        Some(Primitive::Require(_)) => own.operand_everywhere(item),
        _ => {
            let position = own.coordinates(&item.spec().shape);
            own.compute(item, &position)
        }
    };
    let mut lambda = own.lambda.reduced_to(result, Some(Table::default()));
    // Reads that were left out must not keep their bindings.
    let mut inputs = Vec::new();
    for node in lambda.nodes_mut() {
        if let Node::Load { input, .. } = node {
            *input = number_of(&mut inputs, own.inputs[*input]);
        }
    }
    (lambda, inputs)
}

fn number_of(slots: &mut Vec<Slot>, slot: Slot) -> usize {
    slots.iter().position(|&known| known == slot).unwrap_or_else(|| {
        slots.push(slot);
        slots.len() - 1
    })
}

impl<'a> Lowering<'a> {
    fn shape(&self, (item, output): Slot) -> &'a [Dim] {
        &self.items[item].node.outputs[output].shape
    }

    fn coordinates(&mut self, shape: &[Dim]) -> Vec<Index> {
        let position: Vec<_> =
            (0..shape.len()).map(|axis| Index::of(self.lambda.coordinate(axis))).collect();
        Index::broadcast(&position, shape)
    }

    fn operand_everywhere(&mut self, item: &Item) -> NodeId {
        let position = self.coordinates(self.shape(item.inputs[0]));
        self.value(item.inputs[0], &position)
    }

    /// The value at a position, which is in range unless the array is empty.
    fn value(&mut self, slot: Slot, position: &[Index]) -> NodeId {
        let key = Key::of(&(slot, position));
        if let Some(known) = self.done.get(&key) {
            return known;
        }
        let item = &self.items[slot.0];
        let spec = &item.node.outputs[slot.1];
        let value = if spec.shape.contains(&Dim::ZERO) {
            self.lambda.constant(Element::zero(spec.dtype))
        } else if item.is_stored {
            let at = vec![Index::flat(position, &spec.shape).node(&mut self.lambda)];
            self.lambda
                .push(Node::Load { input: number_of(&mut self.inputs, slot), at }, spec.dtype)
        } else {
            self.compute(item, position)
        };
        self.done.intern(key, value)
    }

    fn broadcast_value(&mut self, slot: Slot, position: &[Index]) -> NodeId {
        self.value(slot, &Index::broadcast(position, self.shape(slot)))
    }

    fn compute(&mut self, item: &Item, position: &[Index]) -> NodeId {
        let (inputs, dtype) = (&item.inputs[..], item.spec().dtype);
        let value = match &item.node.source {
            Source::Apply(Primitive::Move(movement)) => self.moved(item, movement, position),
            Source::Apply(Primitive::Convert) => self.broadcast_value(inputs[0], position),
            Source::Apply(Primitive::Elementwise(signature)) => {
                let arguments: Vec<_> =
                    inputs.iter().map(|&input| self.broadcast_value(input, position)).collect();
                self.lambda.apply(*signature, &arguments)
            }
            Source::Apply(Primitive::Iota) => position[0].node(&mut self.lambda),
            Source::Apply(Primitive::Size(size)) => {
                self.lambda.push(Node::Size(*size), DType::Int64)
            }
            Source::Apply(Primitive::Gather(mode)) => self.gathered(*mode, inputs, position),
            Source::Apply(Primitive::Pad { mode, before }) => {
                self.padded(item, *mode, before, position)
            }
            Source::Apply(Primitive::Concatenate { axis }) => self.joined(*axis, inputs, position),
            source => {
                let literal =
                    if let Source::Constant { view, .. } = source { view.literal() } else { None };
                self.lambda.constant(literal.unwrap_or(Element::zero(dtype)))
            }
        };
        self.lambda.cast(value, dtype)
    }

    fn moved(&mut self, item: &Item, movement: &Movement, position: &[Index]) -> NodeId {
        let (input, mut old) = (item.inputs[0], position.to_vec());
        match *movement {
            Movement::Slice { axis, start, step } => {
                old[axis] = Index::ZERO.shifted(start).plus(step.into(), &position[axis]);
            }
            Movement::Permute(ref order) => {
                order.iter().zip(position).for_each(|(&axis, index)| old[axis] = index.clone());
            }
            Movement::Broadcast => old = Index::broadcast(position, self.shape(input)),
            Movement::Reshape => {
                let (new, shape) = (&item.spec().shape, self.shape(input));
                old = Index::reshaped(&mut self.lambda, position, new, shape);
            }
            Movement::Diagonal => old.extend_from_within(position.len() - 1..),
            Movement::Window { axis } => {
                old[axis] = position[axis].clone().plus(1.into(), &position[position.len() - 1]);
                old.pop();
            }
            Movement::Part { imaginary } => {
                let value = self.value(input, position);
                return if imaginary { self.lambda.unary(Op::Imag, value) } else { value };
            }
        }
        self.value(input, &old)
    }

    fn gathered(&mut self, mode: IndexMode, inputs: &[Slot], position: &[Index]) -> NodeId {
        let (indexed, rest) = self.shape(inputs[0]).split_at(inputs.len() - 1);
        let mut source = Vec::new();
        for (&input, &length) in inputs[1..].iter().zip(indexed) {
            let index = self.broadcast_value(input, position);
            source.push(Index::of(mode.position(&mut self.lambda, index, length)));
        }
        source.extend(Index::broadcast(position, rest));
        self.value(inputs[0], &source)
    }

    fn padded(&mut self, item: &Item, mode: PadMode, before: &[Dim], position: &[Index]) -> NodeId {
        let (shape, mut source, mut shifted) =
            (self.shape(item.inputs[0]), position.to_vec(), Vec::new());
        for axis in (0..shape.len()).filter(|&axis| shape[axis] != item.spec().shape[axis]) {
            let index = position[axis].shifted(Dim::ZERO - before[axis]).node(&mut self.lambda);
            source[axis] = Index::of(mode.source(&mut self.lambda, index, shape[axis]));
            shifted.push((axis, index));
        }
        let mut value = self.value(item.inputs[0], &source);
        for (axis, index) in shifted.into_iter().filter(|_| mode == PadMode::Constant) {
            let constants = [0, 1].map(|side| {
                self.value(item.inputs[1], &[axis, side].map(|at| Index::ZERO.shifted(at.into())))
            });
            value = self.lambda.surround(value, index, shape[axis], constants);
        }
        value
    }

    fn joined(&mut self, axis: usize, inputs: &[Slot], position: &[Index]) -> NodeId {
        let (mut start, mut source, mut joined) = (Dim::ZERO, position.to_vec(), None);
        for &input in inputs {
            let length = self.shape(input)[axis];
            let index = position[axis].shifted(Dim::ZERO - start).node(&mut self.lambda);
            source[axis] = Index::of(IndexMode::Clip.position(&mut self.lambda, index, length));
            let part = self.broadcast_value(input, &source);
            let is_earlier = self.lambda.with_size(Op::Less, index, Dim::ZERO);
            joined =
                Some(joined.map_or(part, |earlier| self.lambda.select(is_earlier, earlier, part)));
            start = start + length;
        }
        joined.unwrap_or_default()
    }
}
