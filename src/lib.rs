//! NumPy's arrays for the web. A module imports only from those listed before it in
//! `docs/architecture.md`.

pub mod api;
pub mod array;
#[cfg(target_arch = "wasm32")]
pub mod bindings;
pub mod gpu;
pub mod graph;
pub mod io;
pub mod ops;
pub mod plan;
pub mod runtime;
pub mod threads;
pub mod transform;
pub mod value;

// The low layers and their macros.
pub use ndweb_core::*;
