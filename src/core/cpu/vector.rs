//! Sixteen bytes of numbers: simd128 in wasm, and plain arrays elsewhere. No other file of `cpu`
//! names an instruction that is compiled in.

use bytemuck::{Pod, cast};
#[cfg(target_arch = "wasm32")]
use core::arch::wasm32::*;
use std::num::Wrapping;
use std::ops::{Add, Mul, Sub};

#[cfg(target_arch = "wasm32")]
pub type Vector = v128;
#[cfg(not(target_arch = "wasm32"))]
pub type Vector = u128;

pub const VECTOR_BYTES: usize = size_of::<Vector>();

/// The first expression in wasm, and the second elsewhere.
macro_rules! simd_or {
    ($simd:expr, $plain:expr $(,)?) => {{
        #[cfg(target_arch = "wasm32")]
        let result = $simd;
        #[cfg(not(target_arch = "wasm32"))]
        let result = $plain;
        result
    }};
}

#[cfg(not(target_arch = "wasm32"))]
fn lanewise<T: Pod>(a: Vector, b: Vector, operation: impl Fn(T, T) -> T) -> Vector {
    let (mut a, b) = ([a], [b]);
    let pairs = bytemuck::cast_slice_mut(&mut a).iter_mut().zip(bytemuck::cast_slice(&b));
    pairs.for_each(|(a, b)| *a = operation(*a, *b));
    a[0]
}

/// A number that fills a lane of a vector.
pub trait Lane: Pod + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    fn splat(self) -> Vector;
    fn plus(a: Vector, b: Vector) -> Vector;
    fn minus(a: Vector, b: Vector) -> Vector;
    fn times(a: Vector, b: Vector) -> Vector;
}

macro_rules! lane {
    ($type:ty, $splat:ident, $add:ident, $sub:ident, $mul:ident) => {
        impl Lane for $type {
            #[inline(always)]
            fn splat(self) -> Vector {
                simd_or!($splat(cast(self)), cast([self; VECTOR_BYTES / size_of::<Self>()]))
            }
            #[inline(always)]
            fn plus(a: Vector, b: Vector) -> Vector {
                simd_or!($add(a, b), lanewise(a, b, Self::add))
            }
            #[inline(always)]
            fn minus(a: Vector, b: Vector) -> Vector {
                simd_or!($sub(a, b), lanewise(a, b, Self::sub))
            }
            #[inline(always)]
            fn times(a: Vector, b: Vector) -> Vector {
                simd_or!($mul(a, b), lanewise(a, b, Self::mul))
            }
        }
    };
}

lane!(f32, f32x4_splat, f32x4_add, f32x4_sub, f32x4_mul);
lane!(f64, f64x2_splat, f64x2_add, f64x2_sub, f64x2_mul);
lane!(Wrapping<u32>, u32x4_splat, u32x4_add, u32x4_sub, u32x4_mul);
lane!(Wrapping<u64>, u64x2_splat, u64x2_add, u64x2_sub, u64x2_mul);

/// Two float64 lanes, which often hold a complex number. Its operators work lane by lane.
#[derive(Clone, Copy)]
pub struct Pair(Vector);

impl Pair {
    #[inline(always)]
    pub fn new(first: f64, second: f64) -> Self {
        Self(simd_or!(f64x2(first, second), cast([first, second])))
    }

    #[inline(always)]
    pub fn splat(value: f64) -> Self {
        Self(value.splat())
    }

    #[inline(always)]
    pub fn load(lanes: &[f64; 2]) -> Self {
        Self(cast(*lanes))
    }

    #[inline(always)]
    pub fn lanes(self) -> [f64; 2] {
        cast(self.0)
    }

    #[inline(always)]
    pub fn swapped(self) -> Self {
        Self(simd_or!(u64x2_shuffle::<1, 0>(self.0, self.0), self.0.rotate_left(64)))
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $lanewise:ident),*) => {$(
        impl $operator for Pair {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(f64::$lanewise(self.0, other.0))
            }
        }
    )*};
}

operators!(Add add plus, Sub sub minus, Mul mul times);

/// Multiplies complex numbers, whose parts have the type `T`, by `i`. That is exact.
#[inline(always)]
pub fn turn<T>(z: Vector) -> Vector {
    match size_of::<T>() {
        4 => simd_or!(v128_xor(u32x4_shuffle::<1, 0, 3, 2>(z, z), f32x4(-0.0, 0.0, -0.0, 0.0)), {
            let [a, b, c, d]: [f32; 4] = cast(z);
            cast([-b, a, -d, c])
        }),
        _ => simd_or!(v128_xor(u64x2_shuffle::<1, 0>(z, z), f64x2(-0.0, 0.0)), {
            let [a, b]: [f64; 2] = cast(z);
            cast([-b, a])
        }),
    }
}

#[inline(always)]
pub fn transposed(square: [[u32; 4]; 4]) -> [[u32; 4]; 4] {
    simd_or!(
        {
            let zip = |a, b| [u32x4_shuffle::<0, 4, 1, 5>(a, b), u32x4_shuffle::<2, 6, 3, 7>(a, b)];
            let [a, b, c, d]: [Vector; 4] = cast(square);
            let ([low, high], [other_low, other_high]) = (zip(a, c), zip(b, d));
            cast([zip(low, other_low), zip(high, other_high)])
        },
        std::array::from_fn(|k| square.map(|line| line[k])),
    )
}

/// A bit for each byte of 0 or 1, from the lowest bit up.
#[inline(always)]
pub fn sixteen_bits(mask: [u8; 16]) -> u16 {
    simd_or!(
        i8x16_bitmask(i8x16_neg(cast(mask))),
        mask.iter().rfold(0, |bits, &set| bits << 1 | u16::from(set)),
    )
}

/// A number that can be compared sixteen at a time.
pub trait Ordered: Pod + PartialOrd {
    /// Whether `low[k] <= high[k]` for every `k`.
    fn all_ordered(low: &[Self; 16], high: &[Self; 16]) -> bool;
}

macro_rules! ordered {
    ($($type:ty: $at_most:ident),*) => {$(
        impl Ordered for $type {
            #[inline(always)]
            fn all_ordered(low: &[Self; 16], high: &[Self; 16]) -> bool {
                simd_or!(
                    {
                        let [low, high]: [[Vector; size_of::<Self>()]; 2] = [cast(*low), cast(*high)];
                        let ordered = low.into_iter().zip(high).map(|(low, high)| $at_most(low, high));
                        u8x16_all_true(ordered.fold(u8x16_splat(u8::MAX), |all, next| v128_and(all, next)))
                    },
                    low.iter().zip(high).all(|(low, high)| low <= high),
                )
            }
        }
    )*};
}

ordered!(u8: u8x16_le, i32: i32x4_le, i64: i64x2_le, f32: f32x4_le, f64: f64x2_le);
