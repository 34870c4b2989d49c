//! Adds up the estimated time of kernels on the CPU, which is what recomputing a result would cost.

use super::View;
use super::placement::candidates;
use crate::direct::SMALL_BYTES;
use crate::kernel::{Kernel, Routine};
use std::cell::Cell;

thread_local! {
    static NANOSECONDS: Cell<f64> = const { Cell::new(0.0) };
}

pub fn count(kernel: &Kernel, inputs: &[View], outputs: &[View]) {
    if inputs.iter().chain(outputs).all(|view| view.storage.size <= SMALL_BYTES) {
        return;
    }
    let cost = match kernel {
        // These have no sure estimate, and none of them is cheap.
        Kernel::Routine(
            Routine::Factor(_)
            | Routine::Lu
            | Routine::Determinant
            | Routine::TriangularSolve(_)
            | Routine::Host(_),
        ) => f64::INFINITY,
        _ => kernel.cost(&candidates(inputs), &candidates(outputs)[0]),
    };
    NANOSECONDS.set(NANOSECONDS.get() + cost);
}

/// The nanoseconds since this was last called.
pub fn take_work() -> f64 {
    NANOSECONDS.take()
}
