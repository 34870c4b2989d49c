//! The quick loops against `libm`, over every step of their tables and both sides of their limits.

use super::*;
use crate::scalar::loops::routine::LoopFn;
use crate::typed::{cast_slice, cast_slice_mut};

/// Evenly spread over an interval, in no order.
fn spread(low: f64, high: f64) -> impl Iterator<Item = f64> + Clone {
    (0..3001).map(move |k| low + (high - low) * (f64::from(k) * 0.618_033_988_749_895).fract())
}

fn special() -> Vec<f64> {
    let sizes = [0.0, 5e-324, 1e-308, 1e-290, 1e-9, 0.5, 1.0, 2.0, 3.0, 690.0, 709.7, 745.0, 746.5];
    let huge = [1e15 + 1.0, 1e16, 1e290, f64::MAX, f64::INFINITY, f64::NAN];
    sizes.into_iter().chain(huge).flat_map(|x| [x, -x]).collect()
}

fn arguments() -> Vec<f64> {
    let near_one = spread(-53.0, 0.0).flat_map(|k| [1.0 + k.exp2(), 1.0 - k.exp2()]);
    let any_size =
        spread(-1074.0, 1023.0).chain(spread(-60.0, 10.0)).flat_map(|k| [k.exp2(), -k.exp2()]);
    special()
        .into_iter()
        .chain(spread(-3.0, 3.0))
        .chain(spread(-750.0, 750.0))
        .chain(near_one)
        .chain(any_size)
        .collect()
}

fn results(routine: LoopFn, x: &[f64], y: &[f64]) -> Vec<f64> {
    let mut out = vec![7.0; x.len()];
    routine(cast_slice_mut(&mut out), &[cast_slice(x), cast_slice(y), &[]]);
    out
}

/// Also checks that an element comes out the same alone. `y` is empty for a function of one operand.
fn check(routine: LoopFn, exact: impl Fn(f64, f64) -> f64, ulps: u64, x: &[f64], y: &[f64]) {
    for (at, actual) in results(routine, x, y).into_iter().enumerate() {
        let (x, y) = (x[at], y.get(at..=at).unwrap_or_default());
        let (expected, alone) =
            (exact(x, y.first().copied().unwrap_or(x)), results(routine, &[x], y)[0]);
        let is_within = |other: f64, ulps| {
            actual.is_nan() && other.is_nan() || actual.to_bits().abs_diff(other.to_bits()) <= ulps
        };
        assert!(
            is_within(expected, ulps) && is_within(alone, 0),
            "{x:e} {y:?}: {actual:e}, not {expected:e}"
        );
    }
}

#[test]
fn functions_of_one_operand_are_within_rounding() {
    let x = &arguments();
    check(exp, |x, _| libm::exp(x), 1, x, &[]);
    check(log, |x, _| libm::log(x), 1, x, &[]);
    check(log2, |x, _| libm::log2(x), 1, x, &[]);
    check(log10, |x, _| libm::log10(x), 1, x, &[]);
    check(log1p, |x, _| libm::log1p(x), 1, x, &[]);
    check(arctan, |x, _| libm::atan(x), 1, x, &[]);
    check(tanh, |x, _| libm::tanh(x), 2, x, &[]);
    check(exp2, |x, _| libm::exp2(x), 1, x, &[]);
    check(expit, |x, _| 1.0 / (1.0 + libm::exp(-x)), 3, x, &[]);
    check(expm1, |x, _| libm::expm1(x), 1, x, &[]);
    check(sinh, |x, _| libm::sinh(x), 2, x, &[]);
    check(cosh, |x, _| libm::cosh(x), 2, x, &[]);
    check(arcsinh, |x, _| libm::asinh(x), 2, x, &[]);
    check(arccosh, |x, _| if x < 1.0 { f64::NAN } else { libm::acosh(x) }, 2, x, &[]);
    check(arctanh, |x, _| libm::atanh(x), 2, x, &[]);
    check(sin, |x, _| libm::sin(x), 1, x, &[]);
    check(cos, |x, _| libm::cos(x), 1, x, &[]);
    check(tan, |x, _| libm::tan(x), 1, x, &[]);
    check(arcsin, |x, _| libm::asin(x), 1, x, &[]);
    check(arccos, |x, _| libm::acos(x), 1, x, &[]);
    check(cbrt, |x, _| libm::cbrt(x), 1, x, &[]);
}

