//! Decides which values of a graph go to memory. All others are computed inside the kernels that
//! use them.

use super::{Movement, Node, Primitive, Source, Spec, Traced, ancestors};
use crate::scalar::Op;
use crate::table::{Key, Table};
use std::rc::Rc;

/// WebGPU's default of 8 storage buffers, less the output.
const MAX_BUFFERS: usize = 7;
/// A rough bound on the nodes of one lambda.
const MAX_WEIGHT: usize = 256;
/// The most work, in additions, that is worth repeating to spare a trip through memory.
const MAX_REPEATED_COST: usize = 32;
/// The same for a value that a broadcast would compute again for every row.
const MAX_BROADCAST_COST: usize = 6;

/// An item and one of its outputs.
pub type Slot = (usize, usize);

/// A node, with those that repeat it merged in.
pub struct Item {
    pub node: Rc<Node>,
    pub inputs: Vec<Slot>,
    pub class: Class,
    /// The values are in memory, contiguous.
    pub is_stored: bool,
    /// A movement that a step needs as a strided view.
    pub is_viewed: bool,
    /// One number for each way in which kernels index the item. Odd ones broadcast it.
    uses: Vec<usize>,
    /// The work of computing one element if nothing were stored that need not be.
    cost: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// An input or a constant.
    Leaf,
    /// Has a form as an index lambda.
    Fusable,
    /// A reduction or a check, which ends a kernel.
    Closing,
    /// Runs as it does eagerly.
    Opaque,
}

pub struct Schedule {
    pub items: Vec<Item>,
    pub outputs: Vec<Slot>,
}

impl Item {
    fn new(node: &Rc<Node>, inputs: Vec<Slot>, items: &[Self]) -> Self {
        let below = inputs.iter().fold(0, |cost, slot| items[slot.0].cost.saturating_add(cost));
        let (class, cost) = match &node.source {
            Source::Constant { view, .. } if view.literal().is_some() => (Class::Fusable, 0),
            Source::Input(_)
            | Source::Coordinate
            | Source::Constant { .. }
            | Source::Capture(_) => (Class::Leaf, 1),
            Source::Apply(Primitive::Reduce { .. } | Primitive::Require { .. }) => {
                (Class::Closing, 1)
            }
            Source::Apply(Primitive::Scatter { .. } | Primitive::Routine(_)) => (Class::Opaque, 1),
            Source::Apply(Primitive::Concatenate { .. }) if inputs.len() > MAX_BUFFERS => {
                (Class::Opaque, 1)
            }
            // Arithmetic on positions alone costs the CPU nothing; see `cpu::regions`.
            Source::Apply(_) if below == 0 && !node.outputs[0].dtype.is_inexact() => {
                (Class::Fusable, 0)
            }
            Source::Apply(primitive) => (Class::Fusable, below.saturating_add(own_cost(primitive))),
        };
        let node = Rc::clone(node);
        Self {
            node,
            inputs,
            class,
            is_stored: class == Class::Leaf,
            is_viewed: false,
            uses: Vec::new(),
            cost,
        }
    }

    pub fn spec(&self) -> &Spec {
        &self.node.outputs[0]
    }

    pub fn is_check(&self) -> bool {
        matches!(self.node.primitive(), Some(Primitive::Require(_)))
    }

    fn is_worth_storing(&self) -> bool {
        let uses = self.uses.len();
        if matches!(self.node.primitive(), None | Some(Primitive::Move(_) | Primitive::Pad { .. }))
        {
            return uses > MAX_REPEATED_COST && self.cost > 0;
        }
        uses > 1 && self.cost.max(1).saturating_mul(uses) > MAX_REPEATED_COST
            || self.cost > MAX_BROADCAST_COST && self.uses.iter().any(|way| way % 2 == 1)
    }

    /// Roughly the lambda nodes that the item adds to the kernels that use it.
    fn weight(&self) -> usize {
        let each = match self.node.primitive() {
            Some(Primitive::Pad { before, .. }) => 8 * before.len(),
            Some(Primitive::Gather(_) | Primitive::Concatenate { .. }) => 6 * self.inputs.len(),
            Some(Primitive::Move(_)) => 2,
            Some(_) => 1,
            None => 0,
        };
        each * self.uses.len().max(1)
    }
}

fn own_cost(primitive: &Primitive) -> usize {
    use Op::*;
    match primitive {
        Primitive::Move(_) => 0,
        Primitive::Elementwise(signature) => match signature.op {
            Add | Subtract | Multiply | Negative | Square | Maximum | Minimum | Select | Conj
            | Complex => 1,
            op if op.is_predicate() => 1,
            Divide | Sqrt | Abs => 2,
            _ => 8,
        },
        _ => 1,
    }
}

impl Schedule {
    pub fn new(outputs: &[Traced]) -> Self {
        let mut schedule = Self::distinct(outputs);
        for slot in schedule.outputs.clone() {
            let mut item = &mut schedule.items[slot.0];
            while item.node.movement() == Some(&Movement::Reshape) {
                item.is_viewed = true;
                let input = item.inputs[0].0;
                item = &mut schedule.items[input];
            }
            item.is_stored = true;
        }
        schedule.store_repeated_work();
        schedule.split_large_kernels();
        schedule
    }

