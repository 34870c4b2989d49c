//! Describes the arrays that share one storage, so that they can be made again from its bytes.

use crate::cpu::Bytes;
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::{Array, Backing, Spec};
use crate::layout::Layout;
use crate::runtime::{Device, View};

const PINS: [Option<Device>; 3] = [None, Some(Device::Cpu), Some(Device::WebGpu)];

/// Tells an array's storage from others, and gives its size in bytes. A lazy array has none.
pub fn storage_of(array: &Array) -> Option<(usize, usize)> {
    array.stored().map(View::storage_identity)
}

/// The whole storage of some arrays and a description of them, if nothing else refers to either.
pub fn pack(arrays: &[&Array]) -> Option<(View, Vec<i32>)> {
    let first = arrays.first()?.stored()?;
    let mut words = vec![PINS.iter().position(|&pin| pin == first.pin())? as i32];
    for array in arrays {
        let view = array.stored().filter(|_| !array.has_clones())?;
        let Layout { shape, strides, offset } = &*view.layout;
        words.extend([
            view.dtype as i32,
            array.is_writable().into(),
            *offset as i32,
            shape.len() as i32,
        ]);
        words.extend(
            shape.iter().zip(strides).flat_map(|(&length, &stride)| [length as i32, stride as i32]),
        );
    }
    first.whole_if_held_by(arrays.len()).map(|whole| (whole, words))
}

/// The arrays that `pack` described, on a copy of their storage.
pub fn unpack(bytes: Bytes, size: usize, words: &[i32]) -> Result<Vec<Array>> {
    let (mut rest, mut arrays) = (&words[1..], Vec::new());
    let whole = View::from_pinned_bytes(bytes, vec![size], DType::Uint8, PINS[words[0] as usize])?;
    while let [dtype, writable, offset, rank, ref others @ ..] = *rest {
        let (axes, dtype) =
            (others[..2 * rank as usize].as_chunks::<2>().0, DType::ALL[dtype as usize]);
        let shape = axes.iter().map(|axis| axis[0] as usize).collect();
        let strides = axes.iter().map(|axis| axis[1] as isize).collect();
        let view = whole.with_layout(Layout { shape, strides, offset: offset as usize }, dtype);
        let spec = Spec { shape: axes.iter().map(|axis| axis[0].into()).collect(), dtype };
        arrays.push(Array::new(spec, Backing::Stored(view), writable != 0));
        rest = &others[2 * rank as usize..];
    }
    Ok(arrays)
}
