//! Snapshots, reads and moves between devices.

use super::devices::required_gpu;
use super::queue::submit;
use super::step::{Step, Work, copy};
use super::storage::{Contents, Storage};
use super::{Context, Device, View};
use crate::dtype::{DType, Scalar};
use crate::ensure;
use crate::error::Result;
use crate::gpu::platform::RawBuffer;
use crate::kernel::{Kernel, Lambda};
use crate::layout::Layout;
use futures_channel::oneshot;
use std::rc::Rc;

/// Values on the host, in C order, that no later write changes.
#[derive(Clone)]
pub struct HostArray {
    contents: Rc<Contents>,
    layout: Rc<Layout>,
    pub dtype: DType,
}

impl HostArray {
    pub fn shape(&self) -> &[usize] {
        &self.layout.shape
    }

    pub fn bytes(&self) -> &[u8] {
        let (size, width) = (self.layout.size(), self.dtype.width());
        if size == 0 {
            // An empty view's offset may lie anywhere. Callers cast the bytes, so even none are aligned.
            return bytemuck::cast_slice::<u64, u8>(&[]);
        }
        let bytes = self.contents.host.get().expect("a read brings its values to the host");
        &bytes[self.layout.offset * width..][..size * width]
    }

    pub fn scalars(&self) -> impl ExactSizeIterator<Item = Scalar> {
        self.bytes().chunks_exact(self.dtype.width()).map(|bytes| Scalar::read(self.dtype, bytes))
    }
}

/// The view's values as they are now. Nothing is copied unless one side is then written.
pub fn snapshot(view: &View) -> Result<View> {
    snapshot_after(view, &[])
}

/// A snapshot that fails if any of `conditions` does.
pub fn snapshot_after(view: &View, conditions: &[View]) -> Result<View> {
    share(view, conditions, None)
}

fn share(view: &View, conditions: &[View], done: Option<oneshot::Sender<()>>) -> Result<View> {
    let storage = Storage::new(view.storage.size, view.pin());
    let shared = View { storage, ..view.clone() };
    let work = Work::Share { reader: done };
    submit(Step::new(
        work,
        [std::slice::from_ref(view), conditions].concat(),
        vec![shared.clone()],
        view.device(),
    ))?;
    Ok(shared)
}

/// The view's values as they are at this call. Where the caller needs them at once, it is an
/// error if they are on the GPU alone.
pub fn read(view: &View) -> impl Future<Output = Result<HostArray>> + use<> {
    let (sender, shared) = oneshot::channel();
    let snapshot = packed(view).and_then(|view| share(&view, &[], Some(sender)));
    async move {
        let View { storage, layout, dtype } = snapshot?;
        // Nothing is ever sent: the channel closes when the step has run.
        let _ = shared.await;
        if let Some(failure) = storage.state.borrow().fault() {
            return Err(failure.error.clone());
        }
        storage.bring_to_host().await?;
        Ok(HostArray { contents: storage.contents(), layout, dtype })
    }
}

/// A GPU buffer of the caller's own, with the view's values as they are at this call, in C order.
pub fn export(view: &View) -> impl Future<Output = Result<RawBuffer>> + use<> {
    let (sender, shared) = oneshot::channel();
    let snapshot = required_gpu().and_then(|gpu| {
        let whole = if view.is_whole() { view.clone() } else { copy(view)? };
        Ok((gpu, share(&whole, &[], Some(sender))?.storage))
    });
    async move {
        let (gpu, storage) = snapshot?;
        let _ = shared.await;
        let checks = storage.state.borrow().checks.clone();
        for check in checks {
            check.wait().await?;
        }
        if let Some(failure) = storage.state.borrow().fault() {
            failure.reported.set(true);
            return Err(failure.error.clone());
        }
        let size = storage.size;
        ensure!(gpu.can_bind(size as u64), Memory, "{size} bytes exceed the GPU's limit");
        storage.contents().upload(&gpu)?.export(size).await
    }
}

/// The same values in C order, with no more to download than they are.
fn packed(view: &View) -> Result<View> {
    if view.is_on_host() || Context::current().host_only && view.storage.settle()? {
        let is_packed = view.layout.is_contiguous();
        return if is_packed { Ok(view.clone()) } else { Context::on_host(|| copy(view)) };
    }
    if Context::current().host_only {
        return Err(Context::current().must_wait());
    }
    if view.is_whole() { Ok(view.clone()) } else { copy(view) }
}

/// A copy that is pinned to a device.
pub fn to_device(view: &View, device: Device) -> Result<View> {
    if device == Device::WebGpu {
        required_gpu()?;
    }
    let pinned = View::unwritten(view.layout.shape.clone(), view.dtype, Some(device))?;
    let kernel = Kernel::Map(Lambda::conversion(view.dtype, view.dtype));
    submit(Step::kernel(kernel, vec![view.clone()], vec![pinned.clone()], Some(device)))?;
    Ok(pinned)
}
