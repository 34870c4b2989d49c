//! Arrays, and the few primitives in which every function is written.
//!
//! These methods trust their callers with axes and ranges; `ops` checks what users pass.

pub mod capture;
mod elementwise;
mod host;
mod indexing;
mod lazy;
mod making;
mod movement;
mod numbers;
pub mod parcel;
mod product;

pub use crate::graph::{Movement, Primitive, Spec, Update};
pub use elementwise::{Operand, map, map_directly, map_into, resolve, select};
pub use host::{on_host, run_on_host};
pub use numbers::{check_fits, has_wrapped, operand_types, overflow, to_arrays, to_pair};
pub use lazy::{Lazy, Path};

use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::graph::{Source, eager};
use crate::kernel::Routine;
use crate::layout::{Dim, checked_lengths, normalize_axis, other_axes};
use crate::runtime::{Context, View};
use crate::scalar::Op;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// Cloning gives the same array, not a copy.
#[derive(Clone)]
pub struct Array(Rc<Inner>);

/// A lazy array may become a stored one, once.
struct Inner {
    spec: Spec,
    view: OnceCell<View>,
    lazy: RefCell<Option<Rc<Lazy>>>,
    was_lazy: Cell<bool>,
    writable: bool,
}

enum Backing {
    Stored(View),
    Lazy(Rc<Lazy>),
}

/// Whether new arrays are lazy, whatever they are made from.
fn is_tracing() -> bool {
    let context = Context::current();
    context.is_tracing && !context.host_only
}

/// The views of some arrays, unless one is lazy.
fn stored(arrays: &[&Array]) -> Option<Vec<View>> {
    arrays.iter().map(|array| array.stored().cloned()).collect()
}

/// Applies a primitive, giving one array for each spec.
pub fn apply(primitive: Primitive, inputs: &[&Array], outputs: Vec<Spec>) -> Result<Vec<Array>> {
    crate::cpu::headroom::check()?;
    // A view of a stored array stays one, so that a trace can refuse writes to it.
    let is_view = matches!(primitive, Primitive::Move(_));
    let is_symbolic = outputs.iter().flat_map(|spec| &spec.shape).any(|dim| dim.is_symbolic());
    let must_record = is_symbolic || is_tracing() && !is_view || primitive.is_symbolic();
    let Some(views) = stored(inputs).filter(|_| !must_record) else {
        return lazy::record(primitive, inputs, outputs);
    };
    let lengths = |spec: &Spec| Ok((checked_lengths(&spec.shape)?, spec.dtype));
    let views =
        eager::compute(primitive, views, outputs.iter().map(lengths).collect::<Result<_>>()?, &[])?;
    // A reshape may have had to copy.
    let is_writable = |view: &View| {
        !is_view
            || inputs[0].0.writable
            || !inputs[0].stored().is_some_and(|own| own.shares_storage(view))
    };
    let array = |(view, spec): (View, _)| {
        let writable = is_writable(&view);
        Array::new(spec, Backing::Stored(view), writable)
    };
    Ok(views.into_iter().zip(outputs).map(array).collect())
}

fn apply_one(
    primitive: Primitive,
    inputs: &[&Array],
    shape: Vec<Dim>,
    dtype: DType,
) -> Result<Array> {
    Ok(apply(primitive, inputs, vec![Spec { shape, dtype }])?.remove(0))
}

/// Runs a routine that has one output.
pub fn routine(routine: Routine, inputs: &[&Array], shape: &[Dim], dtype: DType) -> Result<Array> {
    apply_one(Primitive::Routine(routine), inputs, shape.to_vec(), dtype)
}

/// Joins arrays that have one dtype, and one shape apart from `axis`. There is at least one.
pub fn concatenate(parts: &[Array], axis: usize) -> Result<Array> {
    let mut shape = parts[0].shape().to_vec();
    shape[axis] = parts.iter().fold(Dim::from(0), |total, part| total + part.dim(axis));
    let inputs: Vec<_> = parts.iter().collect();
    apply_one(Primitive::Concatenate { axis }, &inputs, shape, parts[0].dtype())
}

impl Array {
    fn new(spec: Spec, backing: Backing, writable: bool) -> Self {
        let (view, lazy) = match backing {
            Backing::Stored(view) => (view.into(), None),
            Backing::Lazy(lazy) => (OnceCell::new(), Some(lazy)),
        };
        Self(Rc::new(Inner { spec, view, lazy: lazy.into(), was_lazy: false.into(), writable }))
    }

    fn backing(&self) -> Backing {
        match self.lazy() {
            Some(lazy) => Backing::Lazy(lazy),
            None => Backing::Stored(self.stored().expect("an array is stored or lazy").clone()),
        }
    }

    /// A new array with values that no other array writes to.
    pub fn from_view(view: View) -> Result<Self> {
        let shape = view.layout.shape.iter().map(|&length| length.into()).collect();
        let spec = Spec { shape, dtype: view.dtype };
        if is_tracing() {
            Self::leaf(Source::constant(view), spec)
        } else {
            Ok(Self::new(spec, Backing::Stored(view), true))
        }
    }

    pub fn stored(&self) -> Option<&View> {
        self.0.view.get()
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

    pub fn dim(&self, axis: usize) -> Dim {
        self.shape()[axis]
    }

    pub fn size(&self) -> Dim {
        Dim::product(self.shape())
    }

    pub fn is_empty(&self) -> bool {
        self.shape().iter().any(|&dim| dim == 0)
    }

    /// Checks an axis that a user gave, which may count from the end.
    pub fn axis(&self, axis: i64) -> Result<usize> {
        normalize_axis(axis, self.rank())
    }

    /// The shape with another length on one axis.
    pub fn shape_with(&self, axis: usize, length: impl Into<Dim>) -> Vec<Dim> {
        let mut shape = self.shape().to_vec();
        shape[axis] = length.into();
        shape
    }

    /// True for clones of one array, and not for other views of its elements.
    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// Another view of the same elements, which `is` tells from this one.
    pub fn alias(&self) -> Self {
        Self::new(self.spec().clone(), self.backing(), self.0.writable)
    }

    /// The array or, if it has clones, an alias that has none.
    pub fn unshared(self) -> Self {
        if Rc::strong_count(&self.0) > 1 { self.alias() } else { self }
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

    /// Changes the elements in place, for every view of them.
    fn update(&self, update: Update, inputs: &[&Array]) -> Result<()> {
        self.check_writable()?;
        match (self.stored(), stored(inputs).filter(|_| !is_tracing())) {
            (Some(target), Some(views)) => eager::update(update, views, target),
            _ => self.update_lazily(update, inputs),
        }
    }

    /// Combines the elements along distinct `axes`, which are dropped, in `dtype`. `op` must be
    /// associative and commutative and have a loop for `dtype`.
    pub fn reduce(&self, op: Op, axes: &[usize], dtype: DType) -> Result<Self> {
        let kept = other_axes(axes, self.rank());
        let shape = kept.into_iter().map(|axis| self.dim(axis)).collect();
        let axes = (0..self.rank()).filter(|axis| axes.contains(axis)).collect();
        apply_one(Primitive::Reduce { op, axes }, &[self], shape, dtype)
    }
}
