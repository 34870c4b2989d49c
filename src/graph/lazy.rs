//! Lazy arrays. A write replaces the node that an array and all its views stand for, so they
//! alias as eager ones do.

use super::capture::Guards;
use super::rewrite::first_of;
use super::{
    Array, Availability, Backing, Node, Primitive, Program, Rearrangement, Source, Spec, Traced,
    apply_one, assumptions, entries, trace,
};
use crate::dtype::DType;
use crate::error::{Result, TryVec};
use crate::fail;
use crate::layout::{Dim, Layout, checked_lengths};
use crate::runtime::{self, Context, View};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

pub struct Lazy {
    pub(super) base: Rc<Base>,
    /// It is 0-d, and adopts the precision of the arrays beside it, as a bare number does.
    is_weak: bool,
    /// How many movements lead from the base to this view.
    depth: usize,
    /// A value that the base had, and the view's value at that time, whose graph holds them.
    memo: RefCell<(Traced, Traced)>,
}

pub(super) struct Base {
    pub value: RefCell<Traced>,
    /// The id that the next node had when the array was made.
    pub born: u64,
    /// The start of the innermost loop that is being traced and knows of the array, or 0.
    pub entered: Cell<u64>,
    /// The memory that the base stands for outside its trace.
    stored: OnceCell<View>,
    /// Those of the program whose trace the array has outlived.
    guards: OnceCell<Guards>,
    reliance: Cell<Reliance>,
}

/// What was decided on the assumption that a base is contiguous.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reliance {
    Nothing,
    /// A reshape is a view, which matters if the base is written or returned.
    View,
    /// A reshape may be a copy, whose own fate is not followed.
    Copy,
}

/// The movements that lead from a base to a view of it, apart from any graph.
#[derive(Default)]
pub struct Path(Vec<Rc<dyn Primitive>>);

impl Path {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The same view of another array with the base's spec.
    pub fn follow(&self, base: &Array) -> Result<Array> {
        self.0.iter().try_fold(base.alias(), |view, movement| apply_one(&**movement, &[&view]))
    }
}

fn movement(node: &Node) -> &dyn Primitive {
    node.primitive().expect("a view is reached by movements")
}

fn view_rules(node: &Node) -> &dyn Rearrangement {
    movement(node).as_view().expect("a view is reached by movements")
}

impl Lazy {
    /// The nodes of the movements, from the base on.
    fn moves(&self) -> Vec<Rc<Node>> {
        let (mut moves, mut node) = (Vec::new(), Rc::clone(&self.memo.borrow().1.node));
        for _ in 0..self.depth {
            let input = Rc::clone(&node.inputs[0].node);
            moves.push(std::mem::replace(&mut node, input));
        }
        moves.reverse();
        moves
    }

    fn value(&self) -> Result<Traced> {
        entries::note_use(&self.base)?;
        let base = self.base.value.borrow().clone();
        if !self.memo.borrow().0.is(&base) {
            let mut moved = base.clone();
            for node in self.moves() {
                moved = node.replacement(movement(&node), vec![moved])?.remove(0);
            }
            self.memo.replace((base, moved));
        }
        Ok(self.memo.borrow().1.clone())
    }

    pub fn path(&self) -> Path {
        Path(self.moves().iter().map(|node| movement(node).shared()).collect())
    }

    /// The base's values, with these in place of the view's.
    pub fn base_with(&self, values: Array) -> Result<Array> {
        // Brings the movements up to date, so that each has the whole of which it is a part.
        self.value()?;
        self.moves().iter().rev().try_fold(values, |part, node| {
            view_rules(node).replacing(&node.inputs[0].clone().into(), &part)
        })
    }

    pub fn set_base_value(&self, value: Traced) {
        self.base.value.replace(value);
    }

    /// Equal for the views of one array.
    pub fn base_identity(&self) -> usize {
        Rc::as_ptr(&self.base).addr()
    }

    pub fn base_value(&self) -> Traced {
        self.base.value.borrow().clone()
    }

    pub fn born(&self) -> u64 {
        self.base.born
    }

    pub fn availability(&self) -> Availability {
        let (base, (old, moved)) =
            (self.base.value.borrow().node.availability, &*self.memo.borrow());
        // The movements may depend on symbolic sizes. The base's old value does not count.
        if moved.node.availability > old.node.availability {
            moved.node.availability.max(base)
        } else {
            base
        }
    }

    pub fn reliance(&self) -> Reliance {
        self.base.reliance.get()
    }

    pub(super) fn outlive_trace(&self, guards: &Guards) {
        self.base.guards.get_or_init(|| Rc::clone(guards));
    }

    pub(super) fn has_outlived_trace(&self) -> bool {
        self.base.guards.get().is_some() || self.stored_base().is_some() && trace::start().is_none()
    }

    pub fn has_stored_base(&self) -> bool {
        self.stored_base().is_some()
    }

    pub(super) fn stored_base(&self) -> Option<&View> {
        self.base.stored.get()
    }

    pub(super) fn store_base(&self, view: View) -> Result<()> {
        if let Some(guards) = self.base.guards.get() {
            guards.borrow_mut().push([view.clone(), runtime::snapshot(&view)?]);
        }
        self.base.stored.get_or_init(|| view);
        Ok(())
    }

    /// This view of the stored base.
    pub(super) fn stored_view(&self) -> Result<View> {
        let base = Backing::Stored(self.stored_base().expect("the base is stored").clone());
        self.path().follow(&Array::new(self.base_value().spec().clone(), base, true))?.view()
    }

