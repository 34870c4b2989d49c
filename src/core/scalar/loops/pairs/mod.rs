//! Loops over the functions of `math::pairs`. An element's result depends on its operands alone,
//! and not on its place or its neighbours.
//!
//! A long function runs as several short passes over a block, since the processor overlaps more
//! rounds of a shorter loop.

use super::Staging;
use super::routine::{Inputs, elements, map1};
use crate::dtype::DType::{Float32, Float64};
use crate::scalar::math::coefficients::{LOG2_E_PARTS, LOG10_E_PARTS, THIRD_PARTS};
use crate::scalar::math::pairs::{self, Parts, Reduced};
use crate::scalar::math::tables::{exp_table, log_table};
use crate::scalar::math::{real, vector};
use crate::vector::Pair;
use std::f64::consts::LN_2;
use std::mem::MaybeUninit;

/// The most pairs in a block.
const BLOCK: usize = 128;

type Lanes = [u8; 16];
/// Computes a block of one or two operands, and leaves NaN for those that it cannot take.
type Fast = fn(&mut [Lanes], &[Lanes], &[Lanes]);
type Exact = fn(f64, f64) -> f64;

#[inline(never)]
fn run(out: &mut [u8], inputs: &Inputs, fast: Fast, exact: Exact) {
    let (x, y) = (inputs[0], if inputs[1].is_empty() { inputs[0] } else { inputs[1] });
    for (number, out) in out.chunks_mut(16 * BLOCK).enumerate() {
        let [x, y] = [x, y].map(|bytes| &bytes[number * 16 * BLOCK..][..out.len()]);
        let (whole, odd) = out.as_chunks_mut();
        fast(whole, x.as_chunks().0, y.as_chunks().0);
        if !odd.is_empty() {
            let last = |bytes: &[u8]| [bytemuck::cast([*bytes.last_chunk::<8>().unwrap(); 2])];
            let mut result = [[0; 16]];
            fast(&mut result, &last(x), &last(y));
            odd.copy_from_slice(&result[0][..8]);
        }
        if has_nan(out) {
            let read = |bytes: &[u8], at: usize| bytemuck::pod_read_unaligned(&bytes[at..][..8]);
            redo(out, |at| exact(read(x, at), read(y, at)));
        }
    }
}

/// Replaces each NaN by a function of its offset in bytes.
#[inline(always)]
fn redo(out: &mut [u8], exact: impl Fn(usize) -> f64) {
    for (number, slot) in out.as_chunks_mut().0.iter_mut().enumerate() {
        if f64::from_ne_bytes(*slot).is_nan() {
            *slot = exact(8 * number).to_ne_bytes();
        }
    }
}

/// Whether a mask is set for any pair of `bytes`, or for an element that is left over.
#[inline(always)]
fn any(bytes: &[u8], mask: impl Fn(Pair) -> Pair) -> bool {
    let (fours, rest) = bytes.as_chunks::<64>();
    let mut found = Pair::splat(0.0);
    for four in fours {
        let [a, b, c, d] = bytemuck::cast::<_, [Lanes; 4]>(*four).map(Pair::from_bytes);
        found = found | (mask(a) | mask(b)) | (mask(c) | mask(d));
    }
    elements(rest).fold(found, |found, x| found | mask(Pair::splat(x))).low_words() != [0, 0]
}

fn has_nan(values: &[u8]) -> bool {
    any(values, |x| x.ne(x))
}

/// What one pass leaves for the next.
struct Stage<T>([MaybeUninit<T>; BLOCK]);

impl<T> Stage<T> {
    #[inline(always)]
    fn new() -> Self {
        Self([const { MaybeUninit::uninit() }; BLOCK])
    }

    #[inline(always)]
    fn fill(&mut self, values: impl Iterator<Item = T>) -> &mut [T] {
        let count = self.0.iter_mut().zip(values).map(|(slot, value)| slot.write(value)).count();
        // SAFETY: that many have just been written.
        unsafe { self.0[..count].assume_init_mut() }
    }
}

