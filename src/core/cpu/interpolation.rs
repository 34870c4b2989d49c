//! Piecewise linear interpolation in one pass.

use super::search::{BATCH, descend};
use super::{Input, Output};
use crate::error::Result;

/// A value is compared with this many points before its batch is searched.
const NEAR: usize = 4;

/// The inputs are the values, the points, their heights, and the results before the first point and
/// after the last. All are float64, and there are at least two points. Points that are out of order
/// give what the composite gives, which searches all of them for each value.
#[inline(never)]
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn interpolate(inputs: &[Input], output: &mut Output) -> Result<()> {
    let [values, xp, fp, left, right] = [0, 1, 2, 3, 4].map(|at| inputs[at].elements::<f64>());
    let last = xp.len() - 1;
    // Only enough values repay a pass over the points.
    let is_ordered = values.len() > last / 64 && ascends(xp);
    // Values are often in order, and so in or just after the segment of the last, which ends at `after`.
    let mut after = 0;
    let ([mut x0, mut end, mut y0, mut slope], mut places) = ([f64::NAN; 4], [0; BATCH]);
    for (results, values) in
        output.elements_mut::<f64>().chunks_mut(BATCH).zip(values.chunks(BATCH))
    {
        let mut is_searched = !is_ordered;
        if !is_ordered {
            places.fill(0);
            descend_points(xp.len(), values, &mut places, xp);
        }
        for (at, (result, &x)) in results.iter_mut().zip(values).enumerate() {
            *result = slope * (x - x0) + y0;
            if (x0 < x) & (x < end) & !result.is_nan() {
                continue;
            }
            if !is_searched {
                let ahead = xp[after..].iter().take(NEAR).position(|&point| x < point);
                match ahead.filter(|&steps| steps > 0) {
                    Some(steps) => places[at] = (after + steps) as u64,
                    None => {
                        locate(values, xp, &mut places);
                        is_searched = true;
                    }
                }
            }
            after = places[at] as usize;
            *result = if x.is_nan() {
                x
            } else if x > xp[last] {
                right[0]
            } else if x < xp[0] {
                left[0]
            } else {
                let (from, to) = (after.max(1) - 1, after.max(1).min(last));
                let (x1, y1) = (xp[to], fp[to]);
                (x0, y0, end) = (xp[from], fp[from], if is_ordered { x1 } else { f64::NAN });
                slope = (y1 - y0) / if x1 - x0 == 0.0 { 1.0 } else { x1 - x0 };
                // An infinite height spoils the line from one end, or from both.
                match (slope * (x - x0) + y0, slope * (x - x1) + y1) {
                    _ if x == x0 => y0,
                    (line, _) if !line.is_nan() => line,
                    (_, line) if line.is_nan() && y0 == y1 => y0,
                    (_, line) => line,
                }
            };
        }
    }
    Ok(())
}

/// False if one is NaN.
fn ascends(points: &[f64]) -> bool {
    points.iter().zip(&points[1..]).fold(true, |all, (before, after)| all & (before <= after))
}

/// Counts the points up to each value, looking only between the answers for the least and the greatest.
#[inline(never)]
fn locate(values: &[f64], points: &[f64], places: &mut [u64; BATCH]) {
    let (mut ends, mut answers) = ([f64::INFINITY, f64::NEG_INFINITY], [0; 2]);
    for &x in values {
        ends = [if x < ends[0] { x } else { ends[0] }, if x > ends[1] { x } else { ends[1] }];
    }
    descend_points(points.len(), &ends, &mut answers, points);
    places[..values.len()].fill(answers[0]);
    descend_points(answers[1].saturating_sub(answers[0]) as usize, values, places, points);
}

#[inline(never)]
fn descend_points(span: usize, values: &[f64], places: &mut [u64], points: &[f64]) {
    descend(span, values, places, true, |at| points[at]);
}
