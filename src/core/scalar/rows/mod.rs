//! The scalar operations, by family. Each is one [`Row`], from which the build script makes a
//! variant of `Op`: `FLOOR_DIVIDE` becomes `Op::FloorDivide`. A row whose comment opens with a call
//! signature is a public function, and that comment is its documentation.

mod arithmetic;
mod comparison;
mod exponential;
mod integer_functions;
mod logic;
mod probability;
mod representation;
mod rounding;
mod selection;
mod special;
mod trigonometric;

// What the rows are written in.
use super::derivative::Derivative::{Of, Zero};
use super::derivative::{Point, Term, step_at_zero};
use super::interval;
use super::loops::routine::*;
use super::loops::selector::loops;
use super::loops::{masks, pairs};
use super::row::dtypes::*;
use super::row::{Integers, Row, Typing, same, swapped};
use super::simd::{A, B, C, Instruction, Lanes, Simd, code, lanes, vector};
use super::wgsl::Wgsl::{Expression, Library, Reusing};
use super::wgsl::from_library;
use crate::dtype::DType::*;
use crate::dtype::Kind;
use crate::vector::Ordered;
use num_complex::Complex;

// `Op`, `Op::ALL` and `ROWS`.
include!(concat!(env!("OUT_DIR"), "/operations.rs"));

impl Op {
    pub(super) fn row(self) -> &'static Row {
        ROWS[self as usize]
    }
}
