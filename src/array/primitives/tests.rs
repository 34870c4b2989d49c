//! Holds every primitive's rules to one another, on seeded random operands: the lowered form to the
//! eager one, the vjp and the jvp to finite differences, and the batching rule to a loop.

use super::{
    Cond, CustomRule, Decomposition, OpenLoop, QrFactors, Scatter, Trips, concatenate, cond,
    run_on_host, with_vjp,
};
use crate::array::backward::backward;
use crate::array::batching::batch_subgraph;
use crate::array::forward::push_forward;
use crate::dims;
use crate::dtype::{DType, Scalar};
use crate::error::{ErrorKind, Result};
use crate::graph::rewrite::traced;
use crate::graph::{Array, Dependence, Subgraph};
use crate::kernel::{IndexMode, PadMode, Spacing, Triangle};
use crate::layout::Dim;
use crate::scalar::{Op, Signature};
use std::collections::BTreeSet;
use std::slice::from_ref;

const SEEDS: u64 = 4;

type Function = fn(&[Array]) -> Result<Vec<Array>>;

type ApplyCond = dyn Fn(&Cond, &[Array]) -> Result<Vec<Array>>;
/// Takes a case, its operands, the generator's state and a name for the draw.
type Check<'a> = dyn FnMut(&Case, &[Array], &mut u64, &str) -> Result<()> + 'a;

struct Case {
    text: &'static str,
    shapes: &'static [&'static [usize]],
    dtypes: &'static [DType],
    has_gradient: bool,
    function: Function,
}

const REAL: &[DType] = &[DType::Float64];
const COMPLEX: &[DType] = &[DType::Complex128];
const BOTH: &[DType] = &[DType::Float64, DType::Complex128];

trait Outputs {
    fn all(self) -> Vec<Array>;
}

impl Outputs for Array {
    fn all(self) -> Vec<Array> {
        vec![self]
    }
}

impl Outputs for Vec<Array> {
    fn all(self) -> Vec<Array> {
        self
    }
}

macro_rules! case {
    ($dtypes:ident, |$($x:ident: $shape:tt),*| $body:expr) => {
        Case {
            text: stringify!($body),
            shapes: &[$(&$shape),*],
            dtypes: $dtypes,
            has_gradient: true,
            function: |inputs| {
                let [$($x),*] = inputs else { unreachable!() };
                $body.map(Outputs::all)
            },
        }
    };
    (no gradient, $($rest:tt)*) => {
        Case { has_gradient: false, ..case!($($rest)*) }
    };
}

