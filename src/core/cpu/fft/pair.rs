//! A complex number in one SIMD register.

use std::ops::{Add, Mul, Sub};

#[cfg(target_feature = "simd128")]
mod lanes {
    pub use core::arch::wasm32::{
        f64x2 as new, f64x2_add as add, f64x2_mul as mul, f64x2_sub as sub, v128 as Lanes,
    };

    #[inline(always)]
    pub fn swap(a: Lanes) -> Lanes {
        core::arch::wasm32::i64x2_shuffle::<1, 0>(a, a)
    }
}

#[cfg(not(target_feature = "simd128"))]
mod lanes {
    pub type Lanes = [f64; 2];

    pub fn new(first: f64, second: f64) -> Lanes {
        [first, second]
    }

    pub fn add(a: Lanes, b: Lanes) -> Lanes {
        [a[0] + b[0], a[1] + b[1]]
    }

    pub fn sub(a: Lanes, b: Lanes) -> Lanes {
        [a[0] - b[0], a[1] - b[1]]
    }

    pub fn mul(a: Lanes, b: Lanes) -> Lanes {
        [a[0] * b[0], a[1] * b[1]]
    }

    pub fn swap(a: Lanes) -> Lanes {
        [a[1], a[0]]
    }
}

/// A complex number in memory.
pub type Point = [f64; 2];

/// Its operators work lane by lane.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Pair(lanes::Lanes);

impl Pair {
    #[inline(always)]
    pub fn new(re: f64, im: f64) -> Self {
        Self(lanes::new(re, im))
    }

    #[inline(always)]
    pub fn load(point: &Point) -> Self {
        // SAFETY: both types are 16 bytes in which any bits are valid.
        unsafe { std::mem::transmute(*point) }
    }

    #[inline(always)]
    pub fn point(self) -> Point {
        // SAFETY: as in `load`.
        unsafe { std::mem::transmute(self) }
    }

    #[inline(always)]
    pub fn swapped(self) -> Self {
        Self(lanes::swap(self.0))
    }

    /// The complex product.
    #[inline(always)]
    pub fn times(self, factor: Factor) -> Self {
        self * factor.re + self.swapped() * factor.im
    }
}

/// A complex number, spread out for multiplying by.
#[derive(Clone, Copy)]
pub struct Factor {
    pub re: Pair,
    /// Times a swapped number, this gives that number's product with the imaginary part.
    pub im: Pair,
}

impl Factor {
    #[inline(always)]
    pub fn of(&[re, im]: &Point) -> Self {
        Self { re: Pair::new(re, re), im: Pair::new(-im, im) }
    }
}

macro_rules! operators {
    ($($operator:ident $name:ident),*) => {$(
        impl $operator for Pair {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                Self(lanes::$name(self.0, other.0))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul);
