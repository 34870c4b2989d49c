//! Range checks on integer arrays, such as that indices are in bounds. A check that the known
//! bounds already prove costs no pass over the values and no read from the GPU.

use super::bounds::Bounds;
use super::step::compute;
use super::verdict::{AtOnce, Check};
use super::{Context, Device, HostArray, View, read, snapshot, snapshot_after};
use crate::cpu::first_outside;
use crate::dtype::{DType, Element, Scalar};
use crate::error::{Error, Result, TryVec};
use crate::kernel::{Domain, Kernel, Lambda, Reduction, Routine};
use crate::layout::{Layout, Sizes};
use crate::scalar::{Interval, Op};
use futures_util::future::{FutureExt, join};
use std::rc::Rc;

/// Makes the error for a value that is out of range, given also the greatest that is allowed.
pub type RangeError = Rc<dyn Fn(i128, i128) -> Error>;

#[derive(Clone)]
pub struct Requirement {
    pub range: Interval,
    pub error: RangeError,
}

impl Requirement {
    fn is_proven_by(&self, bounds: Option<Interval>) -> bool {
        bounds.is_some_and(|bounds| bounds.is_within(self.range))
    }

    fn error_for(&self, value: i128) -> Error {
        (self.error)(value, self.range.high)
    }
}

/// The same values, on condition that they meet a requirement. Values on the host are checked
/// now. Otherwise the error rejects whatever is computed from the result.
pub fn require(view: &View, requirement: Requirement) -> Result<View> {
    // Measured bounds on 64-bit integers are loose, and would seldom prove a narrow range.
    let is_worth_measuring = view.dtype.width() < 8 || requirement.range.high > u32::MAX.into();
    if view.layout.size() == 0
        || requirement.is_proven_by(view.known_bounds().or(Interval::of(view.dtype)))
        || is_worth_measuring && requirement.is_proven_by(view.measured_bounds())
    {
        return Ok(view.clone());
    }
    if view.is_readable_now() {
        let contents = view.storage.contents();
        if let Some(value) = first_outside(&view.operand(contents.host()?), requirement.range)? {
            return Err(requirement.error_for(value));
        }
        view.narrow_bounds(requirement.range, false);
        return Ok(view.clone());
    }
    // A snapshot keeps an error of the values, which a read could clear while they are unchecked.
    let checked = snapshot(view)?;
    if !view.is_on_host() {
        let check = check_extremes(view, requirement)?;
        checked.storage.state.borrow_mut().checks.push(check);
    }
    Ok(checked)
}

/// Makes the results of a routine on matrices of this shape fail where the CPU would raise. A shader
/// cannot, so it sets all the bits at the start of a matrix's first result, as no arithmetic does.
pub fn require_success(routine: &Routine, shape: &[usize], results: &mut [View]) -> Result<()> {
    let (&[ref stack @ .., _, n], first) = (shape, &results[0]) else { return Ok(()) };
    let Some(error) = (first.device() == Device::WebGpu).then(|| routine.refusal(n)).flatten()
    else {
        return Ok(());
    };
    let count: usize = stack.iter().product();
    let strides = vec![(first.storage.size / 4 / count) as isize];
    let marks = first.with_layout(Layout { shape: vec![count], strides, offset: 1 }, DType::Uint32);
    let range = Interval::new(0, (u32::MAX - 1).into());
    let checked =
        [require(&marks, Requirement { range, error: Rc::new(move |_, _| error.clone()) })?];
    for result in results {
        *result = snapshot_after(result, &checked)?;
    }
    Ok(())
}