fn cases() -> Vec<Case> {
    vec![
        case!(BOTH, |x: [5, 3]| x.stepped(0, 4.into(), -2, 3.into())),
        case!(BOTH, |x: [5, 3]| x.slice(1, 1, 2)),
        case!(BOTH, |x: [2, 3, 4]| x.permute(&[2, 0, 1])?.reshape(&dims![8, 3])),
        case!(BOTH, |x: [3, 1]| x.broadcast_to(&dims![2, 3, 4])),
        case!(BOTH, |x: [2, 3, 4]| x.diagonal(1)),
        case!(BOTH, |x: [2, 5, 3]| x.windows(1, 3.into())),
        case!(COMPLEX, |x: [4]| x.real()?.mul(x.imag()?)),
        case!(REAL, |x: [3]| x.convert(&dims![2, 3], DType::Complex128)),
        case!(BOTH, |x: [2, 3], y: [3]| x.div(y.unary(Op::Exp)?)),
        case!(BOTH, |x: [4]| x.mul(Array::iota(4, DType::Float64)?)),
        case!(BOTH, |x: [2, 3, 4]| x.reduce(Op::Add, &[0, 2], x.dtype())),
        case!(BOTH, |x: [2, 3, 4]| x.reduce(Op::Multiply, &[1], x.dtype())),
        case!(REAL, |x: [2, 3, 4]| x.reduce(Op::Minimum, &[2], x.dtype())),
        case!(BOTH, |x: [2, 4], y: [6]| x.take(1, &indices(y)?.require(0, 3, |_, _| unreachable!())?, IndexMode::Checked)),
        case!(BOTH, |x: [3, 2], y: [5, 1]| x.gather(&[indices(y)?], IndexMode::Wrap)),
        case!(BOTH, |x: [4], y: [6]| scattered(x, y, None)),
        case!(BOTH, |x: [4], y: [6]| scattered(x, y, Some(Op::Add))),
        case!(BOTH, |x: [4], y: [6]| scattered(x, y, Some(Op::Multiply))),
        case!(REAL, |x: [4], y: [6]| scattered(x, y, Some(Op::Maximum))),
        case!(BOTH, |x: [2, 3], y: [2, 2]| x.pad(&[dims![1, 2], dims![2, 1]], PadMode::Constant, Some(y))),
        case!(BOTH, |x: [2, 3]| x.pad(&[dims![3, 0], dims![2, 4]], PadMode::Reflect, None)),
        case!(BOTH, |x: [2, 3], y: [2, 1]| concatenate(&[x.clone(), y.clone(), x.clone()], 1)),
        case!(BOTH, |x: [2]| concatenate(&vec![x.clone(); 9], 0)),
        case!(REAL, |x: [2, 3, 5]| x.sorted()),
        case!(REAL, |x: [2, 5]| x.sorting_order()),
        case!(REAL, |x: [2, 128]| x.order_statistics(&Array::iota(3, DType::Int64)?.mul(60)?.insert_axes(1, 1)?)),
        case!(REAL, |x: [6], y: [2, 3]| x.sorted()?.search_sorted(y, true)),
        case!(BOTH, |x: [2, 5, 3]| x.accumulate(Op::Add)),
        case!(BOTH, |x: [2, 5, 3]| x.accumulate(Op::Multiply)),
        case!(REAL, |x: [2, 5, 3]| x.arg_extremum(Op::Maximum)),
        case!(COMPLEX, |x: [2, 6, 3]| x.fft(1, false)),
        case!(REAL, |x: [2, 3]| x.eq(x.reduce(Op::Maximum, &[0], x.dtype())?)?.true_coordinates(3.into())),
        case!(BOTH, |x: [2, 4], y: [3]| x.placed(&x.real()?.gt(0)?, y)),
        case!(BOTH, |x: [2, 3, 4], y: [4, 2]| x.matmul(y)),
        case!(BOTH, |x: [3, 4], y: [4, 2]| x.matmul(y)),
        case!(BOTH, |x: [6], y: [3]| x.convolve(y, 5.into())),
        case!(BOTH, |x: [5], y: [4]| x.convolve(y, 8.into())),
        case!(BOTH, |x: [2, 2, 2, 7], y: [2, 3, 2, 2]| x.correlated(y, vec![Spacing { stride: 2, dilation: 3 }], dims![2].into())),
        case!(BOTH, |x: [1, 2, 4, 5], y: [1, 1, 2, 3]| x.correlated(y, vec![Spacing { stride: 1, dilation: 1 }; 2], dims![3, 3].into())),
        case!(BOTH, |x: [2, 3, 3]| gram(x)?.decompose(Decomposition::Eigvalsh)),
        case!(BOTH, |x: [3, 3]| gram(x)?.decompose(Decomposition::Eigh).map(first)),
        case!(BOTH, |x: [2, 3, 3]| x.decompose(Decomposition::Eigvals)),
        case!(COMPLEX, |x: [3, 3]| x.decompose(Decomposition::Eig)),
        case!(no gradient, BOTH, |x: [2, 3, 3]| x.decompose(Decomposition::Schur)),
        case!(BOTH, |x: [2, 4, 3]| x.decompose(Decomposition::Svdvals)),
        case!(BOTH, |x: [2, 3]| x.decompose(Decomposition::Svd { is_full: true }).map(first)),
        case!(BOTH, |x: [2, 3]| x.decompose(Decomposition::Svd { is_full: false })),
        case!(BOTH, |x: [3, 3]| gram(x)?.decompose(Decomposition::Cholesky)),
        case!(BOTH, |x: [4, 3]| x.decompose(Decomposition::Qr(QrFactors::Complete))),
        case!(no gradient, BOTH, |x: [4, 3]| x.decompose(Decomposition::QrRaw)),
        case!(BOTH, |x: [2, 4, 4]| x.lu().map(Vec::from)),
        case!(BOTH, |x: [2, 3, 5]| x.lu().map(Vec::from)),
        case!(BOTH, |x: [5, 3]| x.lu().map(Vec::from)),
        case!(BOTH, |x: [2, 3, 3], y: [2, 3, 2]| x.triangular_solve(Triangle::L, y)),
        case!(BOTH, |x: [3, 3], y: [3, 1]| x.triangular_solve(Triangle::L.transposed(), y)),
        case!(BOTH, |x: [3, 3], y: [3, 2]| x.add(2)?.triangular_solve(Triangle::U, y)),
        case!(BOTH, |x: [3, 3], y: [3, 4]| x.add(2)?.triangular_solve(Triangle::U.transposed(), y)),
        case!(BOTH, |x: [2, 4, 4], y: [2, 4, 2]| x.add(2)?.lu_solve(&x.lu()?[1], y)),
        case!(BOTH, |x: [2, 4, 4], y: [2, 4]| x.add(2)?.lu_solve(&x.lu()?[1], y)),
        case!(BOTH, |x: [2, 3, 3], y: [2, 3, 2]| gram(x)?.solve(y)),
        case!(BOTH, |x: [1, 3, 3], y: [2, 3]| gram(x)?.reversed(1)?.solve(y)),
        case!(BOTH, |x: [2, 3, 3]| x.det()),
        case!(BOTH, |x: [3, 3]| x.slogdet()),
        case!(no gradient, BOTH, |x: [3]| copied_on_host(x)),
        case!(BOTH, |x: [3]| with_vjp(copied_on_host(x)?, from_ref(x), |call| call.each(&|_, g| Ok(g.clone())))),
        case!(BOTH, |x: [3], y: [3]| scaled(x, y, false)),
        case!(BOTH, |x: [3], y: [3]| scaled(x, y, true)),
        case!(BOTH, |x: [3]| x.stop_gradient()?.after(from_ref(x))?.differentiated_as(&|| x.copy())),
        case!(BOTH, |x: [3], y: []| choice(x, y, &|cond, inputs| crate::graph::apply(cond, &Vec::from_iter(inputs)))),
        case!(BOTH, |x: [3], y: []| choice(x, y, &|cond, inputs| cond.predicate(inputs, None))),
        case!(BOTH, |x: [2], y: [3, 2]| recurrence(x, y, false)),
        case!(BOTH, |x: [], y: [4]| recurrence(x, y, true)),
    ]
}

