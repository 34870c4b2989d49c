//! The geometry of a correlation, as both back ends see it: a product of the kernel, as a matrix,
//! with a matrix that has a window of the signal in each column and is never stored.

use crate::layout::Layout;

/// How the windows lie along one axis.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spacing {
    /// From one window to the next.
    pub stride: usize,
    /// From one tap to the next.
    pub dilation: usize,
}

/// The lengths and the steps in memory of some axes that count as one. The innermost comes first.
pub struct Nest(pub Vec<(usize, usize)>);

impl Nest {
    #[inline(never)]
    pub fn new(length: usize, step: usize) -> Self {
        Self(vec![(length, step)])
    }

    /// Adds an outer axis, which joins the last one if it carries on evenly.
    #[inline(never)]
    fn enclose(&mut self, length: usize, step: usize) {
        match self.0.last_mut() {
            _ if length == 1 => {}
            Some(last) if last.0 == 1 => *last = (length, step),
            Some(last) if last.0.wrapping_mul(last.1) == step => last.0 *= length,
            _ => self.0.push((length, step)),
        }
    }

    /// Where an element lies, given its number in C order.
    #[inline(never)]
    pub fn offset(&self, mut number: usize) -> usize {
        let mut offset = 0;
        for &(length, step) in &self.0 {
            offset += number % length * step;
            number /= length;
        }
        offset
    }
}

/// `count` products of `[rows, depth]` by `[depth, columns]`.
pub struct Windows {
    pub count: usize,
    pub rows: usize,
    pub depth: usize,
    pub columns: usize,
    /// The elements of each product's signal.
    pub signal: usize,
    /// Where the terms of a window lie.
    pub terms: Nest,
    /// Where the windows start.
    pub starts: Nest,
    /// How far the first window sticks out before the signal.
    pub overhang: usize,
}

impl Windows {
    /// The layouts are those of the inputs and the output of `Routine::Correlate`.
    #[inline(never)]
    #[cfg_attr(not(debug_assertions), track_caller)]
    pub fn new(spacings: &[Spacing], layouts: [&Layout; 3]) -> Self {
        let [kernel, signal, output] = layouts.map(|layout| &layout.shape[..]);
        let (mut terms, mut starts) = (Nest::new(1, 1), Nest::new(1, 1));
        let (mut axis, mut step, mut depth, mut columns) = (signal.len(), 1, 1, 1);
        let mut overhang = 0;
        for &Spacing { stride, dilation } in spacings.iter().rev() {
            axis -= 1;
            let (taps, windows) = (kernel[axis], output[axis]);
            terms.enclose(taps, dilation.wrapping_mul(step));
            starts.enclose(windows, stride.wrapping_mul(step));
            overhang = (taps + windows).saturating_sub(signal[axis]) / 2;
            (step, depth, columns) = (step * signal[axis], depth * taps, columns * windows);
        }
        let (rows, channels, items) = (kernel[axis - 2], signal[axis - 2], signal[axis - 1]);
        starts.enclose(items, step);
        terms.enclose(channels, items * step);
        let (depth, columns, signal) = (channels * depth, items * columns, channels * items * step);
        let count = layouts[1].size() / signal;
        Self { count, rows, depth, columns, signal, terms, starts, overhang }
    }
}
