//! Chooses the device for a kernel.

use super::devices::{gpu, mode};
use super::{Context, Device, Mode, View};
use crate::error::Result;
use crate::fail;
use crate::gpu::Candidate;
use crate::kernel::Kernel;
use std::cell::Cell;

/// Nanoseconds to move a byte to or from the GPU, and to wait for one read.
const TRANSFER_PER_BYTE: f64 = 0.5;
const ROUND_TRIP: f64 = 2e6;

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

pub fn place(kernel: &Kernel, inputs: &[View], outputs: &[View], pin: Option<Device>) -> Device {
    let Some(gpu) = gpu().filter(|_| !Context::current().host_only) else { return Device::Cpu };
    let is_wanted = match (pin, mode()) {
        (Some(device), _) | (None, Mode::Only(device)) => device == Device::WebGpu,
        (None, Mode::Auto) => {
            inputs.iter().chain(outputs).any(|view| view.device() == Device::WebGpu)
                || repays_transfer(kernel, inputs, outputs)
        }
    };
    let is_on_gpu = is_wanted && gpu.can_run(kernel, &candidates(inputs), &candidates(outputs));
    PLACED.set([PLACED.get()[0] + u64::from(!is_on_gpu), PLACED.get()[1] + u64::from(is_on_gpu)]);
    if is_on_gpu { Device::WebGpu } else { Device::Cpu }
}

fn candidates(views: &[View]) -> Vec<Candidate<'_>> {
    views.iter().map(|view| view.operand(view.storage.size)).collect()
}

/// Counts the way back too, and asks for a clear margin: the GPU's own time is not known.
fn repays_transfer(kernel: &Kernel, inputs: &[View], outputs: &[View]) -> bool {
    let bytes: f64 = inputs.iter().chain(outputs).map(|view| view.storage.size as f64).sum();
    let layouts: Vec<_> = inputs.iter().map(|view| &*view.layout).collect();
    kernel.cost(&layouts, &outputs[0].layout) > 2.0 * (ROUND_TRIP + bytes * TRANSFER_PER_BYTE)
}
