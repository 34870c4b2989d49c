//! The few calls of WebGPU that kernels need: through wgpu natively, and directly in a browser.
//!
//! On the web wgpu cannot compile in the background, take in an app's buffer or a `GPU` object
//! other than the navigator's, or open a device in older browsers.

#[cfg_attr(target_arch = "wasm32", path = "web/mod.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native.rs")]
mod host;

pub use host::*;

use std::ops::Range;

/// Older browsers do not find it by themselves.
const ENTRY_POINT: &str = "main";

/// The flags of `GPUBufferUsage`.
pub mod usage {
    pub const MAP_READ: u32 = 0x1;
    pub const COPY_SRC: u32 = 0x4;
    pub const COPY_DST: u32 = 0x8;
    pub const INDEX: u32 = 0x10;
    pub const VERTEX: u32 = 0x20;
    pub const UNIFORM: u32 = 0x40;
    pub const STORAGE: u32 = 0x80;
    pub const INDIRECT: u32 = 0x100;
}

/// A source, the offsets in it and in the target, and a size, all in bytes.
pub(super) type Part = (RawBuffer, u64, u64, u64);

/// One dispatch of a submission.
pub(super) struct Launch {
    pub pipeline: RawPipeline,
    /// The bytes of the submission's uniform buffer that are binding 0.
    pub parameters: Range<usize>,
    /// The bindings from 1 on.
    pub buffers: Vec<RawBuffer>,
    pub grid: [u32; 2],
}