#[inline(always)]
fn read(lanes: &[Lanes]) -> impl Iterator<Item = Pair> {
    lanes.iter().map(|&bytes| Pair::from_bytes(bytes))
}

#[inline(always)]
fn write(out: &mut [Lanes], values: impl Iterator<Item = Pair>) {
    out.iter_mut().zip(values).for_each(|(slot, value)| *slot = value.bytes());
}

#[inline(never)]
fn exp_pass(out: &mut [Lanes], reduced: &[[Pair; 2]], offset: f64) {
    let table = exp_table();
    write(out, reduced.iter().map(|&reduced| pairs::exp_reduced(reduced, offset, table)));
}

#[inline(never)]
fn log_pass<'s>(stage: &'s mut Stage<Parts>, x: &[Lanes]) -> &'s mut [Parts] {
    let table = log_table();
    stage.fill(read(x).map(|x| pairs::log_parts(x, table)))
}

/// Replaces each pair by a function of it and of the one in its place among `others`.
#[inline(always)]
fn update<T>(out: &mut [Lanes], others: impl Iterator<Item = T>, f: impl Fn(Pair, T) -> Pair) {
    for (slot, other) in out.iter_mut().zip(others) {
        *slot = f(Pair::from_bytes(*slot), other).bytes();
    }
}

#[inline(never)]
fn exponentials(out: &mut [Lanes], x: &[Lanes], _: &[Lanes]) {
    exp_pass(out, Stage::new().fill(read(x).map(pairs::reduce_for_exp)), 0.0);
    update(out, read(x), pairs::limit_exp);
}

pub fn exp(out: &mut [u8], inputs: &Inputs) {
    run(out, inputs, exponentials, |x, _| libm::exp(x));
}

pub fn exp2(out: &mut [u8], inputs: &Inputs) {
    let fast: Fast =
        |out, x, _| exp_pass(out, Stage::new().fill(read(x).map(pairs::reduce_for_exp2)), 0.0);
    run(out, inputs, fast, |x, _| libm::pow(2.0, x));
}

pub fn expit(out: &mut [u8], inputs: &Inputs) {
    let fast: Fast = |out, x, _| {
        exponentials(out, Stage::new().fill(read(x).map(|x| (x ^ -0.0).bytes())), &[]);
        update(out, read(x), |exponential, _| Pair::splat(1.0) / (exponential + 1.0));
    };
    run(out, inputs, fast, |x, _| 1.0 / (1.0 + libm::exp(-x)));
}

pub fn expm1(out: &mut [u8], inputs: &Inputs) {
    let fast: Fast = |out, x, _| {
        // Below -40, the result rounds to -1.
        let reduced = |x: Pair| pairs::reduce_for_exp(x.lt(-40.0).select((-40.0).into(), x));
        exp_pass(out, Stage::new().fill(read(x).map(reduced)), 1.0);
        update(out, read(x), pairs::expm1);
    };
    run(out, inputs, fast, |x, _| libm::expm1(x));
}

/// `exp(factor * |x|)`, where `beyond` stands for an exponent that is past 690.
#[inline(never)]
fn exp_of_size(out: &mut [Lanes], x: &[Lanes], factor: f64, beyond: f64) {
    let exponents = read(x).map(|x| x.abs() * factor).map(|x| x.gt(690.0).select(beyond.into(), x));
    exp_pass(out, Stage::new().fill(exponents.map(pairs::reduce_for_exp)), 0.0);
}

pub fn sinh(out: &mut [u8], inputs: &Inputs) {
    let fast: Fast = |out, x, _| {
        exp_of_size(out, x, 1.0, f64::NAN);
        update(out, read(x), pairs::sinh);
    };
    run(out, inputs, fast, |x, _| libm::sinh(x));
}

