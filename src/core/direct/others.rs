//! The direct calls that are not elementwise.

use super::{Direct, NANOSECONDS_PER_BYTE, follow, place};
use crate::cpu::formula::ONE_TILE;
use crate::cpu::walk::{Cursor, Extents, copy, copy_element, packed};
use crate::cpu::{self, Matrices};
use crate::dtype::{DType, Kind, Scalar};
use crate::scalar::Op;
use std::mem::MaybeUninit;
use std::slice::from_raw_parts;

/// A larger product may be worth sending to the GPU.
const MOST_TERMS: u64 = 1 << 20;

impl Direct<'_> {
    pub(super) fn product(&mut self) -> Option<()> {
        let [left, right, ..] = &self.frame.operands;
        let (dtype, mut extents) = (left.dtype(), Extents::SCALAR);
        let is_plain = !left.is_number() && !right.is_number() && dtype == right.dtype();
        (is_plain && dtype.is_inexact() && dtype != DType::Float16).then_some(())?;
        let ([rows, depth], [terms, columns]) = match (left.axes(), right.axes()) {
            (&[depth], &[terms]) => ([[1, 0], depth], [terms, [1, 0]]),
            (&[depth], &[terms, columns]) => ([[1, 0], depth], [terms, columns]),
            (&[rows, depth], &[terms]) => ([rows, depth], [terms, [1, 0]]),
            (&[rows, depth], &[terms, columns]) => ([rows, depth], [terms, columns]),
            _ => return None,
        };
        let shape = [rows[0], depth[0], columns[0]].map(|length| length as usize);
        let work = shape.iter().fold(1u64, |work, &length| work.saturating_mul(length as u64));
        (depth[0] == terms[0] && (1..=MOST_TERMS).contains(&work)).then_some(())?;
        for (slot, length) in [(right, shape[2]), (left, shape[0])] {
            if slot.rank == 2 {
                extents.lengths[extents.rank] = length;
                extents.rank += 1;
            }
        }
        let matrices = [(left, rows, depth), (right, terms, columns)].map(|(slot, row, column)| {
            let (row, column) = (row[1] as isize, column[1] as isize);
            Matrices { start: slot.offset as isize, next: 0, row, column }
        });
        let mut room = self.room(shape[0] * shape[2], dtype)?;
        let (inputs, out) = ([self.memory(0)?, self.memory(1)?], self.memory_of(&mut room));
        // SAFETY: all three are valid, and the new array overlaps no other.
        let (inputs, out) = unsafe { (inputs.map(|memory| &*memory), &mut *out) };
        cpu::matrix_product(dtype, inputs, matrices, shape, out).ok()?;
        self.frame.work = work as f64 * dtype.width() as f64 * NANOSECONDS_PER_BYTE;
        self.deliver(room, &extents, dtype, None);
        Some(())
    }

    pub(super) fn item(&mut self) -> Option<()> {
        let slot = &self.frame.operands[0];
        let (dtype, start) = (slot.dtype(), slot.offset as usize * slot.dtype().width());
        let is_single = !slot.is_number() && slot.axes().iter().all(|axis| axis[0] == 1);
        (is_single && dtype.kind() != Kind::Complex).then_some(())?;
        // SAFETY: the memory is valid.
        let number = Scalar::read(dtype, &unsafe { &*self.memory(0)? }[start..]).real();
        // A larger integer is read as a bigint.
        (dtype.is_inexact() || number.abs() < (1u64 << 53) as f64).then_some(())?;
        (self.frame.single.place, self.frame.single.number) = (place::NUMBER, number);
        Some(())
    }

    /// A vector that has elements, and its length.
    fn vector(&mut self, at: usize) -> Option<(Cursor, usize)> {
        let (slot, mut cursor) = (&self.frame.operands[at], Cursor::BLANK);
        let (false, &[[length @ (1..), _]]) = (slot.is_number(), slot.axes()) else { return None };
        follow(slot, &mut cursor);
        self.locate(at, &mut cursor)?;
        Some((cursor, length as usize))
    }

    pub(super) fn take(&mut self) -> Option<()> {
        let ((source, length), (indices, count)) = (self.vector(0)?, self.vector(1)?);
        (count <= ONE_TILE && matches!(indices.dtype, DType::Int32 | DType::Int64)).then_some(())?;
        let (width, mut room) = (source.dtype.width(), self.room(count, source.dtype)?);
        let out = self.memory_of(&mut room).cast::<u8>();
        for at in 0..count {
            let index = indices.first.wrapping_offset(at as isize * indices.steps[0]);
            // SAFETY: both vectors have been located, the position is checked, and the room is new.
            unsafe {
                let index = match indices.dtype {
                    DType::Int32 => index.cast::<i32>().read_unaligned().into(),
                    _ => index.cast::<i64>().read_unaligned(),
                };
                let position = if index < 0 { index + length as i64 } else { index };
                (0..length as i64).contains(&position).then_some(())?;
                let element = source.first.offset(position as isize * source.steps[0]);
                copy_element(width, out.add(at * width), element);
            }
        }
        self.deliver(room, &Extents::vector(count), source.dtype, None);
        Some(())
    }

    pub(super) fn reduce(&mut self, op: Op) -> Option<()> {
        let (cursor, length) = self.vector(0)?;
        (length <= ONE_TILE && cursor.dtype.kind() == Kind::Float).then_some(())?;
        let (bytes, mut room) = (length * cursor.dtype.width(), self.room(1, cursor.dtype)?);
        let mut row = MaybeUninit::<[u64; ONE_TILE]>::uninit();
        let (row, extents) = (row.as_mut_ptr().cast::<u8>(), Extents::vector(length));
        // SAFETY: the vector has been located and fits the row, which is written before it is read.
        // The room is new.
        unsafe {
            copy(
                cursor.dtype.width(),
                &extents,
                &packed(row, &extents, cursor.dtype),
                &cursor.strided(),
            );
            let result = &mut *self.memory_of(&mut room);
            cpu::reduce_row(op, cursor.dtype, from_raw_parts(row, bytes), result)?;
        }
        self.deliver(room, &Extents::SCALAR, cursor.dtype, None);
        Some(())
    }
}
