//! Unsigned keys that order as `sort` orders elements: zeros tie, and so do NaNs, which go last.

use super::Input;
use crate::dtype::{DType, Kind};
use crate::typed::cast_slice;

const SIGN: u64 = 1 << 63;

/// The elements of a contiguous input, or the parts of its complex numbers, seen as keys.
#[derive(Clone, Copy)]
pub struct Keys<'a> {
    width: usize,
    bytes: &'a [u8],
    halves: &'a [u16],
    words: &'a [u32],
    longs: &'a [u64],
    /// What makes an integer's order that of an unsigned one.
    bias: u64,
    /// The bits of a float's infinity, or 0.
    infinity: u64,
    pub is_complex: bool,
}

impl<'a> Keys<'a> {
    #[inline(never)]
    pub fn of(input: &Input<'a>) -> Self {
        let (part, bytes) = (input.dtype.real(), input.elements());
        let width = part.width();
        let if_width = |wanted| if width == wanted { bytes } else { cast_slice::<u64, u8>(&[]) };
        Self {
            width,
            bytes,
            halves: cast_slice(if_width(2)),
            words: cast_slice(if_width(4)),
            longs: cast_slice(if_width(8)),
            bias: if part.kind() == Kind::Signed { SIGN } else { 0 },
            infinity: match part {
                DType::Float16 => 0x7c00 << 48,
                DType::Float32 => 0x7f80 << 48,
                DType::Float64 => 0x7ff0 << 48,
                _ => 0,
            },
            is_complex: input.dtype.is_complex(),
        }
    }

    /// The bits of a real number, at the top of the word.
    #[inline(always)]
    #[cfg_attr(not(debug_assertions), track_caller)]
    pub fn bits(&self, at: usize) -> u64 {
        if self.width == 4 {
            u64::from(self.words[at]) << 32
        } else if self.width == 8 {
            self.longs[at]
        } else if self.width == 2 {
            u64::from(self.halves[at]) << 48
        } else {
            u64::from(self.bytes[at]) << 56
        }
    }

    #[inline(always)]
    pub fn key_of(&self, bits: u64) -> u64 {
        if self.infinity == 0 {
            return bits ^ self.bias;
        }
        let (magnitude, negative) = (bits & !SIGN, (bits as i64 >> 63) as u64);
        let signed = (magnitude ^ negative).wrapping_sub(negative);
        if magnitude > self.infinity { u64::MAX } else { signed ^ SIGN }
    }

    #[inline(always)]
    pub fn real(&self, at: usize) -> u64 {
        self.key_of(self.bits(at))
    }

    /// Fills `keys` from element `start` on, and gives the least and the greatest.
    #[inline(never)]
    pub fn read(&self, start: usize, keys: &mut [u64]) -> [u64; 2] {
        let (own, mut ends) = (*self, [u64::MAX, 0]);
        for (at, key) in (start..).zip(keys) {
            *key = own.real(at);
            ends = [ends[0].min(*key), ends[1].max(*key)];
        }
        ends
    }

    /// Which parts are NaN, then the real part, then the imaginary.
    #[inline(never)]
    pub fn complex(&self, at: usize) -> [u64; 3] {
        let (re, im) = (self.real(2 * at), self.real(2 * at + 1));
        [(2 * u64::from(re == u64::MAX) + u64::from(im == u64::MAX)) << 32, re, im]
    }

    /// The number of 32-bit limbs in an element's key.
    pub fn limbs(&self) -> usize {
        if self.is_complex { 6 } else { self.width.div_ceil(4) }
    }

    /// One limb of an element's key, counting from the most significant.
    #[inline(always)]
    pub fn limb(&self, at: usize, limb: usize) -> u32 {
        let key = if self.is_complex { self.complex(at)[limb / 2] } else { self.real(at) };
        (if limb & 1 == 0 { key >> 32 } else { key }) as u32
    }
}
