//! Indexing with keys.

pub mod key;
mod selection;

pub use key::{Key, Slice};
pub use selection::Selection;

use super::masks::coordinates;
use crate::array::{Array, Chained, beside};
use crate::error::Result;
use crate::runtime::Context;
use crate::value::{Data, FromValue, Target, Value};

/// `NDArray.get(a, *keys)`
///
/// `a[keys]`. A key is an integer, a slice string such as `"1:-1:2"`, `"..."`, `null` for a new
/// axis, a list or array of integers, or a mask on the host. One string may hold several keys, as
/// `"1:-1, ::2"` does. Without lists or arrays, the result is a view.
pub fn get(a: &Array, keys: &[Key]) -> Result<Array> {
    let selection = Selection::new(a, keys)?;
    if selection.masks().next().is_none() {
        return selection.read();
    }
    let mut coordinates = |mask: &Array| {
        mask.refuse_to_wait("the mask is on the GPU or still queued; use `await filter(...)`")?;
        mask.true_coordinates(mask.count_nonzero().length_now()?)
    };
    Context::on_host(|| selection.without_masks(&mut coordinates))?.read()
}

/// `NDArray.__getitem__(a, key)`
///
/// What `a[key]` gives in JavaScript. It is `get`, except that an element is a read-only copy, as
/// NumPy's scalars are, so that it keeps its value when the array is written.
pub fn get_item(a: &Array, key: Key) -> Result<Array> {
    let is_element = a.rank() == 1 && matches!(key, Key::Integer(_));
    let view = get(a, &[key])?;
    if !is_element {
        return Ok(view);
    }
    Ok(beside(&[&view], || view.copy())?.read_only())
}

/// `NDArray.filter(a, *keys)`
///
/// As `get`, but it waits for masks that are on the GPU.
pub async fn filter(a: &Array, keys: &[Key]) -> Result<Array> {
    let selection = Selection::new(a, keys)?;
    let mut found = Vec::new();
    for mask in selection.masks() {
        found.push(coordinates(mask).await?);
    }
    selection.without_masks(&mut |_| Ok(found.remove(0)))?.read()
}

/// A list of keys, or one key that is not a list.
pub struct Keys(Vec<Key>);

impl FromValue for Keys {
    fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::List(_) => Vec::from_value(value).map(Self),
            key => Ok(Self(vec![Key::from_value(key)?])),
        }
    }
}

/// `NDArray.set(a, keys, value)`
///
/// `a[keys] = value`, with one key of `get` or a list of them. Of repeated indices, the last
/// wins.
pub fn set(Target(a): Target, Keys(keys): Keys, value: Data) -> Result<()> {
    let selection = Selection::new(&a, &keys)?;
    match (selection.as_view(), value.0.scalar()) {
        (Some(view), Some(value)) => view.fill(value),
        _ => selection.write(&value.to_array(a.dtype())?, None),
    }
}
