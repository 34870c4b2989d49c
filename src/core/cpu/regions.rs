//! Specialises a general lambda to a box of its positions.
//!
//! A fused lambda finds every address by integer arithmetic, which is slow an element at a time.
//! Within a box most of that arithmetic is affine: conditionals are decided, and reads become
//! strided. Cutting where a conditional flips gives the interior of a stencil plain row loops.

use super::Input;
use crate::dtype::{DType, Element, Scalar};
use crate::kernel::{Expr, ExprId, Lambda};
use crate::layout::Layout;
use crate::scalar::Op;
use std::cell::RefCell;
use std::rc::Rc;

/// Below this many elements, specialising costs more than it saves.
const SMALLEST_CUT: usize = 1024;
const MAX_CUTS: usize = 128;
const KEPT_LAMBDAS: usize = 32;

/// A lambda, the layouts of its output and its inputs, and its parts.
type Known = (Lambda, Vec<Layout>, Rc<Vec<Part>>);

thread_local! {
    /// The newest first. Cutting a stencil takes as long as running it on 100,000 elements.
    static RECENT: RefCell<Vec<Known>> = const { RefCell::new(Vec::new()) };
}

/// A box of positions, and the lambda for it, with positions counted from its start.
pub struct Part {
    pub lambda: Lambda,
    /// The further inputs of `lambda`, each as the original that it reads and how.
    pub reads: Vec<(usize, Layout)>,
    pub start: Vec<usize>,
    /// Its part of the whole layout.
    pub layout: Layout,
}

/// The parts of `whole` in which the lambda's conditionals are decided, given the layouts of its
/// inputs. Of the two sides of a cut, the lower comes first. A box of `smallest` elements is not cut.
pub fn parts(lambda: &Lambda, inputs: &[&Layout], whole: &Layout, smallest: usize) -> Vec<Part> {
    let mut regions = vec![(vec![0; whole.shape.len()], whole.clone())];
    let (mut parts, mut cuts_left) = (Vec::new(), MAX_CUTS);
    while let Some((start, layout)) = regions.pop() {
        let (part, cut) = Part::new(lambda, inputs, start, layout);
        let Some((axis, at)) = cut.filter(|_| cuts_left > 0 && part.layout.size() > smallest)
        else {
            parts.push(part);
            continue;
        };
        cuts_left -= 1;
        for (first, length) in [(at, part.layout.shape[axis] - at), (0, at)] {
            let mut start = part.start.clone();
            start[axis] += first;
            regions.push((start, part.layout.sliced(axis, first, 1, length)));
        }
    }
    parts
}

/// The [`parts`] that are worth cutting for one run. A lambda that is not general is one part.
#[inline(never)]
pub fn of(lambda: &Lambda, inputs: &[Input], whole: &Layout) -> Rc<Vec<Part>> {
    let copy = || lambda.reduced_to(lambda.result());
    if !lambda.is_general {
        let (reads, start) = (Vec::new(), vec![0; whole.shape.len()]);
        return Rc::new(vec![Part { lambda: copy(), reads, start, layout: whole.clone() }]);
    }
    let mut layouts = vec![whole];
    inputs.iter().for_each(|input| layouts.push(input.layout));
    RECENT.with_borrow_mut(|recent| {
        let fits = |known: &&Known| {
            known.1.iter().eq(layouts.iter().copied()) && known.0.nodes() == lambda.nodes()
        };
        if let Some(known) = recent.iter().find(fits) {
            return Rc::clone(&known.2);
        }
        let parts = Rc::new(parts(lambda, &layouts[1..], whole, SMALLEST_CUT));
        let mut kept = Vec::new();
        layouts.iter().for_each(|&layout| kept.push(layout.clone()));
        recent.truncate(KEPT_LAMBDAS - 1);
        recent.insert(0, (copy(), kept, Rc::clone(&parts)));
        parts
    })
}

