//! Turns functions of single elements into loops over bytes, in a form that the compiler
//! vectorises.

use bytemuck::{NoUninit, Pod, bytes_of, pod_read_unaligned as read};

/// The operands' bytes; entries past the arity are empty.
pub type Inputs<'a> = [&'a [u8]; 3];
pub type Routine = fn(&mut [u8], &Inputs);

pub fn copy(out: &mut [u8], inputs: &Inputs) {
    out.copy_from_slice(inputs[0]);
}

#[inline(always)]
pub fn elements<T: Pod>(bytes: &[u8]) -> impl Iterator<Item = T> {
    bytes.chunks_exact(size_of::<T>()).map(read)
}

#[inline(always)]
pub fn store<T: NoUninit>(out: &mut [u8], values: impl Iterator<Item = T>) {
    for (slot, value) in out.chunks_exact_mut(size_of::<T>()).zip(values) {
        slot.copy_from_slice(bytes_of(&value));
    }
}

#[inline(always)]
pub fn map1<A: Pod, R: NoUninit>(out: &mut [u8], inputs: &Inputs, f: impl Fn(A) -> R) {
    store(out, elements(inputs[0]).map(f));
}

#[inline(always)]
pub fn map2<A: Pod, B: Pod, R: NoUninit>(out: &mut [u8], inputs: &Inputs, f: impl Fn(A, B) -> R) {
    store(out, elements(inputs[0]).zip(elements(inputs[1])).map(|(a, b)| f(a, b)));
}

/// Eight vectors to a round, for operations so cheap that the loop itself would take a third of
/// the time.
#[inline(always)]
pub fn map2_unrolled<T: Pod>(out: &mut [u8], inputs: &Inputs, f: impl Fn(T, T) -> T + Copy) {
    let (blocks, rest) = out.as_chunks_mut::<128>();
    let [(a, a_rest), (b, b_rest)] = [inputs[0].as_chunks::<128>(), inputs[1].as_chunks()];
    for ((out, a), b) in blocks.iter_mut().zip(a).zip(b) {
        map2(out, &[a, b, &[]], f);
    }
    map2(rest, &[a_rest, b_rest, &[]], f);
}

#[inline(always)]
pub fn map3<A: Pod, B: Pod>(out: &mut [u8], inputs: &Inputs, f: impl Fn(A, B, B) -> B) {
    let operands = elements(inputs[0]).zip(elements(inputs[1])).zip(elements(inputs[2]));
    store(out, operands.map(|((a, b), c)| f(a, b, c)));
}

/// One loop for all the functions of a type that are too slow to gain from inlining.
#[inline(never)]
pub fn call1<T: Pod>(out: &mut [u8], inputs: &Inputs, f: fn(T) -> T) {
    map1(out, inputs, f);
}

#[inline(never)]
pub fn call2<T: Pod>(out: &mut [u8], inputs: &Inputs, f: fn(T, T) -> T) {
    map2(out, inputs, f);
}

macro_rules! unary {
    (call $f:expr) => {
        |out, inputs| $crate::scalar::loops::routine::call1(out, inputs, $f)
    };
    ($f:expr) => {
        |out, inputs| $crate::scalar::loops::routine::map1(out, inputs, $f)
    };
}

macro_rules! binary {
    (call $f:expr) => {
        |out, inputs| $crate::scalar::loops::routine::call2(out, inputs, $f)
    };
    ($f:expr) => {
        |out, inputs| $crate::scalar::loops::routine::map2(out, inputs, $f)
    };
}

macro_rules! ternary {
    ($f:expr) => {
        |out, inputs| $crate::scalar::loops::routine::map3(out, inputs, $f)
    };
}

pub(super) use {binary, ternary, unary};
