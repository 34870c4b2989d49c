//! What a schedule merges and stores, and what a subgraph takes from the graph around it.

use super::rewrite::traced;
use super::schedule::{Class, Schedule};
use super::{Array, MAX_BUFFERS, Node, Program, Source, Spec, Subgraph};
use crate::dtype::DType;
use crate::error::Result;
use crate::scalar::Op;
use std::slice::from_ref;

fn input(shape: &[usize]) -> Result<Array> {
    let shape = shape.iter().map(|&length| length.into()).collect();
    Array::leaf(Source::Input(None), Spec { shape, dtype: DType::Float64 })
}

fn schedule(output: &Array) -> Result<Schedule> {
    Ok(Schedule::new(&[output.traced()?], false))
}

/// The ids of the nodes that are computed and go to memory.
fn stored(output: &Array) -> Result<Vec<u64>> {
    let items = schedule(output)?.items.into_iter();
    Ok(items
        .filter(|own| own.is_stored && own.class != Class::Leaf)
        .map(|own| own.node.id)
        .collect())
}

fn ids(arrays: &[&Array]) -> Vec<u64> {
    arrays.iter().map(|array| array.traced().unwrap().node.id).collect()
}

#[test]
fn equal_steps_of_equal_inputs_are_merged() -> Result<()> {
    let (x, y) = (input(&[4])?, input(&[4])?);
    let term = |x: &Array, factor: f64| x.mul(factor)?.unary(Op::Sin);
    let is_merged = |a: Array, b: Array| -> Result<bool> {
        let outputs = Schedule::new(&traced(&[a, b])?, false).outputs;
        Ok(outputs[0] == outputs[1])
    };
    assert!(is_merged(term(&x, 2.0)?, term(&x, 2.0)?)?);
    assert!(is_merged(term(&x, 2.0)?, term(&x.stop_gradient()?, 2.0)?)?);
    assert!(!is_merged(term(&x, 2.0)?, term(&y, 2.0)?)?);
    assert!(!is_merged(term(&x, 0.0)?, term(&x, -0.0)?)?);
    assert!(!is_merged(x.unary(Op::Sin)?, x.unary(Op::Cos)?)?);
    Ok(())
}

#[test]
fn a_chain_fuses_into_the_reduction_that_ends_it() -> Result<()> {
    let x = input(&[100, 100])?;
    let sums = x.unary(Op::Exp)?.mul(&x)?.reduce(Op::Add, &[1], DType::Float64)?;
    let result = sums.unary(Op::Log)?;
    assert_eq!(stored(&result)?, ids(&[&sums, &result]));
    Ok(())
}

#[test]
fn a_broadcast_repeats_only_cheap_work() -> Result<()> {
    let (matrix, row) = (input(&[100, 100])?, input(&[100])?);
    let (cheap, dear) = (row.unary(Op::Negative)?, row.unary(Op::Exp)?);
    let result = matrix.mul(&cheap)?.add(&dear)?;
    assert_eq!(stored(&result)?, ids(&[&dear, &result]));
    Ok(())
}

#[test]
fn no_kernel_has_more_buffers_than_a_device_allows() -> Result<()> {
    let mut sum = input(&[4])?;
    for _ in 0..3 * MAX_BUFFERS {
        sum = sum.add(input(&[4])?)?;
    }
    let program = Program::new(&[sum.traced()?]);
    let kernels: Vec<_> = program.stages.iter().filter(|stage| stage.lambda.is_some()).collect();
    assert_eq!(kernels.len(), 4);
    assert!(kernels.iter().all(|stage| stage.inputs.len() <= MAX_BUFFERS));
    Ok(())
}

#[test]
fn a_subgraph_captures_each_older_value_once_and_no_literal() -> Result<()> {
    let x = input(&[2])?;
    let (older, unused) = (x.unary(Op::Exp)?, x.unary(Op::Sin)?);
    let start = Node::next_id();
    let results = [older.mul(&older)?.add(1.5)?.traced()?];
    let captures = Subgraph::captures(&results, start);
    assert_eq!(Vec::from_iter(captures.iter().map(|own| own.node.id)), ids(&[&older]));
    assert_eq!(Subgraph::used(&results, start, &traced(&[unused, older])?), [false, true]);

    let argument = Array::from_slice(&[2.0, 3.0], x.shape(), DType::Float64)?.view()?;
    let output =
        Subgraph::close(&results, start, &captures)?.run(from_ref(&argument), &[])?.remove(0);
    let values = Array::from_view(output)?.read_now()?;
    assert_eq!(Vec::from_iter(values.scalars().map(|own| own.real())), [5.5, 10.5]);
    Ok(())
}
