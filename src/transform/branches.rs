//! `cond` on an array.

use crate::array::{Array, Operand, primitives, resolve};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::graph::Subgraph;
use crate::graph::rewrite::{arrays, traced};
use crate::layout::Tuple;
use crate::scalar::Op;

/// The results of both branches were traced from `start` on.
pub fn cond(
    pred: &Array,
    start: u64,
    then: Vec<Operand>,
    otherwise: Vec<Operand>,
) -> Result<Vec<Array>> {
    ensure!(
        pred.rank() == 0,
        Value,
        "the predicate must be 0-d, not of shape {}",
        Tuple(pred.shape())
    );
    let pred = pred.cast(DType::Bool)?;
    let mut results = [Vec::new(), Vec::new()];
    for (first, second) in then.into_iter().zip(otherwise) {
        // A bare scalar adopts the other branch's dtype.
        let operands = [pred.clone().into(), first, second];
        let dtype = resolve(Op::Select, &operands, None)?.output;
        let pair = [operands[1].array_or(dtype)?, operands[2].array_or(dtype)?];
        let [first, second] = pair.each_ref().map(Array::spec);
        ensure!(first.shape == second.shape, Value, "the branches give {first} and {second}");
        ensure!(first.dtype == second.dtype, Type, "the branches give {first} and {second}");
        results.iter_mut().zip(pair).for_each(|(results, result)| results.push(result));
    }
    let (first, second) = (traced(&results[0])?, traced(&results[1])?);
    let captures = Subgraph::captures(&[&first[..], &second].concat(), start);
    let branches =
        [Subgraph::close(&first, start, &captures)?, Subgraph::close(&second, start, &captures)?];
    primitives::cond(&pred, branches, &arrays(captures))
}
