//! Reading and writing NumPy's files.

use crate::array::{Array, Chained};
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::io::{self, Contents, StringDecoder, Strings, npy, npz};
use crate::layout::{Tuple, check_rank};
use crate::value::{Bytes, Data, FromValue, Origin, Value};
use crate::{choices, ensure, error, fail};
use std::collections::HashMap;

choices!(Encoding { Utf8 = "utf-8", Latin1 = "latin1" });

/// What a `.npy` file holds, or a `[name, contents]` pair for each member of an archive. Contents
/// are an array, `{ strings }`, or `{ error, message }` for a member that cannot be represented.
pub struct Loaded(Value);

impl From<Loaded> for Value {
    fn from(loaded: Loaded) -> Self {
        loaded.0
    }
}

fn loaded(contents: Contents) -> Result<Value> {
    Ok(match contents {
        Contents::Numbers(array) => array.into(),
        Contents::Strings(Strings { shape, items }) => {
            Value::Object(vec![("strings".into(), nest(&shape, &mut items.into_iter())?)])
        }
    })
}

fn unreadable(error: Error) -> Value {
    let (name, message) = (error.kind().name(), error.in_function("load").to_string());
    Value::Object(vec![("error".into(), name.into()), ("message".into(), message.into())])
}

/// The next strings as nested lists of this shape, like NumPy's `tolist`.
fn nest(shape: &[usize], items: &mut impl Iterator<Item = String>) -> Result<Value> {
    let Some((&length, inner)) = shape.split_first() else {
        return Ok(items.next().expect("there is a string for each position").into());
    };
    let mut list = Vec::new();
    list.try_reserve_exact(length).map_err(|_| error!(Memory, "unable to allocate a list"))?;
    for _ in 0..length {
        list.push(nest(inner, items)?);
    }
    Ok(Value::List(list))
}

/// An operand, a string or nested lists of strings.
pub struct Savable(Contents);

impl FromValue for Savable {
    fn from_value(value: Value) -> Result<Self> {
        let (mut shape, mut first) = (Vec::new(), &value);
        while let Value::List(entries) = first
            && let Some(entry) = entries.first()
        {
            shape.push(entries.len());
            first = entry;
        }
        if !matches!(first, Value::Text(_)) {
            return Array::from_value(value).map(|array| Self(Contents::Numbers(array)));
        }
        check_rank(shape.len())?;
        let mut items = Vec::new();
        flatten(value, &shape, 0, &mut items)?;
        Ok(Self(Contents::Strings(Strings { shape, items })))
    }
}

/// Appends the strings of a value, which must have the axes of `shape` from `axis` on.
fn flatten(value: Value, shape: &[usize], axis: usize, items: &mut Vec<String>) -> Result<()> {
    match (value, shape.get(axis)) {
        (value, None) => {
            items.try_reserve(1).map_err(|_| error!(Memory, "unable to allocate a list"))?;
            items.push(String::from_value(value)?);
        }
        (Value::List(entries), Some(&length)) if entries.len() == length => {
            for entry in entries {
                flatten(entry, shape, axis + 1, items)?;
            }
        }
        _ => fail!(Value, "the lists of strings are ragged: not all fit shape {}", Tuple(shape)),
    }
    Ok(())
}

fn bytes(file: &[u8]) -> Result<Bytes> {
    Array::from_slice(file, &[file.len().into()], DType::Uint8).read_now().map(Bytes)
}

/// `load(file, *, keys=null, max_bytes=1073741824, encoding="utf-8")`
///
/// What a `.npy` file holds, or the members of a `.npz` file: all, or the ones that `keys` names.
/// A file that would unpack to more than `max_bytes` is refused. `encoding` is for byte strings.
pub async fn load(
    file: Data,
    keys: Option<Vec<String>>,
    max_bytes: i64,
    encoding: Encoding,
) -> Result<Loaded> {
    let Value::Typed(file, Origin::TypedArray) = &file.0 else {
        return Err(file.0.expected("the bytes of a file, a Blob or a Response"));
    };
    let (file, limit) = (file.read_now()?, max_bytes.max(0) as u64);
    let mut decoder = StringDecoder::new(match encoding {
        Encoding::Utf8 => io::Encoding::Utf8,
        Encoding::Latin1 => io::Encoding::Latin1,
    });
    if !file.bytes().starts_with(npz::MAGIC) {
        let file = npy::File::parse(file.bytes(), limit)?;
        ensure!(keys.is_none(), Type, "'keys' needs a .npz file");
        return loaded(file.read(&mut decoder)?).map(Loaded);
    }
    let mut archive = npz::Archive::open(file.bytes())?;
    if let Some(keys) = &keys {
        archive.select(keys)?;
    }
    let members = archive.read(limit, &mut decoder)?.into_iter();
    let pairs = members.map(|(name, contents)| {
        Value::List(vec![name.into(), contents.and_then(loaded).unwrap_or_else(unreadable)])
    });
    Ok(Loaded(Value::List(pairs.collect())))
}

/// `save(arr)`
///
/// The bytes of a `.npy` file, the same that NumPy writes. It also takes strings, alone or in lists.
pub async fn save(arr: Savable) -> Result<Bytes> {
    bytes(&npy::write(&arr.0).await?)
}

async fn archive(arrays: &[Savable], names: &[String], compress: bool) -> Result<Bytes> {
    ensure!(names.len() <= arrays.len(), Value, "there are more names than arrays");
    let (unnamed, named) = arrays.split_at(arrays.len() - names.len());
    let numbered = (0..unnamed.len()).map(|number| format!("arr_{number}"));
    let (mut writer, mut taken) = (npz::Writer::default(), HashMap::new());
    // NumPy puts the named arrays first.
    for (name, array) in names.iter().cloned().chain(numbered).zip(named.iter().chain(unnamed)) {
        ensure!(
            taken.insert(name.clone(), taken.len()).is_none(),
            Value,
            "two arrays are named '{name:.60}'"
        );
        writer.add(&name, &npy::write(&array.0).await?, compress)?;
    }
    bytes(&writer.finish()?)
}

/// `savez(*arrays, names=[])`
///
/// The bytes of a `.npz` file. The last arrays get the `names`, and the others are `arr_0`,
/// `arr_1` and so on. The wrapper takes the named arrays as a trailing object instead.
pub async fn savez(arrays: &[Savable], names: &[String]) -> Result<Bytes> {
    archive(arrays, names, false).await
}

/// `savez_compressed(*arrays, names=[])`
///
/// As `savez`, with the members deflated.
pub async fn savez_compressed(arrays: &[Savable], names: &[String]) -> Result<Bytes> {
    archive(arrays, names, true).await
}
