//! An array, stored or lazy, and applying a primitive to arrays.

use super::lazy::{self, Lazy};
use super::{Eager, Primitive, Rearrangement, Source, Spec};
use crate::cpu::headroom;
use crate::dtype::DType;
use crate::ensure;
use crate::error::{Result, TryVec};
use crate::layout::{Dim, checked_lengths, normalize_axis};
use crate::runtime::{Context, View};
use std::cell::{Cell, OnceCell, RefCell};
use std::mem::ManuallyDrop;
use std::rc::Rc;

/// Cloning gives the same array, not a copy.
pub struct Array(ManuallyDrop<Rc<Inner>>);

// Composites clone and drop arrays in thousands of places, and a call is shorter than the counting.
impl Clone for Array {
    #[inline(never)]
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl Drop for Array {
    #[inline(always)]
    fn drop(&mut self) {
        #[inline(never)]
        fn release(_: Rc<Inner>) {}
        // SAFETY: nothing uses an array after its `drop`.
        release(unsafe { ManuallyDrop::take(&mut self.0) });
    }
}

/// A lazy array may become a stored one, once.
struct Inner {
    spec: Spec,
    view: OnceCell<View>,
    lazy: RefCell<Option<Rc<Lazy>>>,
    was_lazy: Cell<bool>,
    writable: bool,
}

pub enum Backing {
    Stored(View),
    Lazy(Rc<Lazy>),
}

/// Whether new arrays are lazy, whatever they are made from.
pub fn is_tracing() -> bool {
    let context = Context::current();
    context.is_tracing && !context.host_only
}

/// The views of some arrays, unless one is lazy.
pub fn stored(arrays: &[&Array]) -> Option<Vec<View>> {
    arrays.iter().map(|array| array.stored().cloned()).collect()
}

/// Runs a primitive, or records it if an input is lazy or a function is being traced.
pub fn apply(primitive: &dyn Primitive, inputs: &[&Array]) -> Result<Vec<Array>> {
    headroom::check()?;
    let outputs = primitive.shape(&inputs.iter().map(|input| input.spec()).collect::<Vec<_>>())?;
    // A view of a stored array stays one, so that a trace can refuse writes to it.
    let is_view = primitive.as_view().is_some();
    let is_symbolic = outputs.iter().any(|spec| spec.shape.iter().any(|dim| dim.is_symbolic()));
    let must_record = is_symbolic || is_tracing() && !is_view || primitive.is_symbolic();
    let Some(views) = stored(inputs).filter(|_| !must_record) else {
        return lazy::record(primitive, inputs, outputs);
    };
    let sized = |spec: &Spec| Ok((checked_lengths(&spec.shape)?, spec.dtype));
    let sized = outputs.iter().map(sized).try_vec()?;
    let views = primitive.eager(Eager { inputs: views, outputs: sized, sizes: &[] })?;
    // A reshape may have had to copy, and a copy can be written.
    let read_only = inputs.first().filter(|input| is_view && !input.0.writable);
    let array = |(view, spec): (View, Spec)| {
        debug_assert!(spec.describes(&view, &[]), "{} gave no {spec}", primitive.name());
        let is_shared =
            |input: &&Array| input.stored().is_some_and(|own| own.shares_storage(&view));
        let writable = !read_only.is_some_and(is_shared);
        Array::new(spec, Backing::Stored(view), writable)
    };
    Ok(views.into_iter().zip(outputs).map(array).collect())
}

/// As `apply`, for a primitive that has one output.
pub fn apply_one(primitive: &dyn Primitive, inputs: &[&Array]) -> Result<Array> {
    Ok(apply(primitive, inputs)?.remove(0))
}

/// As `apply_one`, for a view. Most are of stored arrays, and those need only a new layout.
pub fn apply_view(view: &(impl Primitive + Rearrangement), input: &Array) -> Result<Array> {
    headroom::check()?;
    if let Some(old) = input.stored().filter(|_| !(view as &dyn Primitive).is_symbolic()) {
        let spec = view.shape(&[input.spec()])?.remove(0);
        if !spec.shape.iter().any(|dim| dim.is_symbolic())
            && let Some(layout) = view.layout(&old.layout, checked_lengths(&spec.shape)?, &[])?
        {
            let backing = Backing::Stored(old.with_layout(layout, spec.dtype));
            return Ok(Array::new(spec, backing, input.0.writable));
        }
    }
    apply_one(view, &[input])
}

impl Spec {
    /// The spec of a view's values.
    pub fn of(view: &View) -> Self {
        let shape = view.layout.shape.iter().map(|&length| length.into()).collect();
        Self { shape, dtype: view.dtype }
    }

