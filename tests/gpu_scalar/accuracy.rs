//! The bounds of `docs/accuracy.md`, and the measure of error that it describes.

use super::samples::Column;
use ndweb::dtype::{DType, Scalar};
use ndweb::scalar::{Op, Signature};

const PAGE: &str = include_str!("../../docs/accuracy.md");
const COLUMNS: [DType; 5] =
    [DType::Float16, DType::Float32, DType::Complex64, DType::Float64, DType::Complex128];

/// The ULPs that the page allows. What it does not list is exact.
pub fn bound(Signature { op, inputs, .. }: Signature) -> f64 {
    let table = PAGE.split("\n## ").find(|part| part.starts_with("Bounds")).expect("the table");
    let mut rows = table.lines().filter(|line| line.starts_with('|'));
    let name = if op == Op::BesselI { "i0" } else { op.name() };
    let row = rows.find(|row| row.contains(&format!("`{name}`")));
    let column = COLUMNS.iter().position(|&dtype| dtype == inputs[0]);
    let cell = row.zip(column).and_then(|(row, column)| row.split('|').nth(column + 2));
    cell.map_or(0.0, |cell| cell.trim().parse().expect("a bound for each dtype with a kernel"))
}

fn parts(value: Scalar) -> [f64; 2] {
    [value.real(), value.imag()]
}

/// The magnitude of the larger finite part.
fn size(value: Scalar) -> f64 {
    parts(value).into_iter().filter(|part| part.is_finite()).map(f64::abs).fold(0.0, f64::max)
}

/// The distance between floats of about this size.
fn spacing(dtype: DType, size: f64) -> f64 {
    let (least_normal, epsilon) = match dtype.real() {
        DType::Float16 => (half::f16::MIN_POSITIVE.into(), half::f16::EPSILON.into()),
        DType::Float32 => (f32::MIN_POSITIVE.into(), f32::EPSILON.into()),
        _ => (f64::MIN_POSITIVE, f64::EPSILON),
    };
    f64::from_bits(size.max(least_normal).to_bits() & f64::INFINITY.to_bits()) * epsilon
}

/// The least size at which an error is measured, where a result is a difference of larger terms.
fn floor(op: Op, first: Scalar) -> f64 {
    let is_complex = matches!(first, Scalar::Complex(..));
    match op {
        Op::Logaddexp => 0.25,
        Op::Logaddexp2 => 0.5,
        Op::Erf if is_complex && size(first) >= 1.0 => 1.0,
        Op::Erfc if is_complex && first.real() < 0.0 => 1.0,
        _ => 0.0,
    }
}

/// Whether the result's angle has so many whole turns that float64 leaves it undetermined.
fn is_ill_conditioned(op: Op, last: Scalar) -> bool {
    matches!((op, last), (Op::Power | Op::FloatPower | Op::Gamma, Scalar::Complex(..)))
        && size(last) > 1000.0
}

/// The operations that only pick a value or change its sign.
fn keeps_nan_bits(op: Op, dtype: DType) -> bool {
    use Op::*;
    matches!(op, Select | Complex | Maximum | Minimum | Fmax | Fmin)
        || matches!(op, Positive | Negative | Conj | Copysign)
        || op == Abs && !dtype.is_complex()
}

/// The complex functions that find a result from its size and angle, so that neither part is
/// better than the other's last place.
fn is_polar(op: Op, dtype: DType) -> bool {
    use Op::*;
    dtype.is_complex() && matches!(op, Power | FloatPower | Xlogy | Gamma | Digamma | Erf | Erfc)
}

/// The error of one element in ULPs: infinite where NaN, an infinity or a zero's sign differs.
pub fn error(op: Op, operands: &[Column], [gpu, cpu]: [&Column; 2], index: usize) -> f64 {
    if !cpu.dtype.is_inexact() || keeps_nan_bits(op, operands[0].dtype) {
        return f64::INFINITY;
    }
    let operands: Vec<_> = operands.iter().map(|column| column.value(index)).collect();
    if is_ill_conditioned(op, operands[operands.len() - 1]) {
        return 0.0;
    }
    let (got, wanted) = (gpu.value(index), cpu.value(index));
    let pairs = || parts(got).into_iter().zip(parts(wanted));
    let is_polar = is_polar(op, cpu.dtype);
    let overflows_alike = is_polar
        && operands.iter().flat_map(|&operand| parts(operand)).all(f64::is_finite)
        && pairs().any(|(got, wanted)| got == wanted && got.is_infinite())
        && pairs().all(|(got, wanted)| got.is_nan() == wanted.is_nan());
    if overflows_alike {
        return 0.0;
    }
    let is_off_axes = operands.iter().any(|z| z.real() != 0.0 && z.imag() != 0.0);
    let is_power = matches!(op, Op::Power | Op::FloatPower);
    let zeros_have_signs = !(is_polar && (is_off_axes || is_power));
    let mut unit = spacing(cpu.dtype, size(wanted).max(floor(op, operands[0])));
    if is_power && cpu.dtype == DType::Complex128 {
        // The CPU rounds the exponent's product with the logarithm.
        unit *= (size(operands[1]) * (size(operands[0]).ln().abs() + 4.0)).max(1.0);
    }
    if op == Op::Sign && cpu.dtype == DType::Complex128 && size(operands[0]) > 0.0 {
        // A subnormal modulus has fewer digits.
        unit *= (f64::MIN_POSITIVE / size(operands[0])).max(1.0);
    }
    let errors = pairs().map(|(got, wanted)| {
        if got.to_bits() == wanted.to_bits() || got.is_nan() && wanted.is_nan() {
            0.0
        } else if got == wanted && zeros_have_signs || !got.is_finite() || !wanted.is_finite() {
            f64::INFINITY
        } else {
            (got - wanted).abs() / unit
        }
    });
    errors.fold(0.0, f64::max)
}