/// `first` at the box's first position, changing by `steps` along its axes. It fits an int32.
#[derive(Clone)]
struct Affine {
    first: i64,
    steps: Vec<i64>,
    least: i64,
    most: i64,
}

/// An axis, and the first position along it at which some node behaves differently.
type Cut = (usize, usize);

enum Outcome {
    Affine(Affine),
    /// The value of one of the node's arguments.
    Argument(usize),
    Unknown(Option<Cut>),
}

/// An int32 as a node that is not affine, such as an index from an array, plus an affine part.
type Shifted = (ExprId, Affine);

impl Part {
    /// The inputs of its lambda, given the originals.
    #[inline(never)]
    pub fn inputs<'a>(&'a self, originals: &[Input<'a>]) -> Vec<Input<'a>> {
        let mut inputs = originals.to_vec();
        for (input, layout) in &self.reads {
            inputs.push(Input { layout, ..originals[*input] });
        }
        inputs
    }

    /// The part at `start`, and a cut that would decide more.
    fn new(
        general: &Lambda,
        inputs: &[&Layout],
        start: Vec<usize>,
        layout: Layout,
    ) -> (Self, Option<Cut>) {
        let region = Region { shape: &layout.shape };
        let (mut lambda, mut reads) = (Lambda::default(), Vec::new());
        let (mut ids, mut forms, mut cuts) = (Vec::new(), Vec::<Option<Affine>>::new(), Vec::new());
        let mut sums = Vec::<Option<Shifted>>::new();
        for &(ref node, dtype) in general.nodes() {
            let arguments = node.arguments();
            let form = |argument: usize| forms[*arguments.get(argument)?].as_ref();
            let outcome = match node {
                Expr::Coordinate(axis) => region.coordinate(*axis, start[*axis]),
                Expr::Constant(element) => {
                    let value = Scalar::read(dtype, element.bytes()).integer();
                    value.and_then(|value| region.constant(value.try_into().ok()?))
                }
                Expr::Cast(_) if dtype != DType::Bool => form(0).cloned().map(Outcome::Affine),
                Expr::Apply { signature, .. } => region.apply(signature.op, form(0), form(1)),
                _ => None,
            };
            let is_tracked = matches!(dtype, DType::Bool | DType::Int32 | DType::Int64);
            let (id, form) = match (outcome.unwrap_or(Outcome::Unknown(None)), node) {
                (Outcome::Argument(at), _) => (ids[arguments[at]], forms[arguments[at]].clone()),
                (Outcome::Affine(form), _) if is_tracked && form.least == form.most => {
                    let value =
                        if dtype == DType::Bool { (form.first != 0).into() } else { form.first };
                    let id = lambda.constant(Element::from_bytes(dtype, &value.to_le_bytes()));
                    (id, region.affine(value, form.steps))
                }
                (Outcome::Affine(form), Expr::Coordinate(axis)) => {
                    let local = lambda.coordinate(*axis);
                    (lambda.with_size(Op::Add, local, start[*axis].into()), Some(form))
                }
                (Outcome::Affine(form), _) if is_tracked => {
                    (lambda.push(node.renumbered(&ids), dtype), Some(form))
                }
                (_, Expr::Load { input, .. })
                    if let Some(layout) =
                        form(0).and_then(|at| region.read(inputs[*input], at)) =>
                {
                    reads.push((*input, layout));
                    (lambda.read(inputs.len() + reads.len() - 1, dtype), None)
                }
                // A row at a computed position is still read with strides.
                (_, Expr::Load { input, at })
                    if let [at] = at[..]
                        && let Some((rest, shift)) = &sums[at] =>
                {
                    reads.push((*input, region.read_shifted(inputs[*input], shift)));
                    let input = inputs.len() + reads.len() - 1;
                    (lambda.push(Expr::Load { input, at: vec![*rest] }, dtype), None)
                }
                (_, Expr::Apply { signature, .. })
                    if let [base, exponent] = *arguments
                        && let Expr::Constant(exponent) = general.nodes()[exponent].0
                        && signature.squares(exponent.to_scalar().real()) =>
                {
                    (lambda.unary(Op::Square, ids[base]), None)
                }
                (outcome, _) => {
                    let id = lambda.push(node.renumbered(&ids), dtype);
                    if let Outcome::Unknown(Some(cut)) = outcome {
                        cuts.push((id, cut));
                    }
                    (id, None)
                }
            };
            let is_sum = matches!(node, Expr::Apply { signature, .. } if signature.op == Op::Add);
            let terms = |at: usize| match (&forms[arguments[at]], &sums[arguments[at]]) {
                (Some(form), _) => (None, Some(form)),
                (None, Some((rest, shift))) => (Some(*rest), Some(shift)),
                (None, None) => (Some(ids[arguments[at]]), None),
            };
            let is_shifted = is_sum && dtype == DType::Int32 && form.is_none();
            let sum = is_shifted.then(|| region.sum(&mut lambda, terms(0), terms(1))).flatten();
            ids.push(id);
            forms.push(form);
            sums.push(sum);
        }
        let result: ExprId = ids[general.result()];
        let needed = lambda.needed_by(result);
        let cut = cuts.into_iter().find(|&(id, _)| needed[id]).map(|(_, cut)| cut);
        (Self { lambda: lambda.reduced_to(result), reads, start, layout }, cut)
    }
}

struct Region<'a> {
    shape: &'a [usize],
}

