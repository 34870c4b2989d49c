//! The bytes behind arrays, wherever they are, and what may be wrong with them.

use super::bounds::Bounds;
use super::recipe::{Citation, Recipe};
use super::verdict::Check;
use super::{Context, Device, Mode, devices, ledger, queue};
use crate::cpu::Bytes;
use crate::error;
use crate::error::{Error, Result};
use crate::gpu::{Buffer, Gpu};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// Once so many parts of a result have been read, the whole of it is.
const MOST_PARTS_SEEN: usize = 256;

/// One version of a storage's bytes: a host copy, a GPU copy, or both. Snapshots, reads and
/// recipes share it, and a write to shared contents copies them first.
#[derive(Default)]
pub struct Contents {
    pub host: OnceCell<Bytes>,
    pub gpu: RefCell<Option<Rc<Buffer>>>,
    pub(super) bounds: Cell<Option<Bounds>>,
    /// Under `auto`, stands in for the host copy until there is one.
    pub(super) recipe: RefCell<Option<Rc<Recipe>>>,
    /// How many of the references to the contents are those of recipes.
    pub(super) citations: Cell<usize>,
    /// The ledger may drop the GPU copy, which has been used since it last looked, or has dropped it.
    pub(super) is_listed: Cell<bool>,
    pub(super) is_recent: Cell<bool>,
    pub(super) was_evicted: Cell<bool>,
}

impl Contents {
    pub fn on_gpu(buffer: Rc<Buffer>) -> Rc<Self> {
        Rc::new(Self { gpu: RefCell::new(Some(buffer)), ..Self::default() })
    }

    pub fn host(&self) -> Result<&Bytes> {
        self.host.get().ok_or_else(|| error!(Device, "the values are not on the host"))
    }

    /// The host copy, for a write that outdates all else that is known of the values.
    pub fn host_to_write(&mut self) -> Option<&mut Bytes> {
        (*self.gpu.get_mut(), *self.bounds.get_mut()) = (None, None);
        self.host.get_mut()
    }

    pub fn buffer_on(&self, gpu: &Rc<Gpu>) -> Option<Rc<Buffer>> {
        self.gpu.borrow().clone().filter(|buffer| Rc::ptr_eq(buffer.gpu(), gpu))
    }

    /// Adds the host copy, which makes the recipe needless.
    pub(super) fn set_host(&self, bytes: Bytes) {
        self.host.get_or_init(|| bytes);
        self.recipe.take();
    }

    /// The GPU copy, made from the host copy or the recipe if there is none.
    pub fn upload(self: &Rc<Self>, gpu: &Rc<Gpu>) -> Result<Rc<Buffer>> {
        self.is_recent.set(true);
        if self.buffer_on(gpu).is_none() {
            let size = self.recipe().map(|recipe| recipe.size);
            let size = size.or(self.host.get().map(|bytes| bytes.len()));
            size.filter(|_| self.was_evicted.take()).inspect(|&size| ledger::note_miss(size));
            match self.host.get() {
                Some(host) => drop(self.gpu.replace(Some(Rc::new(gpu.upload(host))))),
                None => self.replay_on_gpu(gpu)?,
            }
        }
        let lost = || error!(Device, "the values were on a WebGPU device that has been lost");
        self.buffer_on(gpu).ok_or_else(lost)
    }

    /// Makes the host copy of `size` bytes if there is none. If the GPU fails, a recipe stands in.
    pub async fn download(self: &Rc<Self>, size: usize) -> Result<()> {
        if self.host.get().is_some() {
            return Ok(());
        }
        let recipe = self.recipe();
        // A part of some contents must agree with the whole, if that is on the host by now.
        let copy = recipe.as_ref().filter(|recipe| recipe.plan.is_copy() && !recipe.in_place);
        let is_at_hand = || copy.is_some_and(|copy| copy.sources[0].host.get().is_some());
        if let Some(gpu) = devices::gpu().filter(|_| recipe.is_some() && !is_at_hand()) {
            self.upload(&gpu)?;
        }
        let Some(buffer) = self.gpu.borrow().clone().filter(|_| !is_at_hand()) else {
            return self.replay_on_cpu();
        };
        let mut bytes = Bytes::new(size, 1)?;
        let outcome = buffer.download(&mut bytes).await;
        if self.host.get().is_some() || is_at_hand() || outcome.is_err() && recipe.is_some() {
            drop(bytes);
            return self.replay_on_cpu();
        }
        outcome?;
        self.set_host(bytes);
        ledger::note_read(false);
        if let Some((copy, whole)) = copy.and_then(|copy| Some((copy, copy.sources[0].recipe()?))) {
            whole.seen.borrow_mut().push((Rc::clone(&copy.plan), Citation::new(Rc::clone(self))));
            if whole.seen.borrow().len() % MOST_PARTS_SEEN == 0 {
                ledger::read_soon(&copy.sources[0]);
            }
        }
        Ok(())
    }
}

/// An error from queued work, shared by everything that it spoils.
pub struct Failure {
    pub error: Error,
    pub reported: Cell<bool>,
}

impl Failure {
    pub fn new(error: Error) -> Rc<Self> {
        Rc::new(Self { error, reported: Cell::new(false) })
    }
}

