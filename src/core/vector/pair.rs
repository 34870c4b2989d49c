//! Two float64 lanes.

#[cfg(not(target_arch = "wasm32"))]
use super::lanewise;
use super::{Lane, Ordered, Vector, blended, simd_or};
use bytemuck::cast;
#[cfg(target_arch = "wasm32")]
use core::arch::wasm32::*;
use std::num::Wrapping;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

/// Two numbers, or the parts of a complex one. Its operators work lane by lane, and take a number
/// on the right too. A comparison gives a mask, whose lanes have all bits set or none.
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
    pub fn of_bits(bits: u64) -> Self {
        Self(Wrapping(bits).splat())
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
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(cast(bytes))
    }

    #[inline(always)]
    pub fn bytes(self) -> [u8; 16] {
        cast(self.0)
    }

    #[inline(always)]
    pub fn swapped(self) -> Self {
        Self(simd_or!(u64x2_shuffle::<1, 0>(self.0, self.0), self.0.rotate_left(64)))
    }

    /// The complex number times `i`.
    #[inline(always)]
    pub fn turned(self) -> Self {
        Self(super::turn::<f64>(self.0))
    }

    /// From the bytes of two float32.
    #[inline(always)]
    pub fn from_singles(bytes: [u8; 8]) -> Self {
        Self(simd_or!(
            f64x2_promote_low_f32x4(u64x2_splat(cast(bytes))),
            cast(cast::<_, [f32; 2]>(bytes).map(f64::from)),
        ))
    }

    /// The bytes of the nearest two float32.
    #[inline(always)]
    pub fn singles(self) -> [u8; 8] {
        simd_or!(
            cast(u64x2_extract_lane::<0>(f32x4_demote_f64x2_zero(self.0))),
            cast(self.lanes().map(|lane| lane as f32)),
        )
    }

    /// The first lanes of both, and their second lanes.
    #[inline(always)]
    pub fn zip(self, other: Self) -> [Self; 2] {
        simd_or!(
            [u64x2_shuffle::<0, 2>(self.0, other.0), u64x2_shuffle::<1, 3>(self.0, other.0)]
                .map(Self),
            [0, 1].map(|lane| Self::new(self.lanes()[lane], other.lanes()[lane])),
        )
    }

    /// The lowest 32 bits of each lane.
    #[inline(always)]
    pub fn low_words(self) -> [u32; 2] {
        simd_or!(
            [u32x4_extract_lane::<0>(self.0), u32x4_extract_lane::<2>(self.0)],
            self.lanes().map(|lane| lane.to_bits() as u32),
        )
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        self & Self::of_bits(u64::MAX >> 1)
    }

    /// The sign bits alone.
    #[inline(always)]
    pub fn signs(self) -> Self {
        self & -0.0
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(simd_or!(f64x2_sqrt(self.0), cast(self.lanes().map(f64::sqrt))))
    }

    /// Adds the lanes as integers.
    #[inline(always)]
    pub fn add_bits(self, other: Self) -> Self {
        Self(Wrapping::<u64>::plus(self.0, other.0))
    }

    #[inline(always)]
    pub fn shift_left(self, bits: u32) -> Self {
        Self(simd_or!(u64x2_shl(self.0, bits), lanewise(self.0, 0, |a: u64, _| a << bits)))
    }

    #[inline(always)]
    pub fn shift_right(self, bits: u32) -> Self {
        Self(simd_or!(u64x2_shr(self.0, bits), lanewise(self.0, 0, |a: u64, _| a >> bits)))
    }

    #[inline(always)]
    pub fn lt(self, other: impl Into<Self>) -> Self {
        Self(f64::below(self.0, other.into().0))
    }

    #[inline(always)]
    pub fn gt(self, other: impl Into<Self>) -> Self {
        other.into().lt(self)
    }

    #[inline(always)]
    pub fn eq(self, other: impl Into<Self>) -> Self {
        Self(f64::equal(self.0, other.into().0))
    }

    #[inline(always)]
    pub fn ne(self, other: impl Into<Self>) -> Self {
        let (a, b) = (self.0, other.into().0);
        Self(simd_or!(f64x2_ne(a, b), !f64::equal(a, b)))
    }

    /// Zero where the mask is set.
    #[inline(always)]
    pub fn unless(self, mask: Self) -> Self {
        Self(simd_or!(v128_andnot(self.0, mask.0), self.0 & !mask.0))
    }

    /// Of a mask: the lanes of `set` where it is set, and otherwise those of `clear`.
    #[inline(always)]
    pub fn select(self, set: Self, clear: Self) -> Self {
        Self(blended(self.0, set.0, clear.0))
    }
}

impl From<f64> for Pair {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self::splat(value)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $instruction:ident $lane:ty),*) => {$(
        impl<Other: Into<Pair>> $operator<Other> for Pair {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Other) -> Self {
                let (a, b) = (self.0, other.into().0);
                Self(simd_or!($instruction(a, b), lanewise(a, b, |a: $lane, b| a.$method(b))))
            }
        }
    )*};
}

operators!(
    Add add f64x2_add f64, Sub sub f64x2_sub f64, Mul mul f64x2_mul f64, Div div f64x2_div f64,
    BitAnd bitand v128_and u64, BitOr bitor v128_or u64, BitXor bitxor v128_xor u64
);
