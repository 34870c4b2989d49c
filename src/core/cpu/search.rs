//! Binary search without branches. A batch of values descends together, so their loads overlap.

use super::ordering::Keys;
use super::{Input, Output};

const BATCH: usize = 64;

pub fn search_sorted(inputs: &[Input], output: &mut Output, after_ties: bool) {
    let (table, values) = (Keys::of(&inputs[0]), Keys::of(&inputs[1]));
    let (length, output) = (inputs[0].layout.size(), output.elements_mut());
    if table.is_complex {
        search(length, output, after_ties, |at| table.complex(at), |at| values.complex(at));
    } else {
        search(length, output, after_ties, |at| table.real(at), |at| values.real(at));
    }
}

fn search<Key: Ord + Copy + Default>(
    length: usize,
    output: &mut [u64],
    after_ties: bool,
    table: impl Fn(usize) -> Key,
    value: impl Fn(usize) -> Key,
) {
    let mut keys = [Key::default(); BATCH];
    for (batch, places) in output.chunks_mut(BATCH).enumerate() {
        for (k, (place, key)) in places.iter_mut().zip(&mut keys).enumerate() {
            (*place, *key) = (0, value(batch * BATCH + k));
        }
        // Each answer is one of `candidates` places, from the one that is held on.
        let mut candidates = length + 1;
        while candidates > 1 {
            let half = candidates / 2;
            for (place, &key) in places.iter_mut().zip(&keys) {
                let probe = table(*place as usize + half - 1);
                let is_passed = if after_ties { probe <= key } else { probe < key };
                *place += half as u64 & u64::from(is_passed).wrapping_neg();
            }
            candidates -= half;
        }
    }
}
