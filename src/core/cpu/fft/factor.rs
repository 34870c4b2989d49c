//! Complex numbers in memory, and their products in one SIMD register.

use crate::vector::{Pair, Quad};
use std::ops::{Add, Mul, Sub};

/// A complex number in a table.
pub type Point = [f64; 2];

/// Complex numbers of either precision. Each is read and written as a pair in double precision.
pub struct Points<'a> {
    pub bytes: &'a mut [u8],
    /// Of one number: 8 or 16 bytes.
    pub width: usize,
}

impl Points<'_> {
    #[inline(always)]
    pub fn get(&self, at: usize) -> Pair {
        match self.width {
            8 => Pair::from_singles(self.bytes.as_chunks().0[at]),
            _ => Pair::from_bytes(self.bytes.as_chunks().0[at]),
        }
    }

    #[inline(always)]
    pub fn set(&mut self, at: usize, value: Pair) {
        match self.width {
            8 => self.bytes.as_chunks_mut().0[at] = value.singles(),
            _ => self.bytes.as_chunks_mut().0[at] = value.bytes(),
        }
    }
}

/// A vector of one complex128 or of two complex64, for which any bits are valid.
pub trait Complexes: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    /// Of one number, in bytes.
    const WIDTH: usize;
    fn splat(value: f64) -> Self;
    fn swapped(self) -> Self;
    /// Each number times `i`.
    fn turned(self) -> Self;
}

macro_rules! complexes {
    ($($vector:ident $part:ty),*) => {$(
        impl Complexes for $vector {
            const WIDTH: usize = 2 * size_of::<$part>();

            #[inline(always)]
            fn splat(value: f64) -> Self {
                $vector::splat(value as $part)
            }
            #[inline(always)]
            fn swapped(self) -> Self {
                $vector::swapped(self)
            }
            #[inline(always)]
            fn turned(self) -> Self {
                $vector::turned(self)
            }
        }
    )*};
}

complexes!(Pair f64, Quad f32);

/// A complex number, spread out for multiplying by.
#[derive(Clone, Copy)]
pub struct Factor<V = Pair> {
    pub re: V,
    /// Times a swapped number, this gives that number's product with the imaginary part.
    pub im: V,
}

impl<V: Complexes> Factor<V> {
    #[inline(always)]
    pub fn of(&[re, im]: &Point) -> Self {
        Self { re: V::splat(re), im: V::splat(im).turned() }
    }

    /// The complex product.
    #[inline(always)]
    pub fn times(self, z: V) -> V {
        z * self.re + z.swapped() * self.im
    }
}
