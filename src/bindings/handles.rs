//! The arrays and sizes that JavaScript objects stand for.

use crate::array::Array;
use crate::error;
use crate::error::Result;
use crate::layout::Dim;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;

#[derive(Default)]
struct Table {
    slots: Vec<Option<Array>>,
    free: Vec<usize>,
    /// Sizes are few and small, so they are never freed.
    sizes: Vec<Dim>,
}

thread_local! {
    static TABLE: RefCell<Table> = RefCell::default();
}

pub fn insert(array: Array) -> usize {
    TABLE.with_borrow_mut(|table| {
        let handle = table.free.pop().unwrap_or_else(|| {
            table.slots.push(None);
            table.slots.len() - 1
        });
        table.slots[handle] = Some(array);
        handle
    })
}

pub fn get(handle: usize) -> Result<Array> {
    let array = TABLE.with_borrow(|table| table.slots.get(handle)?.clone());
    array.ok_or_else(|| error!(Value, "the array has been disposed"))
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
