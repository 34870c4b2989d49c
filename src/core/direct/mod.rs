//! The calls that plain programs make by the million, run straight from the wrapper's description of
//! their operands. They build no array, lambda or step.
//!
//! A direct call takes values that are on the host. It declines whatever is unusual, errors
//! included, before it writes anything, and the wrapper then makes the general call.

mod elementwise;
mod frame;
mod others;
mod typing;

pub use frame::{
    Frame, MOST_OPERANDS, MOST_OPERATIONS, NURSERY_BYTES, OPERAND, SMALL_BYTES, Slot, TARGET, place,
};

use crate::cpu::walk::{Cursor, Extents};
use crate::cpu::{Bytes, headroom};
use crate::dtype::DType;
use crate::scalar::{Interval, Op};
use std::ptr::slice_from_raw_parts_mut;

/// The time of one addition or copy, for each byte of its result.
const NANOSECONDS_PER_BYTE: f64 = 0.05;

#[derive(Clone, Copy)]
pub enum Call {
    Ufunc(Op),
    /// A contiguous copy or, with a target, an assignment.
    Copy,
    /// The ufuncs in the frame's tokens, whose number is the call's `count`, in one pass through memory.
    Expression,
    /// Of two vectors or matrices.
    Product,
    /// Leaves the only element in the result's `number`.
    Item,
    /// A few elements of a vector.
    Take,
    /// Of all of a few elements.
    Reduce(Op),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    /// An array that the call describes.
    New,
    Target,
    /// A ufunc only describes the array that it would make. Its operands need have no values yet.
    Nowhere,
}

/// The storages that have handles. Each method declines one that is not plainly on the host.
///
/// # Safety
/// The memory that it gives must stay valid during the call, unless `writable` is asked for it
/// afterwards. What `writable` gives must belong to that handle alone.
pub unsafe trait Storages {
    fn readable(&self, handle: u32) -> Option<*const [u8]>;
    fn writable(&self, handle: u32) -> Option<*mut [u8]>;
    /// Bounds on the integers that cost nothing to find.
    fn bounds(&self, handle: u32, dtype: DType) -> Option<Interval>;
    /// Gives the handle of new storage.
    fn insert(&self, bytes: Bytes, size: usize, bounds: Option<(DType, Interval)>) -> u32;
}

/// Runs a call on the frame's first `count` operands.
pub fn run(
    call: Call,
    count: usize,
    destination: Destination,
    frame: &mut Frame,
    storages: &dyn Storages,
) -> Option<()> {
    headroom::check().ok()?;
    // A call that finds no room declines, and the general call then makes some.
    let reclaim = headroom::RECLAIM.replace(|| ());
    let mut direct = Direct { frame, storages, destination };
    let outcome = match (call, count, destination) {
        (Call::Ufunc(op), ..) if count == op.arity() => direct.ufunc(op),
        (_, _, Destination::Nowhere) => None,
        (Call::Copy, 1, _) => direct.copy(),
        (Call::Expression, ..) => direct.expression(count),
        (Call::Product, 2, Destination::New) => direct.product(),
        (Call::Item, 1, Destination::New) => direct.item(),
        (Call::Take, 2, Destination::New) => direct.take(),
        (Call::Reduce(op), 1, Destination::New) => direct.reduce(op),
        _ => None,
    };
    headroom::RECLAIM.set(reclaim);
    outcome
}

struct Direct<'a> {
    frame: &'a mut Frame,
    storages: &'a dyn Storages,
    destination: Destination,
}

/// Memory for a new array.
struct Room {
    /// `None` in the nursery.
    bytes: Option<Bytes>,
    position: usize,
    size: usize,
}

impl Direct<'_> {
    /// All the storage of an operand, which only for the target may be written.
    #[inline]
    fn memory(&mut self, at: usize) -> Option<*mut [u8]> {
        let slot = &self.frame.operands[at];
        match slot.place {
            place::NURSERY => Some(self.in_nursery(slot.at as usize, slot.size as usize)),
            place::MODULE if at == TARGET => self.storages.writable(slot.at),
            place::MODULE => self.storages.readable(slot.at).map(<*const [u8]>::cast_mut),
            _ => None,
        }
    }

    fn in_nursery(&mut self, position: usize, size: usize) -> *mut [u8] {
        assert!(position <= NURSERY_BYTES && size <= NURSERY_BYTES - position);
        let start = (&raw mut self.frame.nursery).cast::<u8>();
        slice_from_raw_parts_mut(start.wrapping_add(position), size)
    }

    /// Points a cursor at an array that has elements, once all of them are known to lie in its memory.
    #[inline]
    fn locate(&mut self, at: usize, cursor: &mut Cursor) -> Option<()> {
        let (memory, slot) = (self.memory(at)?, &self.frame.operands[at]);
        // Each term is below 2^62, and so is their sum, as the lengths multiply to a size.
        let (mut low, mut high) = (i64::from(slot.offset), i64::from(slot.offset));
        for &[length, stride] in slot.axes() {
            let span = i64::from(length - 1) * i64::from(stride);
            (low, high) = (low + span.min(0), high + span.max(0));
        }
        let width = cursor.dtype.width();
        let length = (memory.len() >> width.trailing_zeros()) as i64;
        assert!(low >= 0 && high < length, "a view reaches outside its memory");
        cursor.first = memory.cast::<u8>().wrapping_add(slot.offset as usize * width);
        Some(())
    }

    #[inline]
    fn room(&self, count: usize, dtype: DType) -> Option<Room> {
        let size = count.checked_mul(dtype.width())?;
        Some(match self.frame.vacancy(size) {
            Some(position) => Room { bytes: None, position, size },
            None => Room { bytes: Some(Bytes::new(size, 1).ok()?), position: 0, size },
        })
    }

    fn memory_of(&mut self, room: &mut Room) -> *mut [u8] {
        match &mut room.bytes {
            Some(bytes) => &raw mut bytes[..room.size],
            None => self.in_nursery(room.position, room.size),
        }
    }

    /// Describes a new array in C order, which is in `room`.
    #[inline]
    fn deliver(&mut self, room: Room, extents: &Extents, dtype: DType, bounds: Option<Interval>) {
        let Room { bytes, position, size } = room;
        (self.frame.single.place, self.frame.single.at) = match bytes {
            Some(bytes) => {
                (place::NEW, self.storages.insert(bytes, size, bounds.map(|it| (dtype, it))))
            }
            None => (place::NURSERY, position as u32),
        };
        self.describe(size, extents, dtype);
    }

    #[inline]
    fn describe(&mut self, size: usize, extents: &Extents, dtype: DType) {
        let slot = &mut self.frame.single;
        (slot.size, slot.dtype, slot.rank) = (size as u32, dtype as u32, extents.rank as u32);
        (slot.offset, slot.is_writable) = (0, 1);
        let mut stride = 1;
        for (axis, &length) in slot.axes[..extents.rank].iter_mut().rev().zip(&extents.lengths) {
            *axis = [length as i32, stride];
            stride *= length as i32;
        }
    }
}

/// Gives a cursor the dtype and the steps of an array.
#[inline]
fn follow(slot: &Slot, cursor: &mut Cursor) {
    cursor.dtype = slot.dtype();
    for (step, &[length, stride]) in cursor.steps.iter_mut().zip(slot.axes().iter().rev()) {
        *step = if length == 1 { 0 } else { stride as isize * cursor.dtype.width() as isize };
    }
}