pub fn cosh(out: &mut [u8], inputs: &Inputs) {
    let fast: Fast = |out, x, _| {
        exp_of_size(out, x, 1.0, f64::NAN);
        update(out, read(x), |exponential, _| exponential * 0.5 + Pair::splat(0.5) / exponential);
    };
    run(out, inputs, fast, |x, _| libm::cosh(x));
}

pub fn tanh(out: &mut [u8], inputs: &Inputs) {
    let fast: Fast = |out, x, _| {
        exp_of_size(out, x, 2.0, 690.0);
        update(out, read(x), |exponential, x| pairs::tanh(x, exponential));
    };
    run(out, inputs, fast, |x, _| x + x);
}

pub fn log(out: &mut [u8], inputs: &Inputs) {
    run(out, inputs, |out, x, _| write(out, read(x).map(pairs::log)), |x, _| libm::log(x));
}

#[inline(never)]
fn scaled_log(out: &mut [Lanes], x: &[Lanes], factor: [f64; 2]) {
    let scaled = |&parts| pairs::times(parts, factor.map(Pair::splat));
    write(out, log_pass(&mut Stage::new(), x).iter().map(scaled).map(|[high, low]| high + low));
}

pub fn log2(out: &mut [u8], inputs: &Inputs) {
    run(out, inputs, |out, x, _| scaled_log(out, x, LOG2_E_PARTS), |x, _| libm::log2(x));
}

pub fn log10(out: &mut [u8], inputs: &Inputs) {
    run(out, inputs, |out, x, _| scaled_log(out, x, LOG10_E_PARTS), |x, _| libm::log10(x));
}

#[inline(never)]
fn log1p_pass(out: &mut [Lanes], x: &[Lanes], _: &[Lanes]) {
    write(out, read(x).map(|x| x + 1.0));
    let mut stage = Stage::new();
    let logarithms = log_pass(&mut stage, out).iter();
    write(out, read(x).zip(logarithms).map(|(x, &parts)| pairs::log1p(x, parts)));
}

pub fn log1p(out: &mut [u8], inputs: &Inputs) {
    run(out, inputs, log1p_pass, |x, _| libm::log1p(x));
}

/// `factor * log1p(argument(|x|))`, with the sign of `x`.
#[inline(always)]
fn odd_log1p(out: &mut [Lanes], x: &[Lanes], factor: f64, argument: impl Fn(Pair) -> Pair) {
    log1p_pass(out, Stage::new().fill(read(x).map(|x| argument(x.abs()).bytes())), &[]);
    scale_with_sign(out, x, factor);
}

#[inline(never)]
fn scale_with_sign(out: &mut [Lanes], x: &[Lanes], factor: f64) {
    update(out, read(x), |size, x| (size * factor) | x.signs());
}

pub fn arcsinh(out: &mut [u8], inputs: &Inputs) {
    let fast: Fast =
        |out, x, _| odd_log1p(out, x, 1.0, |x| x + x * x / ((x * x + 1.0).sqrt() + 1.0));
    run(out, inputs, fast, |x, _| libm::asinh(x));
}

pub fn arccosh(out: &mut [u8], inputs: &Inputs) {
    let fast: Fast = |out, x, _| {
        let argument = |t: Pair| (t + (t * t + (t + t)).sqrt()) | t.lt(0.0);
        log1p_pass(out, Stage::new().fill(read(x).map(|x| argument(x - 1.0).bytes())), &[]);
    };
    run(out, inputs, fast, |x, _| if x > 1.0 { libm::log(x) + LN_2 } else { f64::NAN });
}

pub fn arctanh(out: &mut [u8], inputs: &Inputs) {
    let fast: Fast = |out, x, _| {
        odd_log1p(out, x, 0.5, |x| ((x + x * x / (Pair::splat(1.0) - x)) * 2.0) | x.gt(1.0));
    };
    run(out, inputs, fast, |x, _| if x.abs() == 1.0 { x * f64::INFINITY } else { f64::NAN });
}

