//! GPU memory: pooled buffers, uploads, and copies for an app to keep.

use super::{BufferView, Gpu};
use crate::dtype::DType;
use crate::error::Result;
use crate::fail;
use crate::layout::Layout;
use std::collections::VecDeque;
use std::rc::Rc;
use wgpu::BufferUsages as Usage;

const POOL_BYTES: u64 = 256 << 20;
const POOL_ENTRIES: usize = 256;

/// Freed buffers, oldest first.
#[derive(Default)]
pub(super) struct Pool {
    free: VecDeque<wgpu::Buffer>,
    /// How many of the newest were freed since the last submission, and may still be in the batch.
    recent: usize,
}

impl Pool {
    fn take(&mut self, size: u64, allow_recent: bool) -> Option<wgpu::Buffer> {
        let settled = self.free.len() - self.recent;
        let candidates = if allow_recent { self.free.len() } else { settled };
        let at = self.free.range(..candidates).rposition(|buffer| buffer.size() == size)?;
        self.recent -= usize::from(at >= settled);
        self.free.remove(at)
    }

    /// Buffers can be destroyed only now that no unsubmitted work uses them.
    pub(super) fn batch_submitted(&mut self) {
        self.recent = 0;
        let mut bytes: u64 = self.free.iter().map(wgpu::Buffer::size).sum();
        while (bytes > POOL_BYTES || self.free.len() > POOL_ENTRIES)
            && let Some(oldest) = self.free.pop_front()
        {
            bytes -= oldest.size();
            oldest.destroy();
        }
    }
}

pub struct Buffer {
    pub(super) raw: wgpu::Buffer,
    gpu: Rc<Gpu>,
}

impl Gpu {
    /// A buffer of at least `bytes`, holding whatever it held before.
    pub fn allocate(self: &Rc<Self>, bytes: usize) -> Buffer {
        self.allocate_from_pool(bytes, true)
    }

    /// `bytes` is a whole number of words.
    pub fn upload(self: &Rc<Self>, bytes: &[u8]) -> Buffer {
        // The write overtakes the batch, so it must not go to a buffer that the batch uses.
        let buffer = self.allocate_from_pool(bytes.len(), false);
        self.queue.write_buffer(&buffer.raw, 0, bytes);
        buffer
    }

    fn allocate_from_pool(self: &Rc<Self>, bytes: usize, allow_recent: bool) -> Buffer {
        // Eight sizes for each doubling let similar arrays share buffers.
        let step = ((bytes as u64).next_power_of_two() / 16).max(256);
        let size = (bytes.max(1) as u64).next_multiple_of(step).min(self.max_buffer_bytes);
        // WebGPU refuses a buffer that is too large, but silently clamps writes to a short one.
        let size = size.max(bytes as u64);
        let pooled = self.pool.borrow_mut().take(size, allow_recent);
        let usage = Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST;
        self.count(|counters| counters.live_bytes += size);
        Buffer { raw: pooled.unwrap_or_else(|| self.create(size, usage)), gpu: Rc::clone(self) }
    }

    pub(super) fn create(&self, size: u64, usage: Usage) -> wgpu::Buffer {
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }
}

impl Buffer {
    pub fn gpu(&self) -> &Rc<Gpu> {
        &self.gpu
    }

    pub fn view<'a>(&'a self, layout: &'a Layout, dtype: DType) -> BufferView<'a> {
        BufferView { memory: self, layout, dtype }
    }

    /// A copy of the first `bytes` in a buffer that is never pooled or destroyed here. Fails as
    /// [`Self::download`] does.
    pub async fn export(&self, bytes: usize) -> Result<wgpu::Buffer> {
        let (gpu, size) = (&self.gpu, bytes.next_multiple_of(4) as u64);
        let drawing = Usage::VERTEX | Usage::INDEX | Usage::UNIFORM | Usage::INDIRECT;
        let copy = gpu.create(size, drawing | Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        gpu.submit(&|encoder| encoder.copy_buffer_to_buffer(&self.raw, 0, &copy, 0, size));
        gpu.collect_errors().await;
        match gpu.failure() {
            Some(reason) => fail!(Device, "{reason}"),
            None => Ok(copy),
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.gpu.count(|counters| counters.live_bytes -= self.raw.size());
        let mut pool = self.gpu.pool.borrow_mut();
        pool.free.push_back(self.raw.clone());
        pool.recent += 1;
    }
}
