//! The rules that every primitive has. The primitives themselves are in `array::primitives`.

use super::Planned;
use super::lower::Site;
use super::{Array, Dependence, Linear, RangeCheck, Subgraph, Support, Supported};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{ExprId, Kernel, Routine};
use crate::layout::{Dim, Layout, Sizes};
use crate::runtime::{self, View};
use crate::scalar::Op;
use std::any::{Any, type_name};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    pub shape: Vec<Dim>,
    pub dtype: DType,
}

/// An operation in which functions are written. Its fields are its parameters, and two that are
/// equal give equal outputs for equal inputs.
///
/// No rule has a default, so one that lacks any, here its vjp, does not compile:
///
/// ```compile_fail,E0046
/// use ndweb::graph::{Array, Batch, Cost, Eager, Lowering, Primitive, Pushforward, Spec};
/// use ndweb::{error::Result, graph::Tangents, runtime::View};
///
/// #[derive(Clone, PartialEq, Eq, Hash)]
/// struct Identity;
///
/// impl Primitive for Identity {
///     fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> { Ok(vec![inputs[0].clone()]) }
///     fn eager(&self, call: Eager) -> Result<Vec<View>> { Ok(call.inputs) }
///     fn lowering(&self) -> Lowering<'_> { Lowering::Forward }
///     fn cost(&self, _: usize) -> Cost { Cost::UNFUSED }
///     fn jvp(&self, call: &Pushforward) -> Result<Tangents> { call.linear(self) }
///     fn batch(&self, call: &Batch) -> Result<Vec<Array>> { Ok(call.given.to_vec()) }
/// }
/// ```
pub trait Primitive: Parameters {
    /// The spec of each output. Operands that users choose freely may be refused here; the caller
    /// answers for the rest, which debug builds assert.
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>>;

    /// Runs it at once, or queues it.
    fn eager(&self, call: Eager) -> Result<Vec<View>>;

    /// What a program makes of it.
    fn lowering(&self) -> Lowering<'_>;

    /// What it adds to a kernel into which it is fused.
    fn cost(&self, inputs: usize) -> Cost;

    /// The cotangent of each input that is wanted, or `None` for zero. One may still be broadcast,
    /// or of a wider dtype.
    fn vjp(&self, call: &Pullback) -> Result<Cotangents>;

    /// The tangent of each output that is needed, or `None` for zero. One may still have to be
    /// broadcast or cast. In both rules, the derivatives of float16 values are float32.
    fn jvp(&self, call: &Pushforward) -> Result<Tangents>;

    /// The same operation on inputs of which some have gained leading axes. An output that all the
    /// items share may come without them.
    fn batch(&self, call: &Batch) -> Result<Vec<Array>>;

    /// False for an input whose changes the outputs' gradients are not to follow.
    fn is_differentiable_in(&self, _input: usize) -> bool {
        true
    }

    /// Where rules apply it to tangents or cotangents: its outputs, with nothing from elements that
    /// were not selected, and which of their elements those reach. See `array::support`.
    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        call.giving(Support::Everywhere)
    }

    /// How its outputs depend on the tangents in a user's rule, from how its inputs do. Those that it
    /// leaves out count as nonlinear, so that such a rule is refused rather than transposed.
    fn linearity(&self, _inputs: &[Dependence]) -> Vec<Dependence> {
        Vec::new()
    }

    /// Adds the named sizes in its parameters, which its outputs' shapes need not show.
    fn collect_sizes(&self, _sizes: &mut Vec<Dim>) {}

    fn subgraphs(&self) -> &[Subgraph] {
        &[]
    }

    /// What a plan makes of it, if its lowering is `Opaque`.
    fn planned(&self) -> Planned<'_> {
        Planned::Eager
    }
}