#[inline(never)]
fn circle_pass<'s>(stage: &'s mut Stage<Reduced>, x: &[Lanes]) -> &'s [Reduced] {
    let mut angles = Stage::new();
    stage.fill(
        angles.fill(read(x).map(pairs::reduce_angle)).iter().map(|&angle| Reduced::new(angle)),
    )
}

#[inline(never)]
fn sines(out: &mut [Lanes], x: &[Lanes], quarter_turns: u64) {
    write(out, circle_pass(&mut Stage::new(), x).iter().map(|angle| angle.sin(quarter_turns)));
}

pub fn sin(out: &mut [u8], inputs: &Inputs) {
    run(out, inputs, |out, x, _| sines(out, x, 0), |x, _| libm::sin(x));
}

pub fn cos(out: &mut [u8], inputs: &Inputs) {
    run(out, inputs, |out, x, _| sines(out, x, 1), |x, _| libm::cos(x));
}

pub fn tan(out: &mut [u8], inputs: &Inputs) {
    let fast: Fast =
        |out, x, _| write(out, circle_pass(&mut Stage::new(), x).iter().map(|angle| angle.tan()));
    run(out, inputs, fast, |x, _| libm::tan(x));
}

#[inline(never)]
fn arcsin_pass<'s>(stage: &'s mut Stage<Parts>, x: &[Lanes]) -> &'s [Parts] {
    stage.fill(read(x).map(pairs::reduced_arcsin))
}

pub fn arcsin(out: &mut [u8], inputs: &Inputs) {
    let fast: Fast = |out, x, _| {
        write(
            out,
            read(x).zip(arcsin_pass(&mut Stage::new(), x)).map(|(x, &a)| pairs::arcsin(x, a)),
        );
    };
    run(out, inputs, fast, |_, _| f64::NAN);
}

pub fn arccos(out: &mut [u8], inputs: &Inputs) {
    let fast: Fast = |out, x, _| {
        write(
            out,
            read(x).zip(arcsin_pass(&mut Stage::new(), x)).map(|(x, &a)| pairs::arccos(x, a)),
        );
    };
    run(out, inputs, fast, |_, _| f64::NAN);
}

#[inline(never)]
fn angles(out: &mut [Lanes], y: &[Lanes], x: &[Lanes]) {
    let mut stage = Stage::new();
    let reduced = stage.fill(read(y).zip(read(x)).map(|(y, x)| pairs::reduce_for_arctan(y, x)));
    write(out, reduced.iter().zip(read(y)).map(|(&reduced, y)| pairs::arctan_reduced(reduced, y)));
}

pub fn arctan2(out: &mut [u8], inputs: &Inputs) {
    run(out, inputs, angles, libm::atan2);
}

pub fn arctan(out: &mut [u8], inputs: &Inputs) {
    let fast: Fast = |out, y, _| {
        angles(out, y, Stage::new().fill(y.iter().map(|_| Pair::splat(1.0).bytes())));
    };
    run(out, inputs, fast, |y, _| libm::atan(y));
}

/// The magnitudes of complex numbers, with the same bits as `vector::modulus`.
pub fn modulus(out: &mut [u8], inputs: &Inputs) {
    for (out, z) in out.chunks_mut(16 * BLOCK).zip(inputs[0].chunks(32 * BLOCK)) {
        let (whole, odd) = out.as_chunks_mut();
        let twos = z.as_chunks::<16>().0.as_chunks().0.iter();
        write(whole, twos.map(|&[a, b]| pairs::modulus(Pair::from_bytes(a), Pair::from_bytes(b))));
        odd.fill(u8::MAX);
        if has_nan(out) {
            redo(out, |at| {
                let [re, im] = bytemuck::pod_read_unaligned(&z[2 * at..][..16]);
                vector::modulus(re, im)
            });
        }
    }
}

