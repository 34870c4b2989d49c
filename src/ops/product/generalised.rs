//! NumPy's generalised ufuncs: products over the core axes of two operands, whose other axes broadcast.

use super::{check_aligned, check_not_scalars};
use crate::array::{Array, Chained};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::layout::{Tuple, normalize_axes};
use crate::ops::casting::Casting;
use crate::ops::memory::Order;
use crate::ops::reshaping::moveaxis;
use crate::value::{Integers, Target};

/// A call, apart from its operands. `ranks` and `axes` speak of both operands and then the result.
struct GufuncCall {
    /// How many core axes each has.
    ranks: [usize; 3],
    /// Which those are, if not the last.
    axes: Option<Vec<Integers>>,
    out: Option<Target>,
    dtype: Option<DType>,
    casting: Casting,
    order: Order,
}

impl GufuncCall {
    /// The core axes that were given for an operand or the result.
    #[inline(never)]
    fn given(&self, place: usize) -> Result<Option<&[i64]>> {
        let Some(Integers(axes)) = self.axes.as_ref().and_then(|all| all.get(place)) else {
            return Ok(None);
        };
        let rank = self.ranks[place];
        ensure!(axes.len() == rank, Axis, "entry {place} of axes must have a length of {rank}");
        Ok(Some(axes))
    }

    #[inline(never)]
    fn core_last(&self, array: &Array, place: usize) -> Result<Array> {
        let (shape, rank) = (Tuple(array.shape()), self.ranks[place]);
        ensure!(array.rank() >= rank, Value, "shape {shape} needs a rank of at least {rank}");
        let Some(axes) = self.given(place)? else { return Ok(array.clone()) };
        array.axes_last(&normalize_axes(axes, array.rank())?)
    }

    /// `product` takes and gives arrays whose core axes are last.
    #[inline(never)]
    fn run(
        self,
        x1: &Array,
        x2: &Array,
        product: &dyn Fn(&Array, &Array) -> Result<Array>,
    ) -> Result<Array> {
        check_not_scalars(x1, x2)?;
        // The product of two vectors needs no entry for its result.
        let (count, rank) = (self.axes.as_ref().map_or(3, Vec::len), self.ranks[2]);
        let is_complete = count == 3 || count == 2 && self.ranks[..2] == [1, 1];
        ensure!(is_complete, Value, "axes needs an entry for each operand and for the result");
        let common = self.dtype.unwrap_or(x1.dtype().promote(x2.dtype()));
        let operand = |x: &Array, place| {
            self.casting.check(x.dtype(), common)?;
            self.core_last(x, place).cast(self.dtype.unwrap_or(x.dtype()))
        };
        let (a, b) = (operand(x1, 0)?, operand(x2, 1)?);
        check_aligned(&a, a.rank() - 1, &b, b.rank() - self.ranks[1])?;
        let mut result = product(&a, &b)?;
        if let Some(Target(out)) = &self.out {
            // NumPy lets `out` lack leading axes of length 1.
            let least = if self.axes.is_none() { result.rank() } else { 0 };
            let target = self.core_last(&out.with_rank(least)?, 2)?;
            // The result is repeated along the other axes of `out`, but not along its core.
            let outer = &target.shape()[..target.rank() - rank];
            let shape = [outer, &result.shape()[result.rank() - rank..]].concat();
            self.casting.deliver(&result.broadcast_to(&shape)?, target)?;
            return Ok(out.clone());
        }
        if let Some(axes) = self.given(2)? {
            let core = Integers((-(rank as i64)..0).collect());
            result = moveaxis(&result, core, Integers(axes.to_vec()))?;
        }
        self.order.for_product(result, &[x1.clone(), x2.clone()])
    }
}

/// A vector acts as a row on the left and as a column on the right.
#[inline(never)]
fn matrix_product(a: &Array, b: &Array) -> Result<Array> {
    let product = a.with_rank(2)?.matmul(&b.insert_axes(1, (b.rank() == 1).into())?)?;
    let (mut shape, rank) = (product.shape().to_vec(), product.rank());
    if b.rank() == 1 {
        shape.pop();
    }
    if a.rank() == 1 {
        shape.remove(rank - 2);
    }
    product.reshape(&shape)
}

