//! Functions of single numbers, with NumPy's and SciPy's results at special values.

pub mod bessel;
pub mod coefficients;
pub mod complex;
pub mod elementary;
pub mod erf;
pub mod gamma;
pub mod half;
pub mod integer;
pub mod pairs;
pub mod probability;
pub mod real;
pub mod tables;
pub mod vector;

use bytemuck::Pod;
use num_traits::{Float, FloatConst};

/// `f32` or `f64`.
pub trait Real: Float + FloatConst + Pod + Into<f64> {
    /// Adding this to a much smaller number rounds it to a whole one, held in the sum's low bits.
    const ROUNDER: Self;

    fn of(value: f64) -> Self;
}

macro_rules! real {
    ($float:ident) => {
        impl Real for $float {
            const ROUNDER: Self = 1.5 / Self::EPSILON;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as Self
            }
        }
    };
}

real!(f32);
real!(f64);