fn first(mut outputs: Vec<Array>) -> Array {
    outputs.remove(0)
}

/// Integers from 0 to 3, which a small change in `x` is unlikely to change.
fn indices(x: &Array) -> Result<Array> {
    x.real()?.add(1)?.mul(2)?.cast(DType::Int64)
}

fn scattered(x: &Array, y: &Array, op: Option<Op>) -> Result<Array> {
    let combine = op.map(|op| Signature::exact(op, x.dtype()));
    x.scattered(&[indices(y)?], y, Scatter { mode: IndexMode::Clip, combine })
}

/// Hermitian and positive definite.
fn gram(x: &Array) -> Result<Array> {
    x.matmul(&x.transposed()?.unary(Op::Conj)?)?.add(x.identity_like()?)
}

fn copied_on_host(x: &Array) -> Result<Vec<Array>> {
    run_on_host(&[x], vec![x.spec().clone()], |inputs, outputs| {
        outputs[0].elements_mut::<u8>().copy_from_slice(inputs[0].elements());
        Ok(())
    })
}

/// `x * y`, whose derivatives come from a rule in one mode or the other.
fn scaled(x: &Array, y: &Array, is_forward: bool) -> Result<Vec<Array>> {
    let rule =
        Subgraph::trace(&vec![x.spec(); 3 + usize::from(is_forward)], &mut |own| match &own[..] {
            [g, x, y] => Ok(vec![g.mul(y)?, g.mul(x)?]),
            [dx, dy, x, y] => Ok(vec![dx.mul(y)?.add(dy.mul(x)?)?]),
            _ => unreachable!(),
        })?;
    let inputs = [x.mul(y)?.stop_gradient()?, x.clone(), y.clone(), x.clone(), y.clone()];
    let outputs =
        CustomRule { is_forward, operands: 1..3, first_capture: 3, rule }.record(&inputs)?;
    if x.is_lazy() || y.is_lazy() {
        Ok(outputs)
    } else {
        Ok(vec![Array::from_view(outputs[0].view()?)?])
    }
}

