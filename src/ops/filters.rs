//! The loops on which the wrapper builds `signal`, `ndimage` and `conv`.

use crate::array::{Array, Chained, Spec, concatenate, run_on_host, with_vjp};
use crate::cpu::{Input, Output, filter_recursively, find_medians, label_components};
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::{Cotangents, Pullback};
use crate::kernel::Spacing;
use crate::layout::MAX_ELEMENTS;
use crate::value::Integers;
use crate::{dims, ensure};
use bytemuck::cast_slice;

/// The wrapper's calls always fit, but `ndweb/wasm` takes any.
#[inline(never)]
fn check(operands_fit: bool) -> Result<()> {
    ensure!(operands_fit, Value, "the operands do not fit one another");
    Ok(())
}

/// `steps.correlation(signal, kernel, strides, dilations)`
///
/// Slides a kernel, `[..., outputs, channels, taps...]`, over a signal,
/// `[..., channels, items, samples...]`. The result, `[..., outputs, items, windows...]`, has the
/// sums of their products over channels and taps, wherever the whole kernel fits.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn correlation(
    signal: &Array,
    kernel: &Array,
    strides: Integers,
    dilations: Integers,
) -> Result<Array> {
    let (rank, axes) = (signal.rank(), strides.0.len());
    check(kernel.rank() == rank && rank >= axes + 2 && dilations.0.len() == axes)?;
    let (first, mut spacings, mut windows) = (rank - axes, Vec::new(), Vec::new());
    let leading = [&kernel.shape()[..first - 2], &[kernel.dim(first - 1)]].concat();
    check(signal.shape()[..first - 1] == leading)?;
    for at in 0..axes {
        let (stride, dilation, steps) = (strides.0[at], dilations.0[at], 1..=MAX_ELEMENTS as i64);
        check(steps.contains(&stride) && steps.contains(&dilation))?;
        let room = signal.dim(first + at) - (kernel.dim(first + at) - 1) * dilation - 1;
        windows.push((room.div_floor(stride) + 1).max(0));
        spacings.push(Spacing { stride: stride as usize, dilation: dilation as usize });
    }
    if signal.is_empty() || kernel.is_empty() || windows.contains(&0.into()) {
        let shape = [&kernel.shape()[..first - 1], &[signal.dim(first - 1)], &windows].concat();
        return Array::zeros(&shape, signal.dtype().promote(kernel.dtype()));
    }
    signal.correlated(kernel, spacings, windows)
}

/// `steps.recurrence(coefficients, signals, states)`
///
/// Passes `[rows, samples]` signals through a cascade of recursive filters, from
/// `[rows, sections, order]` states, and gives the results and the last states. The
/// `[sections, order + 1, 2]` coefficients pair a numerator with a denominator that starts with 1.
/// All are float64. A single section has gradients.
pub fn recurrence(coefficients: &Array, signals: &Array, states: &Array) -> Result<Vec<Array>> {
    check(signals.rank() == 2 && states.rank() == 3 && signals.dim(0) == states.dim(0))?;
    let (sections, order, operands) =
        (states.dim(1), states.dim(2), [coefficients, signals, states]);
    check(coefficients.shape() == dims![sections, order + 1, 2] && order != 0)?;
    check(operands.iter().all(|operand| operand.dtype() == DType::Float64))?;
    let specs = vec![signals.spec().clone(), states.spec().clone()];
    let outputs = run_on_host(&operands, specs, |inputs, outputs| {
        filter_recursively(inputs, outputs);
        Ok(())
    })?;
    with_vjp(outputs, &[coefficients.clone(), signals.clone(), states.clone()], section_vjp)
}

/// As polynomials in the delay, a section has `a y + delayed zf = b x + zi`. The cotangent of that
/// sum is the result's, passed backwards in time through `1 / a`.
fn section_vjp(call: &Pullback) -> Result<Cotangents> {
    let [pairs, x, states] = call.inputs else { unreachable!("there are three operands") };
    ensure!(states.dim(1) == 1, Type, "a cascade has a gradient only one section at a time");
    let slide = |signal: Result<Array>, kernel: Result<Array>| {
        correlation(&signal?, &kernel?, Integers(vec![1]), Integers(vec![1]))
    };
    let transposed_filter =
        |rows: &Array, k: usize| slide(rows.with_rank(3), pairs.pick(2, k).with_rank(3)).pick(0, 0);
    let (order, last) = (states.dim(2), call.cotangent(1).pick(1, 0)?);
    let fed_back = transposed_filter(&concatenate(&[x.zeros_like()?, last.clone()], 1)?, 1)?;
    let one = Array::full(&dims![1, 1, 1], 1.into(), DType::Float64)?;
    let unit = concatenate(&[one, Array::zeros(&dims![1, order, 1], DType::Float64)?], 1)?;
    let poles = concatenate(&[unit, pairs.slice(2, 1, 1)?], 2)?;
    let backwards = call.cotangent(0).sub(fed_back).reversed(1)?;
    let sums = recurrence(&poles, &backwards, &states.zeros_like()?)?[0].reversed(1)?;
    let sums = concatenate(&[sums, last], 1)?;
    let lags = |signal: &Array| slide(sums.insert_axes(1, 1), signal.with_rank(3));
    call.each(&|k, _| match k {
        0 => concatenate(&[lags(x)?, lags(&call.outputs[0]).mul(-1)?], 1).transposed(),
        1 => transposed_filter(&sums, 0),
        _ => sums.slice(1, 0, order).insert_axes(1, 1),
    })
}

/// `steps.components(mask, offsets)`
///
/// Numbers the connected sets of true elements in a boolean array from 1, as int32. The neighbours
/// of an element lie at the int32 `offsets` from it, in C order.
pub fn components(mask: &Array, offsets: &Array) -> Result<Array> {
    check(mask.dtype() == DType::Bool)?;
    int32_like(mask, offsets, |inputs, outputs| {
        label_components(inputs[0].elements(), inputs[1].elements(), outputs[0].elements_mut());
        Ok(())
    })
}

/// `steps.medians(order, runs)`
///
/// The position of the median of each window that slides over a vector, given the positions of its
/// elements in sorted order. A window is `[runs, 2]` starts and ends, in order. All are int32.
pub fn medians(order: &Array, runs: &Array) -> Result<Array> {
    check(order.dtype() == DType::Int32 && runs.rank() == 2 && runs.dim(1) == 2)?;
    int32_like(order, runs, |inputs, outputs| {
        let runs = cast_slice::<u32, _>(inputs[1].elements());
        find_medians(inputs[0].elements(), runs, outputs[0].elements_mut())
    })
}

/// Runs a loop that takes an array and an int32 table, and gives an int32 for each element.
#[inline(never)]
fn int32_like(
    array: &Array,
    table: &Array,
    function: fn(&[Input], &mut [Output]) -> Result<()>,
) -> Result<Array> {
    check(table.dtype() == DType::Int32)?;
    let spec = Spec { shape: array.shape().to_vec(), dtype: DType::Int32 };
    Ok(run_on_host(&[array, table], vec![spec], function)?.remove(0))
}
