//! The storages, arrays and sizes that JavaScript objects stand for.

use super::{Thrown, frame, reserve};
use crate::array::Array;
use crate::cpu::Bytes;
use crate::direct::SMALL_BYTES;
use crate::dtype::DType;
use crate::error::Result;
use crate::io::npy;
use crate::layout::Dim;
use crate::runtime::{Device, Loan};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;

pub enum Held {
    Storage(Loan),
    /// One whose views the wrapper cannot make, such as a lazy one.
    Opaque(Array),
}

#[derive(Default)]
struct Table {
    slots: Vec<Option<Held>>,
    free: Vec<u32>,
    /// Sizes are few and small, so they are never freed.
    sizes: Vec<Dim>,
}

thread_local! {
    static TABLE: RefCell<Table> = RefCell::default();
}

/// The bits of what `stateOf` gives.
#[wasm_bindgen]
pub enum State {
    /// Only its handle refers to it, and its values can be copied out now.
    Movable = 1,
    /// It is movable and has no pin, and the device in use leaves light work to the CPU.
    Plain = 2,
    PinnedToCpu = 4,
    PinnedToGpu = 8,
}

pub fn insert(held: Held) -> u32 {
    TABLE.with_borrow_mut(|table| {
        let handle = table.free.pop().unwrap_or_else(|| {
            table.slots.push(None);
            table.slots.len() as u32 - 1
        });
        if let Held::Storage(loan) = &held {
            loan.set_handle(Some(handle));
        }
        table.slots[handle as usize] = Some(held);
        handle
    })
}

#[inline(always)]
pub fn with<T>(handle: u32, action: impl FnOnce(&Held) -> T) -> T {
    TABLE.with_borrow(|table| {
        action(table.slots[handle as usize].as_ref().expect("the wrapper uses no freed handle"))
    })
}

#[inline(always)]
pub fn with_loan<T>(handle: u32, action: impl FnOnce(&Loan) -> Option<T>) -> Option<T> {
    with(handle, |held| if let Held::Storage(loan) = held { action(loan) } else { None })
}

/// Frees a handle, whose number the next one may get.
#[wasm_bindgen]
pub fn release(handle: u32) {
    let held = TABLE.with_borrow_mut(|table| {
        let held = table.slots.get_mut(handle as usize)?.take()?;
        table.free.push(handle);
        Some(held)
    });
    if let Some(Held::Storage(loan)) = held {
        loan.set_handle(None);
    }
}

#[wasm_bindgen(js_name = stateOf)]
pub fn state_of(handle: u32) -> u32 {
    let state = with_loan(handle, |loan| {
        // A running call may be in the middle of changing what it shares.
        (!loan.is_shared() && loan.is_readable_now()).then_some(())?;
        Some(match loan.pin() {
            Some(Device::Cpu) => State::PinnedToCpu as u32,
            Some(Device::WebGpu) => State::PinnedToGpu as u32,
            None if loan.is_plain() => State::Plain as u32,
            None => 0,
        })
    });
    state.map_or(0, |state| state | State::Movable as u32)
}

/// Where the host copy of some storage lies in the module's memory. There must be one.
#[wasm_bindgen(js_name = addressOf)]
pub fn address_of(handle: u32) -> usize {
    with_loan(handle, Loan::memory).expect("the storage is on the host").expose_provenance()
}

/// The handle of new storage, with the pin that `state` gives. Its bytes are those at a position in
/// the nursery or, if that is negative, are for the wrapper to write.
#[wasm_bindgen]
pub fn adopt(size: usize, state: u32, position: i32) -> Result<u32, Thrown> {
    reserve::keep_whole();
    let mut bytes = loop {
        match Bytes::new(size, 1) {
            // A small array can be read even when memory is full.
            Err(_) if size <= SMALL_BYTES && reserve::spend(size) => {}
            outcome => break outcome?,
        }
    };
    if let Ok(position) = usize::try_from(position) {
        frame::with(|frame| bytes[..size].copy_from_slice(&frame.nursery[position..][..size]));
    }
    let pins = [(State::PinnedToCpu, Device::Cpu), (State::PinnedToGpu, Device::WebGpu)];
    let pin = pins.into_iter().find_map(|(bit, pin)| (state & bit as u32 != 0).then_some(pin));
    Ok(insert(Held::Storage(Loan::new(bytes, size, pin))))
}

/// The start of a `.npy` file, for an array that `adopt` has no room for.
#[wasm_bindgen(js_name = npyStart)]
pub fn npy_start(shape: &[usize], dtype: usize) -> Result<Vec<u8>, Thrown> {
    Ok(npy::start(shape, DType::ALL[dtype])?)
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
