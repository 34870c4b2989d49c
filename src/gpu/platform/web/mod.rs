//! A browser's device. `web-sys` has WebGPU only behind a flag for unstable interfaces.

mod opening;
mod script;

pub use opening::PROVIDED;
pub(in crate::gpu) use opening::open;
pub use script::{get, global, idle, now, record};

use super::{ENTRY_POINT, Launch, Part, usage};
use futures_util::future::LocalBoxFuture;
use js_sys::{Array, Object, Promise, Uint8Array};
use script::{Timer, call, describe};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

const NUDGE_MILLISECONDS: u32 = 2;

#[wasm_bindgen]
extern "C" {
    pub type Device;
    #[wasm_bindgen(method, getter)]
    fn queue(this: &Device) -> Queue;
    #[wasm_bindgen(method, js_name = pushErrorScope)]
    fn push_error_scope(this: &Device, filter: &str);
    #[wasm_bindgen(method, js_name = popErrorScope)]
    fn pop_error_scope(this: &Device) -> Promise;
    #[wasm_bindgen(method, js_name = createBuffer)]
    fn new_buffer(this: &Device, descriptor: &JsValue) -> RawBuffer;
    #[wasm_bindgen(method, js_name = createBindGroup)]
    fn create_bind_group(this: &Device, descriptor: &Descriptor) -> JsValue;
    #[wasm_bindgen(method, js_name = createCommandEncoder)]
    fn create_command_encoder(this: &Device) -> Encoder;
    #[wasm_bindgen(method)]
    pub fn destroy(this: &Device);

    type Queue;
    #[wasm_bindgen(method, js_name = writeBuffer)]
    fn write_bytes(this: &Queue, to: &RawBuffer, at: u32, bytes: &[u8]);
    #[wasm_bindgen(method, js_name = writeBuffer)]
    fn write_stash(this: &Queue, to: &RawBuffer, at: u32, bytes: &Stash, from: u32, size: u32);
    #[wasm_bindgen(method)]
    fn submit(this: &Queue, commands: &Array);

    #[derive(Clone)]
    pub type RawBuffer;
    #[wasm_bindgen(method, getter)]
    fn size(this: &RawBuffer) -> f64;
    #[wasm_bindgen(method, js_name = mapAsync)]
    fn map_async(this: &RawBuffer, mode: u32) -> Promise;
    #[wasm_bindgen(method, catch, js_name = getMappedRange)]
    fn mapped_range(this: &RawBuffer, offset: f64, size: usize) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    pub fn destroy(this: &RawBuffer);

    #[derive(Clone)]
    pub type RawPipeline;
    #[wasm_bindgen(method, js_name = getBindGroupLayout)]
    fn bind_group_layout(this: &RawPipeline, group: u32) -> JsValue;

    type Encoder;
    #[wasm_bindgen(method, js_name = beginComputePass)]
    fn begin_compute_pass(this: &Encoder) -> Pass;
    #[wasm_bindgen(method, js_name = copyBufferToBuffer)]
    fn copy(this: &Encoder, source: &RawBuffer, from: f64, target: &RawBuffer, to: f64, size: f64);
    #[wasm_bindgen(method)]
    fn finish(this: &Encoder) -> JsValue;

    type Pass;
    #[wasm_bindgen(method, js_name = setPipeline)]
    fn set_pipeline(this: &Pass, pipeline: &RawPipeline);
    #[wasm_bindgen(method, js_name = setBindGroup)]
    fn set_bind_group(this: &Pass, number: u32, group: &JsValue);
    #[wasm_bindgen(method, js_name = dispatchWorkgroups)]
    fn dispatch(this: &Pass, x: u32, y: u32);
    #[wasm_bindgen(method)]
    fn end(this: &Pass);

    /// A part of a bind group. Each dispatch has several, and `record` would decode every key.
    type Descriptor;
    #[wasm_bindgen(method, setter)]
    fn set_layout(this: &Descriptor, layout: &JsValue);
    #[wasm_bindgen(method, setter)]
    fn set_entries(this: &Descriptor, entries: &Array);
    #[wasm_bindgen(method, setter)]
    fn set_binding(this: &Descriptor, number: u32);
    #[wasm_bindgen(method, setter)]
    fn set_resource(this: &Descriptor, resource: &Descriptor);
    #[wasm_bindgen(method, setter)]
    fn set_buffer(this: &Descriptor, buffer: &RawBuffer);
    #[wasm_bindgen(method, setter)]
    fn set_offset(this: &Descriptor, offset: usize);
    #[wasm_bindgen(method, setter)]
    fn set_size(this: &Descriptor, size: usize);

    /// Bytes in JavaScript's memory, so that the module does not grow to hold them.
    #[wasm_bindgen(extends = Uint8Array, js_name = Uint8Array)]
    pub type Stash;
    #[wasm_bindgen(catch, constructor, js_class = "Uint8Array")]
    fn new(bytes: &[u8]) -> Result<Stash, JsValue>;
}

