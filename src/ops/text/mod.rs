//! Arrays as text.

mod lines;
pub mod options;
mod words;

use super::grids::along_axis;
use crate::array::Array;
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::kernel::IndexMode;
use crate::layout::Tuple;
use crate::runtime::{Context, HostArray};
use crate::{dims, ensure, error};
use lines::Lines;
use options::{FloatMode, LONGEST, PrintSign, Style, Unsupported};

/// Short axes are never elided, so an array of high rank may have too much to show.
const MAX_SHOWN: i64 = 100_000;
const PREFIX: &str = "array(";

/// `NDArray.toString(a)`
///
/// The text of NumPy's `repr`, in which large arrays are elided. Where the values are on the GPU
/// alone, it gives the shape, dtype and device; where they have an error, it gives that.
pub fn to_string(a: &Array) -> Result<String> {
    let Some(view) = a.stored() else { return Ok(format!("lazy {}", a.spec())) };
    let detail = match view.is_obtainable().then(|| Context::peek(|| repr_now(a))) {
        Some(Ok(Some(text))) => return Ok(text),
        Some(Err(error)) => format!("error='{}: {error}'", error.kind().name()),
        _ => format!("device='{}'", a.device().name()),
    };
    Ok(format!("{PREFIX}shape={}, dtype={}, {detail})", Tuple(a.shape()), a.dtype()))
}

fn repr_now(a: &Array) -> Result<Option<String>> {
    let style = Style::current();
    let Some(shown) = shown(a, &style)? else { return Ok(None) };
    repr(a, &shown, &shown.read_now()?, &style).map(Some)
}

/// `array_repr(arr, max_line_width=null, precision=null, suppress_small=null)`
///
/// The text of `toString`, from either device.
pub async fn array_repr(
    arr: &Array,
    max_line_width: Option<i64>,
    precision: Option<i64>,
    suppress_small: Option<bool>,
) -> Result<String> {
    let style = Style::with(precision, None, None, max_line_width, suppress_small, None, None)?;
    let shown = shown(arr, &style)?.ok_or_else(too_many)?;
    repr(arr, &shown, &shown.read().await?, &style)
}

fn too_many() -> Error {
    error!(Memory, "over 100000 elements would be shown; use savetxt")
}

/// `values` are those of `shown`, the part of `a` that is not elided.
fn repr(a: &Array, shown: &Array, values: &HostArray, style: &Style) -> Result<String> {
    let (dtype, mut lines) = (a.dtype(), Lines::new(style, ", ", PREFIX, ")"));
    lines.write(values, shown.shape(), a.shape())?;
    let mut extras = Vec::new();
    if is_large(a, style)? || a.is_empty() && a.rank() > 1 {
        extras.push(format!("shape={}", Tuple(a.shape())));
    }
    let is_implied =
        matches!(dtype, DType::Bool | DType::Int64 | DType::Float64 | DType::Complex128);
    if !is_implied || a.is_empty() {
        extras.push(format!("dtype={dtype}"));
    }
    if !extras.is_empty() {
        lines.push(", ");
        lines.push_wrapped(&extras.join(", "), 0, 0);
    }
    Ok(lines.text + ")")
}

/// `array2string(a, max_line_width=null, precision=null, suppress_small=null, separator=" ", prefix="", *, formatter=null, threshold=null, edgeitems=null, sign=null, floatmode=null, suffix="", legacy=null)`
///
/// The values in brackets, as Python's `print` shows them. `prefix` and `suffix` are not written:
/// the lines leave room for them.
#[expect(clippy::too_many_arguments, reason = "these are NumPy's parameters")]
pub async fn array2string(
    a: &Array,
    max_line_width: Option<i64>,
    precision: Option<i64>,
    suppress_small: Option<bool>,
    separator: &str,
    prefix: &str,
    _formatter: Unsupported,
    threshold: Option<f64>,
    edgeitems: Option<i64>,
    sign: Option<PrintSign>,
    floatmode: Option<FloatMode>,
    suffix: &str,
    _legacy: Unsupported,
) -> Result<String> {
    let style = Style::with(
        precision,
        threshold,
        edgeitems,
        max_line_width,
        suppress_small,
        sign,
        floatmode,
    )?;
    let fits = separator.len().max(prefix.len()) <= LONGEST;
    ensure!(fits, Value, "separator or prefix is over 200 bytes");
    let shown = shown(a, &style)?.ok_or_else(too_many)?;
    let values = shown.read().await?;
    let mut lines = Lines::new(&style, separator, prefix, suffix);
    lines.write(&values, shown.shape(), a.shape())?;
    Ok(lines.text.strip_prefix(prefix).unwrap_or(&lines.text).into())
}

fn is_large(a: &Array, style: &Style) -> Result<bool> {
    Ok(a.size().known()? as f64 > style.threshold)
}

/// The array or, if it is large, the ends of each long axis. `None` if those are too many.
fn shown(a: &Array, style: &Style) -> Result<Option<Array>> {
    if !is_large(a, style)? || a.is_empty() {
        return Ok((a.size().known()? <= MAX_SHOWN).then(|| a.clone()));
    }
    let (mut indices, mut count, edge) = (Vec::new(), 1, style.edge_items);
    for (axis, length) in a.shape().iter().enumerate() {
        let length = length.known()?;
        // As in NumPy, the last element is shown even with no edge items.
        let kept = length.min(edge.saturating_mul(2).max(1));
        count *= kept;
        if count > MAX_SHOWN {
            return Ok(None);
        }
        let position = |k| if k < edge { k } else { k + length - kept };
        let positions: Vec<_> = (0..kept).map(position).collect();
        let positions = Array::from_slice(&positions, &dims![kept], DType::Int64)?;
        indices.push(along_axis(&positions, axis, a.rank())?);
    }
    if a.rank() == 0 {
        Ok(Some(a.clone()))
    } else {
        a.gather(&indices, IndexMode::Checked).map(Some)
    }
}
