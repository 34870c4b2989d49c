//! NumPy's file formats, between bytes and arrays.

mod header;
pub mod npy;
pub mod npz;
mod strings;

pub use strings::{Encoding, StringDecoder, Strings};

use crate::array::Array;
use crate::error::Result;
use crate::{ensure, error};

/// What a `.npy` file holds.
pub enum Contents {
    Numbers(Array),
    Strings(Strings),
}

/// Refuses what a file claims to hold before anything is allocated for it.
fn check_claim(claimed: u64, limit: u64) -> Result<()> {
    ensure!(
        claimed <= limit,
        Memory,
        "the file claims {claimed} bytes, over the size limit of {limit}; see max_bytes"
    );
    Ok(())
}

fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    let size = more as u64 * size_of::<T>() as u64;
    items.try_reserve(more).map_err(|_| error!(Memory, "unable to allocate {size} bytes"))
}