#[test]
fn functions_of_two_operands_are_within_rounding() {
    let x = arguments();
    let mut operands = vec![
        special().into_iter().flat_map(|x| special().into_iter().map(move |y| (x, y))).unzip(),
    ];
    operands.push((x.clone(), spread(-9.0, 9.0).cycle().take(x.len()).collect()));
    operands.push((x.clone(), spread(-9.0, 9.0).map(f64::round).cycle().take(x.len()).collect()));
    operands.extend([2.0, 0.5, -1.0].map(|y| (x.clone(), vec![y; x.len()])));
    for (x, y) in &operands {
        check(power, libm::pow, 1, x, y);
        check(arctan2, libm::atan2, 2, x, y);
    }
}

#[test]
fn exact_results_are_exact() {
    let whole: Vec<_> = (0..23).map(f64::from).collect();
    let tens: Vec<_> = (0..23).map(|k| 10u128.pow(k) as f64).collect();
    assert_eq!(results(power, &[10.0; 23], &whole), tens);
    let roots: Vec<_> = (-3000..3000).map(|k| f64::from(k) / 8.0).collect();
    assert_eq!(results(cbrt, &results(power, &roots, &[3.0; 6000]), &[]), roots);
    assert_eq!(results(exp2, &whole, &[]), results(power, &[2.0; 23], &whole));
    assert_eq!(results(log10, &tens, &[]), whole);
    assert_eq!(results(log2, &results(power, &[2.0; 23], &whole), &[]), whole);
}

#[test]
fn a_huge_exponent_keeps_its_accuracy() {
    // From NumPy, in extended precision.
    let (x, y) =
        ([1.000000212323666, 0.9999998089651015], [3263884970.829876, -3634216900.0868406]);
    let expected = [9.248125505211837e300, 3.2681033363211727e301];
    check(power, |base, _| expected[usize::from(base < 1.0)], 2, &x, &y);
}

#[test]
fn magnitudes_have_the_bits_of_the_scaled_formula() {
    let sizes = special();
    let z: Vec<_> =
        sizes.iter().flat_map(|&re| sizes.iter().map(move |&im| [re, im])).skip(1).collect();
    let mut out = vec![0.0; z.len()];
    modulus(cast_slice_mut(&mut out), &[cast_slice(&z), &[], &[]]);
    for (actual, [re, im]) in out.into_iter().zip(z) {
        let expected = vector::modulus(re, im);
        assert!(actual == expected || actual.is_nan() && expected.is_nan(), "{re} {im}");
    }
}

#[test]
fn complex_quotients_have_the_bits_of_single_ones() {
    use num_complex::Complex64;
    let sizes = [0.0, 5e-324, 0.3, 7.0, 1e300, f64::INFINITY, f64::NAN];
    let parts: Vec<f64> = sizes.into_iter().flat_map(|x| [x, -x]).collect();
    let numbers =
        || parts.iter().flat_map(|&re| parts.iter().map(move |&im| Complex64::new(re, im)));
    // Without the first, one is left over.
    let (a, b): (Vec<_>, Vec<_>) =
        numbers().flat_map(|a| numbers().map(move |b| (a, b))).skip(1).unzip();
    let found = results(complex_divide, cast_slice(&a), cast_slice(&b));
    let bits = |z: Complex64| [z.re, z.im].map(|x| (!x.is_nan()).then(|| x.to_bits()));
    for ((&a, &b), &found) in a.iter().zip(&b).zip(cast_slice(&found)) {
        assert_eq!(bits(found), bits(crate::scalar::math::complex::divide(a, b)), "{a} / {b}");
    }
}
