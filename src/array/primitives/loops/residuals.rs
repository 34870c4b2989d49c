//! Chooses what a loop saves at each step for its pullback.

use super::OpenLoop;
use crate::array::flow::among;
use crate::graph::{Lowering, Subgraph, Traced, ancestors};
use crate::layout::Dim;

/// What a value of the backward step depends on, the later kinds taking precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    /// Rows and constants, which the backward loop has too.
    Inputs,
    Carries,
    Cotangents,
}

/// Values of the forward step from which the backward step can be computed. They are either the
/// carries that it needs, from which it computes the step again, or the values that meet the
/// cotangents; whichever take less memory.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn residuals(forward: &OpenLoop, backward: &OpenLoop) -> Vec<Traced> {
    let nexts = backward.carries.iter().map(|carry| &carry.next);
    let results: Vec<_> = nexts.chain(&backward.emitted).cloned().collect();
    let carries: Vec<_> = forward.carries.iter().map(|carry| carry.present.clone()).collect();
    let carries = among(&carries, &Subgraph::used(&results, forward.start, &carries));

    let nodes = ancestors(&results, forward.start);
    let mut origins = vec![Origin::Inputs; nodes.len()];
    let mut mark =
        |value: &Traced, origin| _ = value.position_in(&nodes).map(|at| origins[at] = origin);
    carries.iter().for_each(|carry| mark(carry, Origin::Carries));
    backward.carries.iter().for_each(|carry| mark(&carry.present, Origin::Cotangents));
    backward.rows[forward.rows.len()..].iter().for_each(|row| mark(&row.0, Origin::Cotangents));
    for (at, node) in nodes.iter().enumerate() {
        for input in node.inputs.iter().filter_map(|input| input.position_in(&nodes)) {
            origins[at] = origins[at].max(origins[input]);
        }
    }

    let mut is_seen: Vec<_> = nodes.iter().map(|node| vec![false; node.outputs.len()]).collect();
    let (mut pending, mut factors) = (Vec::from_iter(&results), Vec::new());
    while let Some(value) = pending.pop() {
        let Some(at) = value.position_in(&nodes) else { continue };
        if origins[at] == Origin::Inputs || std::mem::replace(&mut is_seen[at][value.output], true)
        {
            continue;
        }
        if origins[at] == Origin::Cotangents || is_free(value) {
            pending.extend(&value.node.inputs);
        } else {
            factors.push(value.clone());
        }
    }
    let total = |values: &[Traced]| values.iter().map(bytes).fold(0, i64::saturating_add);
    if total(&factors) < total(&carries) { factors } else { carries }
}

/// Whether it is better to save what a value is made from, which takes no work and no more memory.
fn is_free(value: &Traced) -> bool {
    match value.node.primitive().map(|primitive| primitive.lowering()) {
        Some(Lowering::View(_)) => bytes(&value.node.inputs[0]) <= bytes(value),
        Some(Lowering::Forward) => true,
        Some(
            Lowering::Fused(_)
            | Lowering::Reduction { .. }
            | Lowering::Check(_)
            | Lowering::Opaque { .. },
        )
        | None => false,
    }
}

fn bytes(value: &Traced) -> i64 {
    let size = Dim::product(&value.spec().shape).known();
    size.map_or(i64::MAX, |size| size.saturating_mul(value.spec().dtype.width() as i64))
}
