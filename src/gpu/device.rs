//! The WebGPU device: opening it, what it has done, and its failure.

use super::buffer::Pool;
use super::pipeline::Pipeline;
use super::plan::Limits;
use super::platform::{Device, RawBuffer, usage};
use super::readback::Readback;
use super::stream::Stream;
use super::submission::PARAMETER_BYTES;
use super::{Candidate, Plan, Rates, platform};
use crate::error::Result;
use crate::fail;
use crate::kernel::Kernel;
use futures_util::future::{FutureExt, LocalBoxFuture, Shared};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::{Arc, OnceLock};

#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    pub kernels_compiled: u64,
    /// Those that the driver would not compile, and that run on the CPU.
    pub kernels_refused: u64,
    pub dispatches: u64,
    pub readbacks: u64,
    pub live_bytes: u64,
}

/// Runs a task in the background.
pub type Spawn = fn(LocalBoxFuture<'static, ()>);
/// Settles once something has happened.
pub(super) type Signal = Shared<LocalBoxFuture<'static, ()>>;

/// A device as the platform hands it over.
pub(super) struct Opened {
    pub device: Device,
    pub limits: Limits,
    pub is_software: bool,
}

thread_local! {
    /// Hears, once for each device, why it failed.
    pub static ON_FAILURE: Cell<fn(&str)> = const { Cell::new(|_| {}) };
}

fn record(failure: &OnceLock<String>, reason: String) {
    if failure.get().is_none() {
        ON_FAILURE.get()(failure.get_or_init(|| reason));
    }
}

pub struct Gpu {
    pub(super) device: Device,
    pub(super) limits: Limits,
    pub(super) spawn: Spawn,
    pub(super) parameters: RawBuffer,
    pub(super) pipelines: RefCell<FxHashMap<Rc<str>, Rc<Pipeline>>>,
    pub(super) pool: RefCell<Pool>,
    pub(super) stream: RefCell<Stream>,
    /// The read-back that further downloads can still join.
    pub(super) readback: RefCell<Weak<Readback>>,
    pub(super) measured: Cell<Option<Rates>>,
    /// How many heavy kernels there have been, on either device. The first starts calibration.
    pub(super) heavy_kernels: Cell<u64>,
    is_software: bool,
    /// Settles once the errors of all submitted work have been recorded.
    verdict: RefCell<Option<Signal>>,
    /// Why nothing on this device can be trusted any longer.
    failure: Arc<OnceLock<String>>,
    counters: Cell<Counters>,
}

impl Gpu {
    pub const ONLY_SOFTWARE: &str = "the only WebGPU adapter is a software one";
    pub(super) const NO_ADAPTER: &str = "no WebGPU adapter is available";

    /// Opens a device with the adapter's own limits, or says why there is none.
    pub async fn request(allow_software: bool, spawn: Spawn) -> Result<Rc<Self>, String> {
        let Opened { device, mut limits, is_software } = platform::open(allow_software).await?;
        limits.buffer_bytes &= !15;
        limits.busy = if is_software { 1 << 11 } else { 1 << 17 };
        let failure = Arc::new(OnceLock::new());
        let lost = Arc::clone(&failure);
        device.on_loss(move |message| {
            record(&lost, format!("the WebGPU device was lost: {message}"));
        });
        Ok(Rc::new(Self {
            parameters: device
                .create_buffer(PARAMETER_BYTES as u64, usage::UNIFORM | usage::COPY_DST),
            device,
            limits,
            spawn,
            pipelines: RefCell::default(),
            pool: RefCell::default(),
            stream: RefCell::default(),
            readback: RefCell::default(),
            measured: Cell::new(None),
            heavy_kernels: Cell::new(0),
            is_software,
            verdict: RefCell::default(),
            failure,
            counters: Cell::default(),
        }))
    }

    /// `None` if the kernel has no shader, or does not fit the device's limits.
    pub fn plan(
        &self,
        kernel: &Kernel,
        inputs: &[Candidate],
        outputs: &[Candidate],
    ) -> Option<Rc<Plan>> {
        Plan::new(self.limits, kernel, inputs, outputs).map(Rc::new)
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    pub fn is_software(&self) -> bool {
        self.is_software
    }

    pub fn largest_binding(&self) -> u64 {
        self.limits.buffer_bytes
    }

    pub fn can_bind(&self, bytes: u64) -> bool {
        bytes <= self.limits.buffer_bytes
    }

    pub fn failure(&self) -> Option<&str> {
        self.failure.get().map(String::as_str)
    }

    /// Gives up the device, and with it all its memory.
    pub(super) fn fail(&self, reason: String) {
        record(&self.failure, reason);
        self.device.destroy();
    }

    pub fn counters(&self) -> Counters {
        self.counters.get()
    }

    pub(super) fn count(&self, update: impl FnOnce(&mut Counters)) {
        let mut counters = self.counters.get();
        update(&mut counters);
        self.counters.set(counters);
    }

    /// Runs a task in the background, and tells when it has ended.
    pub(super) fn start(&self, task: LocalBoxFuture<'static, ()>) -> Signal {
        let signal = task.shared();
        (self.spawn)(Box::pin(signal.clone()));
        signal
    }

    /// Runs calls on which later results depend. One invalid object voids a whole submission, and
    /// nothing tells what was computed from its stale buffers, so any error fails the device.
    pub(super) fn trust(self: &Rc<Self>, calls: &mut dyn FnMut()) {
        let error = self.device.watch(calls);
        let (earlier, gpu) = (self.verdict.take(), Rc::downgrade(self));
        let verdict = self.start(Box::pin(async move {
            if let (Some(error), Some(gpu)) = (error.await, gpu.upgrade()) {
                gpu.fail(format!("WebGPU reported an error: {error}"));
            }
            // Awaited first, this would recurse through every verdict that is pending.
            if let Some(earlier) = earlier {
                earlier.await;
            }
        }));
        self.verdict.replace(Some(verdict));
    }

    /// Fails if any of the work that has been submitted by now did.
    pub(super) fn verdict(self: &Rc<Self>) -> LocalBoxFuture<'static, Result<()>> {
        let (verdict, gpu) = (self.verdict.borrow().clone(), Rc::clone(self));
        Box::pin(async move {
            if let Some(verdict) = verdict {
                verdict.await;
            }
            match gpu.failure() {
                Some(reason) => fail!(Device, "{reason}"),
                None => Ok(()),
            }
        })
    }
}
