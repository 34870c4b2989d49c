//! The `Map` kernel, as a formula with a cursor for each leaf of its lambda.

use super::copy::copy_view;
use super::formula::Formula;
use super::walk::{Cursor, Extents, MOST_AXES};
use super::{Input, Output, bounds, regions};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Expr, ExprId, Lambda};
use crate::layout::{Layout, Space, Walk};
use crate::scalar::Op;
use std::ptr;

pub fn map(lambda: &Lambda, inputs: &[Input], output: &mut Output) -> Result<()> {
    match lambda.nodes() {
        _ if lambda.is_general => {
            for part in regions::of(lambda, inputs, output.layout).iter() {
                let own = &mut Output { memory: output.memory, layout: &part.layout, ..*output };
                map(&part.lambda, &part.inputs(inputs), own)?;
            }
        }
        [(Expr::Load { input, .. }, _)] => copy_view(&inputs[*input], output.memory, output.layout),
        [(Expr::Constant(element), dtype)] => {
            let layout = &Layout::contiguous(Vec::new());
            let constant = Input { memory: element.bytes(), layout, dtype: *dtype };
            copy_view(&constant, output.memory, output.layout);
        }
        _ => return map_box(lambda, inputs, &[], output),
    }
    Ok(())
}

/// A formula's lambda as it is being made, and what its cursors go through.
#[derive(Default)]
struct Binding<'a> {
    lambda: Lambda,
    dtypes: Vec<DType>,
    leaves: Vec<Leaf<'a>>,
}

/// Some memory, a walk, and whether the cursor only counts along that. The memory is then a gather's table.
type Leaf<'a> = (*const [u8], &'a Walk, bool);

impl<'a> Binding<'a> {
    #[inline(never)]
    fn load(&mut self, leaf: Leaf<'a>, dtype: DType, at: Vec<ExprId>) -> ExprId {
        self.dtypes.push(dtype);
        self.leaves.push(leaf);
        self.lambda.push(Expr::Load { input: self.leaves.len() - 1, at }, dtype)
    }
}

/// Fills the output with the values of a lambda that is not general, from the position `start` on.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn map_box(
    lambda: &Lambda,
    inputs: &[Input],
    start: &[usize],
    output: &mut Output,
) -> Result<()> {
    let (shape, target) = (&output.layout.shape, (&raw mut *output.memory).cast_const());
    let mut walks = lambda.walks(shape, inputs, Walk::over(output.layout, 0, shape.len()));
    walks[..=lambda.result()].iter_mut().for_each(|walk| walk.offset = walk.address(start));
    let (space, still) = (Space::merged(shape, walks), Walk::default());
    let written = &space.walks[lambda.result() + 1];

    let (mut own, mut ids) = (Binding::default(), Vec::new());
    for (&(ref node, dtype), walk) in lambda.nodes().iter().zip(&space.walks) {
        let mut position = None;
        let leaf: Leaf = match node {
            Expr::Constant(element) => (element.bytes(), walk, false),
            Expr::Target => (target, written, false),
            Expr::Coordinate(_) | Expr::Size(_) => (&[], walk, true),
            Expr::Load { input, at } => {
                for (&index, stride) in at.iter().zip(&inputs[*input].layout.strides) {
                    let mut term = ids[index];
                    if *stride != 1 {
                        // Its low bytes come first, and a valid stride fits an int32.
                        let leaf: Leaf = (bytemuck::bytes_of(stride), &still, false);
                        let stride = own.load(leaf, DType::Int32, Vec::new());
                        term = own.lambda.binary(Op::Multiply, term, stride);
                    }
                    position =
                        Some(position.map_or(term, |sum| own.lambda.binary(Op::Add, sum, term)));
                }
                (inputs[*input].memory, walk, position.is_some())
            }
            Expr::Cast(_) | Expr::Apply { .. } => {
                ids.push(own.lambda.push(node.renumbered(&ids), dtype));
                continue;
            }
        };
        ids.push(own.load(leaf, dtype, position.as_slice().to_vec()));
    }
    let mut key = Vec::with_capacity(3 * own.lambda.nodes().len());
    for (node, dtype) in own.lambda.nodes() {
        let kind = match node {
            Expr::Apply { signature, .. } => 2 + signature.op as u32,
            _ => matches!(node, Expr::Cast(_)).into(),
        };
        key.push(kind << 8 | (node.arguments().len() as u32) << 4 | *dtype as u32);
        node.arguments().iter().for_each(|&argument| key.push(argument as u32));
    }
    let mut made = Some((own.lambda, own.dtypes));
    let formula = Formula::of(&key, &mut || made.take()).expect("it has a lambda");
    own.leaves.push((target, written, false));

    // A cursor follows only the last few axes.
    let mut extents = Extents { rank: space.rank().min(MOST_AXES), ..Extents::SCALAR };
    let outer = &space.shape[..space.rank() - extents.rank];
    extents
        .lengths
        .iter_mut()
        .zip(space.shape.iter().rev())
        .for_each(|(own, &length)| *own = length);
    let (mut position, mut cursors) = (vec![0; outer.len()], Vec::with_capacity(own.leaves.len()));
    loop {
        cursors.clear();
        for (&leaf, &dtype) in own.leaves.iter().zip(&formula.dtypes) {
            let mut cursor = cursor_over(leaf, &position, &extents, dtype);
            cursor.is_aliased = ptr::eq(leaf.1, written) && cursors.len() + 1 < own.leaves.len();
            cursors.push(cursor);
        }
        // SAFETY: each cursor has been checked against its memory, which is borrowed here. Only the
        // output's is written, and an input that shares it is the target, which lies as it does.
        unsafe { formula.run(&extents, &mut cursors, false, None) }?;
        let has_moved = position.iter_mut().zip(outer).rev().any(|(at, length)| {
            *at = (*at + 1) % length;
            *at != 0
        });
        if !has_moved {
            return Ok(());
        }
    }
}

fn cursor_over(
    (memory, walk, is_counter): Leaf,
    position: &[usize],
    extents: &Extents,
    dtype: DType,
) -> Cursor {
    let (start, mut cursor) = (walk.address(position), Cursor::BLANK);
    let width = if is_counter { 1 } else { dtype.width() };
    let mut axes = extents.lengths.map(|length| (length, 0));
    for (axis, &stride) in walk.strides.iter().rev().take(MOST_AXES).enumerate() {
        (axes[axis].1, cursor.steps[axis]) = (stride, stride.wrapping_mul(width as isize));
    }
    (cursor.table, cursor.table_length) = (memory.cast(), memory.len() / dtype.width());
    if !is_counter {
        bounds::check(cursor.table_length, start, axes);
        cursor.first = memory.cast_mut().cast();
    }
    cursor.first = cursor.first.wrapping_offset(start.wrapping_mul(width as isize));
    (cursor.dtype, cursor.is_counter) = (dtype, is_counter);
    cursor
}
