//! Assertions for tests. They compare on the host, so a verdict never depends on the device.

use super::elementwise::isclose;
use crate::array::Array;
use crate::dtype::{DType, Scalar};
use crate::error;
use crate::error::Result;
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
    let headline = format!("Not equal to tolerance rtol={rtol:?}, atol={atol:?}");
    let agree = |actual: &Array, desired: &Array| {
        let [rtol, atol] = [rtol, atol].map(|tolerance| Scalar::Float(tolerance).into());
        isclose(actual.into(), desired.into(), rtol, atol, equal_nan)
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
        actual.eq(desired)?.or(actual.ne(actual)?.and(desired.ne(desired)?)?)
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
        Context::on_host(|| {
            let Some(fault) = self.fault(&actual, &desired, agree)? else { return Ok(()) };
            let mut lines = vec![self.headline.to_string(), self.err_msg.to_string(), fault];
            for (label, array) in [(" ACTUAL", &actual), ("DESIRED", &desired)] {
                if self.verbose {
                    let text = super::text::to_string(array)?.replace('\n', "\n         ");
                    lines.push(format!("{label}: {text}"));
                }
            }
            lines.retain(|line| !line.is_empty());
            Err(error!(Assertion, "{}", lines.join("\n")))
        })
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
        let spread = |array: &Array| array.broadcast_to(verdicts.shape())?.read_now();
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
    let pairs = actual.scalars().zip(desired.scalars()).enumerate();
    for (at, (x, y)) in pairs.filter(|&(at, _)| passes.bytes()[at] == 0) {
        count += 1;
        if count <= MISMATCHES_SHOWN {
            let place = coordinates(at, passes.shape());
            let (x, y) = (shown(x, actual.dtype), shown(y, desired.dtype));
            _ = write!(examples, "\n {place:?}: {x} (ACTUAL), {y} (DESIRED)");
        }
        absolute = absolute.max(distance(x, y));
        relative = relative.max(distance(x, y) / distance(y, Scalar::Int(0)));
    }
    let size = passes.bytes().len();
    let percent = 100.0 * count as f64 / size as f64;
    let first = if count > MISMATCHES_SHOWN { "First mismatches" } else { "Mismatches" };
    format!(
        "Mismatched elements: {count} / {size} ({percent:.1}%)\n{first} at indices:{examples}\n\
         Max absolute difference among violations: {absolute:?}\n\
         Max relative difference among violations: {relative:?}"
    )
}

fn coordinates(mut position: usize, shape: &[usize]) -> Vec<usize> {
    let mut coordinates = shape.to_vec();
    for coordinate in coordinates.iter_mut().rev() {
        (*coordinate, position) = (position % *coordinate, position / *coordinate);
    }
    coordinates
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
        (Scalar::Int(x), Scalar::Int(y)) => x.abs_diff(y) as f64,
        _ => libm::hypot(x.real() - y.real(), x.imag() - y.imag()),
    }
}