/// Checks the values of a general lambda over `shape`, with no array for them. It gives a view
/// that fails if the check does, unless the check has passed already.
pub fn require_of_lambda(
    lambda: &Lambda,
    sizes: &Sizes,
    shape: Vec<usize>,
    inputs: Vec<View>,
    requirement: Requirement,
) -> Result<Option<View>> {
    let is_proven_with = |bounds: fn(&View) -> Option<Interval>| {
        let input = &|at: usize| bounds(&inputs[at]);
        requirement.is_proven_by(lambda.bounds(&Domain {
            shape: &shape,
            sizes,
            input,
            target: None,
        }))
    };
    if shape.contains(&0)
        || is_proven_with(View::known_bounds)
        || is_proven_with(View::measured_bounds)
    {
        return Ok(None);
    }
    let (lambda, requirement) = as_offsets(lambda.with_sizes(sizes)?, requirement);
    let dtype = lambda.dtype(lambda.result());
    let inputs: Vec<_> = inputs.into_iter().map(View::flat).try_vec()?;
    // On the host the error comes at once, and nothing is read back.
    let outer = Context::current();
    let host_only = outer.host_only || inputs.iter().all(View::is_on_host);
    let axes = (0..shape.len()).collect();
    let kernel = Kernel::Reduce(Reduction { lambda, op: Op::Maximum, shape, axes, initial: None });
    let greatest = Context { host_only, ..outer }
        .enter(|| compute(kernel, inputs, vec![(Vec::new(), dtype)]))?;
    require(&greatest[0], requirement).map(Some)
}

/// The same check on the unsigned offsets from the start of the range. Those of values below it
/// wrap to large ones, so the greatest offset decides for both ends.
fn as_offsets(mut lambda: Lambda, requirement: Requirement) -> (Lambda, Requirement) {
    let dtype = lambda.dtype(lambda.result());
    let whole = Interval::of(dtype).expect("only integers and booleans are checked");
    let Interval { low, high } = requirement.range.intersection(whole);
    let (low, span) = if low <= high { (low, high - low) } else { (whole.low, -1) };
    let unsigned =
        [DType::Uint8, DType::Uint16, DType::Uint32, DType::Uint64][dtype.width().ilog2() as usize];
    let value = lambda.cast(lambda.result(), unsigned);
    let start = lambda.constant(Element::from_bytes(unsigned, &low.to_le_bytes()));
    lambda.binary(Op::Subtract, value, start);
    let error = move |offset: i128, _| {
        let has_wrapped = low + offset > whole.high;
        requirement.error_for(low + offset - (i128::from(has_wrapped) << (8 * dtype.width())))
    };
    (lambda, Requirement { range: Interval::new(0, span), error: Rc::new(error) })
}

/// Reads back the extremes of values that are on the GPU or still queued, and checks those.
fn check_extremes(view: &View, requirement: Requirement) -> Result<Check> {
    let is_recordable = view.is_current() && view.is_whole();
    let contents = is_recordable.then(|| Rc::downgrade(&view.storage.contents()));
    let (least, most) = (extreme(view, Op::Minimum)?, extreme(view, Op::Maximum)?);
    let (context, dtype) = (Context { is_peeking: true, ..Context::current() }, view.dtype);
    let judge = Rc::new(move |(least, most): (Result<HostArray>, Result<HostArray>)| {
        let [low, high] = [least?, most?].map(|extreme| {
            extreme.scalars().find_map(Scalar::integer).expect("an extreme is one integer")
        });
        if let Some(contents) = contents.as_ref().and_then(|contents| contents.upgrade()) {
            let interval = Interval::new(low, high);
            contents.bounds.set(Some(Bounds { dtype, interval, is_measured: true }));
        }
        match [low, high].into_iter().find(|&value| !requirement.range.contains(value)) {
            Some(value) => Err(requirement.error_for(value).in_function(context.function)),
            None => Ok(()),
        }
    });
    let extremes = context.enter(|| join(read(&least), read(&most)));
    let own_judge = Rc::clone(&judge);
    let at_once = view.is_obtainable().then(|| -> AtOnce {
        Rc::new(move || {
            [&least, &most].iter().all(|own| own.storage.settle().unwrap_or(true)).then_some(())?;
            let context = Context { host_only: true, ..context };
            context.enter(|| join(read(&least), read(&most))).now_or_never().map(&*own_judge)
        })
    });
    Ok(Check::start(Box::pin(extremes.map(move |extremes| judge(extremes))), at_once))
}

fn extreme(view: &View, op: Op) -> Result<View> {
    if view.layout.size() == 1 {
        return snapshot(view);
    }
    let shape = view.layout.shape.clone();
    let (lambda, axes) = (Lambda::conversion(view.dtype, view.dtype), (0..shape.len()).collect());
    let kernel = Kernel::Reduce(Reduction { lambda, op, shape, axes, initial: None });
    Ok(compute(kernel, vec![view.clone()], vec![(Vec::new(), view.dtype)])?.remove(0))
}
