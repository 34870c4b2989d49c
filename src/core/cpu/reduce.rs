//! The `Reduce` kernel: a pairwise tree along every axis, built from the binary SIMD loops.

use super::copy::{Strided, copy_box};
use super::rows::{add_eighths, reduce_rows};
use super::tile::{LARGE_TILE, TILE, Tile};
use super::values::Values;
use super::{Bytes, Input, Output, mask, regions};
use crate::dtype::{DType, Element};
use crate::error::Result;
use crate::kernel::{Expr, Lambda, Reduction};
use crate::layout::{Layout, Space};
use crate::scalar::{Loop, Op, Signature};

/// A row of this many values has a tile to itself, where it is read in place.
const LONG_ROW: usize = 256;

/// The most values of a fused reduction that go to memory together.
const MOST_AT_ONCE: usize = 1 << 22;

/// Combines equal runs of values into one.
type Fold<'a> = dyn Fn(&[u8], &mut [u8]) + 'a;

pub fn reduce(reduction: &Reduction, inputs: &[Input], output: &mut Output) -> Result<()> {
    let Reduction { lambda, shape, axes, .. } = reduction;
    // A last cast belongs to the reduction, as it does in an eager call.
    let value = match lambda.nodes()[lambda.result()].0 {
        Expr::Cast(from) => from,
        _ => lambda.result(),
    };
    if counts_one_mask(reduction, inputs, output) {
        output.elements_mut::<i64>()[0] = mask::count(inputs[0].elements()) as i64;
        return Ok(());
    }
    if let (Expr::Load { input: 0, .. }, 0) = (&lambda.nodes()[0].0, value)
        && lambda.nodes().len() <= 2
    {
        return combine(reduction, &mut Values::new(inputs[0], &[], &[]), output);
    }
    let (layout, dtype) = (&Layout::contiguous(shape.clone()), lambda.dtype(value));
    let all = regions::of(&lambda.reduced_to(value), inputs, layout);
    let (mut input, mut parts) = (Input { memory: &[], layout, dtype }, &all[..]);
    if let [part] = parts
        && let [(Expr::Load { input: read, .. }, _)] = *part.lambda.nodes()
    {
        (input, parts) = (part.inputs(inputs)[read], &[]);
    }
    let lambda = Lambda::conversion(dtype, output.dtype);
    let plain = Reduction { lambda, shape: shape.clone(), axes: axes.clone(), ..*reduction };
    combine(&plain, &mut Values::new(input, parts, inputs), output)
}

/// The reduction's lambda reads the values, and may cast them.
#[cfg_attr(not(debug_assertions), track_caller)]
fn combine(reduction: &Reduction, values: &mut Values, output: &mut Output) -> Result<()> {
    let ((space, reduced), from) = (reduction.space(&[values.input]), values.input.dtype);
    let mut walk = space.walks[0].clone();
    let is_in_order = reduced == 1 && walk.strides[0] == 1;
    values.batch = LARGE_TILE;
    if is_in_order && reduce_rows(reduction, values, &space, output)? {
        return Ok(());
    }
    let (width, order) = (output.dtype.width(), memory_order(&space));
    let cast = (from != output.dtype).then(|| Loop::cast(from, output.dtype));
    let mut room = if cast.is_none() || output.dtype.is_inexact() { LARGE_TILE } else { TILE };
    if let Some(&densest) = order.iter().find(|&&axis| space.shape[axis] > 1)
        && densest < reduced
        && space.shape[densest] >= LONG_ROW
    {
        room = room.min(space.shape[densest]);
    }
    let mut tile = Tile::along(&space.shape, &order, room);
    if !is_in_order {
        // Small tiles that are not visited in order are better computed all at once.
        let is_whole = tile.size() < TILE / 2 && space.size() <= MOST_AT_ONCE;
        values.batch = if is_whole { 2 * space.size() } else { 0 };
    }
    let mut packed = Bytes::new(tile.size(), from.width())?;
    let mut converted = Bytes::new(cast.map_or(0, |_| tile.size()), width)?;
    let mut tree = Tree::new(reduction.combine(), tile.size() * width)?;
    let out_walk = &space.walks[space.walks.len() - 1];
    loop {
        // In scratch form, a tile is a stack of rows, each with one value for each result.
        let columns = tile.strides[reduced - 1] as usize;
        loop {
            let start = space.walks[0].address(&tile.start) as usize;
            let (first, memory) = values.holding(start, tile.size())?;
            walk.offset = space.walks[0].offset - first as isize;
            let mut rows = tile.load(memory, &walk, from.width(), &mut packed);
            if let Some(cast) = cast {
                cast.run(&mut converted[..tile.size() * width], &[rows]);
                rows = &converted[..tile.size() * width];
            }
            tree.add_rows(rows, columns * width)?;
            if !tile.advance_along(0..reduced) {
                break;
            }
        }
        let memory = tree.finish(columns, width, reduction.initial);
        let from = Strided { memory, start: 0, strides: &tile.strides[reduced..] };
        let (start, strides) = (out_walk.address(&tile.start), &out_walk.strides[reduced..]);
        let to = Strided { memory: &mut *output.memory, start, strides };
        copy_box(width, &tile.extents[reduced..], to, from);
        if !tile.advance_along(reduced..space.rank()) {
            return Ok(());
        }
    }
}

