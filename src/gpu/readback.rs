//! Downloads. Those that start together share one submission and one mapping, so the checks of a
//! result's indices come back with its values.

use super::buffer::{Block, Memory};
use super::platform::{Part, RawBuffer, usage};
use super::{Buffer, Gpu};
use crate::error::{ErrorKind, Result};
use crate::fail;
use futures_util::future::{FutureExt, LocalBoxFuture, Shared, poll_fn};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};
use std::task::Poll;

/// A read for which the device has no memory is tried again in pieces of this size.
const PIECE_BYTES: usize = 4 << 20;
/// A mapped range starts at a multiple of this.
const MAP_ALIGNMENT: u64 = 8;
const LOST: &str = "the WebGPU device was lost during a read";

/// Settles once the staging buffer is mapped, and all work before it is known to be good.
type Mapping = Shared<LocalBoxFuture<'static, Result<()>>>;

#[derive(Default)]
pub(super) struct Readback {
    parts: RefCell<Vec<Part>>,
    size: Cell<u64>,
    started: OnceCell<(RawBuffer, Mapping)>,
}

impl Readback {
    fn start(&self, gpu: &Rc<Gpu>) -> (RawBuffer, Mapping) {
        gpu.readback.replace(Weak::new());
        gpu.count(|counters| counters.readbacks += 1);
        let mapped = Cell::new(None);
        let (staging, error) =
            gpu.attempt(self.size.get(), usage::MAP_READ | usage::COPY_DST, &|staging| {
                gpu.device.copy(&self.parts.borrow(), staging);
                mapped.set(Some(gpu.device.map(staging)));
            });
        let mapped = mapped.take().expect("there was an attempt");
        let (verdict, gpu) = (gpu.verdict(), Rc::clone(gpu));
        let mapping = async move {
            let is_mapped = mapped.await;
            verdict.await?;
            if let Some(error) = error.await {
                fail!(Memory, "the GPU has no room for a read: {error}");
            }
            if !is_mapped {
                gpu.fail(LOST.into());
                fail!(Device, "{LOST}");
            }
            Ok(())
        };
        (staging, mapping.boxed_local().shared())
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

impl Gpu {
    /// Fills `out` with what the block holds after the work that has been submitted.
    pub(super) async fn read(self: &Rc<Self>, block: &Block, out: &mut [u8]) -> Result<()> {
        let Some(raw) = block.raw() else {
            if let Memory::Host(stash) = &*block.memory.borrow() {
                stash.copy_to(out);
            }
            return self.verdict().await;
        };
        match self.read_back(&raw, 0, out).await {
            Err(error) if error.kind() == ErrorKind::Memory => self.reclaim().await,
            outcome => return outcome,
        }
        for (at, piece) in out.chunks_mut(PIECE_BYTES).enumerate() {
            self.read_back(&raw, (at * PIECE_BYTES) as u64, piece).await?;
        }
        Ok(())
    }

    async fn read_back(self: &Rc<Self>, raw: &RawBuffer, from: u64, out: &mut [u8]) -> Result<()> {
        let size = out.len() as u64;
        let open = self.readback.borrow().upgrade();
        let readback =
            open.filter(|open| self.can_bind(open.size.get() + size)).unwrap_or_default();
        self.readback.replace(Rc::downgrade(&readback));
        let offset = readback.size.get();
        readback.size.set((offset + size).next_multiple_of(MAP_ALIGNMENT));
        readback.parts.borrow_mut().push((raw.clone(), from, offset, size));
        give_way().await;

        let (staging, mapping) = readback.started.get_or_init(|| readback.start(self));
        mapping.clone().await?;
        // Losing the device unmaps its buffers.
        if !staging.read_mapped(offset, out) {
            self.fail(LOST.into());
            fail!(Device, "{LOST}");
        }
        Ok(())
    }
}

impl Buffer {
    /// Fills `out`, a whole number of words, from the start of the buffer, which nothing may write
    /// meanwhile. Fails if any work before it did, so that zeros or stale data never pass for a result.
    pub async fn download(&self, out: &mut [u8]) -> Result<()> {
        self.gpu().flush().await;
        self.gpu().read(self.block(), out).await
    }
}