    /// Merges equal nodes, and lets values bypass those that only pass them on.
    fn distinct(outputs: &[Traced]) -> Self {
        let nodes = ancestors(outputs, 0);
        let (mut items, mut seen) = (Vec::new(), Table::default());
        let mut first_slots: Vec<Slot> = Vec::new();
        let slot = |first_slots: &[Slot], traced: &Traced| {
            let (item, output) = first_slots[traced.position_in(&nodes).unwrap_or_default()];
            (item, output + traced.output)
        };
        for node in &nodes {
            let inputs: Vec<_> =
                node.inputs.iter().map(|input| slot(&first_slots, input)).collect();
            let key = match &node.source {
                Source::Apply(Primitive::Identity(_)) => {
                    first_slots.push(inputs[0]);
                    continue;
                }
                Source::Apply(primitive) => Key::of(&(0, primitive, &inputs, &node.outputs)),
                Source::Input(Some(name)) => Key::of(&(1, name, &node.outputs)),
                Source::Constant { view, .. } => {
                    Key::of(&(2, view.literal().ok_or(view.identity()), &node.outputs))
                }
                Source::Input(None) | Source::Coordinate | Source::Capture(_) => {
                    Key::of(&(3, node.id))
                }
            };
            let at = seen.intern(key, items.len());
            if at == items.len() {
                items.push(Item::new(node, inputs, &items));
            }
            first_slots.push(if items[at].is_check() { items[at].inputs[0] } else { (at, 0) });
        }
        Self { outputs: outputs.iter().map(|output| slot(&first_slots, output)).collect(), items }
    }

    /// Whether the item is in memory, or a view of what is, at no cost.
    pub fn is_free_view(&self, mut at: usize) -> bool {
        while self.items[at].node.movement().is_some() {
            at = self.items[at].inputs[0].0;
        }
        matches!(self.items[at].class, Class::Leaf | Class::Opaque)
    }

    /// Goes from the outputs back, counting the ways in which each item is used.
    fn store_repeated_work(&mut self) {
        let (mut ways, mut count) = (Table::default(), 0);
        let mut way = |key: [usize; 2], broadcasts: bool| {
            count += 1;
            2 * ways.intern(Key::of(&key), count) + usize::from(broadcasts || key[0] % 2 == 1)
        };
        for at in (0..self.items.len()).rev() {
            let checks_memory =
                self.items[at].is_check() && self.is_free_view(self.items[at].inputs[0].0);
            let (earlier, [item, ..]) = self.items.split_at_mut(at) else { continue };
            // Bounds usually prove a check, so it is no reason to store what others compute anyway.
            let adds_no_use = item.is_check() && !earlier[item.inputs[0].0].uses.is_empty();
            item.is_stored |= match item.class {
                Class::Fusable => {
                    item.is_viewed && item.node.movement().is_none() || item.is_worth_storing()
                }
                _ => item.is_viewed || !item.uses.is_empty() || item.is_check(),
            };
            item.is_viewed = item.is_viewed && !item.is_stored || checks_memory;
            let runs_eagerly = checks_memory || item.class == Class::Opaque;
            if item.is_stored {
                item.uses = if runs_eagerly { Vec::new() } else { vec![way([0, at], false)] };
            }
            for (position, &(input, output)) in item.inputs.iter().enumerate() {
                let input = &mut earlier[input];
                input.is_viewed |= item.is_viewed || runs_eagerly && item.is_stored;
                let is_smaller = input.node.outputs[output].shape != item.spec().shape;
                for &own in item.uses.iter().filter(|_| !adds_no_use) {
                    let derived = match item.node.primitive() {
                        Some(Primitive::Elementwise(_) | Primitive::Convert) if !is_smaller => own,
                        Some(
                            Primitive::Elementwise(_)
                            | Primitive::Convert
                            | Primitive::Move(Movement::Broadcast),
                        ) => way([own, usize::MAX], true),
                        Some(Primitive::Gather(_)) => way([own, at], position > 0 && is_smaller),
                        _ => way([own, at], false),
                    };
                    if !input.uses.contains(&derived) && input.uses.len() <= MAX_REPEATED_COST {
                        input.uses.push(derived);
                    }
                }
            }
        }
    }

    /// Goes forwards, storing the heaviest operands of an item until its kernel fits a device.
    fn split_large_kernels(&mut self) {
        // For each item, itself and the items that it is computed from, down to memory.
        let mut members: Vec<Vec<usize>> = Vec::new();
        for at in 0..self.items.len() {
            let mut own = vec![at];
            while !self.items[at].uses.is_empty() {
                own.truncate(1);
                for (input, _) in &self.items[at].inputs {
                    let is_stored = self.items[*input].is_stored;
                    for member in
                        if is_stored { std::slice::from_ref(input) } else { &members[*input] }
                    {
                        if !own.contains(member) {
                            own.push(*member);
                        }
                    }
                }
                let (mut buffers, mut weight) = (0, 0);
                for item in own[1..].iter().map(|&member| &self.items[member]) {
                    buffers += usize::from(item.is_stored) * item.node.outputs.len();
                    weight += if item.is_stored { 2 } else { item.weight().max(1) };
                }
                let inputs = self.items[at].inputs.iter().map(|slot| slot.0);
                let fused = inputs
                    .filter(|&input| !self.items[input].is_stored && members[input].len() > 1);
                match fused.max_by_key(|&input| members[input].len()) {
                    Some(input) if buffers > MAX_BUFFERS || weight > MAX_WEIGHT => {
                        self.items[input].is_stored = true;
                    }
                    _ => break,
                }
            }
            members.push(own);
        }
    }
}