/// Every function that takes a mask counts it first, so that skips the cast to int64.
fn counts_one_mask(reduction: &Reduction, inputs: &[Input], output: &Output) -> bool {
    let nodes = reduction.lambda.nodes();
    matches!(nodes, [(Expr::Load { input: 0, .. }, DType::Bool), (Expr::Cast(_), DType::Int64)])
        && reduction.op == Op::Add
        && reduction.initial.is_none_or(|initial| initial == Element::zero(DType::Int64))
        && output.layout.size() == 1
        && inputs[0].layout.shape == reduction.shape
        && inputs[0].layout.is_contiguous()
}

/// The axes, from the one along which the inputs lie most densely.
fn memory_order(space: &Space) -> Vec<usize> {
    let inputs = &space.walks[..space.walks.len() - 1];
    let spread = |axis: usize| inputs.iter().map(|walk| walk.strides[axis].unsigned_abs()).max();
    let mut order: Vec<usize> = Vec::new();
    for axis in 0..space.rank() {
        order.insert(order.partition_point(|&other| spread(other) < spread(axis)), axis);
    }
    order
}

/// Combines rows pairwise. `partial[k]` stands for 2^k tiles while bit `k` of `tiles` is set.
struct Tree {
    combine: Loop,
    /// Three levels of the tree in one pass, for the commonest reductions.
    eighths: Option<&'static Fold<'static>>,
    partial: Vec<Bytes>,
    tiles: usize,
    current: Bytes,
    spare: Bytes,
}

impl Tree {
    fn new(signature: Signature, capacity: usize) -> Result<Self> {
        let combine = Loop::new(signature);
        let eighths: Option<&'static Fold<'static>> = match (signature.op, signature.output.real())
        {
            (Op::Add, DType::Float32) => Some(&add_eighths::<f32>),
            (Op::Add, DType::Float64) => Some(&add_eighths::<f64>),
            _ => None,
        };
        let (current, spare) = (Bytes::new(capacity, 1)?, Bytes::new(capacity, 1)?);
        Ok(Self { combine, eighths, partial: Vec::new(), tiles: 0, current, spare })
    }

    /// Takes a tile's values, as rows of `row` bytes.
    fn add_rows(&mut self, values: &[u8], row: usize) -> Result<()> {
        let shrink = |values: &[u8], out: &mut [u8]| match self.eighths {
            Some(eighths) if values.len() >= 8 * row => fold(8, values, row, out, eighths),
            _ => fold(2, values, row, out, &|halves, out| {
                let (first, second) = halves.split_at(out.len());
                self.combine.run(out, &[first, second]);
            }),
        };
        let mut length = shrink(values, &mut self.current);
        while length > row {
            length = shrink(&self.current[..length], &mut self.spare);
            std::mem::swap(&mut self.current, &mut self.spare);
        }
        let level = self.tiles.trailing_ones() as usize;
        (0..level).for_each(|lower| self.absorb(lower, row));
        if level == self.partial.len() {
            self.partial.push(Bytes::new(self.current.len(), 1)?);
        }
        std::mem::swap(&mut self.current, &mut self.partial[level]);
        self.tiles += 1;
        Ok(())
    }

    /// Combines `partial[level]` into `current`.
    fn absorb(&mut self, level: usize, row: usize) {
        self.combine
            .run(&mut self.spare[..row], &[&self.partial[level][..row], &self.current[..row]]);
        std::mem::swap(&mut self.current, &mut self.spare);
    }

    /// The one row that stands for all that was added, after which the tree is empty.
    fn finish(&mut self, columns: usize, width: usize, initial: Option<Element>) -> &[u8] {
        let (row, tiles) = (columns * width, std::mem::take(&mut self.tiles));
        let lowest = tiles.trailing_zeros() as usize;
        std::mem::swap(&mut self.current, &mut self.partial[lowest]);
        for level in (lowest + 1..self.partial.len()).filter(|level| tiles >> level & 1 == 1) {
            self.absorb(level, row);
        }
        if let Some(initial) = initial {
            let to = Strided { memory: &mut *self.partial[0], start: 0, strides: &[1] };
            let from = Strided { memory: initial.bytes(), start: 0, strides: &[0] };
            copy_box(width, &[columns], to, from);
            self.absorb(0, row);
        }
        &self.current[..row]
    }
}

/// Combines `parts` equal runs of rows into one, keeps the rows that are left over, and returns the
/// bytes written.
fn fold(parts: usize, values: &[u8], row: usize, out: &mut [u8], combine: &Fold) -> usize {
    let part = values.len() / row / parts * row;
    let (whole, rest) = values.split_at(parts * part);
    combine(whole, &mut out[..part]);
    if !rest.is_empty() {
        out[part..part + rest.len()].copy_from_slice(rest);
    }
    part + rest.len()
}