/// A `cond` on the sign of `y`, as `apply` makes it of its inputs.
fn choice(x: &Array, y: &Array, apply: &ApplyCond) -> Result<Vec<Array>> {
    let specs = [x.spec(), y.spec()];
    let then = Subgraph::trace(&specs, &mut |own| Ok(vec![own[0].mul(&own[1])?, own[1].clone()]))?;
    let otherwise =
        Subgraph::trace(&specs, &mut |own| Ok(vec![own[0].unary(Op::Sin)?, own[0].pick(0, 1)?]))?;
    let pred = y.real()?.gt(0)?;
    let applied = cond(&Array::from(pred.traced()?), [then, otherwise], &[x.clone(), y.clone()])?;
    let node = applied[0].traced()?.node;
    apply(node.primitive().and_then(|own| own.downcast()).unwrap(), &[pred, x.clone(), y.clone()])
}

/// A loop over the rows of `y`, with a carry that starts as `x`.
fn recurrence(x: &Array, y: &Array, is_reversed: bool) -> Result<Vec<Array>> {
    let mut open = OpenLoop::default();
    let (carry, row) = (open.carry(x.clone())?, open.row(y.clone())?);
    open.carries[0].next = carry.mul(&row)?.unary(Op::Sin)?.traced()?;
    open.emitted.push(carry.add(&row)?.traced()?);
    let trips = Trips::Counted { count: y.dim(0), is_reversed };
    let (last, stacks) = open.close(trips, &|_| true, &Array::from)?;
    Ok(last.into_iter().flatten().chain(stacks).collect())
}

/// Uniform values from -1 to 1, by SplitMix64.
fn random(state: &mut u64, shape: &[Dim], dtype: DType) -> Array {
    let mut next = || {
        *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 11) as f64 / 2f64.powi(52)
            - 1.0
    };
    let count = Dim::product(shape).known().unwrap() as usize * dtype.width() / 8;
    Array::from_slice(&Vec::from_iter((0..count).map(|_| next())), shape, dtype).unwrap()
}

fn for_each_draw(check: &mut Check) {
    for case in cases() {
        for (&dtype, seed) in
            case.dtypes.iter().flat_map(|dtype| (0..SEEDS).map(move |seed| (dtype, seed)))
        {
            let (mut state, name) = (seed, format!("{} of {dtype} at seed {seed}", case.text));
            let shapes =
                case.shapes.iter().map(|shape| Vec::from_iter(shape.iter().map(|&n| Dim::from(n))));
            let inputs: Vec<_> = shapes.map(|shape| random(&mut state, &shape, dtype)).collect();
            check(&case, &inputs, &mut state, &name)
                .unwrap_or_else(|error| panic!("{name}: {error}"));
        }
    }
}

fn assert_close(actual: &Array, expected: &Array, tolerance: f64, name: &str) -> Result<()> {
    assert_eq!(actual.spec(), expected.spec(), "{name}");
    for (actual, expected) in actual.read_now()?.scalars().zip(expected.read_now()?.scalars()) {
        let error = (actual.real() - expected.real()).hypot(actual.imag() - expected.imag());
        assert!(
            error <= tolerance * (1.0 + expected.real().abs()),
            "{name}: {actual} for {expected}"
        );
    }
    Ok(())
}

fn trace(inputs: &[Array], function: &dyn Fn(&[Array]) -> Result<Vec<Array>>) -> Result<Subgraph> {
    Subgraph::trace(&Vec::from_iter(inputs.iter().map(Array::spec)), &mut |own| function(&own))
}

fn run(graph: &Subgraph, inputs: &[Array]) -> Result<Vec<Array>> {
    let views: Vec<_> = inputs.iter().map(Array::view).collect::<Result<_>>()?;
    graph.run(&views, &[])?.into_iter().map(Array::from_view).collect()
}

/// `Re(sum(a * b))` over all pairs.
fn inner(left: &[Array], right: &[Array]) -> Result<Array> {
    left.iter().zip(right).try_fold(Array::scalar(0.0.into(), DType::Float64)?, |sum, (a, b)| {
        sum.add(a.mul(b)?.real()?.ravel()?.reduce(Op::Add, &[0], DType::Float64)?)
    })
}

