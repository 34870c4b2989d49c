//! The CPU loops. Common signatures have a routine of their own; the rest borrow one, so that the
//! binary stays small.

mod cast;
pub(super) mod masks;
pub(super) mod pairs;
pub(super) mod routine;
pub(super) mod selector;

use super::Signature;
use super::row::{Reuse, same};
use crate::dtype::DType;
use routine::{Inputs, LoopFn};
use selector::Code;

/// Bytes in each stack buffer that holds operands converted for a borrowed routine.
const STAGE_BYTES: usize = 2048;

/// Computes one operation, or one cast, over contiguous elements.
#[derive(Clone, Copy)]
pub struct Loop {
    routine: LoopFn,
    /// The routine takes the two operands in the other order.
    swapped: bool,
    /// The routine gives the opposite truth value.
    negated: bool,
    staging: Option<Staging>,
}

/// The input and output dtypes of a loop, and the different ones of its routine.
#[derive(Clone, Copy)]
struct Staging {
    outer: (DType, DType),
    inner: (DType, DType),
}

impl Loop {
    /// The loop of a signature that `Op::resolve` can give.
    pub fn new(signature: Signature) -> Self {
        let Signature { op, inputs: [first, dtype, _], output } = signature;
        let Reuse { op, is_swapped: swapped, is_negated: negated } =
            match (op.row().cpu)(first, dtype) {
                Some(Code::Own(routine)) => return Self::plain(routine),
                Some(Code::Reused(reuse)) => reuse,
                None => same(op),
            };
        let own = |first, second| match (op.row().cpu)(first, second)? {
            Code::Own(routine) => Some(Self { swapped, negated, ..Self::plain(routine) }),
            Code::Reused(_) => None,
        };
        if let Some(own) = if swapped { own(dtype, first) } else { own(first, dtype) } {
            return own;
        }
        let wider = [DType::Int32, DType::Int64, DType::Float32, DType::Float64, DType::Complex128];
        let borrowed = wider.into_iter().filter(|&to| first.casts_safely_to(to)).find_map(|to| {
            let inner = (to, Signature::exact(op, to).output);
            let staging = Some(Staging { outer: (first, output), inner });
            Some(Self { staging, ..own(to, to)? })
        });
        borrowed.expect("every signature has a routine at its own or a wider dtype")
    }

    fn plain(routine: LoopFn) -> Self {
        Self { routine, swapped: false, negated: false, staging: None }
    }

    /// NumPy's `astype`.
    pub fn cast(from: DType, to: DType) -> Self {
        cast::routine(from, to).map(Self::plain).unwrap_or_else(|| {
            let via = cast::last_stop(from, to);
            let staging = Some(Staging { outer: (from, to), inner: (via, to) });
            Self { staging, ..Self::cast(via, to) }
        })
    }

    /// Whether it converts its operands for a borrowed routine.
    pub fn is_staged(&self) -> bool {
        self.staging.is_some()
    }

    /// Fills `out` from one slice for each operand. All hold the same number of elements.
    pub fn run(&self, out: &mut [u8], inputs: &[&[u8]]) {
        let mut operands: Inputs = [0, 1, 2].map(|at| inputs.get(at).copied().unwrap_or_default());
        if self.swapped {
            operands.swap(0, 1);
        }
        match self.staging {
            None => (self.routine)(out, &operands),
            Some(staging) => staging.run(self.routine, out, &operands),
        }
        if self.negated {
            out.iter_mut().for_each(|truth| *truth ^= 1);
        }
    }
}

impl Staging {
    #[inline(never)]
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn run(self, routine: LoopFn, out: &mut [u8], inputs: &Inputs) {
        let Self { outer, inner } = self;
        let widen = Loop::cast(outer.0, inner.0);
        let narrow = (inner.1 != outer.1).then(|| Loop::cast(inner.1, outer.1));
        let step = STAGE_BYTES / inner.0.width().max(inner.1.width());
        let [first, second, result] = &mut [[0; STAGE_BYTES]; 3];
        for (index, out) in out.chunks_mut(step * outer.1.width()).enumerate() {
            let count = out.len() / outer.1.width();
            let mut staged: Inputs = [&[]; 3];
            for (at, buffer) in [&mut *first, &mut *second].into_iter().enumerate() {
                if !inputs[at].is_empty() {
                    let input = &inputs[at][index * step * outer.0.width()..];
                    let buffer = &mut buffer[..count * inner.0.width()];
                    widen.run(buffer, &[&input[..count * outer.0.width()]]);
                    staged[at] = buffer;
                }
            }
            if let Some(narrow) = narrow {
                let result = &mut result[..count * inner.1.width()];
                routine(result, &staged);
                narrow.run(out, &[result]);
            } else {
                routine(out, &staged);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dtype::OperandType;
    use crate::scalar::Op;
    use std::collections::HashSet;

    /// More elements than one stage holds, and no whole number of stages.
    const COUNT: usize = STAGE_BYTES + 3;

    fn resolved_signatures() -> HashSet<Signature> {
        let weak = [DType::Int64, DType::Float64, DType::Complex128].map(OperandType::Weak);
        let types = [&DType::ALL.map(OperandType::Strong)[..], &weak].concat();
        let mut signatures = HashSet::new();
        for op in Op::ALL {
            for (&a, &b) in types.iter().flat_map(|a| types.iter().map(move |b| (a, b))) {
                let operands = &[a, b, a][..op.arity()];
                signatures.extend(op.resolve(operands));
                signatures
                    .extend(DType::ALL.iter().flat_map(|&to| op.resolve_for_output(operands, to)));
            }
        }
        signatures
    }

    /// Runs a loop on all elements at once and on each alone, over different old contents.
    fn assert_elementwise(routine: Loop, inputs: &[DType], output: DType, name: &str) {
        let operand = |(at, dtype): (usize, &DType)| -> Vec<u8> {
            let mask = if *dtype == DType::Bool { 1 } else { 0xbf };
            let byte = |index: usize| (index * index / (7 + at)) as u8 & mask;
            (0..COUNT * dtype.width()).map(byte).collect()
        };
        let operands: Vec<_> = inputs.iter().enumerate().map(operand).collect();
        let run = |out: &mut [u8], start: usize| {
            let count = out.len() / output.width();
            let slices = operands
                .iter()
                .zip(inputs)
                .map(|(bytes, dtype)| &bytes[start * dtype.width()..][..count * dtype.width()]);
            routine.run(out, &slices.collect::<Vec<_>>());
        };
        let mut whole = vec![0x55; COUNT * output.width()];
        run(&mut whole, 0);
        for (index, expected) in whole.chunks(output.width()).enumerate().step_by(41) {
            let mut alone = vec![0xaa; output.width()];
            run(&mut alone, index);
            assert_eq!(alone, expected, "element {index} of {name}");
        }
    }

    #[test]
    fn every_signature_has_a_loop() {
        for signature in resolved_signatures() {
            let Signature { op, inputs, output } = signature;
            let name = format!("{signature:?}");
            assert_elementwise(Loop::new(signature), &inputs[..op.arity()], output, &name);
        }
    }

    #[test]
    fn every_cast_has_a_loop() {
        for from in DType::ALL {
            for to in DType::ALL {
                assert_elementwise(Loop::cast(from, to), &[from], to, &format!("{from} to {to}"));
            }
        }
    }
}
