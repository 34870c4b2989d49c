//! Recursive filters, as cascades of sections in transposed direct form II.

use super::{Input, Output};
use crate::typed::{cast_slice, cast_slice_mut};

/// Inputs: `[sections, order + 1, 2]` pairs of a numerator's and a denominator's coefficients, the
/// latter starting with 1; `[rows, samples]` signals; and their `[rows, sections, order]` states.
/// The outputs are the filtered signals and the last states. All are float64, and the order is not 0.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn filter_recursively(inputs: &[Input], outputs: &mut [Output]) {
    let [filtered, states] = outputs else { unreachable!("there are two outputs") };
    let (samples, order) = (filtered.layout.shape[1], states.layout.shape[2]);
    let (filtered, states) = (filtered.elements_mut::<f64>(), states.elements_mut::<f64>());
    let pairs = cast_slice::<f64, [f64; 2]>(inputs[0].elements());
    filtered.copy_from_slice(inputs[1].elements());
    states.copy_from_slice(inputs[2].elements());
    let size = pairs.len() / (order + 1) * order;
    for row in 0..inputs[1].layout.shape[0] {
        let (state, out) =
            (&mut states[row * size..][..size], &mut filtered[row * samples..][..samples]);
        match order {
            2 => biquads(cast_slice(pairs), cast_slice_mut(state), out),
            _ => sections(pairs, order, state, out),
        }
    }
}

/// Four sections at a time keep their states in registers, and their chains of dependent steps overlap.
#[inline(never)]
fn biquads(sections: &[[[f64; 2]; 3]], states: &mut [[f64; 2]], out: &mut [f64]) {
    for (given, states) in sections.chunks(4).zip(states.chunks_mut(4)) {
        let places = [0, 1, 2, 3].map(|k| k.min(given.len() - 1));
        let (four, mut z) = (places.map(|k| given[k]), places.map(|k| states[k]));
        for x in &mut *out {
            for k in 0..4 {
                if k == given.len() {
                    break;
                }
                let [[b0, _], [b1, a1], [b2, a2]] = four[k];
                let y = b0 * *x + z[k][0];
                (z[k], *x) = ([b1 * *x - a1 * y + z[k][1], b2 * *x - a2 * y], y);
            }
        }
        for k in [3, 2, 1, 0] {
            states[places[k]] = z[k];
        }
    }
}

fn sections(pairs: &[[f64; 2]], order: usize, states: &mut [f64], out: &mut [f64]) {
    for (pairs, z) in pairs.chunks_exact(order + 1).zip(states.chunks_exact_mut(order)) {
        for sample in &mut *out {
            let (x, y) = (*sample, pairs[0][0] * *sample + z[0]);
            for k in 1..order + 1 {
                let later = z.get(k).copied().unwrap_or(0.0);
                z[k - 1] = later + pairs[k][0] * x - pairs[k][1] * y;
            }
            *sample = y;
        }
    }
}
