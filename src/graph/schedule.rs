//! Decides which values of a graph go to memory. All others are computed inside the kernels that
//! use them.

use super::program::lengths;
use super::{Cost, Lowering, Node, Planned, Primitive, Source, Spec, Traced, ancestors};
use crate::dtype::Element;
use crate::layout::{Dim, Layout};
use crate::runtime::Identity;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// WebGPU's default of 8 storage buffers, less the output.
pub const MAX_BUFFERS: usize = 7;
/// A rough bound on the nodes of one lambda.
const MAX_WEIGHT: usize = 256;
/// A check computes its operand again, so along a chain of checked integers each would repeat all the
/// steps before it. In a graph with many checks, their kernels are kept to a smaller bound.
const MANY_CHECKS: usize = 64;
const MAX_CHECK_WEIGHT: usize = 8;
/// The most work, in additions, that is worth repeating to spare a trip through memory.
const MAX_REPEATED_COST: usize = 32;
/// The same for a value that a broadcast would compute again for every row.
const MAX_BROADCAST_COST: usize = 6;
/// And for one that is read transposed.
const MAX_CROSSED_COST: usize = 3;

// The low bits of a way in which an item is indexed. The CPU is quick only where it can cut a kernel
// into boxes whose addresses are affine (`cpu::regions`), and along whose rows they are close.
/// An element is read at many positions.
const BROADCAST: usize = 1;
/// An index depends on several coordinates, or on values.
const MIXED: usize = 2;
/// The indices are the quotients and remainders of one number.
const DIVIDED: usize = 4;
/// An element is read through overlapping windows.
const WINDOWED: usize = 8;
/// It is transposed, so that each load takes one element from a cache line.
const CROSSED: usize = 16;
const WAY_FLAGS: usize = 32;
/// For up to so many elements, one more kernel costs more than those addresses.
const FEW_ELEMENTS: i64 = 1024;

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
    /// One number for each way in which kernels index the item.
    uses: Vec<usize>,
    /// The work of computing one element if nothing were stored that need not be.
    work: usize,
    /// Its own part of that, and of a kernel's size.
    cost: Cost,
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

