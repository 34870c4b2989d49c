//! NumPy's file formats, between bytes and arrays.

mod deflate;
pub mod npy;
pub mod npz;

use crate::error::Result;
use crate::{ensure, error};

/// Refuses what a file claims to hold before anything is allocated for it.
fn check_claim(claimed: u64, limit: u64) -> Result<()> {
    ensure!(
        claimed <= limit,
        Memory,
        "the file claims {claimed} bytes, over the size limit of {limit}; see max_bytes"
    );
    Ok(())
}

fn reserve(bytes: &mut Vec<u8>, more: usize) -> Result<()> {
    bytes.try_reserve(more).map_err(|_| error!(Memory, "unable to allocate {more} bytes"))
}