    /// The view's strides if the base were in memory. Symbolic lengths have none.
    fn layout(&self) -> Option<Layout> {
        let base =
            Layout::contiguous(checked_lengths(&self.base.value.borrow().spec().shape).ok()?);
        self.moves().iter().try_fold(base, |layout, node| {
            let shape = checked_lengths(&node.outputs[0].shape).ok()?;
            view_rules(node).layout(&layout, shape, &[]).ok()?
        })
    }

    pub fn is_contiguous(&self) -> bool {
        let is_contiguous = self.moves().iter().all(|node| view_rules(node).is_reshape())
            || self.layout().is_some_and(|layout| layout.is_contiguous());
        let reliance = if is_contiguous { Reliance::View } else { Reliance::Copy };
        self.base.reliance.set(self.reliance().max(reliance));
        is_contiguous
    }

    pub fn reshapes_in_place(&self, old: &[Dim], new: &[Dim]) -> bool {
        let is_long = |dim: &&Dim| **dim != 1;
        let has_strides = || self.layout()?.reshaped(&checked_lengths(new).ok()?);
        old.iter().filter(is_long).eq(new.iter().filter(is_long))
            || self.is_contiguous()
            || has_strides().is_some()
    }
}

/// The lazy form of `apply`.
pub(super) fn record(
    primitive: &dyn Primitive,
    inputs: &[&Array],
    outputs: Vec<Spec>,
) -> Result<Vec<Array>> {
    let values = inputs.iter().map(|input| input.traced()).try_vec()?;
    let results = Node::record(Source::Apply(primitive.shared()), values, outputs)?;
    if let (Some(rules), [input]) = (primitive.as_view(), inputs)
        && let Some(lazy) = input.lazy()
    {
        let spec = results[0].spec().clone();
        if !rules.is_reshape() || lazy.reshapes_in_place(input.shape(), &spec.shape) {
            let memo = (lazy.base_value(), results[0].clone()).into();
            let view =
                Lazy { base: Rc::clone(&lazy.base), is_weak: false, depth: lazy.depth + 1, memo };
            return Ok(vec![Array::new(spec, Backing::Lazy(view.into()), input.is_writable())]);
        }
    }
    Ok(results.into_iter().map(Array::from).collect())
}

/// A new array, which aliases no other.
impl From<Traced> for Array {
    fn from(value: Traced) -> Self {
        Self::born_at(value, Node::next_id())
    }
}

impl Array {
    pub(super) fn born_at(value: Traced, born: u64) -> Self {
        Self::with_new_base(value, born, false)
    }

    fn with_new_base(value: Traced, born: u64, is_weak: bool) -> Self {
        let base = Rc::new(Base {
            value: value.clone().into(),
            born,
            entered: Cell::new(0),
            stored: OnceCell::new(),
            guards: OnceCell::new(),
            reliance: Cell::new(Reliance::Nothing),
        });
        let (spec, memo) = (value.spec().clone(), (value.clone(), value).into());
        Self::new(spec, Backing::Lazy(Lazy { base, is_weak, depth: 0, memo }.into()), true)
    }

    /// A lazy copy of a 0-d array that stands for a bare number. It is weak unless it is a boolean.
    pub fn weakened(&self) -> Result<Self> {
        Ok(Self::with_new_base(self.traced()?, Node::next_id(), self.dtype() != DType::Bool))
    }

    /// Whether it adopts the precision of the arrays beside it. Only a lazy array can.
    pub fn is_weak(&self) -> bool {
        self.lazy().is_some_and(|lazy| lazy.is_weak)
    }

    /// A lazy array that depends on no other.
    pub fn leaf(source: Source, spec: Spec) -> Result<Self> {
        Ok(Node::record(source, Vec::new(), vec![spec])?.remove(0).into())
    }

    /// What `make` gives, computed in fused kernels and not step by step.
    pub fn fused(make: &dyn Fn() -> Result<Self>) -> Result<Self> {
        let context = Context::current();
        if context.is_tracing {
            return make();
        }
        Self::from_view(Context { is_tracing: true, ..context }.enter(make)?.view()?)
    }

    /// The array if it is lazy, and otherwise a lazy constant with its values.
    pub fn as_lazy(&self) -> Result<(Self, Rc<Lazy>)> {
        match self.lazy() {
            Some(lazy) => Ok((self.clone(), lazy)),
            None => Self::from(self.traced()?).as_lazy(),
        }
    }

    /// The array's present value as part of a graph.
    pub fn traced(&self) -> Result<Traced> {
        match self.backing() {
            Backing::Lazy(lazy) => lazy.value(),
            Backing::Stored(view) => {
                let constant =
                    Source::Constant { view: runtime::snapshot(&view)?, is_external: true };
                first_of(Node::record(constant, Vec::new(), vec![self.spec().clone()]))
            }
        }
    }

    /// The shape, for a user. What it assumes of symbolic sizes then binds the programs to come.
    pub fn observed_shape(&self) -> Result<&[Dim]> {
        if let Some(lazy) = self.lazy() {
            assumptions::observe(&lazy.value()?.node);
        }
        Ok(self.shape())
    }

    /// The values in memory. Those of a lazy array are computed, if they depend on nothing unknown.
    pub fn view(&self) -> Result<View> {
        let value = match self.backing() {
            Backing::Stored(view) => return Ok(view),
            Backing::Lazy(lazy) => lazy.value()?,
        };
        if value.node.availability > Availability::OnDevice {
            fail!(
                Type,
                "a traced array, {}, has no values yet. Return it from the function and read the \
                 result, or compile and run it; to branch on it, use where or cond",
                self.spec()
            );
        }
        first_of(Program::evaluate(&[value]))
    }
}
