//! Functions of single numbers, with NumPy's and SciPy's results at special values.

pub mod complex;
pub mod half;
pub mod real;

use bytemuck::Pod;
use num_traits::{Float, FloatConst};

/// `f32` or `f64`.
pub trait Real: Float + FloatConst + Pod {
    fn of(value: f64) -> Self;
    fn rint(self) -> Self;
}

impl Real for f32 {
    fn of(value: f64) -> Self {
        value as Self
    }

    fn rint(self) -> Self {
        self.round_ties_even()
    }
}

impl Real for f64 {
    fn of(value: f64) -> Self {
        value
    }

    fn rint(self) -> Self {
        self.round_ties_even()
    }
}
