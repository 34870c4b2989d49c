//! Memory that is set aside, so that a full module raises `MemoryError` instead of trapping.
//!
//! An array's elements are allocated fallibly, but Rust aborts when a `Box` or a short list finds no
//! room. The allocator then frees chunks of the reserve, which lets the call finish. The next call
//! takes them back, and is refused if it cannot.

use crate::cpu::{Bytes, headroom};
use crate::error::Result;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

/// Chunks are small, so that the holes that freed arrays leave can hold them.
const CHUNK: Layout = Layout::new::<[u64; 32 << 10]>();
const PAGE_BYTES: usize = 64 << 10;
/// The memory grows ahead of need by doubling, and from this size on in steps of it.
const PAGES_IN_STEP: usize = (256 << 20) / PAGE_BYTES;
/// The reserve is about this share of the module's memory, within these numbers of chunks.
const SHARE: usize = 32;
const FEWEST_CHUNKS: usize = 8;
const MOST_CHUNKS: usize = 512;

struct Reserve {
    chunks: [Cell<*mut u8>; MOST_CHUNKS],
    held: Cell<usize>,
    /// The most chunks that have been held.
    full: Cell<usize>,
    /// The size of the memory, in pages, beyond which the reserve grows.
    pages: Cell<usize>,
}

thread_local! {
    static RESERVE: Reserve = const {
        Reserve {
            chunks: [const { Cell::new(null_mut()) }; MOST_CHUNKS],
            held: Cell::new(0),
            full: Cell::new(0),
            pages: Cell::new(0),
        }
    };
}

fn memory_pages() -> usize {
    std::arch::wasm32::memory_size::<0>()
}

impl Reserve {
    /// Takes chunks until it holds `wanted`, or there is no room.
    fn fill(&self, wanted: usize) {
        for slot in &self.chunks[self.held.get().min(wanted)..wanted] {
            // SAFETY: a chunk's size is not zero.
            let chunk = unsafe { System.alloc(CHUNK) };
            if chunk.is_null() {
                break;
            }
            slot.set(chunk);
            self.held.set(self.held.get() + 1);
        }
        self.full.set(self.full.get().max(self.held.get()));
        self.report();
    }

    /// Calls go on until a quarter of the reserve is spent.
    fn report(&self) {
        headroom::set_low(4 * self.held.get() < 3 * self.full.get());
    }

    fn grow(&self) {
        let doubled = memory_pages().next_power_of_two();
        self.pages.set(doubled.min(memory_pages().next_multiple_of(PAGES_IN_STEP)));
        let share = doubled / SHARE * PAGE_BYTES / CHUNK.size();
        let wanted = share.clamp(FEWEST_CHUNKS, MOST_CHUNKS);
        // An engine collects garbage each time that the memory grows, so it grows far, in one
        // allocation. Pages cost nothing until they are used.
        let chunks = wanted.saturating_sub(self.held.get()) * (CHUNK.size() + 64);
        let ahead = self.pages.get().saturating_sub(memory_pages() + 1);
        let mut room = Vec::<u8>::new();
        let _ = headroom::fallibly(|| room.try_reserve_exact(chunks.max(ahead * PAGE_BYTES)));
        drop(std::hint::black_box(room));
        self.fill(wanted);
    }
}

/// Whether the reserve is whole, and large enough for the memory as it is now.
#[inline(always)]
fn is_whole() -> bool {
    RESERVE.with(|it| it.held.get() == it.full.get() && memory_pages() <= it.pages.get())
}

#[inline(always)]
pub fn keep_whole() {
    if !is_whole() {
        replenish();
    }
}

/// Refuses a call if the reserve is low even with every idle array evicted. One that reads values may
/// use half of it, so that a program can get its results out.
pub fn check(reads_values: bool) -> Result<()> {
    keep_whole();
    headroom::check().or_else(|_| {
        headroom::RECLAIM.get()();
        replenish();
        let has_half = RESERVE.with(|it| 2 * it.held.get() > it.full.get());
        if reads_values && has_half { Ok(()) } else { headroom::check() }
    })
}

/// Takes back what the allocator has spent, as far as there is room.
#[cold]
fn replenish() {
    RESERVE.with(|reserve| {
        if reserve.held.get() < reserve.full.get() {
            Bytes::empty_pool();
        }
        if memory_pages() > reserve.pages.get() {
            reserve.grow();
        }
        reserve.fill(reserve.full.get());
    });
}

/// Frees one chunk for an allocation of `size` bytes that failed, if that may help.
#[cold]
pub fn spend(size: usize) -> bool {
    RESERVE.with(|reserve| {
        let Reserve { chunks, held, .. } = reserve;
        if headroom::may_fail() || size > held.get() * CHUNK.size() {
            return false;
        }
        held.set(held.get() - 1);
        // SAFETY: `System` gave this chunk for this layout, and it is no longer counted as held.
        unsafe { System.dealloc(chunks[held.get()].get(), CHUNK) };
        reserve.report();
        true
    })
}
