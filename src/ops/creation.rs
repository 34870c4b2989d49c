//! Making arrays.

use super::memory::{FixedOrder, Order, placed};
use super::reshaping::reshape;
use crate::array::{Array, Chained};
use crate::dtype::{DType, Kind, Scalar};
use crate::error::Result;
use crate::layout::{Dim, MAX_RANK};
use crate::runtime::{Context, Device};
use crate::value::{Data, FromValue, Origin, Shape, Value};
use crate::{dims, ensure, fail};

/// `array(object, dtype=null, *, copy=true, order=null, ndmin=0, shape=null)`
///
/// An array with the values of any operand. `shape` arranges flat data. With a complex `dtype`, it
/// must say whether a typed array of floats holds real values or interleaved pairs.
pub fn array(
    object: Data,
    dtype: Option<DType>,
    copy: Option<bool>,
    order: Option<Order>,
    ndmin: i64,
    shape: Option<Shape>,
) -> Result<Array> {
    ensure!(ndmin <= MAX_RANK as i64, Value, "ndmin {ndmin} exceeds the limit of {MAX_RANK}");
    asarray(object, dtype, order, copy, shape, None).with_rank(ndmin.max(0) as usize)
}

/// `asarray(a, dtype=null, order=null, *, copy=null, shape=null, device=null)`
///
/// As `array`, but an `NDArray` that has the dtype, the order and the device already is not copied.
#[doc(alias = "asanyarray")]
pub fn asarray(
    Data(a): Data,
    dtype: Option<DType>,
    order: Option<Order>,
    copy: Option<bool>,
    shape: Option<Shape>,
    device: Option<Device>,
) -> Result<Array> {
    let kept = matches!(&a, Value::Array(own) if dtype.is_none_or(|dtype| dtype == own.dtype()));
    let array = match (&a, dtype) {
        (Value::Array(own), _) if kept && (copy == Some(true) || own.is_typed_parameter()) => {
            own.copy()
        }
        (Value::Typed(parts, Origin::TypedArray), Some(dtype))
            if dtype.is_complex() && holds_pairs(parts, shape.as_ref())? =>
        {
            Context::on_host(|| parts.cast(dtype.real()))?.reinterpret(dtype)
        }
        (Value::Typed(own, _), _) => {
            Array::from_view(own.view()?).cast(dtype.unwrap_or(own.dtype()))
        }
        _ => a.to_array(dtype),
    }?;
    // NumPy's order "A" is the same as "K" except in a plain copy.
    let is_loose = order == Some(Order::Any) && !(kept && copy == Some(true));
    let order = if is_loose { Some(Order::Kept) } else { order };
    let array = if let Some(shape) = shape { reshape(&array, shape, None)? } else { array };
    let result =
        placed(&array, order, if let Value::Array(own) = &a { own } else { &array }, device)?;
    let is_allowed = copy != Some(false) || kept && result.is(&array);
    ensure!(is_allowed, Value, "these values cannot be used without a copy");
    Ok(result)
}

/// Whether a typed array that is to be complex holds interleaved pairs. NumPy would cast it, but
/// JavaScript has no other way to hold complex numbers, so only the shape can tell.
fn holds_pairs(flat: &Array, shape: Option<&Shape>) -> Result<bool> {
    if flat.dtype().kind() != Kind::Float || flat.is_empty() {
        return Ok(false);
    }
    let count = flat.size().known()?;
    let Some(Shape(shape)) = shape.filter(|shape| !shape.0.contains(&Dim::from(-1))) else {
        fail!(
            Type,
            "{count} floats may be real values or interleaved pairs: pass shape: [{count}] to \
             cast each value, or shape: [{}] to read pairs",
            count / 2
        );
    };
    Ok(Dim::product(shape) * 2 == count)
}

/// `frombuffer(buffer, dtype="float64", count=-1, offset=0)`
///
/// A flat copy of the bytes of an `ArrayBuffer` or a view of one, from byte `offset` on.
pub fn frombuffer(buffer: Data, dtype: DType, count: i64, offset: i64) -> Result<Array> {
    let (Value::Typed(buffer, _) | Value::Array(buffer)) = &buffer.0 else {
        return Err(buffer.0.expected("an ArrayBuffer or a typed array"));
    };
    let bytes = buffer.reinterpret(DType::Uint8)?;
    let size = bytes.size().known()?;
    ensure!((0..=size).contains(&offset), Value, "offset {offset} is outside the {size} bytes");
    let wanted = if count < 0 { size - offset } else { count.saturating_mul(dtype.width() as i64) };
    ensure!(wanted <= size - offset, Value, "{size} bytes are too few for {count} elements");
    bytes.slice(0, offset, wanted)?.reinterpret(dtype)
}

