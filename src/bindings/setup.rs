//! Choosing the device, and reporting on it.

use super::encode::serialize;
use super::{compiler, promise, wrapper};
use crate::cpu::FUSED_TILES;
use crate::cpu::assembler::COMPILER;
use crate::cpu::formula::EMITTER;
use crate::cpu::sharing::DIVIDER;
use crate::gpu::{ASSUMED_RATES, platform};
use crate::plan;
use crate::runtime::{self, Device, Mode};
use crate::threads;
use crate::value::unknown_choice;
use js_sys::{Object, Promise};
use serde::Serialize;
use wasm_bindgen::prelude::*;

/// Chooses `"auto"`, `"cpu"` or `"webgpu"`. Until then, all runs on the CPU. A `gpu` stands in
/// for `navigator.gpu` from now on.
#[wasm_bindgen]
pub fn start(device: String, gpu: Option<Object>) -> Promise {
    if let Some(gpu) = gpu {
        platform::PROVIDED.set(gpu.into());
    }
    COMPILER.set(Some(compiler::compile));
    DIVIDER.set(Some(threads::DIVIDE));
    EMITTER.set(Some(plan::CHAINS));
    FUSED_TILES.set(Some(plan::fused_tile));
    promise(Box::pin(async move {
        let mode = match Device::from_name(&device) {
            Ok(device) => Ok(Mode::Only(device)),
            Err(_) if device == "auto" => Ok(Mode::Auto),
            Err(_) => {
                Err(unknown_choice(&device, &["auto", "cpu", "webgpu"]).in_parameter("device"))
            }
        };
        let started = async { runtime::init(mode?).await };
        started.await.map(|()| JsValue::UNDEFINED).map_err(|error| error.in_function("init"))
    }))
}

#[derive(Serialize)]
struct Stats {
    device: &'static str,
    reason: String,
    live_arrays: usize,
    cpu_bytes: f64,
    gpu_bytes: f64,
    kernels_compiled: f64,
    kernels_refused: f64,
    dispatches: f64,
    readbacks: f64,
}

#[wasm_bindgen]
pub fn stats() -> JsValue {
    let live_arrays = wrapper::live_arrays();
    let runtime::Stats { device, reason, cpu_bytes, gpu } = runtime::stats();
    serialize(&Stats {
        device: device.name(),
        reason,
        live_arrays,
        cpu_bytes: cpu_bytes as f64,
        gpu_bytes: gpu.live_bytes as f64,
        kernels_compiled: gpu.kernels_compiled as f64,
        kernels_refused: gpu.kernels_refused as f64,
        dispatches: gpu.dispatches as f64,
        readbacks: gpu.readbacks as f64,
    })
}

#[derive(Serialize)]
struct Placements {
    cpu: f64,
    webgpu: f64,
}

/// How many kernels have been given to each device while WebGPU was in use.
#[wasm_bindgen]
pub fn placements() -> JsValue {
    let [cpu, webgpu] = runtime::placements().map(|count| count as f64);
    serialize(&Placements { cpu, webgpu })
}

/// For tests, and no part of the package's interface: the fields of `gpu::Rates`, in order, stand in
/// for what is measured on any device. A list of another length ends that.
#[wasm_bindgen(js_name = assumeRates)]
pub fn assume_rates(rates: &[f64]) {
    ASSUMED_RATES.set(bytemuck::try_from_bytes(bytemuck::cast_slice(rates)).ok().copied());
}

/// For tests too: the rates that are in force, if a GPU is.
#[wasm_bindgen]
pub fn rates() -> Vec<f64> {
    runtime::required_gpu().map_or(Vec::new(), |gpu| bytemuck::cast_slice(&[gpu.rates()]).to_vec())
}
