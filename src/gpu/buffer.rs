//! GPU memory: pooled blocks, uploads, and copies to and from an app's own buffers.
//!
//! WebGPU tells only later that it had no memory for a buffer, and work that uses such a buffer is
//! void. So a block gets its buffer just before its first use, and the stream waits for the answer.

use super::Gpu;
use super::platform::{self, RawBuffer, Stash, usage};
use crate::error::Result;
use crate::{error, fail};
use futures_util::future::{FutureExt, LocalBoxFuture};
use std::cell::RefCell;
use std::rc::Rc;

const POOL_BYTES: u64 = 256 << 20;
const POOL_ENTRIES: usize = 256;
/// The pool is emptied once a whole period of this length has passed without work.
const IDLE_MILLISECONDS: u32 = 1000;
const STORAGE: u32 = usage::STORAGE | usage::COPY_SRC | usage::COPY_DST;

/// A new buffer, and in time the reason why it cannot be used, if there is one.
pub(super) type Attempt = (RawBuffer, LocalBoxFuture<'static, Option<String>>);

pub(super) enum Memory {
    Unwritten,
    /// The values wait for a buffer, or the device had none for them.
    Host(Stash),
    Device(RawBuffer),
}

/// Held by the `Buffer` or the pool that has it now, and by the commands that have yet to use it.
pub(super) struct Block {
    pub size: u64,
    pub memory: RefCell<Memory>,
}

impl Block {
    pub fn raw(&self) -> Option<RawBuffer> {
        match &*self.memory.borrow() {
            Memory::Device(raw) => Some(raw.clone()),
            Memory::Unwritten | Memory::Host(_) => None,
        }
    }

    pub fn has_buffer(&self) -> bool {
        matches!(*self.memory.borrow(), Memory::Device(_))
    }

    fn is_idle(self: &Rc<Self>) -> bool {
        Rc::strong_count(self) == 1
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // Work that has been submitted keeps its memory until it is done.
        self.raw().inspect(RawBuffer::destroy);
    }
}

#[derive(Default)]
pub(super) struct Pool {
    /// Oldest first.
    free: Vec<Rc<Block>>,
    /// A task will empty the pool.
    is_watched: bool,
    was_used: bool,
}

impl Pool {
    /// Frees idle blocks until at most `bytes` are left, and tells whether that was enough.
    pub fn trim_to(&mut self, bytes: u64) -> bool {
        let mut total: u64 = self.free.iter().map(|block| block.size).sum();
        let mut count = self.free.len();
        self.free.retain(|block| {
            let is_surplus = || total > bytes || count > POOL_ENTRIES || !block.has_buffer();
            let goes = block.is_idle() && is_surplus();
            if goes {
                (total, count) = (total - block.size, count - 1);
            }
            !goes
        });
        total <= bytes && count <= POOL_ENTRIES
    }

    pub fn trim(&mut self) -> bool {
        self.trim_to(POOL_BYTES)
    }
}

pub struct Buffer {
    /// `None` once it has gone back to the pool.
    block: Option<Rc<Block>>,
    gpu: Rc<Gpu>,
}

impl Gpu {
    /// A buffer of at least `bytes`, holding whatever it held before.
    pub fn allocate(self: &Rc<Self>, bytes: usize) -> Buffer {
        self.lease(bytes, false)
    }

    /// `bytes` is a whole number of words.
    pub fn upload(self: &Rc<Self>, bytes: &[u8]) -> Buffer {
        // The write overtakes the stream, so it must not go to a block that the stream uses.
        let buffer = self.lease(bytes.len(), true);
        self.write(buffer.block(), bytes);
        buffer
    }

    pub(super) fn write(self: &Rc<Self>, block: &Block, bytes: &[u8]) {
        if let Some(stash) = (!block.has_buffer()).then(|| Stash::copy_of(bytes)).flatten() {
            self.stream.borrow_mut().stashed_bytes += bytes.len() as u64;
            block.memory.replace(Memory::Host(stash));
            return;
        }
        self.trust(&mut || self.device.write(&self.force(block), bytes));
    }

    fn lease(self: &Rc<Self>, bytes: usize, must_be_idle: bool) -> Buffer {
        // Eight sizes for each doubling let similar arrays share buffers.
        let step = ((bytes as u64).next_power_of_two() / 16).max(256);
        let size = (bytes.max(1) as u64).next_multiple_of(step).min(self.limits.buffer_bytes);
        // WebGPU refuses a buffer that is too large, but silently clamps writes to a short one.
        let size = size.max(bytes as u64);
        let pool = &mut *self.pool.borrow_mut();
        let fits = |block: &Rc<Block>| block.size == size && (block.is_idle() || !must_be_idle);
        let block = match pool.free.iter().rposition(fits) {
            Some(at) => pool.free.remove(at),
            None => Rc::new(Block { size, memory: RefCell::new(Memory::Unwritten) }),
        };
        pool.was_used = true;
        self.count(|counters| counters.live_bytes += size);
        Buffer { block: Some(block), gpu: Rc::clone(self) }
    }

    /// Makes a buffer and `fill`s it. An error harms nothing else.
    pub(super) fn attempt(&self, size: u64, usage: u32, fill: &dyn Fn(&RawBuffer)) -> Attempt {
        let mut raw = None;
        let error = self.device.watch(&mut || {
            fill(raw.insert(self.device.create_buffer(size, usage)));
        });
        (raw.expect("the calls have run"), error)
    }

    /// The block's buffer, made now if need be, in the hope that there is memory for it.
    pub(super) fn force(&self, block: &Block) -> RawBuffer {
        block.raw().unwrap_or_else(|| {
            let raw = self.device.create_buffer(block.size, STORAGE);
            self.move_in(block, &raw);
            raw
        })
    }

    fn move_in(&self, block: &Block, raw: &RawBuffer) {
        if let Memory::Host(stash) = block.memory.replace(Memory::Device(raw.clone())) {
            stash.write_to(&self.device, raw);
        }
    }

    /// Gives each block a buffer, as far as the device has memory once the pool is freed.
    pub(super) async fn provide(self: &Rc<Self>, mut blocks: Vec<Rc<Block>>) {
        for is_retry in [false, true] {
            if is_retry && !blocks.is_empty() {
                self.reclaim().await;
            }
            let mut attempts = Vec::new();
            for block in std::mem::take(&mut blocks) {
                attempts.push((self.attempt(block.size, STORAGE, &|_| {}), block));
            }
            for ((raw, error), block) in attempts {
                match (error.await, block.raw()) {
                    (None, None) => self.trust(&mut || self.move_in(&block, &raw)),
                    (Some(_), None) => blocks.push(block),
                    // It was forced meanwhile.
                    (_, Some(_)) => raw.destroy(),
                }
            }
        }
    }

    /// Frees the pool, and waits for the work that keeps freed memory in use.
    pub(super) async fn reclaim(&self) {
        self.pool.borrow_mut().trim_to(0);
        self.device.finish().await;
    }

    /// Sees to it that the pool is emptied, and the stream with it, once no more work comes.
    pub(super) fn watch_pool(self: &Rc<Self>) {
        if std::mem::replace(&mut self.pool.borrow_mut().is_watched, true) {
            return;
        }
        let gpu = Rc::clone(self);
        (self.spawn)(Box::pin(async move {
            while std::mem::take(&mut gpu.pool.borrow_mut().was_used) {
                platform::idle(IDLE_MILLISECONDS).await;
            }
            gpu.pool.borrow_mut().is_watched = false;
            gpu.flush().await;
            gpu.pool.borrow_mut().trim_to(0);
        }));
    }

    /// A copy of the first `bytes` of an app's buffer, a whole number of words, as they are once
    /// the work that the app has submitted is done. The future tells whether the copy was made.
    pub fn import(
        self: &Rc<Self>,
        source: &RawBuffer,
        bytes: usize,
    ) -> (Buffer, LocalBoxFuture<'static, Result<()>>) {
        let buffer = self.lease(bytes, true);
        let (block, size) = (Rc::clone(buffer.block()), bytes as u64);
        let copy = &mut || self.device.copy(&[(source.clone(), 0, 0, size)], &self.force(&block));
        let error = self.device.watch(copy);
        let (sender, outcome) = futures_channel::oneshot::channel();
        self.wait_for(self.start(Box::pin(async move {
            if let Some(error) = error.await {
                // The buffer may be the invalid one, which no submission must use.
                block.raw().inspect(RawBuffer::destroy);
                block.memory.replace(Memory::Unwritten);
                _ = sender.send(error!(Device, "the buffer could not be copied: {error}"));
            }
        })));
        (buffer, Box::pin(outcome.map(|error| error.map_or(Ok(()), Err))))
    }
}

impl Buffer {
    pub(super) fn block(&self) -> &Rc<Block> {
        self.block.as_ref().expect("the buffer has not been dropped")
    }

    pub fn gpu(&self) -> &Rc<Gpu> {
        &self.gpu
    }

    /// A copy of the first `bytes` in a buffer that is never pooled or destroyed here. Fails as
    /// [`Self::download`] does.
    pub async fn export(&self, bytes: usize) -> Result<RawBuffer> {
        let (gpu, size) = (&self.gpu, bytes.next_multiple_of(4) as u64);
        let usage = STORAGE | usage::VERTEX | usage::INDEX | usage::UNIFORM | usage::INDIRECT;
        gpu.flush().await;
        let mut is_retry = false;
        loop {
            let (copy, error) =
                gpu.attempt(size, usage, &|copy| match &*self.block().memory.borrow() {
                    Memory::Device(raw) => gpu.device.copy(&[(raw.clone(), 0, 0, size)], copy),
                    Memory::Host(stash) => stash.write_to(&gpu.device, copy),
                    Memory::Unwritten => {}
                });
            gpu.verdict().await?;
            match error.await {
                None => return Ok(copy),
                Some(error) if is_retry => fail!(Memory, "the GPU has no room for a copy: {error}"),
                Some(_) => gpu.reclaim().await,
            }
            is_retry = true;
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let gpu = &self.gpu;
        gpu.count(|counters| counters.live_bytes -= self.block().size);
        let mut pool = gpu.pool.borrow_mut();
        pool.free.extend(self.block.take());
        pool.was_used = true;
        let is_within_limits = pool.trim();
        drop(pool);
        if !is_within_limits {
            gpu.drain_soon();
        }
        gpu.watch_pool();
    }
}
