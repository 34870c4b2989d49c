//! The typed arrays that a function under `jit` uses without being passed them. They are constants
//! of its program, which therefore holds only while they keep their values.

use super::typed::{self, Bytes};
use crate::array::{Array, Chained};
use crate::dtype::DType;
use crate::error::Result;
use crate::runtime::{HostArray, read};
use futures_util::FutureExt;
use std::cell::RefCell;

/// The memory of each typed array, and what it held when it was used.
#[derive(Default)]
pub struct TypedGuards(Vec<(Bytes, HostArray)>);

thread_local! {
    /// `Some` while a function under `jit` is being traced.
    pub static USED: RefCell<Option<TypedGuards>> = const { RefCell::new(None) };
}

/// Notes that a call took `copy` of `memory`.
pub fn note(memory: &Bytes, copy: &Array) -> Result<()> {
    if USED.with_borrow(Option::is_some) {
        let values = read(&copy.view()?).now_or_never().expect("the copy is on the host")?;
        let guard = (memory.clone(), values);
        USED.with_borrow_mut(|used| used.as_mut().map(|used| used.0.push(guard)));
    }
    Ok(())
}

impl TypedGuards {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn hold(&self) -> Result<bool> {
        for (memory, then) in &self.0 {
            if typed::copy_in(memory, DType::Uint8).read_now()?.bytes() != then.bytes() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
