//! The WebGPU device: its pipelines, the batch being recorded, and its errors.

use super::buffer::Pool;
use super::readback::Readback;
use crate::scalar::wgsl;
use futures_util::future::{FutureExt, LocalBoxFuture, Shared};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};
use std::sync::{Arc, OnceLock};

pub(super) const WORKGROUP_SIZE: usize = 128;
const MAX_WORKGROUPS_PER_SIDE: usize = 65_535;
/// Each dispatch has its own slot for parameters, so this also bounds a batch.
const PARAMETER_BYTES: usize = 16 << 10;
const PARAMETER_ALIGNMENT: usize = 256;

#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    pub kernels_compiled: u64,
    pub dispatches: u64,
    pub submissions: u64,
    pub readbacks: u64,
    pub live_bytes: u64,
}

struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    workgroups: usize,
}

#[derive(Default)]
struct Batch {
    dispatches: Vec<Dispatch>,
    parameters: Vec<u8>,
}

/// Settles once the errors of all work before it have been recorded.
type Verdict = Shared<LocalBoxFuture<'static, ()>>;

/// Catches every error of the work done while it lives. The fields drop innermost first.
struct ErrorScopes([wgpu::ErrorScopeGuard; 3]);

impl ErrorScopes {
    fn push(device: &wgpu::Device) -> Self {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let mut guards =
            [Validation, Internal, OutOfMemory].map(|kind| device.push_error_scope(kind));
        guards.reverse();
        Self(guards)
    }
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
    scopes: RefCell<Option<ErrorScopes>>,
    verdict: RefCell<Option<Verdict>>,
    /// Why nothing on this device can be trusted any longer.
    failure: Arc<OnceLock<String>>,
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) pool: RefCell<Pool>,
    /// The read-back that further downloads can still join.
    pub(super) readback: RefCell<Weak<Readback>>,
    pub(super) max_buffer_bytes: u64,
    max_bindings: usize,
    is_software: bool,
    pipelines: RefCell<HashMap<String, wgpu::ComputePipeline>>,
    parameters: wgpu::Buffer,
    batch: RefCell<Batch>,
    counters: Cell<Counters>,
}

impl Gpu {
    /// Opens a device with the adapter's own limits, or says why there is none.
    pub async fn request(allow_software: bool) -> Result<Rc<Self>, String> {
        if wgpu::Instance::enabled_backend_features().is_empty() {
            return Err("this build has no GPU back end".into());
        }
        const NO_ADAPTER: &str = "no WebGPU adapter is available";
        // Making an instance panics outside a page or a dedicated worker, as in Node.
        if cfg!(target_arch = "wasm32") && !wgpu::util::is_browser_webgpu_supported().await {
            return Err(NO_ADAPTER.into());
        }
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = instance.request_adapter(&options).await;
        let adapter = adapter.map_err(|_| NO_ADAPTER)?;
        let is_software = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        if is_software && !allow_software {
            return Err(Self::ONLY_SOFTWARE.into());
        }
        let offered = adapter.limits();
        let required_limits = wgpu::Limits {
            max_buffer_size: offered.max_buffer_size,
            max_storage_buffer_binding_size: offered.max_storage_buffer_binding_size,
            max_storage_buffers_per_shader_stage: offered.max_storage_buffers_per_shader_stage,
            ..wgpu::Limits::defaults().or_worse_values_from(&offered)
        };
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let opened = adapter.request_device(&descriptor).await;
        let (device, queue) =
            opened.map_err(|error| format!("WebGPU refused a device: {error}"))?;
        Ok(Rc::new(Self::new(device, queue, is_software)))
    }

    pub const ONLY_SOFTWARE: &str = "the only WebGPU adapter is a software one";

    fn new(device: wgpu::Device, queue: wgpu::Queue, is_software: bool) -> Self {
        let failure = Arc::new(OnceLock::new());
        let lost = Arc::clone(&failure);
        device.set_device_lost_callback(move |_, message| {
            record(&lost, format!("the WebGPU device was lost: {message}"));
        });
        let limits = device.limits();
        Self {
            scopes: RefCell::new(Some(ErrorScopes::push(&device))),
            verdict: RefCell::default(),
            failure,
            parameters: device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: PARAMETER_BYTES as u64,
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
            device,
            queue,
            pool: RefCell::default(),
            readback: RefCell::default(),
            max_buffer_bytes: limits.max_buffer_size.min(limits.max_storage_buffer_binding_size)
                & !15,
            max_bindings: limits.max_storage_buffers_per_shader_stage as usize,
            is_software,
            pipelines: RefCell::default(),
            batch: RefCell::default(),
            counters: Cell::default(),
        }
    }

    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    pub fn is_software(&self) -> bool {
        self.is_software
    }

