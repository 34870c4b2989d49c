//! NumPy's arrays for the web. A module imports only from those listed before it in
//! `docs/architecture.md`.

pub mod dtype;
pub mod error;
pub mod scalar;