impl Region<'_> {
    #[inline(never)]
    fn affine(&self, first: i64, steps: Vec<i64>) -> Option<Affine> {
        let (mut least, mut most) = (first, first);
        for (step, &length) in steps.iter().zip(self.shape) {
            let change = step.checked_mul(length as i64 - 1)?;
            let bound = if change < 0 { &mut least } else { &mut most };
            *bound = bound.checked_add(change)?;
        }
        let fits = i32::try_from(least).is_ok() && i32::try_from(most).is_ok();
        fits.then_some(Affine { first, steps, least, most })
    }

    #[inline(never)]
    fn constant(&self, value: i64) -> Option<Outcome> {
        self.affine(value, vec![0; self.shape.len()]).map(Outcome::Affine)
    }

    fn coordinate(&self, axis: usize, start: usize) -> Option<Outcome> {
        let mut steps = vec![0; self.shape.len()];
        steps[axis] = (self.shape[axis] > 1).into();
        self.affine(start as i64, steps).map(Outcome::Affine)
    }

    /// `p * a + q * b + constant`.
    #[inline(never)]
    fn combine(&self, p: i64, a: &Affine, q: i64, b: &Affine, constant: i64) -> Option<Affine> {
        let steps = a.steps.iter().zip(&b.steps).map(|(a, b)| (p * a).saturating_add(q * b));
        self.affine(p * a.first + q * b.first + constant, steps.collect())
    }

    /// Whether `value < bound` throughout or nowhere; otherwise where to cut, if one axis decides.
    #[inline(never)]
    fn is_below(value: &Affine, bound: i64) -> Result<bool, Outcome> {
        if value.most < bound || value.least >= bound {
            return Ok(value.most < bound);
        }
        let mut moving = value.steps.iter().enumerate().filter(|&(_, &step)| step != 0);
        let cut = moving.next().filter(|_| moving.next().is_none()).map(|(axis, &step)| {
            let distance = if step > 0 { bound - value.first - 1 } else { value.first - bound };
            (axis, (distance / step.abs() + 1) as usize)
        });
        Err(Outcome::Unknown(cut))
    }

    fn apply(&self, op: Op, a: Option<&Affine>, b: Option<&Affine>) -> Option<Outcome> {
        let fixed = |form: Option<&Affine>| form.filter(|f| f.least == f.most).map(|f| f.first);
        match (op, fixed(a), fixed(b)) {
            (Op::Select, Some(condition), _) => {
                return Some(Outcome::Argument(1 + usize::from(condition == 0)));
            }
            (Op::LogicalAnd | Op::LogicalOr, Some(left), _) => {
                return Some(Outcome::Argument(((left != 0) == (op == Op::LogicalAnd)).into()));
            }
            _ => {}
        }
        let (a, b) = (a?, b?);
        let linear = |p, q| self.combine(p, a, q, b, 0);
        let compare = |bound: i64, answer: &dyn Fn(bool) -> Option<Outcome>| {
            Self::is_below(&linear(1, -1)?, bound).map_or_else(Some, answer)
        };
        match (op, fixed(Some(a)), fixed(Some(b))) {
            (Op::Add, ..) => linear(1, 1).map(Outcome::Affine),
            (Op::Subtract, ..) => linear(1, -1).map(Outcome::Affine),
            (Op::Multiply, Some(factor), _) => linear(0, factor).map(Outcome::Affine),
            (Op::Multiply, _, Some(factor)) => linear(factor, 0).map(Outcome::Affine),
            (Op::Less, ..) => compare(0, &|below| self.constant(below.into())),
            (Op::LessEqual, ..) => compare(1, &|below| self.constant(below.into())),
            (Op::Greater, ..) => compare(1, &|below| self.constant((!below).into())),
            (Op::GreaterEqual, ..) => compare(0, &|below| self.constant((!below).into())),
            (Op::Minimum | Op::Maximum, ..) => {
                // Where the two are equal, either will do.
                let bound = (linear(1, -1)?.least < 0).into();
                compare(bound, &|below| {
                    Some(Outcome::Argument((below == (op == Op::Maximum)).into()))
                })
            }
            (Op::FloorDivide | Op::Remainder, _, Some(divisor @ 1..)) => {
                let quotient = a.least.div_euclid(divisor);
                match Self::is_below(a, (quotient + 1) * divisor) {
                    Ok(_) if op == Op::FloorDivide => self.constant(quotient),
                    Ok(_) => self.combine(1, a, 0, a, -quotient * divisor).map(Outcome::Affine),
                    // A cut for each of many periods would cost more than it saves.
                    Err(cut) => (a.most - a.least < 3 * divisor).then_some(cut),
                }
            }
            _ => None,
        }
    }

    /// The sum of two values, each given as its part that is not affine and its part that is.
    fn sum(
        &self,
        lambda: &mut Lambda,
        (a, a_shift): (Option<ExprId>, Option<&Affine>),
        (b, b_shift): (Option<ExprId>, Option<&Affine>),
    ) -> Option<Shifted> {
        let shift = match (a_shift, b_shift) {
            (Some(a), Some(b)) => self.combine(1, a, 1, b, 0),
            _ => a_shift.or(b_shift).cloned(),
        }?;
        let rest =
            if let (Some(a), Some(b)) = (a, b) { lambda.binary(Op::Add, a, b) } else { a.or(b)? };
        Some((rest, shift))
    }

    /// The elements of a flat input at an affine position, if all are in range.
    fn read(&self, input: &Layout, at: &Affine) -> Option<Layout> {
        let [length] = input.shape[..] else { return None };
        (at.least >= 0 && at.most < length as i64).then(|| self.follow(input, at))
    }

    /// As `read`, with a first axis for the rest of the position. The reader keeps that in range.
    fn read_shifted(&self, input: &Layout, shift: &Affine) -> Layout {
        let mut layout = self.follow(input, shift);
        layout.shape.insert(0, input.shape[0]);
        layout.strides.insert(0, input.strides[0]);
        layout
    }

    fn follow(&self, input: &Layout, at: &Affine) -> Layout {
        let stride = input.strides[0];
        Layout {
            shape: self.shape.to_vec(),
            strides: at.steps.iter().map(|&step| step as isize * stride).collect(),
            offset: input.offset.wrapping_add_signed(at.first as isize * stride),
        }
    }
}
