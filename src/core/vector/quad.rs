//! Four float32 lanes.

#[cfg(not(target_arch = "wasm32"))]
use super::lanewise;
use super::{Lane, Vector, simd_or};
#[cfg(not(target_arch = "wasm32"))]
use bytemuck::cast;
#[cfg(target_arch = "wasm32")]
use core::arch::wasm32::*;
use std::ops::{Add, Mul, Sub};

/// The parts of two complex numbers. Its operators work lane by lane.
#[derive(Clone, Copy)]
pub struct Quad(Vector);

impl Quad {
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self(value.splat())
    }

    /// Each number's parts change places.
    #[inline(always)]
    pub fn swapped(self) -> Self {
        Self(simd_or!(u32x4_shuffle::<1, 0, 3, 2>(self.0, self.0), {
            let [a, b, c, d]: [u32; 4] = cast(self.0);
            cast([b, a, d, c])
        }))
    }

    /// Each number times `i`.
    #[inline(always)]
    pub fn turned(self) -> Self {
        Self(super::turn::<f32>(self.0))
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $instruction:ident),*) => {$(
        impl $operator for Quad {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(simd_or!($instruction(self.0, other.0), lanewise(self.0, other.0, f32::$method)))
            }
        }
    )*};
}

operators!(Add add f32x4_add, Sub sub f32x4_sub, Mul mul f32x4_mul);
