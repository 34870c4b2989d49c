//! NumPy's functions, by family, written in the primitives of `array`.
//!
//! A function is public when its doc comment opens with a signature; `build/signature.rs` gives
//! the form. Its Rust parameters follow the signature in order, with types from `value`.

mod accumulating;
pub mod assembling;
pub mod bits;
pub mod casting;
mod checks;
pub mod coordinates;
pub mod counting;
pub mod creation;
pub mod diagonals;
pub mod dtypes;
pub mod editing;
pub mod elementwise;
pub mod files;
pub mod filters;
pub mod fourier;
pub mod gathering;
pub mod grids;
pub mod images;
pub mod interpolation;
pub mod joining;
pub mod keys;
pub mod lazy;
pub mod linalg;
pub mod masks;
pub mod memory;
pub mod padding;
pub mod partitioning;
pub mod polynomials;
pub mod product;
pub mod quantiles;
pub mod random;
pub mod reading;
pub mod reduction;
pub mod repeating;
pub mod reshaping;
pub mod scattering;
pub mod sets;
pub mod sorting;
pub mod spacing;
pub mod sparse;
pub mod special;
pub mod splitting;
pub mod text;
pub mod triangles;
pub mod ufuncs;
pub mod windows;