/// `zeros(shape, dtype="float64", order="C", *, device=null)`
///
/// An array of zeros.
pub fn zeros(
    shape: Shape,
    dtype: Option<DType>,
    order: FixedOrder,
    device: Option<Device>,
) -> Result<Array> {
    order.placed(Array::zeros(&shape.0, dtype.unwrap_or(DType::Float64)), device)
}

/// `ones(shape, dtype="float64", order="C", *, device=null)`
///
/// An array of ones.
pub fn ones(
    shape: Shape,
    dtype: Option<DType>,
    order: FixedOrder,
    device: Option<Device>,
) -> Result<Array> {
    order.placed(Array::full(&shape.0, 1.into(), dtype.unwrap_or(DType::Float64)), device)
}

/// `empty(shape, dtype="float64", order="C", *, device=null)`
///
/// An array whose values are yet to be written. It holds zeros, so that no freed data shows.
pub fn empty(
    shape: Shape,
    dtype: Option<DType>,
    order: FixedOrder,
    device: Option<Device>,
) -> Result<Array> {
    zeros(shape, dtype, order, device)
}

/// `full(shape, fill_value, dtype=null, order="C", *, device=null)`
///
/// An array filled with a value, or with values that broadcast to `shape`.
pub fn full(
    shape: Shape,
    fill_value: Data,
    dtype: Option<DType>,
    order: FixedOrder,
    device: Option<Device>,
) -> Result<Array> {
    let fill = fill_value.0.to_array(dtype)?;
    order.placed(fill.convert(&shape.0, fill.dtype()), device)
}

/// `full_like(a, fill_value, dtype=null, order=null, *, shape=null, device=null)`
///
/// As `full`, with the shape, dtype and pinned device of `a`.
pub fn full_like(
    a: &Array,
    fill_value: Data,
    dtype: Option<DType>,
    order: Option<Order>,
    shape: Option<Shape>,
    device: Option<Device>,
) -> Result<Array> {
    let mut fill = fill_value.to_array(dtype.unwrap_or(a.dtype()))?;
    if let Some(device) = device.or(a.pin()) {
        fill = fill.to_device(device)?;
    }
    let full = fill.convert(shape.as_ref().map_or(a.shape(), |shape| &shape.0), fill.dtype())?;
    placed(&full.shaped_by(a)?, order, a, None)
}

/// `zeros_like(a, dtype=null, order=null, *, shape=null, device=null)`
///
/// Zeros with the shape, dtype and pinned device of `a`.
pub fn zeros_like(
    a: &Array,
    dtype: Option<DType>,
    order: Option<Order>,
    shape: Option<Shape>,
    device: Option<Device>,
) -> Result<Array> {
    full_like(a, Data(false.into()), dtype, order, shape, device)
}

/// Zeros on the device to which `a` is pinned.
pub fn zeros_beside(a: &Array, shape: Vec<Dim>, dtype: DType) -> Result<Array> {
    zeros_like(a, Some(dtype), None, Some(Shape(shape)), None)
}

/// `ones_like(a, dtype=null, order=null, *, shape=null, device=null)`
///
/// Ones with the shape, dtype and pinned device of `a`.
pub fn ones_like(
    a: &Array,
    dtype: Option<DType>,
    order: Option<Order>,
    shape: Option<Shape>,
    device: Option<Device>,
) -> Result<Array> {
    full_like(a, Data(true.into()), dtype, order, shape, device)
}

/// `empty_like(prototype, dtype=null, order=null, *, shape=null, device=null)`
///
/// As `empty`, with the shape, dtype and pinned device of `prototype`.
pub fn empty_like(
    prototype: &Array,
    dtype: Option<DType>,
    order: Option<Order>,
    shape: Option<Shape>,
    device: Option<Device>,
) -> Result<Array> {
    zeros_like(prototype, dtype, order, shape, device)
}

/// A number or a symbolic size.
pub struct Bound(Value);

impl FromValue for Bound {
    fn from_value(value: Value) -> Result<Self> {
        Ok(Self(value))
    }
}

