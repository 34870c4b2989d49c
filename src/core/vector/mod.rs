//! Sixteen bytes of numbers: simd128 in wasm, and plain arrays elsewhere. No other module names an
//! instruction that is compiled in.

mod pair;
mod quad;

pub use pair::Pair;
pub use quad::Quad;

use bytemuck::{Pod, cast, cast_slice};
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
use simd_or;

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
    fn times(a: Vector, b: Vector) -> Vector;
}

macro_rules! lane {
    ($type:ty, $splat:ident, $add:ident, $mul:ident) => {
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
            fn times(a: Vector, b: Vector) -> Vector {
                simd_or!($mul(a, b), lanewise(a, b, Self::mul))
            }
        }
    };
}

lane!(f32, f32x4_splat, f32x4_add, f32x4_mul);
lane!(f64, f64x2_splat, f64x2_add, f64x2_mul);
lane!(Wrapping<u32>, u32x4_splat, u32x4_add, u32x4_mul);
lane!(Wrapping<u64>, u64x2_splat, u64x2_add, u64x2_mul);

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

/// A number whose vectors can be compared. That gives a mask, whose lanes have all bits set or none.
pub trait Ordered: Pod + PartialOrd {
    fn equal(a: Vector, b: Vector) -> Vector;
    fn below(a: Vector, b: Vector) -> Vector;
    fn at_most(a: Vector, b: Vector) -> Vector;

    /// Whether `low[k] <= high[k]` for every `k`.
    #[inline(always)]
    fn all_ordered(low: &[Self; 16], high: &[Self; 16]) -> bool {
        let vectors =
            |values| cast_slice::<Self, [u8; 16]>(values).iter().map(|&bytes| cast(bytes));
        let masks = vectors(low).zip(vectors(high)).map(|(low, high)| Self::at_most(low, high));
        let all = masks.fold(cast([u8::MAX; 16]), both);
        simd_or!(u8x16_all_true(all), all == u128::MAX)
    }
}

macro_rules! ordered {
    ($($type:ty: $equal:ident $below:ident $at_most:ident),*) => {$(
        impl Ordered for $type {
            ordered!(@method equal eq $equal);
            ordered!(@method below lt $below);
            ordered!(@method at_most le $at_most);
        }
    )*};
    (@method $name:ident $holds:ident $instruction:ident) => {
        #[inline(always)]
        fn $name(a: Vector, b: Vector) -> Vector {
            simd_or!($instruction(a, b), {
                let mask = |holds| cast([if holds { u8::MAX } else { 0 }; size_of::<Self>()]);
                lanewise(a, b, |a: Self, b| mask(a.$holds(&b)))
            })
        }
    };
}

ordered!(
    u8: u8x16_eq u8x16_lt u8x16_le,
    i32: i32x4_eq i32x4_lt i32x4_le,
    i64: i64x2_eq i64x2_lt i64x2_le,
    f32: f32x4_eq f32x4_lt f32x4_le,
    f64: f64x2_eq f64x2_lt f64x2_le
);

/// The larger or the smaller in each lane, of float32 or float64. It is `a` if either is NaN.
#[inline(always)]
pub fn extreme<T: Ordered, const GREATEST: bool>(a: Vector, b: Vector) -> Vector {
    simd_or!(
        match (size_of::<T>(), GREATEST) {
            (4, true) => f32x4_pmax(a, b),
            (4, false) => f32x4_pmin(a, b),
            (_, true) => f64x2_pmax(a, b),
            (_, false) => f64x2_pmin(a, b),
        },
        blended(if GREATEST { T::below(a, b) } else { T::below(b, a) }, b, a),
    )
}

/// The bits that are set in both.
#[inline(always)]
pub fn both(a: Vector, b: Vector) -> Vector {
    simd_or!(v128_and(a, b), a & b)
}

/// The bits of `set` where those of the mask are set, and otherwise those of `clear`.
#[inline(always)]
pub fn blended(mask: Vector, set: Vector, clear: Vector) -> Vector {
    simd_or!(v128_bitselect(set, clear, mask), set & mask | clear & !mask)
}

/// Two masks as one, whose lanes are half as wide.
#[inline(always)]
pub fn narrowed_masks(first: Vector, second: Vector) -> Vector {
    simd_or!(i8x16_narrow_i16x8(first, second), {
        let halves: [u16; 16] = cast([first, second]);
        cast(halves.map(|half| half as u8))
    })
}

/// A mask of lanes twice as wide, for each half of a mask.
#[inline(always)]
pub fn widened_mask(mask: Vector) -> [Vector; 2] {
    simd_or!(
        [i16x8_extend_low_i8x16(mask), i16x8_extend_high_i8x16(mask)],
        cast(cast::<_, [u8; 16]>(mask).map(|byte| [byte; 2])),
    )
}
