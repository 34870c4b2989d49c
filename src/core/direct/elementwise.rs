//! Ufuncs, copies and expressions, which one walk over their operands computes.

use super::typing::{self, DirectOperand, Guard};
use super::{Destination, Direct, NANOSECONDS_PER_BYTE, Room, Slot, follow, place};
use super::{MOST_OPERANDS, MOST_OPERATIONS, OPERAND, TARGET};
use crate::cpu::Bytes;
use crate::cpu::formula::{Formula, ONE_TILE};
use crate::cpu::sharing::{FEWEST_DIRECT, offer_formula};
use crate::cpu::walk::{self, Cursor, Extents, MOST_AXES};
use crate::dtype::{DType, Scalar};
use crate::scalar::{Interval, Loop, Op, Signature};
use crate::typed::cast_slice_mut;
use std::ptr::{null_mut, slice_from_raw_parts_mut};
use std::rc::Rc;

/// What a walk has made.
struct Walked {
    /// `None` if the results went elsewhere.
    room: Option<Room>,
    extents: Extents,
    /// Bounds on the input that was to be measured.
    bounds: Option<Interval>,
}

impl Direct<'_> {
    pub(super) fn ufunc(&mut self, op: Op) -> Option<()> {
        let count = op.arity();
        let operands =
            [0, 1, 2].map(|at| DirectOperand::of(&self.frame.operands[at.min(count - 1)]));
        let (signature, guard) = typing::resolve(op, &operands[..count])?;
        let output = signature.output;
        // A call that may yet fail must not write, and cannot be put off.
        (guard.is_none() || self.destination == Destination::New).then_some(())?;
        (!self.has_target() || output == self.target_dtype()).then_some(())?;
        if let Some(room) = self.single(signature, count, guard) {
            self.deliver(room, &Extents::SCALAR, output, None);
            return Some(());
        }
        let mut bounds = self.result_bounds(signature, count);
        let guard = guard.filter(|_| bounds.is_none());
        let tokens = &[OPERAND, OPERAND, OPERAND, op as i32][3 - count..];
        let (formula, mut cursors) = (self.formula(tokens, &mut [0; 5], true)?, [Cursor::BLANK; 4]);
        let measured = guard.map(|guard| guard.array);
        let walked = self.walk(&formula, &mut cursors[..=count], measured)?;
        if let Some(guard) = guard {
            bounds = Some(guard.bounds(signature, walked.bounds?)?);
        }
        self.finish(walked, output, bounds)
    }

    pub(super) fn copy(&mut self) -> Option<()> {
        let source = &self.frame.operands[0];
        (self.has_target() || !source.is_number()).then_some(())?;
        let to = if self.has_target() { self.target_dtype() } else { source.dtype() };
        let from = if source.is_number() { to } else { source.dtype() };
        (from == to || typing::assigns(from, to)).then_some(())?;
        if from == to && self.has_target() && self.assign_single(to).is_some() {
            return Some(());
        }
        let bounds = if to.is_integer() && !self.has_target() { self.bounds(0) } else { None };
        let formula = self.formula(&[OPERAND], &mut [0; 2], false)?;
        let walked = self.walk(&formula, &mut [Cursor::BLANK; 2], None)?;
        self.finish(walked, to, bounds)
    }

    #[inline(never)]
    pub(super) fn expression(&mut self, length: usize) -> Option<()> {
        let key = &mut [0; 1 + MOST_OPERANDS + MOST_OPERATIONS];
        let formula = self.formula(&self.frame.tokens[..length], key, false)?;
        let (count, &output) = (formula.dtypes.len(), formula.dtypes.last()?);
        let walked = self.walk(&formula, &mut vec![Cursor::BLANK; count], None)?;
        self.finish(walked, output, None)
    }

    /// The formula of some tokens on the frame's operands, given room for one word more. Unless the caller
    /// `guards` whole numbers, it declines those that need it.
    #[inline(never)]
    fn formula(&self, tokens: &[i32], key: &mut [u32], guards: bool) -> Option<Rc<Formula>> {
        let slots = &self.frame.operands[..TARGET];
        let target = self.has_target().then(|| self.target_dtype());
        // The key has all that decides the types. No kernel's key starts with so large a word.
        key[0] = !(target.map_or(0, |dtype| 1 + dtype as u32) << 1 | u32::from(guards));
        let mut next = slots.iter();
        for (at, (&token, word)) in tokens.iter().zip(&mut key[1..]).enumerate() {
            *word = if token == OPERAND {
                typing::key_of(next.next()?, tokens.get(at + 1))
            } else {
                !(token as u32)
            };
        }
        Formula::of(&key[..=tokens.len()], &mut || typing::lambda(tokens, slots, target, guards))
    }

    /// The bytes of a number or of a 0-d array in a dtype that needs no cast.
    #[inline(always)]
    fn element(&mut self, at: usize, dtype: DType) -> Option<*mut [u8]> {
        let slot = &mut self.frame.operands[at];
        let (memory, start) = if slot.is_number() {
            (hold_number(slot, dtype)?, 0)
        } else {
            (slot.rank == 0 && slot.dtype == dtype as u32).then_some(())?;
            let start = slot.offset as usize * dtype.width();
            (self.memory(at)?, start)
        };
        assert!(start < memory.len() && dtype.width() <= memory.len() - start);
        Some(slice_from_raw_parts_mut(memory.cast::<u8>().wrapping_add(start), dtype.width()))
    }

    /// A new 0-d array. Loops over elements make little else, and there is nothing to walk.
    #[inline(always)]
    fn single(&mut self, signature: Signature, count: usize, guard: Option<Guard>) -> Option<Room> {
        (self.destination == Destination::New).then_some(())?;
        let mut values: [&[u8]; 3] = [&[]; 3];
        for (at, value) in values.iter_mut().enumerate().take(count) {
            // SAFETY: the element is valid, and nothing writes to it.
            *value = unsafe { &*self.element(at, signature.inputs[at])? };
        }
        if let Some(guard) = guard {
            let value = Scalar::read(signature.inputs[guard.array], values[guard.array]);
            guard.bounds(signature, Interval::point(value.integer()?))?;
        }
        let mut room = self.room(1, signature.output)?;
        // SAFETY: the room is new.
        Loop::new(signature).run(unsafe { &mut *self.memory_of(&mut room) }, &values);
        Some(room)
    }

    #[inline(always)]
    fn assign_single(&mut self, dtype: DType) -> Option<()> {
        (self.frame.operands[0].is_number() || self.frame.operands[0].rank == 0).then_some(())?;
        let (to, from) = (self.element(TARGET, dtype)?, self.element(0, dtype)?);
        // SAFETY: both are valid elements, which may be the same.
        unsafe { walk::copy_element(dtype.width(), to.cast(), from.cast()) };
        Some(())
    }

    /// Runs a formula on the first operands. There is a blank cursor for each, and one for the output.
    #[inline(never)]
    fn walk(
        &mut self,
        formula: &Formula,
        cursors: &mut [Cursor],
        measured: Option<usize>,
    ) -> Option<Walked> {
        let count = cursors.len() - 1;
        let extents = self.extents(count)?;
        let lengths = &extents.lengths[..extents.rank];
        let size = lengths.iter().try_fold(1usize, |size, &length| size.checked_mul(length))?;
        (size > 0).then_some(())?;
        for (at, (cursor, &dtype)) in cursors.iter_mut().zip(&formula.dtypes).enumerate() {
            let slot = &mut self.frame.operands[if at == count { TARGET } else { at }];
            cursor.dtype = dtype;
            if at == count && self.destination != Destination::Target {
                cursor.steps = walk::packed(null_mut(), &extents, dtype).1;
            } else if slot.is_number() {
                cursor.first = hold_number(slot, dtype)?.cast();
            } else {
                follow(slot, cursor);
            }
        }
        let output = cursors[count].dtype;
        let merged = if extents.rank > 1 { extents.merged(cursors) } else { extents };
        // The kernel of a copy is quicker to transpose.
        let is_copy = formula.is_copy();
        (!is_copy || merged.rank < 2 || merged.crossing(cursors).is_none()).then_some(())?;
        self.frame.work = size as f64 * output.width() as f64 * formula.cost * NANOSECONDS_PER_BYTE;

        // The output comes first, as writing may move its memory.
        let mut room = None;
        match self.destination {
            Destination::New => {
                cursors[count].first = self.memory_of(room.insert(self.room(size, output)?)).cast();
            }
            Destination::Target => self.locate(TARGET, &mut cursors[count])?,
            Destination::Nowhere => {
                let is_usable = |slot: &Slot| {
                    slot.place != place::MODULE || self.storages.readable(slot.at).is_some()
                };
                self.frame.operands[..count].iter().all(is_usable).then_some(())?;
                self.describe(Bytes::size_of(size, output.width()).ok()?, &extents, output);
                return Some(Walked { room, extents, bounds: None });
            }
        }
        for (at, cursor) in cursors[..count].iter_mut().enumerate() {
            if !self.frame.operands[at].is_number() {
                self.locate(at, cursor)?;
            }
        }
        let is_shifted = self.has_target() && mark_aliases(cursors, &merged);
        (!is_shifted || size <= ONE_TILE && merged.rank <= 2).then_some(())?;
        // SAFETY: `locate` has checked each array against its memory, new room holds `size` elements,
        // the formula was made for these dtypes, and larger overlaps have been declined.
        let bounds = unsafe {
            match cursors {
                [from, to] if is_copy && !from.is_aliased => {
                    walk::copy(output.width(), &merged, &to.strided(), &from.strided());
                    None
                }
                _ if size >= FEWEST_DIRECT
                    && measured.is_none()
                    && let Some(done) = offer_formula(formula, &merged, cursors) =>
                {
                    done.ok().map(|()| None)?
                }
                _ => formula.run(&merged, cursors, is_shifted, measured).ok()?,
            }
        };
        Some(Walked { room, extents, bounds })
    }

    #[inline]
    fn finish(&mut self, walked: Walked, dtype: DType, bounds: Option<Interval>) -> Option<()> {
        if let Some(room) = walked.room {
            self.deliver(room, &walked.extents, dtype, bounds);
        }
        Some(())
    }

    fn has_target(&self) -> bool {
        self.destination == Destination::Target
    }

    fn target_dtype(&self) -> DType {
        self.frame.operands[TARGET].dtype()
    }

    /// The shape to which the operands broadcast, which must be the target's if there is one.
    #[inline]
    fn extents(&self, count: usize) -> Option<Extents> {
        let mut extents = Extents::SCALAR;
        let mut widen = |slot: &Slot, may_grow: bool| {
            let axes = slot.axes();
            (axes.len() <= if may_grow { MOST_AXES } else { extents.rank }).then_some(())?;
            extents.rank = extents.rank.max(axes.len());
            for (length, axis) in extents.lengths.iter_mut().zip(axes.iter().rev()) {
                if axis[0] != 1 && axis[0] as usize != *length {
                    (may_grow && *length == 1).then_some(())?;
                    *length = axis[0] as usize;
                }
            }
            Some(())
        };
        if self.has_target() {
            widen(&self.frame.operands[TARGET], true)?;
        }
        for slot in self.frame.operands[..count].iter().filter(|slot| !slot.is_number()) {
            widen(slot, !self.has_target())?;
        }
        Some(extents)
    }

    fn bounds(&self, at: usize) -> Option<Interval> {
        let slot = &self.frame.operands[at];
        match slot.place {
            place::NUMBER => slot.scalar().integer().map(Interval::point),
            place::MODULE => self.storages.bounds(slot.at, slot.dtype()),
            _ => None,
        }
    }

    /// Bounds on integer results, if those of the operands show that none wraps.
    fn result_bounds(&self, signature: Signature, count: usize) -> Option<Interval> {
        (signature.output.is_integer() && count <= 2).then_some(())?;
        signature.bounds(self.bounds(0)?, self.bounds(count - 1)?)
    }
}

/// Makes a number an element of a dtype. It lies in place of the slot's axes.
#[inline]
fn hold_number(slot: &mut Slot, dtype: DType) -> Option<*mut [u8]> {
    let element = slot.scalar().to_element(dtype).ok()?;
    let bytes = cast_slice_mut(&mut slot.axes).first_chunk_mut()?;
    *bytes = *element.padded();
    Some(bytes)
}

/// Marks the inputs that overlap the output, and says whether one could be read after it is written.
fn mark_aliases(cursors: &mut [Cursor], extents: &Extents) -> bool {
    let Some((output, inputs)) = cursors.split_last_mut() else { return false };
    let (written, rank, mut is_shifted) = (output.reach(extents), extents.rank, false);
    for input in inputs {
        let read = input.reach(extents);
        input.is_aliased = read.start < written.end && written.start < read.end;
        let coincides = input.first == output.first
            && input.dtype == output.dtype
            && input.steps[..rank].iter().eq(&output.steps[..rank]);
        is_shifted |= input.is_aliased && !coincides;
    }
    is_shifted
}
