//! Storage and where it lives, the queue of steps, and the choice of device for each.

mod aliasing;
mod bounds;
mod check;
mod context;
mod devices;
mod execute;
mod import;
mod ledger;
mod loan;
mod placement;
mod queue;
mod read;
mod recipe;
mod replay;
mod shortcut;
mod step;
mod storage;
mod task;
mod verdict;
mod view;
mod work;

pub use aliasing::writes_overlap;
pub use check::{RangeError, Requirement, require, require_of_lambda, require_success};
pub use context::Context;
pub use devices::{Device, Mode, Stats, init, required_gpu, stats};
pub use import::import;
pub use loan::{BEFORE_WRITE, Loan};
pub use placement::{common_pin, is_host_work, keeps_light_work_on_host, placements};
pub use read::{HostArray, export, read, snapshot, snapshot_after, to_device};
pub use shortcut::{assign_at_once, copy_at_once, fill_at_once};
pub use step::{compute, copy, update, update_nothing};
#[cfg(not(target_arch = "wasm32"))]
pub use task::block_on;
pub use task::poll_once;
pub use view::{Identity, View};
pub use work::take_work;