impl Descriptor {
    fn new() -> Self {
        Object::new().unchecked_into()
    }

    /// Adds the next entry of a bind group, and gives its resource.
    fn bind(entries: &Array, buffer: &RawBuffer) -> Self {
        let (entry, resource) = (Self::new(), Self::new());
        resource.set_buffer(buffer);
        entry.set_binding(entries.length());
        entry.set_resource(&resource);
        entries.push(&entry);
        resource
    }
}

impl Device {
    pub(in crate::gpu) fn on_loss(&self, report: impl FnOnce(String) + 'static) {
        let report = Closure::once_into_js(|info: JsValue| report(describe(&info)));
        _ = call(&get(self, "lost"), "then", &[&report]);
    }

    pub(in crate::gpu) fn create_buffer(&self, size: u64, usage: u32) -> RawBuffer {
        self.new_buffer(&record(&[("size", &(size as f64).into()), ("usage", &usage.into())]))
    }

    pub(in crate::gpu) fn write(&self, buffer: &RawBuffer, bytes: &[u8]) {
        self.queue().write_bytes(buffer, 0, bytes);
    }

    /// Submits copies apart from all kernels, so that an invalid buffer voids nothing else.
    pub(in crate::gpu) fn copy(&self, parts: &[Part], target: &RawBuffer) {
        let encoder = self.create_command_encoder();
        for (source, from, to, size) in parts {
            encoder.copy(source, *from as f64, target, *to as f64, *size as f64);
        }
        self.queue().submit(&Array::of1(&encoder.finish()));
    }

