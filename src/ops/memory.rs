//! How elements lie in memory.

use super::checks::unless_any;
use super::creation::asarray;
use super::elementwise::DataOrTarget;
use crate::array::{Array, Chained, Spec, on_host};
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::Backing;
use crate::layout::Layout;
use crate::runtime::Device;
use crate::scalar::Op;
use crate::value::Data;
use crate::{choices, dims, ensure, error};

choices!(
    /// The last axis runs fastest, or the first; or whichever does in memory; or all go as in memory.
    Order { C = "C", Fortran = "F", Any = "A", Kept = "K" }
);

choices!(
    /// The orders that need no array to follow.
    FixedOrder { C = "C", Fortran = "F" }
);

impl FixedOrder {
    /// A new array in this order, and on a device if one is named.
    pub fn placed(self, array: Result<Array>, device: Option<Device>) -> Result<Array> {
        let array = array?;
        placed(&array, (self == Self::Fortran).then_some(Order::Fortran), &array, device)
    }
}

/// A program serves every layout of its arguments, so no answer may depend on one.
fn layout_of(a: &Array) -> Result<&Layout> {
    let view = a.stored().ok_or_else(|| error!(Type, "a lazy array has no layout in memory"))?;
    Ok(&view.layout)
}

impl Order {
    pub fn is_fortran(self, a: &Array) -> Result<bool> {
        Ok(self == Self::Fortran || self == Self::Any && isfortran(a)?)
    }

    /// The axes of `a`, from the slowest to the fastest.
    fn axes(self, a: &Array) -> Result<Vec<usize>> {
        let mut axes: Vec<_> = (0..a.rank()).collect();
        if self.is_fortran(a)? {
            axes.reverse();
        } else if self == Self::Kept && a.rank() > 1 {
            // An insertion sort, in which an axis that is broadcast or has one element does not count.
            let Layout { shape, strides, .. } = layout_of(a)?;
            let reach = |axis: usize| if shape[axis] > 1 { strides[axis].abs() } else { 0 };
            for from in (0..axes.len()).rev() {
                let (own, mut to) = (reach(axes[from]), from);
                for (at, &other) in axes.iter().enumerate().skip(from + 1) {
                    match reach(other) {
                        0 => {}
                        other if own > 0 && other > own => to = at,
                        _ => break,
                    }
                }
                let axis = axes.remove(from);
                axes.insert(to, axis);
            }
        }
        Ok(axes)
    }

    /// A product of these operands in this order. Under `Kept` it stays as it was computed.
    pub fn for_product(self, product: Array, operands: &[Array]) -> Result<Array> {
        let mut order = match self {
            Self::Kept => return Ok(product),
            Self::Any => Self::Fortran,
            fixed => fixed,
        };
        for operand in operands {
            if self == Self::Any && !reversed_axes(operand)?.is_contiguous() {
                order = Self::C;
            }
        }
        placed(&product, Some(order), &product, None)
    }

    /// A view whose C order is this order of `a`.
    pub fn arranged(self, a: &Array) -> Result<Array> {
        if self == Self::C { Ok(a.clone()) } else { a.permute(&self.axes(a)?) }
    }
}

pub fn reversed_axes(a: &Array) -> Result<Array> {
    Order::Fortran.arranged(a)
}

/// The array itself if it is contiguous, and otherwise a copy.
pub fn contiguous(a: &Array) -> Result<Array> {
    if a.is_contiguous() { Ok(a.clone()) } else { a.copy() }
}

/// `copy(a, order="C")`
///
/// A copy whose elements lie in memory in some order, with no gaps.
pub fn copy(a: &Array, order: Order) -> Result<Array> {
    if order == Order::C {
        return a.copy();
    }
    copy_along(a, &order.axes(a)?)
}

/// A copy whose axes lie in memory in this order, from the slowest to the fastest.
fn copy_along(a: &Array, axes: &[usize]) -> Result<Array> {
    let mut back = vec![0; a.rank()];
    for (position, &axis) in axes.iter().enumerate() {
        back[axis] = position;
    }
    a.permute(axes).copy()?.permute(&back)
}

/// The array, copied if it lacks the order or the device that is asked for. `Any` and `Kept`
/// follow `model`.
pub fn placed(
    a: &Array,
    order: Option<Order>,
    model: &Array,
    device: Option<Device>,
) -> Result<Array> {
    let a = if let Some(device) = device { a.to_device(device)? } else { a.clone() };
    let axes = match order {
        None => return Ok(a),
        Some(Order::Any | Order::Kept) if a.is(model) => return Ok(a),
        Some(order) if a.rank() == model.rank() => order.axes(model),
        Some(order) => if order.is_fortran(model)? { Order::Fortran } else { Order::C }.axes(&a),
    }?;
    if a.permute(&axes)?.is_contiguous() { Ok(a) } else { copy_along(&a, &axes) }
}

