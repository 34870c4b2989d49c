//! Reading values.

use super::keys::{Key, get};
use super::memory::{Order, reversed_axes};
use crate::array::{Array, beside};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::layout::{Dim, Tuple};
use crate::value::{Bytes, Item, Nested, ResultRecord, TypedArray};

/// JavaScript engines give up on lists not far beyond this.
const MAX_LIST_ENTRIES: i64 = 1 << 26;

/// `NDArray.data(a, dtype=null)`
///
/// A typed array of the values in C order, cast to `dtype` if there is one. Booleans come as bytes
/// and complex numbers as interleaved pairs; float16 comes in a `Float32Array` where there is no
/// `Float16Array`.
pub async fn data(a: &Array, dtype: Option<DType>) -> Result<TypedArray> {
    let (from, to) = (a.dtype(), dtype.unwrap_or(a.dtype()));
    // The caller may mean the pairs, which a cast would halve unnoticed.
    ensure!(to.is_complex() || !from.is_complex(), Type, "cannot read {from} as {to}; use real()");
    beside(&[a], || a.cast(to))?.read().await.map(TypedArray)
}

/// `NDArray.to_record(a)`
///
/// `{ data, shape, dtype }`, which can be cloned or transferred, and which `array` reads back exactly.
pub async fn to_record(a: &Array) -> Result<ResultRecord> {
    a.read().await.map(ResultRecord)
}

/// `NDArray.tobytes(a, order="C")`
///
/// The little-endian bytes of the values in some order.
pub async fn tobytes(a: &Array, order: Order) -> Result<Bytes> {
    if order.is_fortran(a)? { reversed_axes(a)?.read() } else { a.read() }.await.map(Bytes)
}

/// `NDArray.tolist(a)`
///
/// The values as nested lists. 64-bit integers are numbers, or bigints where a number would not
/// be exact.
pub async fn tolist(a: &Array) -> Result<Nested> {
    let entries =
        a.shape().iter().take_while(|&&dim| dim != 0).fold(Dim::from(1), |n, &dim| n * dim);
    let fits = entries.known()? <= MAX_LIST_ENTRIES;
    ensure!(fits, Memory, "{entries} entries exceed the limit of {MAX_LIST_ENTRIES}; use data()");
    a.read().await.map(Nested)
}

/// `NDArray.item(a, *index)`
///
/// The only element, or the one with a number in C order, or the one at some coordinates.
pub async fn item(a: &Array, index: &[Dim]) -> Result<Item> {
    let coordinates = if let &[number] = index { unravel(number, a)? } else { index.to_vec() };
    let element = get(a, &coordinates.into_iter().map(Key::Integer).collect::<Vec<_>>())?;
    let shape = Tuple(element.shape());
    ensure!(element.size() == 1, Value, "an array of shape {shape} is not a single element");
    element.reshape(&[])?.read().await.map(Item)
}

/// The coordinates of the element with this number in C order.
fn unravel(number: Dim, a: &Array) -> Result<Vec<Dim>> {
    let (number, size) = (number.known()?, a.size().known()?);
    ensure!(
        (-size..size).contains(&number),
        Index,
        "index {number} is out of bounds for axis 0 with size {size}"
    );
    let (mut coordinates, mut rest) = (a.shape().to_vec(), number.rem_euclid(size));
    for coordinate in coordinates.iter_mut().rev() {
        let length = coordinate.known()?;
        (*coordinate, rest) = ((rest % length).into(), rest / length);
    }
    Ok(coordinates)
}