    pub(super) fn describes(&self, view: &View, sizes: &crate::layout::Sizes) -> bool {
        let shape = self.shape.iter().map(|dim| dim.substitute(sizes)).collect();
        Self { shape, dtype: self.dtype } == Self::of(view)
    }
}

impl Array {
    pub fn new(spec: Spec, backing: Backing, writable: bool) -> Self {
        let (view, lazy) = match backing {
            Backing::Stored(view) => (view.into(), None),
            Backing::Lazy(lazy) => (OnceCell::new(), Some(lazy)),
        };
        let inner = Inner { spec, view, lazy: lazy.into(), was_lazy: false.into(), writable };
        Self(ManuallyDrop::new(Rc::new(inner)))
    }

    /// A new array with values that no other array writes to.
    pub fn from_view(view: View) -> Result<Self> {
        let spec = Spec::of(&view);
        if is_tracing() {
            Self::leaf(Source::constant(view), spec)
        } else {
            Ok(Self::new(spec, Backing::Stored(view), true))
        }
    }

    pub fn backing(&self) -> Backing {
        match self.lazy() {
            Some(lazy) => Backing::Lazy(lazy),
            None => Backing::Stored(self.stored().expect("an array is stored or lazy").clone()),
        }
    }

    pub fn stored(&self) -> Option<&View> {
        self.0.view.get()
    }

    pub fn lazy(&self) -> Option<Rc<Lazy>> {
        self.0.lazy.borrow().clone()
    }

    pub fn is_lazy(&self) -> bool {
        self.stored().is_none()
    }

    /// Makes a lazy array the stored one with these values.
    pub(super) fn store(&self, view: View) {
        self.0.lazy.take();
        self.0.was_lazy.set(true);
        self.0.view.get_or_init(|| view);
    }

    pub(super) fn was_lazy(&self) -> bool {
        self.0.was_lazy.get()
    }

    pub fn spec(&self) -> &Spec {
        &self.0.spec
    }

    pub fn shape(&self) -> &[Dim] {
        &self.0.spec.shape
    }

    pub fn dtype(&self) -> DType {
        self.0.spec.dtype
    }

    pub fn rank(&self) -> usize {
        self.shape().len()
    }

    #[inline(never)]
    pub fn dim(&self, axis: usize) -> Dim {
        self.shape()[axis]
    }

    #[inline(never)]
    pub fn size(&self) -> Dim {
        Dim::product(self.shape())
    }

    #[inline(never)]
    pub fn is_empty(&self) -> bool {
        self.shape().iter().any(|&dim| dim == 0)
    }

    /// Checks an axis that a user gave, which may count from the end.
    #[inline(never)]
    pub fn axis(&self, axis: i64) -> Result<usize> {
        normalize_axis(axis, self.rank())
    }

    /// The shape with another length on one axis.
    #[inline(never)]
    pub fn shape_with(&self, axis: usize, length: impl Into<Dim>) -> Vec<Dim> {
        let mut shape = self.shape().to_vec();
        shape[axis] = length.into();
        shape
    }

    /// A clone, for a method with many callers to store a reference to. If it stored `self`, they
    /// would all have to put the array in memory, where they now pass it in a register.
    pub fn local(&self) -> Self {
        self.clone()
    }

    /// True for clones of one array, and not for other views of its elements.
    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub fn has_clones(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }

    /// Another view of the same elements, which `is` tells from this one.
    pub fn alias(&self) -> Self {
        Self::new(self.spec().clone(), self.backing(), self.0.writable)
    }

    /// The array or, if it has clones, an alias that has none.
    pub fn unshared(self) -> Self {
        if self.has_clones() { self.alias() } else { self }
    }

    /// The same elements, refusing writes.
    pub fn read_only(&self) -> Self {
        Self::new(self.spec().clone(), self.backing(), false)
    }

    pub fn is_writable(&self) -> bool {
        self.0.writable
    }

    pub fn check_writable(&self) -> Result<()> {
        ensure!(self.0.writable, Value, "the destination is a read-only view; write to a copy");
        Ok(())
    }
}
