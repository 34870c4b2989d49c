//! Sixteen bytes of numbers: simd128 in wasm, and plain arrays elsewhere.

use bytemuck::Pod;
#[cfg(target_arch = "wasm32")]
use core::arch::wasm32::*;
use std::num::Wrapping;
use std::ops::{Add, Mul, Sub};

#[cfg(target_arch = "wasm32")]
pub type Vector = v128;
#[cfg(not(target_arch = "wasm32"))]
pub type Vector = u128;

pub const VECTOR_BYTES: usize = size_of::<Vector>();

/// A number that fills a lane of a vector.
pub trait Lane: Pod + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    fn splat(self) -> Vector;
    fn plus(a: Vector, b: Vector) -> Vector;
    fn times(a: Vector, b: Vector) -> Vector;
}

macro_rules! lane {
    ($type:ty, $word:ty, $splat:ident, $add:ident, $mul:ident) => {
        #[cfg(target_arch = "wasm32")]
        impl Lane for $type {
            #[inline(always)]
            fn splat(self) -> Vector {
                $splat(bytemuck::cast::<Self, $word>(self))
            }
            #[inline(always)]
            fn plus(a: Vector, b: Vector) -> Vector {
                $add(a, b)
            }
            #[inline(always)]
            fn times(a: Vector, b: Vector) -> Vector {
                $mul(a, b)
            }
        }

        #[cfg(not(target_arch = "wasm32"))]
        impl Lane for $type {
            fn splat(self) -> Vector {
                bytemuck::cast([self; VECTOR_BYTES / size_of::<Self>()])
            }
            fn plus(a: Vector, b: Vector) -> Vector {
                lanewise(a, b, Self::add)
            }
            fn times(a: Vector, b: Vector) -> Vector {
                lanewise(a, b, Self::mul)
            }
        }
    };
}

lane!(f32, f32, f32x4_splat, f32x4_add, f32x4_mul);
lane!(f64, f64, f64x2_splat, f64x2_add, f64x2_mul);
lane!(Wrapping<u32>, u32, u32x4_splat, u32x4_add, u32x4_mul);
lane!(Wrapping<u64>, u64, u64x2_splat, u64x2_add, u64x2_mul);

#[cfg(not(target_arch = "wasm32"))]
fn lanewise<T: Pod>(a: Vector, b: Vector, operation: impl Fn(T, T) -> T) -> Vector {
    let (mut a, b) = ([a], [b]);
    let pairs = bytemuck::cast_slice_mut(&mut a).iter_mut().zip(bytemuck::cast_slice(&b));
    pairs.for_each(|(a, b)| *a = operation(*a, *b));
    a[0]
}

/// Multiplies complex numbers by `i`, which is exact.
#[cfg(target_arch = "wasm32")]
#[inline(always)]
pub fn turn<T>(z: Vector) -> Vector {
    match size_of::<T>() {
        4 => v128_xor(u32x4_shuffle::<1, 0, 3, 2>(z, z), f32x4(-0.0, 0.0, -0.0, 0.0)),
        _ => v128_xor(u64x2_shuffle::<1, 0>(z, z), f64x2(-0.0, 0.0)),
    }
}

/// Multiplies complex numbers by `i`, which is exact.
#[cfg(not(target_arch = "wasm32"))]
pub fn turn<T>(z: Vector) -> Vector {
    match (size_of::<T>(), bytemuck::cast::<_, [f32; 4]>(z), bytemuck::cast::<_, [f64; 2]>(z)) {
        (4, [a, b, c, d], _) => bytemuck::cast([-b, a, -d, c]),
        (_, _, [a, b]) => bytemuck::cast([-b, a]),
    }
}
