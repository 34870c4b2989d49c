//! Turns the items of one kernel into an index lambda over flat, contiguous inputs.

use super::index::Index;
use super::schedule::{Item, Slot};
use super::{Lowering, Source, Spec};
use crate::dtype::Element;
use crate::kernel::{Expr, ExprId, Lambda};
use crate::layout::Dim;
use rustc_hash::FxHashMap;

struct Builder<'a> {
    items: &'a [Item],
    lambda: Lambda,
    inputs: Vec<Slot>,
    done: FxHashMap<(Slot, Vec<Index>), ExprId>,
    /// The number of the kernel's own position, and the inputs that are read at any other.
    here: Index,
    out_of_order: Vec<Slot>,
}

/// One position of a fused primitive's output, which is in range.
pub struct Site<'s, 'a> {
    builder: &'s mut Builder<'a>,
    item: &'a Item,
    pub position: &'s [Index],
}

impl<'a> Site<'_, 'a> {
    pub fn lambda(&mut self) -> &mut Lambda {
        &mut self.builder.lambda
    }

    pub fn output(&self) -> &'a Spec {
        self.item.spec()
    }

    pub fn input_count(&self) -> usize {
        self.item.inputs.len()
    }

    pub fn shape(&self, input: usize) -> &'a [Dim] {
        self.builder.shape(self.item.inputs[input])
    }

    /// The element of an input at a position, which must be in range unless the input is empty.
    pub fn read(&mut self, input: usize, position: &[Index]) -> ExprId {
        self.builder.value(self.item.inputs[input], position)
    }

    /// The element of an input that broadcasts to this position.
    pub fn read_here(&mut self, input: usize) -> ExprId {
        self.read(input, &Index::broadcast(self.position, self.shape(input)))
    }
}

/// The lambda that computes an item, or that a reduction or a check goes over; and its inputs.
pub fn lower(items: &[Item], at: usize) -> (Lambda, Vec<Slot>) {
    let mut own = Builder {
        items,
        lambda: Lambda::default(),
        inputs: Vec::new(),
        done: FxHashMap::default(),
        here: Index::ZERO,
        out_of_order: Vec::new(),
    };
    own.lambda.is_general = true;
    let item = &items[at];
    let result = match item.node.primitive().map(|primitive| primitive.lowering()) {
        Some(Lowering::Reduction { .. }) => {
            let value = own.operand_everywhere(item);
            own.lambda.cast(value, item.spec().dtype)
        }
        Some(Lowering::Check(_)) => own.operand_everywhere(item),
        Some(Lowering::Fused(_) | Lowering::View(_)) | None => {
            let position = own.coordinates(&item.spec().shape);
            own.here = Index::flat(&position, &item.spec().shape);
            own.compute(item, &position)
        }
        Some(Lowering::Forward | Lowering::Opaque { .. }) => unreachable!("it has no kernel"),
    };
    let mut lambda = own.lambda.deduplicated(result);
    // Reads that were left out must not keep their bindings.
    let mut inputs = Vec::new();
    for node in lambda.nodes_mut() {
        if let Expr::Load { input, .. } = node {
            *input = number_of(&mut inputs, own.inputs[*input]);
        }
    }
    for (number, slot) in inputs.iter().enumerate() {
        if !own.out_of_order.contains(slot) {
            lambda.inputs_in_order.push(number);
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

impl<'a> Builder<'a> {
    fn shape(&self, (item, output): Slot) -> &'a [Dim] {
        &self.items[item].node.outputs[output].shape
    }

    fn coordinates(&mut self, shape: &[Dim]) -> Vec<Index> {
        let position: Vec<_> =
            (0..shape.len()).map(|axis| Index::of(self.lambda.coordinate(axis))).collect();
        Index::broadcast(&position, shape)
    }

    fn operand_everywhere(&mut self, item: &Item) -> ExprId {
        let position = self.coordinates(self.shape(item.inputs[0]));
        self.value(item.inputs[0], &position)
    }

    fn value(&mut self, slot: Slot, position: &[Index]) -> ExprId {
        let key = (slot, position.to_vec());
        if let Some(&known) = self.done.get(&key) {
            return known;
        }
        let item = &self.items[slot.0];
        let spec = &item.node.outputs[slot.1];
        let value = if spec.shape.contains(&Dim::ZERO) {
            self.lambda.constant(Element::zero(spec.dtype))
        } else if item.is_stored {
            let number = Index::flat(position, &spec.shape);
            if number != self.here {
                self.out_of_order.push(slot);
            }
            let at = vec![number.node(&mut self.lambda)];
            self.lambda
                .push(Expr::Load { input: number_of(&mut self.inputs, slot), at }, spec.dtype)
        } else {
            self.compute(item, position)
        };
        self.done.insert(key, value);
        value
    }

    fn compute(&mut self, item: &'a Item, position: &[Index]) -> ExprId {
        let value = if let Source::Constant { view, .. } = &item.node.source {
            self.lambda.constant(view.literal().expect("any other constant is stored"))
        } else {
            let fusable = item.node.fusable().expect("what does not fuse is stored");
            fusable.element(&mut Site { builder: self, item, position })
        };
        self.lambda.cast(value, item.spec().dtype)
    }
}
