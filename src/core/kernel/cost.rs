//! Rough times of kernels on the CPU, to weigh against the GPU's. The figures are nanoseconds on one
//! core of a recent laptop.

use super::{Expr, Factorisation, Kernel, Lambda, MemoryView, Routine, Windows};
use crate::dtype::DType;

/// For each byte that a loop streams through.
const STREAMING: f64 = 0.06;
/// For each element that is fetched from, or sent to, an address of its own.
const RANDOM_ACCESS: f64 = 2.0;

/// An operand with the size of its storage in bytes.
type SizedView<'a> = MemoryView<'a, usize>;

/// One multiply-add in vectors of 16 bytes, with its operands in the cache.
fn arithmetic(dtype: DType) -> f64 {
    0.015 * dtype.width() as f64 * if dtype.is_complex() { 2.0 } else { 1.0 }
}

impl Lambda {
    pub fn cost_of_element(&self) -> f64 {
        let mut cost = STREAMING * self.dtype(self.result()).width() as f64;
        for (node, dtype) in self.nodes() {
            cost += match node {
                Expr::Load { .. } | Expr::Target => STREAMING * dtype.width() as f64,
                Expr::Cast(_) => arithmetic(*dtype),
                // A dear function is a polynomial, whose length grows with the precision.
                Expr::Apply { signature, .. } if signature.inputs[0].is_inexact() => {
                    arithmetic(signature.inputs[0]) * signature.op.cost().pow(2) as f64
                }
                // Fused arithmetic on positions is done once for each row.
                Expr::Apply { .. } if self.is_general && *dtype == DType::Int32 => 0.0,
                Expr::Apply { signature, .. } => arithmetic(signature.inputs[0]),
                Expr::Coordinate(_) | Expr::Constant(_) | Expr::Size(_) => 0.0,
            };
        }
        cost
    }
}

impl Kernel {
    pub fn cost(&self, inputs: &[SizedView], output: &SizedView) -> f64 {
        let size = output.layout.size() as f64;
        let copy = 2.0 * STREAMING * output.dtype.width() as f64 * size;
        match self {
            Self::Map(lambda) => lambda.cost_of_element() * size,
            Self::Reduce(reduction) => {
                let values: f64 = reduction.shape.iter().map(|&length| length as f64).product();
                reduction.lambda.cost_of_element() * values
            }
            Self::Gather(_) => copy + RANDOM_ACCESS * inputs[inputs.len() - 1].memory as f64 / 4.0,
            Self::Scatter { .. } => 2.0 * RANDOM_ACCESS * inputs[0].layout.size() as f64,
            Self::Pad(_) | Self::Concatenate { .. } => copy,
            Self::Routine(routine) => routine.cost(inputs, output).max(copy),
        }
    }
}

impl Routine {
    #[cfg_attr(not(debug_assertions), track_caller)]
    pub fn cost(&self, inputs: &[SizedView], output: &SizedView) -> f64 {
        let (size, shape) = (output.layout.size() as f64, &output.layout.shape);
        let digits = |length: usize| f64::from((length | 2).ilog2());
        match self {
            Self::Sort | Self::Argsort => digits(shape[shape.len() - 1]) * size,
            Self::OrderStatistics => 3.0 * RANDOM_ACCESS * inputs[0].layout.size() as f64,
            Self::SearchSorted { .. } => 2.0 * digits(inputs[0].layout.size()) * size,
            Self::ArgExtremum(_) => STREAMING * inputs[0].memory as f64,
            Self::Matmul | Self::MatmulUpTo(_) => {
                let depth = inputs[0].layout.shape[shape.len() - 1];
                arithmetic(output.dtype) * depth as f64 * size
            }
            Self::Correlate(spacings) => {
                let layouts = [inputs[0].layout, inputs[1].layout, output.layout];
                2.0 * arithmetic(output.dtype) * Windows::new(spacings, layouts).depth as f64 * size
            }
            Self::Fft { .. } => digits(shape[1]) * size,
            // Matrices that are small enough for the GPU spend most of their time between the loops.
            Self::Factor(_) | Self::TriangularSolve(_) | Self::Determinant => {
                let each =
                    if matches!(self, Self::Factor(Factorisation::Eigvalsh)) { 40.0 } else { 4.0 };
                each * inputs[0].layout.size().max(output.layout.size()) as f64
            }
            _ => size,
        }
    }
}
