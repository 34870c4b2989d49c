//! Assertions for tests. They compare on the host, so a verdict never depends on the device.

use super::elementwise::isclose;
use crate::array::{Array, Chained};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::fail;
use crate::layout::{Dim, Tuple};
use crate::runtime::{Context, HostArray};
use std::fmt::Write;

const MISMATCHES_SHOWN: usize = 5;

/// `testing.assert_allclose(actual, desired, rtol=1e-7, atol=0, equal_nan=true, err_msg="", verbose=true, *, strict=false)`
///
/// Raises an `AssertionError` unless `|actual - desired| <= atol + rtol * |desired|` everywhere. The
/// shapes must be equal, or one side a scalar; `strict` demands equal shapes and dtypes.
#[expect(clippy::too_many_arguments, reason = "these are NumPy's parameters")]
pub async fn assert_allclose(
    actual: &Array,
    desired: &Array,
    rtol: f64,
    atol: f64,
    equal_nan: bool,
    err_msg: &str,
    verbose: bool,
    strict: bool,
) -> Result<()> {
    let (rtol, atol) = (Scalar::Float(rtol), Scalar::Float(atol));
    let headline = format!("Not equal to tolerance rtol={rtol}, atol={atol}");
    let agree = |actual: &Array, desired: &Array| {
        isclose(actual.into(), desired.into(), rtol.into(), atol.into(), equal_nan)
    };
    Assertion { headline: &headline, err_msg, verbose, strict }.check(actual, desired, &agree).await
}

/// `testing.assert_array_equal(actual, desired, err_msg="", verbose=true, *, strict=false)`
///
/// As `assert_allclose`, for equal elements. A NaN equals a NaN.
pub async fn assert_array_equal(
    actual: &Array,
    desired: &Array,
    err_msg: &str,
    verbose: bool,
    strict: bool,
) -> Result<()> {
    let agree = |actual: &Array, desired: &Array| {
        actual.eq(desired)?.or(actual.ne(actual)?.and(desired.ne(desired)))
    };
    let headline = "Arrays are not equal";
    Assertion { headline, err_msg, verbose, strict }.check(actual, desired, &agree).await
}

/// Gives true for each pair of elements that pass.
type Comparison<'a> = &'a dyn Fn(&Array, &Array) -> Result<Array>;

struct Assertion<'a> {
    headline: &'a str,
    err_msg: &'a str,
    verbose: bool,
    strict: bool,
}

impl Assertion<'_> {
    async fn check(&self, actual: &Array, desired: &Array, agree: Comparison<'_>) -> Result<()> {
        let (first, second) = (actual.read(), desired.read());
        let actual = copy_on_host(&first.await?, actual.shape())?;
        let desired = copy_on_host(&second.await?, desired.shape())?;
        Context::on_host(|| self.judge(&actual, &desired, agree))
    }

    fn judge(&self, actual: &Array, desired: &Array, agree: Comparison) -> Result<()> {
        let Some(mut fault) = self.fault(actual, desired, agree)? else { return Ok(()) };
        if self.verbose {
            for (label, array) in [("\n ACTUAL: ", actual), ("\nDESIRED: ", desired)] {
                fault += label;
                for line in super::text::to_string(array)?.split_inclusive('\n') {
                    fault += line;
                    fault += if line.ends_with("\n") { "         " } else { "" };
                }
            }
        }
        let Self { headline, err_msg, .. } = self;
        let gap = if err_msg.is_empty() { "" } else { "\n" };
        fail!(Assertion, "{headline}{gap}{err_msg}\n{fault}")
    }

    /// What differs, if anything.
    fn fault(&self, actual: &Array, desired: &Array, agree: Comparison) -> Result<Option<String>> {
        let has_scalar = actual.rank() == 0 || desired.rank() == 0;
        if actual.shape() != desired.shape() && (self.strict || !has_scalar) {
            let (first, second) = (Tuple(actual.shape()), Tuple(desired.shape()));
            return Ok(Some(format!("(shapes {first}, {second} mismatch)")));
        }
        if self.strict && actual.dtype() != desired.dtype() {
            return Ok(Some(format!("(dtypes {}, {} mismatch)", actual.dtype(), desired.dtype())));
        }
        let verdicts = agree(actual, desired)?;
        let passes = verdicts.read_now()?;
        if !passes.bytes().contains(&0) {
            return Ok(None);
        }
        let spread = |array: &Array| array.broadcast_to(verdicts.shape()).read_now();
        Ok(Some(mismatches(&passes, &spread(actual)?, &spread(desired)?)))
    }
}

fn copy_on_host(values: &HostArray, shape: &[Dim]) -> Result<Array> {
    Array::from_slice(values.bytes(), shape, values.dtype)
}

/// How many elements fail, the first few of them, and the largest differences.
fn mismatches(passes: &HostArray, actual: &HostArray, desired: &HostArray) -> String {
    let (mut count, mut examples) = (0, String::new());
    let (mut absolute, mut relative) = (f64::NAN, f64::NAN);
    for (at, (x, y)) in actual.scalars().zip(desired.scalars()).enumerate() {
        if passes.bytes()[at] != 0 {
            continue;
        }
        count += 1;
        if count <= MISMATCHES_SHOWN {
            let place = coordinates(at, passes.shape());
            let (x, y) = (shown(x, actual.dtype), shown(y, desired.dtype));
            _ = write!(examples, "\n [{place}]: {x} (ACTUAL), {y} (DESIRED)");
        }
        absolute = absolute.max(distance(x, y));
        relative = relative.max(distance(x, y) / distance(y, Scalar::Int(0)));
    }
    let size = passes.bytes().len();
    let percent = 100.0 * count as f64 / size as f64;
    let (absolute, relative) = (Scalar::Float(absolute), Scalar::Float(relative));
    let first = if count > MISMATCHES_SHOWN { "First mismatches" } else { "Mismatches" };
    format!(
        "Mismatched elements: {count} / {size} ({percent:.1}%)\n{first} at indices:{examples}\n\
         Max absolute difference among violations: {absolute}\n\
         Max relative difference among violations: {relative}"
    )
}

fn coordinates(mut position: usize, shape: &[usize]) -> String {
    let mut text = String::new();
    for length in shape.iter().rev() {
        text = format!("{}{}{text}", position % length, if text.is_empty() { "" } else { ", " });
        position /= length;
    }
    text
}

/// A float32 with no more digits than tell it from its neighbours.
fn shown(value: Scalar, dtype: DType) -> String {
    match (value, dtype) {
        (Scalar::Float(value), DType::Float32) => format!("{:?}", value as f32),
        _ => value.to_string(),
    }
}

fn distance(x: Scalar, y: Scalar) -> f64 {
    match (x, y) {
        (Scalar::Int(x), Scalar::Int(y)) => ((x - y) as f64).abs(),
        _ => libm::hypot(x.real() - y.real(), x.imag() - y.imag()),
    }
}
