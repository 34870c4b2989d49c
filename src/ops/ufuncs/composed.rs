//! Universal functions with two results, or with operands of two kinds.

use super::methods::outer_pair;
use super::{Where, call, cast_operands};
use crate::array::{Array, Chained, Operand, select};
use crate::dtype::DType;
use crate::error::Result;
use crate::ops::casting::{Casting, copyto};
use crate::ops::keys::Selection;
use crate::ops::scattering::{AxisIndices, combine_at};
use crate::scalar::{Op, Signature};
use crate::value::{Data, Indices, Target, Value};
use crate::{ensure, fail};

/// Null, or a list with an `NDArray` or null for each of two results.
pub type OutPair = Data;

/// The operand in the dtype in which a function of floats would take it.
#[inline(never)]
fn as_floats(x: Operand, dtype: Option<DType>, casting: Casting) -> Result<Array> {
    let mut operands = [x];
    let dtype = cast_operands(Op::Fabs, &mut operands, dtype, casting)?;
    operands[0].array_or(dtype).cast(dtype)
}

/// Does with two results what `call` does with one. Their targets go singly or as `out`.
#[inline(never)]
fn deliver(
    mut results: [Array; 2],
    mut targets: [Option<Target>; 2],
    Data(out): OutPair,
    Where(mask): Where,
    casting: Casting,
) -> Result<[Array; 2]> {
    for (at, result) in results.iter_mut().enumerate() {
        let target = match (&out, targets[at].take()) {
            (Value::Null, target) => target,
            (Value::List(pair), None) if pair.len() == 2 => match &pair[at] {
                Value::Null => None,
                Value::Array(array) => {
                    array.check_writable().map(|()| Some(Target(array.clone())))?
                }
                other => return Err(other.expected("an NDArray or null in out")),
            },
            _ => fail!(Type, "give either out1 and out2, or out as a list of two"),
        };
        if let Some(Target(target)) = target {
            let values = Data(std::mem::replace(result, target.clone()).into());
            copyto(Target(target), values, casting, Where(mask.clone()))?;
        } else if let Some(mask) = &mask {
            *result = select(mask, &*result, false)?;
        }
    }
    Ok(results)
}

/// `divmod(x1, x2, out1=null, out2=null, *, out=null, dtype=null, where=true, casting="same_kind")`
///
/// The results of `floor_divide` and `remainder`.
#[expect(clippy::too_many_arguments, reason = "these are NumPy's parameters")]
pub fn divmod(
    x1: Operand,
    x2: Operand,
    out1: Option<Target>,
    out2: Option<Target>,
    out: OutPair,
    dtype: Option<DType>,
    mask: Where,
    casting: Casting,
) -> Result<[Array; 2]> {
    let apply =
        |op| call(op, vec![x1.clone(), x2.clone()], None, dtype, Where(mask.0.clone()), casting);
    deliver([apply(Op::FloorDivide)?, apply(Op::Remainder)?], [out1, out2], out, mask, casting)
}

/// `divmod.outer(A, B, *, dtype=null)`
///
/// `divmod` of each element of `A` with each of `B`.
pub fn divmod_outer(a: Data, b: Data, dtype: Option<DType>) -> Result<[Array; 2]> {
    let [a, b] = outer_pair(Op::FloorDivide, a, b)?;
    divmod(a, b, None, None, Data(Value::Null), dtype, Where(None), Casting::SameKind)
}

/// `modf(x, out1=null, out2=null, *, out=null, dtype=null, where=true, casting="same_kind")`
///
/// The fraction of `x` and its whole part, both with its sign.
pub fn modf(
    x: Operand,
    out1: Option<Target>,
    out2: Option<Target>,
    out: OutPair,
    dtype: Option<DType>,
    mask: Where,
    casting: Casting,
) -> Result<[Array; 2]> {
    let x = as_floats(x, dtype, casting)?;
    let whole = x.unary(Op::Trunc)?;
    let rest = select(x.unary(Op::Isinf), 0, x.sub(&whole))?;
    let fraction = rest.binary(Op::Copysign, x).differentiated_as(&|| Ok(rest.clone()))?;
    deliver([fraction, whole], [out1, out2], out, mask, casting)
}

