//! Working storage for one matrix.

use super::lines::swap;
use crate::cpu::Bytes;
use crate::cpu::product::{Strides, add_product};
use crate::error::Result;
use crate::typed::cast_slice_mut;
use num_complex::Complex64 as Z;

/// `count` contiguous lines of `length` elements. They stand for rows or for columns.
pub struct Matrix {
    bytes: Bytes,
    pub count: usize,
    pub length: usize,
    pub parts: usize,
}

impl Matrix {
    #[inline(never)]
    pub fn zeros(count: usize, length: usize, parts: usize) -> Result<Self> {
        let bytes = Bytes::zeros(count.saturating_mul(length), parts * size_of::<f64>())?;
        Ok(Self { bytes, count, length, parts })
    }

    #[inline(always)]
    fn position(&self, line: usize, at: usize) -> usize {
        (line * self.length + at) * self.parts
    }

    #[inline(never)]
    pub fn values(&mut self) -> &mut [f64] {
        self.values_inline()
    }

    /// For the methods that are called for single elements.
    #[inline(always)]
    fn values_inline(&mut self) -> &mut [f64] {
        let size = self.position(self.count, 0);
        &mut cast_slice_mut(&mut self.bytes)[..size]
    }

    /// A line, from element `from` on.
    #[inline(never)]
    pub fn line(&mut self, line: usize, from: usize) -> &mut [f64] {
        let range = self.position(line, from)..self.position(line + 1, 0);
        &mut self.values_inline()[range]
    }

    /// All `N` lines.
    pub fn lines<const N: usize>(&mut self) -> [&mut [f64]; N] {
        let (width, mut rest) = (self.length * self.parts, self.values());
        [(); N].map(|()| rest.split_off_mut(..width).unwrap_or_default())
    }

    /// Two lines, of which `first` is the earlier, from element `from` on.
    #[inline(never)]
    pub fn pair(&mut self, first: usize, second: usize, from: usize) -> [&mut [f64]; 2] {
        let (start, split) = (self.position(first, from), self.position(second, from));
        let size = (self.length - from) * self.parts;
        let (before, after) = self.values_inline().split_at_mut(split);
        [&mut before[start..start + size], &mut after[..size]]
    }

    #[inline(never)]
    pub fn get(&mut self, line: usize, at: usize) -> Z {
        let (start, parts, values) = (self.position(line, at), self.parts, self.values_inline());
        Z::new(values[start], if parts == 2 { values[start + 1] } else { 0.0 })
    }

    #[inline(never)]
    pub fn set(&mut self, line: usize, at: usize, value: Z) {
        let (start, parts, values) = (self.position(line, at), self.parts, self.values_inline());
        values[start] = value.re;
        if parts == 2 {
            values[start + 1] = value.im;
        }
    }

    #[inline(never)]
    pub fn swap(&mut self, first: usize, second: usize) {
        let [x, y] = self.pair(first, second, 0);
        swap(x, y);
    }

    /// Makes `sum` that of the lines from `first` on, each times its factor, from element `from` on.
    #[inline(never)]
    pub fn combine(
        &mut self,
        first: usize,
        from: usize,
        factors: &[f64],
        sum: &mut [f64],
    ) -> Result<()> {
        let (parts, length, start) = (self.parts, self.length, self.position(first, from));
        let terms =
            [(factors, Strides::by_rows(0)), (&self.values()[start..], Strides::by_rows(length))];
        sum.fill(0.0);
        add_product(parts, [1, factors.len() / parts, length - from], terms, sum, 0)
    }

    #[inline(never)]
    pub fn conjugate(&mut self) {
        if self.parts == 2 {
            self.values().as_chunks_mut().0.iter_mut().for_each(|[_, im]| *im = -*im);
        }
    }

    /// Takes the lines from the columns of a matrix in C order, or else from its rows.
    #[inline(never)]
    pub fn load(&mut self, source: &[f64], by_columns: bool) {
        let (rows, parts) = (if by_columns { self.length } else { 1 }, self.parts);
        transpose(source, rows, parts, self.values());
    }

    /// The reverse of [`Self::load`].
    #[inline(never)]
    pub fn store(&mut self, target: &mut [f64], by_columns: bool) {
        let (rows, parts) = (if by_columns { self.count } else { 1 }, self.parts);
        transpose(self.values(), rows, parts, target);
    }
}

#[inline(never)]
fn transpose(source: &[f64], rows: usize, parts: usize, target: &mut [f64]) {
    if rows <= 1 || source.is_empty() {
        return target.copy_from_slice(source);
    }
    let width = source.len() / rows;
    for row in 0..rows {
        let (mut from, mut to) = (row * width, row * parts);
        while to < target.len() {
            target[to] = source[from];
            target[to + parts - 1] = source[from + parts - 1];
            (from, to) = (from + parts, to + rows * parts);
        }
    }
}
