//! Runs futures: on the browser's event loop, or natively inside [`block_on`].

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

/// The output of a future that has no need to wait.
pub fn poll_once<F: Future + ?Sized>(future: Pin<&mut F>) -> Option<F::Output> {
    match future.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(output) => Some(output),
        Poll::Pending => None,
    }
}

#[cfg(target_arch = "wasm32")]
pub(super) use wasm_bindgen_futures::spawn_local as spawn;

#[cfg(not(target_arch = "wasm32"))]
pub use native::*;

#[cfg(not(target_arch = "wasm32"))]
mod native {
    use futures_executor::{LocalPool, LocalSpawner};
    use futures_util::task::LocalSpawnExt;
    use std::cell::RefCell;
    use std::mem::ManuallyDrop;

    thread_local! {
        // Never dropped: unfinished tasks hold state whose own thread-locals may be gone.
        static POOL: ManuallyDrop<(LocalSpawner, RefCell<LocalPool>)> = {
            let pool = LocalPool::new();
            ManuallyDrop::new((pool.spawner(), RefCell::new(pool)))
        };
    }

    pub(in crate::runtime) fn spawn(task: impl Future<Output = ()> + 'static) {
        // This fails only once the pool is dropped.
        let _ = POOL.with(|pool| pool.0.spawn_local(task));
    }

    /// Drives the queue until `future` is done.
    pub fn block_on<T>(future: impl Future<Output = T>) -> T {
        POOL.with(|pool| pool.1.borrow_mut().run_until(future))
    }
}
