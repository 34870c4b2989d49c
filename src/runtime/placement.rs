//! Chooses the device for a kernel.

use super::devices::{gpu, mode};
use super::{Context, Device, Mode, View, ledger};
use crate::error::Result;
use crate::fail;
use crate::gpu::{Candidate, Gpu, Plan};
use crate::kernel::Kernel;
use std::cell::Cell;
use std::rc::Rc;

/// The estimates are rough, so work leaves the host only if the GPU seems this much faster.
const MARGIN: f64 = 2.0;
/// From this many nanoseconds on the CPU, a kernel is a reason to measure the GPU.
const HEAVY: f64 = 2e6;

/// The device that some of the operands are pinned to.
pub fn common_pin(pins: impl Iterator<Item = Option<Device>>) -> Result<Option<Device>> {
    let mut pins = pins.flatten();
    let first = pins.next();
    if pins.any(|pin| Some(pin) != first) {
        fail!(
            Device,
            "one operand is pinned to cpu and another to webgpu; move one with to_device"
        );
    }
    Ok(first)
}

thread_local! {
    static PLACED: Cell<[u64; 2]> = const { Cell::new([0; 2]) };
}

/// How many kernels went to the CPU and to the GPU while there was a choice.
pub fn placements() -> [u64; 2] {
    PLACED.get()
}

/// Whether a lone elementwise operation on host arrays can run at once, with no need to be placed.
pub fn keeps_light_work_on_host() -> bool {
    // It does less with each byte than a transfer does, unless transfers are free.
    gpu().is_none_or(|gpu| mode() == Mode::Auto && gpu.rates().transfer > 0.0)
}

/// How the GPU is to run the kernel, or `None` if the CPU is.
pub fn place(
    kernel: &Kernel,
    inputs: &[View],
    outputs: &[View],
    pin: Option<Device>,
) -> Option<Rc<Plan>> {
    let gpu = gpu().filter(|_| !Context::current().host_only)?;
    let plan = match (pin, mode()) {
        (Some(Device::Cpu), _) | (None, Mode::Only(Device::Cpu)) => None,
        (Some(Device::WebGpu), _) | (None, Mode::Only(Device::WebGpu)) => {
            let plan = gpu.plan(kernel, &candidates(inputs), &candidates(outputs));
            plan.filter(|plan| gpu.time_to_compile(plan).is_some())
        }
        // Were one factor read and the other replayed, they might not belong together.
        (None, Mode::Auto) if outputs.len() > 1 => None,
        (None, Mode::Auto) => plan_if_faster(&gpu, kernel, inputs, outputs),
    };
    let mut placed = PLACED.get();
    placed[usize::from(plan.is_some())] += 1;
    PLACED.set(placed);
    plan
}

pub(super) fn candidates(views: &[View]) -> Vec<Candidate<'_>> {
    views.iter().map(|view| view.operand(view.storage.size)).collect()
}

fn plan_if_faster(
    gpu: &Rc<Gpu>,
    kernel: &Kernel,
    inputs: &[View],
    outputs: &[View],
) -> Option<Rc<Plan>> {
    let (sources, targets) = (candidates(inputs), candidates(outputs));
    let (rates, cost) = (gpu.rates(), kernel.cost(&sources, &targets[0]));
    if cost >= HEAVY {
        gpu.expect_heavy_work();
    }
    // The bytes that the CPU would have to fetch, and those that the GPU would.
    let (mut only_there, mut only_here) = (0.0, 0.0);
    for (at, view) in inputs.iter().chain(outputs).enumerate() {
        if at > 0 && view.shares_storage(inputs.first().unwrap_or(&outputs[0])) {
            continue;
        }
        let (size, contents) = (view.storage.size as f64, view.storage.contents());
        let is_queued = view.storage.queued_writes.get() > 0;
        match view.device() {
            Device::WebGpu if is_queued || contents.host.get().is_none() => only_there += size,
            Device::Cpu if is_queued => only_here += size,
            _ if contents.host.get().is_some() && contents.buffer_on(gpu).is_none() => {
                only_here += size;
            }
            Device::Cpu | Device::WebGpu => {}
        }
    }
    let fetch = |bytes: f64| rates.round_trip + bytes * rates.transfer;
    // Work that leaves the host pays for its way back. Work that is on the GPU would pay either way.
    let (allowed, way_back) = match only_there > 0.0 {
        true => (cost + fetch(only_there), 0.0),
        false => (cost / MARGIN, fetch(targets.iter().map(|target| target.memory as f64).sum())),
    };
    let traffic = only_here * rates.transfer + way_back;
    let plan = (traffic <= allowed).then(|| gpu.plan(kernel, &sources, &targets))??;
    let time = traffic + gpu.time(&plan);
    (time <= allowed).then_some(())?;
    if time + gpu.time_to_compile(&plan)? > allowed {
        // The CPU serves until the pipelines are compiled.
        gpu.prepare(&plan);
        return None;
    }
    ledger::admits(only_there == 0.0 && traffic > 0.0).then_some(plan)
}

/// Whether a loop or a program is to run on the CPU as a whole, given the time of its slowest kernel.
/// Otherwise each of its kernels is placed on its own.
pub fn is_host_work(inputs: &[View], cost: f64) -> bool {
    match (inputs.iter().find_map(View::pin), mode()) {
        _ if gpu().is_none() || Context::current().host_only => true,
        (Some(device), _) | (None, Mode::Only(device)) => device == Device::Cpu,
        (None, Mode::Auto) => cost < HEAVY && keeps_light_work_on_host(),
    }
}