/// What makes two nodes a common subexpression, given equal inputs and specs.
#[derive(PartialEq, Eq, Hash)]
enum Expression<'a> {
    Apply(&'a dyn Primitive),
    Placeholder(&'a str),
    Literal(Element),
    Constant(Identity),
    Unique(u64),
}

fn class_of(primitive: &dyn Primitive) -> Class {
    match primitive.lowering() {
        Lowering::Fused(_) | Lowering::View(_) => Class::Fusable,
        Lowering::Reduction { .. } | Lowering::Check(_) => Class::Closing,
        Lowering::Opaque { .. } => Class::Opaque,
        Lowering::Forward => unreachable!("values bypass what only passes them on"),
    }
}

/// A symbolic size counts as large.
fn size(spec: &Spec) -> i64 {
    Dim::product(&spec.shape).known().unwrap_or(i64::MAX)
}

fn shape_of(items: &[Item], (item, output): Slot) -> &[Dim] {
    &items[item].node.outputs[output].shape
}

/// Whether a reshape splits some axis.
fn splits(old: &[Dim], new: &[Dim]) -> bool {
    let is_border =
        |end| (0..=old.len()).any(|own| Dim::product(&old[..own]) == Dim::product(&new[..end]));
    !(1..new.len()).all(is_border)
}

impl Item {
    fn new(node: &Rc<Node>, inputs: Vec<Slot>, items: &[Self]) -> Self {
        const LEAF: Cost = Cost { work: 0, nodes: 0, only_moves: true };
        let (class, cost) = match &node.source {
            Source::Constant { view, .. } if view.literal().is_some() => (Class::Fusable, LEAF),
            Source::Input(_)
            | Source::Coordinate
            | Source::Constant { .. }
            | Source::Capture(_) => (Class::Leaf, LEAF),
            Source::Apply(own) => (class_of(&**own), own.cost(inputs.len())),
        };
        let below = inputs.iter().fold(0, |work, slot| items[slot.0].work.saturating_add(work));
        let work = match class {
            // Arithmetic on positions alone costs the CPU nothing; see `cpu::regions`.
            Class::Fusable if below == 0 && !node.outputs[0].dtype.is_inexact() => 0,
            // A division takes as long as several additions, and a dear function far longer.
            Class::Fusable => below.saturating_add(cost.work.pow(3)),
            Class::Leaf | Class::Closing | Class::Opaque => 1,
        };
        let (node, is_stored) = (Rc::clone(node), class == Class::Leaf);
        Self { node, inputs, class, is_stored, is_viewed: false, uses: Vec::new(), work, cost }
    }

    pub fn spec(&self) -> &Spec {
        &self.node.outputs[0]
    }

    pub fn is_check(&self) -> bool {
        self.node.check().is_some()
    }

    fn is_worth_storing(&self, items: &[Self]) -> bool {
        let (uses, flags) = (self.uses.len(), self.uses.iter().fold(0, |all, way| all | way));
        let Some(&first) = self.inputs.first() else { return false };
        let is_flat = |&slot: &Slot| {
            let input = &items[slot.0].node.outputs[slot.1];
            input.shape == self.spec().shape || size(input) == 1
        };
        let is_slow_fused = if self.node.view().is_some() {
            let layout = || self.layout_over(shape_of(items, first));
            flags & DIVIDED != 0 && layout().is_some_and(|own| !own.is_contiguous())
        } else if self.is_pointwise_in(0) {
            flags & WINDOWED != 0
                || flags & CROSSED != 0 && self.work > MAX_CROSSED_COST
                || flags & DIVIDED != 0 && !self.inputs.iter().all(is_flat)
        } else {
            // It pads, joins or gathers.
            flags & (MIXED | DIVIDED | WINDOWED | CROSSED) != 0
        };
        if is_slow_fused || self.cost.only_moves {
            return is_slow_fused || uses > MAX_REPEATED_COST && self.work > 0;
        }
        uses > 1 && self.work.max(1).saturating_mul(uses) > MAX_REPEATED_COST
            || self.work > MAX_BROADCAST_COST && flags & BROADCAST != 0
    }

    fn is_pointwise_in(&self, position: usize) -> bool {
        self.node.fusable().is_some_and(|own| own.is_pointwise_in(position))
    }

    /// That of a view of a contiguous input, if the sizes are known.
    fn layout_over(&self, input: &[Dim]) -> Option<Layout> {
        let from = Layout::contiguous(lengths(input, &[]).ok()?);
        self.node.view()?.layout(&from, lengths(&self.spec().shape, &[]).ok()?, &[]).ok()?
    }

    /// The flags that it adds to the ways in which it indexes an input that it does not read pointwise.
    fn flags_for(&self, input: &[Dim]) -> usize {
        let own = &self.spec().shape[..];
        match self.node.view() {
            _ if size(self.spec()) <= FEW_ELEMENTS => 0,
            Some(view) if view.is_reshape() => {
                MIXED * usize::from(splits(input, own)) + DIVIDED * usize::from(splits(own, input))
            }
            Some(_) if own.len() > input.len() => WINDOWED,
            Some(_) if Dim::product(own) == Dim::product(input) => {
                let crosses = |own: Layout| own.strides.last().is_some_and(|last| last.abs() > 16);
                CROSSED * usize::from(self.layout_over(input).is_some_and(crosses))
            }
            // It is a gather, whose indices follow.
            None if self.is_pointwise_in(1) => MIXED,
            _ => 0,
        }
    }

    /// Roughly the lambda nodes that the item adds to the kernels that use it.
    fn weight(&self) -> usize {
        self.cost.nodes * self.uses.len().max(1)
    }
}

impl Schedule {
    pub fn new(outputs: &[Traced], writes_in_place: bool) -> Self {
        let mut schedule = Self::distinct(outputs);
        if writes_in_place {
            schedule.store_reads_before_writes();
        }
        for slot in schedule.outputs.clone() {
            let mut item = &mut schedule.items[slot.0];
            while item.node.view().is_some_and(|view| view.is_reshape()) {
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
        let (mut items, mut seen) = (Vec::<Item>::new(), FxHashMap::default());
        // For each node, where each of its outputs is.
        let mut slots: Vec<Vec<Slot>> = Vec::new();
        let slot = |slots: &[Vec<Slot>], value: &Traced| {
            slots[value.position_in(&nodes).expect("it is among the ancestors")][value.output]
        };
        for node in &nodes {
            if cfg!(debug_assertions) {
                node.verify();
            }
            let mut inputs: Vec<_> = node.inputs.iter().map(|input| slot(&slots, input)).collect();
            let expression = match &node.source {
                Source::Apply(primitive) if matches!(primitive.lowering(), Lowering::Forward) => {
                    inputs.truncate(node.outputs.len());
                    slots.push(inputs);
                    continue;
                }
                Source::Apply(primitive) => Expression::Apply(&**primitive),
                Source::Input(Some(name)) => Expression::Placeholder(name),
                Source::Constant { view, .. } => view
                    .literal()
                    .map_or_else(|| Expression::Constant(view.identity()), Expression::Literal),
                Source::Input(None) | Source::Coordinate | Source::Capture(_) => {
                    Expression::Unique(node.id)
                }
            };
            let at =
                *seen.entry((expression, inputs.clone(), &node.outputs)).or_insert(items.len());
            if at == items.len() {
                items.push(Item::new(node, inputs, &items));
            }
            slots.push(match items[at].is_check() {
                true => items[at].inputs.clone(),
                false => (0..node.outputs.len()).map(|output| (at, output)).collect(),
            });
        }
        Self { outputs: outputs.iter().map(|output| slot(&slots, output)).collect(), items }
    }

    /// Whether the item is in memory, or a view of what is, at no cost.
    #[cfg_attr(not(debug_assertions), track_caller)]
    pub fn is_free_view(&self, mut at: usize) -> bool {
        while self.items[at].node.view().is_some() {
            at = self.items[at].inputs[0].0;
        }
        matches!(self.items[at].class, Class::Leaf | Class::Opaque)
    }

    /// Stores what reads a part of an array that is then written. If it were fused into a kernel after
    /// the write, a plan would have to keep a copy of the whole array for it.
    fn store_reads_before_writes(&mut self) {
        // For each item that is a view, what it is a view of.
        let mut roots = Vec::<Option<Slot>>::new();
        let mut is_written = vec![false; self.items.len()];
        let root = |roots: &[Option<Slot>], slot: Slot| roots[slot.0].unwrap_or(slot);
        for item in &self.items {
            roots.push(item.node.view().map(|_| root(&roots, item.inputs[0])));
            let written = match item.node.primitive().map(|primitive| primitive.planned()) {
                Some(Planned::Update(_)) => &item.inputs[..1],
                Some(Planned::Nested(_)) => &item.inputs[..],
                Some(Planned::Eager | Planned::Kernel(_)) | None => &[],
            };
            written.iter().for_each(|&slot| is_written[root(&roots, slot).0] = true);
        }
        for at in (0..self.items.len()).filter(|&at| roots[at].is_none()) {
            let item = &self.items[at];
            let is_part_of = |(whole, output): Slot| {
                is_written[whole]
                    && size(item.spec()) < size(&self.items[whole].node.outputs[output])
            };
            let reads_part = item.class == Class::Fusable
                && item.inputs.iter().any(|&slot| is_part_of(root(&roots, slot)));
            self.items[at].is_stored |= reads_part;
        }
    }

    /// Goes from the outputs back, counting the ways in which each item is used.
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn store_repeated_work(&mut self) {
        let mut ways = FxHashMap::default();
        let mut way = |key: [usize; 2], flags: usize| {
            let next = ways.len() + 1;
            WAY_FLAGS * *ways.entry(key).or_insert(next) + (flags | (key[0] % WAY_FLAGS))
        };
        for at in (0..self.items.len()).rev() {
            let checks_memory =
                self.items[at].is_check() && self.is_free_view(self.items[at].inputs[0].0);
            let (earlier, later) = self.items.split_at_mut(at);
            let item = &mut later[0];
            // Bounds usually prove a check, so it is no reason to store what others compute anyway.
            let adds_no_use = item.is_check() && !earlier[item.inputs[0].0].uses.is_empty();
            item.is_stored |= match item.class {
                Class::Fusable => {
                    item.is_viewed && item.node.view().is_none() || item.is_worth_storing(earlier)
                }
                Class::Leaf | Class::Closing | Class::Opaque => {
                    item.is_viewed || !item.uses.is_empty() || item.is_check()
                }
            };
            item.is_viewed = item.is_viewed && !item.is_stored || checks_memory;
            let runs_eagerly = checks_memory || item.class == Class::Opaque;
            if item.is_stored {
                item.uses = if runs_eagerly { Vec::new() } else { vec![way([0, at], 0)] };
            }
            for (position, &(input, output)) in item.inputs.iter().enumerate() {
                let input = &mut earlier[input];
                input.is_viewed |= item.is_viewed || runs_eagerly && item.is_stored;
                let shape = &input.node.outputs[output].shape;
                let (is_smaller, flags) = (*shape != item.spec().shape, item.flags_for(shape));
                let is_pointwise = item.is_pointwise_in(position);
                for &own in item.uses.iter().filter(|_| !adds_no_use) {
                    let derived = match (is_pointwise, is_smaller) {
                        (true, false) => own,
                        (true, true) => way([own, usize::MAX], BROADCAST),
                        (false, _) => way([own, at], flags),
                    };
                    if !input.uses.contains(&derived) && input.uses.len() <= MAX_REPEATED_COST {
                        input.uses.push(derived);
                    }
                }
            }
        }
    }

    /// Goes forwards, storing the heaviest operands of an item until its kernel fits a device.
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn split_large_kernels(&mut self) {
        // For each item, itself and the items that it is computed from, down to memory.
        let mut members: Vec<Vec<usize>> = Vec::new();
        // For each item, the last that uses it, and the last round of the search that has met it.
        let (mut last_users, mut met, mut round) =
            (vec![0; self.items.len()], vec![0; self.items.len()], 0);
        for (at, item) in self.items.iter().enumerate() {
            item.inputs.iter().for_each(|input| last_users[input.0] = at);
        }
        let has_many_checks =
            self.items.iter().filter(|item| item.is_check()).count() > MANY_CHECKS;
        for at in 0..self.items.len() {
            let is_light = has_many_checks && self.items[at].is_check();
            let (mut own, limit) = (vec![at], if is_light { MAX_CHECK_WEIGHT } else { MAX_WEIGHT });
            while !self.items[at].uses.is_empty() {
                own.truncate(1);
                round += 1;
                for (input, _) in &self.items[at].inputs {
                    let is_stored = self.items[*input].is_stored;
                    for member in
                        if is_stored { std::slice::from_ref(input) } else { &members[*input] }
                    {
                        if std::mem::replace(&mut met[*member], round) != round {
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
                    Some(input) if buffers > MAX_BUFFERS || weight > limit => {
                        self.items[input].is_stored = true;
                    }
                    _ => break,
                }
            }
            members.push(own);
            for input in self.items[at].inputs.iter().filter(|input| last_users[input.0] == at) {
                members[input.0] = Vec::new();
            }
        }
    }
}
