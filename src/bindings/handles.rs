//! The arrays and sizes that JavaScript objects stand for.

use crate::array::Array;
use crate::error;
use crate::error::Result;
use crate::layout::Dim;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;

#[derive(Default)]
struct Table {
    /// Each array, with the time of its last use.
    slots: Vec<Option<(Array, u64)>>,
    /// Counts the uses of all arrays.
    time: u64,
    free: Vec<usize>,
    /// Sizes are few and small, so they are never freed.
    sizes: Vec<Dim>,
}

thread_local! {
    static TABLE: RefCell<Table> = RefCell::default();
}

/// No two handles share an array, so a target names one object and a clone means a running call.
pub fn insert(array: Array) -> usize {
    let array = array.unshared();
    TABLE.with_borrow_mut(|table| {
        let handle = table.free.pop().unwrap_or_else(|| {
            table.slots.push(None);
            table.slots.len() - 1
        });
        table.time += 1;
        table.slots[handle] = Some((array, table.time));
        handle
    })
}

pub fn get(handle: usize) -> Result<Array> {
    let array = TABLE.with_borrow_mut(|table| {
        let (array, last_use) = table.slots.get_mut(handle)?.as_mut()?;
        table.time += 1;
        *last_use = table.time;
        Some(array.clone())
    });
    array.ok_or_else(|| error!(Value, "the array has been disposed: by dispose(), by a scope, or by the end of a trace that did not return it"))
}

/// Frees a handle, whose number the next array may get.
#[wasm_bindgen]
pub fn release(handle: usize) {
    TABLE.with_borrow_mut(|table| {
        if table.slots.get_mut(handle).and_then(Option::take).is_some() {
            table.free.push(handle);
        }
    });
}

/// Lends some arrays, without counting that as a use.
pub fn with<T>(handles: &[usize], action: &mut dyn FnMut(&[&Array]) -> T) -> T {
    TABLE.with_borrow(|table| {
        let entries = handles.iter().filter_map(|&handle| table.slots[handle].as_ref());
        action(&entries.map(|entry| &entry.0).collect::<Vec<_>>())
    })
}

/// The handles of the arrays that were not among the last few to be made or used.
pub fn idle() -> Vec<usize> {
    const RECENT_USES: u64 = 8;
    TABLE.with_borrow(|Table { slots, time, .. }| {
        let is_idle = |&handle: &usize| {
            slots[handle].as_ref().is_some_and(|entry| entry.1 + RECENT_USES < *time)
        };
        (0..slots.len()).filter(is_idle).collect()
    })
}

pub fn live() -> usize {
    TABLE.with_borrow(|table| table.slots.len() - table.free.len())
}

pub fn number_of(size: Dim) -> usize {
    TABLE.with_borrow_mut(|Table { sizes, .. }| {
        sizes.iter().position(|&known| known == size).unwrap_or_else(|| {
            sizes.push(size);
            sizes.len() - 1
        })
    })
}

pub fn size(number: usize) -> Option<Dim> {
    TABLE.with_borrow(|table| table.sizes.get(number).copied())
}