#[inline(never)]
fn matrices_by_vectors(a: &Array, b: &Array) -> Result<Array> {
    let product = matrix_product(a, &b.insert_axes(b.rank(), 1)?)?;
    product.reshape(&product.shape()[..product.rank() - 1])
}

#[inline(never)]
fn conjugate_rows(a: &Array) -> Result<Array> {
    a.conjugate().insert_axes(a.rank() - 1, 1)
}

/// `matmul(x1, x2, out=null, *, axes=null, dtype=null, casting="same_kind", order="K")`
///
/// The matrix product over the last two axes; the others broadcast. A vector acts as a row on the
/// left and as a column on the right. `axes` lists other axes for `x1`, `x2` and the result.
#[doc(alias = "linalg.matmul")]
pub fn matmul(
    x1: &Array,
    x2: &Array,
    out: Option<Target>,
    axes: Option<Vec<Integers>>,
    dtype: Option<DType>,
    casting: Casting,
    order: Order,
) -> Result<Array> {
    let (left, right) = (x1.rank().clamp(1, 2), x2.rank().clamp(1, 2));
    let ranks = [left, right, left + right - 2];
    GufuncCall { ranks, axes, out, dtype, casting, order }.run(x1, x2, &matrix_product)
}

/// `matvec(x1, x2, out=null, *, axes=null, dtype=null, casting="same_kind", order="K")`
///
/// Products of the matrices in the last two axes of `x1` and the vectors in the last of `x2`.
pub fn matvec(
    x1: &Array,
    x2: &Array,
    out: Option<Target>,
    axes: Option<Vec<Integers>>,
    dtype: Option<DType>,
    casting: Casting,
    order: Order,
) -> Result<Array> {
    GufuncCall { ranks: [2, 1, 1], axes, out, dtype, casting, order }.run(
        x1,
        x2,
        &matrices_by_vectors,
    )
}

/// `vecmat(x1, x2, out=null, *, axes=null, dtype=null, casting="same_kind", order="K")`
///
/// Products of the conjugated vectors in the last axis of `x1` and the matrices in the last two of `x2`.
pub fn vecmat(
    x1: &Array,
    x2: &Array,
    out: Option<Target>,
    axes: Option<Vec<Integers>>,
    dtype: Option<DType>,
    casting: Casting,
    order: Order,
) -> Result<Array> {
    GufuncCall { ranks: [1, 2, 1], axes, out, dtype, casting, order }.run(x1, x2, &|a, b| {
        let product = matrix_product(&conjugate_rows(a)?, b)?;
        product.pick(product.rank() - 2, 0)
    })
}

/// `vecdot(x1, x2, out=null, *, axes=null, axis=-1, keepdims=false, dtype=null, casting="same_kind", order="K")`
///
/// Dot products along one axis, with `x1` conjugated. The other axes broadcast.
#[doc(alias = "linalg.vecdot")]
#[expect(clippy::too_many_arguments, reason = "these are NumPy's parameters")]
pub fn vecdot(
    x1: &Array,
    x2: &Array,
    out: Option<Target>,
    mut axes: Option<Vec<Integers>>,
    axis: i64,
    keepdims: bool,
    dtype: Option<DType>,
    casting: Casting,
    order: Order,
) -> Result<Array> {
    let ranks = [1, 1, keepdims.into()];
    if axis != -1 {
        ensure!(axes.is_none(), Type, "axis and axes cannot both be set");
        axes = Some(ranks.map(|rank| Integers(vec![axis; rank])).into());
    }
    GufuncCall { ranks, axes, out, dtype, casting, order }.run(x1, x2, &|a, b| {
        let product = matrices_by_vectors(&conjugate_rows(a)?, b)?;
        product.reshape(&product.shape()[..product.rank() - 1 + ranks[2]])
    })
}
