//! Aligned host memory, allocated fallibly and reused without being cleared.

use super::headroom;
use crate::error::Result;
use crate::typed::{cast_slice, cast_slice_mut};
use crate::{ensure, error};
use bytemuck::{Pod, Zeroable};
use std::cell::{Cell, RefCell};
use std::ops::{Deref, DerefMut};

/// The most that one Rust allocation can hold in wasm32.
const MAX_BYTES: u64 = (1 << 31) - 16;
/// Clearing less than this is cheaper than searching the pool.
const SMALLEST_POOLED: usize = 2 << 10;
const POOL_BYTES: usize = 128 << 20;
const POOL_ENTRIES: usize = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
struct Line([u8; 16]);

thread_local! {
    /// Freed allocations, oldest first.
    static POOL: RefCell<Vec<Vec<Line>>> = const { RefCell::new(Vec::new()) };
    static LIVE_BYTES: Cell<u64> = const { Cell::new(0) };
}

/// Dereferences to a whole number of 16-byte lines, so it can be viewed as any dtype.
pub struct Bytes {
    lines: Vec<Line>,
    used: usize,
}

impl Bytes {
    /// The size of `count` elements, if one allocation can hold them.
    pub fn size_of(count: usize, width: usize) -> Result<usize> {
        let size = count as u64 * width as u64;
        ensure!(size <= MAX_BYTES, Memory, "{size} bytes exceed the limit of 2 GiB for one array");
        Ok(size as usize)
    }

    /// Room for `count` elements of `width` bytes, holding whatever it held before.
    #[inline(never)]
    pub fn new(count: usize, width: usize) -> Result<Self> {
        let size = Self::size_of(count, width)?;
        let used = size.div_ceil(16);
        let lines = (size >= SMALLEST_POOLED).then(|| reuse(used)).flatten();
        let allocate = || headroom::fallibly(|| bytemuck::allocation::try_zeroed_vec(used).ok());
        let retry = || {
            Self::empty_pool();
            allocate()
        };
        let lines = lines.or_else(allocate).or_else(retry).or_else(|| {
            headroom::RECLAIM.get()();
            retry()
        });
        let lines = lines.ok_or_else(|| error!(Memory, "unable to allocate {size} bytes"))?;
        LIVE_BYTES.set(LIVE_BYTES.get() + 16 * used as u64);
        Ok(Self { lines, used })
    }

    pub fn zeros(count: usize, width: usize) -> Result<Self> {
        let mut bytes = Self::new(count, width)?;
        // Smaller allocations are fresh.
        if bytes.len() >= SMALLEST_POOLED {
            bytes.fill(0);
        }
        Ok(bytes)
    }

    pub fn copy_of(bytes: &[u8]) -> Result<Self> {
        let mut copy = Self::new(bytes.len(), 1)?;
        copy[..bytes.len()].copy_from_slice(bytes);
        Ok(copy)
    }

    /// Gives the freed allocations back to the allocator.
    pub fn empty_pool() {
        POOL.with_borrow_mut(Vec::clear);
    }

    /// The bytes in use on this thread, not counting the pool.
    pub fn live() -> u64 {
        LIVE_BYTES.get()
    }
}

/// The newest fitting allocation, which is the likeliest to be in cache.
fn reuse(lines: usize) -> Option<Vec<Line>> {
    POOL.with_borrow_mut(|pool| {
        let fits = |entry: &Vec<Line>| (lines..=lines + lines / 4).contains(&entry.len());
        Some(pool.remove(pool.iter().rposition(fits)?))
    })
}

impl Drop for Bytes {
    fn drop(&mut self) {
        LIVE_BYTES.set(LIVE_BYTES.get() - 16 * self.used as u64);
        if !(SMALLEST_POOLED..=POOL_BYTES).contains(&(16 * self.lines.len())) {
            return;
        }
        // The pool is gone if the thread is ending.
        let _ = POOL.try_with(|pool| {
            let mut pool = pool.borrow_mut();
            pool.push(std::mem::take(&mut self.lines));
            while pool.len() > POOL_ENTRIES
                || pool.iter().map(Vec::len).sum::<usize>() > POOL_BYTES / 16
            {
                pool.remove(0);
            }
        });
    }
}

impl Deref for Bytes {
    type Target = [u8];
    fn deref(&self) -> &[u8] {
        cast_slice(&self.lines[..self.used])
    }
}

impl DerefMut for Bytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        cast_slice_mut(&mut self.lines[..self.used])
    }
}