/// `arange(start=null, stop=null, step=null, dtype=null, *, device=null)`
///
/// Values `step` apart from `start` up to, but without, `stop`. A lone bound is `stop`. They are
/// int64 if all three are whole numbers.
pub fn arange(
    start: Option<Bound>,
    stop: Option<Bound>,
    step: Option<Bound>,
    dtype: Option<DType>,
    device: Option<Device>,
) -> Result<Array> {
    let (start, stop) = match (start, stop) {
        (Some(start), Some(stop)) => (start.0, stop.0),
        (Some(stop), None) | (None, Some(stop)) => (0.0.into(), stop.0),
        (None, None) => fail!(Type, "the argument 'stop' is missing"),
    };
    let step = step.map_or(1.0.into(), |step| step.0);
    FixedOrder::C.placed(stepped(start, stop, step, dtype), device)
}

fn stepped(start: Value, stop: Value, step: Value, dtype: Option<DType>) -> Result<Array> {
    if matches!(start, Value::Size(_)) || matches!(stop, Value::Size(_)) {
        let (start, stop, step) =
            (Dim::from_value(start)?, Dim::from_value(stop)?, i64::from_value(step)?);
        ensure!(step != 0, Value, "the step must not be zero");
        let (span, stride) = ((stop - start) * step.signum(), step.saturating_abs());
        let counts = Array::iota((span + stride - 1).div_floor(stride).max(0), DType::Int64)?;
        return counts.mul(step).add(start).cast(dtype.unwrap_or(DType::Int64));
    }
    let bounds = [Scalar::from_value(start)?, Scalar::from_value(stop)?, Scalar::from_value(step)?];
    let bounds = bounds.map(Scalar::as_integer);
    let start = bounds[0];
    let (length, second) = progression(bounds)?;
    let own = |dtype: DType, bound: &Scalar| dtype.promote(bound.dtype());
    let dtype = dtype.unwrap_or_else(|| bounds.iter().fold(DType::Int64, own));
    ensure!(
        dtype != DType::Bool || length <= 2,
        Type,
        "a range of booleans has at most 2 elements"
    );
    // NumPy rounds the first two values to the dtype, and repeats their difference.
    let working = match dtype {
        DType::Float16 => DType::Float32,
        DType::Bool => DType::Int8,
        other => other,
    };
    let term = |value: Scalar, needed: bool| {
        let value = if needed { value } else { 0.into() };
        Context::on_host(|| Array::scalar(value, dtype).cast(working))
    };
    let (first, second) = (term(start, length > 0)?, term(second, length > 1)?);
    let mut values = Array::iota(length, working)?;
    if (start, bounds[2]) != (0.into(), 1.into()) {
        values = values.mul(Context::on_host(|| second.sub(&first))).add(&first)?;
    }
    values.cast(dtype)
}

/// The number of values from a start to a stop by a step, and the second of them.
fn progression(bounds: [Scalar; 3]) -> Result<(i64, Scalar)> {
    let is_real = !bounds.iter().any(|bound| matches!(bound, Scalar::Complex(..)));
    ensure!(is_real, Type, "the bounds and the step must be real");
    ensure!(bounds[2].real() != 0.0, Value, "the step must not be zero");
    if let [Some(start), Some(stop), Some(step)] = bounds.map(Scalar::integer) {
        let span = stop.saturating_sub(start).saturating_mul(step.signum());
        let length = (span.max(0) as u128).div_ceil(step.unsigned_abs());
        return Ok((
            length.try_into().unwrap_or(i64::MAX),
            Scalar::Int(start.saturating_add(step)),
        ));
    }
    let [start, stop, step] = bounds.map(Scalar::real);
    let steps = (stop - start) / step;
    let [from, to] = [start, stop].map(Scalar::from_number);
    ensure!(!steps.is_nan(), Value, "the length from {from} to {to} is not a number");
    let underflowed = steps == 0.0 && stop != start && steps.is_sign_positive();
    Ok((if underflowed { 1 } else { steps.ceil().max(0.0) as i64 }, Scalar::Float(start + step)))
}

/// `eye(N, M=null, k=0, dtype="float64", order="C", *, device=null)`
///
/// A matrix with ones on the diagonal that lies `k` above the main one, and zeros elsewhere.
pub fn eye(
    rows: Dim,
    columns: Option<Dim>,
    k: i64,
    dtype: Option<DType>,
    order: FixedOrder,
    device: Option<Device>,
) -> Result<Array> {
    order.placed(
        unit_diagonal(rows, columns.unwrap_or(rows), k, dtype.unwrap_or(DType::Float64)),
        device,
    )
}

/// `eye` in C order.
pub fn unit_diagonal(rows: Dim, columns: Dim, k: i64, dtype: DType) -> Result<Array> {
    let matrix = Array::zeros(&dims![rows, columns], dtype)?;
    matrix.diagonal(k)?.fill(1.into())?;
    Ok(matrix)
}