pub enum Lowering<'a> {
    /// Each element is an expression of the inputs' elements.
    Fused(&'a dyn Fusable),
    /// As `Fused`, and the output is also a view of the input.
    View(&'a dyn Rearrangement),
    /// It ends a kernel, whose values it combines along ascending axes.
    Reduction { op: Op, axes: &'a [usize] },
    /// It passes its input on, and a program checks that beside its kernels.
    Check(&'a RangeCheck),
    /// Its outputs are its first inputs, and it matters only to transforms.
    Forward,
    /// It runs as it does eagerly, between kernels. Some values make one that `may_fail` raise.
    Opaque { may_fail: bool },
}

pub trait Fusable {
    /// The element at a position. The lambda casts it to the output's dtype.
    fn element(&self, site: &mut Site) -> ExprId;

    /// Whether an input is read at the output's own position, to which it broadcasts.
    fn is_pointwise_in(&self, input: usize) -> bool;
}

pub trait Rearrangement: Fusable {
    /// The view's layout, or `None` where it takes a copy.
    fn layout(&self, old: &Layout, shape: Vec<usize>, sizes: &Sizes) -> Result<Option<Layout>>;

    /// Whether the elements stay in C order.
    fn is_reshape(&self) -> bool;

    /// `whole`, with `part` in place of the elements that the view shows.
    fn replacing(&self, whole: &Array, part: &Array) -> Result<Array>;
}

#[derive(Clone, Copy)]
pub struct Cost {
    /// The work for one element, in additions.
    pub work: usize,
    /// Roughly how many nodes it adds to a lambda.
    pub nodes: usize,
    /// It only moves its input's elements, so storing the input does as well as storing it.
    pub only_moves: bool,
}

impl Cost {
    /// For a primitive that is never inside another's kernel.
    pub const UNFUSED: Self = Self::of_work(1);

    pub const fn of_work(work: usize) -> Self {
        Self { work, nodes: 1, only_moves: false }
    }
}

/// What an eager rule is given.
pub struct Eager<'a> {
    pub inputs: Vec<View>,
    /// The lengths and the dtype of each output.
    pub outputs: Vec<(Vec<usize>, DType)>,
    pub sizes: &'a Sizes,
}

impl Eager<'_> {
    /// The dtype of the first output.
    pub fn dtype(&self) -> DType {
        self.outputs[0].1
    }

    pub fn run(self, kernel: Kernel) -> Result<Vec<View>> {
        runtime::compute(kernel, self.inputs, self.outputs)
    }

    /// Runs a routine, on contiguous copies of the inputs where it needs them.
    pub fn run_routine(mut self, routine: Routine) -> Result<Vec<View>> {
        for input in self.inputs.iter_mut().filter(|_| !routine.takes_strides()) {
            if !input.layout.is_contiguous() {
                *input = runtime::copy(input)?;
            }
        }
        let first = self.inputs.first().map(|input| Rc::clone(&input.layout));
        let mut results = self.run(Kernel::Routine(routine.clone()))?;
        if let Some(layout) = first {
            runtime::require_success(&routine, &layout.shape, &mut results)?;
        }
        Ok(results)
    }
}

pub type Cotangents = Vec<Option<Array>>;

/// What a vjp rule is given.
///
/// A cotangent `g` stands for the change `Re(sum(g * dx))` in the loss, as in JAX. No rule
/// conjugates, and the gradient of a real loss at `x + iy` is `dL/dx - i dL/dy`.
pub struct Pullback<'a> {
    pub inputs: &'a [Array],
    pub outputs: &'a [Array],
    /// One for each output, unless it has no effect on the loss. At least one has.
    pub cotangents: &'a [Option<Array>],
    /// For each input, whether the loss is differentiated by something that it depends on.
    pub wanted: &'a [bool],
}

pub type Tangents = Vec<Option<Array>>;

/// What a jvp rule is given.
pub struct Pushforward<'a> {
    pub inputs: &'a [Array],
    pub outputs: &'a [Array],
    /// One for each input that varies, with its shape. At least one does.
    pub tangents: &'a [Option<Array>],
    /// For each output, whether its tangent is used. Those that are have inexact dtypes.
    pub needed: &'a [bool],
}

/// What a batching rule is given.
pub struct Batch<'a> {
    /// The inputs, of which those that all the items share have gained no axes.
    pub given: &'a [Array],
    /// The same, each with as many leading axes as `shape` has, which broadcast to it.
    pub inputs: &'a [Array],
    pub shape: &'a [Dim],
    /// The specs without those axes.
    pub outputs: &'a [Spec],
}

/// What a primitive has by deriving `Clone`, `Eq` and `Hash`.
pub trait Parameters: Any {
    fn name(&self) -> &'static str;
    fn shared(&self) -> Rc<dyn Primitive>;
    fn equals(&self, other: &dyn Any) -> bool;
    fn hash_into(&self, state: &mut dyn Hasher);
}

impl<P: Primitive + Clone + Eq + Hash> Parameters for P {
    fn name(&self) -> &'static str {
        last_part(type_name::<P>())
    }

    fn shared(&self) -> Rc<dyn Primitive> {
        Rc::new(self.clone())
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn hash_into(&self, mut state: &mut dyn Hasher) {
        self.hash(&mut state);
    }
}

#[inline(never)]
fn last_part(path: &str) -> &str {
    path.rsplit(':').next().expect("a path has a last part")
}

impl PartialEq for dyn Primitive {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

impl Eq for dyn Primitive {}

impl Hash for dyn Primitive {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self as &dyn Any).type_id().hash(state);
        self.hash_into(state);
    }
}

impl dyn Primitive {
    pub fn downcast<P: Primitive>(&self) -> Option<&P> {
        (self as &dyn Any).downcast_ref()
    }

    pub fn as_view(&self) -> Option<&dyn Rearrangement> {
        if let Lowering::View(view) = self.lowering() { Some(view) } else { None }
    }

    pub fn as_check(&self) -> Option<&RangeCheck> {
        if let Lowering::Check(check) = self.lowering() { Some(check) } else { None }
    }

    /// Whether it depends on a size in a way that the shapes of its outputs may not show.
    pub fn is_symbolic(&self) -> bool {
        let mut sizes = Vec::new();
        self.collect_sizes(&mut sizes);
        !sizes.is_empty()
    }
}