/// `isfortran(a)`
///
/// Whether the array is contiguous in Fortran's order, and not in C's.
pub fn isfortran(a: &Array) -> Result<bool> {
    Ok(a.rank() > 1 && !layout_of(a)?.is_contiguous() && reversed_axes(a)?.is_contiguous())
}

/// `ascontiguousarray(a, dtype=null)`
///
/// As `asarray`, with at least one axis, and copied unless it is contiguous in C order.
pub fn ascontiguousarray(a: Data, dtype: Option<DType>) -> Result<Array> {
    asarray(a, dtype, Some(Order::C), None, None, None).with_rank(1)
}

/// `asfortranarray(a, dtype=null)`
///
/// As `ascontiguousarray`, in Fortran's order.
pub fn asfortranarray(a: Data, dtype: Option<DType>) -> Result<Array> {
    asarray(a, dtype, Some(Order::Fortran), None, None, None).with_rank(1)
}

/// `asarray_chkfinite(a, dtype=null, order=null)`
///
/// A copy of the values. NaN or an infinity among them is a `ValueError`.
pub fn asarray_chkfinite(a: Data, dtype: Option<DType>, order: Option<Order>) -> Result<Array> {
    let a = asarray(a, dtype, order, None, None, None)?;
    let faults = a.unary(Op::Isfinite).unary(Op::LogicalNot)?;
    let checked = unless_any(&a, &faults, error!(Value, "the array holds NaN or an infinity"))?;
    // The check takes no part in derivatives, so a user's rule may apply it to a tangent.
    let checked = checked.differentiated_as(&|| Ok(a.clone()))?;
    let follows = matches!(order, Some(Order::Any));
    placed(&checked, if follows { Some(Order::Kept) } else { order }, &a, None)
}

/// `NDArray.flat(a)`
///
/// The elements in C order. A copy is read-only, since a write to it would be lost.
pub fn flat(a: &Array) -> Result<Array> {
    let flat = a.ravel()?;
    Ok(if a.reshapes_in_place(flat.shape())? { flat } else { flat.read_only() })
}

/// `NDArray.view(a, dtype=null)`
///
/// A view of the same bytes. A dtype of another width changes the length of the last axis, which
/// must be contiguous. Booleans give a read-only view, and nothing else can be viewed as booleans.
pub fn view(a: &Array, dtype: Option<DType>) -> Result<Array> {
    let Some(dtype) = dtype.filter(|&dtype| dtype != a.dtype()) else { return Ok(a.alias()) };
    // Kernels rely on a boolean's byte being 0 or 1.
    ensure!(dtype != DType::Bool, Type, "only booleans can be viewed as booleans; use astype");
    let mut layout = layout_of(a)?.clone();
    let (view, from, to) = (a.view()?, a.dtype().width(), dtype.width());
    if from != to {
        let is_empty = layout.size() == 0;
        let mut fits = a.rank() > 0 && (is_empty || view.storage_identity().1 % to == 0);
        let mut convert = |count: isize| {
            let bytes = count as i64 * from as i64;
            fits &= bytes % to as i64 == 0;
            (bytes / to as i64) as isize
        };
        layout.offset = convert(layout.offset as isize) as usize;
        let mut is_dense = true;
        for (axis, length) in layout.shape.iter_mut().enumerate() {
            let stride = if *length > 1 && !is_empty { layout.strides[axis] } else { 0 };
            layout.strides[axis] = if axis + 1 < a.rank() {
                convert(stride)
            } else {
                is_dense = stride == 1 || *length <= 1 || is_empty;
                *length = convert(*length as isize) as usize;
                1
            };
        }
        ensure!(fits && is_dense, Value, "the last axis is no aligned run of {dtype} elements");
    }
    let view = view.with_layout(layout, dtype);
    let is_writable = a.is_writable() && a.dtype() != DType::Bool;
    Ok(Array::new(Spec::of(&view), Backing::Stored(view), is_writable))
}

/// `NDArray.byteswap(a, inplace=false)`
///
/// The elements with the bytes of each real number in the opposite order.
pub fn byteswap(a: DataOrTarget, inplace: bool) -> Result<Array> {
    let a = &a.0.to_array(None)?;
    let swapped = on_host(&[a], a.spec().clone(), |inputs| {
        let (bytes, dtype) = (inputs[0].reinterpret(DType::Uint8)?, inputs[0].dtype());
        let width = dtype.real().width() as i64;
        bytes.reshape(&dims![bytes.size().div_floor(width), width]).reversed(1)?.reinterpret(dtype)
    })?;
    if inplace { a.assign(&swapped).map(|()| a.clone()) } else { Ok(swapped) }
}