    pub fn max_bindings(&self) -> usize {
        self.max_bindings
    }

    pub fn can_bind(&self, bytes: u64) -> bool {
        bytes <= self.max_buffer_bytes
    }

    pub fn failure(&self) -> Option<&str> {
        self.failure.get().map(String::as_str)
    }

    pub(super) fn fail(&self, reason: String) {
        record(&self.failure, reason);
    }

    pub fn counters(&self) -> Counters {
        self.counters.get()
    }

    pub(super) fn count(&self, update: impl FnOnce(&mut Counters)) {
        let mut counters = self.counters.get();
        update(&mut counters);
        self.counters.set(counters);
    }

    /// Adds a dispatch to the batch. Binding 0 holds `parameters`; `buffers` follow.
    pub(super) fn dispatch(
        &self,
        source: String,
        parameters: &[u32],
        buffers: &[&wgpu::Buffer],
        invocations: usize,
    ) {
        let size = size_of_val(parameters).next_multiple_of(16);
        if self.batch.borrow().parameters.len() + size > PARAMETER_BYTES {
            self.submit(&|_| {});
        }
        let mut batch = self.batch.borrow_mut();
        let offset = batch.parameters.len();
        batch.parameters.extend_from_slice(bytemuck::cast_slice(parameters));
        batch.parameters.resize(offset + size.next_multiple_of(PARAMETER_ALIGNMENT), 0);
        let slot = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.parameters,
            offset: offset as u64,
            size: wgpu::BufferSize::new(size as u64),
        });
        let resources = [slot].into_iter().chain(buffers.iter().map(|b| b.as_entire_binding()));
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
        let pipeline = self.pipeline(source);
        let layout = &pipeline.get_bind_group_layout(0);
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
        let bindings = self.device.create_bind_group(&descriptor);
        let workgroups = invocations.div_ceil(WORKGROUP_SIZE);
        batch.dispatches.push(Dispatch { pipeline, bindings, workgroups });
        self.count(|counters| counters.dispatches += 1);
    }

    pub(super) fn pipeline(&self, source: String) -> wgpu::ComputePipeline {
        let compile = |source: &String| {
            self.count(|counters| counters.kernels_compiled += 1);
            let source = wgpu::ShaderSource::Wgsl(wgsl::link(source).into());
            let module = wgpu::ShaderModuleDescriptor { label: None, source };
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: None,
                module: &self.device.create_shader_module(module),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            })
        };
        self.pipelines.borrow_mut().entry(source).or_insert_with_key(compile).clone()
    }

    /// Submits the batch, followed by whatever `finish` encodes.
    pub(super) fn submit(&self, finish: &dyn Fn(&mut wgpu::CommandEncoder)) {
        let batch = self.batch.take();
        let mut encoder = self.device.create_command_encoder(&Default::default());
        if !batch.dispatches.is_empty() {
            self.queue.write_buffer(&self.parameters, 0, &batch.parameters);
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for Dispatch { pipeline, bindings, workgroups } in &batch.dispatches {
                let rows = workgroups.div_ceil(MAX_WORKGROUPS_PER_SIDE);
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, bindings, &[]);
                pass.dispatch_workgroups(workgroups.div_ceil(rows) as u32, rows as u32, 1);
            }
        }
        finish(&mut encoder);
        self.queue.submit([encoder.finish()]);
        self.pool.borrow_mut().batch_submitted();
        self.count(|counters| counters.submissions += 1);
    }

    /// One invalid object voids a whole submission, so any error fails the device.
    pub(super) fn collect_errors(&self) -> Verdict {
        let popped = self.scopes.take().map(|scopes| scopes.0.map(wgpu::ErrorScopeGuard::pop));
        self.scopes.replace(Some(ErrorScopes::push(&self.device)));
        let (earlier, failure) = (self.verdict.take(), Arc::clone(&self.failure));
        let verdict = async move {
            for scope in popped.into_iter().flatten() {
                if let Some(error) = scope.await {
                    record(&failure, format!("WebGPU reported an error: {error}"));
                }
            }
            // Awaited first, this would recurse through every read that is pending.
            if let Some(earlier) = earlier {
                earlier.await;
            }
        };
        self.verdict.borrow_mut().insert(verdict.boxed_local().shared()).clone()
    }
}
