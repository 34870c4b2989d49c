//! Arrays whose values come from an app's own GPU buffer.

use super::storage::Contents;
use super::verdict::Check;
use super::{Context, Device, View};
use crate::cpu::Bytes;
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::gpu::platform::RawBuffer;
use std::rc::Rc;

/// A copy of the start of `source`, pinned to the GPU. WebGPU tells only later that it could not
/// make the copy, and that error rejects the reads of all that is computed from it.
pub fn import(gpu: &Rc<Gpu>, source: &RawBuffer, shape: Vec<usize>, dtype: DType) -> Result<View> {
    let view = View::unwritten(shape, dtype, Some(Device::WebGpu))?;
    let (storage, function) = (&view.storage, Context::current().function);
    let size = storage.size;
    ensure!(gpu.can_bind(size as u64), Memory, "{size} bytes exceed the GPU's limit");
    storage.newest.set(Device::WebGpu);
    if size == 0 {
        storage.set_host(Bytes::new(0, 1)?);
        return Ok(view);
    }
    let (buffer, copied) = gpu.import(source, size.next_multiple_of(4));
    let check = async move { copied.await.map_err(|error| error.in_function(function)) };
    storage.set_contents(Contents::on_gpu(Rc::new(buffer)));
    storage.state.borrow_mut().checks.push(Check::start(Box::pin(check), None));
    Ok(view)
}
