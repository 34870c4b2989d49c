//! The `Map` kernel.

use super::chain::Chain;
use super::copy::{copy_view, pattern};
use super::evaluate::Evaluator;
use super::regions;
use super::tile::{LARGE_TILE, TILE, Tile};
use super::{Input, Output};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Lambda, Node, NodeId};
use crate::layout::{Layout, Space};
use crate::scalar::Loop;

/// Shorter rows are better packed together than run one by one.
const SHORTEST_LONE_ROW: usize = 64;

pub fn map(lambda: &Lambda, inputs: &[Input], output: &mut Output) -> Result<()> {
    if lambda.is_general {
        let whole = output.layout;
        return regions::for_each(lambda, inputs, whole, &mut |lambda, inputs, _, layout| {
            map(lambda, inputs, &mut Output { memory: output.memory, layout, ..*output })
        });
    }
    if let [(Node::Load { input, .. }, _)] = lambda.nodes() {
        copy_view(&inputs[*input], output.memory, output.layout);
        return Ok(());
    }
    if let [(Node::Constant(element), dtype)] = lambda.nodes() {
        let layout = &Layout::contiguous(Vec::new());
        let constant = Input { memory: element.bytes(), layout, dtype: *dtype };
        copy_view(&constant, output.memory, output.layout);
        return Ok(());
    }
    let space = lambda.space(inputs, output.layout);
    if single_loop(lambda, inputs, &space, output).is_some() {
        return Ok(());
    }
    let chains = Chain::all_of(lambda, space.size());
    if let [chain] = &chains[..]
        && single_chain(chain, lambda, inputs, &space, output).is_some()
    {
        return Ok(());
    }
    // Long rows that must be packed go several at a time, which spreads the cost of a tile.
    let has_long_rows = space.rank() > 1 && space.shape[space.rank() - 1] > TILE / 8;
    let room = if has_long_rows && lambda.nodes().len() <= 3 { LARGE_TILE } else { TILE };
    let mut tile = Tile::for_cache(&space, room);
    let mut evaluator = Evaluator::new(lambda, inputs, &space, tile.size(), chains)?;
    loop {
        evaluator.store(&tile, output.memory);
        if !tile.advance() {
            return Ok(());
        }
    }
}

/// Runs a lambda that is one chain a whole row at a time, where all rows can be used in place.
fn single_chain(
    chain: &Chain,
    lambda: &Lambda,
    inputs: &[Input],
    space: &Space,
    output: &mut Output,
) -> Option<()> {
    let (last, result) = (space.rank() - 1, lambda.result());
    let (length, mut constants) = (space.shape[last], vec![[0; 16]; chain.ports.len()]);
    (length >= SHORTEST_LONE_ROW && chain.links.last() == Some(&result)).then_some(())?;
    // Each port's memory, and the walk that it follows there.
    let mut ports = Vec::new();
    for (&id, constant) in chain.ports.iter().zip(&mut constants) {
        let (node, dtype) = &lambda.nodes()[id];
        let (memory, walk): (*const [u8], _) = match node {
            Node::Constant(element) => {
                *constant = pattern(element.bytes(), dtype.width());
                ports.push((&raw const *constant as _, &space.walks[id], 0));
                continue;
            }
            Node::Load { input, at } if at.is_empty() => (inputs[*input].memory, &space.walks[id]),
            _ if id == result => (&raw mut *output.memory, &space.walks[result + 1]),
            _ => return None,
        };
        (walk.strides[last] == 1).then(|| ports.push((memory, walk, dtype.width())))?;
    }
    let mut row = Tile::along(&space.shape, &[last], length);
    let mut addresses = vec![0; ports.len()];
    loop {
        for (address, (memory, walk, width)) in addresses.iter_mut().zip(&ports) {
            let start = walk.address(&row.start) as usize * width;
            assert!(start + length * width <= memory.len());
            *address = memory.expose_provenance() + start;
        }
        // SAFETY: each row has just been found to lie in its memory, and no input is part of the output.
        unsafe { chain.run(&addresses, length) };
        if !row.advance() {
            return Some(());
        }
    }
}

/// The loop of a lambda that is one operation on its inputs, and the nodes that read those.
fn only_loop(lambda: &Lambda) -> Option<(Loop, &[NodeId])> {
    let (last, dtype) = lambda.nodes().last()?;
    let is_read =
        |&id: &NodeId| matches!(&lambda.nodes()[id].0, Node::Load { at, .. } if at.is_empty());
    last.arguments().iter().all(is_read).then_some(())?;
    match last {
        Node::Apply { signature, arguments } => Some((Loop::new(*signature), arguments)),
        Node::Cast(from) => Some((Loop::cast(lambda.dtype(*from), *dtype), last.arguments())),
        _ => None,
    }
}

/// Runs one operation a whole row at a time, where all rows can be used in place.
fn single_loop(
    lambda: &Lambda,
    inputs: &[Input],
    space: &Space,
    output: &mut Output,
) -> Option<()> {
    let ((run, reads), last) = (only_loop(lambda)?, space.rank() - 1);
    let (length, out) = (space.shape[last], lambda.result() + 1);
    let is_dense = reads.iter().chain([&out]).all(|&walk| space.walks[walk].strides[last] == 1);
    (is_dense && (last == 0 || length >= SHORTEST_LONE_ROW)).then_some(())?;
    let mut row = Tile::along(&space.shape, &[last], length);
    loop {
        let range = |walk: usize, dtype: DType| {
            let start = space.walks[walk].address(&row.start) as usize;
            start * dtype.width()..(start + length) * dtype.width()
        };
        let mut values: [&[u8]; 3] = Default::default();
        for (values, &id) in values.iter_mut().zip(reads) {
            if let (Node::Load { input, .. }, dtype) = lambda.nodes()[id] {
                *values = &inputs[input].memory[range(id, dtype)];
            }
        }
        run.run(&mut output.memory[range(out, output.dtype)], &values[..reads.len()]);
        if !row.advance() {
            return Some(());
        }
    }
}