#[test]
fn eager_equals_lowered() {
    for_each_draw(&mut |case, inputs, _, name| {
        let (eager, lowered) =
            ((case.function)(inputs)?, run(&trace(inputs, &case.function)?, inputs)?);
        assert_eq!(eager.len(), lowered.len(), "{name}");
        lowered
            .iter()
            .zip(&eager)
            .try_for_each(|(lowered, eager)| assert_close(lowered, eager, 1e-14, name))
    });
}

#[test]
fn vjp_matches_finite_differences() {
    const STEP: f64 = 1e-6;
    for_each_draw(&mut |case, inputs, state, name| {
        let mut like = |arrays: &[Array]| -> Vec<_> {
            let own = |x: &Array| random(state, x.shape(), x.dtype().promote(DType::Float64));
            arrays.iter().map(own).collect()
        };
        let (weights, direction) = (like(&(case.function)(inputs)?), like(inputs));
        let pullback = trace(inputs, &|own| {
            backward(&traced(own)?, &traced(&(case.function)(own)?)?, &weights)
        });
        if !case.has_gradient {
            assert_eq!(pullback.err().map(|error| error.kind()), Some(ErrorKind::Type), "{name}");
            return Ok(());
        }
        let loss = |step: f64| {
            let moved = inputs.iter().zip(&direction).map(|(x, dx)| x.add(dx.mul(step)?));
            inner(&(case.function)(&moved.collect::<Result<Vec<_>>>()?)?, &weights)
        };
        let difference = loss(STEP)?.sub(loss(-STEP)?)?.div(2.0 * STEP)?;
        assert_close(&inner(&run(&pullback?, inputs)?, &direction)?, &difference, 1e-7, name)
    });
}

#[test]
fn jvp_matches_finite_differences() {
    const STEP: f64 = 1e-6;
    for_each_draw(&mut |case, inputs, state, name| {
        let direction = Vec::from_iter(inputs.iter().map(|x| random(state, x.shape(), x.dtype())));
        let pushforward = trace(inputs, &|own| {
            let tangents = Vec::from_iter(direction.iter().cloned().map(Some));
            let function = trace(own, &case.function)?;
            push_forward(&function, own.to_vec(), &tangents, &vec![true; function.results().len()])
        });
        if !case.has_gradient {
            assert_eq!(
                pushforward.err().map(|error| error.kind()),
                Some(ErrorKind::Type),
                "{name}"
            );
            return Ok(());
        }
        let at = |step: f64| {
            let moved = inputs.iter().zip(&direction).map(|(x, dx)| x.add(dx.mul(step)?));
            (case.function)(&moved.collect::<Result<Vec<_>>>()?)
        };
        for ((tangent, after), before) in
            run(&pushforward?, inputs)?.iter().zip(at(STEP)?).zip(at(-STEP)?)
        {
            let difference = after.sub(before)?.div(2.0 * STEP)?.cast(tangent.dtype())?;
            assert_close(tangent, &difference, 1e-6, name)?;
        }
        Ok(())
    });
}

/// So a user's rule may be written with `jvp` or `vjp`, and still be transposed.
#[test]
fn derivatives_count_as_linear() {
    for_each_draw(&mut |case, inputs, _, name| {
        if !case.has_gradient {
            return Ok(());
        }
        let (function, count) = (trace(inputs, &case.function)?, inputs.len());
        let pushforward = trace(&[inputs, inputs].concat(), &|own| {
            let tangents = Vec::from_iter(own[count..].iter().cloned().map(Some));
            let needed = vec![true; function.results().len()];
            push_forward(&function, own[..count].to_vec(), &tangents, &needed)
        })?;
        let pullback = trace(&[inputs, &(case.function)(inputs)?].concat(), &|own| {
            let (inputs, cotangents) = own.split_at(count);
            backward(&traced(inputs)?, &traced(&(case.function)(inputs)?)?, cotangents)
        })?;
        for graph in [pushforward, pullback] {
            let mut parameters = vec![Dependence::Constant; count];
            parameters.resize(graph.parameters().len(), Dependence::Linear);
            let results = graph.linearity(&parameters);
            assert!(results.iter().all(|own| own.is_linear()), "{name}: {results:?}");
        }
        Ok(())
    });
}

