//! Keeps a few freed small blocks for reuse. Every call makes dozens of short lists, and the
//! system's allocator would merge and split their blocks each time. When memory is full, it draws on
//! the reserve.

use super::reserve;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

/// Small blocks have a multiple of this size, and at most this alignment.
const GRAIN: usize = 16;
const SIZES: usize = 16;
const KEPT_OF_EACH_SIZE: usize = 24;

/// Freed blocks of one layout.
struct Shelf {
    count: Cell<usize>,
    blocks: [Cell<*mut u8>; KEPT_OF_EACH_SIZE],
}

/// A shelf for each size, at half of `GRAIN`'s alignment and at all of it.
struct Recycler([[Shelf; 2]; SIZES]);

// SAFETY: without atomics, wasm has one thread.
#[cfg(not(target_feature = "atomics"))]
unsafe impl Sync for Recycler {}

#[global_allocator]
static ALLOCATOR: Recycler = Recycler([const { [Shelf::new(), Shelf::new()] }; SIZES]);

impl Shelf {
    const fn new() -> Self {
        Self { count: Cell::new(0), blocks: [const { Cell::new(null_mut()) }; KEPT_OF_EACH_SIZE] }
    }
}

impl Recycler {
    /// For a small layout, its shelf and the layout of that shelf's blocks, which is no less.
    #[inline(always)]
    fn shelf(&self, layout: Layout) -> Option<(&Shelf, Layout)> {
        let grains = layout.size().div_ceil(GRAIN);
        let shelves = self.0.get(grains.wrapping_sub(1)).filter(|_| layout.align() <= GRAIN)?;
        let align = layout.align().max(GRAIN / 2);
        // SAFETY: the alignment is a power of two, and the size is small.
        let block = unsafe { Layout::from_size_align_unchecked(grains * GRAIN, align) };
        Some((&shelves[usize::from(align == GRAIN)], block))
    }
}

/// Repeats an allocation that fails, for as long as the reserve has memory to give.
#[inline(always)]
fn with_reserve(size: usize, allocate: impl Fn() -> *mut u8) -> *mut u8 {
    loop {
        let block = allocate();
        if !block.is_null() || !reserve::spend(size) {
            return block;
        }
    }
}

// SAFETY: each block comes from `System` and goes back to it under one layout, which `shelf`
// derives from the caller's. A block is on a shelf only between its release and its next use.
unsafe impl GlobalAlloc for Recycler {
    #[inline(always)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let small = self.shelf(layout);
        if let Some((shelf, _)) = small
            && let Some(block) = shelf.blocks.get(shelf.count.get().wrapping_sub(1))
        {
            shelf.count.set(shelf.count.get() - 1);
            return block.get();
        }
        let layout = small.map_or(layout, |(_, block)| block);
        // SAFETY: the size is at least the caller's, which is not zero.
        with_reserve(layout.size(), || unsafe { System.alloc(layout) })
    }

    #[inline(always)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let small = self.shelf(layout);
        if let Some((shelf, _)) = small
            && let Some(place) = shelf.blocks.get(shelf.count.get())
        {
            place.set(block);
            return shelf.count.set(shelf.count.get() + 1);
        }
        // SAFETY: `System` gave the block for this layout.
        unsafe { System.dealloc(block, small.map_or(layout, |(_, block)| block)) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises a block of `layout`, and a valid size. A block that is large
        // before and after has no shelf, and `System` knows it by the caller's layout.
        unsafe {
            if layout.size().min(size) > SIZES * GRAIN {
                return with_reserve(size, || System.realloc(block, layout, size));
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
