//! Specialises a general lambda to a box of its positions.
//!
//! A fused lambda finds every address by integer arithmetic, which is slow an element at a time.
//! Within a box most of that arithmetic is affine: conditionals are decided, and reads become
//! strided. Cutting where a conditional flips gives the interior of a stencil plain row loops.

use super::Input;
use crate::dtype::{DType, Element, Scalar};
use crate::error::Result;
use crate::kernel::{Expr, ExprId, Lambda};
use crate::layout::Layout;
use crate::scalar::Op;

/// Below this many elements, specialising costs more than it saves.
const SMALLEST_CUT: usize = 1024;
const MAX_CUTS: usize = 128;

/// Takes a region's own lambda and inputs, its first position, and its part of the layout.
type Visit<'a> = dyn FnMut(&Lambda, &[Input], &[usize], &Layout) -> Result<()> + 'a;

/// Visits each part of `whole` in which the lambda's conditionals are decided. Of the two sides of
/// a cut, the lower comes first.
pub fn for_each(
    lambda: &Lambda,
    inputs: &[Input],
    whole: &Layout,
    visit: &mut Visit,
) -> Result<()> {
    let mut regions = vec![(vec![0; whole.shape.len()], whole.clone())];
    let mut cuts_left = MAX_CUTS;
    while let Some((start, layout)) = regions.pop() {
        let own = Specialised::new(lambda, inputs, &start, &layout.shape);
        let Some((axis, at)) = own.cut.filter(|_| cuts_left > 0 && layout.size() > SMALLEST_CUT)
        else {
            visit(&own.lambda, &own.inputs(), &start, &layout)?;
            continue;
        };
        cuts_left -= 1;
        for (first, length) in [(at, layout.shape[axis] - at), (0, at)] {
            let mut start = start.clone();
            start[axis] += first;
            regions.push((start, layout.sliced(axis, first, 1, length)));
        }
    }
    Ok(())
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

struct Specialised<'a> {
    lambda: Lambda,
    /// A cut that would decide more.
    cut: Option<Cut>,
    originals: &'a [Input<'a>],
    /// The further inputs of `lambda`, each as the original that it reads and how.
    reads: Vec<(usize, Layout)>,
}

impl<'a> Specialised<'a> {
    /// The lambda over the box of `shape` at `start`, with positions counted from there.
    fn new(general: &Lambda, inputs: &'a [Input<'a>], start: &[usize], shape: &[usize]) -> Self {
        let (region, mut lambda, mut reads) = (Region { shape }, Lambda::default(), Vec::new());
        let (mut ids, mut forms, mut cuts) = (Vec::new(), Vec::<Option<Affine>>::new(), Vec::new());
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
                        form(0).and_then(|at| region.read(&inputs[*input], at)) =>
                {
                    reads.push((*input, layout));
                    (lambda.read(inputs.len() + reads.len() - 1, dtype), None)
                }
                (outcome, _) => {
                    let id = lambda.push(node.renumbered(&ids), dtype);
                    if let Outcome::Unknown(Some(cut)) = outcome {
                        cuts.push((id, cut));
                    }
                    (id, None)
                }
            };
            ids.push(id);
            forms.push(form);
        }
        let result: ExprId = ids[general.result()];
        let needed = lambda.needed_by(result);
        let cut = cuts.into_iter().find(|&(id, _)| needed[id]).map(|(_, cut)| cut);
        Self { lambda: lambda.reduced_to(result), cut, originals: inputs, reads }
    }

    fn inputs(&self) -> Vec<Input<'_>> {
        let read = |(input, layout)| Input { layout, ..self.originals[input] };
        let reads = self.reads.iter().map(|(input, layout)| read((*input, layout)));
        self.originals.iter().copied().chain(reads).collect()
    }
}

struct Region<'a> {
    shape: &'a [usize],
}

impl Region<'_> {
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

    fn constant(&self, value: i64) -> Option<Outcome> {
        self.affine(value, vec![0; self.shape.len()]).map(Outcome::Affine)
    }

    fn coordinate(&self, axis: usize, start: usize) -> Option<Outcome> {
        let mut steps = vec![0; self.shape.len()];
        steps[axis] = (self.shape[axis] > 1).into();
        self.affine(start as i64, steps).map(Outcome::Affine)
    }

    /// `p * a + q * b + constant`.
    fn combine(&self, p: i64, a: &Affine, q: i64, b: &Affine, constant: i64) -> Option<Affine> {
        let steps = a.steps.iter().zip(&b.steps).map(|(a, b)| (p * a).saturating_add(q * b));
        self.affine(p * a.first + q * b.first + constant, steps.collect())
    }

    /// Whether `value < bound` throughout or nowhere; otherwise where to cut, if one axis decides.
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

    /// The elements of a flat input at an affine position, if all are in range.
    fn read(&self, input: &Input, at: &Affine) -> Option<Layout> {
        let ([length], [stride]) = (&input.layout.shape[..], &input.layout.strides[..]) else {
            return None;
        };
        (at.least >= 0 && at.most < *length as i64).then(|| Layout {
            shape: self.shape.to_vec(),
            strides: at.steps.iter().map(|&step| step as isize * stride).collect(),
            offset: input.layout.offset.wrapping_add_signed(at.first as isize * stride),
        })
    }
}