    pub(in crate::gpu) fn launch(&self, launches: &[Launch], uniforms: &RawBuffer) {
        let encoder = self.create_command_encoder();
        let pass = encoder.begin_compute_pass();
        for Launch { pipeline, parameters, buffers, grid: [x, y] } in launches {
            let (group, entries) = (Descriptor::new(), Array::new());
            let resource = Descriptor::bind(&entries, uniforms);
            resource.set_offset(parameters.start);
            resource.set_size(parameters.len());
            for buffer in buffers {
                Descriptor::bind(&entries, buffer);
            }
            group.set_layout(&pipeline.bind_group_layout(0));
            group.set_entries(&entries);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &self.create_bind_group(&group));
            pass.dispatch(*x, *y);
        }
        pass.end();
        self.queue().submit(&Array::of1(&encoder.finish()));
    }

    /// Runs `calls`, and gives in time the first error that they caused. No scope stays open, so
    /// the errors of an app that shares the device are its own.
    pub(in crate::gpu) fn watch(
        &self,
        calls: &mut dyn FnMut(),
    ) -> LocalBoxFuture<'static, Option<String>> {
        // Running out of memory also makes later calls invalid, so its scope is heard first.
        let filters = ["validation", "internal", "out-of-memory"];
        filters.iter().for_each(|filter| self.push_error_scope(filter));
        calls();
        let popped = Array::new();
        filters.iter().for_each(|_| _ = popped.push(&self.pop_error_scope()));
        let errors = JsFuture::from(Promise::all(&popped));
        Box::pin(async move {
            // Older browsers reject after a loss, which is reported in its own way.
            let errors: Array = errors.await.ok()?.unchecked_into();
            errors.iter().find(JsValue::is_object).as_ref().map(describe)
        })
    }

    /// What `method` makes of a shader.
    fn pipeline(&self, method: &str, code: &str) -> Option<JsValue> {
        let mut module = JsValue::UNDEFINED;
        // An error in the module makes its pipeline fail too.
        drop(self.watch(&mut || {
            let descriptor = record(&[("code", &code.into())]);
            module = call(self, "createShaderModule", &[&descriptor]).unwrap_or_default();
        }));
        let stage = record(&[("module", &module), ("entryPoint", &ENTRY_POINT.into())]);
        call(self, method, &[&record(&[("layout", &"auto".into()), ("compute", &stage)])]).ok()
    }

    /// A pipeline at once, which is invalid if the driver refuses it.
    pub(in crate::gpu) fn create_pipeline(&self, code: &str) -> Option<RawPipeline> {
        self.pipeline("createComputePipeline", code).map(JsCast::unchecked_into)
    }

    /// The pipeline, or `None` if the driver refuses it.
    pub(in crate::gpu) fn compile(
        &self,
        code: &str,
    ) -> LocalBoxFuture<'static, Option<RawPipeline>> {
        let answer = self.pipeline("createComputePipelineAsync", code);
        let answer = answer.map(|answer| JsFuture::from(Promise::from(answer)));
        Box::pin(async { Some(answer?.await.ok()?.unchecked_into()) })
    }

    /// Starts to map a buffer for reading, and tells in time whether that worked.
    pub(in crate::gpu) fn map(&self, buffer: &RawBuffer) -> LocalBoxFuture<'static, bool> {
        // `GPUMapMode.READ` has the value of this flag.
        self.wait(buffer.map_async(usage::MAP_READ))
    }

    /// Waits for the work that has been submitted.
    pub(in crate::gpu) fn finish(&self) -> LocalBoxFuture<'static, bool> {
        let done = call(&self.queue(), "onSubmittedWorkDone", &[]).unwrap_or_default();
        self.wait(Promise::resolve(&done))
    }

    /// Whether a promise is kept, which the device settles once its queue has come so far.
    fn wait(&self, promise: Promise) -> LocalBoxFuture<'static, bool> {
        // Firefox looks for finished work every 100 ms, and at each submission.
        let agent = get(&global(), "navigator.userAgent").as_string().unwrap_or_default();
        let nudges = agent.split(' ').any(|word| word.starts_with("Firefox/")).then(|| {
            let queue = self.queue();
            let nudge = call(&get(&queue, "submit"), "bind", &[&queue, &Array::new()]);
            Timer::start("setInterval", &nudge.unwrap_or_default(), NUDGE_MILLISECONDS)
        });
        let answer = JsFuture::from(promise);
        Box::pin(async move {
            let _nudges = nudges;
            answer.await.is_ok()
        })
    }
}

impl RawBuffer {
    /// Fills `out` from a byte of the buffer on, unless it is no longer mapped.
    pub(in crate::gpu) fn read_mapped(&self, offset: u64, out: &mut [u8]) -> bool {
        let range = self.mapped_range(offset as f64, out.len());
        range.map(|range| Uint8Array::new(&range).copy_to(out)).is_ok()
    }
}

impl Stash {
    /// `None` if JavaScript has no memory for it.
    pub fn copy_of(bytes: &[u8]) -> Option<Self> {
        Self::new(bytes).ok()
    }

    pub fn copy_to(&self, out: &mut [u8]) {
        let size = out.len().min(self.length() as usize);
        self.subarray(0, size as u32).copy_to(&mut out[..size]);
    }

    pub fn write_to(&self, device: &Device, buffer: &RawBuffer) {
        let size = f64::from(self.length()).min(buffer.size()) as u32;
        device.queue().write_stash(buffer, 0, self, 0, size);
    }
}
