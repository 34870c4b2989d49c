//! Reading and writing NumPy's files.

use crate::array::Array;
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::io::{npy, npz};
use crate::value::{Bytes, Data, Origin, Value};

/// An array, or a `[name, array]` pair for each member of an archive.
pub struct Loaded(Value);

impl From<Loaded> for Value {
    fn from(loaded: Loaded) -> Self {
        loaded.0
    }
}

fn bytes(file: &[u8]) -> Result<Bytes> {
    Array::from_slice(file, &[file.len().into()], DType::Uint8)?.read_now().map(Bytes)
}

/// `load(file, *, keys=null, max_bytes=1073741824)`
///
/// The array in a `.npy` file, or those in a `.npz` file: all, or the ones that `keys` names. A
/// file that would unpack to more than `max_bytes` is refused.
pub async fn load(file: Data, keys: Option<Vec<String>>, max_bytes: i64) -> Result<Loaded> {
    let Value::Typed(file, Origin::TypedArray) = &file.0 else {
        return Err(file.0.expected("the bytes of a file, a Blob or a Response"));
    };
    let (file, limit) = (file.read_now()?, max_bytes.max(0) as u64);
    if !file.bytes().starts_with(npz::MAGIC) {
        let array = npy::read(file.bytes(), limit)?;
        ensure!(keys.is_none(), Type, "'keys' needs a .npz file");
        return Ok(Loaded(array.into()));
    }
    let (mut names, mut pairs) = (Vec::<String>::new(), Vec::new());
    let wanted = |name: &str| keys.as_ref().is_none_or(|keys| keys.iter().any(|key| key == name));
    npz::read(file.bytes(), limit, &wanted, &mut |name, array| {
        names.push(name.into());
        pairs.push(Value::List(vec![name.into(), array.into()]));
    })?;
    for key in keys.as_deref().unwrap_or_default() {
        ensure!(names.contains(key), Value, "the archive has no array '{key:.60}'");
    }
    Ok(Loaded(Value::List(pairs)))
}

/// `save(arr)`
///
/// The bytes of a `.npy` file, the same that NumPy writes.
pub async fn save(arr: &Array) -> Result<Bytes> {
    bytes(&npy::write(arr).await?)
}

async fn archive(arrays: &[Array], names: &[String], compress: bool) -> Result<Bytes> {
    ensure!(names.len() <= arrays.len(), Value, "there are more names than arrays");
    let (unnamed, mut names) = (arrays.len() - names.len(), names.to_vec());
    for number in 0..unnamed {
        names.push(format!("arr_{number}"));
    }
    let mut writer = npz::Writer::default();
    // NumPy puts the named arrays first.
    for (at, name) in names.iter().enumerate() {
        ensure!(!names[..at].contains(name), Value, "two arrays are named '{name:.60}'");
        writer.add(name, &npy::write(&arrays[(at + unnamed) % arrays.len()]).await?, compress)?;
    }
    bytes(&writer.finish()?)
}

/// `savez(*arrays, names=[])`
///
/// The bytes of a `.npz` file. The last arrays get the `names`, and the others are `arr_0`,
/// `arr_1` and so on. The wrapper takes the named arrays as a trailing object instead.
pub async fn savez(arrays: &[Array], names: &[String]) -> Result<Bytes> {
    archive(arrays, names, false).await
}

/// `savez_compressed(*arrays, names=[])`
///
/// As `savez`, with the members deflated.
pub async fn savez_compressed(arrays: &[Array], names: &[String]) -> Result<Bytes> {
    archive(arrays, names, true).await
}
