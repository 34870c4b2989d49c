//! The frame, through which arrays cross the border as a few numbers.

use super::handles::{self, Held};
use crate::array::Array;
use crate::direct::{self, Frame, Slot, place};
use crate::graph::{Backing, Spec};
use crate::layout::Layout;
use crate::runtime::{Loan, View};
use crate::value::Value;
use std::cell::UnsafeCell;
use std::mem::offset_of;
use wasm_bindgen::prelude::*;

/// Declares an enum for the wrapper. wasm-bindgen takes only literals, so each is checked.
macro_rules! shared {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $literal:literal is $value:expr,)* }) => {
        $(#[$doc])*
        #[wasm_bindgen]
        pub enum $name {
            $($variant = $literal,)*
        }
        $(const _: () = assert!($literal == $value);)*
    };
}

shared! {
    /// Positions in a slot, and then in the frame, in words of four bytes.
    Word {
        Place = 0 is offset_of!(Slot, place) / 4,
        At = 1 is offset_of!(Slot, at) / 4,
        Size = 2 is offset_of!(Slot, size) / 4,
        Dtype = 3 is offset_of!(Slot, dtype) / 4,
        Offset = 4 is offset_of!(Slot, offset) / 4,
        IsWritable = 5 is offset_of!(Slot, is_writable) / 4,
        Rank = 6 is offset_of!(Slot, rank) / 4,
        Number = 8 is offset_of!(Slot, number) / 4,
        Axes = 10 is offset_of!(Slot, axes) / 4,
        NextSlot = 138 is size_of::<Slot>() / 4,
        Operands = 92160 is offset_of!(Frame, operands) / 4,
        Target = 94920 is (offset_of!(Frame, operands) + direct::TARGET * size_of::<Slot>()) / 4,
        Single = 95058 is offset_of!(Frame, single) / 4,
        Work = 95196 is offset_of!(Frame, work) / 4,
        Vacancies = 95198 is offset_of!(Frame, vacancies) / 4,
        Tokens = 95206 is offset_of!(Frame, tokens) / 4,
        End = 95244 is size_of::<Frame>() / 4,
    }
}

shared! {
    /// What a slot describes.
    Place {
        Number = 0 is place::NUMBER,
        Nursery = 1 is place::NURSERY,
        Module = 2 is place::MODULE,
        New = 3 is place::NEW,
        Opaque = 4 is place::OPAQUE,
    }
}

shared! {
    /// In bytes.
    Nursery {
        LargestArray = 4096 is direct::SMALL_BYTES,
        Size = 368640 is direct::NURSERY_BYTES,
    }
}

shared! {
    /// What one expression may have.
    Most {
        Operands = 20 is direct::MOST_OPERANDS,
        Operations = 16 is direct::MOST_OPERATIONS,
    }
}

struct Shared(UnsafeCell<Frame>);

// SAFETY: without atomics, wasm has one thread.
#[cfg(not(target_feature = "atomics"))]
unsafe impl Sync for Shared {}

// SAFETY: a frame holds only numbers.
static FRAME: Shared = Shared(UnsafeCell::new(unsafe { std::mem::zeroed() }));

/// Lends the frame to an action that must not call the wrapper.
#[inline(always)]
pub fn with<T>(action: impl FnOnce(&mut Frame) -> T) -> T {
    // SAFETY: the wrapper does not run meanwhile, and no action calls this again.
    action(unsafe { &mut *FRAME.0.get() })
}

#[wasm_bindgen(js_name = frameAddress)]
pub fn frame_address() -> usize {
    FRAME.0.get().expose_provenance()
}

#[wasm_bindgen(js_name = moduleMemory, unchecked_return_type = "WebAssembly.Memory")]
pub fn module_memory() -> JsValue {
    wasm_bindgen::memory()
}

/// The array that the wrapper has described, which has a handle.
pub fn read_array() -> Array {
    with(|frame| array_in(&frame.single))
}

/// The first arguments of a general call, where they are numbers and arrays that have handles.
pub fn read_arguments(count: usize, values: &mut Vec<Value>) {
    with(|frame| {
        for slot in &frame.operands[..count] {
            values.push(match slot.is_number() {
                true => Value::Number(slot.number),
                false => Value::Array(array_in(slot)),
            });
        }
    });
}

fn array_in(slot: &Slot) -> Array {
    handles::with(slot.at, |held| match held {
        Held::Opaque(array) => array.clone(),
        Held::Storage(loan) => {
            let (rank, offset) = (slot.rank as usize, slot.offset as usize);
            let (mut shape, mut strides) = (Vec::with_capacity(rank), Vec::with_capacity(rank));
            for &[length, stride] in slot.axes() {
                shape.push(length as usize);
                strides.push(stride as isize);
            }
            let view = loan.view(Layout { shape, strides, offset }, slot.dtype());
            Array::new(Spec::of(&view), Backing::Stored(view), slot.is_writable != 0)
        }
    })
}

/// Describes a stored array. A small one that nothing else refers to goes to the nursery.
pub fn write_stored(array: &Array, view: &View) {
    let size = view.storage_identity().1;
    with(|frame| {
        let vacancy = frame.vacancy(size).filter(|&position| {
            !array.has_clones()
                && view.move_storage(&mut frame.nursery[position..][..size]).is_some()
        });
        (frame.single.place, frame.single.at) = match (vacancy, view.handle()) {
            (Some(position), _) => (place::NURSERY, position as u32),
            (None, Some(handle)) => (place::MODULE, handle),
            (None, None) => (place::NEW, handles::insert(Held::Storage(Loan::of(view)))),
        };
    });
    write_layout(array, view);
}

/// Describes all of a stored array but its place.
pub fn write_layout(array: &Array, view: &View) {
    let size = view.storage_identity().1;
    with(|frame| {
        let (slot, layout) = (&mut frame.single, &*view.layout);
        (slot.size, slot.dtype, slot.offset) =
            (size as u32, view.dtype as u32, layout.offset as u32);
        (slot.is_writable, slot.rank) = (array.is_writable().into(), layout.shape.len() as u32);
        for axis in 0..layout.shape.len() {
            slot.axes[axis] = [layout.shape[axis] as i32, layout.strides[axis] as i32];
        }
    });
}

/// Gives the wrapper a handle of the array itself. No two handles share one, so that a target names
/// one object.
pub fn write_opaque(array: Array) {
    let handle = handles::insert(Held::Opaque(array.unshared()));
    with(|frame| (frame.single.place, frame.single.at) = (place::OPAQUE, handle));
}