fn powers(out: &mut [Lanes], x: &[Lanes], y: &[Lanes]) {
    let first = elements(y.as_flattened()).next().unwrap_or(0.0);
    let common = if any(y.as_flattened(), |y| y.ne(first)) { f64::NAN } else { first };
    // A negative number has no real fractional power, so there are no signs to keep.
    let is_fractional = (common - common.trunc()).abs() > 0.0;
    match common {
        // Adding 0 makes the root of -0 positive.
        0.5 => return write(out, read(x).map(|x| x.sqrt() + 0.0)),
        -1.0 => return write(out, read(x).map(|x| Pair::splat(1.0) / x)),
        _ if is_fractional => {}
        _ => write(out, read(x).map(Pair::abs)),
    }
    let mut stage = Stage::new();
    let parts = log_pass(&mut stage, if is_fractional { x } else { out });
    for (parts, y) in parts.iter_mut().zip(read(y)) {
        *parts = pairs::reduce_parts_for_exp(pairs::power_exponent(y, *parts));
    }
    exp_pass(out, parts, 0.0);
    if !is_fractional {
        update(out, read(x).zip(read(y)), |magnitude, (x, y)| pairs::signed_power(x, y, magnitude));
    }
}

pub fn power(out: &mut [u8], inputs: &Inputs) {
    if any(inputs[1], |y| y.ne(2.0)) {
        run(out, inputs, powers, real::power);
    } else {
        map1(out, inputs, |x: f64| x * x);
    }
}

pub fn cbrt(out: &mut [u8], inputs: &Inputs) {
    // Lifts subnormals, by a cube.
    const LIFT: f64 = (1 << 18) as f64;
    let fast: Fast = |out, x, _| {
        let if_small = |x: Pair, factor: f64| x.abs().lt(1.0).select(factor.into(), 1.0.into());
        write(out, read(x).map(|x| x.abs() * if_small(x, LIFT * LIFT * LIFT)));
        let mut stage = Stage::new();
        let parts = log_pass(&mut stage, out);
        for parts in &mut *parts {
            *parts =
                pairs::reduce_parts_for_exp(pairs::times(*parts, THIRD_PARTS.map(Pair::splat)));
        }
        exp_pass(out, parts, 0.0);
        update(out, read(x), |root, x| (root * if_small(x, 1.0 / LIFT)) | x.signs());
    };
    run(out, inputs, fast, |x, _| x);
}

/// Goes through double precision, but for squares, which come out the same without.
pub fn power_single(out: &mut [u8], inputs: &Inputs) {
    // A fold vectorises, where `all` would stop to test each element.
    if elements(inputs[1]).fold(0, |differences, y: u32| differences | y ^ 2f32.to_bits()) == 0 {
        return map1(out, inputs, |x: f32| x * x);
    }
    let (outer, inner) = ((Float32, Float32), (Float64, Float64));
    Staging { outer, inner }.run(power, out, inputs);
}

pub fn complex_multiply(out: &mut [u8], inputs: &Inputs) {
    let operands = read(inputs[0].as_chunks().0).zip(read(inputs[1].as_chunks().0));
    write(out.as_chunks_mut().0, operands.map(|(a, b)| pairs::complex_product(a, b)));
}

pub fn complex_divide(out: &mut [u8], inputs: &Inputs) {
    let out: &mut [Lanes] = out.as_chunks_mut().0;
    let (a, b) = (&inputs[0].as_chunks().0[..out.len()], &inputs[1].as_chunks().0[..out.len()]);
    let mut first = 0;
    while first < out.len() {
        // A number that is left over goes with itself.
        let second = (first + 1).min(out.len() - 1);
        let two = |z: &[Lanes]| [z[first], z[second]].map(Pair::from_bytes);
        [out[first], out[second]] = pairs::complex_quotients(two(a), two(b)).map(Pair::bytes);
        first += 2;
    }
}

#[cfg(test)]
mod tests;
