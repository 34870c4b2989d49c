//! Downloads. Those that start together share one submission and one mapping, so the checks of a
//! result's indices come back with its values.

use super::{Buffer, Gpu};
use crate::error::Result;
use crate::fail;
use futures_util::future::{FutureExt, LocalBoxFuture, Shared, poll_fn};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};
use std::task::Poll;
use wgpu::BufferUsages as Usage;

#[derive(Default)]
pub(super) struct Readback {
    /// Each buffer, where it goes in the staging buffer, and how much of it.
    parts: RefCell<Vec<(Rc<Buffer>, u64, u64)>>,
    size: Cell<u64>,
    /// The staging buffer, and whether it has been mapped with no error before.
    started: OnceCell<(wgpu::Buffer, Shared<LocalBoxFuture<'static, bool>>)>,
}

impl Readback {
    fn start(&self, gpu: &Gpu) -> (wgpu::Buffer, Shared<LocalBoxFuture<'static, bool>>) {
        gpu.readback.replace(Weak::new());
        let staging = gpu.create(self.size.get(), Usage::MAP_READ | Usage::COPY_DST);
        gpu.submit(&|encoder| {
            for (buffer, offset, size) in &*self.parts.borrow() {
                encoder.copy_buffer_to_buffer(&buffer.raw, 0, &staging, *offset, *size);
            }
        });
        gpu.count(|counters| counters.readbacks += 1);
        let (sender, mapped) = futures_channel::oneshot::channel();
        staging.map_async(wgpu::MapMode::Read, .., |result| _ = sender.send(result.is_ok()));
        #[cfg(not(target_arch = "wasm32"))]
        drop(gpu.device.poll(wgpu::PollType::wait_indefinitely()));
        let verdict = gpu.collect_errors();
        let mapped = async move {
            verdict.await;
            mapped.await.unwrap_or(false)
        };
        (staging, mapped.boxed_local().shared())
    }
}

impl Drop for Readback {
    fn drop(&mut self) {
        self.started.get().inspect(|(staging, _)| staging.destroy());
    }
}

/// Lets the other tasks that are ready have a turn.
async fn give_way() {
    let mut has_waited = false;
    let wait = |task: &mut std::task::Context| {
        if std::mem::replace(&mut has_waited, true) {
            return Poll::Ready(());
        }
        task.waker().wake_by_ref();
        Poll::Pending
    };
    poll_fn(wait).await;
}

impl Buffer {
    /// Fills `out`, a whole number of words, from the start of the buffer, which nothing may write
    /// meanwhile. Fails if any work before it did, so that zeros or stale data never pass for a result.
    pub async fn download(self: &Rc<Self>, out: &mut [u8]) -> Result<()> {
        let (gpu, size) = (self.gpu(), out.len() as u64);
        let open = gpu.readback.borrow().upgrade();
        let readback = open.filter(|open| gpu.can_bind(open.size.get() + size)).unwrap_or_default();
        gpu.readback.replace(Rc::downgrade(&readback));
        let offset = readback.size.get();
        readback.size.set((offset + size).next_multiple_of(wgpu::MAP_ALIGNMENT));
        readback.parts.borrow_mut().push((Rc::clone(self), offset, size));
        give_way().await;

        let (staging, mapped) = readback.started.get_or_init(|| readback.start(gpu));
        match mapped.clone().await.then(|| staging.get_mapped_range(offset..offset + size)) {
            #[cfg(target_arch = "wasm32")]
            Some(Ok(view)) => view.as_uint8array().copy_to(out),
            #[cfg(not(target_arch = "wasm32"))]
            Some(Ok(view)) => out.copy_from_slice(&view),
            _ => gpu.fail("the WebGPU device was lost during a read".into()),
        }
        match gpu.failure() {
            Some(reason) => fail!(Device, "{reason}"),
            None => Ok(()),
        }
    }
}