/// With each choice of the operands that are seeds: `f(a - 2b) = f(a) - 2 f(b)`.
#[test]
fn what_counts_as_linear_is_linear() {
    for_each_draw(&mut |case, inputs, state, name| {
        let graph = trace(inputs, &case.function)?;
        for chosen in 1..1 << inputs.len() {
            let mut parameters = vec![Dependence::Constant; inputs.len()];
            let (mut others, mut mixed) = (inputs.to_vec(), inputs.to_vec());
            for (k, x) in inputs.iter().enumerate().filter(|own| chosen >> own.0 & 1 == 1) {
                parameters[k] = Dependence::Linear;
                others[k] = random(state, x.shape(), x.dtype());
                mixed[k] = x.sub(others[k].mul(2)?)?;
            }
            // A function with a rule is taken at its word.
            let has_rule = case.text.starts_with("scaled") && chosen == 3;
            for (k, own) in graph.linearity(&parameters).into_iter().enumerate() {
                if own.is_linear() && !has_rule {
                    let at = |point: &[Array]| (case.function)(point).map(|mut all| all.remove(k));
                    assert_close(
                        &at(&mixed)?,
                        &at(inputs)?.sub(at(&others)?.mul(2)?)?,
                        1e-10,
                        name,
                    )?;
                }
            }
        }
        Ok(())
    });
}

/// With each choice of the operands that are batched, under one leading axis and under two.
#[test]
fn batching_equals_a_loop() {
    for_each_draw(&mut |case, inputs, state, name| {
        let graph = trace(inputs, &case.function)?;
        for (chosen, leading) in (1..1 << inputs.len()).flat_map(|k| [(k, 1), (k, 2)]) {
            let batch = &dims![1, 3][2 - leading..];
            let stacked = |(k, x): (usize, &Array)| match chosen >> k & 1 {
                1 => random(state, &[batch, x.shape()].concat(), x.dtype()),
                _ => x.clone(),
            };
            let stacks = Vec::from_iter(inputs.iter().enumerate().map(stacked));
            let batched = trace(&stacks, &|own| batch_subgraph(&graph, own.to_vec()))?;
            let outputs = run(&batched, &stacks)?;
            for item in 0..3 {
                let pick = |all: &Array, like: &Array| match all.rank() == like.rank() {
                    true => Ok(all.clone()),
                    false => all.pick(leading - 1, item)?.reshape(like.shape()),
                };
                let own: Vec<_> = stacks
                    .iter()
                    .zip(inputs)
                    .map(|(all, x)| pick(all, x))
                    .collect::<Result<_>>()?;
                for (all, expected) in outputs.iter().zip((case.function)(&own)?) {
                    assert_close(&pick(all, &expected)?, &expected, 1e-12, name)?;
                }
            }
        }
        Ok(())
    });
}

#[test]
fn a_symbolic_length_takes_its_value() -> Result<()> {
    let n = Dim::named("n");
    let graph =
        Subgraph::trace(&[], &mut |_| Ok(vec![Array::of_size(n * 2 + 1, DType::Float64)?]))?;
    let (sizes, primitive) = ([(n, 3)], graph.nodes()[0].primitive().unwrap());
    let call = crate::graph::Eager {
        inputs: Vec::new(),
        outputs: vec![(Vec::new(), DType::Float64)],
        sizes: &sizes,
    };
    for view in [graph.run(&[], &sizes)?, primitive.eager(call)?].concat() {
        assert_eq!(Array::from_view(view)?.read_now()?.scalars().next(), Some(Scalar::Float(7.0)));
    }
    Ok(())
}

#[test]
fn every_primitive_has_a_case() {
    let mut covered = BTreeSet::from(["Length".to_owned()]);
    for_each_draw(&mut |case, inputs, _, _| {
        let graph = trace(inputs, &case.function)?;
        covered.extend(
            graph.nodes().iter().filter_map(|node| Some(node.primitive()?.name().to_owned())),
        );
        Ok(())
    });
    let mut defined = BTreeSet::new();
    for file in
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/array/primitives")).unwrap()
    {
        let path = file.unwrap().path();
        let source =
            std::fs::read_to_string(if path.is_dir() { path.join("mod.rs") } else { path })
                .unwrap();
        let names = source
            .lines()
            .filter_map(|line| line.strip_prefix("impl Primitive for ")?.strip_suffix(" {"));
        defined.extend(names.map(str::to_owned));
    }
    assert_eq!(covered, defined);
}
