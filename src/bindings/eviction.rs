//! Moves idle arrays out of the module, into buffers that only their `NDArray`s hold.
//!
//! Finalizers never run inside a synchronous loop, and wasm memory puts no pressure on the
//! collector. Those buffers do, and die with their objects at any time.

use super::typed::{self, Bytes as JsBytes};
use super::{Thrown, handles, reserve, wrapper};
use crate::array::Array;
use crate::array::parcel::{pack, storage_of, unpack};
use crate::cpu::{Bytes, headroom};
use crate::dtype::DType;
use crate::error;
use crate::error::Result;
use std::cell::Cell;
use std::collections::HashMap;
use wasm_bindgen::prelude::*;

/// How much may pile up between two evictions.
const BYTES_BETWEEN: u64 = 256 << 20;
/// So few stay in the cache, and in the collector's young generation.
const ARRAYS_BETWEEN: usize = 1 << 12;
const MOST_ARRAYS_BETWEEN: usize = 1 << 17;
/// Leaves room for one large call, however much has proved to be in use.
const HIGHEST_LIMIT: u64 = 2 << 30;
/// Smaller storage goes only when there are too many arrays.
const SMALLEST_FOR_BYTES: usize = 1 << 10;

thread_local! {
    /// The bytes and the arrays at which the next eviction starts.
    static LIMITS: Cell<(u64, usize)> = const { Cell::new((BYTES_BETWEEN, ARRAYS_BETWEEN)) };
    /// Grows with each array that comes back, until the arrays that are in use fit.
    static SPACING: Cell<usize> = const { Cell::new(ARRAYS_BETWEEN) };
}

/// Evicts if a limit has been passed, and refuses the call if the module is full all the same. An
/// array that a running call uses is held by it, and stays.
pub fn make_room() -> Result<()> {
    let (bytes, arrays) = LIMITS.get();
    let is_crowded = handles::live() > arrays;
    if is_crowded || Bytes::live() > bytes {
        evict(if is_crowded { 0 } else { SMALLEST_FOR_BYTES });
        let ceiling = HIGHEST_LIMIT.max(Bytes::live() + BYTES_BETWEEN / 4);
        let bytes = bytes.max(Bytes::live() + BYTES_BETWEEN / 2).min(ceiling);
        LIMITS.set((bytes, handles::live() + SPACING.get().max(handles::live() / 2)));
    }
    if reserve::is_whole() { Ok(()) } else { recover_reserve() }
}

#[cold]
fn recover_reserve() -> Result<()> {
    reserve::replenish();
    headroom::check().or_else(|_| {
        evict(SMALLEST_FOR_BYTES);
        reserve::replenish();
        headroom::check()
    })
}

#[cold]
fn evict(smallest: usize) {
    let (mut groups, mut by_storage) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for handle in handles::idle() {
        let storage = handles::with(&[handle], &mut |arrays| storage_of(arrays[0]));
        if let Some((address, _)) = storage.filter(|&(_, size)| size >= smallest) {
            let group = *by_storage.entry(address).or_insert(groups.len());
            groups.resize(groups.len().max(group + 1), Vec::new());
            groups[group].push(handle);
        }
    }
    for group in groups {
        let Some((whole, description)) = handles::with(&group, &mut pack) else { continue };
        let copy = whole.with_host_bytes(&|bytes| typed::copy_out(bytes, DType::Uint8));
        // If JavaScript has no memory either, the arrays stay where they are.
        let Ok(copy) = copy else { return };
        wrapper::hand_over(&group, &copy, &description);
        group.into_iter().for_each(handles::release);
    }
}

/// Brings evicted arrays back, and gives their new handles.
#[wasm_bindgen]
pub fn restore(copy: &JsBytes, description: &[i32]) -> Result<Vec<usize>, Thrown> {
    let size = copy.length() as usize;
    let no_room = |_| error!(Memory, "there is no room to bring an idle array back");
    let mut bytes = Bytes::new(size, 1).map_err(no_room)?;
    copy.copy_to(&mut bytes[..size]);
    // What comes back was in use, so evicting it was a waste that more room avoids.
    let (limit, arrays) = LIMITS.get();
    LIMITS.set(((limit + size as u64).min(HIGHEST_LIMIT.max(limit)), arrays + 1));
    SPACING.set((SPACING.get() + 1).min(MOST_ARRAYS_BETWEEN));
    let restored: Vec<Array> = unpack(bytes, size, description)?;
    Ok(restored.into_iter().map(handles::insert).collect())
}
