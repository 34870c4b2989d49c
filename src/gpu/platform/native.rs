//! What `web` does in a browser, through Vulkan or Metal. It serves tests and benchmarks.

use super::{ENTRY_POINT, Launch, Part};
use crate::gpu::Gpu;
use crate::gpu::device::Opened;
use crate::gpu::plan::Limits;
use futures_channel::oneshot;
use futures_util::future::{LocalBoxFuture, pending};
use std::sync::LazyLock;
use std::time::Instant;

pub struct Device {
    raw: wgpu::Device,
    queue: wgpu::Queue,
}

#[derive(Clone)]
pub struct RawBuffer(wgpu::Buffer);

pub type RawPipeline = wgpu::ComputePipeline;

pub(in crate::gpu) async fn open(allow_software: bool) -> Result<Opened, String> {
    if wgpu::Instance::enabled_backend_features().is_empty() {
        return Err("this build has no GPU back end".into());
    }
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    let adapter = instance.request_adapter(&options).await.map_err(|_| Gpu::NO_ADAPTER)?;
    let is_software = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
    if is_software && !allow_software {
        return Err(Gpu::ONLY_SOFTWARE.into());
    }
    let offered = adapter.limits();
    let limits = Limits {
        buffer_bytes: offered.max_buffer_size.min(offered.max_storage_buffer_binding_size),
        bindings: offered.max_storage_buffers_per_shader_stage as usize,
        busy: 0,
    };
    let descriptor = wgpu::DeviceDescriptor { required_limits: offered, ..Default::default() };
    let opened = adapter.request_device(&descriptor).await;
    let (raw, queue) = opened.map_err(|error| format!("WebGPU refused a device: {error}"))?;
    Ok(Opened { device: Device { raw, queue }, limits, is_software })
}

impl Device {
    pub(in crate::gpu) fn on_loss(&self, report: impl Fn(String) + Send + 'static) {
        self.raw.set_device_lost_callback(move |_, message| report(message));
    }

    pub fn destroy(&self) {
        self.raw.destroy();
    }

    pub(in crate::gpu) fn create_buffer(&self, size: u64, usage: u32) -> RawBuffer {
        let mut usages = wgpu::BufferUsages::empty();
        usages.buffer_usages_webgpu = wgpu::wgt::BufferUsagesWebGPU::from_bits_retain(usage);
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage: usages, mapped_at_creation: false };
        RawBuffer(self.raw.create_buffer(&descriptor))
    }

    pub(in crate::gpu) fn write(&self, buffer: &RawBuffer, bytes: &[u8]) {
        self.queue.write_buffer(&buffer.0, 0, bytes);
    }

    pub(in crate::gpu) fn copy(&self, parts: &[Part], target: &RawBuffer) {
        let mut encoder = self.raw.create_command_encoder(&Default::default());
        for (source, from, to, size) in parts {
            encoder.copy_buffer_to_buffer(&source.0, *from, &target.0, *to, *size);
        }
        self.queue.submit([encoder.finish()]);
    }

    pub(in crate::gpu) fn launch(&self, launches: &[Launch], uniforms: &RawBuffer) {
        let mut encoder = self.raw.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for Launch { pipeline, parameters, buffers, grid: [x, y] } in launches {
            let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer: &uniforms.0,
                offset: parameters.start as u64,
                size: wgpu::BufferSize::new(parameters.len() as u64),
            });
            let mut entries = vec![wgpu::BindGroupEntry { binding: 0, resource }];
            for (binding, RawBuffer(buffer)) in (1..).zip(buffers) {
                entries
                    .push(wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
            }
            let layout = &pipeline.get_bind_group_layout(0);
            let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &self.raw.create_bind_group(&descriptor), &[]);
            pass.dispatch_workgroups(*x, *y, 1);
        }
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }

    pub(in crate::gpu) fn watch(
        &self,
        calls: &mut dyn FnMut(),
    ) -> LocalBoxFuture<'static, Option<String>> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let mut scopes =
            [Validation, Internal, OutOfMemory].map(|kind| self.raw.push_error_scope(kind));
        calls();
        scopes.reverse();
        let popped = scopes.map(wgpu::ErrorScopeGuard::pop);
        Box::pin(async move {
            for scope in popped {
                if let Some(error) = scope.await {
                    return Some(error.to_string());
                }
            }
            None
        })
    }

    pub(in crate::gpu) fn create_pipeline(&self, code: &str) -> Option<RawPipeline> {
        let source = wgpu::ShaderSource::Wgsl(code.into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: None, source };
        Some(self.raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.raw.create_shader_module(descriptor),
            entry_point: Some(ENTRY_POINT),
            compilation_options: Default::default(),
            cache: None,
        }))
    }

    pub(in crate::gpu) fn compile(
        &self,
        code: &str,
    ) -> LocalBoxFuture<'static, Option<RawPipeline>> {
        let mut compiled = None;
        let error = self.watch(&mut || compiled = self.create_pipeline(code));
        Box::pin(async move {
            let is_good = error.await.is_none();
            compiled.filter(|_| is_good)
        })
    }

    pub(in crate::gpu) fn map(&self, buffer: &RawBuffer) -> LocalBoxFuture<'static, bool> {
        let (sender, answer) = oneshot::channel();
        buffer.0.map_async(wgpu::MapMode::Read, .., |result| _ = sender.send(result.is_ok()));
        self.wait(answer)
    }

    pub(in crate::gpu) fn finish(&self) -> LocalBoxFuture<'static, bool> {
        let (sender, answer) = oneshot::channel();
        self.queue.on_submitted_work_done(|| _ = sender.send(true));
        self.wait(answer)
    }

    fn wait(&self, answer: oneshot::Receiver<bool>) -> LocalBoxFuture<'static, bool> {
        let device = self.raw.clone();
        Box::pin(async move {
            drop(device.poll(wgpu::PollType::wait_indefinitely()));
            answer.await.unwrap_or(false)
        })
    }
}

impl RawBuffer {
    pub fn destroy(&self) {
        self.0.destroy();
    }

    pub(in crate::gpu) fn read_mapped(&self, offset: u64, out: &mut [u8]) -> bool {
        let range = self.0.get_mapped_range(offset..offset + out.len() as u64);
        range.map(|range| out.copy_from_slice(&range)).is_ok()
    }
}

pub fn now() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as f64
}

/// There is no event loop, so the pool is never found idle.
pub async fn idle(_milliseconds: u32) {
    pending().await
}

pub struct Stash(Vec<u8>);

impl Stash {
    pub fn copy_of(bytes: &[u8]) -> Option<Self> {
        Some(Self(bytes.to_vec()))
    }

    pub fn copy_to(&self, out: &mut [u8]) {
        let size = out.len().min(self.0.len());
        out[..size].copy_from_slice(&self.0[..size]);
    }

    pub fn write_to(&self, device: &Device, buffer: &RawBuffer) {
        device.write(buffer, &self.0[..self.0.len().min(buffer.0.size() as usize)]);
    }
}