/// `frexp(x, out1=null, out2=null, *, out=null, dtype=null, where=true, casting="same_kind")`
///
/// The mantissa, whose size is from 0.5 up to 1, and the int32 power of 2 that scales it to `x`.
pub fn frexp(
    x: Operand,
    out1: Option<Target>,
    out2: Option<Target>,
    out: OutPair,
    dtype: Option<DType>,
    mask: Where,
    casting: Casting,
) -> Result<[Array; 2]> {
    ensure!(dtype.is_none(), Type, "no one dtype suits both results");
    let x = as_floats(x, None, casting)?;
    let exponent = x.unary(Op::FrexpExponent)?;
    let mantissa = x.binary(Op::Ldexp, exponent.unary(Op::Negative))?;
    deliver([mantissa, exponent.cast(DType::Int32)?], [out1, out2], out, mask, casting)
}

/// Every float dtype holds the exponents that matter to it.
fn exponents(x: &Indices, dtype: DType) -> Result<Operand> {
    let own = x.0.dtype();
    ensure!(own.casts_safely_to(DType::Int64), Type, "the exponents must fit int64, not be {own}");
    x.0.cast(dtype).map(Operand::from)
}

/// `ldexp(x1, x2, out=null, *, dtype=null, where=true, casting="same_kind")`
///
/// `x1` times 2 to the integer power `x2`.
pub fn ldexp(
    x1: Operand,
    x2: Indices,
    out: Option<Target>,
    dtype: Option<DType>,
    mask: Where,
    casting: Casting,
) -> Result<Array> {
    let x1 = as_floats(x1, dtype, casting)?;
    let x2 = exponents(&x2, x1.dtype())?;
    call(Op::Ldexp, vec![x1.into(), x2], out.map(|out| out.0), None, mask, casting)
}

/// `ldexp.outer(A, B, *, out=null, dtype=null)`
///
/// `ldexp` of each element of `A` with each of `B`.
pub fn ldexp_outer(a: &Array, b: Indices, dtype: Option<DType>) -> Result<Array> {
    let a = a.insert_axes(a.rank(), b.0.rank())?.into();
    ldexp(a, b, None, dtype, Where(None), Casting::SameKind)
}

/// `ldexp.at(a, indices, b)`
///
/// As `add.at`, scaling by powers of 2.
pub fn ldexp_at(Target(a): Target, indices: &AxisIndices, b: Indices) -> Result<()> {
    combine_at(Op::Ldexp, &a, indices, &exponents(&b, DType::Float32)?)
}

/// `spacing(x, out=null, *, dtype=null, where=true, casting="same_kind")`
///
/// The step from `x` to the next float away from zero or, in float16, above it.
pub fn spacing(
    x: Operand,
    out: Option<Target>,
    dtype: Option<DType>,
    mask: Where,
    casting: Casting,
) -> Result<Array> {
    let x = as_floats(x, dtype, casting)?;
    let descends = if x.dtype() == DType::Float16 { x.eq(f64::NEG_INFINITY) } else { x.lt(0) }?;
    let end = select(&descends, f64::NEG_INFINITY, Array::scalar(f64::INFINITY.into(), x.dtype()))?;
    let operands = vec![x.binary(Op::Nextafter, end)?.into(), x.into()];
    call(Op::Subtract, operands, out.map(|out| out.0), None, mask, casting)
}

/// After so many steps of `spacing`, every float is the least one or NaN.
const MOST_SPACINGS: i64 = 42;

/// `spacing.at(a, indices)`
///
/// Applies `spacing` to `a[indices]` in place, once for each time that an index occurs.
pub fn spacing_at(Target(a): Target, AxisIndices(keys): &AxisIndices) -> Result<()> {
    let counts = Array::zeros(a.shape(), DType::Int32)?;
    let (selection, one) = (Selection::new(&counts, keys)?, Array::scalar(1.into(), DType::Int32)?);
    selection.write(&one, Some(Signature::exact(Op::Add, DType::Int32)))?;
    let mut result = a.clone();
    for round in 0..selection.most_repeats()?.known()?.min(MOST_SPACINGS) {
        let next = spacing((&result).into(), None, None, Where(None), Casting::SameKind);
        result = select(counts.gt(round), next.cast(a.dtype()), result)?;
    }
    a.assign(&result)
}