#[derive(Default)]
pub struct State {
    pub contents: Rc<Contents>,
    pub checks: Vec<Check>,
    /// The storage never got its values.
    pub failure: Option<Rc<Failure>>,
    /// A write in place was skipped. This counts as a failure until a read has reported it.
    pub skipped_write: Option<Rc<Failure>>,
}

impl State {
    /// What stands against using the values, apart from checks that are still open.
    pub fn fault(&self) -> Option<Rc<Failure>> {
        let skipped = self.skipped_write.as_ref().filter(|failure| !failure.reported.get());
        self.failure.as_ref().or(skipped).cloned().or_else(|| {
            let failed = self.checks.iter().find_map(|check| check.peek()?.clone().err());
            failed.map(Failure::new)
        })
    }

    pub fn open_checks(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| check.peek().is_none())
    }
}

pub struct Storage {
    /// In bytes.
    pub size: usize,
    pub pin: Option<Device>,
    /// The serial number of the call that made it.
    pub maker: u32,
    /// What the wrapper knows it by, while it is lent.
    pub handle: Cell<Option<u32>>,
    /// Where the last write that was asked for runs.
    pub newest: Cell<Device>,
    pub queued_reads: Cell<usize>,
    pub queued_writes: Cell<usize>,
    pub state: RefCell<State>,
}

impl Storage {
    /// Storage that has no contents until a step writes them.
    pub fn new(size: usize, pin: Option<Device>) -> Rc<Self> {
        Self::holding(size, pin, Rc::default())
    }

    pub fn on_host(size: usize, pin: Option<Device>, bytes: Bytes) -> Rc<Self> {
        Self::holding(size, pin, Rc::new(Contents { host: bytes.into(), ..Contents::default() }))
    }

    fn holding(size: usize, pin: Option<Device>, contents: Rc<Contents>) -> Rc<Self> {
        let state = State { contents, checks: Vec::new(), failure: None, skipped_write: None };
        Rc::new(Self {
            size,
            pin,
            maker: Context::current().serial,
            handle: Cell::new(None),
            newest: Cell::new(Device::Cpu),
            queued_reads: Cell::new(0),
            queued_writes: Cell::new(0),
            state: RefCell::new(state),
        })
    }

    pub fn contents(&self) -> Rc<Contents> {
        Rc::clone(&self.state.borrow().contents)
    }

    pub fn set_contents(&self, contents: Rc<Contents>) {
        std::mem::replace(&mut self.state.borrow_mut().contents, contents).release();
    }

    /// Makes these bytes the only copy. Contents that nothing else knows of are reused.
    pub fn set_host(&self, bytes: Bytes) {
        let new = Contents { host: bytes.into(), ..Contents::default() };
        let contents = &mut self.state.borrow_mut().contents;
        match Rc::get_mut(contents) {
            Some(own) => *own = new,
            None => std::mem::replace(contents, Rc::new(new)).release(),
        }
    }

    /// True where the CPU can use the newest values without waiting.
    pub fn is_on_host(&self) -> bool {
        let state = self.state.borrow();
        let settled = state.contents.host.get().is_some() && state.open_checks().next().is_none();
        self.queued_writes.get() == 0 && (settled || state.failure.is_some())
    }

    /// True where the values are on the host and no error stands against them.
    pub fn is_readable_now(&self) -> bool {
        let state = self.state.borrow();
        // Every direct call asks this of each operand, and few have ever had a check.
        if state.checks.is_empty() && state.failure.is_none() && state.skipped_write.is_none() {
            return self.queued_writes.get() == 0 && state.contents.host.get().is_some();
        }
        self.is_on_host() && state.fault().is_none()
    }

    /// Waits until [`Self::is_on_host`], given that no write is queued before this point.
    pub async fn bring_to_host(&self) -> Result<()> {
        let (contents, checks) = (self.contents(), self.state.borrow().checks.clone());
        contents.download(self.size).await?;
        for check in checks {
            check.wait().await?;
        }
        Ok(())
    }

    /// Whether [`Self::settle`] can be expected to succeed.
    pub fn is_obtainable(&self) -> bool {
        let is_recoverable = || match self.queued_writes.get() {
            0 => {
                self.contents().is_recoverable()
                    && self.state.borrow().checks.iter().all(Check::can_settle)
            }
            _ => devices::mode() == Mode::Auto && self.pin != Some(Device::WebGpu),
        };
        self.is_on_host() || is_recoverable()
    }

    /// Makes [`Self::is_on_host`] true now, on the CPU, unless the values depend on some that are
    /// on the GPU alone. Under `auto` none are but those that are pinned there.
    pub fn settle(&self) -> Result<bool> {
        if self.queued_writes.get() > 0 {
            queue::run_now();
        }
        let contents = self.contents();
        if self.is_on_host() || self.queued_writes.get() > 0 || !contents.is_recoverable() {
            return Ok(self.is_on_host());
        }
        let checks = self.state.borrow().checks.clone();
        if !checks.iter().all(Check::settle) {
            return Ok(false);
        }
        if contents.host.get().is_none() {
            contents.replay_on_cpu()?;
            ledger::note_read(true);
        }
        self.newest.set(Device::Cpu);
        Ok(true)
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.state.get_mut().contents.release();
    }
}
